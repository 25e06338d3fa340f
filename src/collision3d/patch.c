// Spreads the one nearest or deepest point of a pair into the patch in which faces or parallel edges meet.
#include "collision3d/patch.h"

#include "collision3d/clip.h"

// The cosine of 0.1 radian. A face that is turned further from the normal has no part in the patch.
#define FACING (FX_ONE - FX_ONE / 200)
#define LEVEL (FX_ONE / 10) // the sine of that angle

// The ids of clipped points are made of two different edges, so these are free, as is NEAREST_POINT_ID.
#define FIRST_END_ID 0x0101U
#define SECOND_END_ID 0x0202U

#define ROUND_FACE 255

struct patch {
    idem_vec3 normal;
    idem_fx margin;
    idem_fx floor; // no point is deeper than this
    idem_fx least; // of the separations
    int count;
    struct manifold_point points[POLYGON_MAX_CORNERS + 1];
};

ALWAYS_INLINE void begin_patch(struct patch *patch, idem_vec3 normal, idem_fx margin, idem_fx floor) {
    patch->normal = normal;
    patch->margin = margin;
    patch->floor = floor;
    patch->least = IDEM_FX_MAX;
    patch->count = 0;
}

ALWAYS_INLINE void add_point(struct patch *patch, idem_vec3 on_a, idem_fx separation, uint32_t id) {
    patch->points[patch->count++] = (struct manifold_point){on_a, separation, id};
    patch->least = fx_min(patch->least, separation);
}

ALWAYS_INLINE void finish_patch(struct patch *patch, const struct manifold_set *set,
                                struct manifold *manifold) {
    manifold->normal = patch->normal;
    manifold->feature = 0;
    manifold->point_count = idm_manifold_reduce(set, patch->normal, patch->points, patch->count);
    for (int i = 0; i < manifold->point_count; i++) {
        manifold->points[i] = patch->points[i];
    }
}

static uint32_t corner_id(const struct polygon_corner *corner, uint32_t faces) {
    uint32_t in = corner->edge_in;
    uint32_t out = corner->edge_out;
    return faces << 16 | (in < out ? in << 8 | out : out << 8 | in);
}

static void add_points_over_face(const struct convex_pair *pair, const struct convex_face *face, bool of_b,
                                 struct patch *patch) {
    const struct convex *other = of_b ? pair->a : pair->b;
    struct convex_face other_face;
    bool flat = idm_convex_face(other, vec3_negate(face->normal), &other_face);
    struct clip_side reference = {of_b ? pair->b : pair->a, face, face->normal, of_b ? EDGE_OF_B : 0};
    struct clip_side incident = {other, flat ? &other_face : NULL,
                                 of_b ? patch->normal : vec3_negate(patch->normal), of_b ? 0 : EDGE_OF_B};
    struct polygon polygon;
    idm_clip(&reference, &incident, pair->slop, &polygon);

    uint32_t own_index = (uint32_t)face->index;
    uint32_t other_index = flat ? (uint32_t)other_face.index : ROUND_FACE;
    uint32_t faces = of_b ? other_index << 8 | own_index : own_index << 8 | other_index;
    // Heights over the face, foreshortened to the patch's normal.
    idem_vec3 gauge = vec3_scale(face->normal, fx_abs(vec3_dot(face->normal, patch->normal)));
    for (int i = 0; i < polygon.count; i++) {
        const struct polygon_corner *corner = &polygon.corners[i];
        idem_fx separation = fx_max(vec3_dot(gauge, vec3_sub(corner->at, face->point)), patch->floor);
        if (separation <= patch->margin) {
            idem_vec3 on_a = of_b ? corner->at : vec3_advance(corner->at, patch->normal, -separation);
            add_point(patch, on_a, separation, corner_id(corner, faces));
        }
    }
}

idem_fx idm_face_manifold(const struct convex_pair *pair, const struct convex_face *face, bool of_b,
                          const struct manifold_set *set, struct manifold *manifold) {
    struct patch patch;
    begin_patch(&patch, of_b ? vec3_negate(face->normal) : face->normal, set->margin, IDEM_FX_MIN);
    add_points_over_face(pair, face, of_b, &patch);
    finish_patch(&patch, set, manifold);
    return patch.least;
}

// The unit vector along a shape's spine or its most level edge.
ALWAYS_INLINE idem_vec3 line_direction(const struct convex *convex, idem_vec3 toward) {
    if (convex->kind == IDEM_BOX) {
        return convex_axis(convex,
                           vec3_greatest_axis(vec3_negate(vec3_magnitudes(convex_unturn(convex, toward)))));
    }
    if (convex->kind == IDEM_CAPSULE || convex->kind == IDEM_CYLINDER) {
        return convex->axes.y;
    }
    struct segment edge = idm_convex_edge(convex, toward);
    return idem_vec3_normalize(vec3_sub(edge.to, edge.from));
}

// Whether two edges or round sides lie nearly level, and nearly parallel.
static bool run_together(const struct convex_pair *pair, idem_vec3 normal) {
    idem_vec3 along_a = line_direction(pair->a, normal);
    if (fx_abs(vec3_dot(along_a, normal)) > LEVEL) {
        return false;
    }
    idem_vec3 along_b = line_direction(pair->b, vec3_negate(normal));
    return fx_abs(vec3_dot(along_b, normal)) <= LEVEL && fx_abs(vec3_dot(along_a, along_b)) >= FACING;
}

