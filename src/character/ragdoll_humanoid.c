// The bones of a ready humanoid.
#include "character/ragdoll.h"

#define MODEL_HEIGHT 1800 // millimetres

// Lengths are in the model's millimetres, from the floor, and angles are in hundredths of a radian. Every
// bone is an upright capsule. Those of one side have the z of the right.
struct limb {
    int8_t parent, percent_of_mass;
    int16_t pivot_y, z, centre_y, radius, half_length;
    int16_t lower, upper; // about z: in 2D, and of a hinge in 3D
    int16_t swing, twist; // of a ball joint; with no swing it is a hinge
    int8_t cone_axis[3];
};

enum { HIPS, CHEST, HEAD, UPPER_ARM, FOREARM, THIGH, SHIN };

#define THE_BONE_BEFORE (-2)

static const struct limb limbs[] = {
    [HIPS] = {-1, 18, 950, 0, 1000, 130, 30, 0, 0, 0, 0, {0, 0, 0}},
    [CHEST] = {IDEM_BONE_HIPS, 28, 1130, 0, 1330, 140, 60, -70, 30, 50, 50, {2, 10, 0}},
    [HEAD] = {IDEM_BONE_CHEST, 8, 1540, 0, 1685, 100, 15, -70, 60, 65, 90, {0, 10, 0}},
    [UPPER_ARM] = {IDEM_BONE_CHEST, 3, 1470, 220, 1320, 50, 110, -90, 280, 150, 80, {5, -5, 7}},
    [FOREARM] = {THE_BONE_BEFORE, 3, 1170, 220, 980, 45, 155, 0, 240, 0, 0, {0, 0, 0}},
    [THIGH] = {IDEM_BONE_HIPS, 11, 900, 90, 700, 75, 140, -40, 200, 100, 50, {6, -8, 2}},
    [SHIN] = {THE_BONE_BEFORE, 6, 490, 90, 255, 60, 195, -230, 0, 0, 0, {0, 0, 0}},
};

static const struct {
    int8_t limb, side;
} skeleton[IDEM_HUMANOID_BONES] = {{HIPS, 0},     {CHEST, 0},     {HEAD, 0},    {UPPER_ARM, -1},
                                   {FOREARM, -1}, {UPPER_ARM, 1}, {FOREARM, 1}, {THIGH, -1},
                                   {SHIN, -1},    {THIGH, 1},     {SHIN, 1}};

void idem_humanoid_def_init(idem_humanoid_def *def, size_t size, const idem_world *world) {
    idem_fx height = FX_RATIO(MODEL_HEIGHT, 1000);
    idem_humanoid_def defaults = {.height = world ? metres(&world->tuning, height) : height,
                                  .mass = FX_INT(70),
                                  .joint_friction = FX_ONE / 4};
    idm_def_write(def, size, &defaults, sizeof defaults);
}

static idem_fx to_scale(const idem_humanoid_def *def, int millimetres) {
    return def->height * millimetres / MODEL_HEIGHT;
}

static idem_fx radians(int hundredths) {
    return FX_ONE * hundredths / 100;
}

// Facing back is half a turn about y.
static void join_limb(int dimensions, const struct limb *limb, int forward, int side, idem_bone *bone) {
    bone->angular.limited = true;
    if (dimensions == 2 || limb->swing == 0) {
        bone->angular.lower = radians(forward > 0 ? limb->lower : -limb->upper);
        bone->angular.upper = radians(forward > 0 ? limb->upper : -limb->lower);
        return;
    }
    bone->kind = IDEM_JOINT_BALL;
    bone->angular.lower = -radians(limb->twist);
    bone->angular.upper = radians(limb->twist);
    bone->swing_limit = radians(limb->swing);
    bone->axis = (idem_vec3){0, limb->centre_y > limb->pivot_y ? FX_ONE : -FX_ONE, 0};
    bone->cone_axis = (idem_vec3){FX_ONE * limb->cone_axis[0] * forward, FX_ONE * limb->cone_axis[1],
                                  FX_ONE * limb->cone_axis[2] * side * forward};
}

static idem_bone humanoid_bone(const idem_world *world, const idem_humanoid_def *def, int index) {
    const struct limb *limb = &limbs[skeleton[index].limb];
    int forward = def->faces_back ? -1 : 1;
    int side = world->dimensions == 3 ? skeleton[index].side : 0;
    idem_bone bone;
    idem_bone_init(&bone, sizeof bone);
    bone.parent = limb->parent == THE_BONE_BEFORE ? index - 1 : limb->parent;
    bone.position = (idem_vec3){0, to_scale(def, limb->pivot_y - MODEL_HEIGHT / 2),
                                to_scale(def, limb->z * side * forward)};
    bone.geometry = idem_capsule(to_scale(def, limb->radius), to_scale(def, limb->half_length));
    bone.offset.y = to_scale(def, limb->centre_y - limb->pivot_y);
    bone.mass = def->mass / 100 * limb->percent_of_mass;
    if (index > 0) {
        join_limb(world->dimensions, limb, forward, side, &bone);
        idem_fx moment = idem_fx_mul(idem_fx_mul(bone.mass, def->joint_friction), fx_abs(bone.offset.y));
        bone.angular.max_force = idem_fx_mul(moment, metres(&world->tuning, FX_INT(10)));
    }
    return bone;
}

idem_status idem_humanoid_bones(const idem_world *world, const idem_humanoid_def *given, idem_bone *bones,
                                size_t bone_size, idem_error *error) {
    TRY(require(world, "world", error));
    TRY(require(bones, "bones", error));
    idem_humanoid_def def;
    idem_humanoid_def_init(&def, sizeof def, world);
    TRY(given ? idm_def_read(&def, sizeof def, sizeof def, given, "def", error) : IDEM_OK);
    if (bone_size != sizeof(idem_bone)) {
        return FAIL(error, IDEM_INVALID, "bone_size is %zu, not %zu", bone_size, sizeof(idem_bone));
    }
    const struct tuning *tuning = &world->tuning;
    TRY(idm_require_range(def.height, metres(tuning, FX_ONE / 4), metres(tuning, FX_INT(100)), "height",
                          error));
    TRY(idm_require_range(def.mass, FX_ONE / 1000, MAX_BONE_MASS, "mass", error));
    TRY(idm_require_range(def.joint_friction, 0, FX_INT(100), "joint_friction", error));
    for (int i = 0; i < IDEM_HUMANOID_BONES; i++) {
        idem_bone bone = humanoid_bone(world, &def, i);
        idm_def_write((unsigned char *)bones + (size_t)i * bone_size, bone_size, &bone, sizeof bone);
    }
    return IDEM_OK;
}
