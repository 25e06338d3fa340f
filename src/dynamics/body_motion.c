// The commands that move bodies: poses, targets, velocities, impulses and forces.
#include "dynamics/bodies.h"
#include "dynamics/commands.h"
#include "dynamics/forms.h"
#include "dynamics/sleep.h"
#include "dynamics/spin.h"
#include "dynamics/vectors.h"

#define POSE_ORDER_FIELDS \
    HANDLE_FIELD(struct body_pose_order, body), \
        PLACEMENT_FIELDS("position", struct body_pose_order, pose, MAX_POSITION)

static idem_status set_pose(idem_world *world, struct command *command) {
    const struct body_pose_order *order = command->record;
    TRY(idm_check_body(world, order->body, "body", &world->error));
    TRY(idm_check_placement(world, &order->pose, &world->error));
    uint32_t body = order->body.index;
    struct motion motion = read_motion(world, body);
    if (body_at(world, body)->target != TARGET_NONE) {
        edit_body(world, body)->target = TARGET_NONE;
        motion.velocity = motion.spin = VEC3_ZERO;
    }
    place(world->dimensions, &motion, &order->pose, centre_of_mass(body_at(world, body)));
    write_motion(world, body, &motion);
    if (body_at(world, body)->enabled) {
        idm_place_body(world, body);
    }
    return IDEM_OK;
}

const struct command_type idm_set_pose_command =
    COMMAND_TYPE(COMMAND_SET_POSE, "set_pose", set_pose, struct body_pose_order, POSE_ORDER_FIELDS);

static idem_vec3 turn_towards(const idem_world *world, const struct motion *motion,
                              const struct placement *target) {
    if (world->dimensions == 2) {
        return (idem_vec3){0, 0, idem_fx_wrap_angle(target->angle - motion->angle)};
    }
    if (memcmp(&target->rotation, &motion->pose.rotation.spatial, sizeof(idem_quat)) == 0) {
        return VEC3_ZERO;
    }
    return idem_quat_to_rotation_vector(
        quat_mul(target->rotation, quat_inverse(motion->pose.rotation.spatial)));
}

static idem_status set_target(idem_world *world, struct command *command) {
    const struct body_pose_order *order = command->record;
    const struct tuning *tuning = &world->tuning;
    TRY(idm_check_body(world, order->body, "body", &world->error));
    TRY(idm_check_placement(world, &order->pose, &world->error));
    uint32_t body = order->body.index;
    if (body_at(world, body)->type != IDEM_KINEMATIC) {
        return FAIL(&world->error, IDEM_INVALID, "body is not kinematic, so it takes no target");
    }
    struct motion motion = read_motion(world, body);
    motion.velocity =
        idem_vec3_scale(vec3_sub(order->pose.position, motion.pose.position), FX_INT(tuning->tick_rate));
    motion.spin = vec3_scale(turn_towards(world, &motion, &order->pose), FX_INT(tuning->tick_rate));
    if (idem_vec3_length(motion.velocity) > tuning->max_speed ||
        !vec3_is_zero(vec3_sub(motion.spin, limit_spin(world, body, motion.spin)))) {
        return FAIL(&world->error, IDEM_INVALID,
                    "target is too far for one step: the body or its rim would go faster than %s",
                    idm_show(tuning->max_speed).text);
    }
    write_motion(world, body, &motion);
    edit_body(world, body)->target = TARGET_AHEAD;
    idm_rouse(world, body);
    return IDEM_OK;
}

const struct command_type idm_set_target_command =
    COMMAND_TYPE(COMMAND_SET_TARGET, "set_target", set_target, struct body_pose_order, POSE_ORDER_FIELDS);

// A body that is asleep is left so by being told to be still.
static idem_status set_velocity_or_spin(idem_world *world, struct command *command) {
    const struct body_vector *order = command->record;
    bool is_spin = command->type->id == COMMAND_SET_SPIN;
    TRY(idm_check_body(world, order->body, "body", &world->error));
    TRY(idm_check_axial(world, is_spin ? order->vector : VEC3_ZERO, "angular_velocity", &world->error));
    uint32_t body = order->body.index;
    if (is_static(world, body)) {
        return FAIL(&world->error, IDEM_INVALID, "body is static, so it has no velocity");
    }
    struct motion motion = read_motion(world, body);
    if (body_at(world, body)->target != TARGET_NONE) {
        edit_body(world, body)->target = TARGET_NONE;
        motion.velocity = motion.spin = VEC3_ZERO;
    }
    *(is_spin ? &motion.spin : &motion.velocity) = order->vector;
    idm_set_motion(world, body, &motion);
    if (!vec3_is_zero(order->vector)) {
        idm_rouse(world, body);
    }
    return IDEM_OK;
}

