// Solves the impacts of one group of bodies, in the order in which they come. It follows kernel.h on scalar
// lanes, and a file defines the name SOLVE_IMPACTS for it.
//
// The contacts that strike together make a wave. They are pressed until they stop, and then give back a share
// of that impulse (Poisson's law). Others may strike in turn, which carries a blow along a row of balls
// (after Smith, Kaufman, Vouga, Tamstorf and Grinspun, "Reflections on Simultaneous Impact").
#include "dynamics/impacts.h"

#define MAX_WAVES 64
#define MAX_ROUNDS 128      // of one wave
#define ROUNDS_IN_ALL 512   // of one group, after which it has its last wave
#define REBOUND_ROUNDS 4    // of friction
#define TIME_SHIFT ARM_BITS // a time is the gap that a unit of speed covers in it
#define SETTLED_BITS 12 // a round that changes so small a part of the speed of impact is the last, or 1 cm/s
#define NO_STRIKE (-1)

struct member {
    struct batch rows;
    int32_t speeds[POINTS], gaps[POINTS];
    int32_t restitution; // of its strike in this wave, or NO_STRIKE
    bool takes_part;
};

typedef int32_t group_speeds[MAX_GROUP_CONTACTS + 1][BODY_WORDS(DIM)];

struct impact {
    struct solver_job job; // whose speeds are the unsolved ones
    struct impact_group *group;
    struct member members[MAX_GROUP_CONTACTS];
    int32_t now;
    int rounds;
};

struct wave {
    int32_t wait, restitution, speed;
    int32_t lateness; // how long all its strikes have been sinking in, up to a tick
};

#define FOR_EACH_MEMBER(member, impact) \
    for (struct member * (member) = (impact)->members; \
         (member) < (impact)->members + (impact)->group->contact_count; (member)++)

static size_t word_of(const struct impact *impact, uint32_t body, uint32_t word) {
    return (size_t)impact->group->lanes[body] * BODY_WORDS(DIM) + word;
}

static void copy_speeds(const struct impact *impact, group_speeds copy) {
    for (uint32_t body = 0; body < impact->group->body_count; body++) {
        memcpy(copy[body], impact->job.speeds + word_of(impact, body, 0), sizeof copy[body]);
    }
}

static void cap_pair(const struct solver_job *job, const struct batch *rows) {
    FOR_UP_TO (side, 2) {
        FOR_UP_TO (word, (int)BODY_WORDS(DIM)) {
            size_t at = rows->bodies[side][0] + (size_t)word;
            job->speeds[at] = capped_speeds(job, at);
        }
    }
}

static int32_t gap_after(int32_t gap, int32_t speed, int32_t time) {
    return (int32_t)fx_clamp(gap + fx_round_shift((int64_t)speed * time, TIME_SHIFT), -MAX_GAP, MAX_GAP);
}

static void measure(const struct impact *impact, struct member *member) {
    struct batch *rows = &member->rows;
    struct pair_speeds speeds;
    gather_speeds(impact->job.speeds, rows->bodies, &speeds);
    update_gaps(&impact->job, rows);
    lane parting = speed_along(&speeds, rows->normal);
    for (int i = 0; i < rows->point_count; i++) {
        member->speeds[i] = lane_add(parting, speed_by_spin(&speeds, &rows->points[i].arms));
        member->gaps[i] = gap_after(rows->points[i].gap, member->speeds[i], impact->now);
    }
}

static int32_t restitution_at(const struct impact *impact, const struct member *member, int point) {
    const struct solver_tuning *tuning = impact->job.tuning;
    if (member->rows.restitution > 0 && member->speeds[point] < -tuning->bounce_speed) {
        return member->rows.restitution;
    }
    return member->speeds[point] < -tuning->impact_speed && !impact->group->only_bounces ? 0 : NO_STRIKE;
}

// The time until the next strike, or NO_STRIKE if the substeps would see none.
static int32_t next_strike(struct impact *impact) {
    int64_t soonest = INT64_MAX;
    FOR_EACH_MEMBER(member, impact) {
        measure(impact, member);
        for (int i = 0; i < member->rows.point_count; i++) {
            if (restitution_at(impact, member, i) != NO_STRIKE) {
                soonest = fx_min(soonest, (fx_max(member->gaps[i], 0) << TIME_SHIFT) / -member->speeds[i]);
            }
        }
    }
    return soonest <= impact->job.tuning->strike_time - impact->now ? (int32_t)soonest : NO_STRIKE;
}

