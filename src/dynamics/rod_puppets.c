// The stand-ins that rods push and pull in place of bodies.
#include "dynamics/rod_solver.h"
#include "dynamics/step.h"

#define MAX_LEVER FX_INT(64)           // an arm over a radius of gyration
#define LEAST_MOBILITY (FX_ONE / 1024) // that of a locked axis

// Damping takes its share of what rods add in a tick, as it does of gravity's, so the body seems heavier.
static void allow_for_damping(const idem_world *world, struct puppet *puppet) {
    const struct figure *figure = figure_at(world, puppet->body);
    int64_t tick = world->tuning.tick_time;
    int64_t linear = figure->linear_damping.time, angular = figure->angular_damping.time;
    if (linear != tick) {
        puppet->mass = fx_min(fx_mul_sat(puppet->mass, fx_div(tick, linear)), MAX_MASS);
    }
    if (linear != angular) {
        idem_fx scale = idem_fx_sqrt(fx_div(linear, angular));
        for (int axis = 0; axis < 3; axis++) {
            puppet->gyrations[axis] = fx_mul(puppet->gyrations[axis], scale);
        }
    }
}

static void take_inertia(const idem_world *world, struct puppet *puppet) {
    const struct body *body = body_at(world, puppet->body);
    struct spin_frame frame;
    find_spin_frame(world, puppet->body, &frame);
    puppet->mass = body->mass.mass;
    puppet->locks = body->locks;
    for (int axis = first_spin_axis(world->dimensions); axis < 3; axis++) {
        puppet->axes[axis] = out_of_frame(&frame, vec3_unit(axis));
        puppet->gyrations[axis] = frame.axes[axis].gyration;
    }
    allow_for_damping(world, puppet);
}

// The list of each body's puppet is never cleared: an entry counts only if that puppet is the body's.
idem_status idm_find_puppet(const struct rod_job *job, uint32_t body, uint32_t *found) {
    idem_world *world = job->world;
    struct scratch *scratch = world->scratch;
    uint32_t *entry = &ITEMS(scratch->puppet_of, uint32_t)[body];
    uint32_t count = (uint32_t)ITEM_COUNT(scratch->puppets, struct puppet);
    if (*entry >= count || puppet_at(job, *entry)->body != body) {
        struct puppet puppet = {.body = body, .mover = mover_of(world, body), .pose = body_pose(world, body)};
        if (puppet.mover != NO_INDEX) {
            const struct mover *mover = mover_at(world, puppet.mover);
            puppet.stride = vec3_during(mover->velocity, job->time);
            puppet.turn = vec3_during(mover->spin, job->time);
            puppet.stride_gain = vec3_over(vec3_during(mover->velocity_gain, job->time), job->substeps);
            puppet.turn_gain = vec3_over(vec3_during(mover->spin_gain, job->time), job->substeps);
            if (is_dynamic(world, body)) {
                take_inertia(world, &puppet);
            }
        }
        // It catches up with the substep in hand, which is -1 before the first.
        for (int substep = 0; substep <= job->substep; substep++) {
            if (substep > 0) {
                idm_move_puppet(job, &puppet);
            }
            idm_accelerate_puppet(job, &puppet);
        }
        TRY(scratch_append(world, &scratch->puppets, &puppet, sizeof puppet));
        *entry = count;
    }
    *found = *entry;
    return IDEM_OK;
}

void idm_steady_puppet(struct puppet *puppet, idem_vec3 arm, idem_vec3 pull) {
    idem_fx reach = vec3_length(arm);
    idem_fx least = fx_max(reach / 32, idm_wide_sqrt(wide_mul(reach, vec3_length(pull))));
    for (int axis = 0; axis < 3; axis++) {
        puppet->gyrations[axis] = puppet->gyrations[axis] == 0 ? 0 : fx_max(puppet->gyrations[axis], least);
    }
}

idem_vec3 idm_puppet_stride(const struct rod_job *job, const struct puppet *puppet, idem_vec3 arm) {
    return vec3_within(vec3_add(puppet->stride, vec3_cross(vec3_within(puppet->turn, FX_INT(4)), arm)),
                       job->max_stride);
}

// How a turn about an axis moves the end of an arm, over the radius of gyration.
static idem_vec3 lever_of(const struct puppet *puppet, int axis, idem_vec3 arm) {
    idem_fx gyration = puppet->gyrations[axis];
    if (gyration == 0) {
        return VEC3_ZERO;
    }
    idem_vec3 way = vec3_cross(puppet->axes[axis], arm);
    return vec3_within(idem_vec3_scale(way, fx_div_sat(FX_ONE, gyration)), MAX_LEVER);
}

