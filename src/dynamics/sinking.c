// Lets a body that has sunk into a curved surface climb out by its own motion.
//
// A contact is a plane for a whole tick, so a body in a bowl, or one that rocks on a dome, ends the tick a
// little deeper than the solver knows. Pushing it out would lift it for nothing, tick after tick. So that
// depth is hidden from the solver, and the contact becomes a slight ramp, which like any other does no work.
#include "dynamics/sinking.h"

#include "dynamics/field_contacts.h"
#include "dynamics/swirl.h"

#define LEAST_BEND (FX_ONE >> 14) // normals that differ by less are those of flat ground
#define MAX_SLOPE (FX_ONE / 8)

// What the solver left of a pair's contacts.
struct footing {
    int count;
    uint32_t contacts[MAX_MANIFOLDS];
    struct patch3 patches[MAX_MANIFOLDS];
    struct load3 loads[MAX_MANIFOLDS];
};

static void read_footing(const idem_world *world, uint32_t pair, struct footing *footing) {
    footing->count = 0;
    FOR_EACH_CONTACT (contact, world, pair) {
        int i = footing->count++;
        footing->contacts[i] = contact;
        idm_read_contact(world, contact, &footing->patches[i], &footing->loads[i]);
    }
}

// How the normal has turned along the surface since it was last found.
static idem_vec3 bend_to(const struct footing *footing, idem_vec3 normal) {
    idem_vec3 bend = VEC3_ZERO;
    idem_fx best = 0;
    for (int i = 0; i < footing->count; i++) {
        idem_vec3 old = direction_from_lanes(footing->patches[i].normal);
        idem_fx likeness = vec3_dot(old, normal);
        if (likeness > best) {
            best = likeness;
            bend = vec3_sub(vec3_scale(normal, likeness), old);
        }
    }
    return bend;
}

// The force between the bodies in the last substep, over their reduced mass. It is never 0.
static idem_fx load_of(const struct tuning *tuning, const struct footing *footing) {
    int64_t total = 0;
    for (int i = 0; i < footing->count; i++) {
        for (int j = 0; j < footing->patches[i].point_count; j++) {
            total += footing->loads[i].impulses[j];
        }
    }
    return fx_mul_sat(speed_from_lanes(tuning, fx_clamp(total, 1, MAX_IMPULSE)),
                      FX_INT(tuning->tick_rate) * tuning->solver.substeps);
}

// A pair of a compound and a convex shape.
struct ride {
    const idem_world *world;
    const struct pair_frame *frame;
    const struct manifold_set *set;
    idem_fx most;    // the depth that may stay hidden
    idem_fx to_core; // along the normal, from the convex shape's surface to the middle of its rounding
    idem_fx lever;   // what makes its spin a speed; 0 for a ball, whose spin cannot lift it
    struct footing footing;
};

// The share of an old point's depth that a new point takes on. A contact is a spring, so more points at the
// same depth would hold more energy.
static idem_fx inherited_share(const struct footing *footing, const struct manifold_set *set) {
    int before = 0, now = 0;
    for (int i = 0; i < footing->count; i++) {
        for (int j = 0; j < footing->patches[i].point_count; j++) {
            before += footing->loads[i].gaps[j] < 0;
        }
    }
    for (int i = 0; i < set->count; i++) {
        for (int j = 0; j < set->manifolds[i].point_count; j++) {
            now += set->manifolds[i].points[j].separation < 0;
        }
    }
    return now > before ? FX_INT(before) / now : FX_ONE;
}

static int32_t nearest_gap(const struct ride *ride, idem_vec3 on_a) {
    const struct footing *footing = &ride->footing;
    idem_vec3 at = pose_apply(ride->world->dimensions, &ride->frame->first_shape, on_a);
    idem_fx nearest = IDEM_FX_MAX;
    int32_t gap = 0;
    for (int i = 0; i < footing->count; i++) {
        for (int j = 0; j < footing->patches[i].point_count; j++) {
            idem_vec3 old = idm_patch_point(ride->world, footing->contacts[i], &footing->patches[i], j);
            idem_fx distance = vec3_largest(vec3_sub(old, at));
            if (distance < nearest) {
                nearest = distance;
                gap = footing->loads[i].gaps[j];
            }
        }
    }
    return gap;
}