const struct command_type idm_set_velocity_command =
    COMMAND_TYPE(COMMAND_SET_VELOCITY, "set_velocity", set_velocity_or_spin, struct body_vector,
                 HANDLE_FIELD(struct body_vector, body),
                 SPATIAL_FIELD("velocity", struct body_vector, vector, FIELD_METRES, MAX_SPEED));

const struct command_type idm_set_spin_command = COMMAND_TYPE(
    COMMAND_SET_SPIN, "set_angular_velocity", set_velocity_or_spin, struct body_vector,
    HANDLE_FIELD(struct body_vector, body),
    NAMED_FIELD("angular_velocity", struct body_vector, vector, FIELD_FX, FIELD_VECTOR, -MAX_SPIN, MAX_SPIN));

// Keeps the direction of a vector that is too long.
static idem_vec3 per_mass(idem_vec3 v, idem_fx mass) {
    mass = fx_max(mass, fx_div_sat(vec3_largest(v), MAX_ACCELERATION) + 1);
    return (idem_vec3){fx_div(v.x, mass), fx_div(v.y, mass), fx_div(v.z, mass)};
}

// What the push does to the body's velocity and spin, if it is an impulse, or to their rates.
static struct force effect_of(const idem_world *world, const struct body_push *push) {
    uint32_t body = push->body.index;
    struct force effect = {per_mass(push->linear, body_at(world, body)->mass.mass), VEC3_ZERO};
    if (push->has_point || !vec3_is_zero(push->angular)) {
        idem_vec3 arm = push->has_point ? vec3_sub(push->point, body_pose(world, body).position) : VEC3_ZERO;
        scaled moment[3];
        for (int axis = 0; axis < 3; axis++) {
            int i = (axis + 1) % 3;
            int j = (axis + 2) % 3;
            wide cross = wide_sub(wide_mul(vec3_at(arm, i), vec3_at(push->linear, j)),
                                  wide_mul(vec3_at(arm, j), vec3_at(push->linear, i)));
            moment[axis] = idm_scaled_add(idm_scaled_from_wide(cross, -64),
                                          idm_scaled_from_fx(vec3_at(push->angular, axis)));
        }
        effect.angular = idm_spin_from_moment(world, body, moment);
    }
    return effect;
}

static void kick(idem_world *world, const struct body_push *push) {
    uint32_t body = push->body.index;
    struct force effect = effect_of(world, push);
    struct motion motion = read_motion(world, body);
    motion.velocity = vec3_add(motion.velocity, effect.linear);
    motion.spin = vec3_add(motion.spin, effect.angular);
    idm_set_motion(world, body, &motion);
    idm_rouse(world, body);
}

void idm_apply_impulse(idem_world *world, uint32_t body, idem_vec3 impulse, idem_vec3 point) {
    kick(world, &(struct body_push){body_handle(world, body), true, impulse, point, VEC3_ZERO});
}

static void add_force(idem_world *world, const struct body_push *push) {
    uint32_t body = push->body.index;
    struct force effect = effect_of(world, push);
    struct force *force = edit_force(world, body);
    force->linear = vec3_within(vec3_add(force->linear, effect.linear), MAX_ACCELERATION);
    force->angular = vec3_within(vec3_add(force->angular, effect.angular), MAX_ACCELERATION);
    bitset_put(edit_table(world, CACHE_FORCED_BODIES), body, true);
    idm_rouse(world, body);
}

static idem_status push_body(idem_world *world, struct command *command) {
    const struct body_push *push = command->record;
    TRY(idm_check_body(world, push->body, "body", &world->error));
    TRY(idm_check_axial(world, push->angular, "torque", &world->error));
    bool is_felt = is_dynamic(world, push->body.index) && body_at(world, push->body.index)->enabled;
    if (is_felt && !(vec3_is_zero(push->linear) && vec3_is_zero(push->angular))) {
        (command->type->id == COMMAND_APPLY_IMPULSE ? kick : add_force)(world, push);
    }
    return IDEM_OK;
}

#define PUSH_FIELDS(linear_name, angular_name) \
    HANDLE_FIELD(struct body_push, body), RANGE_FIELD(struct body_push, has_point, FIELD_U64, 0, 1), \
        SPATIAL_FIELD(linear_name, struct body_push, linear, 0, IDEM_FX_MAX), \
        SPATIAL_FIELD("point", struct body_push, point, FIELD_METRES, MAX_STORED_POSITION), \
        NAMED_FIELD(angular_name, struct body_push, angular, FIELD_FX, FIELD_VECTOR, IDEM_FX_MIN, \
                    IDEM_FX_MAX)

const struct command_type idm_apply_impulse_command =
    COMMAND_TYPE(COMMAND_APPLY_IMPULSE, "apply_impulse", push_body, struct body_push,
                 PUSH_FIELDS("impulse", "angular_impulse"));
const struct command_type idm_apply_force_command = COMMAND_TYPE(
    COMMAND_APPLY_FORCE, "apply_force", push_body, struct body_push, PUSH_FIELDS("force", "torque"));