idem_vec3 idm_puppet_response(const struct puppet *puppet, idem_vec3 arm, idem_vec3 push) {
    idem_vec3 unlocked = without_locked(push, puppet->locks);
    idem_vec3 response = vec3_advance(unlocked, vec3_sub(push, unlocked), LEAST_MOBILITY);
    for (int axis = 0; axis < 3; axis++) {
        idem_vec3 lever = lever_of(puppet, axis, arm);
        response = idem_vec3_add(response, idem_vec3_scale(lever, vec3_dot(lever, push)));
    }
    return vec3_within(response, FX_INT(1 << 20));
}

// Each sharer gets a part of the mass, so that together they cannot overshoot (after Richard Tonge).
struct yielding idm_puppet_yielding(const struct rod_job *job, const struct puppet *puppet, idem_vec3 arm,
                                    idem_vec3 direction, idem_fx stiffness, int sharers) {
    if (puppet->mass == 0) {
        return (struct yielding){direction, stiffness, 0};
    }
    idem_fx mobility = vec3_dot(direction, idm_puppet_response(puppet, arm, direction));
    idem_fx share = fx_div(FX_ONE, fx_max(mobility, LEAST_MOBILITY)) / fx_max(sharers, 1);
    idem_fx own = fx_mul_div(share, puppet->mass, job->strand->point_mass);
    return own <= stiffness ? (struct yielding){direction, own, share}
                            : (struct yielding){direction, stiffness,
                                                fx_mul_div(stiffness, job->strand->point_mass, puppet->mass)};
}

static void note_change(const struct rod_job *job, idem_vec3 *pace, idem_vec3 next, idem_vec3 *given,
                        idem_vec3 *given_late) {
    idem_vec3 change = vec3_sub(next, *pace);
    *pace = next;
    *given = vec3_add(*given, change);
    *given_late = vec3_add(*given_late, vec3_times(change, job->substep));
}

void idm_push_puppet(const struct rod_job *job, struct puppet *puppet, idem_vec3 arm, idem_vec3 push) {
    if (puppet->mass == 0 || vec3_is_zero(push)) {
        return;
    }
    idem_fx most_turn = over_time(MAX_SPIN, job->time);
    idem_vec3 turn = puppet->turn;
    for (int axis = 0; axis < 3; axis++) {
        if (puppet->gyrations[axis] != 0) {
            idem_fx about = fx_div_sat(vec3_dot(lever_of(puppet, axis, arm), push), puppet->gyrations[axis]);
            turn = vec3_advance(turn, puppet->axes[axis], fx_clamp(about, -most_turn, most_turn));
        }
    }
    idem_vec3 stride = vec3_add(puppet->stride, without_locked(push, puppet->locks));
    note_change(job, &puppet->stride, vec3_within(stride, job->max_stride), &puppet->given.linear,
                &puppet->given_late.linear);
    note_change(job, &puppet->turn, vec3_within(turn, most_turn), &puppet->given.angular,
                &puppet->given_late.angular);
}

void idm_accelerate_puppet(const struct rod_job *job, struct puppet *puppet) {
    puppet->stride = vec3_within(vec3_add(puppet->stride, puppet->stride_gain), job->max_stride);
    puppet->turn = vec3_add(puppet->turn, puppet->turn_gain);
}

void idm_move_puppet(const struct rod_job *job, struct puppet *puppet) {
    puppet->pose.position = vec3_add(puppet->pose.position, puppet->stride);
    puppet->pose.rotation = turned_by(job->world->dimensions, &puppet->pose.rotation, puppet->turn);
}

// The solver takes an impulse at the start and a steady force. There is one split into those two that brings
// the body to its puppet's place as well as to its velocity, and a steady pull comes out as all force.
static idem_vec3 steady_part(const struct rod_job *job, idem_vec3 given, idem_vec3 given_late) {
    return job->substeps == 1 ? given : vec3_over(vec3_times(given_late, 2), job->substeps - 1);
}

void idm_hand_over(const struct rod_job *job, struct puppet *puppet) {
    if (puppet->mass == 0) {
        return;
    }
    const idem_world *world = job->world;
    struct mover *mover = mover_at(world, puppet->mover);
    const struct force *given = &puppet->given;
    idem_vec3 impulse = vec3_sub(given->linear, steady_part(job, given->linear, puppet->given_late.linear));
    idem_vec3 end =
        vec3_add(vec3_add(mover->velocity, mover->velocity_gain), vec3_times(given->linear, job->rate));
    mover->velocity = limit_speed(&world->tuning, vec3_add(mover->velocity, vec3_times(impulse, job->rate)));
    puppet->unhindered = limit_speed(&world->tuning, end);
    mover->velocity_gain = vec3_sub(puppet->unhindered, mover->velocity);

    impulse = vec3_sub(given->angular, steady_part(job, given->angular, puppet->given_late.angular));
    end = vec3_add(vec3_add(mover->spin, mover->spin_gain), vec3_times(given->angular, job->rate));
    mover->spin = limit_spin(world, puppet->body, vec3_add(mover->spin, vec3_times(impulse, job->rate)));
    mover->spin_gain = vec3_sub(limit_spin(world, puppet->body, end), mover->spin);
}
