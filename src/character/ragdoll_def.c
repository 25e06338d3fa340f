// Works out from a ragdoll's def where its bodies and joints go. It saturates, and the command checks.
#include "character/ragdoll.h"
#include "core/memory.h"
#include "idem/body.h"
#include "idem/character.h"

void idem_bone_init(idem_bone *bone, size_t size) {
    idem_bone defaults = {.parent = -1,
                          .rotation = QUAT_IDENTITY,
                          .offset_rotation = QUAT_IDENTITY,
                          .mass = FX_ONE,
                          .kind = IDEM_JOINT_HINGE,
                          .swing_limit = IDEM_FX_PI};
    idm_def_write(bone, size, &defaults, sizeof defaults);
}

void idem_ragdoll_def_init(idem_ragdoll_def *def, size_t size, const idem_world *world) {
    idem_shape3_def shape = idem_shape3_def_of(idem_ball(0));
    idem_ragdoll_def defaults = {.rotation = QUAT_IDENTITY,
                                 .gyration_scale = FX_RATIO(3, 2),
                                 .material = shape.material,
                                 .filter = shape.filter,
                                 .self_collide = !world || world->dimensions == 3};
    idm_def_write(def, size, &defaults, sizeof defaults);
}

static idem_status read_def(const idem_world *world, const idem_ragdoll_def *given, idem_ragdoll_def *def,
                            idem_error *error) {
    TRY(require(world, "world", error));
    idem_ragdoll_def_init(def, sizeof *def, world);
    return idm_def_read(def, sizeof *def, sizeof *def, given, "def", error);
}

idem_status idem_ragdoll_def_take_over(const idem_world *world, idem_ragdoll_def *given, idem_body character,
                                       idem_error *error) {
    idem_ragdoll_def def;
    TRY(read_def(world, given, &def, error));
    idem_character_def now = idem_character_def_of(world, idem_ball(0));
    idem_character_state state;
    TRY(idem_character_read(world, character, &now, error));
    TRY(idem_character_read_state(world, character, &state, error));
    def.character = character;
    def.position = now.position;
    def.angle = now.angle;
    def.rotation = now.rotation;
    def.velocity = idem_vec3_add(state.velocity, state.floor_velocity);
    def.filter = now.filter;
    def.owner = now.owner;
    idm_def_write(given, given->size, &def, sizeof def);
    return IDEM_OK;
}

// ---- Placements of either dimension. In 2D a z is kept, for the command to refuse.

static struct placement placed(int dimensions, idem_vec3 position, idem_fx angle, idem_quat rotation) {
    return dimensions == 2 ? (struct placement){.position = position, .angle = idem_fx_wrap_angle(angle)}
                           : (struct placement){.position = position, .rotation = as_rotation(rotation)};
}

static idem_vec3 turned(int dimensions, const struct placement *by, idem_vec3 v) {
    if (dimensions == 3) {
        return idem_quat_apply(by->rotation, v);
    }
    idem_vec2 flat = idem_rot2_apply(idem_rot2_from_angle(by->angle), vec3_xy(v));
    return (idem_vec3){flat.x, flat.y, v.z};
}

static struct placement composed(int dimensions, const struct placement *outer,
                                 const struct placement *inner) {
    return placed(dimensions, idem_vec3_add(outer->position, turned(dimensions, outer, inner->position)),
                  outer->angle + inner->angle, idem_quat_mul(outer->rotation, inner->rotation));
}

static struct placement seen_from(int dimensions, const struct placement *frame, struct placement pose) {
    struct placement back = placed(dimensions, VEC3_ZERO, -frame->angle, idem_quat_inverse(frame->rotation));
    pose.position = idem_vec3_sub(pose.position, frame->position);
    return composed(dimensions, &back, &pose);
}

// ---- Bones

static idem_status read_bone(const idem_ragdoll_def *def, uint32_t index, idem_bone *bone,
                             idem_error *error) {
    idem_bone_init(bone, sizeof *bone);
    const void *given = (const unsigned char *)def->bones + (size_t)index * def->bones->size;
    TRY(idm_def_read(bone, sizeof *bone, sizeof *bone, given, "bone", error));
    idem_geometry_kind kind = bone->geometry.kind;
    if (bone->geometry.asset || ((kind < IDEM_BALL || kind > IDEM_BOX) && kind != IDEM_CYLINDER)) {
        return FAIL(error, IDEM_INVALID, "geometry is not a ball, a capsule, a box or a cylinder");
    }
    if (bone->kind != IDEM_JOINT_HINGE && bone->kind != IDEM_JOINT_BALL && bone->kind != IDEM_JOINT_WELD) {
        return FAIL(error, IDEM_INVALID, "kind is not a hinge, a ball joint or a weld");
    }
    return IDEM_OK;
}

static struct placement rest_of(int dimensions, const idem_bone *bone) {
    return placed(dimensions, bone->position, bone->angle, bone->rotation);
}

