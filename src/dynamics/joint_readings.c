// Lists joints, and measures them.
#include "dynamics/commands.h"
#include "dynamics/joints.h"
#include "dynamics/listing.h"

// Of one body, or of all (NO_INDEX).
static void list_joints(const idem_world *world, uint32_t body, idem_joint *joints, size_t capacity,
                        size_t *count) {
    FOR_EACH_BIT (joint, table_of(world, CACHE_USED_JOINTS)) {
        const uint32_t *bodies = joint_links_at(world, joint)->bodies;
        if ((body == NO_INDEX || bodies[0] == body || bodies[1] == body) && ++*count <= capacity) {
            joints[*count - 1] = joint_handle(world, joint);
        }
    }
}

idem_status idem_world_joints(const idem_world *world, idem_joint *joints, size_t capacity, size_t *count,
                              idem_error *error) {
    TRY(begin_list(world, joints, "joints", capacity, count, error));
    list_joints(world, NO_INDEX, joints, capacity, count);
    return IDEM_OK;
}

idem_status idem_body_joints(const idem_world *world, idem_body body, idem_joint *joints, size_t capacity,
                             size_t *count, idem_error *error) {
    TRY(idm_check_body(world, body, "body", error));
    TRY(begin_list(world, joints, "joints", capacity, count, error));
    if (has_joints(world, body.index)) {
        list_joints(world, body.index, joints, capacity, count);
    }
    return IDEM_OK;
}

// Of the world, if there is no body.
static struct motion motion_of(const idem_world *world, uint32_t body) {
    return body == NO_INDEX ? (struct motion){.turned = 0} : read_motion(world, body);
}

static void measure_travel(const idem_world *world, const struct joint *joint, const struct pose frames[2],
                           idem_joint_reading *reading) {
    struct motion a = motion_of(world, joint->bodies[0]);
    struct motion b = motion_of(world, joint->bodies[1]);
    idem_vec3 apart = vec3_sub(frames[1].position, frames[0].position);
    bool is_distance = joint->spec.kind == IDEM_JOINT_DISTANCE || joint->spec.kind == IDEM_JOINT_TARGET;
    idem_vec3 direction = is_distance
                              ? idem_vec3_normalize(apart)
                              : rotate(world->dimensions, &frames[0].rotation, (idem_vec3){FX_ONE, 0, 0});
    reading->travel = is_distance ? idem_vec3_length(apart) : idem_vec3_dot(apart, direction);
    reading->speed = idem_vec3_dot(
        idem_vec3_sub(point_velocity(&b, frames[1].position), point_velocity(&a, frames[1].position)),
        direction);
    idem_vec3 z = {0, 0, FX_ONE};
    reading->angular_speed = vec3_dot(vec3_sub(b.spin, a.spin),
                                      world->dimensions == 2 ? z : quat_apply(frames[0].rotation.spatial, z));
}

// The pose tells the angle, and the solver has counted its whole turns.
static void measure_angle(int dimensions, const struct pose frames[2], idem_fx last,
                          idem_joint_reading *reading) {
    // The way from one to the other might not fit a number once it is turned.
    struct pose beside = {frames[0].position, frames[1].rotation};
    union rotation turn = pose_relative(dimensions, &frames[0], &beside).rotation;
    idem_quat q = turn.spatial;
    idem_fx angle = dimensions == 2 ? idem_rot2_to_angle(turn.planar) : 2 * idem_fx_atan2(q.z, q.w);
    reading->angle = last + idem_fx_wrap_angle(angle - last);
    if (dimensions == 3) {
        reading->swing =
            2 * idem_fx_atan2(vec2_length((idem_vec2){q.x, q.y}), vec2_length((idem_vec2){q.z, q.w}));
    }
}

static idem_vec3 in_units(const int32_t words[3], scaled unit) {
    idem_fx parts[3];
    for (int axis = 0; axis < 3; axis++) {
        parts[axis] = idm_scaled_to_fx(idm_scaled_mul(unit, (scaled){words[axis], 0}));
    }
    return (idem_vec3){parts[0], parts[1], parts[2]};
}

idem_status idem_joint_measure(const idem_world *world, idem_joint joint, idem_joint_reading *reading,
                               idem_error *error) {
    TRY(require_sound(world, error));
    TRY(idm_check_joint_handle(world, joint, error));
    TRY(require(reading, "reading", error));
    const struct pose frames[2] = {idm_joint_frame(world, joint.index, 0),
                                   idm_joint_frame(world, joint.index, 1)};
    const struct joint_load *load = joint_load_at(world, joint.index);
    scaled unit = idm_joint_force_unit(world, joint.index);
    *reading = (idem_joint_reading){
        .anchor_a = frames[0].position,
        .anchor_b = frames[1].position,
        .force = in_units(load->force, unit),
        .torque = in_units(load->torque, scaled_times(unit, joint_links_at(world, joint.index)->lever))};
    measure_travel(world, joint_at(world, joint.index), frames, reading);
    measure_angle(world->dimensions, frames, load->angle, reading);
    return IDEM_OK;
}

// The shortest turn from one unit vector to another, or if they are opposite, half a turn about `spare`.
static idem_quat turn_between(idem_vec3 from, idem_vec3 to, idem_vec3 spare) {
    idem_vec3 axis = vec3_cross(from, to);
    idem_fx angle = idem_fx_atan2(vec3_length(axis), vec3_dot(from, to));
    return idem_quat_from_axis_angle(vec3_largest(axis) < 16 ? spare : axis, angle);
}

idem_quat idem_joint3_axes(idem_vec3 travel_axis, idem_vec3 turn_axis) {
    const idem_vec3 unit_x = {FX_ONE, 0, 0};
    const idem_vec3 unit_z = {0, 0, FX_ONE};
    idem_vec3 x = idem_vec3_normalize(travel_axis);
    idem_vec3 z = idem_vec3_normalize(turn_axis);
    if (vec3_is_zero(z)) {
        return vec3_is_zero(x) ? QUAT_IDENTITY : turn_between(unit_x, x, unit_z);
    }
    idem_quat swing = turn_between(unit_z, z, unit_x);
    idem_vec3 seen = quat_unapply(swing, x);
    idem_fx twist = fx_abs(seen.x) + fx_abs(seen.y) < 256 ? 0 : idem_fx_atan2(seen.y, seen.x);
    return idem_quat_normalize(quat_mul(swing, idem_quat_from_axis_angle(unit_z, twist)));
}