// The separation at which the solver left a point. A new one takes after the nearest.
static idem_fx known_separation(const struct ride *ride, const struct manifold_point *point) {
    const struct footing *footing = &ride->footing;
    for (int i = 0; i < footing->count; i++) {
        for (int j = 0; j < footing->patches[i].point_count; j++) {
            if (footing->patches[i].ids[j] == point->id) {
                return gap_to_distance(&ride->world->tuning, footing->loads[i].gaps[j]);
            }
        }
    }
    return fx_mul(gap_to_distance(&ride->world->tuning, nearest_gap(ride, point->on_a)),
                  inherited_share(footing, ride->set));
}

// How the second body moves against the first at a manifold, along a tangent in the world's frame.
struct pace {
    idem_fx sliding, rolling;
    idem_fx closing; // along the normal
};

static struct pace pace_along(const struct ride *ride, const struct manifold *manifold, idem_vec3 normal,
                              idem_vec3 tangent) {
    const idem_world *world = ride->world;
    idem_vec3 core = pose_apply(world->dimensions, &ride->frame->first_shape,
                                vec3_advance(manifold->points[0].on_a, manifold->normal, ride->to_core));
    idem_vec3 velocity = VEC3_ZERO, spin = VEC3_ZERO;
    for (int side = 0; side < 2; side++) {
        struct motion motion = read_motion(world, pair_links_at(world, ride->frame->pair)->bodies[side]);
        idem_vec3 swirl = swirl_velocity(motion.spin, vec3_sub(core, motion.pose.position));
        velocity = vec3_sub(vec3_add(motion.velocity, swirl), velocity);
        spin = vec3_sub(motion.spin, spin);
    }
    return (struct pace){vec3_dot(velocity, tangent),
                         swirl_speed(vec3_dot(vec3_cross(normal, spin), tangent), ride->lever),
                         -vec3_dot(velocity, normal)};
}

// Leans the normal against a shape that slides, and moves the points ahead of one that rolls or rocks.
static void lay_ramp(const struct ride *ride, idem_vec3 tangent, idem_fx lean, idem_fx lead,
                     struct manifold *manifold) {
    idem_vec3 back =
        vec3_negate(unrotate(ride->world->dimensions, &ride->frame->first_shape.rotation, tangent));
    manifold->normal = idem_vec3_normalize(vec3_advance(manifold->normal, back, lean));
    idem_fx shift = fx_mul(lead, ride->lever) - fx_mul(lean, ride->to_core);
    for (int i = 0; i < manifold->point_count; i++) {
        manifold->points[i].on_a = vec3_advance(manifold->points[i].on_a, back, shift);
    }
}

// A gentle ramp loses least at its foot. None may throw a body out of a depth that the bend does not explain,
// or take more than about a quarter of the motion's energy.
static idem_fx rise_over(const struct ride *ride, idem_fx way, idem_fx sunk, idem_fx bend, idem_fx speed,
                         idem_fx load) {
    idem_fx wanted = fx_max(sunk / 4, sunk - ride->most / 2);
    idem_fx explained = ride->most + fx_mul(way, 2 * fx_min(bend, MAX_SLOPE));
    idem_fx affordable = fx_mul_div(speed, speed / 8, load);
    return fx_min(fx_min(wanted, explained), fx_min(affordable, fx_mul(way, MAX_SLOPE)));
}

// Makes a ramp of a manifold, unless the ground is flat, or the body is too slow or too deep to climb out.
// The ramp follows the bend, so that what swings across a gutter does not draw on its speed along it.
static bool climb(const struct ride *ride, idem_fx sunk, struct manifold *manifold) {
    const struct tuning *tuning = &ride->world->tuning;
    idem_vec3 normal = rotate(ride->world->dimensions, &ride->frame->first_shape.rotation, manifold->normal);
    idem_vec3 bend = bend_to(&ride->footing, normal);
    if (vec3_largest(bend) < LEAST_BEND) {
        return false;
    }
    idem_vec3 tangent = idem_vec3_normalize(bend);
    struct pace pace = pace_along(ride, manifold, normal, tangent);
    idem_fx speed = vec3_length((idem_vec3){pace.sliding, pace.rolling, 0});
    idem_fx load = load_of(tuning, &ride->footing);
    // At a sharp crease, the blow takes more than a push can give.
    bool is_paid = pace.closing > 0 && fx_mul_div(pace.closing, pace.closing / 4, load) > sunk;
    if (is_paid || speed <= tuning->sleep_speed / 8) {
        return false;
    }
    idem_fx way = fx_max(speed / tuning->tick_rate, ramp_allowance(tuning));
    idem_fx rise = rise_over(ride, way, sunk, vec3_dot(bend, tangent), speed, load);
    if (sunk - rise > ride->most) {
        return false;
    }
    idem_fx slope = fx_div(rise, way);
    lay_ramp(ride, tangent, fx_mul_div(slope, pace.sliding, speed), fx_mul_div(slope, pace.rolling, speed),
             manifold);
    return true;
}

