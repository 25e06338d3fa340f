// What the joint kernel works from. Every joint is a few rows, each of which is locked or has a drive.
#ifndef IDEM_DYNAMICS_JOINT_ROWS_H
#define IDEM_DYNAMICS_JOINT_ROWS_H

#include "core/prefetch.h"
#include "dynamics/tuning.h"

#define MAX_JOINT_ROWS 8
#define MAX_JOINT_IMPULSE (600 << SPEED_BITS) // a row has three, and a change of their sum must fit
#define MAX_LANE_ANGLE (60 << ARM_BITS)
#define NO_LIMIT (1 << 30) // beyond every travel and angle in the lanes

// Thousands of joints outgrow the processor's nearer caches, so each loop over them asks for its next ahead.
ALWAYS_INLINE void fetch_ahead(const void *memory, size_t size) {
    for (size_t at = 0; at < size; at += 64) {
        prefetch(memory, at);
    }
}

// What a row measures. Those of one group are in the order x, y, z.
enum row_kind {
    ROW_WORLD = 0, // from a's anchor to b's, along the world's axes
    ROW_FRAME = 3, // the same along a's
    ROW_LINE = 6,  // its length
    ROW_TURN = 7,  // b's rotation from its target; the first of those that turn
    ROW_TILT = 10, // b's z axis from a's, about a's x and y
    ROW_TWIST = 12,
    ROW_SWING = 13
};

// A row's parts, each with an impulse of its own. That of a locked row is HOLD.
enum row_part { PART_HOLD, PART_SPRING, PART_MOTOR, PART_COUNT };

// A joint's kind, and which of its settings are in use. The joints of a batch all have the same.
enum joint_pattern {
    PATTERN_LINEAR = 0,  // from this bit, one for each part of the linear drive
    PATTERN_ANGULAR = 3, // and of the angular
    PATTERN_SPECIAL = 6, // a distance is rigid; a ball's swing is limited
    PATTERN_KIND = 7,
    PATTERN_COUNT = 1024
};

// Locked rows come first.
struct joint_plan {
    uint8_t count, locked;
    uint8_t kinds[MAX_JOINT_ROWS];
    uint8_t parts[MAX_JOINT_ROWS]; // of a driven row, a bit for each
    bool is_pinned;                // its first rows are those of ROW_WORLD, and no other is linear
    bool reads_angle;              // a row may need the joint's angle
    bool caps_spring;              // the linear spring has the motor's bound
};

struct joint_plan idm_plan_joint(int dimensions, uint32_t pattern);

// A travel is over 2^span_shift as Q1.30, and an angle is Q7.24; these take them to speeds. The linear shifts
// lack the span's until a step adds it.
struct drive_words {
    struct factor closing; // the speed that covers it in a substep
    struct factor pull;    // the spring's
    int32_t firmness, motor_speed, max_impulse, reserved;
};

// One body's end of a joint, in that body's frame. An anchor and a lever are over its 2^reach_shift.
struct end_words {
    int32_t anchor[3]; // from its centre of mass; Q1.30
    int32_t reach_shift;
    int32_t rotor[4]; // a quaternion, or a cosine and a sine
    int32_t lever;    // at which rows that only turn act; Q7.24
    int32_t sway;     // the anchor's length times the body's share; Q1.30
    int32_t reserved[2];
};

// A joint in the lanes' formats: what follows from its settings and its bodies' masses.
struct rigging {
    int32_t share, swing_limit;
    uint32_t pattern;
    int32_t reserved;
    struct end_words ends[2];
    struct drive_words drives[2]; // linear and angular
    int32_t target_rotor[4];
};

// What the solver leaves of a joint. Impulses are those of one substep, over the reduced mass, by part and
// row.
struct joint_load {
    int32_t impulses[PART_COUNT][MAX_JOINT_ROWS];
    int32_t force[3], torque[3]; // their sum over the step, over 2^gap_shift; the torque over the lever
    idem_fx angle;               // with its whole turns
};

// The bounds and the target of a drive, in a step's formats. Angles are from the joint's last.
struct range_words {
    int32_t lower, upper, target;
};

// A joint on its way through a step.
struct joint_seat {
    uint32_t joint;
    uint32_t bodies[2]; // in the lanes
    int32_t span_shift; // every length of the joint stays below 2^(span_shift - 1) raw units
    int32_t offset[3];  // from a's centre to b's
    int32_t angle;      // on the way in, its last within ±π; on the way out, how far it has turned
    struct range_words ranges[2];
    int32_t is_b_faster;    // a mask: it spins faster than a
    int32_t has_motor;      // whose speed is not 0
    struct rigging rigging; // an end that does not move is in the world's frame
    struct joint_load load;
};

// Up to a lane's worth of seats in a row, of one colour and pattern.
struct joint_run {
    uint32_t first, count;
};

// How a jointed body lies, as the substeps turn it: {rotor, rates' mantissas and its twist axis, rates'
// shifts and how far its spin frame follows a twist, as Q7.24} in 3D, and {cosine, sine, mantissa, shift} in
// 2D. A rate takes a spin in the lanes to a substep's turn as Q2.29, which in 3D is halved.
#define ATTITUDE_WORDS(dimensions) ((dimensions) == 2 ? 4U : 12U)
#define MAX_SUBSTEP_TURN FX_RATIO(9, 5) // radians, about each axis
#define FRAME_STAYS 3                   // in place of an axis

#endif
