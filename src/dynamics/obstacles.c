// Finds the shapes that are in the way of rods and particles.
#include "dynamics/obstacles.h"

#include "dynamics/host_limits.h"
#include "dynamics/pairs.h"
#include "dynamics/particles.h"
#include "dynamics/rods.h"
#include "terrain/meeting.h"

#define WAY_UP_MARGINS 4 // how far below its radius a ball still comes out of terrain

static idem_vec3 stride_of(const idem_world *world, uint32_t body) {
    struct motion motion = read_motion(world, body);
    idem_vec3 shift = vec3_during(motion.velocity, world->tuning.tick_time);
    idem_fx turn = over_time(fx_abs(motion.spin.x) + fx_abs(motion.spin.y) + fx_abs(motion.spin.z),
                             world->tuning.tick_time);
    idem_fx rim = fx_mul(fx_min(turn, FX_INT(2)), figure_at(world, body)->reach);
    return (idem_vec3){fx_abs(shift.x) + rim, fx_abs(shift.y) + rim, fx_abs(shift.z) + rim};
}

idem_fx idm_longest_stride(const idem_world *world) {
    idem_fx longest = -1;
    FOR_EACH_BIT (body, table_of(world, CACHE_AWAKE_BODIES)) {
        longest = fx_max(longest, vec3_largest(stride_of(world, body)));
    }
    return longest;
}

static struct grid_box grown(const idem_world *world, struct grid_box box, idem_vec3 padding) {
    for (int axis = 0; axis < world->dimensions; axis++) {
        int64_t cells = (vec3_at(padding, axis) >> grid_shift(world)) + 1;
        box.low[axis] = (int32_t)fx_clamp(box.low[axis] - cells, -MAX_GRID, MAX_GRID);
        box.high[axis] = (int32_t)fx_clamp(box.high[axis] + cells, -MAX_GRID, MAX_GRID);
    }
    return box;
}

struct grid_box idm_swept_box(const idem_world *world, uint32_t shape) {
    uint32_t body = form_at(world, shape)->body;
    return is_awake(world, body) ? grown(world, *fat_box_at(world, shape), stride_of(world, body))
                                 : *fat_box_at(world, shape);
}

struct sighting {
    const struct lookout *lookout;
    const struct grid_box *box;
    int kinds;
    idem_status status;
};

static bool sight(void *context, uint32_t shape) {
    struct sighting *sighting = context;
    const struct lookout *lookout = sighting->lookout;
    idem_world *world = lookout->world;
    const struct form *form = form_at(world, shape);
    int kind = is_static(world, form->body)  ? STATIC_OBSTACLES
               : is_awake(world, form->body) ? AWAKE_OBSTACLES
                                             : RESTING_OBSTACLES;
    if (form->sensor || (kind & sighting->kinds) == 0 ||
        (lookout->filter && !filters_meet(lookout->filter, &shape_at(world, shape)->spec.filter))) {
        return true;
    }
    struct grid_box swept = idm_swept_box(world, shape);
    if (grid_boxes_overlap(&swept, sighting->box)) {
        sighting->status = append_keyed(world, lookout->found, shape, shape);
    }
    return sighting->status == IDEM_OK;
}

idem_status idm_look_out(const struct lookout *lookout, const struct grid_box *box, int kinds) {
    TRY(require_time(lookout->world));
    const idem_world *world = lookout->world;
    struct sighting sighting = {lookout, box, kinds, IDEM_OK};
    lookout->found->size = 0;
    if (kinds & STATIC_OBSTACLES) {
        idm_tree_query(table_of(world, CACHE_STATIC_TREE), box, sight, &sighting);
        TRY(sighting.status);
    }
    if ((kinds & RESTING_OBSTACLES) || ((kinds & AWAKE_OBSTACLES) && lookout->stride >= 0)) {
        idem_fx stride = fx_max(lookout->stride, 0);
        struct grid_box wide_box = grown(world, *box, (idem_vec3){stride, stride, stride});
        idm_tree_query(table_of(world, CACHE_MOVING_TREE), &wide_box, sight, &sighting);
    }
    if (ITEM_COUNT(*lookout->found, struct keyed) > 1) {
        sort_buffer(lookout->found);
    }
    return sighting.status;
}

