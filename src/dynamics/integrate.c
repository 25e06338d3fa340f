// Integrates bodies at full width: forces before the solver, poses after it.
#include "core/revision.h"
#include "dynamics/scratch.h"
#include "dynamics/sleep.h"
#include "dynamics/solver.h"
#include "dynamics/spin.h"
#include "dynamics/team.h"
#include "dynamics/vectors.h"

// Rounds towards zero, so that damping gets there.
ALWAYS_INLINE idem_fx shrink(idem_fx value, idem_fx kept) {
    idem_fx size = i64_from_bits(wide_low(wide_floor_shift(wide_mul(fx_abs(value), kept), 32)));
    return value < 0 ? -size : size;
}

ALWAYS_INLINE idem_vec3 damped(idem_vec3 v, const struct damping *damping) {
    idem_fx kept = damping->kept;
    return kept == FX_ONE ? v : (idem_vec3){shrink(v.x, kept), shrink(v.y, kept), shrink(v.z, kept)};
}

static idem_fx scaled_gravity(idem_fx gravity, idem_fx scale) {
    return fx_clamp(fx_mul_sat(gravity, scale), -MAX_ACCELERATION, MAX_ACCELERATION);
}

static struct force total_force(const idem_world *world, uint32_t body) {
    idem_vec3 gravity = settings_at(world, 0)->gravity;
    idem_fx scale = body_at(world, body)->gravity_scale;
#ifdef IDEM_TEST_REVISION
    gravity.y -= settings_at(world, 0)->revision == NEWEST_REVISION ? gravity.y / 8 : 0;
#endif
    struct force total = {gravity, VEC3_ZERO};
    if (scale != FX_ONE) {
        total.linear = (idem_vec3){scaled_gravity(gravity.x, scale), scaled_gravity(gravity.y, scale),
                                   scaled_gravity(gravity.z, scale)};
    }
    if (bitset_has(table_of(world, CACHE_FORCED_BODIES), body)) {
        const struct force *force = force_at(world, body);
        total = (struct force){vec3_add(total.linear, force->linear), force->angular};
    }
    return total;
}

// Returns whether damping takes any of what the forces add.
static bool accelerate(const idem_world *world, struct mover *mover) {
    const struct figure *figure = figure_at(world, mover->body);
    struct force force = total_force(world, mover->body);
    mover->velocity = damped(mover->velocity, &figure->linear_damping);
    mover->spin = damped(mover->spin, &figure->angular_damping);
    idem_vec3 velocity = vec3_add(mover->velocity, vec3_during(force.linear, figure->linear_damping.time));
    velocity = limit_speed(&world->tuning, without_locked(velocity, body_at(world, mover->body)->locks));
    mover->velocity_gain = vec3_sub(velocity, mover->velocity);
    if (!vec3_is_zero(force.angular)) {
        idem_vec3 spin = vec3_add(mover->spin, vec3_during(force.angular, figure->angular_damping.time));
        mover->spin_gain = vec3_sub(limit_spin(world, mover->body, spin), mover->spin);
        return figure->linear_damping.kept != FX_ONE || figure->angular_damping.kept != FX_ONE;
    }
    return figure->linear_damping.kept != FX_ONE && !vec3_is_zero(force.linear);
}

// Returns whether a kinematic body still moves.
static bool follow_orders(idem_world *world, uint32_t body) {
    uint32_t target = body_at(world, body)->target;
    if (target != TARGET_NONE) {
        edit_body(world, body)->target = target == TARGET_AHEAD ? TARGET_REACHED : TARGET_NONE;
    }
    struct motion motion = read_motion(world, body);
    if (target == TARGET_REACHED || (vec3_is_zero(motion.velocity) && vec3_is_zero(motion.spin))) {
        edit_body(world, body)->target = TARGET_NONE;
        idm_set_awake(world, body, false);
    }
    return is_awake(world, body);
}

static idem_status list_movers(idem_world *world) {
    struct scratch *scratch = world->scratch;
    TRY(scratch_resize(world, &scratch->mover_of, table_of(world, TABLE_BODIES)->count, sizeof(uint32_t)));
    uint32_t count = 0;
    scratch->moving.size = 0;
    FOR_EACH_BIT (body, table_of(world, CACHE_AWAKE_BODIES)) {
        if (is_dynamic(world, body) || follow_orders(world, body)) {
            TRY(append_index(world, &scratch->moving, body));
            ITEMS(scratch->mover_of, uint32_t)[body] = count++;
        }
    }
    return scratch_resize(world, &scratch->movers, count, sizeof(struct mover));
}

static idem_status start_movers(idem_world *world, const void *context, uint32_t first, uint32_t end) {
    (void)context;
    for (uint32_t i = first; i < end; i++) {
        struct mover *mover = mover_at(world, i);
        mover->body = ITEMS(world->scratch->moving, uint32_t)[i];
        struct motion motion = read_motion(world, mover->body);
        mover->lane = mover->joint_colours = 0;
        mover->is_driven = false;
        mover->velocity = motion.velocity;
        mover->spin = limit_spin(world, mover->body, motion.spin);
        mover->velocity_gain = mover->spin_gain = VEC3_ZERO;
        if (is_dynamic(world, mover->body) && accelerate(world, mover)) {
            TRY(append_index(world, &world->scratch->damped, i));
        }
    }
    return IDEM_OK;
}