// Each point is held to its own depth: at that of the deepest, one that bears less would still be pushed out.
static bool undo_in_manifold(const struct ride *ride, struct manifold *manifold) {
    idem_fx shown[MANIFOLD_MAX_POINTS], sunk = 0;
    for (int i = 0; i < manifold->point_count; i++) {
        const struct manifold_point *point = &manifold->points[i];
        shown[i] = point->separation;
        if (point->separation < 0) {
            shown[i] = fx_clamp(known_separation(ride, point), point->separation, 0);
            sunk = fx_max(sunk, shown[i] - point->separation);
        }
    }
    bool is_ramp = sunk > ride->most / 64 && climb(ride, sunk, manifold);
    for (int i = 0; i < manifold->point_count && (is_ramp || sunk < ride->most); i++) {
        manifold->points[i].separation = shown[i];
    }
    return is_ramp;
}

// Only leaves a small overlap as it is. Four points cannot hold a body exactly on rough ground: as it rocks,
// it sinks a little where it had none, and pushing it out again would feed the rocking.
static void forgive(const idem_world *world, uint32_t pair, idem_fx most, struct manifold_set *set) {
    int32_t known = 0;
    FOR_EACH_CONTACT (contact, world, pair) {
        const int32_t *gaps =
            world->dimensions == 2 ? load2_at(world, contact)->gaps : load3_at(world, contact)->gaps;
        for (int i = 0; i < 2 * (world->dimensions - 1); i++) {
            known = gaps[i] < known ? gaps[i] : known;
        }
    }
    idem_fx deepest = gap_to_distance(&world->tuning, known);
    for (int i = 0; i < set->count; i++) {
        struct manifold *manifold = &set->manifolds[i];
        for (int j = 0; j < manifold->point_count && least_separation(manifold) > -most; j++) {
            manifold->points[j].separation = fx_max(manifold->points[j].separation, deepest);
        }
    }
}

// Grids have no gentle curves. Fields have their own remedies, except under a 2D shape that has sides.
static bool needs_ramps(int dimensions, const struct form *ground, const struct geometry *rider) {
    if (ground->geometry.kind == IDEM_FIELD &&
        (dimensions == 3 || is_loose_field(ground) || rider->kind == IDEM_BALL)) {
        return false;
    }
    return !geometry_is_compound(rider) && ground->geometry.kind != IDEM_BITMASK &&
           ground->geometry.kind != IDEM_VOXELS;
}

bool idm_undo_sinking(const idem_world *world, const struct pair_frame *frame, struct manifold_set *set) {
    const uint32_t *shapes = pair_at(world, frame->pair)->shapes;
    const struct form *forms[2] = {form_at(world, shapes[0]), form_at(world, shapes[1])};
    int side = geometry_is_compound(&forms[0]->geometry) ? 1 : 0;
    const struct geometry *rider = &forms[side]->geometry;
    idem_fx most = fx_min(world->tuning.slop / 2, thinnest(forms[0], forms[1]) / 32);
    if (!needs_ramps(world->dimensions, forms[1 - side], rider)) {
        forgive(world, frame->pair, most, set);
        return false;
    }
    struct ride ride; // too large to zero for every pair
    ride.world = world;
    ride.frame = frame;
    ride.set = set;
    ride.most = most;
    read_footing(world, frame->pair, &ride.footing);
    idem_fx radius = rider->kind == IDEM_BALL || rider->kind == IDEM_CAPSULE ? rider->radius : 0;
    ride.to_core = side == 0 ? -radius : radius;
    ride.lever = rider->kind == IDEM_BALL ? 0 : figure_at(world, forms[side]->body)->reach;
    bool has_ramp = false;
    for (int i = 0; i < set->count; i++) {
        has_ramp |= least_separation(&set->manifolds[i]) < 0 && undo_in_manifold(&ride, &set->manifolds[i]);
    }
    return has_ramp;
}
