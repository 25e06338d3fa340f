// Joints in traces and results.
#include "either_joint.h"
#include "trace.h"

void put_joint_reading(buffer *out, const idem_world *world, idem_joint joint) {
    uint32_t dimensions = idem_world_dimensions(world);
    idem_joint_reading reading = {.travel = 0};
    idem_joint_measure(world, joint, &reading, NULL);
    put_vector(out, "anchor_a", reading.anchor_a, dimensions);
    put_vector(out, "anchor_b", reading.anchor_b, dimensions);
    put_number(out, "travel", reading.travel);
    put_number(out, "speed", reading.speed);
    put_number(out, "angle", reading.angle);
    put_number(out, "angular_speed", reading.angular_speed);
    put_vector(out, "force", reading.force, dimensions);
    if (dimensions == 2) {
        put_number(out, "torque", reading.torque.z);
    } else {
        put_vector(out, "torque", reading.torque, dimensions);
        put_number(out, "swing", reading.swing);
    }
}

static void put_frame(buffer *out, const char *key, const idem_world *world, idem_pose3 frame,
                      idem_fx angle) {
    put_open(out, key, '{');
    put_vector(out, "position", frame.position, idem_world_dimensions(world));
    put_turn(out, world, angle, frame.rotation);
    put_close(out, '}');
}

static void put_drive(buffer *out, const idem_joint_drive *drive, bool turns) {
    if (drive->limited)
        put_vector(out, "limits", (idem_vec3){drive->lower, drive->upper, 0}, 2);
    else
        put_string(out, "limits", NULL);
    put_number(out, "spring_hertz", drive->spring_hertz);
    put_number(out, "spring_damping_ratio", drive->spring_damping_ratio);
    put_number(out, "spring_target", drive->spring_target);
    put_number(out, "motor_speed", drive->motor_speed);
    put_number(out, turns ? "motor_torque" : "motor_force", drive->max_force);
}

static void put_drives(buffer *out, const idem_joint3_def *def) {
    if (!has_two_drives(def->kind)) {
        put_drive(out, only_turns(def->kind) ? &def->angular : &def->linear, only_turns(def->kind));
        return;
    }
    for (int turns = 0; turns < 2; turns++) {
        put_open(out, turns ? "angular" : "linear", '{');
        put_drive(out, turns ? &def->angular : &def->linear, turns);
        put_close(out, '}');
    }
}

void put_joint(buffer *out, const idem_world *world, const name_book *names, idem_joint joint) {
    either_joint now = either_joint_read(world, joint);
    const idem_joint3_def *def = &now.def;
    put_string(out, "joint", name_of_joint(names, joint));
    put_string(out, "type", joint_type_names[def->kind - IDEM_JOINT_HINGE]);
    put_body_name(out, "a", names, def->a);
    put_body_name(out, "b", names, def->b);
    put_frame(out, "frame_a", world, def->frame_a, now.angles[0]);
    put_frame(out, "frame_b", world, def->frame_b, now.angles[1]);
    put_drives(out, def);
    if (def->kind == IDEM_JOINT_WHEEL && !is_flat(world))
        put_number(out, "steering", def->steering);
    if (def->kind == IDEM_JOINT_BALL) {
        put_number(out, "swing_limit", def->swing_limit);
        put_rotation(out, "target_rotation", def->target_rotation);
    }
    put_number(out, "break_force", def->break_force);
    put_number(out, "break_torque", def->break_torque);
    put_bool(out, "collide", def->collide);
    put_whole(out, "owner", def->owner);
    put_joint_reading(out, world, joint);
}

void put_break_event(buffer *out, const idem_world *world, const name_book *names, const idem_event *event) {
    const char *joint = name_of_joint(names, event->joint);
    if (!joint && !name_of_body(names, event->a.body) && !name_of_body(names, event->b.body))
        return;
    put_open(out, NULL, '{');
    put_string(out, "type", "break");
    put_body_name(out, "a", names, event->a.body);
    put_body_name(out, "b", names, event->b.body);
    put_string(out, "joint", joint);
    put_vector(out, "point", event->point, idem_world_dimensions(world));
    put_close(out, '}');
}
