// Solids in double precision, and their signed distance by brute force: the contacts' independent reference.
//
// The signed distance of two convex sets is their greatest gap along any direction. For polyhedra, balls and
// capsules that direction is among those that their vertices span, and all are tried. A cylinder's rim is
// covered by a random search, which can only fall short.
#ifndef IDEM_TESTS_CONTACT_REFERENCE_H
#define IDEM_TESTS_CONTACT_REFERENCE_H

#include "collision3d/contacts3.h"
#include "idem/assets3.h"

#include <criterion/criterion.h>
#include <math.h>

#define RAW 0x1p-32
#define MAX_POINTS 8

typedef struct {
    double x, y, z;
} vec;

static inline vec plus(vec a, vec b) {
    return (vec){a.x + b.x, a.y + b.y, a.z + b.z};
}

static inline vec times(vec a, double factor) {
    return (vec){a.x * factor, a.y * factor, a.z * factor};
}

static inline vec minus(vec a, vec b) {
    return plus(a, times(b, -1));
}

static inline double dot(vec a, vec b) {
    return a.x * b.x + a.y * b.y + a.z * b.z;
}

static inline vec cross(vec a, vec b) {
    return (vec){a.y * b.z - a.z * b.y, a.z * b.x - a.x * b.z, a.x * b.y - a.y * b.x};
}

static inline double norm(vec a) {
    return sqrt(dot(a, a));
}

static inline idem_fx fixed(double value) {
    return llround(value / RAW);
}

static inline double real(idem_fx value) {
    return (double)value * RAW;
}

static inline idem_vec3 fixed3(vec v) {
    return (idem_vec3){fixed(v.x), fixed(v.y), fixed(v.z)};
}

static inline vec real3(idem_vec3 v) {
    return (vec){real(v.x), real(v.y), real(v.z)};
}

static inline double uniform(uint64_t *seed, double low, double high) {
    *seed = *seed * 6364136223846793005U + 1442695040888963407U;
    return low + (high - low) * (double)(*seed >> 11) * 0x1p-53;
}

static inline vec random_vec(uint64_t *seed, double low, double high) {
    double x = uniform(seed, low, high);
    double y = uniform(seed, low, high);
    return (vec){x, y, uniform(seed, low, high)};
}

static inline idem_quat turn_about(vec axis, double angle) {
    idem_vec3 part = fixed3(times(axis, sin(angle / 2) / norm(axis)));
    return (idem_quat){part.x, part.y, part.z, fixed(cos(angle / 2))};
}

static inline struct pose pose_at(vec position, idem_quat rotation) {
    return (struct pose){fixed3(position), {.spatial = rotation}};
}

static inline vec turned(idem_quat q, vec v) {
    vec axis = {real(q.x), real(q.y), real(q.z)};
    vec twice = times(cross(axis, v), 2);
    return plus(plus(v, times(twice, real(q.w))), cross(axis, twice));
}

static inline struct geometry ball_of(double radius) {
    return (struct geometry){.kind = IDEM_BALL, .radius = fixed(radius)};
}

static inline struct geometry rod_of(int kind, double radius, double half_length) {
    return (struct geometry){.kind = kind, .radius = fixed(radius), .half_length = fixed(half_length)};
}

static inline struct geometry box_of(vec half) {
    return (struct geometry){.kind = IDEM_BOX, .half_extents = fixed3(half)};
}

static inline vec corner_of(vec half, int index) {
    return (vec){index & 1 ? half.x : -half.x, index & 2 ? half.y : -half.y, index & 4 ? half.z : -half.z};
}

// A box whose corners are each moved by up to a share of its size. The caller releases the asset.
static inline struct geometry hull_like(vec half, double roughness, uint64_t *seed) {
    idem_vec3 points[MAX_POINTS];
    for (int i = 0; i < MAX_POINTS; i++) {
        vec shrink = random_vec(seed, 1 - roughness, 1);
        points[i] = fixed3(corner_of((vec){half.x * shrink.x, half.y * shrink.y, half.z * shrink.z}, i));
    }
    idem_asset *asset = NULL;
    cr_assert_eq(idem_hull3_create(points, MAX_POINTS, NULL, &asset, NULL), IDEM_OK);
    return (struct geometry){.kind = IDEM_HULL, .asset = asset};
}

// The hull of some points, swept by a ball and, for a cylinder, by a disc.
struct solid {
    int count;
    vec points[MAX_POINTS];
    double radius, disc;
    vec axis;
};

