// Seats the awake contacts in batches, and runs the kernel on them.
#include "dynamics/solver.h"

#include "dynamics/pairs.h"
#include "dynamics/step.h"

#define BUCKET_COUNT (COLOUR_COUNT * BUCKETS_A_COLOUR)
#define FIRST_OVERFLOW_BUCKET (OVERFLOW_COLOUR * BUCKETS_A_COLOUR)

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

idem_status idm_solve(idem_world *world) {
    TRY(idm_list_joints(world));
    uint32_t jointed_count;
    uint32_t body_count = idm_give_lanes(world, &jointed_count);
    if (body_count == 1) {
        return IDEM_OK;
    }
    struct solver_job job;
    struct lane_bodies bodies;
    TRY(idm_make_lane_bodies(world, body_count, jointed_count, &job, &bodies));
    TRY(make_batches(world, &job));
    TRY(idm_seat_joints(world, &job));
    idm_load_bodies(world, &bodies);
    world->kernels->solve(&job);
    idm_unseat_joints(world, &job);
    idm_unload_bodies(world, &bodies);
    world->scratch->notable.size = job.notable_count * sizeof(uint32_t);
    return IDEM_OK;
}
