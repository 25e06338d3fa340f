// The quick path of collide: balls, capsules and boxes, whose axes need no search.
#include "collision2d/faces.h"
#include "collision2d/pairs.h"

#define HALF_ROOT_TWO INT64_C(3037000499) // rounded down

// From a block's rectangle to a point, in the block's frame.
struct way_out {
    idem_vec2 from, normal;
    idem_fx distance;
};

// False if the point is beyond `reach`, and then the distance is only a lower bound.
ALWAYS_INLINE bool find_way_out(idem_vec2 half, idem_vec2 point, idem_fx reach, struct way_out *way) {
    idem_vec2 gap = vec2_sub(vec2_abs(point), half);
    idem_vec2 corner = {point.x < 0 ? -half.x : half.x, point.y < 0 ? -half.y : half.y};
    if (gap.x > 0 && gap.y > 0) {
        if (wide_less(wide_mul(reach, reach), vec2_dot_wide(gap, gap))) {
            way->distance = fx_max(fx_max(reach, vec2_largest(gap)), fx_mul(gap.x + gap.y, HALF_ROOT_TWO));
            return false;
        }
        idem_vec2 offset = vec2_sub(point, corner);
        idem_vec2 normal = idem_vec2_normalize(offset);
        *way = (struct way_out){corner, normal, fx_min(vec2_dot(offset, normal), reach)};
    } else if (gap.x > gap.y) {
        *way = (struct way_out){{corner.x, point.y}, {point.x < 0 ? -FX_ONE : FX_ONE, 0}, gap.x};
    } else {
        *way = (struct way_out){{point.x, corner.y}, {0, point.y < 0 ? -FX_ONE : FX_ONE}, gap.y};
    }
    return way->distance <= reach;
}

static void collide_with_ball(const struct block *a, const struct block *b, const struct place *b_in_a,
                              bool ball_is_b, struct manifold_set *set) {
    idem_fx radii = a->radius + b->radius;
    idem_vec2 centre = ball_is_b ? b_in_a->position : place_inverse(b_in_a).position;
    struct way_out way;
    if (!find_way_out(ball_is_b ? a->half : b->half, centre, radii + set->margin, &way)) {
        set->clearance = way.distance - radii;
        return;
    }
    idem_vec2 normal = ball_is_b ? way.normal : vec2_negate(rot2_apply(b_in_a->rotation, way.normal));
    idem_vec2 rim = vec2_scale(normal, a->radius);
    manifold_of_point(&set->manifolds[0], normal, ball_is_b ? vec2_add(way.from, rim) : rim,
                      way.distance - radii, 0);
    set->count = 1;
}

// A block's faces are numbered counter-clockwise from the one that looks along x. A capsule has 0 and 2.
ALWAYS_INLINE int face_towards(idem_vec2 way, bool along_y) {
    return along_y ? (way.y < 0 ? 3 : 1) : (way.x < 0 ? 2 : 0);
}

// Turns by a number of quarters, counter-clockwise.
ALWAYS_INLINE idem_vec2 quarter_turns(idem_vec2 v, int quarters) {
    idem_vec2 turned = (quarters & 1) != 0 ? vec2_left(v) : v;
    return (quarters & 2) != 0 ? vec2_negate(turned) : turned;
}

// The distance to a face, and half its length.
ALWAYS_INLINE idem_vec2 half_at(const struct block *block, int face) {
    return (face & 1) != 0 ? (idem_vec2){block->half.y, block->half.x} : block->half;
}

ALWAYS_INLINE struct side side_at(const struct block *block, int face) {
    if (block->half.x == 0) {
        return (struct side){face / 2, face / 2, 1 - face / 2};
    }
    return (struct side){face, face, (face + 1) & 3};
}

struct block_axis {
    idem_fx gap;
    int face;
};

