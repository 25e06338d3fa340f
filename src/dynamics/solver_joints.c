// Seats the awake joints in batches, and takes them out again.
#include "dynamics/joints.h"
#include "dynamics/solver.h"

#define JOINTS_AHEAD 4

static bool is_idle(const idem_world *world, const uint32_t movers[2], const uint32_t bodies[2]) {
    bool is_moved = false;
    for (int side = 0; side < 2; side++) {
        if (bodies[side] != NO_INDEX && !body_at(world, bodies[side])->enabled) {
            return true;
        }
        is_moved |= movers[side] != NO_INDEX && is_dynamic(world, bodies[side]);
    }
    return !is_moved;
}

// Colours are given anew in every step, by rising index. Only the joints of its own island bear on a joint's.
static uint32_t take_colour(idem_world *world, const uint32_t ends[2], const uint32_t bodies[2]) {
    struct mover *movers = ITEMS(world->scratch->movers, struct mover);
    uint32_t taken = 1U << OVERFLOW_COLOUR;
    for (int side = 0; side < 2; side++) {
        taken |= ends[side] == NO_INDEX ? 0 : movers[ends[side]].joint_colours;
    }
    uint32_t colour = taken == UINT32_MAX ? OVERFLOW_COLOUR : lowest_bit(~taken);
    for (int side = 0; side < 2; side++) {
        if (ends[side] != NO_INDEX) {
            movers[ends[side]].joint_colours |=
                1U << (is_dynamic(world, bodies[side]) ? colour : OVERFLOW_COLOUR);
        }
    }
    return colour;
}

idem_status idm_list_joints(idem_world *world) {
    FOR_EACH_BIT (joint, table_of(world, CACHE_ACTIVE_JOINTS)) {
        const uint32_t *bodies = joint_links_at(world, joint)->bodies;
        const uint32_t movers[2] = {bodies[0] == NO_INDEX ? NO_INDEX : mover_of(world, bodies[0]),
                                    mover_of(world, bodies[1])};
        if (movers[0] == NO_INDEX && movers[1] == NO_INDEX) {
            bitset_put(edit_table(world, CACHE_ACTIVE_JOINTS), joint, false);
        } else if (!is_idle(world, movers, bodies)) {
            uint32_t colour = take_colour(world, movers, bodies);
            uint32_t bucket =
                colour * PATTERN_COUNT + (colour == OVERFLOW_COLOUR ? 0 : rigging_at(world, joint)->pattern);
            TRY(scratch_append(world, &world->scratch->joint_links,
                               &(struct link){joint, bucket, {movers[0], movers[1]}}, sizeof(struct link)));
        }
    }
    return IDEM_OK;
}

// Returns the point that the end's anchor is measured from.
static idem_vec3 seat_end(const idem_world *world, const struct link *link, int side,
                          struct joint_seat *seat) {
    if (link->movers[side] != NO_INDEX) {
        seat->bodies[side] = lane_of_mover(world, link->movers[side]);
        return body_pose(world, ITEMS(world->scratch->moving, uint32_t)[link->movers[side]]).position;
    }
    struct pose frame = idm_joint_frame(world, seat->joint, side);
    seat->bodies[side] = 0;
    seat->rigging.ends[side] = (struct end_words){.reach_shift = 0};
    idm_rotor_words(world->dimensions, &frame.rotation, seat->rigging.ends[side].rotor);
    return frame.position;
}

static int32_t within_bounds(idem_fx value, int shift) {
    return (int32_t)fx_clamp(fx_round_shift(value, shift), -NO_LIMIT, NO_LIMIT);
}

static struct range_words range_of(const struct drive *drive, idem_fx origin, int shift) {
    return (struct range_words){within_bounds(drive->lower - origin, shift),
                                within_bounds(drive->upper - origin, shift),
                                within_bounds(drive->spring_target - origin, shift)};
}

