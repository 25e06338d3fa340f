// Solids in double precision, and their signed distance by brute force: the contacts' independent reference.
//
// The signed distance of two convex sets is their greatest gap along any direction. For polyhedra, balls and
// capsules that direction is among those that their vertices span, and all are tried. A cylinder's rim is
// covered by a random search, which can only fall short.
#ifndef IDEM_TESTS_CONTACT_REFERENCE_H
#define IDEM_TESTS_CONTACT_REFERENCE_H

#include "collision3d/contacts3.h"
#include "points3.h"

#define MAX_POINTS 8

static inline real3 any_within(uint64_t *seed, double low, double high) {
    double x = between(seed, low, high);
    double y = between(seed, low, high);
    return (real3){x, y, between(seed, low, high)};
}

static inline idem_quat turn_about(real3 axis, double angle) {
    idem_vec3 part = to_fixed(times(axis, sin(angle / 2) / norm(axis)));
    return (idem_quat){part.x, part.y, part.z, fixed(cos(angle / 2))};
}

static inline struct pose pose_at(real3 position, idem_quat rotation) {
    return (struct pose){to_fixed(position), {.spatial = rotation}};
}

static inline real3 rotated(idem_quat q, real3 v) {
    real3 axis = {real(q.x), real(q.y), real(q.z)};
    real3 twice = times(cross(axis, v), 2);
    return plus(plus(v, twice, real(q.w)), cross(axis, twice), 1);
}

static inline struct geometry ball_of(double radius) {
    return (struct geometry){.kind = IDEM_BALL, .radius = fixed(radius)};
}

static inline struct geometry rod_of(int kind, double radius, double half_length) {
    return (struct geometry){.kind = kind, .radius = fixed(radius), .half_length = fixed(half_length)};
}

static inline struct geometry box_of(real3 half) {
    return (struct geometry){.kind = IDEM_BOX, .half_extents = to_fixed(half)};
}

// A box whose corners are each moved by up to a share of its size. The caller releases the asset.
static inline struct geometry hull_like(real3 half, double roughness, uint64_t *seed) {
    idem_vec3 points[MAX_POINTS];
    for (int i = 0; i < MAX_POINTS; i++) {
        real3 shrink = any_within(seed, 1 - roughness, 1);
        points[i] = to_fixed(box_corner((real3){half.x * shrink.x, half.y * shrink.y, half.z * shrink.z}, i));
    }
    return (struct geometry){.kind = IDEM_HULL, .asset = hull_around(points, MAX_POINTS)};
}

// The hull of some points, swept by a ball and, for a cylinder, by a disc.
struct solid {
    int count;
    real3 points[MAX_POINTS];
    double radius, disc;
    real3 axis;
};

static inline struct solid solid_of(const struct geometry *geometry, const struct pose *pose) {
    struct solid solid = {.axis = rotated(pose->rotation.spatial, (real3){0, 1, 0})};
    *(geometry->kind == IDEM_CYLINDER ? &solid.disc : &solid.radius) = real(geometry->radius);
    idem_hull3_view view = {geometry->corners, 3, 0};
    if (geometry->kind == IDEM_HULL) {
        cr_assert_eq(idem_hull3_read(geometry->asset, &view, NULL), IDEM_OK);
    }
    solid.count = view.vertices != NULL ? (int)view.vertex_count : geometry->kind == IDEM_BOX ? 8 : 2;
    for (int i = 0; i < solid.count; i++) {
        real3 own = view.vertices != NULL        ? to_real(view.vertices[i])
                    : geometry->kind == IDEM_BOX ? box_corner(to_real(geometry->half_extents), i)
                                                 : (real3){0, real(geometry->half_length) * (2 * i - 1), 0};
        solid.points[i] = plus(to_real(pose->position), rotated(pose->rotation.spatial, own), 1);
    }
    return solid;
}

static inline double reach_along(const struct solid *solid, real3 unit) {
    double most = -INFINITY;
    for (int i = 0; i < solid->count; i++) {
        double height = dot(solid->points[i], unit);
        most = height > most ? height : most;
    }
    return most + solid->radius + (solid->disc > 0 ? solid->disc * norm(cross(solid->axis, unit)) : 0);
}

static inline double gap_along(const struct solid *a, const struct solid *b, real3 direction) {
    real3 unit = times(direction, 1 / norm(direction));
    return -reach_along(b, times(unit, -1)) - reach_along(a, unit);
}

struct best_gap {
    const struct solid *a, *b;
    double gap;
    real3 normal;
};

static inline void try_direction(struct best_gap *best, real3 direction) {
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
            real3 line = minus(own->points[i], own->points[j]);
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
    try_direction(&best, cross(a->axis, (real3){3, 1, 2}));
    try_direction(&best, cross(b->axis, (real3){3, 1, 2}));
    try_lines(&best, a, b, true);
    try_lines(&best, b, a, false);
    for (int i = 0; i < a->count * b->count; i++) {
        try_direction(&best, minus(a->points[i % a->count], b->points[i / a->count]));
    }
    uint64_t seed = 1;
    for (int i = 0; i < 600 && a->disc + b->disc > 0; i++) {
        try_direction(&best, plus(best.normal, any_within(&seed, -1, 1), exp2(2 - i / 30.0)));
    }
    return best;
}

// Negative inside.
static inline double distance_to(const struct solid *solid, real3 point) {
    if (solid->disc > 0) {
        real3 offset = minus(point, times(plus(solid->points[0], solid->points[1], 1), 0.5));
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
