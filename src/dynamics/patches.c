// Packs manifolds into the patches and loads that the kernels read, and carries their impulses over.
#include "dynamics/pairs.h"
#include "dynamics/swirl.h"

#define SAME_WAY (FX_ONE / 2)      // a contact whose normal has turned further starts cold
#define MAX_HALF_TURN (FX_ONE / 8) // in a tick: what turns faster is a roller or a bat, and carries nothing

void idm_read_contact(const idem_world *world, uint32_t contact, struct patch3 *patch, struct load3 *load) {
    if (world->dimensions == 3) {
        *patch = *patch3_at(world, contact);
        *load = *load3_at(world, contact);
        return;
    }
    const struct patch2 *p = patch2_at(world, contact);
    const struct load2 *l = load2_at(world, contact);
    *patch = (struct patch3){.normal = {p->normal[0], p->normal[1]},
                             .point_count = p->point_count,
                             .ids = {p->ids[0], p->ids[1]},
                             .feature = p->feature};
    for (int i = 0; i < 4; i++) {
        memcpy(patch->anchors[i / 2][i % 2], p->anchors[i / 2][i % 2], sizeof p->anchors[0][0]);
    }
    *load = (struct load3){.gaps = {l->gaps[0], l->gaps[1]},
                           .impulses = {l->impulses[0], l->impulses[1]},
                           .slide = {l->slide},
                           .roll = {l->roll},
                           .strike = l->strike,
                           .touching = l->touching};
}

idem_vec3 idm_patch_point(const idem_world *world, uint32_t contact, const struct patch3 *patch, int point) {
    const uint32_t *bodies = coupling_at(world, contact)->bodies;
    int side = is_dynamic(world, bodies[0]) ? 0 : 1;
    int shift = figure_at(world, bodies[side])->reach_shift - UNIT_BITS;
    const int32_t *anchor = patch->anchors[point][side];
    idem_vec3 offset = {times_power_of_two(anchor[0], shift), times_power_of_two(anchor[1], shift),
                        times_power_of_two(anchor[2], shift)};
    return vec3_add(body_pose(world, bodies[side]).position, offset);
}

ALWAYS_INLINE void direction_to_lanes(int dimensions, idem_vec3 v, int32_t *words) {
    for (int axis = 0; axis < dimensions; axis++) {
        words[axis] = (int32_t)fx_round_shift(fx_clamp(vec3_at(v, axis), -FX_ONE, FX_ONE), 32 - UNIT_BITS);
    }
}

// A manifold along the world's axes, with each point on each body taken from that body's centre of mass.
struct laid_out {
    const struct manifold *manifold;
    const struct figure *figures[2];
    idem_vec3 normal;
    idem_vec3 anchors[MANIFOLD_MAX_POINTS][2];
};

ALWAYS_INLINE void lay_out(int dimensions, const struct pair_frame *frame, struct laid_out *out) {
    const struct manifold *manifold = out->manifold;
    const union rotation *rotation = &frame->first_shape.rotation;
    struct mat3 matrix = dimensions == 3 ? mat3_from_quat(rotation->spatial) : (struct mat3){0};
    out->normal =
        dimensions == 3 ? mat3_apply(&matrix, manifold->normal) : rotate(2, rotation, manifold->normal);
    for (int i = 0; i < manifold->point_count; i++) {
        const struct manifold_point *point = &manifold->points[i];
        idem_vec3 turned =
            dimensions == 3 ? mat3_apply(&matrix, point->on_a) : rotate(2, rotation, point->on_a);
        idem_vec3 on_a = vec3_add(frame->first_shape.position, turned);
        idem_vec3 on_b = vec3_add(on_a, vec3_scale(out->normal, point->separation));
        out->anchors[i][0] = vec3_sub(on_a, frame->bodies[0].position);
        out->anchors[i][1] = vec3_sub(on_b, frame->bodies[1].position);
    }
}

ALWAYS_INLINE void anchor_to_lanes(int dimensions, const struct figure *figure, idem_vec3 anchor,
                                   int32_t *words) {
    for (int axis = 0; axis < dimensions; axis++) {
        words[axis] = over_reach(figure, vec3_at(anchor, axis));
    }
}

// Of b's surface from a's, were the bodies still; `speed` is added.
static int32_t surface_speed(const idem_world *world, const struct pair_frame *frame, idem_vec3 tangent,
                             idem_fx speed) {
    for (int side = 0; side < 2; side++) {
        uint32_t shape = pair_at(world, frame->pair)->shapes[side];
        if (form_at(world, shape)->conveyor) {
            idem_vec3 own = shape_at(world, shape)->spec.surface_velocity;
            idem_fx along = vec3_dot(rotate(world->dimensions, &frame->bodies[side].rotation, own), tangent);
            speed += side == 0 ? -along : along;
        }
    }
    return speed_to_lanes(&world->tuning, fx_clamp(speed, -world->tuning.max_speed, world->tuning.max_speed));
}

