// Ragdolls: a body for each bone, and a joint to its parent.
//
// The world remembers which bodies are whose bones, so a game keeps only the handle, and all rolls back. The
// bodies and joints are ordinary ones. These structs serve both dimensions: in 2D, every z is 0.
#ifndef IDEM_RAGDOLL_H
#define IDEM_RAGDOLL_H

#include "joint.h"
#include "shape.h"

IDEM_BEGIN_C

#define IDEM_MAX_BONES 128

typedef struct idem_ragdoll {
    uint32_t index, generation;
} idem_ragdoll;

// A bone at rest. Its origin is where it is joined to its parent, as in a skeleton for animation.
typedef struct idem_bone {
    uint32_t size;
    int32_t parent; // an earlier bone; the first has -1

    idem_vec3 position; // in the ragdoll's frame
    idem_fx angle;      // 2D only
    idem_quat rotation; // 3D only

    idem_geometry geometry; // a ball, a capsule, a box or a cylinder
    idem_vec3 offset;       // its place in the bone's frame
    idem_fx offset_angle;
    idem_quat offset_rotation;
    idem_fx mass; // 1 mg to 10^8 kg (1)

    // The joint to its parent. Its angle is 0 at rest, and a ball's spring draws it back there.
    idem_joint_kind kind; // a hinge, a weld or in 3D a ball (a hinge)
    idem_joint_drive angular;
    idem_fx break_force, break_torque;
    idem_vec3 axis;      // 3D: what it turns or twists about, in the ragdoll's frame; zero is z
    idem_vec3 cone_axis; // a ball's: the middle of the cone in which `axis` swings; zero is `axis`
    idem_fx swing_limit; // a ball's: half that cone's angle (π)
} idem_bone;

IDEM_API void idem_bone_init(idem_bone *bone, size_t size);

static inline idem_bone idem_bone_default(void) {
    idem_bone bone;
    idem_bone_init(&bone, sizeof bone);
    return bone;
}

typedef struct idem_ragdoll_def {
    uint32_t size;
    uint32_t bone_count;    // 1 to IDEM_MAX_BONES
    const idem_bone *bones; // an array whose stride is the first's `size`

    // To begin in another pose than that of rest: one for each bone, in the ragdoll's frame.
    const idem_pose2 *poses2;
    const idem_pose3 *poses3;

    idem_vec3 position; // the ragdoll's frame
    idem_fx angle;
    idem_quat rotation;
    idem_vec3 velocity;         // at `position`
    idem_vec3 angular_velocity; // in 2D, about z

    idem_fx linear_damping, angular_damping; // (0)

    // Each bone's radii of gyration all become this times the largest, up to 10; 0 leaves them (1.5). A thin
    // limb with its true inertia twists far past its limits.
    idem_fx gyration_scale;

    idem_material material;
    idem_filter filter;
    bool self_collide;   // whether bones that are not joined meet (true in 3D, false in 2D)
    uint64_t owner;      // of its bodies, shapes and joints
    idem_body character; // unless null, it is disabled as the ragdoll is made
} idem_ragdoll_def;

IDEM_API void idem_ragdoll_def_init(idem_ragdoll_def *def, size_t size, const idem_world *world);

static inline idem_ragdoll_def idem_ragdoll_def_of(const idem_world *world, const idem_bone *bones,
                                                   uint32_t bone_count) {
    idem_ragdoll_def def;
    idem_ragdoll_def_init(&def, sizeof def, world);
    def.bones = bones;
    def.bone_count = bone_count;
    return def;
}

// Sets the def's character, and gives it that one's pose, filter, owner, and velocity with its floor's.
IDEM_API idem_status idem_ragdoll_def_take_over(const idem_world *world, idem_ragdoll_def *def,
                                                idem_body character, idem_error *error);

// Makes all of it, or nothing and returns the null handle.
IDEM_API idem_ragdoll idem_ragdoll_create(idem_world *world, const idem_ragdoll_def *def);

