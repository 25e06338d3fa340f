// Hands the awake contacts and their bodies to the kernel, and takes the results back.
#include "dynamics/kernels.h"
#include "dynamics/pairs.h"
#include "dynamics/scratch.h"
#include "dynamics/spin.h"
#include "dynamics/step.h"

#define BUCKET_COUNT (COLOUR_COUNT * BUCKETS_A_COLOUR)
#define FIRST_OVERFLOW_BUCKET (OVERFLOW_COLOUR * BUCKETS_A_COLOUR)

struct lane_bodies {
    int32_t *speeds, *moves, *unsolved, *pulls, *caps, *frames;
    int32_t *unhindered; // the speeds that the step would end with if there were no contacts
};

static unsigned char *aligned(const struct buffer *buffer) {
    return buffer->data + (LANE_ALIGNMENT - (uintptr_t)buffer->data % LANE_ALIGNMENT) % LANE_ALIGNMENT;
}

static idem_status resize_aligned(idem_world *world, struct buffer *buffer, size_t count, size_t size) {
    return scratch_resize(world, buffer, count + LANE_ALIGNMENT / size + 1, size);
}

// ---- Bodies

// Returns how many there are in the lanes, with the one that stands for all that are still.
static uint32_t give_lanes(idem_world *world) {
    uint32_t count = 1;
    for (size_t i = 0; i < ITEM_COUNT(world->scratch->movers, struct mover); i++) {
        struct mover *mover = &ITEMS(world->scratch->movers, struct mover)[i];
        mover->lane = body_links_at(world, mover->body)->contact_count > 0 ? count++ : 0;
    }
    return count;
}

static idem_status make_lane_bodies(idem_world *world, uint32_t count, struct solver_job *job,
                                    struct lane_bodies *bodies) {
    size_t words = ((size_t)count * BODY_WORDS(world->dimensions) + MAX_LANE_COUNT - 1) / MAX_LANE_COUNT *
                   MAX_LANE_COUNT;
    size_t all_words = 6 * words + (size_t)count * FRAME_WORDS(world->dimensions);
    TRY(resize_aligned(world, &world->scratch->lane_bodies, all_words, sizeof(int32_t)));
    int32_t *base = (int32_t *)(void *)aligned(&world->scratch->lane_bodies);
    memset(base, 0, all_words * sizeof *base);
    *bodies = (struct lane_bodies){.speeds = base,
                                   .moves = base + words,
                                   .unsolved = base + 2 * words,
                                   .pulls = base + 3 * words,
                                   .caps = base + 4 * words,
                                   .unhindered = base + 5 * words,
                                   .frames = base + 6 * words};
    *job = (struct solver_job){.tuning = &world->tuning.solver,
                               .body_words = words,
                               .speeds = bodies->speeds,
                               .moves = bodies->moves,
                               .unsolved = bodies->unsolved,
                               .pulls = bodies->pulls,
                               .caps = bodies->caps,
                               .frames = bodies->frames};
    return IDEM_OK;
}

ALWAYS_INLINE size_t spin_word(int dimensions, int axis) {
    return (size_t)(dimensions == 2 ? axis : 4 + axis);
}

ALWAYS_INLINE void load_word(const struct tuning *tuning, const struct lane_bodies *bodies, size_t word,
                             idem_fx speed, idem_fx gain, idem_fx cap) {
    int32_t start = speed_to_lanes(tuning, speed);
    int32_t pull = gain == 0 ? 0 : speed_to_lanes(tuning, over_time(gain, tuning->substep_share));
    bodies->speeds[word] = bodies->unsolved[word] = start;
    bodies->pulls[word] = pull;
    bodies->caps[word] = speed_to_lanes(tuning, cap);
    bodies->unhindered[word] =
        (int32_t)fx_clamp(start + (int64_t)pull * tuning->solver.substeps, INT32_MIN, INT32_MAX);
}

ALWAYS_INLINE void load_frame(int dimensions, const struct spin_frame *frame, int32_t *words) {
    if (dimensions == 2) {
        words[0] = frame->axes[2].scale;
        return;
    }
    const idem_vec3 *directions[3] = {&frame->directions.x, &frame->directions.y, &frame->directions.z};
    for (int axis = 0; axis < 3; axis++) {
        for (int i = 0; i < 3; i++) {
            words[4 * axis + i] =
                frame->is_world ? (i == axis) << UNIT_BITS
                                : (int32_t)fx_round_shift(vec3_at(*directions[axis], i), 32 - UNIT_BITS);
        }
        words[4 * axis + 3] = frame->axes[axis].scale;
    }
}

