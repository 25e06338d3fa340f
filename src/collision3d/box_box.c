// Box against box, by their fifteen separating axes. The first box is in its own frame.
#include "collision3d/patch.h"

// Edges at less than this sine give no axis that can be trusted, nor one that the faces do not give.
#define PARALLEL_SINE (FX_ONE >> 10)

// The cosine of 1/32 radian.
#define ALIGNED (FX_ONE - FX_ONE / 2048)

struct boxes {
    idem_fx half_a[3], half_b[3];
    idem_fx offset[3];    // of b
    idem_fx turn[3][3];   // component i of b's axis j
    idem_fx spread[3][3]; // the magnitudes of those
};

// The best axis of one kind.
struct axis {
    idem_fx gap;
    idem_vec3 normal; // from a to b; for edges, not of unit length
};

static void store(idem_fx array[3], idem_vec3 v) {
    array[0] = v.x;
    array[1] = v.y;
    array[2] = v.z;
}

ALWAYS_INLINE void describe(const struct convex_pair *pair, struct boxes *boxes) {
    const struct mat3 *axes = &pair->b->axes;
    store(boxes->half_a, pair->a->half_extents);
    store(boxes->half_b, pair->b->half_extents);
    store(boxes->offset, pair->b->position);
    for (int i = 0; i < 3; i++) {
        idem_vec3 row = {vec3_at(axes->x, i), vec3_at(axes->y, i), vec3_at(axes->z, i)};
        store(boxes->turn[i], row);
        store(boxes->spread[i], vec3_magnitudes(row));
    }
}

ALWAYS_INLINE idem_vec3 row_of(const idem_fx row[3]) {
    return (idem_vec3){row[0], row[1], row[2]};
}

ALWAYS_INLINE idem_vec3 gaps_at_faces_of_a(const struct convex_pair *pair, const struct boxes *boxes) {
    idem_vec3 half = pair->b->half_extents;
    idem_vec3 reach = {vec3_dot(row_of(boxes->spread[0]), half), vec3_dot(row_of(boxes->spread[1]), half),
                       vec3_dot(row_of(boxes->spread[2]), half)};
    return vec3_sub(vec3_magnitudes(pair->b->position), vec3_add(pair->a->half_extents, reach));
}

ALWAYS_INLINE struct axis best_face_of_a(const struct convex_pair *pair, idem_vec3 gaps) {
    int axis = vec3_greatest_axis(gaps);
    return (struct axis){vec3_at(gaps, axis),
                         vec3_on_axis(axis, vec3_at(pair->b->position, axis) < 0 ? -FX_ONE : FX_ONE)};
}

ALWAYS_INLINE struct axis best_face_of_b(const struct convex_pair *pair) {
    const struct convex *b = pair->b;
    idem_vec3 half = pair->a->half_extents;
    idem_vec3 offset = mat3_unapply(&b->axes, b->position);
    idem_vec3 reach = {vec3_dot(vec3_magnitudes(b->axes.x), half), vec3_dot(vec3_magnitudes(b->axes.y), half),
                       vec3_dot(vec3_magnitudes(b->axes.z), half)};
    idem_vec3 gaps = vec3_sub(vec3_magnitudes(offset), vec3_add(b->half_extents, reach));
    int axis = vec3_greatest_axis(gaps);
    idem_vec3 normal = convex_axis(b, axis);
    return (struct axis){vec3_at(gaps, axis), vec3_at(offset, axis) < 0 ? vec3_negate(normal) : normal};
}

// Raises `best` to the axis across a's edge i and b's edge j, if that has the greater gap.
ALWAYS_INLINE void try_edges(const struct boxes *boxes, int i, int j, struct axis *best) {
    int i1 = (i + 1) % 3;
    int i2 = (i + 2) % 3;
    int j1 = (j + 1) % 3;
    int j2 = (j + 2) % 3;
    idem_fx u = boxes->spread[i1][j];
    idem_fx v = boxes->spread[i2][j];
    if (fx_max(u, v) < PARALLEL_SINE) {
        return;
    }
    wide offset = wide_sub(wide_mul(boxes->offset[i2], boxes->turn[i1][j]),
                           wide_mul(boxes->offset[i1], boxes->turn[i2][j]));
    wide reach_a = wide_add(wide_mul(boxes->half_a[i1], v), wide_mul(boxes->half_a[i2], u));
    wide reach_b = wide_add(wide_mul(boxes->half_b[j1], boxes->spread[i][j2]),
                            wide_mul(boxes->half_b[j2], boxes->spread[i][j1]));
    wide scaled_gap = wide_sub(wide_abs(offset), wide_add(reach_a, reach_b));

    // That is the gap times the axis's length, which has bounds that spare most axes the square root.
    idem_fx kindest_length = best->gap < 0 ? fx_min(fx_max(u, v) + fx_min(u, v) / 2, FX_ONE) : fx_max(u, v);
    if (!wide_less(wide_mul(best->gap, kindest_length), scaled_gap)) {
        return;
    }
    idem_fx gap = idm_wide_ratio(scaled_gap, wide_from(vec3_length((idem_vec3){u, v, 0})), 0);
    if (gap > best->gap) {
        idem_vec3 normal =
            vec3_sub(vec3_on_axis(i2, boxes->turn[i1][j]), vec3_on_axis(i1, boxes->turn[i2][j]));
        *best = (struct axis){gap, wide_sign(offset) < 0 ? vec3_negate(normal) : normal};
    }
}

