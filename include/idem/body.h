// Rigid bodies.
//
// A position is that of the body's origin; a velocity is that of its centre of mass. Vectors and points are
// in the world's frame unless said otherwise. Positions lie within 1,000 km of the origin along each axis,
// and a body that leaves that range is disabled, with an event. Speeds are capped at 500 m/s, and so is the
// speed that spin gives a body's rim.
#ifndef IDEM_BODY_H
#define IDEM_BODY_H

#include "types.h"

IDEM_BEGIN_C

typedef enum idem_body_type {
    IDEM_STATIC = 0,    // never moves by itself
    IDEM_KINEMATIC = 1, // moves as it is told, whatever is in the way
    IDEM_DYNAMIC = 2
} idem_body_type;

// Motions that a dynamic body is denied, along and about the world's axes.
enum {
    IDEM_LOCK_X = 1,
    IDEM_LOCK_Y = 2,
    IDEM_LOCK_Z = 4,
    IDEM_LOCK_ROTATION_X = 8,
    IDEM_LOCK_ROTATION_Y = 16,
    IDEM_LOCK_ROTATION_Z = 32, // the only rotation in 2D
    IDEM_LOCK_ROTATION = 56
};

typedef struct idem_body2_def {
    uint32_t size;
    idem_body_type type;
    idem_vec2 position;
    idem_fx angle; // kept within ±π
    idem_vec2 velocity;
    idem_fx angular_velocity;
    idem_fx linear_damping, angular_damping; // speed falls as e^(-damping × time); 0 to 10,000 (0)
    idem_fx gravity_scale;                   // within ±1,000 (1)
    uint32_t locks;
    bool bullet;    // also swept against kinematic and dynamic bodies, at a cost
    bool can_sleep; // (true)
    bool awake;     // (true); a static body never is, a kinematic one is while it moves
    bool enabled;   // (true); a disabled body keeps its state, but is not moved, met or found
    uint64_t owner; // the game's own
} idem_body2_def;

// As in 2D, but for these: a rotation is normalised unless it is of unit length already, and `gyroscopic`.
typedef struct idem_body3_def {
    uint32_t size;
    idem_body_type type;
    idem_vec3 position;
    idem_quat rotation;
    idem_vec3 velocity;
    idem_vec3 angular_velocity;
    idem_fx linear_damping, angular_damping;
    idem_fx gravity_scale;
    uint32_t locks;
    bool bullet, can_sleep, awake, enabled;
    bool gyroscopic; // whether a tumbling body keeps its angular momentum, not its angular velocity (true)
    uint64_t owner;
} idem_body3_def;

IDEM_API void idem_body2_def_init(idem_body2_def *def, size_t size, idem_body_type type);
IDEM_API void idem_body3_def_init(idem_body3_def *def, size_t size, idem_body_type type);

static inline idem_body2_def idem_body2_def_of(idem_body_type type) {
    idem_body2_def def;
    idem_body2_def_init(&def, sizeof def, type);
    return def;
}

static inline idem_body3_def idem_body3_def_of(idem_body_type type) {
    idem_body3_def def;
    idem_body3_def_init(&def, sizeof def, type);
    return def;
}

// These return the null handle on failure.
IDEM_API idem_body idem_body2_create(idem_world *world, const idem_body2_def *def);
IDEM_API idem_body idem_body3_create(idem_world *world, const idem_body3_def *def);

// Destroys its shapes too, and wakes what it touched.
IDEM_API idem_status idem_body_destroy(idem_world *world, idem_body body);

// ---- Reading

IDEM_API bool idem_body_exists(const idem_world *world, idem_body body);

// Lists write at most `capacity` items, by rising index, and set `count` to how many there are in all.
IDEM_API idem_status idem_world_bodies(const idem_world *world, idem_body *bodies, size_t capacity,
                                       size_t *count, idem_error *error);
IDEM_API idem_status idem_body_shapes(const idem_world *world, idem_body body, idem_shape *shapes,
                                      size_t capacity, size_t *count, idem_error *error);