static void stop_cast(void *context, const struct part *part) {
    (void)part;
    ((struct box_cast *)context)->limit = -1;
}

bool idm_has_facets_in(const idem_world *world, const struct geometry *compound, struct bounds bounds) {
    struct box_cast cast = {bounds, VEC3_ZERO, FX_ONE};
    world->geometry->visit_parts(compound, &cast, stop_cast, &cast);
    return cast.limit < 0;
}

bool idm_is_in_terrain(const struct geometry *geometry, idem_vec3 point) {
    return geometry_is_terrain(geometry) && idm_terrain_of(geometry)->contains(geometry, point);
}

struct way_search {
    const idem_world *world;
    struct pose centre;
    idem_fx depth;
    struct separation *way;
    uint64_t *feature;
};

static void consider_way(void *context, const struct part *part) {
    struct way_search *search = context;
    const idem_world *world = search->world;
    struct separation found = world->geometry->separation(
        &part->geometry, &(struct geometry){.kind = IDEM_BALL}, &search->centre, world->tuning.slop);
    if (found.distance < search->depth) {
        search->depth = found.distance;
        bool is_on_it = found.distance <= world->tuning.slop / 16;
        *search->way =
            (struct separation){0, is_on_it ? part->normal : vec3_negate(found.normal), found.point};
        *search->feature = part->feature;
    }
}

bool idm_find_way_up(const idem_world *world, const struct geometry *terrain, idem_vec3 centre,
                     idem_fx radius, struct separation *way, uint64_t *feature) {
    idem_fx deepest = radius + WAY_UP_MARGINS * world->tuning.margin;
    struct way_search search = {world, pose_of_point(world->dimensions, centre), deepest, way, feature};
    *way = (struct separation){0, VEC3_ZERO, centre};
    *feature = 0;
    struct box_cast cast = {bounds_padded(world->dimensions, (struct bounds){centre, centre}, deepest),
                            VEC3_ZERO, FX_ONE};
    world->geometry->visit_parts(terrain, &cast, consider_way, &search);
    way->distance = -search.depth - radius;
    return search.depth < deepest;
}

idem_vec3 idm_belt_velocity(const idem_world *world, uint32_t shape) {
    if (!form_at(world, shape)->conveyor) {
        return VEC3_ZERO;
    }
    struct pose body = body_pose(world, form_at(world, shape)->body);
    return rotate(world->dimensions, &body.rotation, shape_at(world, shape)->spec.surface_velocity);
}

struct fall idm_fall_during(const idem_world *world, int64_t time, idem_fx damping, idem_fx gravity_scale) {
    idem_fx fading = over_time(damping, time);
    idem_fx kept = damping == 0 ? FX_ONE : idem_fx_exp(-fading);
    // Damping acts on the gain too, which makes the terminal speed exact.
    idem_fx share = fading < FX_ONE >> 12 ? FX_ONE - fading / 2 : fx_div(FX_ONE - kept, fading);
    idem_vec3 gain =
        idem_vec3_scale(vec3_during(settings_at(world, 0)->gravity, time), fx_mul(gravity_scale, share));
    return (struct fall){kept, limit_speed(&world->tuning, vec3_within(gain, MAX_ACCELERATION))};
}

void idm_disturb(idem_world *world, const struct grid_box *box) {
    if (table_of(world, TABLE_RODS)->count > 0) {
        idm_disturb_rods(world, box);
    }
    if (table_of(world, TABLE_PARTICLES)->count > 0) {
        idm_disturb_particles(world, box);
    }
}

void idm_disturb_near(idem_world *world, uint32_t shape) {
    if (!form_at(world, shape)->sensor) {
        idm_disturb(world, fat_box_at(world, shape));
    }
}
