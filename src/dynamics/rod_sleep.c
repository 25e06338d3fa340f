// Keeps a rod and the bodies that it is tied to or near awake or asleep together.
#include "dynamics/pairs.h"
#include "dynamics/rod_solver.h"
#include "dynamics/sleep.h"
#include "dynamics/step.h"

static bool touches_box(const idem_world *world, const struct rod *rod, const struct grid_box *box) {
    for (uint32_t point = rod->first; point + 1 < rod->first + rod->count; point++) {
        struct grid_box own =
            box_between(world, rod_point_at(world, point)->position, rod_point_at(world, point + 1)->position,
                        rod->spec.radius + world->tuning.margin);
        if (grid_boxes_overlap(&own, box)) {
            return true;
        }
    }
    return false;
}

// Lists the bodies that a rod is tied to, and those of these kinds that it is near. Some may come twice.
static idem_status find_neighbours(idem_world *world, idem_fx stride, const struct rod *rod, int kinds) {
    struct buffer *bodies = &world->scratch->rod_neighbours;
    struct lookout lookout = {world, stride, &rod->spec.filter, &world->scratch->obstacles};
    bodies->size = 0;
    TRY(idm_look_out(&lookout, &rod->box, kinds));
    FOR_EACH_FOUND(found, *lookout.found) {
        struct grid_box box = idm_swept_box(world, (uint32_t)found->item);
        if (touches_box(world, rod, &box)) {
            TRY(append_keyed(world, bodies, 0, form_at(world, (uint32_t)found->item)->body));
        }
    }
    FOR_EACH_ROD_POINT(point, rod) {
        if (tied_body(world, point) != NO_INDEX) {
            TRY(append_keyed(world, bodies, 0, tied_body(world, point)));
        }
    }
    return IDEM_OK;
}

// An awake body keeps a rod awake, and an awake rod all its neighbours.
static idem_status stir(idem_world *world, idem_fx *stride, uint32_t index, bool *is_stirred,
                        bool *has_woken) {
    const struct rod *rod = rod_at(world, index);
    const struct buffer *neighbours = &world->scratch->rod_neighbours;
    *is_stirred = is_restless(world, rod);
    if (!*is_stirred && *stride >= 0) {
        TRY(find_neighbours(world, *stride, rod, AWAKE_OBSTACLES));
        FOR_EACH_FOUND(found, *neighbours) {
            *is_stirred |= is_awake(world, (uint32_t)found->item);
        }
    }
    if (*is_stirred) {
        TRY(find_neighbours(world, *stride, rod, RESTING_OBSTACLES));
        FOR_EACH_FOUND(found, *neighbours) {
            uint32_t body = (uint32_t)found->item;
            if (is_dynamic(world, body) && !is_awake(world, body)) {
                idm_wake_island(world, body);
                *stride = fx_max(*stride, 0);
                *has_woken = true;
            }
        }
    }
    return IDEM_OK;
}

idem_status idm_wake_rods(idem_world *world) {
    struct buffer *marks = &world->scratch->stirred_rods;
    TRY(scratch_resize(world, marks, table_of(world, TABLE_RODS)->count, sizeof(bool)));
    bool *is_stirred = memset(marks->data, 0, marks->size);
    idem_fx stride = idm_longest_stride(world);
    for (bool has_woken = true; has_woken;) {
        has_woken = false;
        FOR_EACH_ROD(rod, world) {
            TRY(is_stirred[rod] ? IDEM_OK : stir(world, &stride, rod, &is_stirred[rod], &has_woken));
        }
    }
    FOR_EACH_ROD(rod, world) {
        if (rod_at(world, rod)->awake == is_stirred[rod]) {
            continue;
        }
        edit_rod(world, rod)->awake = is_stirred[rod];
        FOR_EACH_ROD_POINT(point, rod_at(world, rod)) {
            edit_rod_point(world, point)->velocity = VEC3_ZERO;
        }
    }
    return IDEM_OK;
}

idem_status idm_link_rod_neighbours(const struct rod_job *job, const struct rod *rod, idem_fx *mass) {
    idem_world *world = job->world;
    uint32_t first = NO_INDEX;
    TRY(find_neighbours(world, job->lookout.stride, rod, AWAKE_OBSTACLES));
    FOR_EACH_FOUND(found, world->scratch->rod_neighbours) {
        uint32_t body = (uint32_t)found->item;
        uint32_t mover = mover_of(world, body);
        if (mover != NO_INDEX) {
            first = first == NO_INDEX ? mover : first;
            mover_at(world, mover)->is_driven |= is_restless(world, rod);
            *mass = fx_add_sat(*mass, dynamic_mass(world, body));
            TRY(scratch_append(world, &world->scratch->rod_links, &(struct link){.movers = {first, mover}},
                               sizeof(struct link)));
        }
    }
    return IDEM_OK;
}
