// Continuous collision: takes a fast body back to where it first met something on its way.
//
// It keeps its velocity and loses the rest of the tick; the next step's contact does the rest.
#include "dynamics/body_sweep.h"
#include "dynamics/pairs.h"
#include "dynamics/spin.h"

#define WEDGED_FRACTION (FX_ONE / 16)

// Cuts the path to a fraction, after which it is carried a little further. The solver's gaps no longer hold,
// and gravity did not act for the time lost.
static void cut_short(idem_world *world, const struct path *path, idem_fx fraction, idem_vec3 carry) {
    if (fraction == FX_ONE) {
        return;
    }
    struct mover *mover = mover_at(world, path->mover);
    mover->shift = vec3_add(vec3_scale(mover->shift, fraction), carry);
    mover->turn = vec3_scale(mover->turn, fraction);
    struct motion motion = read_motion(world, mover->body);
    idem_vec3 unearned = vec3_scale(mover->velocity_gain, FX_ONE - fraction);
    // Contacts may have borne its weight, unless it is falling.
    if (mover->lane == 0 ||
        wide_less(vec3_dot_wide(unearned, unearned), vec3_dot_wide(unearned, motion.velocity))) {
        mover->velocity_gain = vec3_sub(mover->velocity_gain, unearned);
        motion.velocity = limit_speed(&world->tuning, vec3_sub(motion.velocity, unearned));
    }
    idem_quat reached = motion.pose.rotation.spatial;
    motion.pose = path->start.pose;
    motion.angle = path->start.angle;
    motion.pose.position = vec3_add(motion.pose.position, mover->shift);
    turn_motion(world->dimensions, &motion, mover->turn);
    if (!figure_at(world, mover->body)->isotropic) {
        motion.spin = idm_carry_spin(world, mover->body, reached, motion.pose.rotation.spatial, motion.spin);
    }
    write_motion(world, mover->body, &motion);
    FOR_EACH_SHAPE (shape, world, mover->body) {
        idm_make_pairs_stale(world, shape);
    }
}

static uint32_t body_on(const idem_world *world, const struct path *path) {
    return mover_at(world, path->mover)->body;
}

static bool is_bullet(const idem_world *world, const struct path *path) {
    return body_at(world, body_on(world, path))->bullet;
}

// Contacts let a body pivot about one end that has sunk, while the last resort holds its middle. It would
// gather speed without ever moving, so it loses its spin and its speed into the surface, and turns a little
// in place.
static void unwedge(idem_world *world, const struct path *path, idem_vec3 normal, idem_vec3 turn) {
    uint32_t body = body_on(world, path);
    struct motion motion = read_motion(world, body);
    idem_vec3 inwards = vec3_scale(normal, fx_min(vec3_dot(motion.velocity, normal), 0));
    motion.velocity = without_locked(vec3_sub(motion.velocity, inwards), body_at(world, body)->locks);
    motion.spin = VEC3_ZERO;
    bool may_turn = true;
    FOR_EACH_SHAPE (shape, world, body) {
        may_turn &= form_at(world, shape)->sensor || is_central(world, form_at(world, shape));
    }
    if (may_turn) {
        idem_fx share = fx_div(world->tuning.margin, fx_max(path->rim_travel, world->tuning.margin));
        turn_motion(world->dimensions, &motion, vec3_scale(turn, share));
    }
    write_motion(world, body, &motion);
}