ALWAYS_INLINE void load_body(int dimensions, const idem_world *world, const struct mover *mover,
                             const struct lane_bodies *bodies) {
    const struct tuning *tuning = &world->tuning;
    size_t first = (size_t)mover->lane * BODY_WORDS(dimensions);
    unsigned locks = is_dynamic(world, mover->body) ? body_at(world, mover->body)->locks : 0U;
    for (int axis = 0; axis < dimensions; axis++) {
        load_word(tuning, bodies, first + (size_t)axis, vec3_at(mover->velocity, axis),
                  vec3_at(mover->velocity_gain, axis), locks >> axis & 1 ? 0 : tuning->max_speed);
    }
    struct spin_frame frame;
    find_spin_frame(world, mover->body, &frame);
    idem_vec3 spin = into_frame(&frame, mover->spin);
    idem_vec3 gain = vec3_is_zero(mover->spin_gain) ? VEC3_ZERO : into_frame(&frame, mover->spin_gain);
    for (int axis = first_spin_axis(dimensions); axis < 3; axis++) {
        idem_fx gyration = frame.axes[axis].gyration;
        load_word(tuning, bodies, first + spin_word(dimensions, axis), fx_mul(vec3_at(spin, axis), gyration),
                  fx_mul(vec3_at(gain, axis), gyration), fx_mul(frame.axes[axis].max_spin, gyration));
    }
    load_frame(dimensions, &frame, bodies->frames + (size_t)mover->lane * FRAME_WORDS(dimensions));
}

// Only what the contacts changed is taken from the lanes, so a force too weak for them still adds up.
ALWAYS_INLINE void unload_body(int dimensions, const idem_world *world, struct mover *mover,
                               const struct lane_bodies *bodies) {
    const struct tuning *tuning = &world->tuning;
    const struct figure *figure = figure_at(world, mover->body);
    size_t first = (size_t)mover->lane * BODY_WORDS(dimensions);
    idem_fx change[3] = {0, 0, 0};
    idem_fx way[3] = {0, 0, 0};
    for (int axis = 0; axis < dimensions; axis++) {
        size_t word = first + (size_t)axis;
        change[axis] = speed_from_lanes(tuning, (int64_t)bodies->speeds[word] - bodies->unhindered[word]);
        way[axis] = gap_to_distance(tuning, bodies->moves[word]);
    }
    idem_vec3 velocity = vec3_add(vec3_add(mover->velocity, mover->velocity_gain),
                                  (idem_vec3){change[0], change[1], change[2]});
    mover->velocity = limit_speed(tuning, velocity);
    mover->shift = (idem_vec3){way[0], way[1], way[2]};

    struct spin_frame frame;
    find_spin_frame(world, mover->body, &frame);
    change[0] = change[1] = way[0] = way[1] = 0;
    for (int axis = first_spin_axis(dimensions); axis < 3; axis++) {
        size_t word = first + spin_word(dimensions, axis);
        const struct spin_axis *about = &frame.axes[axis];
        change[axis] =
            spin_from_lanes(tuning, figure, about, (int64_t)bodies->speeds[word] - bodies->unhindered[word]);
        way[axis] = over_time(spin_from_lanes(tuning, figure, about, bodies->moves[word]), tuning->gap_time);
    }
    idem_vec3 spin = vec3_add(vec3_add(mover->spin, mover->spin_gain),
                              out_of_frame(&frame, (idem_vec3){change[0], change[1], change[2]}));
    mover->spin = limit_spin(world, mover->body, spin);
    mover->turn = out_of_frame(&frame, (idem_vec3){way[0], way[1], way[2]});
}

static void load_bodies(idem_world *world, const struct lane_bodies *bodies) {
    for (size_t i = 0; i < ITEM_COUNT(world->scratch->movers, struct mover); i++) {
        const struct mover *mover = &ITEMS(world->scratch->movers, struct mover)[i];
        if (mover->lane != 0) {
            world->dimensions == 2 ? load_body(2, world, mover, bodies) : load_body(3, world, mover, bodies);
        }
    }
}

static void unload_bodies(idem_world *world, const struct lane_bodies *bodies) {
    for (size_t i = 0; i < ITEM_COUNT(world->scratch->movers, struct mover); i++) {
        struct mover *mover = &ITEMS(world->scratch->movers, struct mover)[i];
        if (mover->lane != 0 && is_dynamic(world, mover->body)) {
            world->dimensions == 2 ? unload_body(2, world, mover, bodies)
                                   : unload_body(3, world, mover, bodies);
        }
    }
}

// ---- Contacts

ALWAYS_INLINE uint32_t mover_of(const idem_world *world, uint32_t body) {
    return is_awake(world, body) ? ITEMS(world->scratch->mover_of, uint32_t)[body] : NO_INDEX;
}

// Lists the contacts of awake bodies, and counts them by bucket. The kernel is going to write their loads.
static idem_status list_links(idem_world *world, uint32_t counts[BUCKET_COUNT]) {
    struct scratch *scratch = world->scratch;
    struct table *loads = edit_table(world, world->dimensions == 2 ? TABLE_LOADS2 : TABLE_LOADS3);
    FOR_EACH_BIT (pair, table_of(world, CACHE_ACTIVE_PAIRS)) {
        FOR_EACH_CONTACT (contact, world, pair) {
            const struct coupling *coupling = coupling_at(world, contact);
            struct link link = {contact,
                                coupling->bucket,
                                {mover_of(world, coupling->bodies[0]), mover_of(world, coupling->bodies[1])}};
            if (link.movers[0] != NO_INDEX || link.movers[1] != NO_INDEX) {
                TRY(scratch_append(world, &scratch->links, &link, sizeof link));
                table_stamp(loads, contact);
                counts[link.bucket]++;
            }
        }
    }
    return IDEM_OK;
}

