// The joints' public functions that have a twin in the other dimension. It is included after twins.h.
#include "dynamics/joints.h"

typedef TWIN(idem_joint, _def) joint_def;

void TWIN(idem_joint, _def_init)(joint_def *def, size_t size, idem_joint_kind kind) {
    joint_def defaults = {.kind = kind};
    defaults.frame_a.TURN = defaults.frame_b.TURN = NO_TURN;
#if DIM == 3
    defaults.swing_limit = IDEM_FX_PI;
    defaults.target_rotation = QUAT_IDENTITY;
#endif
    if (kind == IDEM_JOINT_TARGET) {
        defaults.linear.spring_hertz = FX_INT(5);
        defaults.linear.spring_damping_ratio = FX_RATIO(7, 10);
    }
    idm_def_write(def, size, &defaults, sizeof defaults);
}

static idem_status read_joint_def(joint_def *def, const joint_def *given, idem_error *error) {
    TWIN(idem_joint, _def_init)(def, sizeof *def, IDEM_JOINT_HINGE);
    return idm_def_read(def, sizeof *def, sizeof *def, given, "def", error);
}

static idem_joint_drive public_drive(const struct drive *d) {
    return (idem_joint_drive){d->limited != 0,         d->lower,         d->upper,       d->spring_hertz,
                              d->spring_damping_ratio, d->spring_target, d->motor_speed, d->max_force};
}

static struct joint_spec joint_spec_of(const joint_def *def) {
    struct joint_spec spec = {.kind = (uint32_t)def->kind,
                              .collide = def->collide,
                              .frames = {placement_of(def->frame_a), placement_of(def->frame_b)},
                              .drives = {drive_from(&def->linear), drive_from(&def->angular)},
                              .break_force = def->break_force,
                              .break_torque = def->break_torque,
                              .owner = def->owner,
                              .swing_limit = IDEM_FX_PI,
                              .target_rotation = QUAT_IDENTITY};
#if DIM == 3
    spec.steering = def->steering;
    spec.swing_limit = def->swing_limit;
    spec.target_rotation = as_rotation(def->target_rotation);
#endif
    return spec;
}

idem_joint TWIN(idem_joint, _create)(idem_world *world, const joint_def *given) {
    joint_def def;
    if (check_world(world) != IDEM_OK || read_joint_def(&def, given, &world->error) != IDEM_OK) {
        return (idem_joint){0, 0};
    }
    struct new_joint order = {def.a, def.b, joint_spec_of(&def)};
    struct command command = {.type = &idm_create_joint_command, .record = &order};
    return idm_submit(world, &command) == IDEM_OK
               ? (idem_joint){command.result.handle[0], command.result.handle[1]}
               : (idem_joint){0, 0};
}

static idem_body handle_of_side(const idem_world *world, idem_joint joint, int side) {
    uint32_t body = joint_at(world, joint.index)->bodies[side];
    return body == NO_INDEX ? (idem_body){0, 0} : body_handle(world, body);
}

idem_status TWIN(idem_joint, _set)(idem_world *world, idem_joint joint, const joint_def *given) {
    joint_def def;
    TRY(check_world(world));
    TRY(idm_check_joint_handle(world, joint, &world->error));
    TRY(read_joint_def(&def, given, &world->error));
    if (!idem_body_equal(def.a, handle_of_side(world, joint, 0)) ||
        !idem_body_equal(def.b, handle_of_side(world, joint, 1))) {
        return FAIL(&world->error, IDEM_INVALID, "a and b are not the joint's bodies, which cannot change");
    }
    return submit(world, &idm_set_joint_command, &(struct joint_order){joint, joint_spec_of(&def)});
}

static public_pose public_frame(const struct placement *frame) {
    return (public_pose){narrow(frame->position), frame->TURN};
}