// The face of `own` with the widest gap to another block. A capsule has only its sides, so `bound` is also
// told of the gap beyond its ends.
ALWAYS_INLINE struct block_axis widest_gap(const struct block *own, const struct block *other,
                                           const struct place *other_in_own, idem_fx *bound) {
    idem_vec2 halves = vec2_add(own->half, turned_half(other->half, other_in_own->rotation));
    idem_vec2 gap = vec2_sub(vec2_abs(other_in_own->position), halves);
    bool along_y = gap.y > gap.x && own->half.x > 0;
    *bound = fx_max(*bound, fx_max(gap.x, gap.y));
    return (struct block_axis){along_y ? gap.y : gap.x, face_towards(other_in_own->position, along_y)};
}

// Leaves the origin and the normal in the reference block's frame.
ALWAYS_INLINE void find_faces(const struct block *reference, int face, const struct block *incident,
                              const struct place *place, struct faces *faces) {
    // All is turned back until the reference face looks along x.
    idem_vec2 half = half_at(reference, face);
    idem_vec2 centre = quarter_turns(place->position, 4 - face);
    idem_vec2 x_axis = quarter_turns((idem_vec2){place->rotation.cos, place->rotation.sin}, 4 - face);

    idem_vec2 backwards = {-x_axis.x, x_axis.y}; // -x, as the incident block sees it
    int facing = face_towards(backwards, incident->half.x > 0 && fx_abs(backwards.y) > fx_abs(backwards.x));
    idem_vec2 normal = quarter_turns(x_axis, facing);
    idem_vec2 size = half_at(incident, facing);
    idem_vec2 middle = vec2_add(centre, vec2_scale(normal, size.x));
    idem_vec2 along = vec2_scale(vec2_left(normal), size.y);

    faces->origin = quarter_turns((idem_vec2){half.x, -half.y}, face);
    faces->normal = quarter_turns((idem_vec2){FX_ONE, 0}, face);
    faces->length = 2 * half.y;
    faces->ends[0] = (idem_vec2){middle.y + along.y + half.y, middle.x + along.x - half.x};
    faces->ends[1] = (idem_vec2){middle.y - along.y + half.y, middle.x - along.x - half.x};
    faces->reference_radius = reference->radius;
    faces->incident_radius = incident->radius;
    faces->reference = side_at(reference, face);
    faces->incident = side_at(incident, facing);
}

ALWAYS_INLINE bool parts_them(idem_fx gap, struct manifold_set *set) {
    set->clearance = gap;
    return gap > set->margin;
}

static void collide_faces(const struct block *a, const struct block *b, const struct place *b_in_a,
                          struct manifold_set *set) {
    idem_fx radii = a->radius + b->radius;
    idem_fx bound = 0;
    struct block_axis of_a = widest_gap(a, b, b_in_a, &bound);
    if (parts_them(bound - radii, set)) {
        return;
    }
    struct place a_in_b = place_inverse(b_in_a);
    struct block_axis of_b = widest_gap(b, a, &a_in_b, &bound);
    if (parts_them(bound - radii, set)) {
        return;
    }
    struct faces faces;
    faces.of_b = of_b.gap > of_a.gap + leeway(set);
    if (faces.of_b) {
        find_faces(b, of_b.face, a, &a_in_b, &faces);
        faces.origin = place_apply(b_in_a, faces.origin);
        faces.normal = quarter_turns((idem_vec2){b_in_a->rotation.cos, b_in_a->rotation.sin}, of_b.face);
    } else {
        find_faces(a, of_a.face, b, b_in_a, &faces);
    }
    faces_collide(&faces, bound, set);
}

void idm_collide_blocks(const struct block *a, const struct block *b, const struct place *b_in_a,
                        struct manifold_set *set) {
    if (a->half.y == 0 || b->half.y == 0) {
        collide_with_ball(a, b, b_in_a, b->half.y == 0, set);
    } else {
        collide_faces(a, b, b_in_a, set);
    }
}