// Lines that cross at a small angle part sideways, and the surfaces behind them then fall away.
static void add_end(struct patch *patch, const struct segment *a, const struct segment *b, idem_vec3 on_b,
                    uint32_t id) {
    idem_vec3 on_a = idm_segment_nearest(a, on_b);
    idem_fx along = vec3_dot(vec3_sub(on_b, on_a), patch->normal);
    idem_vec3 sideways = idem_vec3_normalize(direction_across(vec3_sub(a->to, a->from), patch->normal));
    idem_vec3 aside = vec3_scale(sideways, vec3_dot(vec3_sub(on_b, on_a), sideways));
    idem_fx radii = a->radius + b->radius;
    idem_fx fall = idm_wide_sqrt(wide_add(wide_mul(radii, radii), vec3_dot_wide(aside, aside))) - radii;
    idem_fx separation = patch->floor + fx_max(along + fall, 0);
    if (separation <= patch->margin && fall <= patch->margin / 32 + radii / 8) {
        int64_t share = share_of(wide_from(a->radius), wide_from(radii));
        add_point(patch, vec3_add(on_a, vec3_share(vec3_advance(aside, patch->normal, -fall), share)),
                  separation, id);
    }
}

// Both ends of the stretch along which two edges or round sides run together.
static void add_points_along_edges(const struct convex_pair *pair, struct patch *patch) {

    struct segment a = idm_convex_surface_line(pair->a, patch->normal);
    struct segment b = idm_convex_surface_line(pair->b, vec3_negate(patch->normal));

    // Bring the lines together, lest a deep overlap skew their ends.
    b.from = vec3_advance(b.from, patch->normal, -patch->floor);
    b.to = vec3_advance(b.to, patch->normal, -patch->floor);
    idem_vec3 first = idm_segment_nearest(&b, a.from);
    idem_vec3 second = idm_segment_nearest(&b, a.to);
    if (vec3_largest(vec3_sub(second, first)) > pair->slop / 4) {
        add_end(patch, &a, &b, first, FIRST_END_ID);
        add_end(patch, &a, &b, second, SECOND_END_ID);
    }
}

struct candidate {
    bool of_b;
    idem_fx cosine; // with the normal; 0 if the shape is round there
    struct convex_face face;
};

ALWAYS_INLINE void find_candidate(const struct convex_pair *pair, bool of_b, idem_vec3 normal,
                                  struct candidate *candidate) {
    idem_vec3 toward = of_b ? vec3_negate(normal) : normal;
    bool flat = idm_convex_face(of_b ? pair->b : pair->a, toward, &candidate->face);
    candidate->of_b = of_b;
    candidate->cosine = flat ? vec3_dot(candidate->face.normal, toward) : 0;
}

static idem_fx rough_size(const struct convex *convex) {
    if (convex->kind == IDEM_HULL) {
        return vec3_largest(vec3_sub(convex->hull->vertices[0], convex->hull->centroid));
    }
    return convex->kind == GEOMETRY_FACET ? IDEM_FX_MAX : vec3_largest(convex->half_extents);
}

// Takes the face's own normal, if that is as good as the true one and its patch has the deepest point.
static bool try_face(const struct convex_pair *pair, const struct candidate *candidate, idem_fx distance,
                     const struct manifold_set *set, struct manifold *manifold) {
    if (candidate->cosine < FACING) {
        return false;
    }
    const struct convex_face *face = &candidate->face;
    idem_fx gap = convex_height(candidate->of_b ? pair->a : pair->b, face->normal, face->point);
    return gap_will_do(gap, distance, pair->slop) &&
           idm_face_manifold(pair, face, candidate->of_b, set, manifold) <=
               distance + face_preference(pair->slop);
}

void idm_spread_contact(const struct convex_pair *pair, const struct separation *separation,
                        const struct manifold_set *set, struct manifold *manifold) {
    // The larger shape goes first: that never changes, and a slight tilt does not spoil its gap.
    bool b_first = rough_size(pair->b) > rough_size(pair->a);
    struct candidate first;
    struct candidate second;
    find_candidate(pair, b_first, separation->normal, &first);
    if (try_face(pair, &first, separation->distance, set, manifold)) {
        return;
    }
    find_candidate(pair, !b_first, separation->normal, &second);
    if (try_face(pair, &second, separation->distance, set, manifold)) {
        return;
    }

    struct patch patch;
    begin_patch(&patch, separation->normal, set->margin, separation->distance);
    const struct candidate *nearer = second.cosine > first.cosine ? &second : &first;
    if (nearer->cosine >= FACING) {
        add_points_over_face(pair, &nearer->face, nearer->of_b, &patch);
    }
    if (patch.count < 2) {
        begin_patch(&patch, separation->normal, set->margin, separation->distance);
        if (run_together(pair, separation->normal)) {
            add_points_along_edges(pair, &patch);
        }
    }
    if (patch.least > separation->distance + pair->slop / 32) {
        add_point(&patch, separation->point, separation->distance, NEAREST_POINT_ID);
    }
    finish_patch(&patch, set, manifold);
}