idem_status TWIN(idem_joint, _read)(const idem_world *world, idem_joint joint, joint_def *given,
                                    idem_error *error) {
    joint_def def;
    TRY(idm_check_dimensions(world, DIM, error));
    TRY(idm_check_joint_handle(world, joint, error));
    TRY(read_joint_def(&def, given, error));
    const struct joint_spec *spec = &joint_at(world, joint.index)->spec;
    def = (joint_def){.kind = (idem_joint_kind)spec->kind,
                      .a = handle_of_side(world, joint, 0),
                      .b = handle_of_side(world, joint, 1),
                      .frame_a = public_frame(&spec->frames[0]),
                      .frame_b = public_frame(&spec->frames[1]),
                      .linear = public_drive(&spec->drives[DRIVE_LINEAR]),
                      .angular = public_drive(&spec->drives[DRIVE_ANGULAR]),
                      .break_force = spec->break_force,
                      .break_torque = spec->break_torque,
                      .collide = spec->collide != 0,
                      .owner = spec->owner};
#if DIM == 3
    def.steering = spec->steering;
    def.swing_limit = spec->swing_limit;
    def.target_rotation = spec->target_rotation;
#endif
    idm_def_write(given, given->size, &def, sizeof def);
    return IDEM_OK;
}

// Takes a frame from the world into a body's own, unless that is the null handle.
static idem_status take_into_body(const idem_world *world, idem_body body, const char *name,
                                  public_pose *frame, idem_error *error) {
    if (idem_body_is_null(body)) {
        return IDEM_OK;
    }
    TRY(idm_check_body(world, body, name, error));
    struct placement origin = idm_body_placement(world, body.index);
    public_pose pose = public_frame(&origin);
    vector anchor = TWIN(idem_pose, _unapply)(pose, frame->position);
    *frame = TWIN(idem_pose, _mul)(TWIN(idem_pose, _inverse)(pose), *frame);
    frame->position = anchor; // as precise far from the origin as near it
    return IDEM_OK;
}

static idem_status place_frames(const idem_world *world, joint_def *def, public_pose a, public_pose b,
                                idem_error *error) {
    joint_def checked;
    TRY(read_joint_def(&checked, def, error));
    TRY(idm_check_body(world, def->b, "b", error));
    TRY(take_into_body(world, def->a, "a", &a, error));
    TRY(take_into_body(world, def->b, "b", &b, error));
    def->frame_a = a;
    def->frame_b = b;
    return IDEM_OK;
}

idem_status TWIN(idem_joint, _def_place)(const idem_world *world, joint_def *def, public_pose frame,
                                         idem_error *error) {
    struct placement tidy = placement_of(frame);
    TRY(idm_check_dimensions(world, DIM, error));
    TRY(idm_check_query_point(world, tidy.position, "frame.position", error));
    TRY(idm_check_placement(world, &tidy, error));
    return place_frames(world, def, public_frame(&tidy), public_frame(&tidy), error);
}

idem_status TWIN(idem_joint, _def_span)(const idem_world *world, joint_def *def, vector anchor_a,
                                        vector anchor_b, idem_error *error) {
    TRY(idm_check_dimensions(world, DIM, error));
    TRY(idm_check_query_point(world, widen(anchor_a), "anchor_a", error));
    TRY(idm_check_query_point(world, widen(anchor_b), "anchor_b", error));
    TRY(place_frames(world, def, (public_pose){anchor_a, NO_TURN}, (public_pose){anchor_b, NO_TURN}, error));
    def->linear.limited = true;
    def->linear.lower = def->linear.upper = def->linear.spring_target =
        TWIN(idem_vec, _distance)(anchor_a, anchor_b);
    return IDEM_OK;
}

idem_status TWIN(idem_joint, _set_target)(idem_world *world, idem_joint joint, vector point) {
    TRY(check_world(world));
    TRY(idm_check_joint_handle(world, joint, &world->error));
    TRY(idm_check_query_point(world, widen(point), "point", &world->error));
    public_pose frame = {point, NO_TURN};
    TRY(take_into_body(world, handle_of_side(world, joint, 0), "a", &frame, &world->error));
    struct joint_order order = {joint, joint_at(world, joint.index)->spec};
    order.spec.frames[0].position = widen(frame.position);
    return submit(world, &idm_set_joint_command, &order);
}
