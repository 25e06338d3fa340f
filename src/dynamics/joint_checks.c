// What a joint's settings must be, beyond the ranges of single fields.
#include "dynamics/commands.h"
#include "dynamics/forms.h"
#include "dynamics/joints.h"
#include "dynamics/slots.h"

// In the order of check_drive's members.
enum {
    TAKES_LIMITS = 1,
    TAKES_SPRING = 2,
    TAKES_TARGET = 4,
    TAKES_SPEED = 8,
    TAKES_FORCE = 16,
    TAKES_ALL = 31
};

static const struct {
    const char *name;
    uint8_t takes[2];
} kinds[] = {
    [IDEM_JOINT_HINGE] = {"hinge", {0, TAKES_ALL}},
    [IDEM_JOINT_SLIDER] = {"slider", {TAKES_ALL, 0}},
    [IDEM_JOINT_DISTANCE] = {"distance joint", {TAKES_ALL, 0}},
    [IDEM_JOINT_WELD] = {"weld", {TAKES_SPRING, TAKES_SPRING}},
    [IDEM_JOINT_WHEEL] = {"wheel", {TAKES_ALL, TAKES_ALL}},
    [IDEM_JOINT_TARGET] = {"target joint", {TAKES_SPRING | TAKES_FORCE, 0}},
    [IDEM_JOINT_BALL] = {"ball joint", {0, TAKES_ALL - TAKES_TARGET}},
};

bool idem_joint_exists(const idem_world *world, idem_joint joint) {
    return world && is_live_handle(table_of(world, TABLE_JOINTS), joint.index, joint.generation);
}

idem_status idm_check_joint_handle(const idem_world *world, idem_joint joint, idem_error *error) {
    TRY(require(world, "world", error));
    return idem_joint_exists(world, joint) ? IDEM_OK : idm_refuse_handle("joint", joint.generation, error);
}

static idem_status check_drive(const struct joint_spec *spec, int which, idem_error *error) {
    const struct drive *drive = &spec->drives[which];
    const char *name = which == DRIVE_LINEAR ? "linear" : "angular";
    static const char *const members[] = {"limited", "spring_hertz", "spring_target", "motor_speed",
                                          "max_force"};
    const bool is_set[] = {drive->limited != 0, drive->spring_hertz != 0, drive->spring_target != 0,
                           drive->motor_speed != 0, drive->max_force != 0};
    for (size_t i = 0; i < COUNT_OF(members); i++) {
        if (is_set[i] && (kinds[spec->kind].takes[which] >> i & 1) == 0) {
            return FAIL(error, IDEM_INVALID, "%s.%s is set, but a %s does not take it", name, members[i],
                        kinds[spec->kind].name);
        }
    }
    if (drive->lower > drive->upper) {
        return FAIL(error, IDEM_INVALID, "%s.lower is %s, above upper, which is %s", name,
                    idm_show(drive->lower).text, idm_show(drive->upper).text);
    }
    if (spec->kind == IDEM_JOINT_DISTANCE && (drive->lower < 0 || drive->spring_target < 0)) {
        return FAIL(error, IDEM_INVALID, "%s.%s is negative, which no distance is", name,
                    drive->lower < 0 ? "lower" : "spring_target");
    }
    return IDEM_OK;
}

static idem_status check_spatial_settings(int dimensions, const struct joint_spec *spec, idem_error *error) {
    if (dimensions == 2 && spec->kind == IDEM_JOINT_BALL) {
        return FAIL(error, IDEM_INVALID, "kind is a ball joint, which in 2D is a hinge");
    }
    if (spec->steering != 0 && (dimensions == 2 || spec->kind != IDEM_JOINT_WHEEL)) {
        return FAIL(error, IDEM_INVALID, "steering is set, but only a 3D wheel takes it");
    }
    bool has_target = memcmp(&spec->target_rotation, &QUAT_IDENTITY, sizeof(idem_quat)) != 0;
    if ((has_target || spec->swing_limit != IDEM_FX_PI) && spec->kind != IDEM_JOINT_BALL) {
        return FAIL(error, IDEM_INVALID, "%s is set, but only a ball joint takes it",
                    has_target ? "target_rotation" : "swing_limit");
    }
    return is_unit_quat(spec->target_rotation)
               ? IDEM_OK
               : FAIL(error, IDEM_INVALID, "target_rotation is not of unit length");
}

static idem_status check_anchor(const idem_world *world, const struct placement *frame, idem_error *error) {
    idem_fx most = metres(&world->tuning, MAX_MOVING_REACH);
    if (vec3_length(frame->position) > most) {
        return FAIL(error, IDEM_INVALID, "position is %s from a moving body's origin, beyond %s",
                    idm_show(vec3_length(frame->position)).text, idm_show(most).text);
    }
    return IDEM_OK;
}

static idem_status check_frame(const idem_world *world, bool moves, const struct placement *frame,
                               idem_error *error) {
    TRY(idm_check_placement(world, frame, error));
    return moves ? check_anchor(world, frame, error) : IDEM_OK;
}

idem_status idm_check_joint_spec(const idem_world *world, const struct joint_spec *spec, const bool moves[2],
                                 idem_error *error) {
    for (int side = 0; side < 2; side++) {
        idem_status status = check_frame(world, moves[side], &spec->frames[side], error);
        if (status != IDEM_OK) {
            idm_error_prefix(error, "frame_%c.", side == 0 ? 'a' : 'b');
            return status;
        }
        TRY(check_drive(spec, side, error));
    }
    return check_spatial_settings(world->dimensions, spec, error);
}

idem_status idm_check_joint(const idem_world *world, const uint32_t bodies[2], const struct joint_spec *spec,
                            idem_error *error) {
    if (bodies[0] == bodies[1]) {
        return FAIL(error, IDEM_INVALID, "a and b are the same body");
    }
    const bool moves[2] = {can_move(world, bodies[0]), can_move(world, bodies[1])};
    return idm_check_joint_spec(world, spec, moves, error);
}

idem_status idm_check_anchors(const idem_world *world, uint32_t body, idem_error *error) {
    FOR_EACH_JOINT (end, world, body) {
        if (check_anchor(world, &joint_at(world, end / 2)->spec.frames[end % 2], error) != IDEM_OK) {
            idm_error_prefix(error, "type does not suit a joint: its ");
            return IDEM_INVALID;
        }
    }
    return IDEM_OK;
}
