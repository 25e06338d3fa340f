// Works out a world's tuning from its settings.
#include "dynamics/tuning.h"

#include "dynamics/joint_rows.h"
#include "dynamics/records.h"

#define MAX_CONTACT_HERTZ 240
#define CONTACT_DAMPING_RATIO 10
#define JOINT_TURN (IDEM_FX_PI / 2) // four substeps a period
#define JOINT_DAMPING_RATIO 2
#define MAX_PUSH_SPEED FX_INT(3)
#define IMPACT_SPEED FX_RATIO(3, 2)
#define SLEEP_SPEED FX_RATIO(1, 20)

static int64_t duration(int64_t over, int64_t under) {
    return idm_wide_ratio(wide_from(over), wide_from(under), TIME_BITS);
}

struct factor idm_factor_of(scaled value) {
    return (struct factor){(int32_t)(value.mantissa >> 32),
                           (int32_t)fx_clamp(value.exponent + 63, -200, 200)};
}

// `turn` is the spring's angular frequency times a substep.
static struct softness soften(idem_fx turn, int damping_ratio, int gap_shift) {
    idem_fx damped = FX_INT(2 * damping_ratio) + turn;
    idem_fx stiffness = fx_mul(turn, damped);
    return (struct softness){
        .push_rate = (int32_t)idm_wide_ratio(wide_from(turn), wide_from(damped), ARM_BITS + gap_shift),
        .firmness = (int32_t)idm_wide_ratio(wide_from(stiffness), wide_from(FX_ONE + stiffness), UNIT_BITS)};
}

static void tune_solver(struct tuning *tuning, const struct settings *settings) {
    struct solver_tuning *solver = &tuning->solver;
    // A spring needs eight substeps a period, or stacks ring.
    int64_t substep_rate = (int64_t)settings->tick_rate * settings->substeps;
    idem_fx turn = fx_min(2 * IDEM_FX_PI * MAX_CONTACT_HERTZ / substep_rate, IDEM_FX_PI / 4);
    solver->soft = soften(turn, CONTACT_DAMPING_RATIO, solver->gap_shift);
    solver->stiff = soften(2 * turn, CONTACT_DAMPING_RATIO, solver->gap_shift);
    solver->joints = soften(JOINT_TURN, JOINT_DAMPING_RATIO, 0);
    scaled substep_time = idm_scaled_div((scaled){1, 0}, (scaled){substep_rate, 0});
    solver->substep_time = idm_factor_of(substep_time);
    solver->gap_length = idm_factor_of(
        idm_scaled_mul(substep_time, (scaled){1, solver->gap_shift + speed_shift(tuning) + UNIT_BITS}));
    solver->max_push = speed_to_lanes(tuning, metres(tuning, MAX_PUSH_SPEED));
    solver->bounce_speed = speed_to_lanes(tuning, metres(tuning, settings->bounce_metres_a_second));
    solver->hit_speed = speed_to_lanes(tuning, metres(tuning, settings->hit_metres_a_second));
    solver->impact_speed = speed_to_lanes(tuning, metres(tuning, IMPACT_SPEED));
    // The last substep looks one further, and a quarter more allows for what gravity adds meanwhile.
    solver->strike_time = 5 * (solver->substeps + 1) << (ARM_BITS - 2 - solver->gap_shift);
    solver->strike_rate = (int32_t)((INT64_C(1) << 2 * ARM_BITS) / solver->strike_time);
    solver->touch_gap = gap_from_distance(tuning, tuning->slop / 4);
    solver->part_gap = gap_from_distance(tuning, tuning->slop);
}

void idm_tune(struct tuning *tuning, const struct settings *settings) {
    int64_t rate = settings->tick_rate;
    int64_t substeps = settings->substeps;
    int gap_shift = bit_length((uint64_t)(substeps - 1) | 1);
    *tuning = (struct tuning){
        .units_per_metre = settings->units_per_metre,
        .unit_shift = bit_length((uint64_t)settings->units_per_metre - 1) - 32,
        .tick_rate = settings->tick_rate,
        .sleep_ticks = settings->tick_rate / 2,
        .tick_time = duration(1, rate),
        .gap_time = duration(INT64_C(1) << gap_shift, rate * substeps),
        .substep_share = duration(1, substeps),
        .ramp_time = duration(substeps + 1, 2 * substeps * rate),
        .gap_rate = FX_INT(rate * substeps) >> gap_shift,
        .solver = {.substeps = (int32_t)substeps, .gap_shift = gap_shift},
    };
    tuning->slop = metres(tuning, FX_RATIO(1, 200));
    tuning->margin = 4 * tuning->slop;
    tuning->max_speed = metres(tuning, MAX_SPEED);
    tuning->max_stride = tuning->max_speed / rate;
    tuning->max_jointed_spin = MAX_SUBSTEP_TURN * rate * substeps;
    tuning->max_position = metres(tuning, MAX_POSITION);
    tuning->sleep_speed = metres(tuning, SLEEP_SPEED);
    tune_solver(tuning, settings);
}
