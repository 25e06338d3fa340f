// Sensors that a fast character goes right through in one move: the next step reports them all the same.
#include "character/records.h"
#include "dynamics/approach.h"
#include "dynamics/broad_phase.h"
#include "dynamics/pairs.h"

struct crossing_search {
    idem_world *world;
    uint32_t shape;
    struct passage passage;
    idem_status status;
};

// One that it starts in is no news.
static bool consider_sensor(void *context, uint32_t sensor) {
    struct crossing_search *search = context;
    idem_world *world = search->world;
    const struct form *form = form_at(world, sensor);
    if (!form->sensor || !idm_may_pair(world, search->shape, sensor)) {
        return true;
    }
    struct pose pose = shape_pose(world, sensor);
    struct passage passage = idm_passage_seen_from(world, &pose, search->passage);
    struct approach approach = {.goal = -world->tuning.slop / 4,
                                .tolerance = world->tuning.slop / 8,
                                .limit = FX_ONE,
                                .separation = idm_separation_at(world, &form->geometry, &passage, 0)};
    if (approach.separation.distance > 0 &&
        idm_approach(world, &form->geometry, &passage, &approach) == APPROACH_MEETS) {
        search->status = append_keyed(world, character_buffer(world, BUFFER_SENSORS), sensor, sensor);
    }
    return search->status == IDEM_OK;
}

idem_status idm_find_crossings(idem_world *world, uint32_t body, idem_vec3 from, idem_vec3 to) {
    uint32_t shape = shape_of_character(world, body);
    struct crossing_search search = {
        world,
        shape,
        {form_at(world, shape), body_pose(world, body), vec3_sub(to, from), VEC3_ZERO, 0},
        IDEM_OK};
    search.passage.start.position = from;
    struct bounds bounds = bounds_swept(
        world->geometry->bounds(&search.passage.form->geometry, &search.passage.start), search.passage.shift);
    struct grid_box box = grid_box_round(world, &bounds, 0);
    for (int tree = CACHE_STATIC_TREE; tree <= CACHE_MOVING_TREE && search.status == IDEM_OK; tree++) {
        idm_tree_query(table_of(world, tree), &box, consider_sensor, &search);
    }
    return search.status;
}

void idm_keep_crossings(idem_world *world, uint32_t body) {
    struct buffer *sensors = character_buffer(world, BUFFER_SENSORS);
    struct table *crossings = edit_table(world, TABLE_CROSSINGS);
    size_t count = sort_buffer(sensors);
    for (size_t i = 0; i < count; i++) {
        struct sensor_crossing *crossing = idm_insert_records(crossings, crossings->count, 1);
        crossing->sensor = shape_handle(world, (uint32_t)ITEMS(*sensors, struct keyed)[i].item);
        crossing->visitor = shape_handle(world, shape_of_character(world, body));
    }
}

static bool is_in_world(const idem_world *world, idem_shape shape) {
    return idem_shape_exists(world, shape) && shape_links_at(world, shape.index)->leaf != NO_INDEX;
}

// Commands may have changed anything since the move.
idem_status idm_hand_over_crossings(idem_world *world) {
    struct table *crossings = edit_table(world, TABLE_CROSSINGS);
    if (crossings->count == 0) {
        return IDEM_OK;
    }
    for (uint32_t i = 0; i < crossings->count; i++) {
        const struct sensor_crossing *crossing = crossing_at(world, i);
        uint32_t sensor = crossing->sensor.index;
        if (is_in_world(world, crossing->sensor) && is_in_world(world, crossing->visitor) &&
            form_at(world, sensor)->sensor && idm_may_pair(world, sensor, crossing->visitor.index)) {
            TRY(append_keyed(world, &world->scratch->crossed, sensor, crossing->visitor.index));
        }
    }
    idm_table_set_count(crossings, 0);
    return IDEM_OK;
}