static void seat_travel(const idem_world *world, idem_vec3 offset, struct joint_seat *seat) {
    struct rigging *rigging = &seat->rigging;
    bool has_drive = (rigging->pattern >> PATTERN_LINEAR & 7) != 0;
    struct drive drive =
        has_drive ? joint_at(world, seat->joint)->spec.drives[DRIVE_LINEAR] : (struct drive){0};
    if (rigging->pattern >> PATTERN_KIND == IDEM_JOINT_DISTANCE) {
        drive.spring_target = rigging->pattern >> PATTERN_SPECIAL & 1 ? drive.lower : drive.spring_target;
        drive.lower =
            drive.lower == 0 ? -metres(&world->tuning, MAX_TRAVEL) : drive.lower; // a rope's ends may pass
    }
    idem_fx longest = vec3_largest(offset) + (INT64_C(1) << rigging->ends[0].reach_shift) +
                      (INT64_C(1) << rigging->ends[1].reach_shift) + 2 * world->tuning.max_stride +
                      fx_abs(drive.spring_target);
    seat->span_shift = bit_length((uint64_t)longest) + 1;
    int shift = (int)fx_max(seat->span_shift - UNIT_BITS, 1);
    seat->span_shift = shift + UNIT_BITS;
    for (int axis = 0; axis < 3; axis++) {
        seat->offset[axis] = within_bounds(vec3_at(offset, axis), shift);
    }
    seat->ranges[DRIVE_LINEAR] = has_drive || rigging->pattern >> PATTERN_KIND == IDEM_JOINT_DISTANCE
                                     ? range_of(&drive, 0, shift)
                                     : (struct range_words){0, 0, 0};
    rigging->drives[DRIVE_LINEAR].closing.shift += seat->span_shift;
    rigging->drives[DRIVE_LINEAR].pull.shift += seat->span_shift;
}

static idem_fx spin_of(const idem_world *world, const struct link *link, int side) {
    return link->movers[side] == NO_INDEX ? 0 : vec3_largest(mover_at(world, link->movers[side])->spin);
}

// The force's length is taken to within a tenth.
static void add_tension(const idem_world *world, const struct joint_seat *seat) {
    int64_t x = fx_abs(seat->load.force[0]), y = fx_abs(seat->load.force[1]), z = fx_abs(seat->load.force[2]);
    int64_t force = (2 * fx_max(x, fx_max(y, z)) + x + y + z) / 3;
    struct tension *tensions = ITEMS(world->scratch->tensions, struct tension);
    for (int side = 0; side < 2; side++) {
        tensions[seat->bodies[side]].sum += force * seat->rigging.ends[side].sway >> UNIT_BITS;
    }
}

static void seat_joint(const idem_world *world, const struct link *link, struct joint_seat *seat) {
    seat->joint = link->index;
    seat->rigging = *rigging_at(world, seat->joint);
    seat->load = *joint_load_at(world, seat->joint);
    idem_vec3 from = seat_end(world, link, 0, seat);
    seat_travel(world, vec3_sub(seat_end(world, link, 1, seat), from), seat);
    idem_fx angle = seat->load.angle;
    seat->angle =
        within_bounds(fx_abs(angle) <= IDEM_FX_PI ? angle : idem_fx_wrap_angle(angle), 32 - ARM_BITS);
    seat->ranges[DRIVE_ANGULAR] =
        (seat->rigging.pattern >> PATTERN_ANGULAR & 7) == 0
            ? (struct range_words){0, 0, 0}
            : range_of(&joint_at(world, seat->joint)->spec.drives[DRIVE_ANGULAR], angle, 32 - ARM_BITS);
    seat->is_b_faster = world->dimensions == 3 && spin_of(world, link, 1) >= spin_of(world, link, 0) ? -1 : 0;
    seat->has_motor = (seat->rigging.drives[0].motor_speed | seat->rigging.drives[1].motor_speed) != 0;
    add_tension(world, seat);
}

// By bucket, and within one as they were listed.
static idem_status sort_joints(idem_world *world) {
    struct scratch *scratch = world->scratch;
    size_t count = ITEM_COUNT(scratch->joint_links, struct link);
    TRY(scratch_resize(world, &scratch->joint_order, 2 * count, sizeof(struct keyed)));
    struct keyed *order = ITEMS(scratch->joint_order, struct keyed);
    for (uint32_t i = 0; i < count; i++) {
        order[i] = (struct keyed){ITEMS(scratch->joint_links, struct link)[i].bucket, i};
    }
    idm_sort_by_short_key(order, order + count, count);
    return IDEM_OK;
}

