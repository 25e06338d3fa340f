// Seats the awake contacts in batches, and runs the kernel on them and on the joints.
#include "dynamics/solver.h"

#include "dynamics/impacts.h"
#include "dynamics/pairs.h"

// A link's bucket is by colour, region and number of points.
struct seating {
    uint32_t buckets_a_colour;
    uint32_t next[COLOUR_COUNT * MAX_REGIONS * BUCKETS_A_COLOUR]; // at first, each bucket's size
};

// Lists the contacts of awake bodies. The kernel is going to write their loads.
static idem_status list_links(idem_world *world, const void *context, uint32_t first, uint32_t end) {
    uint32_t buckets_a_colour = ((const struct seating *)context)->buckets_a_colour;
    const struct berth *berths = ITEMS(world->scratch->berths, struct berth);
    struct table *loads = edit_table(world, world->dimensions == 2 ? TABLE_LOADS2 : TABLE_LOADS3);
    FOR_EACH_BIT_IN_WORDS (pair, table_of(world, CACHE_ACTIVE_PAIRS), first, end) {
        FOR_EACH_CONTACT (contact, world, pair) {
            const struct coupling *coupling = coupling_at(world, contact);
            uint32_t a = mover_of(world, coupling->bodies[0]);
            uint32_t b = mover_of(world, coupling->bodies[1]);
            if (a != NO_INDEX || b != NO_INDEX) {
                uint32_t bucket = coupling->bucket / BUCKETS_A_COLOUR * buckets_a_colour +
                                  berths[a == NO_INDEX ? b : a].region * BUCKETS_A_COLOUR +
                                  coupling->bucket % BUCKETS_A_COLOUR;
                TRY(scratch_append(world, &world->scratch->links, &(struct link){contact, bucket, {a, b}},
                                   sizeof(struct link)));
                table_stamp(loads, contact);
            }
        }
    }
    return IDEM_OK;
}

// Finds each bucket's first seat. A colour begins a batch, and an overflowing contact fills one.
static void plan_seats(const idem_world *world, struct seating *seating, struct solver_job *job) {
    const struct buffer *links = &world->scratch->links;
    memset(seating->next, 0, (size_t)COLOUR_COUNT * seating->buckets_a_colour * sizeof *seating->next);
    for (size_t i = 0; i < ITEM_COUNT(*links, struct link); i++) {
        seating->next[ITEMS(*links, struct link)[i].bucket]++;
    }
    uint32_t lane_count = world->kernels->lane_count;
    uint32_t batches = 0;
    uint32_t *bucket = seating->next;
    for (uint32_t colour = 0; colour < COLOUR_COUNT; colour++) {
        job->colour_starts[colour] = batches;
        uint32_t seats = 0;
        for (uint32_t i = 0; i < seating->buckets_a_colour; i++, bucket++) {
            uint32_t size = *bucket;
            *bucket = batches * lane_count + seats;
            seats += size;
        }
        batches += colour == OVERFLOW_COLOUR || seats == 0 ? seats : (seats + lane_count - 1) / lane_count;
    }
    job->batch_count = job->colour_starts[COLOUR_COUNT] = batches;
}

ALWAYS_INLINE struct solver_seat seat_of(const idem_world *world, const struct link *link) {
    return (struct solver_seat){
        link->index, {lane_of_mover(world, link->movers[0]), lane_of_mover(world, link->movers[1])}};
}

static void fill_batch(struct solver_seat *seats, size_t end, uint32_t lane_count) {
    for (; (end & (lane_count - 1)) != 0; end++) {
        seats[end] = seats[end - 1];
    }
}