// Makes rows of the points that touch after the wait, and opens the others wide. The deadest strikes go
// first.
static struct wave close_points(struct impact *impact, int32_t wait) {
    struct wave wave = {wait, LANE_UNIT, 0,
                        impact->job.tuning->substeps << (TIME_SHIFT - impact->job.tuning->gap_shift)};
    FOR_EACH_MEMBER(member, impact) {
        member->restitution = NO_STRIKE;
        member->takes_part = false;
        for (int i = 0; i < member->rows.point_count; i++) {
            bool touches =
                gap_after(member->gaps[i], member->speeds[i], wait) < impact->job.tuning->part_gap / 2;
            member->rows.points[i].gap = touches ? 0 : MAX_GAP;
            if (touches && restitution_at(impact, member, i) != NO_STRIKE) {
                int64_t late = (fx_max(-member->gaps[i], 0) << TIME_SHIFT) / -member->speeds[i];
                wave.lateness = (int32_t)fx_min(wave.lateness, late);
            }
            if (touches) {
                member->takes_part = true;
                member->restitution = lane_max(member->restitution, restitution_at(impact, member, i));
                wave.speed = lane_max(wave.speed, -member->speeds[i]);
            }
        }
        if (member->restitution != NO_STRIKE) {
            wave.restitution = lane_min(wave.restitution, member->restitution);
        }
    }
    return wave;
}

// A contact that does not strike bears the blow at once if it is deader than the wave, or cannot pass it on.
static bool belongs_to(const struct wave *wave, const struct member *member) {
    const struct batch *rows = &member->rows;
    return member->restitution != NO_STRIKE ? member->restitution == wave->restitution
                                            : rows->backing == AGAINST_FIXED || rows->restitution == 0 ||
                                                  rows->restitution < wave->restitution;
}

static void forget_drag(struct batch *rows) {
    FOR_UP_TO (i, TANGENTS) {
        rows->slide.impulses[i] = rows->roll.impulses[i] = 0;
    }
#if DIM == 3
    rows->twist.impulse = 0;
#endif
}

// Returns the most that an impulse changed.
static int32_t press_once(const struct solver_job *job, struct batch *rows) {
    int32_t before[POINTS];
    int32_t sliding[TANGENTS];
    memcpy(sliding, rows->slide.impulses, sizeof sliding);
    for (int i = 0; i < rows->point_count; i++) {
        before[i] = rows->points[i].impulse;
    }
    stop_and_rub(job, rows, false);
    cap_pair(job, rows);
    int32_t change = 0;
    for (int i = 0; i < rows->point_count; i++) {
        change = lane_max(change, lane_abs(rows->points[i].impulse - before[i]));
    }
    FOR_UP_TO (i, TANGENTS) {
        change = lane_max(change, lane_abs(rows->slide.impulses[i] - sliding[i]));
    }
    return change;
}

static void press(struct impact *impact, const struct wave *wave) {
    FOR_EACH_MEMBER(member, impact) {
        forget_drag(&member->rows);
        for (int i = 0; i < member->rows.point_count; i++) {
            member->rows.points[i].impulse = 0;
        }
    }
    int32_t settled = lane_max(wave->speed >> SETTLED_BITS, impact->job.tuning->impact_speed >> 7);
    int32_t change = INT32_MAX;
    for (int round = 0; round < MAX_ROUNDS && change > settled; round++) {
        change = 0;
        impact->rounds++;
        FOR_EACH_MEMBER(member, impact) {
            if (member->takes_part) {
                change = lane_max(change, press_once(&impact->job, &member->rows));
            }
        }
    }
}

static lane load_of(const struct batch *rows) {
    lane load = 0;
    for (int i = 0; i < rows->point_count; i++) {
        load = lane_add(load, rows->points[i].impulse);
    }
    return load;
}

static void note_strikes(const struct impact *impact) {
    for (uint32_t i = 0; i < impact->group->contact_count; i++) {
        const struct member *member = &impact->members[i];
        for (int point = 0; point < member->rows.point_count; point++) {
            if (member->rows.points[point].impulse > 0) {
                impact->group->strikes[i] = lane_max(impact->group->strikes[i], -member->speeds[point]);
            }
        }
    }
}

static void rub(const struct solver_job *job, struct batch *rows) {
    struct pair_speeds speeds;
    lane sliding[TANGENTS];
    gather_speeds(job->speeds, rows->bodies, &speeds);
    resist_turning(rows, &speeds, load_of(rows));
    resist_sliding(rows, &speeds, load_of(rows), sliding);
    push_bodies(&speeds, rows, 0, sliding);
    scatter_speeds(job->speeds, rows->bodies, &speeds);
    cap_pair(job, rows);
}