// Reads the body as it is now into an initialised def.
IDEM_API idem_status idem_body2_read(const idem_world *world, idem_body body, idem_body2_def *def,
                                     idem_error *error);
IDEM_API idem_status idem_body3_read(const idem_world *world, idem_body body, idem_body3_def *def,
                                     idem_error *error);

// Parts of that. Either of `velocity` and `spin` may be null.
IDEM_API idem_status idem_body2_read_pose(const idem_world *world, idem_body body, idem_pose2 *pose,
                                          idem_error *error);
IDEM_API idem_status idem_body3_read_pose(const idem_world *world, idem_body body, idem_pose3 *pose,
                                          idem_error *error);
IDEM_API idem_status idem_body2_read_velocity(const idem_world *world, idem_body body, idem_vec2 *velocity,
                                              idem_fx *spin, idem_error *error);
IDEM_API idem_status idem_body3_read_velocity(const idem_world *world, idem_body body, idem_vec3 *velocity,
                                              idem_vec3 *spin, idem_error *error);

// Many at once, for drawing.
IDEM_API idem_status idem_body2_poses(const idem_world *world, const idem_body *bodies, size_t count,
                                      idem_pose2 *poses, idem_error *error);
IDEM_API idem_status idem_body3_poses(const idem_world *world, const idem_body *bodies, size_t count,
                                      idem_pose3 *poses, idem_error *error);

// ---- Mass

// Inertia is given by radii of gyration, √(inertia / mass), which fit a number at every size and mass. A
// radius below 1/32 of the body's reach from that axis is raised to it in the simulation.
typedef struct idem_mass2 {
    idem_fx mass;     // 1 mg to 10^9 kg; reads as 0 unless the body is dynamic
    idem_vec2 centre; // in the body's frame
    idem_fx gyration;
} idem_mass2;

typedef struct idem_mass3 {
    idem_fx mass;
    idem_vec3 centre;
    idem_vec3 gyration; // about each principal axis
    idem_quat axes;     // turns x, y and z into the principal axes, in the body's frame
} idem_mass3;

IDEM_API idem_status idem_body2_read_mass(const idem_world *world, idem_body body, idem_mass2 *mass,
                                          idem_error *error);
IDEM_API idem_status idem_body3_read_mass(const idem_world *world, idem_body body, idem_mass3 *mass,
                                          idem_error *error);

// Mass follows from the density of the shapes that are not sensors, until it is set here. Null goes back.
IDEM_API idem_status idem_body2_set_mass(idem_world *world, idem_body body, const idem_mass2 *mass);
IDEM_API idem_status idem_body3_set_mass(idem_world *world, idem_body body, const idem_mass3 *mass);

// Fills in `gyration` and `axes` from a full inertia tensor about the centre of mass, divided by the mass.
IDEM_API idem_status idem_mass3_set_inertia(idem_mass3 *mass, const idem_vec3 rows[3], idem_error *error);

// ---- Changing. What can make a body move also wakes it.

IDEM_API idem_status idem_body_set_type(idem_world *world, idem_body body, idem_body_type type);
IDEM_API idem_status idem_body_set_damping(idem_world *world, idem_body body, idem_fx linear,
                                           idem_fx angular);
IDEM_API idem_status idem_body_set_gravity_scale(idem_world *world, idem_body body, idem_fx scale);
IDEM_API idem_status idem_body_set_locks(idem_world *world, idem_body body, uint32_t locks);
IDEM_API idem_status idem_body_set_bullet(idem_world *world, idem_body body, bool bullet);
IDEM_API idem_status idem_body_set_can_sleep(idem_world *world, idem_body body, bool can_sleep);
IDEM_API idem_status idem_body_set_enabled(idem_world *world, idem_body body, bool enabled);
IDEM_API idem_status idem_body_set_owner(idem_world *world, idem_body body, uint64_t owner);
IDEM_API idem_status idem_body3_set_gyroscopic(idem_world *world, idem_body body, bool gyroscopic);

