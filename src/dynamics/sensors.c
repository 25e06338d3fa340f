// Finds which shapes are in sensors at the end of a step.
#include "dynamics/approach.h"
#include "dynamics/events.h"
#include "dynamics/host_limits.h"
#include "dynamics/pairs.h"
#include "dynamics/scratch.h"
#include "dynamics/step.h"

// A shape that went through a sensor within the step is in it until the next, however far past it is.
static idem_status mark_crossings(idem_world *world) {
    struct buffer *crossed = &world->scratch->crossed;
    size_t count = sort_buffer(crossed);
    for (size_t i = 0; i < count; i++) {
        uint32_t sensor = (uint32_t)ITEMS(*crossed, struct keyed)[i].key;
        uint32_t shape = (uint32_t)ITEMS(*crossed, struct keyed)[i].item;
        if (shape_links_at(world, shape)->leaf == NO_INDEX ||
            shape_links_at(world, sensor)->leaf == NO_INDEX) {
            continue;
        }
        TRY(require_time(world));
        uint32_t pair = idm_pair_find(world, shape, sensor);
        if (pair == NO_INDEX) {
            TRY(idm_pair_create(world, sensor, shape, &pair));
            edit_pair(world, pair)->flags |= PAIR_OVER;
        }
        edit_pair(world, pair)->flags |= PAIR_INSIDE;
        make_pair_stale(world, pair);
    }
    return IDEM_OK;
}

// Returns whether they overlap, and sets how far they must move for that to change, as far as is known.
static bool measure_overlap(const idem_world *world, const struct pair *pair, idem_fx *allowance) {
    const struct geometry *visitor = &form_at(world, pair->shapes[1])->geometry;
    struct pose sensor_pose = shape_pose(world, pair->shapes[0]);
    struct pose visitor_pose = shape_pose(world, pair->shapes[1]);
    struct pose relative = pose_relative(world->dimensions, &visitor_pose, &sensor_pose);
    const struct geometry *sensor = &form_at(world, pair->shapes[0])->geometry;
    if (geometry_is_compound(visitor)) {
        *allowance = 0;
        return idm_overlaps_compound(world, visitor, sensor, &relative);
    }
    struct nearness nearest = {0};
    bool overlaps = idm_find_nearest(world, visitor, sensor, &relative, 0, &nearest);
    *allowance = fx_abs(nearest.separation.distance) - world->tuning.slop / 8;
    return overlaps;
}

static idem_status sense(idem_world *world, uint32_t index, const struct stance *stance) {
    const struct pair *pair = pair_at(world, index);
    if ((pair->flags & PAIR_INSIDE) == 0) {
        idem_fx allowance = 0;
        bool overlaps = (pair->flags & PAIR_OVER) == 0 && measure_overlap(world, pair, &allowance);
        set_up_to_date(world, index, stance, allowance);
        if (overlaps == ((pair->flags & PAIR_TOUCHING) != 0) && (pair->flags & PAIR_OVER) == 0) {
            return IDEM_OK;
        }
        edit_pair(world, index)->flags |= overlaps ? PAIR_INSIDE : 0U;
    }
    return append_keyed(world, &world->scratch->changed_pairs, pair_key(world, index), index);
}

static bool is_inside(const idem_world *world, uint32_t pair) {
    return (pair_at(world, pair)->flags & PAIR_INSIDE) != 0;
}

idem_status idm_update_sensors(idem_world *world) {
    TRY(mark_crossings(world));
    FOR_EACH_BIT (pair, table_of(world, CACHE_ACTIVE_SENSORS)) {
        const uint32_t *bodies = pair_links_at(world, pair)->bodies;
        struct stance stance = stance_of(world, bodies);
        if (!is_awake(world, bodies[0]) && !is_awake(world, bodies[1]) &&
            (pair_at(world, pair)->flags & PAIR_STALE) == 0) {
            bitset_put(edit_table(world, CACHE_ACTIVE_SENSORS), pair, false);
        } else if (is_out_of_date(pair_at(world, pair), &stance)) {
            TRY(require_time(world));
            TRY(sense(world, pair, &stance));
        }
    }
    bool has_changes = world->scratch->changed_pairs.size > 0;
    TRY(idm_settle_changed_pairs(world, is_inside));
    if (has_changes) {
        FOR_EACH_BIT (pair, table_of(world, CACHE_ACTIVE_SENSORS)) {
            if (is_inside(world, pair)) {
                edit_pair(world, pair)->flags &= ~(uint32_t)PAIR_INSIDE;
            }
        }
    }
    return IDEM_OK;
}
