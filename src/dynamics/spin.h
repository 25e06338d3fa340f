// Spin about a body's own axes: how it answers a torque, how fast it may be, and how it looks in the lanes.
#ifndef IDEM_DYNAMICS_SPIN_H
#define IDEM_DYNAMICS_SPIN_H

#include "dynamics/motion.h"

// The axes about which a body turns independently, as they lie now: its principal ones, or with some rotation
// locked, those of what is left.
struct spin_frame {
    bool is_world; // they are the world's, and `directions` is not set
    struct mat3 directions;
    struct spin_axis axes[3];
};

static inline int first_spin_axis(int dimensions) {
    return dimensions == 2 ? 2 : 0;
}

// `arm` is the farthest that the body reaches from the axis.
struct spin_axis idm_spin_axis(const struct tuning *tuning, int reach_shift, idem_fx gyration, idem_fx arm);

void idm_turned_spin_frame(const idem_world *world, uint32_t body, struct spin_frame *frame);

ALWAYS_INLINE void find_spin_frame(const idem_world *world, uint32_t body, struct spin_frame *frame) {
    const struct figure *figure = figure_at(world, body);
    if (figure->isotropic) {
        frame->is_world = true;
        memcpy(frame->axes, figure->axes, sizeof frame->axes);
    } else {
        idm_turned_spin_frame(world, body, frame);
    }
}

ALWAYS_INLINE idem_vec3 into_frame(const struct spin_frame *frame, idem_vec3 v) {
    return frame->is_world ? v : mat3_unapply(&frame->directions, v);
}

ALWAYS_INLINE idem_vec3 out_of_frame(const struct spin_frame *frame, idem_vec3 v) {
    return frame->is_world ? v : mat3_apply(&frame->directions, v);
}

ALWAYS_INLINE idem_fx spin_from_lanes(const struct tuning *tuning, const struct figure *figure,
                                      const struct spin_axis *axis, int64_t speed) {
    return times_power_of_two(speed * axis->scale,
                              speed_shift(tuning) + 32 - SCALE_BITS - figure->reach_shift);
}

idem_vec3 idm_cap_spin(const idem_world *world, uint32_t body, idem_vec3 spin);

// Takes out what is locked, and what is too fast.
ALWAYS_INLINE idem_vec3 limit_spin(const idem_world *world, uint32_t body, idem_vec3 spin) {
    const struct body *record = body_at(world, body);
    if (record->locks != 0 && record->type == IDEM_DYNAMIC) {
        spin = without_locked(spin, record->locks >> 3U);
    }
    return vec3_largest(spin) <= figure_at(world, body)->safe_spin ? spin : idm_cap_spin(world, body, spin);
}

// The spin that an angular impulse gives a dynamic body; each part at most MAX_ACCELERATION.
idem_vec3 idm_spin_from_moment(const idem_world *world, uint32_t body, const scaled moment[3]);

// Turns a 3D body that is not isotropic through one step, in which its spin alone would turn it by `turn`.
// If the solver has found its rotation, that is `solved`. Returns how far the turn can move its surface.
idem_fx idm_tumble(const idem_world *world, uint32_t body, struct motion *motion, idem_vec3 turn,
                   const idem_quat *solved);

// A tumble is no steady turn, and a sweep needs one. Replaces `turn` with the nearest that leads from one
// rotation to the other, and returns how far that can move the body's surface.
idem_fx idm_steady_turn(const idem_world *world, uint32_t body, idem_quat from, idem_quat to,
                        idem_vec3 *turn);

// The spin of a tumbling body that is put back from one rotation to another, with no more energy than it had.
idem_vec3 idm_carry_spin(const idem_world *world, uint32_t body, idem_quat from, idem_quat to,
                         idem_vec3 spin);

#endif