// The normal is zero if no axis has a gap above the bar.
static struct axis best_edges(const struct boxes *boxes, idem_fx bar, idem_fx margin) {
    struct axis best = {bar, VEC3_ZERO};
    for (int j = 0; j < 3 && best.gap <= margin; j++) {
        try_edges(boxes, 0, j, &best);
        try_edges(boxes, 1, j, &best);
        try_edges(boxes, 2, j, &best);
    }
    return best;
}

// Boxes that are square to each other and clear along two axes, like diagonal neighbours in a stack, have no
// area in common. A contact would only catch one on the other's edge.
static bool meet_only_at_an_edge(const struct boxes *boxes, idem_vec3 gaps, idem_fx slop) {
    int clear_axes = 0;
    for (int i = 0; i < 3; i++) {
        clear_axes +=
            vec3_at(gaps, i) >= -face_preference(slop) && vec3_largest(row_of(boxes->spread[i])) >= ALIGNED;
    }
    return clear_axes >= 2;
}

static bool set_clearance(struct manifold_set *set, idem_fx gap) {
    set->clearance = fx_max(gap, 0);
    return true;
}

static bool collide_edges(const struct convex_pair *pair, idem_vec3 axis, struct manifold_set *set) {
    idem_vec3 normal = idem_vec3_normalize(axis);
    struct segment a = idm_convex_edge(pair->a, normal);
    struct segment b = idm_convex_edge(pair->b, vec3_negate(normal));
    idem_fx gap = vec3_dot(normal, vec3_sub(b.from, a.from));
    if (gap > set->margin) {
        return set_clearance(set, convex_gap(pair->a, pair->b, normal));
    }
    idem_vec3 on_a;
    idem_vec3 on_b;
    idm_segments_nearest(&a, &b, &on_a, &on_b);
    if (vec3_largest(vec3_sub(vec3_advance(on_a, normal, gap), on_b)) > pair->slop / 32) {
        return false; // the edges pass beyond each other's ends
    }
    idm_spread_contact(pair, &(struct separation){gap, normal, on_a}, set, &set->manifolds[0]);
    set->count = 1;
    return true;
}

static bool collide_face(const struct convex_pair *pair, const struct axis *axis, bool of_b, idem_fx best_gap,
                         struct manifold_set *set) {
    struct convex_face face;
    idm_convex_face(of_b ? pair->b : pair->a, of_b ? vec3_negate(axis->normal) : axis->normal, &face);
    if (idm_face_manifold(pair, &face, of_b, set, &set->manifolds[0]) >
        best_gap + face_preference(pair->slop)) {
        return false; // the nearest corner is not over the face
    }
    set->count = 1;
    return true;
}

bool idm_collide_boxes(const struct convex_pair *pair, struct manifold_set *set) {
    struct boxes boxes;
    describe(pair, &boxes);
    idem_vec3 gaps = gaps_at_faces_of_a(pair, &boxes);
    struct axis of_a = best_face_of_a(pair, gaps);
    if (of_a.gap > set->margin || meet_only_at_an_edge(&boxes, gaps, set->slop)) {
        return set_clearance(set, of_a.gap);
    }
    struct axis of_b = best_face_of_b(pair);
    if (of_b.gap > set->margin) {
        return set_clearance(set, of_b.gap);
    }

    // The larger box's face is preferred, and either face to a pair of edges.
    idem_fx best_gap = fx_max(of_a.gap, of_b.gap);
    bool use_b = vec3_largest(pair->b->half_extents) > vec3_largest(pair->a->half_extents)
                     ? gap_will_do(of_b.gap, best_gap, set->slop)
                     : !gap_will_do(of_a.gap, best_gap, set->slop);
    const struct axis *face = use_b ? &of_b : &of_a;
    idem_fx bar = best_gap + face_preference(set->slop);
    struct axis edges =
        best_edges(&boxes, face->gap < 0 ? fx_min(bar, least_apart(set->slop)) : bar, set->margin);
    return vec3_is_zero(edges.normal) ? collide_face(pair, face, use_b, best_gap, set)
                                      : collide_edges(pair, edges.normal, set);
}
