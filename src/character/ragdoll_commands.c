// The commands that create and destroy ragdolls. Each checks and reserves all, so its parts cannot fail.
#include "character/ragdoll.h"
#include "character/records.h"
#include "dynamics/bodies.h"
#include "dynamics/events.h"
#include "dynamics/forms.h"
#include "dynamics/pairs.h"
#include "dynamics/slots.h"

// Sizes are checked with the shape.
static const struct field new_bone_fields[] = {
    RANGE_FIELD(struct new_bone, parent, FIELD_I32, -1, IDEM_MAX_BONES - 1),
    NAMED_FIELD("geometry.kind", struct new_bone, kind, FIELD_U32, 0, IDEM_BALL, IDEM_FIELD),
    ANY_FIELD(struct new_bone, radius, FIELD_FX),
    ANY_FIELD(struct new_bone, half_length, FIELD_FX),
    ANY_FIELD(struct new_bone, half_extents, FIELD_FX),
    PLACEMENT_FIELDS("offset", struct new_bone, offset, MAX_MOVING_REACH),
    RANGE_FIELD(struct new_bone, mass, FIELD_FX, MIN_MASS, MAX_BONE_MASS),
    PLACEMENT_FIELDS("position", struct new_bone, pose, MAX_POSITION),
    VECTOR_FIELD(struct new_bone, velocity, FIELD_METRES | FIELD_SPATIAL, MAX_SPEED),
    JOINT_SPEC_FIELDS(struct new_bone),
};

const struct record_type idm_new_bone_type = RECORD_TYPE("bone", struct new_bone, new_bone_fields);

static struct new_bone bone_of(const struct command *command, uint32_t index) {
    struct new_bone bone;
    memcpy(&bone, (const unsigned char *)command->payload + index * sizeof bone, sizeof bone);
    idm_records_swap(&idm_new_bone_type, &bone, 1);
    return bone;
}

static struct shape_spec shape_of(const struct new_ragdoll *order, const struct new_bone *bone) {
    return (struct shape_spec){.kind = bone->kind,
                               .radius = bone->radius,
                               .half_length = bone->half_length,
                               .half_extents = bone->half_extents,
                               .offset = bone->offset,
                               .material = order->material,
                               .filter = order->filter,
                               .owner = order->owner};
}

static idem_status check_bone(idem_world *world, const struct command *command, uint32_t index) {
    idem_error *error = &world->error;
    const struct new_bone bone = bone_of(command, index);
    TRY(idm_record_check(&idm_new_bone_type, &bone, world_field_scale(world), error));
    if (bone.parent >= (int32_t)index || (bone.parent < 0) != (index == 0)) {
        return FAIL(error, IDEM_INVALID, "parent is %ld, but must be %s", (long)bone.parent,
                    index == 0 ? "-1 for the first bone" : "an earlier bone");
    }
    struct shape_spec shape = shape_of(command->record, &bone);
    TRY(idm_check_shape(world, &shape, NULL, IDEM_DYNAMIC, error));
    TRY(idm_check_placement(world, &bone.pose, error));
    return idm_check_joint_spec(world, &bone.spec, (const bool[]){true, true}, error);
}

static idem_status check_ragdoll(idem_world *world, const struct command *command, uint32_t *count) {
    const struct new_ragdoll *order = command->record;
    size_t bones = command->payload_size / sizeof(struct new_bone);
    if (command->payload_size % sizeof(struct new_bone) != 0 || bones < 1 || bones > IDEM_MAX_BONES) {
        return FAIL(&world->error, IDEM_INVALID, "bones are not 1 to %d records", IDEM_MAX_BONES);
    }
    *count = (uint32_t)bones;
    TRY(idm_check_axial(world, order->angular_velocity, "angular_velocity", &world->error));
    if (!idem_body_is_null(order->character)) {
        uint32_t index;
        TRY(idm_check_character(world, order->character, &index, &world->error));
    }
    for (uint32_t i = 0; i < *count; i++) {
        if (check_bone(world, command, i) != IDEM_OK) {
            idm_error_prefix(&world->error, "bones[%lu]: ", (unsigned long)i);
            return IDEM_INVALID;
        }
    }
    return IDEM_OK;
}

