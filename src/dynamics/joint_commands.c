// The commands that create, change and destroy joints.
#include "dynamics/commands.h"
#include "dynamics/joints.h"
#include "dynamics/slots.h"

static idem_status create_joint(idem_world *world, struct command *command) {
    const struct new_joint *order = command->record;
    bool is_to_world = order->a.generation == 0 && order->a.index == 0;
    TRY(is_to_world ? IDEM_OK : idm_check_body(world, order->a, "a", &world->error));
    TRY(idm_check_body(world, order->b, "b", &world->error));
    const uint32_t bodies[2] = {is_to_world ? NO_INDEX : order->a.index, order->b.index};
    TRY(idm_check_joint(world, bodies, &order->spec, &world->error));
    TRY(idm_slot_reserve(world, JOINT_SLOTS));
    uint32_t joint = idm_slot_take(world, JOINT_SLOTS);
    *edit_joint(world, joint) =
        (struct joint){idm_next_generation(world), {bodies[0], bodies[1]}, 0, order->spec};
    idm_joint_link(world, joint);
    idm_joint_changed(world, joint, true);
    command->result.handle[0] = joint;
    command->result.handle[1] = joint_at(world, joint)->generation;
    return IDEM_OK;
}

const struct command_type idm_create_joint_command = COMMAND_TYPE(
    COMMAND_CREATE_JOINT, "create_joint", create_joint, struct new_joint, HANDLE_FIELD(struct new_joint, a),
    HANDLE_FIELD(struct new_joint, b), JOINT_SPEC_FIELDS(struct new_joint));

struct joint_only {
    idem_joint joint;
};

static idem_status destroy_joint(idem_world *world, struct command *command) {
    const struct joint_only *order = command->record;
    TRY(idm_check_joint_handle(world, order->joint, &world->error));
    idm_joint_destroy(world, order->joint.index);
    return IDEM_OK;
}

const struct command_type idm_destroy_joint_command =
    COMMAND_TYPE(COMMAND_DESTROY_JOINT, "destroy_joint", destroy_joint, struct joint_only,
                 HANDLE_FIELD(struct joint_only, joint));

idem_status idem_joint_destroy(idem_world *world, idem_joint joint) {
    return submit(world, &idm_destroy_joint_command, &(struct joint_only){joint});
}

// Impulses stay with their rows when a change of settings adds rows or takes some away.
static void move_impulses(int dimensions, uint32_t old_pattern, uint32_t new_pattern,
                          struct joint_load *load) {
    struct joint_plan from = idm_plan_joint(dimensions, old_pattern);
    struct joint_plan to = idm_plan_joint(dimensions, new_pattern);
    const struct joint_load old = *load;
    memset(load->impulses, 0, sizeof load->impulses);
    for (int row = 0; row < to.count; row++) {
        for (int old_row = 0; old_row < from.count; old_row++) {
            for (int part = 0; part < PART_COUNT && from.kinds[old_row] == to.kinds[row]; part++) {
                load->impulses[part][row] = to.parts[row] >> part & 1 ? old.impulses[part][old_row] : 0;
            }
        }
    }
}

static bool is_reshaped(const idem_world *world, const struct joint *joint, const struct joint_spec *spec) {
    bool is_changed = joint->spec.collide != spec->collide;
    for (int side = 0; side < 2; side++) {
        is_changed |= joint->bodies[side] != NO_INDEX && !is_static(world, joint->bodies[side]) &&
                      !vec3_is_zero(vec3_sub(joint->spec.frames[side].position, spec->frames[side].position));
    }
    return is_changed;
}

static idem_status set_joint(idem_world *world, struct command *command) {
    const struct joint_order *order = command->record;
    TRY(idm_check_joint_handle(world, order->joint, &world->error));
    uint32_t joint = order->joint.index;
    const struct joint *record = joint_at(world, joint);
    if (order->spec.kind != record->spec.kind) {
        return FAIL(&world->error, IDEM_INVALID, "kind is not the joint's, which cannot change");
    }
    TRY(idm_check_joint(world, record->bodies, &order->spec, &world->error));
    if (memcmp(&record->spec, &order->spec, sizeof order->spec) == 0) {
        return IDEM_OK;
    }
    bool reshapes = is_reshaped(world, record, &order->spec);
    uint32_t pattern = rigging_at(world, joint)->pattern;
    edit_joint(world, joint)->spec = order->spec;
    idm_joint_changed(world, joint, reshapes);
    if (pattern != rigging_at(world, joint)->pattern) {
        move_impulses(world->dimensions, pattern, rigging_at(world, joint)->pattern,
                      edit_joint_load(world, joint));
    }
    return IDEM_OK;
}

const struct command_type idm_set_joint_command =
    COMMAND_TYPE(COMMAND_SET_JOINT, "set_joint", set_joint, struct joint_order,
                 HANDLE_FIELD(struct joint_order, joint), JOINT_SPEC_FIELDS(struct joint_order));

static idem_status set_motor(idem_world *world, idem_joint joint, int drive, idem_fx speed,
                             idem_fx max_force) {
    TRY(idm_check_joint_handle(world, joint, world ? &world->error : NULL));
    TRY(idm_require_range(max_force, 0, IDEM_FX_MAX, drive == DRIVE_ANGULAR ? "max_torque" : "max_force",
                          &world->error));
    struct joint_order order = {joint, joint_at(world, joint.index)->spec};
    order.spec.drives[drive].motor_speed = speed;
    order.spec.drives[drive].max_force = max_force;
    return submit(world, &idm_set_joint_command, &order);
}

idem_status idem_joint_set_linear_motor(idem_world *world, idem_joint joint, idem_fx speed,
                                        idem_fx max_force) {
    return set_motor(world, joint, DRIVE_LINEAR, speed, max_force);
}

idem_status idem_joint_set_angular_motor(idem_world *world, idem_joint joint, idem_fx speed,
                                         idem_fx max_torque) {
    return set_motor(world, joint, DRIVE_ANGULAR, speed, max_torque);
}