idem_status idm_seat_joints(idem_world *world, struct solver_job *job) {
    struct scratch *scratch = world->scratch;
    size_t count = ITEM_COUNT(scratch->joint_links, struct link);
    if (count == 0) {
        return IDEM_OK;
    }
    TRY(sort_joints(world));
    TRY(scratch_resize(world, &scratch->joint_seats, count, sizeof(struct joint_seat)));
    TRY(scratch_resize(world, &scratch->joint_runs, count, sizeof(struct joint_run)));
    TRY(scratch_resize(world, &scratch->tensions, job->jointed_count + 1, sizeof(struct tension)));
    memset(scratch->tensions.data, 0, scratch->tensions.size);
    const struct keyed *order = ITEMS(scratch->joint_order, struct keyed);
    struct joint_run *runs = ITEMS(scratch->joint_runs, struct joint_run);
    job->joint_seats = ITEMS(scratch->joint_seats, struct joint_seat);
    job->joint_runs = runs;
    for (uint32_t i = 0; i < count; i++) {
        if (i + JOINTS_AHEAD < count) {
            uint32_t later = ITEMS(scratch->joint_links, struct link)[order[i + JOINTS_AHEAD].item].index;
            fetch_ahead(rigging_at(world, later), sizeof(struct rigging));
            fetch_ahead(joint_load_at(world, later), sizeof(struct joint_load));
            fetch_ahead(&job->joint_seats[i + JOINTS_AHEAD], sizeof(struct joint_seat));
        }
        seat_joint(world, &ITEMS(scratch->joint_links, struct link)[order[i].item], &job->joint_seats[i]);
        bool is_alone = order[i].key / PATTERN_COUNT == OVERFLOW_COLOUR;
        if (i == 0 || is_alone || order[i].key != order[i - 1].key ||
            runs[job->joint_run_count - 1].count == world->kernels->lane_count) {
            runs[job->joint_run_count++] = (struct joint_run){i, 0};
        }
        runs[job->joint_run_count - 1].count++;
        job->joint_colour_starts[order[i].key / PATTERN_COUNT + 1] = (uint32_t)job->joint_run_count;
    }
    for (uint32_t *start = job->joint_colour_starts; start < job->joint_colour_starts + COLOUR_COUNT;
         start++) {
        start[1] = start[1] < start[0] ? start[0] : start[1];
    }
    TRY(resize_aligned(world, &scratch->joint_batches, job->joint_run_count,
                       world->kernels->joint_batch_size));
    job->joint_batches = aligned(&scratch->joint_batches);
    return IDEM_OK;
}

// A motor that is not stalled keeps its bodies awake, however slowly it runs.
static bool is_running(int dimensions, const struct joint_seat *seat) {
    struct joint_plan plan = idm_plan_joint(dimensions, seat->rigging.pattern);
    for (int row = plan.locked; row < plan.count; row++) {
        const struct drive_words *drive = &seat->rigging.drives[plan.kinds[row] >= ROW_TURN];
        bool is_own = plan.kinds[row] != ROW_TURN && plan.kinds[row] != ROW_TURN + 1;
        if (is_own && (plan.parts[row] >> PART_MOTOR & 1) && drive->motor_speed != 0 &&
            seat->load.impulses[PART_HOLD][row] == 0 &&
            fx_abs(seat->load.impulses[PART_MOTOR][row]) < drive->max_impulse - drive->max_impulse / 64) {
            return true;
        }
    }
    return false;
}

void idm_unseat_joints(idem_world *world, const struct solver_job *job) {
    struct scratch *scratch = world->scratch;
    size_t count = ITEM_COUNT(scratch->joint_links, struct link);
    for (size_t i = 0; i < count; i++) {
        const struct joint_seat *seat = &job->joint_seats[i];
        if (i + 2 * JOINTS_AHEAD < count) {
            fetch_ahead(&seat[2 * JOINTS_AHEAD], sizeof(uint32_t));
            fetch_ahead(&seat[JOINTS_AHEAD].load, sizeof seat->load);
            fetch_ahead(joint_load_at(world, seat[JOINTS_AHEAD].joint), sizeof(struct joint_load));
        }
        struct joint_load *load = edit_joint_load(world, seat->joint);
        idem_fx angle = load->angle + seat->angle * (INT64_C(1) << (32 - ARM_BITS));
        *load = seat->load;
        load->angle = fx_abs(angle) > MAX_JOINT_ANGLE ? idem_fx_wrap_angle(angle) : angle;
        if (seat->has_motor && is_running(world->dimensions, seat)) {
            const uint32_t *bodies = joint_links_at(world, seat->joint)->bodies;
            mover_at(world, mover_of(world, bodies[seat->bodies[1] != 0]))->is_driven = true;
        }
    }
}