// Within a colour the order changes nothing. Overflowing contacts are solved one by one, by their keys.
static idem_status seat_links(idem_world *world, struct seating *seating, const struct solver_job *job) {
    struct scratch *scratch = world->scratch;
    uint32_t lane_count = world->kernels->lane_count;
    const struct link *links = ITEMS(scratch->links, struct link);
    struct solver_seat *seats = ITEMS(scratch->seats, struct solver_seat);
    uint32_t first_overflowing = OVERFLOW_COLOUR * seating->buckets_a_colour;
    scratch->overflow.size = 0;
    for (uint32_t i = 0; i < ITEM_COUNT(scratch->links, struct link); i++) {
        if (links[i].bucket < first_overflowing) {
            seats[seating->next[links[i].bucket]++] = seat_of(world, &links[i]);
        } else {
            TRY(append_keyed(world, &scratch->overflow, contact_key(world, links[i].index), i));
        }
    }
    for (uint32_t colour = 0; colour < OVERFLOW_COLOUR; colour++) {
        fill_batch(seats, seating->next[(colour + 1) * seating->buckets_a_colour - 1], lane_count);
    }
    size_t overflowing = sort_buffer(&scratch->overflow);
    for (size_t i = 0; i < overflowing; i++) {
        size_t seat = (job->colour_starts[OVERFLOW_COLOUR] + i) * lane_count;
        seats[seat] = seat_of(world, &links[ITEMS(scratch->overflow, struct keyed)[i].item]);
        fill_batch(seats, seat + 1, lane_count);
    }
    return IDEM_OK;
}

static idem_status make_batches(idem_world *world, struct solver_job *job) {
    struct scratch *scratch = world->scratch;
    struct seating seating;
    seating.buckets_a_colour = region_count(world) * BUCKETS_A_COLOUR;
    TRY(share_loop(world, table_of(world, CACHE_ACTIVE_PAIRS)->count, 8, list_links, &seating));
    plan_seats(world, &seating, job);
    size_t seat_count = job->batch_count * world->kernels->lane_count;
    TRY(scratch_resize(world, &scratch->seats, seat_count, sizeof(struct solver_seat)));
    TRY(scratch_resize(world, &scratch->notable, seat_count + job->batch_count, sizeof(uint32_t)));
    TRY(resize_aligned(world, &scratch->batches, job->batch_count, world->kernels->batch_size));
    TRY(seat_links(world, &seating, job));
    bool is_flat = world->dimensions == 2;
    job->seats = ITEMS(scratch->seats, struct solver_seat);
    job->batches = aligned(&scratch->batches);
    job->notable = ITEMS(scratch->notable, uint32_t) + seat_count;
    job->couplings = (const void *)table_of(world, CACHE_COUPLINGS)->records;
    job->patches = (const void *)table_of(world, is_flat ? TABLE_PATCHES2 : TABLE_PATCHES3)->records;
    job->loads = (void *)table_of(world, is_flat ? TABLE_LOADS2 : TABLE_LOADS3)->records;
    return IDEM_OK;
}

static void list_notable(idem_world *world, const struct solver_job *job) {
    uint32_t *contacts = ITEMS(world->scratch->notable, uint32_t);
    size_t count = 0;
    for (size_t batch = 0; batch < job->batch_count; batch++) {
        for (uint32_t lanes = job->notable[batch]; lanes != 0; lanes &= lanes - 1) {
            contacts[count++] = job->seats[batch * world->kernels->lane_count + lowest_bit(lanes)].contact;
        }
    }
    world->scratch->notable.size = count * sizeof *contacts;
}

idem_status idm_solve(idem_world *world) {
    struct solver_job job = {
        .tuning = &world->tuning.solver, .crew = world->crew, .grain = idm_grain(world, 64)};
    TRY(idm_list_joints(world));
    TRY(idm_give_berths(world, &job));
    if (job.body_count == 1) {
        return IDEM_OK;
    }
    struct lane_bodies bodies;
    TRY(make_batches(world, &job));
    TRY(idm_seat_joints(world, &job));
    TRY(idm_load_bodies(world, &job, &bodies));
    world->kernels->prepare(&job);
    list_notable(world, &job);
    TRY(idm_resolve_impacts(world, &job));
    world->kernels->prepare_joints(&job);
    idm_spare_held_bodies(&bodies);
    world->kernels->solve(&job);
    idm_unseat_joints(world, &job);
    idm_unload_bodies(world, &job, &bodies);
    list_notable(world, &job);
    return idm_record_impacts(world);
}