static inline struct solid solid_of(const struct geometry *geometry, const struct pose *pose) {
    struct solid solid = {.axis = turned(pose->rotation.spatial, (vec){0, 1, 0})};
    *(geometry->kind == IDEM_CYLINDER ? &solid.disc : &solid.radius) = real(geometry->radius);
    idem_hull3_view view = {geometry->corners, 3, 0};
    if (geometry->kind == IDEM_HULL) {
        cr_assert_eq(idem_hull3_read(geometry->asset, &view, NULL), IDEM_OK);
    }
    solid.count = view.vertices != NULL ? (int)view.vertex_count : geometry->kind == IDEM_BOX ? 8 : 2;
    for (int i = 0; i < solid.count; i++) {
        vec own = view.vertices != NULL        ? real3(view.vertices[i])
                  : geometry->kind == IDEM_BOX ? corner_of(real3(geometry->half_extents), i)
                                               : (vec){0, real(geometry->half_length) * (2 * i - 1), 0};
        solid.points[i] = plus(real3(pose->position), turned(pose->rotation.spatial, own));
    }
    return solid;
}

static inline double reach_along(const struct solid *solid, vec unit) {
    double most = -INFINITY;
    for (int i = 0; i < solid->count; i++) {
        double height = dot(solid->points[i], unit);
        most = height > most ? height : most;
    }
    return most + solid->radius + (solid->disc > 0 ? solid->disc * norm(cross(solid->axis, unit)) : 0);
}

static inline double gap_along(const struct solid *a, const struct solid *b, vec direction) {
    vec unit = times(direction, 1 / norm(direction));
    return -reach_along(b, times(unit, -1)) - reach_along(a, unit);
}

struct best_gap {
    const struct solid *a, *b;
    double gap;
    vec normal;
};

static inline void try_direction(struct best_gap *best, vec direction) {
    double length = norm(direction);
    for (int sign = -1; sign <= 1 && length > 0; sign += 2) {
        double gap = gap_along(best->a, best->b, times(direction, sign));
        if (gap > best->gap) {
            best->gap = gap;
            best->normal = times(direction, sign / length);
        }
    }
}

// Every line through two points of `own`, with each other point and line.
static inline void try_lines(struct best_gap *best, const struct solid *own, const struct solid *other,
                             bool crossed) {
    for (int i = 0; i < own->count; i++) {
        for (int j = 0; j < i; j++) {
            vec line = minus(own->points[i], own->points[j]);
            for (int k = 0; k < j; k++) {
                try_direction(best, cross(line, minus(own->points[k], own->points[j])));
            }
            for (int k = 0; k < other->count; k++) {
                try_direction(best, cross(line, cross(line, minus(other->points[k], own->points[j]))));
                for (int l = 0; l < k && crossed; l++) {
                    try_direction(best, cross(line, minus(other->points[k], other->points[l])));
                }
            }
        }
    }
}

static inline struct best_gap reference_gap(const struct solid *a, const struct solid *b) {
    struct best_gap best = {a, b, -INFINITY, {0, 1, 0}};
    try_direction(&best, a->axis);
    try_direction(&best, b->axis);
    try_direction(&best, cross(a->axis, (vec){3, 1, 2}));
    try_direction(&best, cross(b->axis, (vec){3, 1, 2}));
    try_lines(&best, a, b, true);
    try_lines(&best, b, a, false);
    for (int i = 0; i < a->count * b->count; i++) {
        try_direction(&best, minus(a->points[i % a->count], b->points[i / a->count]));
    }
    uint64_t seed = 1;
    for (int i = 0; i < 600 && a->disc + b->disc > 0; i++) {
        try_direction(&best, plus(best.normal, times(random_vec(&seed, -1, 1), exp2(2 - i / 30.0))));
    }
    return best;
}

// Negative inside.
static inline double distance_to(const struct solid *solid, vec point) {
    if (solid->disc > 0) {
        vec offset = minus(point, times(plus(solid->points[0], solid->points[1]), 0.5));
        double side = norm(cross(offset, solid->axis)) - solid->disc;
        double cap = fabs(dot(offset, solid->axis)) - norm(minus(solid->points[1], solid->points[0])) / 2;
        return side > 0 && cap > 0 ? hypot(side, cap) : fmax(side, cap);
    }
    struct solid spot = {.count = 1, .points = {point}, .axis = {0, 1, 0}};
    return reference_gap(solid, &spot).gap;
}

// Lengths are in metres times `unit`.
static inline struct manifold_set collide(const struct geometry *a, const struct geometry *b,
                                          struct pose b_in_a, double unit) {
    struct manifold_set set = {.dimensions = 3, .margin = fixed(0.02 * unit), .slop = fixed(0.005 * unit)};
    idm_collide3(a, b, &b_in_a, &set);
    return set;
}

static inline bool ids_differ(const struct manifold *manifold) {
    for (int i = 0; i < manifold->point_count; i++) {
        for (int j = 0; j < i; j++) {
            if (manifold->points[i].id == manifold->points[j].id) {
                return false;
            }
        }
    }
    return true;
}

static inline double least_of(const struct manifold_set *set) {
    double least = INFINITY;
    for (int m = 0; m < set->count; m++) {
        for (int i = 0; i < set->manifolds[m].point_count; i++) {
            least = fmin(least, real(set->manifolds[m].points[i].separation));
        }
    }
    return least;
}

#endif
