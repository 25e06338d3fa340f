// The table of bones, and what can be read from it.
#include "character/ragdoll.h"
#include "character/records.h"
#include "dynamics/layer.h"
#include "dynamics/listing.h"

static uint32_t bone_count(const idem_world *world) {
    return table_of(world, TABLE_BONES)->count;
}

// Generations rise, so new ragdolls go to the end.
static uint64_t order_of(idem_ragdoll ragdoll) {
    return (uint64_t)ragdoll.generation << 32 | ragdoll.index;
}

// Where the ragdoll's bones are, or would be.
static struct bone_range find_bones(const idem_world *world, idem_ragdoll ragdoll) {
    struct bone_range range = {0, 0};
    for (uint32_t high = bone_count(world); range.first < high;) {
        uint32_t middle = range.first + (high - range.first) / 2;
        if (order_of(bone_at(world, middle)->ragdoll) < order_of(ragdoll)) {
            range.first = middle + 1;
        } else {
            high = middle;
        }
    }
    while (range.first + range.count < bone_count(world) &&
           idem_ragdoll_equal(bone_at(world, range.first + range.count)->ragdoll, ragdoll)) {
        range.count++;
    }
    return range;
}

idem_status idm_check_ragdoll(const idem_world *world, idem_ragdoll ragdoll, struct bone_range *bones,
                              idem_error *error) {
    TRY(require(world, "world", error));
    *bones = find_bones(world, ragdoll);
    return bones->count > 0 ? IDEM_OK : idm_refuse_handle("ragdoll", ragdoll.generation, error);
}

void idm_insert_bones(idem_world *world, const struct bone *bones, uint32_t count) {
    idm_remove_bones(world, find_bones(world, bones->ragdoll)); // none, unless generations have wrapped
    uint32_t first = find_bones(world, bones->ragdoll).first;
    memcpy(idm_insert_records(edit_table(world, TABLE_BONES), first, count), bones, count * sizeof *bones);
}

void idm_remove_bones(idem_world *world, struct bone_range bones) {
    idm_remove_records(edit_table(world, TABLE_BONES), bones.first, bones.count);
}

// ---- Reading

bool idem_ragdoll_exists(const idem_world *world, idem_ragdoll ragdoll) {
    return world && find_bones(world, ragdoll).count > 0;
}

idem_status idem_world_ragdolls(const idem_world *world, idem_ragdoll *ragdolls, size_t capacity,
                                size_t *count, idem_error *error) {
    TRY(begin_list(world, ragdolls, "ragdolls", capacity, count, error));
    for (uint32_t i = 0; i < bone_count(world); i += find_bones(world, bone_at(world, i)->ragdoll).count) {
        if (++*count <= capacity) {
            ragdolls[*count - 1] = bone_at(world, i)->ragdoll;
        }
    }
    return IDEM_OK;
}

// Leaves in `bones` those that there is room for.
static idem_status begin_bones(const idem_world *world, idem_ragdoll ragdoll, const void *items,
                               const char *name, size_t capacity, size_t *count, struct bone_range *bones,
                               idem_error *error) {
    TRY(idm_check_ragdoll(world, ragdoll, bones, error));
    TRY(begin_list(world, items, name, capacity, count, error));
    *count = bones->count;
    bones->count = capacity < bones->count ? (uint32_t)capacity : bones->count;
    return IDEM_OK;
}

idem_status idem_ragdoll_bodies(const idem_world *world, idem_ragdoll ragdoll, idem_body *bodies,
                                size_t capacity, size_t *count, idem_error *error) {
    struct bone_range bones;
    TRY(begin_bones(world, ragdoll, bodies, "bodies", capacity, count, &bones, error));
    for (uint32_t i = 0; i < bones.count; i++) {
        idem_body body = bone_at(world, bones.first + i)->body;
        bodies[i] = idem_body_exists(world, body) ? body : (idem_body){0, 0};
    }
    return IDEM_OK;
}

