// Camera helpers: a spring arm, shake, up axes, fields of view and poses between ticks.
//
// Their structs are the caller's own, and no part of a world's state. docs/camera.md has examples.
#ifndef IDEM_CAMERA_H
#define IDEM_CAMERA_H

#include "query.h"

IDEM_BEGIN_C

// ---- A spring arm, for both dimensions: in 2D, every z is 0

// Lengths are in the world's units, from 0 to 2^24; the defaults are for metres.
typedef struct idem_spring_arm {
    uint32_t size;
    idem_fx length;    // when nothing is in the way (4)
    idem_fx margin;    // that it keeps, along the arm, from what is (0.1)
    idem_fx radius;    // of a ball that is swept in place of a ray (0)
    uint64_t mask;     // the layers that shorten it (all); sensors never do
    idem_body ignored; // such as the player's own (null)
} idem_spring_arm;

IDEM_API void idem_spring_arm_init(idem_spring_arm *arm, size_t size);

static inline idem_spring_arm idem_spring_arm_default(void) {
    idem_spring_arm arm;
    idem_spring_arm_init(&arm, sizeof arm);
    return arm;
}

typedef struct idem_arm_end {
    idem_vec3 position; // for the camera
    idem_fx length;     // from the pivot to there
    idem_hit hit;       // what shortened the arm; its body is null if nothing did
} idem_arm_end;

// Reaches from the pivot in a direction, of any length but zero, to the first hit less the margin. It looks a
// margin beyond its length, so the camera does not jump when a wall comes within reach.
IDEM_API idem_status idem_spring_arm_reach(const idem_world *world, const idem_spring_arm *arm,
                                           idem_vec3 pivot, idem_vec3 direction, idem_arm_end *end,
                                           idem_error *error);

// ---- Shake, after Squirrel Eiserloh. A null shake is ignored, and has no offsets.

typedef struct idem_angles {
    idem_fx yaw, pitch, roll;
} idem_angles;

typedef struct idem_shake {
    uint32_t size;
    uint64_t seed;
    idem_angles maximum; // (0.1 each)
    idem_fx decay;       // trauma lost in a second (1)
    idem_fx frequency;   // units of noise passed in a second (15)
    idem_fx trauma;      // from 0 to 1
    idem_fx phase;       // how far along the noise it is
} idem_shake;

IDEM_API void idem_shake_init(idem_shake *shake, size_t size, uint64_t seed);

static inline idem_shake idem_shake_seeded(uint64_t seed) {
    idem_shake shake;
    idem_shake_init(&shake, sizeof shake, seed);
    return shake;
}

// Both keep the trauma from 0 to 1. Negative time counts as none.
IDEM_API void idem_shake_add(idem_shake *shake, idem_fx trauma);
IDEM_API void idem_shake_advance(idem_shake *shake, idem_fx seconds);

// Each is trauma² × its maximum × noise of its own, from -1 to 1.
IDEM_API idem_angles idem_shake_offsets(const idem_shake *shake);

// ---- Between y-up and z-up. These are exact. A quaternion's result turns converted vectors as it turned the
// originals.

// The swap, (x, y, z) to (x, z, y), undoes itself. It mirrors: use it where the handedness changes too.
IDEM_API idem_vec3 idem_vec3_swap_yz(idem_vec3 v);
IDEM_API idem_quat idem_quat_swap_yz(idem_quat q);

// The rotation, a quarter turn about x, takes (x, y, z) to (x, -z, y) and keeps the handedness.
IDEM_API idem_vec3 idem_vec3_to_z_up(idem_vec3 y_up);
IDEM_API idem_vec3 idem_vec3_to_y_up(idem_vec3 z_up);
IDEM_API idem_quat idem_quat_to_z_up(idem_quat y_up);
IDEM_API idem_quat idem_quat_to_y_up(idem_quat z_up);

// That quarter turn itself, rounded. idem_quat_mul(turn, q) is the orientation in a z-up world of a camera or
// a model whose own axes stay as they were. Its inverse goes back.
IDEM_API idem_quat idem_quat_y_up_to_z_up_turn(void);

// ---- Fields of view, in radians from 0 to π. The aspect is width over height.

IDEM_API idem_fx idem_fov_horizontal(idem_fx vertical, idem_fx aspect);
IDEM_API idem_fx idem_fov_vertical(idem_fx horizontal, idem_fx aspect);

// ---- Drawing between two ticks

// From `before` at t = 0 to `after` at t = 1: in a line, and turning steadily the shorter way round.
IDEM_API idem_pose2 idem_pose2_interpolate(idem_pose2 before, idem_pose2 after, idem_fx t);
IDEM_API idem_pose3 idem_pose3_interpolate(idem_pose3 before, idem_pose3 after, idem_fx t);

IDEM_END_C
#endif