// The bone's frame is tilted from its parent's by a pure swing, so the twist is 0 at rest.
static struct joint_spec joint_to(int dimensions, const idem_bone *parent, const idem_bone *bone) {
    idem_quat own = idem_joint3_axes(VEC3_ZERO, bone->axis);
    idem_quat tilt = QUAT_IDENTITY;
    if (bone->kind == IDEM_JOINT_BALL) {
        idem_vec3 middle = idem_quat_apply(idem_quat_inverse(own), idem_vec3_normalize(bone->cone_axis));
        tilt = idem_joint3_axes(VEC3_ZERO, middle);
    }
    struct placement rests[2] = {rest_of(dimensions, parent), rest_of(dimensions, bone)};
    return (struct joint_spec){
        .kind = (uint32_t)bone->kind,
        .frames = {seen_from(dimensions, &rests[0],
                             placed(dimensions, bone->position, 0, idem_quat_mul(own, tilt))),
                   seen_from(dimensions, &rests[1], placed(dimensions, bone->position, 0, own))},
        .drives = {[DRIVE_ANGULAR] = drive_from(&bone->angular)},
        .break_force = bone->break_force,
        .break_torque = bone->break_torque,
        .swing_limit = bone->swing_limit,
        .target_rotation = as_rotation(idem_quat_inverse(tilt))};
}

static struct placement start_of(int dimensions, const idem_ragdoll_def *def, uint32_t index,
                                 const idem_bone *bone) {
    if (def->poses2) {
        return placed(2, vec3_from2(def->poses2[index].position), def->poses2[index].angle, QUAT_IDENTITY);
    }
    return def->poses3 ? placed(3, def->poses3[index].position, 0, def->poses3[index].rotation)
                       : rest_of(dimensions, bone);
}

static idem_status lay_bone(int dimensions, const idem_ragdoll_def *def, uint32_t index,
                            struct new_bone *laid, idem_error *error) {
    idem_bone bone;
    TRY(read_bone(def, index, &bone, error));
    idem_bone parent = bone; // for the first, and for a parent that the command will refuse
    if (bone.parent >= 0 && (uint32_t)bone.parent < index) {
        TRY(read_bone(def, (uint32_t)bone.parent, &parent, error));
    }
    struct placement frame = placed(dimensions, def->position, def->angle, def->rotation);
    struct placement start = start_of(dimensions, def, index, &bone);
    *laid =
        (struct new_bone){.parent = bone.parent,
                          .kind = (uint32_t)bone.geometry.kind,
                          .radius = bone.geometry.radius,
                          .half_length = bone.geometry.half_length,
                          .half_extents = bone.geometry.half_extents,
                          .offset = placed(dimensions, bone.offset, bone.offset_angle, bone.offset_rotation),
                          .mass = bone.mass,
                          .pose = composed(dimensions, &frame, &start),
                          .spec = joint_to(dimensions, &parent, &bone)};
    laid->spec.owner = def->owner;
    idem_vec3 arm = turned(dimensions, &frame, composed(dimensions, &start, &laid->offset).position);
    laid->velocity = idem_vec3_add(def->velocity, idem_vec3_cross(def->angular_velocity, arm));
    return IDEM_OK;
}

static idem_status submit_bones(idem_world *world, const idem_ragdoll_def *def, struct new_bone *bones,
                                idem_ragdoll *made) {
    for (uint32_t i = 0; i < def->bone_count; i++) {
        idem_status status = lay_bone(world->dimensions, def, i, &bones[i], &world->error);
        if (status != IDEM_OK) {
            idm_error_prefix(&world->error, "bones[%lu]: ", (unsigned long)i);
            return status;
        }
    }
    idm_records_swap(&idm_new_bone_type, bones, def->bone_count);
    struct new_ragdoll order = {def->character,      def->self_collide,    def->angular_velocity,
                                def->linear_damping, def->angular_damping, def->gyration_scale,
                                def->material,       def->filter,          def->owner};
    struct command command = {.type = &idm_create_ragdoll_command,
                              .record = &order,
                              .payload = bones,
                              .payload_size = def->bone_count * sizeof *bones};
    TRY(idm_submit(world, &command));
    *made = (idem_ragdoll){command.result.body.index, command.result.body.generation};
    return IDEM_OK;
}

static idem_status create(idem_world *world, const idem_ragdoll_def *given, idem_ragdoll *made) {
    idem_ragdoll_def def;
    TRY(read_def(world, given, &def, &world->error));
    TRY(require(def.bones, "bones", &world->error));
    if (def.bone_count < 1 || def.bone_count > IDEM_MAX_BONES) {
        return FAIL(&world->error, IDEM_INVALID, "bone_count is %lu, outside 1 to %d",
                    (unsigned long)def.bone_count, IDEM_MAX_BONES);
    }
    if (world->dimensions == 2 ? def.poses3 != NULL : def.poses2 != NULL) {
        return FAIL(&world->error, IDEM_INVALID, "poses%d is set, but the world is %dD",
                    world->dimensions == 2 ? 3 : 2, world->dimensions);
    }
    size_t size = def.bone_count * sizeof(struct new_bone);
    struct new_bone *bones = idm_allocate(&world->store.allocator, size);
    idem_status status = bones ? submit_bones(world, &def, bones, made) : FAIL_MEMORY(&world->error);
    idm_release(&world->store.allocator, bones, size);
    return status;
}

idem_ragdoll idem_ragdoll_create(idem_world *world, const idem_ragdoll_def *def) {
    idem_ragdoll made = {0, 0};
    if (world) {
        create(world, def, &made);
    }
    return made;
}