// It also notes the sensors that the body passes on the way there.
static idem_status stop_at_static_shapes(idem_world *world, const struct path *path, idem_fx others_shift) {
    struct scratch *scratch = world->scratch;
    struct stop stop = NO_STOP;
    scratch->crossings.size = 0;
    TRY(idm_sweep_body(world, path, STATIC_SHAPES, 0, &stop));
    TRY(is_bullet(world, path) ? idm_sweep_body(world, path, MOVING_SENSORS, others_shift, &stop) : IDEM_OK);
    for (size_t i = 0; i < ITEM_COUNT(scratch->crossings, struct crossing); i++) {
        const struct crossing *crossing = &ITEMS(scratch->crossings, struct crossing)[i];
        if (crossing->fraction <= stop.fraction) {
            TRY(append_keyed(world, &scratch->crossed, crossing->sensor, crossing->shape));
        }
    }
    const struct mover *mover = mover_at(world, path->mover);
    idem_vec3 turn = mover->turn;
    cut_short(world, path, stop.fraction, VEC3_ZERO);
    if (stop.fraction < WEDGED_FRACTION && !vec3_is_zero(stop.wedged) && mover->lane != 0) {
        unwedge(world, path, stop.wedged, turn);
    }
    return IDEM_OK;
}

// Null unless the body is a bullet that is swept. Paths are by rising body.
static const struct path *path_of_bullet(const idem_world *world, uint32_t body) {
    const struct path *paths = ITEMS(world->scratch->paths, struct path);
    size_t low = 0;
    size_t high = ITEM_COUNT(world->scratch->paths, struct path);
    while (high - low > 1) {
        size_t middle = low + (high - low) / 2;
        *(body_on(world, &paths[middle]) <= body ? &low : &high) = middle;
    }
    return body_on(world, &paths[low]) == body && is_bullet(world, &paths[low]) ? &paths[low] : NULL;
}

// A bullet ends against what it met, wherever that ends. Two bullets stop at the same instant: any other way,
// the speed that they share would take one through the other.
static idem_status stop_at_moving_shapes(idem_world *world, const struct path *path, idem_fx others_shift) {
    struct stop stop = NO_STOP;
    TRY(idm_sweep_body(world, path, MOVING_SOLIDS, others_shift, &stop));
    if (stop.shape == NO_INDEX) {
        return IDEM_OK;
    }
    uint32_t other = form_at(world, stop.shape)->body;
    const struct path *other_path = path_of_bullet(world, other);
    idem_vec3 carry = VEC3_ZERO;
    if (other_path) {
        cut_short(world, other_path, stop.fraction, VEC3_ZERO);
    } else {
        carry = vec3_scale(shift_of(world, other), FX_ONE - stop.fraction);
    }
    cut_short(world, path, stop.fraction, without_locked(carry, body_at(world, body_on(world, path))->locks));
    return IDEM_OK;
}

static idem_fx longest_move(const idem_world *world) {
    const struct buffer *movers = &world->scratch->movers;
    idem_fx longest = 0;
    for (size_t i = 0; i < ITEM_COUNT(*movers, struct mover); i++) {
        const struct mover *mover = &ITEMS(*movers, struct mover)[i];
        idem_fx swing =
            fx_mul(fx_min(vec3_largest(mover->turn), FX_ONE), 2 * figure_at(world, mover->body)->reach);
        longest = fx_max(longest, vec3_largest(mover->shift) + swing);
    }
    return longest;
}

// Bullets go last, when all else is where it ends.
idem_status idm_sweep_fast_bodies(idem_world *world) {
    const struct path *paths = ITEMS(world->scratch->paths, struct path);
    size_t count = ITEM_COUNT(world->scratch->paths, struct path);
    bool has_bullets = false;
    for (size_t i = 0; i < count; i++) {
        has_bullets |= is_bullet(world, &paths[i]);
        TRY(is_bullet(world, &paths[i]) ? IDEM_OK : stop_at_static_shapes(world, &paths[i], 0));
    }
    if (!has_bullets) {
        return IDEM_OK;
    }
    idem_fx others_shift = longest_move(world);
    for (size_t i = 0; i < count; i++) {
        TRY(is_bullet(world, &paths[i]) ? stop_at_moving_shapes(world, &paths[i], others_shift) : IDEM_OK);
    }
    for (size_t i = 0; i < count; i++) {
        TRY(is_bullet(world, &paths[i]) ? stop_at_static_shapes(world, &paths[i], others_shift) : IDEM_OK);
    }
    return IDEM_OK;
}