// Wakes a dynamic body, or puts it to sleep, together with all the bodies that are in touch with it.
// Sleep is refused unless all of them can sleep.
IDEM_API idem_status idem_body_set_awake(idem_world *world, idem_body body, bool awake);

// A teleport: nothing on the way is met.
IDEM_API idem_status idem_body2_set_pose(idem_world *world, idem_body body, idem_pose2 pose);
IDEM_API idem_status idem_body3_set_pose(idem_world *world, idem_body body, idem_pose3 pose);

// Gives a kinematic body the velocity that takes it to a pose in the next step, and stops it there.
IDEM_API idem_status idem_body2_set_target(idem_world *world, idem_body body, idem_pose2 target);
IDEM_API idem_status idem_body3_set_target(idem_world *world, idem_body body, idem_pose3 target);

// For kinematic and dynamic bodies.
IDEM_API idem_status idem_body2_set_velocity(idem_world *world, idem_body body, idem_vec2 velocity);
IDEM_API idem_status idem_body3_set_velocity(idem_world *world, idem_body body, idem_vec3 velocity);
IDEM_API idem_status idem_body2_set_angular_velocity(idem_world *world, idem_body body, idem_fx spin);
IDEM_API idem_status idem_body3_set_angular_velocity(idem_world *world, idem_body body, idem_vec3 spin);

// Impulses act at once; forces and torques act through the next step. A null point is the centre of mass.
// Bodies that are not dynamic, or are disabled, ignore them.
IDEM_API idem_status idem_body2_apply_impulse(idem_world *world, idem_body body, idem_vec2 impulse,
                                              const idem_vec2 *point);
IDEM_API idem_status idem_body3_apply_impulse(idem_world *world, idem_body body, idem_vec3 impulse,
                                              const idem_vec3 *point);
IDEM_API idem_status idem_body2_apply_force(idem_world *world, idem_body body, idem_vec2 force,
                                            const idem_vec2 *point);
IDEM_API idem_status idem_body3_apply_force(idem_world *world, idem_body body, idem_vec3 force,
                                            const idem_vec3 *point);
IDEM_API idem_status idem_body2_apply_angular_impulse(idem_world *world, idem_body body, idem_fx impulse);
IDEM_API idem_status idem_body3_apply_angular_impulse(idem_world *world, idem_body body, idem_vec3 impulse);
IDEM_API idem_status idem_body2_apply_torque(idem_world *world, idem_body body, idem_fx torque);
IDEM_API idem_status idem_body3_apply_torque(idem_world *world, idem_body body, idem_vec3 torque);

// Two bodies that ignore each other neither collide nor sense each other: a grenade and its thrower.
IDEM_API idem_status idem_body_set_ignored(idem_world *world, idem_body a, idem_body b, bool ignored);
IDEM_API bool idem_body_is_ignored(const idem_world *world, idem_body a, idem_body b);

// ---- Blasts

// Each dynamic body within the radius gets one impulse, away from the centre, at its nearest point.
typedef struct idem_blast_def {
    uint32_t size;
    idem_vec3 centre;
    idem_fx radius;
    idem_fx impulse;      // at the centre, falling in a line to nothing at the radius; negative pulls
    idem_fx max_speed;    // the most that it adds to a light body's speed; 0 is no limit (0)
    uint64_t mask;        // the layers that it moves (all)
    uint64_t shield_mask; // the layers on which static and kinematic shapes shield what is behind them (all)
} idem_blast_def;

IDEM_API void idem_blast_def_init(idem_blast_def *def, size_t size);

static inline idem_blast_def idem_blast_def_default(void) {
    idem_blast_def def;
    idem_blast_def_init(&def, sizeof def);
    return def;
}

IDEM_API idem_status idem_world_blast(idem_world *world, const idem_blast_def *def);

IDEM_END_C
#endif