// Forces act for one step.
idem_status idm_apply_forces(idem_world *world) {
    TRY(list_movers(world));
    TRY(share_loop(world, ITEM_COUNT(world->scratch->moving, uint32_t), MOVER_GRAIN, start_movers, NULL));
    FOR_EACH_BIT (body, table_of(world, CACHE_FORCED_BODIES)) {
        if (is_awake(world, body) && is_dynamic(world, body)) {
            *edit_force(world, body) = (struct force){VEC3_ZERO, VEC3_ZERO};
            bitset_put(edit_table(world, CACHE_FORCED_BODIES), body, false);
        }
    }
    return IDEM_OK;
}

// As the solver's substeps would take it, but for their rounding.
static void fly(const struct tuning *tuning, struct mover *mover) {
    mover->shift = vec3_add(vec3_during(mover->velocity, tuning->tick_time),
                            vec3_during(mover->velocity_gain, tuning->ramp_time));
    mover->turn = vec3_add(vec3_during(mover->spin, tuning->tick_time),
                           vec3_during(mover->spin_gain, tuning->ramp_time));
    mover->velocity = vec3_add(mover->velocity, mover->velocity_gain);
    mover->spin = vec3_add(mover->spin, mover->spin_gain);
}

// Returns how far the turn can move the body's surface.
ALWAYS_INLINE idem_fx turn_body(const idem_world *world, const struct mover *mover, struct motion *motion) {
    const struct figure *figure = figure_at(world, mover->body);
    // Joints held in the rotation that the substeps came to, which no steady turn gives.
    bool is_solved = mover->joint_colours != 0 && world->dimensions == 3 && is_dynamic(world, mover->body);
    idem_quat solved = is_solved ? idm_solved_rotation(world, mover) : QUAT_IDENTITY;
    if (!figure->isotropic) {
        idem_fx travel = idm_tumble(world, mover->body, motion, mover->turn, is_solved ? &solved : NULL);
        motion->spin = limit_spin(world, mover->body, motion->spin);
        return travel;
    }
    if (is_solved) {
        motion->pose.rotation.spatial = solved;
    } else {
        turn_motion(world->dimensions, motion, mover->turn);
    }
    idem_fx rim = fx_max(figure->axes[2].rim, fx_max(figure->axes[0].rim, figure->axes[1].rim));
    return fx_mul(fx_abs(mover->turn.x) + fx_abs(mover->turn.y) + fx_abs(mover->turn.z), rim);
}

// Being pushed out of an overlap leaves no velocity, so the shift counts too.
static bool is_still(const idem_world *world, const struct mover *mover) {
    const struct tuning *tuning = &world->tuning;
    idem_fx rim_speed = fx_mul_sat(vec3_largest(mover->spin), figure_at(world, mover->body)->reach);
    idem_fx speed = fx_max(vec3_largest(mover->velocity), vec3_largest(mover->shift) * tuning->tick_rate / 2);
    return rim_speed < tuning->sleep_speed - speed;
}

// Contacts alone hold a body that moves by less than half its inner radius.
static bool is_fast(const struct figure *figure, const struct mover *mover, idem_fx rim_travel) {
    idem_fx left = figure->inner_radius / 2 - rim_travel;
    return left < 0 || vec3_is_longer(mover->shift, left);
}

static idem_status move_body(idem_world *world, uint32_t index, bool is_pressed) {
    struct mover *mover = mover_at(world, index);
    const struct body *body = body_at(world, mover->body);
    const struct figure *figure = figure_at(world, mover->body);
    if (mover->lane == 0 || body->type != IDEM_DYNAMIC) {
        fly(&world->tuning, mover);
    }
    struct motion motion = read_motion(world, mover->body);
    motion.velocity = mover->velocity;
    motion.spin = mover->spin;
    motion.pose.position = vec3_add(motion.pose.position, mover->shift);
    idem_fx rim_travel = turn_body(world, mover, &motion);
    motion.turned += rim_travel == 0 ? 0 : drift_from_distance(&world->tuning, rim_travel) + 1;
    bool may_sleep = settings_at(world, 0)->sleep && body->can_sleep && is_still(world, mover);
    motion.still_ticks =
        may_sleep ? motion.still_ticks + (motion.still_ticks < world->tuning.sleep_ticks) : 0;
    if (body->type == IDEM_DYNAMIC && figure->inner_radius > 0 &&
        (is_pressed || body->bullet || is_fast(figure, mover, rim_travel))) {
        struct path path = {index, read_motion(world, mover->body), rim_travel};
        if (!figure->isotropic) {
            path.rim_travel = idm_steady_turn(world, mover->body, path.start.pose.rotation.spatial,
                                              motion.pose.rotation.spatial, &mover->turn);
        }
        TRY(scratch_append(world, &world->scratch->paths, &path, sizeof path));
    }
    write_motion(world, mover->body, &motion);
    return IDEM_OK;
}

static idem_status move_bodies(idem_world *world, const void *context, uint32_t first, uint32_t end) {
    const struct buffer *sorted = context;
    const struct keyed *pressed = ITEMS(*sorted, struct keyed);
    size_t pressed_count = ITEM_COUNT(*sorted, struct keyed);
    size_t next = 0;
    for (uint32_t i = first; i < end; i++) {
        uint32_t body = ITEMS(world->scratch->moving, uint32_t)[i];
        while (next < pressed_count && pressed[next].key < body) {
            next++;
        }
        TRY(move_body(world, i, next < pressed_count && pressed[next].key == body));
    }
    return IDEM_OK;
}

idem_status idm_move_bodies(idem_world *world) {
    struct scratch *scratch = world->scratch;
    sort_buffer(&scratch->pressed);
    return share_loop(world, ITEM_COUNT(scratch->moving, uint32_t), MOVER_GRAIN, move_bodies,
                      &scratch->pressed);
}