// Destroys the bodies that it still has. It also ends with the last of them.
IDEM_API idem_status idem_ragdoll_destroy(idem_world *world, idem_ragdoll ragdoll);

// ---- Reading. Lists write at most `capacity` items, and set `count` to how many there are in all.

IDEM_API bool idem_ragdoll_exists(const idem_world *world, idem_ragdoll ragdoll);

IDEM_API idem_status idem_world_ragdolls(const idem_world *world, idem_ragdoll *ragdolls, size_t capacity,
                                         size_t *count, idem_error *error);

// By bone. What was destroyed or has broken is null, as is the first bone's joint.
IDEM_API idem_status idem_ragdoll_bodies(const idem_world *world, idem_ragdoll ragdoll, idem_body *bodies,
                                         size_t capacity, size_t *count, idem_error *error);
IDEM_API idem_status idem_ragdoll_joints(const idem_world *world, idem_ragdoll ragdoll, idem_joint *joints,
                                         size_t capacity, size_t *count, idem_error *error);

// Each bone's frame in the world, for drawing. The entry of a bone that was destroyed is left as it is.
IDEM_API idem_status idem_ragdoll2_poses(const idem_world *world, idem_ragdoll ragdoll, idem_pose2 *poses,
                                         size_t capacity, size_t *count, idem_error *error);
IDEM_API idem_status idem_ragdoll3_poses(const idem_world *world, idem_ragdoll ragdoll, idem_pose3 *poses,
                                         size_t capacity, size_t *count, idem_error *error);

// The ragdoll that a body is a bone of, or the null handle. `bone` may be null.
IDEM_API idem_ragdoll idem_body_ragdoll(const idem_world *world, idem_body body, uint32_t *bone);

static inline bool idem_ragdoll_is_null(idem_ragdoll ragdoll) {
    return ragdoll.generation == 0;
}

static inline bool idem_ragdoll_equal(idem_ragdoll a, idem_ragdoll b) {
    return a.index == b.index && a.generation == b.generation;
}

// ---- A ready humanoid. It stands along y with its arms down, centred as a character is, and faces +x.

typedef enum idem_humanoid_bone {
    IDEM_BONE_HIPS = 0,
    IDEM_BONE_CHEST = 1,
    IDEM_BONE_HEAD = 2,
    IDEM_BONE_LEFT_UPPER_ARM = 3,
    IDEM_BONE_LEFT_FOREARM = 4,
    IDEM_BONE_RIGHT_UPPER_ARM = 5,
    IDEM_BONE_RIGHT_FOREARM = 6,
    IDEM_BONE_LEFT_THIGH = 7,
    IDEM_BONE_LEFT_SHIN = 8,
    IDEM_BONE_RIGHT_THIGH = 9,
    IDEM_BONE_RIGHT_SHIN = 10,
    IDEM_HUMANOID_BONES = 11
} idem_humanoid_bone;

typedef struct idem_humanoid_def {
    uint32_t size;
    bool faces_back; // towards -x, as a figure in 2D does that walks left (false)
    idem_fx height;  // 0.25 m to 100 m (1.8 m)
    idem_fx mass;    // 1 g to 10^8 kg (70)

    // Each joint's, as a share of the torque that would hold its bone level against 10 m/s²; 0 to 100 (0.25).
    idem_fx joint_friction;
} idem_humanoid_def;

// The default height is in the world's units, or in metres if it is null.
IDEM_API void idem_humanoid_def_init(idem_humanoid_def *def, size_t size, const idem_world *world);

static inline idem_humanoid_def idem_humanoid_def_of(const idem_world *world) {
    idem_humanoid_def def;
    idem_humanoid_def_init(&def, sizeof def, world);
    return def;
}

// Writes IDEM_HUMANOID_BONES bones of `bone_size` bytes, for the world's dimensions. The def may be null.
IDEM_API idem_status idem_humanoid_bones(const idem_world *world, const idem_humanoid_def *def,
                                         idem_bone *bones, size_t bone_size, idem_error *error);

IDEM_END_C
#endif
