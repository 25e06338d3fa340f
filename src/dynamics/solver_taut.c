// Lends inertia to the bodies that joints pull so hard that they would flutter.
//
// A pull at an anchor turns its body back into line as a spring does, and no row knows of that spring. Once
// it swings faster than the substeps can follow, it gains energy and throws the joints open. See Andrews,
// Teichmann and Kry, "Geometric Stiffness for Real-time Constrained Multibody Dynamics".
#include "dynamics/solver.h"

#define MAX_SWING 3 // the square of its angular frequency times a substep; from 4 on, it grows
#define MAX_REACHES \
    4 // for a radius of gyration; beyond it, the rows that only turn would lose their precision

idem_fx idm_taut_gyration(const idem_world *world, const struct mover *mover, int64_t tension) {
    const struct tuning *tuning = &world->tuning;
    const struct figure *figure = figure_at(world, mover->body);
    idem_fx stretch =
        over_time(gap_to_distance(tuning, (int32_t)fx_min(tension, MAX_GAP)), tuning->substep_share);
    wide square = wide_mul(stretch / MAX_SWING, INT64_C(1) << figure->reach_shift);
    idem_fx own = figure->axes[2].gyration;
    for (int axis = first_spin_axis(world->dimensions); axis < 2; axis++) {
        own = fx_min(own, figure->axes[axis].gyration);
    }
    if (!wide_less(wide_mul(own, own), square)) {
        return 0;
    }
    idem_fx too_fast = fx_div_sat(tuning->max_speed, 2 * vec3_largest(mover->spin) + 1);
    return fx_min(fx_min(idm_wide_sqrt(square), MAX_REACHES * figure->reach), too_fast);
}

void idm_raise_gyration(const idem_world *world, uint32_t body, idem_fx least, struct spin_frame *frame) {
    for (int axis = first_spin_axis(world->dimensions); axis < 3; axis++) {
        struct spin_axis *about = &frame->axes[axis];
        if (about->gyration != 0 && about->gyration < least) {
            *about = idm_spin_axis(&world->tuning, figure_at(world, body)->reach_shift, least, about->arm);
        }
    }
}