static idem_status reserve_ragdoll(idem_world *world, const struct new_ragdoll *order, uint32_t count) {
    TRY(idm_slots_reserve(world, BODY_SLOTS, count));
    TRY(idm_slots_reserve(world, SHAPE_SLOTS, count));
    TRY(idm_slots_reserve(world, JOINT_SLOTS, count - 1));
    TRY(idm_reserve_leaves(world, IDEM_DYNAMIC, count));
    TRY(scratch_resize(world, &world->scratch->flood, table_of(world, TABLE_BODIES)->count + count + 1,
                       sizeof(uint32_t)));
    TRY(idm_reserve_records(world, TABLE_BONES, count));
    return idm_reserve_records(world, TABLE_IGNORED, order->self_collide ? 0 : count * (count - 1) / 2);
}

static idem_status apply_part(idem_world *world, const struct command_type *type, const void *record,
                              struct command *part) {
    *part = (struct command){.type = type, .record = record};
    return type->apply(world, part);
}

// For a part that other layers must hear of.
static idem_status submit_part(idem_world *world, const struct command_type *type, const void *record) {
    return idm_submit(world, &(struct command){.type = type, .record = record, .is_part = true});
}

static idem_fx density_for(const idem_world *world, const struct shape_spec *shape, idem_fx mass) {
    struct geometry geometry = idm_geometry_of(shape, NULL);
    struct mass_properties own = {0};
    world->geometry->mass(&geometry, &own);
    return fx_max(idm_scaled_to_fx(idm_scaled_div(idm_scaled_from_fx(mass), own.volume)), 1);
}

// A joint is as stiff as its bodies are hard to turn.
static idem_status steady_bone(idem_world *world, idem_body body, idem_fx scale) {
    struct body_mass order = {body, body_at(world, body.index)->mass};
    idem_fx radius = fx_clamp(fx_mul(vec3_largest(order.mass.gyration), scale), 1,
                              metres(&world->tuning, MAX_MOVING_REACH));
    order.mass.gyration =
        world->dimensions == 2 ? (idem_vec3){0, 0, radius} : (idem_vec3){radius, radius, radius};
    struct command part;
    return apply_part(world, &idm_set_mass_command, &order, &part);
}

static idem_status make_bone(idem_world *world, const struct new_ragdoll *order, const struct new_bone *bone,
                             struct bone *made, uint32_t index) {
    struct command part;
    struct new_body body = {.type = IDEM_DYNAMIC,
                            .can_sleep = true,
                            .awake = true,
                            .enabled = true,
                            .gyroscopic = true,
                            .pose = bone->pose,
                            .linear_damping = order->linear_damping,
                            .angular_damping = order->angular_damping,
                            .gravity_scale = FX_ONE,
                            .owner = order->owner};
    TRY(apply_part(world, &idm_create_body_command, &body, &part));
    made[index].body = part.result.body;
    made[index].ragdoll = (idem_ragdoll){made[0].body.index, made[0].body.generation};
    struct new_shape shape = {made[index].body, shape_of(order, bone)};
    shape.spec.density = density_for(world, &shape.spec, bone->mass);
    TRY(apply_part(world, &idm_create_shape_command, &shape, &part));
    TRY(order->gyration_scale == 0 ? IDEM_OK : steady_bone(world, shape.body, order->gyration_scale));
    struct motion motion = read_motion(world, shape.body.index);
    motion.velocity = bone->velocity;
    motion.spin = order->angular_velocity;
    idm_set_motion(world, shape.body.index, &motion);
    if (index > 0) {
        struct new_joint joint = {made[bone->parent].body, shape.body, bone->spec};
        TRY(apply_part(world, &idm_create_joint_command, &joint, &part));
        made[index].joint = (idem_joint){part.result.handle[0], part.result.handle[1]};
    }
    return IDEM_OK;
}

