// Overlaps and nearest points.
#include "dynamics/approach.h"
#include "dynamics/broad_phase.h"
#include "dynamics/query.h"

#define MAX_WITHIN FX_INT(1 << 29) // units

bool idm_hit_nearest(const idem_world *world, uint32_t shape, const struct geometry *convex,
                     const struct pose *pose, idem_fx within, idem_hit *hit) {
    struct pose frame = shape_pose(world, shape);
    struct pose relative = pose_relative(world->dimensions, &frame, pose);
    struct nearness nearest;
    if (!idm_find_nearest(world, &form_at(world, shape)->geometry, convex, &relative, within, &nearest)) {
        return false;
    }
    *hit = idm_hit_on(world, shape, &frame, nearest.separation.point, nearest.separation.normal,
                      nearest.feature);
    hit->distance = nearest.separation.distance;
    return true;
}

struct probe {
    struct search *search;
    const struct geometry *geometry;
    struct pose pose;
    idem_fx within;
    bool needs_inside; // so it passes over compounds other than terrain
};

static bool probe_shape(void *context, uint32_t shape) {
    struct probe *probe = context;
    const idem_world *world = probe->search->world;
    const struct geometry *geometry = &form_at(world, shape)->geometry;
    idem_hit hit;
    if (idm_search_sees(probe->search, shape) &&
        !(probe->needs_inside && geometry_is_compound(geometry) && !geometry_is_terrain(geometry)) &&
        idm_hit_nearest(world, shape, probe->geometry, &probe->pose, probe->within, &hit)) {
        idm_search_add(probe->search, &hit);
        if (!probe->search->wants_all) {
            probe->within = fx_min(probe->within, fx_max(hit.distance, 0) + world->tuning.slop);
        }
    }
    return true;
}

static void run_probe(struct probe *probe) {
    const idem_world *world = probe->search->world;
    probe->search->order = probe->search->wants_all ? HITS_BY_SHAPE : HITS_BY_DISTANCE;
    struct bounds bounds = world->geometry->bounds(probe->geometry, &probe->pose);
    for (int tree = CACHE_STATIC_TREE; tree <= CACHE_MOVING_TREE; tree++) {
        struct grid_box box = grid_box_round(world, &bounds, probe->within);
        idm_tree_query(table_of(world, tree), &box, probe_shape, probe);
    }
}

idem_status idm_find_overlaps(struct search *search, const idem_geometry *geometry,
                              const struct placement *placement, idem_error *error) {
    struct form form;
    TRY(idm_query_form(search->world, geometry, placement, &form, error));
    run_probe(&(struct probe){search, &form.geometry, pose_of_placement(search->world->dimensions, placement),
                              0, false});
    return IDEM_OK;
}

idem_status idm_find_near_point(struct search *search, idem_vec3 point, idem_fx within, idem_error *error) {
    TRY(idm_check_query_point(search->world, point, "point", error));
    TRY(idm_require_range(within, 0, IDEM_FX_MAX, "within", error));
    struct probe probe = {search, &(struct geometry){.kind = IDEM_BALL},
                          pose_of_point(search->world->dimensions, point), fx_min(within, MAX_WITHIN),
                          search->wants_all};
    run_probe(&probe);
    return IDEM_OK;
}