// Turns the counts into each bucket's first seat. A colour begins a batch, and an overflowing contact fills
// one. Returns the number of seats.
static size_t plan_seats(uint32_t counts[BUCKET_COUNT], uint32_t lane_count) {
    size_t seats = 0;
    size_t overflowing = 0;
    for (uint32_t bucket = 0; bucket < BUCKET_COUNT; bucket++) {
        uint32_t count = counts[bucket];
        if (bucket % BUCKETS_A_COLOUR == 0) {
            seats = (seats + lane_count - 1) & ~(size_t)(lane_count - 1);
        }
        counts[bucket] = (uint32_t)seats;
        *(bucket < FIRST_OVERFLOW_BUCKET ? &seats : &overflowing) += count;
    }
    return seats + overflowing * lane_count;
}

ALWAYS_INLINE struct solver_seat seat_of(const struct scratch *scratch, const struct link *link) {
    const struct mover *movers = ITEMS(scratch->movers, struct mover);
    return (struct solver_seat){link->contact,
                                {link->movers[0] == NO_INDEX ? 0 : movers[link->movers[0]].lane,
                                 link->movers[1] == NO_INDEX ? 0 : movers[link->movers[1]].lane}};
}

static void fill_batch(struct solver_seat *seats, size_t end, uint32_t lane_count) {
    for (; (end & (lane_count - 1)) != 0; end++) {
        seats[end] = seats[end - 1];
    }
}

// Within a colour the order changes nothing. Overflowing contacts are solved one by one, by their keys.
static idem_status seat_links(idem_world *world, uint32_t next[BUCKET_COUNT]) {
    struct scratch *scratch = world->scratch;
    uint32_t lane_count = world->kernels->lane_count;
    const struct link *links = ITEMS(scratch->links, struct link);
    struct solver_seat *seats = ITEMS(scratch->seats, struct solver_seat);
    scratch->overflow.size = 0;
    for (uint32_t i = 0; i < ITEM_COUNT(scratch->links, struct link); i++) {
        if (links[i].bucket < FIRST_OVERFLOW_BUCKET) {
            seats[next[links[i].bucket]++] = seat_of(scratch, &links[i]);
        } else {
            TRY(append_keyed(world, &scratch->overflow, contact_key(world, links[i].contact), i));
        }
    }
    for (uint32_t colour = 0; colour < OVERFLOW_COLOUR; colour++) {
        fill_batch(seats, next[bucket_of(colour, BUCKETS_A_COLOUR)], lane_count);
    }
    size_t overflowing = sort_buffer(&scratch->overflow);
    for (size_t i = 0; i < overflowing; i++) {
        size_t seat = next[FIRST_OVERFLOW_BUCKET] + i * lane_count;
        seats[seat] = seat_of(scratch, &links[ITEMS(scratch->overflow, struct keyed)[i].item]);
        fill_batch(seats, seat + 1, lane_count);
    }
    return IDEM_OK;
}

static idem_status make_batches(idem_world *world, struct solver_job *job) {
    struct scratch *scratch = world->scratch;
    uint32_t buckets[BUCKET_COUNT] = {0};
    TRY(list_links(world, buckets));
    size_t seat_count = plan_seats(buckets, world->kernels->lane_count);
    job->batch_count = seat_count / world->kernels->lane_count;
    TRY(scratch_resize(world, &scratch->seats, seat_count, sizeof(struct solver_seat)));
    TRY(scratch_resize(world, &scratch->notable, seat_count, sizeof(uint32_t)));
    TRY(resize_aligned(world, &scratch->batches, job->batch_count, world->kernels->batch_size));
    TRY(seat_links(world, buckets));
    bool is_flat = world->dimensions == 2;
    job->seats = ITEMS(scratch->seats, struct solver_seat);
    job->batches = aligned(&scratch->batches);
    job->notable = ITEMS(scratch->notable, uint32_t);
    job->couplings = (const void *)table_of(world, CACHE_COUPLINGS)->records;
    job->patches = (const void *)table_of(world, is_flat ? TABLE_PATCHES2 : TABLE_PATCHES3)->records;
    job->loads = (void *)table_of(world, is_flat ? TABLE_LOADS2 : TABLE_LOADS3)->records;
    return IDEM_OK;
}

idem_status idm_solve_contacts(idem_world *world) {
    uint32_t body_count = give_lanes(world);
    if (body_count == 1) {
        return IDEM_OK;
    }
    struct solver_job job;
    struct lane_bodies bodies;
    TRY(make_lane_bodies(world, body_count, &job, &bodies));
    TRY(make_batches(world, &job));
    load_bodies(world, &bodies);
    world->kernels->solve(&job);
    unload_bodies(world, &bodies);
    world->scratch->notable.size = job.notable_count * sizeof(uint32_t);
    return IDEM_OK;
}