idem_status idem_ragdoll_joints(const idem_world *world, idem_ragdoll ragdoll, idem_joint *joints,
                                size_t capacity, size_t *count, idem_error *error) {
    struct bone_range bones;
    TRY(begin_bones(world, ragdoll, joints, "joints", capacity, count, &bones, error));
    for (uint32_t i = 0; i < bones.count; i++) {
        idem_joint joint = bone_at(world, bones.first + i)->joint;
        joints[i] = idem_joint_exists(world, joint) ? joint : (idem_joint){0, 0};
    }
    return IDEM_OK;
}

// A stale body writes no pose.
idem_status idem_ragdoll2_poses(const idem_world *world, idem_ragdoll ragdoll, idem_pose2 *poses,
                                size_t capacity, size_t *count, idem_error *error) {
    struct bone_range bones;
    TRY(idm_check_dimensions(world, 2, error));
    TRY(begin_bones(world, ragdoll, poses, "poses", capacity, count, &bones, error));
    for (uint32_t i = 0; i < bones.count; i++) {
        idem_body2_poses(world, &bone_at(world, bones.first + i)->body, 1, &poses[i], NULL);
    }
    return IDEM_OK;
}

idem_status idem_ragdoll3_poses(const idem_world *world, idem_ragdoll ragdoll, idem_pose3 *poses,
                                size_t capacity, size_t *count, idem_error *error) {
    struct bone_range bones;
    TRY(idm_check_dimensions(world, 3, error));
    TRY(begin_bones(world, ragdoll, poses, "poses", capacity, count, &bones, error));
    for (uint32_t i = 0; i < bones.count; i++) {
        idem_body3_poses(world, &bone_at(world, bones.first + i)->body, 1, &poses[i], NULL);
    }
    return IDEM_OK;
}

static uint32_t bone_of_body(const idem_world *world, idem_body body) {
    for (uint32_t i = 0; i < bone_count(world); i++) {
        if (idem_body_equal(bone_at(world, i)->body, body)) {
            return i;
        }
    }
    return NO_INDEX;
}

idem_ragdoll idem_body_ragdoll(const idem_world *world, idem_body body, uint32_t *bone) {
    uint32_t index = idem_body_exists(world, body) ? bone_of_body(world, body) : NO_INDEX;
    if (index == NO_INDEX) {
        return (idem_ragdoll){0, 0};
    }
    idem_ragdoll ragdoll = bone_at(world, index)->ragdoll;
    if (bone) {
        *bone = index - find_bones(world, ragdoll).first;
    }
    return ragdoll;
}

// ---- The layer

static idem_status validate(const idem_world *world, idem_error *error) {
    uint64_t last = 0;
    uint32_t run = 0;
    for (uint32_t i = 0; i < bone_count(world); i++) {
        idem_ragdoll ragdoll = bone_at(world, i)->ragdoll;
        MUST(!idem_ragdoll_is_null(ragdoll) && order_of(ragdoll) >= last, "bones are out of order");
        run = order_of(ragdoll) == last ? run + 1 : 1;
        MUST(run <= IDEM_MAX_BONES, "a ragdoll has too many bones");
        last = order_of(ragdoll);
    }
    return IDEM_OK;
}

// A ragdoll ends with its last body.
static void applied(idem_world *world, const struct command *command) {
    uint32_t index = command->type->id == COMMAND_DESTROY_BODY
                         ? bone_of_body(world, ((const struct body_only *)command->record)->body)
                         : NO_INDEX;
    if (index == NO_INDEX) {
        return;
    }
    struct bone_range bones = find_bones(world, bone_at(world, index)->ragdoll);
    for (uint32_t i = 0; i < bones.count; i++) {
        if (idem_body_exists(world, bone_at(world, bones.first + i)->body)) {
            return;
        }
    }
    idm_remove_bones(world, bones);
}

static const struct field bone_fields[] = {HANDLE_FIELD(struct bone, ragdoll),
                                           HANDLE_FIELD(struct bone, body), HANDLE_FIELD(struct bone, joint)};

static const struct table_type *const tables[] = {
    &(const struct table_type){TABLE_BONES, 0, 0, 0, RECORD_TYPE("bones", struct bone, bone_fields)}, NULL};

static const struct command_type *const commands[] = {&idm_create_ragdoll_command,
                                                      &idm_destroy_ragdoll_command, NULL};

const struct layer idm_ragdoll_layer = {
    .tables = tables, .commands = commands, .validate = validate, .applied = applied};