static idem_status create_ragdoll(idem_world *world, struct command *command) {
    const struct new_ragdoll *order = command->record;
    uint32_t count;
    TRY(check_ragdoll(world, command, &count));
    TRY(reserve_ragdoll(world, order, count));
    if (!idem_body_is_null(order->character)) { // the last that may be refused
        TRY(submit_part(world, &idm_set_enabled_command, &(struct body_choice){order->character, false}));
    }
    struct bone made[IDEM_MAX_BONES] = {0};
    for (uint32_t i = 0; i < count; i++) {
        const struct new_bone bone = bone_of(command, i);
        TRY(make_bone(world, order, &bone, made, i));
    }
    for (uint32_t i = 0; i < count && !order->self_collide; i++) {
        for (uint32_t other = i + 1; other < count; other++) {
            idm_set_ignored(world, made[i].body.index, made[other].body.index, true);
        }
    }
    idm_insert_bones(world, made, count);
    command->result.body = made[0].body;
    return IDEM_OK;
}

static const struct field new_ragdoll_fields[] = {
    HANDLE_FIELD(struct new_ragdoll, character),
    RANGE_FIELD(struct new_ragdoll, self_collide, FIELD_U64, 0, 1),
    VECTOR_FIELD(struct new_ragdoll, angular_velocity, 0, MAX_SPIN),
    RANGE_FIELD(struct new_ragdoll, linear_damping, FIELD_FX, 0, MAX_DAMPING),
    RANGE_FIELD(struct new_ragdoll, angular_damping, FIELD_FX, 0, MAX_DAMPING),
    RANGE_FIELD(struct new_ragdoll, gyration_scale, FIELD_FX, 0, FX_INT(10)),
    MATERIAL_FIELDS(struct new_ragdoll, material),
    FILTER_FIELDS(struct new_ragdoll, filter),
    ANY_FIELD(struct new_ragdoll, owner, FIELD_U64),
};

const struct command_type idm_create_ragdoll_command = {
    .id = COMMAND_CREATE_RAGDOLL,
    .record = RECORD_TYPE("create_ragdoll", struct new_ragdoll, new_ragdoll_fields),
    .apply = create_ragdoll,
    .takes_payload = true};

// ---- Destroying

struct ragdoll_only {
    idem_ragdoll ragdoll;
};

// The partings of all the bodies, from each other, from other bodies and from characters.
static idem_status reserve_ends(idem_world *world, const struct body_only *bodies, uint32_t count) {
    uint32_t events = table_of(world, TABLE_MEETINGS)->count + 1;
    for (uint32_t i = 0; i < count; i++) {
        if (!idem_body_exists(world, bodies[i].body)) {
            continue;
        }
        TRY(idm_reserve_partings(world, bodies[i].body.index, NO_INDEX));
        FOR_EACH_SHAPE (shape, world, bodies[i].body.index) {
            FOR_EACH_PAIR (end, world, shape) {
                events++;
            }
        }
    }
    return idm_reserve_records(world, TABLE_PENDING_EVENTS, events);
}

static idem_status destroy_ragdoll(idem_world *world, struct command *command) {
    struct bone_range bones;
    TRY(idm_check_ragdoll(world, ((const struct ragdoll_only *)command->record)->ragdoll, &bones,
                          &world->error));
    struct body_only bodies[IDEM_MAX_BONES];
    for (uint32_t i = 0; i < bones.count; i++) {
        bodies[i].body = bone_at(world, bones.first + i)->body;
    }
    TRY(reserve_ends(world, bodies, bones.count));
    idm_remove_bones(world, bones);
    for (uint32_t i = 0; i < bones.count; i++) {
        if (idem_body_exists(world, bodies[i].body)) {
            TRY(submit_part(world, &idm_destroy_body_command, &bodies[i]));
        }
    }
    return IDEM_OK;
}

const struct command_type idm_destroy_ragdoll_command =
    COMMAND_TYPE(COMMAND_DESTROY_RAGDOLL, "destroy_ragdoll", destroy_ragdoll, struct ragdoll_only,
                 HANDLE_FIELD(struct ragdoll_only, ragdoll));

idem_status idem_ragdoll_destroy(idem_world *world, idem_ragdoll ragdoll) {
    return submit(world, &idm_destroy_ragdoll_command, &(struct ragdoll_only){ragdoll});
}