// A point takes the impulse of the old one with its id. Points that are new share what the lost ones bore, so
// that a change of features does not let a stack drop.
ALWAYS_INLINE void carry_impulses(const struct manifold *manifold, int old_count, uint32_t *ids,
                                  int32_t *impulses, int capacity) {
    int32_t carried[MANIFOLD_MAX_POINTS] = {0};
    int64_t orphaned = 0;
    int unmatched = 0;
    for (int i = 0; i < manifold->point_count; i++) {
        int old = 0;
        while (old < old_count && ids[old] != manifold->points[i].id) {
            old++;
        }
        unmatched += old == old_count;
        carried[i] = old == old_count ? -1 : impulses[old];
        if (old < old_count) {
            impulses[old] = 0;
        }
    }
    for (int old = 0; old < old_count; old++) {
        orphaned += impulses[old];
    }
    int32_t share = unmatched == 0 ? 0 : (int32_t)fx_min(orphaned / unmatched, MAX_IMPULSE);
    for (int i = 0; i < capacity; i++) {
        impulses[i] = carried[i] >= 0 ? carried[i] : share;
        ids[i] = i < manifold->point_count ? manifold->points[i].id : 0;
    }
}

// Returns whether any is near enough to count as touching.
ALWAYS_INLINE bool write_gaps(const struct tuning *tuning, const struct manifold *manifold, int32_t *gaps,
                              int capacity) {
    bool is_near = false;
    for (int i = 0; i < capacity; i++) {
        gaps[i] = i < manifold->point_count ? gap_from_distance(tuning, manifold->points[i].separation) : 0;
        is_near |= i < manifold->point_count && gaps[i] < tuning->solver.touch_gap;
    }
    return is_near;
}

static bool write_patch2(idem_world *world, uint32_t contact, const struct pair_frame *frame,
                         struct laid_out *out) {
    const struct manifold *manifold = out->manifold;
    struct patch2 *patch = edit_patch2(world, contact);
    struct load2 *load = edit_load2(world, contact);
    lay_out(2, frame, out);
    idem_vec3 old_normal = direction_from_lanes((const int32_t[]){patch->normal[0], patch->normal[1], 0});
    if (vec3_dot(old_normal, out->normal) < SAME_WAY) {
        *load = (struct load2){.touching = load->touching};
    }
    carry_impulses(manifold, patch->point_count, patch->ids, load->impulses, 2);
    direction_to_lanes(2, out->normal, patch->normal);
    patch->surface_speed = surface_speed(world, frame, vec3_from2(vec2_left(vec3_xy(out->normal))), 0);
    patch->point_count = manifold->point_count;
    patch->feature = manifold->feature;
    memset(patch->anchors, 0, sizeof patch->anchors);
    for (int i = 0; i < 2 * manifold->point_count; i++) {
        anchor_to_lanes(2, out->figures[i % 2], out->anchors[i / 2][i % 2], patch->anchors[i / 2][i % 2]);
    }
    return write_gaps(&world->tuning, manifold, load->gaps, 2);
}

// The old tangent, turned as little as the new normal allows, so that friction's impulses keep their meaning.
static idem_vec3 follow_tangent(idem_vec3 normal, idem_vec3 old) {
    if (vec3_is_zero(old) || fx_abs(vec3_dot(old, normal)) > FX_RATIO(9, 10)) {
        old = fx_abs(normal.x) < FX_RATIO(3, 5) ? (idem_vec3){FX_ONE, 0, 0} : (idem_vec3){0, FX_ONE, 0};
    }
    return idem_vec3_normalize(vec3_sub(old, vec3_scale(normal, vec3_dot(old, normal))));
}

// Friction acts at the middle of the points that bear. Returns their mean distance from it.
static idem_fx find_centre(const struct tuning *tuning, const struct laid_out *out, idem_vec3 centre[2]) {
    const struct manifold *manifold = out->manifold;
    centre[0] = out->anchors[0][0];
    centre[1] = out->anchors[0][1];
    if (manifold->point_count == 1) {
        return 0;
    }
    // A point counts in full while it touches, and not at all once it is a slop clear of the nearest.
    idem_fx nearest = IDEM_FX_MAX;
    for (int i = 0; i < manifold->point_count; i++) {
        nearest = fx_min(nearest, fx_max(manifold->points[i].separation, 0));
    }
    idem_fx weights[MANIFOLD_MAX_POINTS];
    idem_fx total = 0;
    for (int i = 0; i < manifold->point_count; i++) {
        weights[i] = fx_max(tuning->slop - (fx_max(manifold->points[i].separation, 0) - nearest), 0);
        total += weights[i];
    }
    idem_fx separation = 0;
    idem_vec3 shift = VEC3_ZERO;
    for (int i = 0; i < manifold->point_count; i++) {
        weights[i] = (weights[i] << 24) / fx_max(total, 1) << 8;
        shift = vec3_add(shift, vec3_scale(vec3_sub(out->anchors[i][0], out->anchors[0][0]), weights[i]));
        separation += fx_mul(manifold->points[i].separation - manifold->points[0].separation, weights[i]);
    }
    centre[0] = vec3_add(centre[0], shift);
    centre[1] = vec3_add(vec3_add(centre[1], shift), vec3_scale(out->normal, separation));
    idem_fx radius = 0;
    for (int i = 0; i < manifold->point_count; i++) {
        radius += fx_mul(vec3_length(vec3_sub(out->anchors[i][0], centre[0])), weights[i]);
    }
    return radius;
}

