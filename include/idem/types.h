// The number, vector, rotation and pose types.
#ifndef IDEM_TYPES_H
#define IDEM_TYPES_H

#include "base.h"

// Q32.32: a whole number of 2^-32 steps, the raw units.
typedef int64_t idem_fx;

#define IDEM_FX_ONE INT64_C(0x100000000)
#define IDEM_FX_HALF INT64_C(0x80000000)
#define IDEM_FX_MAX INT64_MAX
#define IDEM_FX_MIN (-INT64_MAX) // results saturate alike for both signs
#define IDEM_FX_PI INT64_C(13493037705)

typedef struct idem_vec2 {
    idem_fx x, y;
} idem_vec2;

// Structs that serve both dimensions, such as events and hits, hold these with z = 0 in 2D.
typedef struct idem_vec3 {
    idem_fx x, y, z;
} idem_vec3;

// A rotation in the plane, counter-clockwise.
typedef struct idem_rot2 {
    idem_fx cos, sin;
} idem_rot2;

// A rotation in space, of unit length. The identity is (0, 0, 0, 1).
typedef struct idem_quat {
    idem_fx x, y, z, w;
} idem_quat;

typedef struct idem_pose2 {
    idem_vec2 position;
    idem_fx angle;
} idem_pose2;

typedef struct idem_pose3 {
    idem_vec3 position;
    idem_quat rotation;
} idem_pose3;

#endif
