// Numbers the solver's bodies.
#include "core/scramble.h"
#include "dynamics/solver.h"

#define SAMPLE_COUNT 128

// Slabs across the axis along which the movers are spread widest, with about as many in each.
struct regions {
    uint32_t count;
    int axis;
    idem_fx bounds[MAX_REGIONS - 1];
};

static struct regions find_regions(const idem_world *world, const uint32_t *bodies, size_t count) {
    struct regions regions = {.count = count == 0 ? 1 : region_count(world)};
    if (regions.count == 1) {
        return regions;
    }
    idem_vec3 samples[SAMPLE_COUNT];
    idem_vec3 low = body_pose(world, bodies[0]).position;
    idem_vec3 high = low;
    for (size_t i = 0; i < SAMPLE_COUNT; i++) {
        samples[i] = body_pose(world, bodies[scramble(i, 0) % count]).position;
        low = vec3_min(low, samples[i]);
        high = vec3_max(high, samples[i]);
    }
    idem_vec3 spread = vec3_sub(high, low);
    regions.axis = spread.x == vec3_largest(spread) ? 0 : spread.y == vec3_largest(spread) ? 1 : 2;
    struct keyed order[SAMPLE_COUNT];
    for (size_t i = 0; i < SAMPLE_COUNT; i++) {
        order[i] = (struct keyed){(uint64_t)vec3_at(vec3_sub(samples[i], low), regions.axis), i};
    }
    idm_sort_keyed(order, SAMPLE_COUNT);
    for (uint32_t i = 1; i < regions.count; i++) {
        regions.bounds[i - 1] = vec3_at(samples[order[i * SAMPLE_COUNT / regions.count].item], regions.axis);
    }
    return regions;
}

static uint32_t region_of(const idem_world *world, const struct regions *regions, uint32_t body) {
    uint32_t region = 0;
    for (uint32_t i = 0; i + 1 < regions->count; i++) {
        region += vec3_at(body_pose(world, body).position, regions->axis) >= regions->bounds[i];
    }
    return region;
}

// Each gets its group in place of its lane: 0 if it has no rows, then the jointed by region, then the rest.
static idem_status group_movers(idem_world *world, const void *context, uint32_t first, uint32_t end) {
    const struct scratch *scratch = world->scratch;
    for (uint32_t i = first; i < end; i++) {
        uint32_t body = ITEMS(scratch->moving, uint32_t)[i];
        uint32_t region = region_of(world, context, body);
        bool is_jointed =
            scratch->joint_links.size > 0 && ITEMS(scratch->movers, struct mover)[i].joint_colours != 0;
        uint32_t group = is_jointed                                      ? 1 + region
                         : body_links_at(world, body)->contact_count > 0 ? 1 + MAX_REGIONS + region
                                                                         : 0;
        ITEMS(scratch->berths, struct berth)[i] = (struct berth){group, region};
    }
    return IDEM_OK;
}

idem_status idm_give_berths(idem_world *world, struct solver_job *job) {
    struct scratch *scratch = world->scratch;
    uint32_t count = (uint32_t)ITEM_COUNT(scratch->moving, uint32_t);
    TRY(scratch_resize(world, &scratch->berths, count, sizeof(struct berth)));
    TRY(scratch_resize(world, &scratch->lane_movers, count + 1, sizeof(uint32_t)));
    struct regions regions = find_regions(world, ITEMS(scratch->moving, uint32_t), count);
    TRY(share_loop(world, count, 4 * MOVER_GRAIN, group_movers, &regions));

    struct berth *berths = ITEMS(scratch->berths, struct berth);
    uint32_t next[2 * MAX_REGIONS + 1] = {0};
    for (uint32_t i = 0; i < count; i++) {
        next[berths[i].lane]++;
    }
    job->body_count = 1;
    for (size_t group = 1; group < COUNT_OF(next); group++) {
        uint32_t size = next[group];
        next[group] = job->body_count;
        job->body_count += size;
    }
    job->jointed_count = next[1 + MAX_REGIONS] - 1;
    for (uint32_t i = 0; i < count; i++) {
        berths[i].lane = berths[i].lane == 0 ? 0 : next[berths[i].lane]++;
        ITEMS(scratch->lane_movers, uint32_t)[berths[i].lane] = i;
    }
    return IDEM_OK;
}