static void rebound(struct impact *impact, int32_t restitution) {
    FOR_EACH_MEMBER(member, impact) {
        forget_drag(&member->rows);
        for (int i = 0; i < member->rows.point_count; i++) {
            lane *impulse = &member->rows.points[i].impulse;
            *impulse = lane_mul(*impulse, restitution, UNIT_BITS);
        }
        warm_start(&impact->job, &member->rows);
    }
    FOR_EACH_MEMBER(member, impact) {
        cap_pair(&impact->job, &member->rows);
    }
    for (int round = 0; round < REBOUND_ROUNDS; round++) {
        FOR_EACH_MEMBER(member, impact) {
            if (load_of(&member->rows) > 0) {
                rub(&impact->job, &member->rows);
            }
        }
    }
}

// The kinetic energy of the change from other speeds to the present ones, in some unit.
static wide energy_of_change(const struct impact *impact, group_speeds from) {
    wide energy = wide_from(0);
    for (uint32_t body = 0; body < impact->group->body_count; body++) {
        int64_t square = 0;
        for (uint32_t word = 0; word < BODY_WORDS(DIM); word++) {
            int64_t change = (int64_t)impact->job.speeds[word_of(impact, body, word)] - from[body][word];
            square += change * change / 64;
        }
        energy = wide_add(energy, wide_mul(square, impact->group->masses[body]));
    }
    return energy;
}

// With friction, Poisson's law can create energy. Pressing took at least that of its change of speeds
// (Carnot's theorem), and the rebound is held to as much.
static void bounce(struct impact *impact, int32_t restitution, group_speeds before) {
    wide taken = energy_of_change(impact, before);
    group_speeds pressed;
    copy_speeds(impact, pressed);
    rebound(impact, restitution);
    wide given = energy_of_change(impact, pressed);
    if (!wide_less(taken, given)) {
        return;
    }
    lane share = (lane)idm_wide_sqrt(wide_from(idm_wide_ratio(taken, given, 2 * UNIT_BITS)));
    for (uint32_t body = 0; body < impact->group->body_count; body++) {
        for (uint32_t word = 0; word < BODY_WORDS(DIM); word++) {
            lane *speed = &impact->job.speeds[word_of(impact, body, word)];
            *speed = pressed[body][word] + lane_mul(*speed - pressed[body][word], share, UNIT_BITS);
        }
    }
}

// The substeps will use the new speeds for the whole tick, though for a time the bodies had the old ones.
static void make_up_way(const struct impact *impact, group_speeds before, int32_t time) {
    for (uint32_t body = 0; body < impact->group->body_count; body++) {
        for (uint32_t word = 0; word < BODY_WORDS(DIM); word++) {
            size_t at = word_of(impact, body, word);
            int32_t lost = before[body][word] - impact->job.speeds[at];
            impact->job.moves[at] = lane_limit(gap_after(impact->job.moves[at], lost, time), MAX_GAP / 4);
        }
    }
}

// A bounce does not wait for its gap to close: turning back a little early keeps its energy exact. One that
// is late lifts the bodies by as much as its depth would take from the height of the rebound.
static void solve_wave(struct impact *impact, int32_t wait, bool is_last) {
    struct wave wave = close_points(impact, wait);
    wave.restitution = is_last ? 0 : wave.restitution;
    FOR_EACH_MEMBER(member, impact) {
        member->takes_part &= is_last || belongs_to(&wave, member);
    }
    group_speeds before;
    copy_speeds(impact, before);
    press(impact, &wave);
    note_strikes(impact);
    if (wave.restitution > 0) {
        bounce(impact, wave.restitution, before);
        make_up_way(impact, before,
                    impact->now - lane_mul(wave.lateness, LANE_UNIT - wave.restitution, UNIT_BITS));
    } else {
        impact->now += wave.wait;
        make_up_way(impact, before, impact->now);
    }
}

void SOLVE_IMPACTS(const struct solver_job *job, struct impact_group *group) {
    struct impact impact; // too large to zero
    impact.job = *job;
    impact.job.speeds = job->unsolved;
    impact.group = group;
    impact.now = impact.rounds = 0;
    for (uint32_t i = 0; i < group->contact_count; i++) {
        impact.job.seats = &group->seats[i]; // so that all write to the first spare body
        prepare_batch(&impact.job, impact.job.seats, &impact.members[i].rows);
        group->strikes[i] = 0;
    }
    group_speeds start;
    copy_speeds(&impact, start);
    bool is_last = false;
    for (int wave = 1, wait; !is_last && (wait = next_strike(&impact)) != NO_STRIKE; wave++) {
        is_last = wave == MAX_WAVES || impact.rounds >= ROUNDS_IN_ALL;
        solve_wave(&impact, wait, is_last);
    }
    for (uint32_t body = 0; body < group->body_count; body++) {
        for (uint32_t word = 0; word < BODY_WORDS(DIM); word++) {
            size_t at = word_of(&impact, body, word);
            job->speeds[at] = lane_add(job->speeds[at], job->unsolved[at] - start[body][word]);
        }
    }
}