// A row keeps its direction for a tick, so friction would take a crate along the tangent of a turntable, and
// in time off it. This bends the velocity of a kinematic body's surface onto the chord.
static void follow_turntable(const idem_world *world, const uint32_t bodies[2], const idem_vec3 anchors[2],
                             const idem_vec3 tangents[2], idem_fx speeds[2]) {
    int side = is_dynamic(world, bodies[0]) ? 1 : 0;
    if (!is_awake(world, bodies[side])) {
        return;
    }
    idem_vec3 spin = motion3_at(world, bodies[side])->angular_velocity;
    idem_vec3 half_turn = vec3_scale(spin, FX_ONE / 2 / world->tuning.tick_rate);
    if (vec3_largest(half_turn) <= MAX_HALF_TURN) {
        idem_vec3 bend = vec3_cross(half_turn, swirl_velocity(spin, anchors[side]));
        for (int i = 0; i < 2; i++) {
            speeds[i] = side == 0 ? -vec3_dot(bend, tangents[i]) : vec3_dot(bend, tangents[i]);
        }
    }
}

static void write_friction3(idem_world *world, uint32_t contact, const struct pair_frame *frame,
                            const struct laid_out *out, struct patch3 *patch) {
    idem_vec3 tangent = follow_tangent(out->normal, direction_from_lanes(patch->tangent));
    direction_to_lanes(3, tangent, patch->tangent);
    idem_vec3 centre[2];
    const struct coupling *coupling = coupling_at(world, contact);
    idm_set_twist(world, coupling, find_centre(&world->tuning, out, centre), patch);
    const idem_vec3 tangents[2] = {tangent, vec3_cross(out->normal, tangent)};
    idem_fx speeds[2] = {0, 0};
    if (coupling->backing == AGAINST_FIXED && out->manifold->point_count > 1) { // a ball is not carried
        follow_turntable(world, coupling->bodies, centre, tangents, speeds);
    }
    patch->surface_speed[0] = surface_speed(world, frame, tangents[0], speeds[0]);
    patch->surface_speed[1] = surface_speed(world, frame, tangents[1], speeds[1]);
    anchor_to_lanes(3, out->figures[0], centre[0], patch->centre[0]);
    anchor_to_lanes(3, out->figures[1], centre[1], patch->centre[1]);
}

static bool write_patch3(idem_world *world, uint32_t contact, const struct pair_frame *frame,
                         struct laid_out *out) {
    const struct manifold *manifold = out->manifold;
    struct patch3 *patch = edit_patch3(world, contact);
    struct load3 *load = edit_load3(world, contact);
    lay_out(3, frame, out);
    if (vec3_dot(direction_from_lanes(patch->normal), out->normal) < SAME_WAY) {
        *load = (struct load3){.touching = load->touching};
    }
    carry_impulses(manifold, patch->point_count, patch->ids, load->impulses, 4);
    direction_to_lanes(3, out->normal, patch->normal);
    patch->point_count = manifold->point_count;
    patch->feature = manifold->feature;
    memset(patch->anchors, 0, sizeof patch->anchors);
    for (int i = 0; i < 2 * manifold->point_count; i++) {
        anchor_to_lanes(3, out->figures[i % 2], out->anchors[i / 2][i % 2], patch->anchors[i / 2][i % 2]);
    }
    write_friction3(world, contact, frame, out, patch);
    return write_gaps(&world->tuning, manifold, load->gaps, 4);
}

void idm_write_contact(idem_world *world, uint32_t contact, const struct pair_frame *frame,
                       const struct manifold *manifold, bool is_new) {
    const struct coupling *coupling = coupling_at(world, contact);
    struct laid_out out;
    out.manifold = manifold;
    out.figures[0] = figure_at(world, coupling->bodies[0]);
    out.figures[1] = figure_at(world, coupling->bodies[1]);
    bool is_near = world->dimensions == 2 ? write_patch2(world, contact, frame, &out)
                                          : write_patch3(world, contact, frame, &out);
    uint32_t bucket = bucket_of(coupling->bucket / BUCKETS_A_COLOUR, manifold->point_count);
    if (bucket != coupling->bucket) {
        edit_coupling(world, contact)->bucket = bucket;
    }
    if (is_new && (is_near || (pair_at(world, frame->pair)->flags & PAIR_TOUCHING))) {
        *(world->dimensions == 2 ? &edit_load2(world, contact)->touching
                                 : &edit_load3(world, contact)->touching) = 1;
    }
}
