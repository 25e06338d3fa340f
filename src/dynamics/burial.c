// Finds the shapes that are buried or wedged in terrain, and holds them.
#include "dynamics/burial.h"

#include "dynamics/approach.h"
#include "dynamics/pairs.h"
#include "dynamics/query.h"
#include "idem/terrain.h"
#include "terrain/meeting.h"

// The centre of one shape, in the frame of another or of itself.
static idem_vec3 centre_seen_from(const idem_world *world, uint32_t shape, uint32_t viewer) {
    struct pose own = shape_pose(world, shape);
    struct pose frame = shape_pose(world, viewer);
    return pose_unapply(world->dimensions, &frame,
                        pose_apply(world->dimensions, &own, form_at(world, shape)->centroid));
}

// Whether the shape is solid and dynamic, and the other is terrain that is not.
static bool can_be_buried(const idem_world *world, uint32_t shape, uint32_t terrain) {
    const struct form *form = form_at(world, shape);
    const struct form *ground = form_at(world, terrain);
    return geometry_is_terrain(&ground->geometry) && !is_dynamic(world, ground->body) &&
           is_dynamic(world, form->body) && form->inner_radius > 0 && !form->sensor && !form->one_way &&
           !ground->one_way;
}

static bool is_buried(const idem_world *world, uint32_t shape, uint32_t terrain) {
    const struct geometry *ground = &form_at(world, terrain)->geometry;
    return can_be_buried(world, shape, terrain) &&
           idm_terrain_of(ground)->contains(ground, centre_seen_from(world, shape, terrain));
}

static int dynamic_side(const idem_world *world, const uint32_t shapes[2]) {
    return is_dynamic(world, form_at(world, shapes[0])->body) ? 0 : 1;
}

// How far any point of a kinematic body may have moved in the last step.
static idem_fx travel_of(const idem_world *world, uint32_t body) {
    struct motion motion = read_motion(world, body);
    idem_fx rim_speed = fx_mul_sat(vec3_length(motion.spin), figure_at(world, body)->reach);
    idem_fx speed = vec3_length(motion.velocity) + fx_min(rim_speed, world->tuning.max_speed);
    return over_time(speed, world->tuning.tick_time);
}

// Moving terrain can run over a small shape within one step, and then pushes it out as any other body would.
static bool push_out_if_run_over(const idem_world *world, const uint32_t shapes[2], int side,
                                 struct manifold_set *set) {
    const struct form *ground = form_at(world, shapes[1 - side]);
    if (!is_awake(world, ground->body)) {
        return false;
    }
    struct pose centre =
        pose_of_point(world->dimensions, centre_seen_from(world, shapes[side], shapes[1 - side]));
    struct geometry ball = {.kind = IDEM_BALL, .radius = form_at(world, shapes[side])->inner_radius};
    struct nearness way_out;
    idm_find_nearest(world, &ground->geometry, &ball, &centre, 0, &way_out);
    if (-way_out.separation.distance > ball.radius + 2 * travel_of(world, ground->body)) {
        return false;
    }
    set->count = 1;
    set->manifolds[0] =
        (struct manifold){.normal = way_out.separation.normal,
                          .feature = IDEM_NO_FEATURE,
                          .point_count = 1,
                          .points = {{way_out.separation.point, way_out.separation.distance, 0}}};
    if (side == 0) {
        struct pose frames[2] = {shape_pose(world, shapes[0]), shape_pose(world, shapes[1])};
        struct pose ground_in_first = pose_relative(world->dimensions, &frames[0], &frames[1]);
        idm_reverse_manifolds(set, &ground_in_first, false);
    }
    return true;
}

bool idm_hold_if_buried(const idem_world *world, const uint32_t shapes[2], struct manifold_set *set) {
    int side = dynamic_side(world, shapes);
    if (!is_buried(world, shapes[side], shapes[1 - side])) {
        return false;
    }
    if (!push_out_if_run_over(world, shapes, side, set)) {
        idm_hold_still(centre_seen_from(world, shapes[side], shapes[0]),
                       form_at(world, shapes[side])->inner_radius, set);
    }
    return true;
}

// The depth of a deep manifold that would push the dynamic shape into something else that cannot give way;
// otherwise 0. The shape is taken to reach as far beyond its centre as it does before it.
static idem_fx wedged_depth(const idem_world *world, const uint32_t shapes[2], int side,
                            const struct manifold *manifold) {
    const struct form *form = form_at(world, shapes[side]);
    const struct manifold_point *deepest = &manifold->points[0];
    for (int i = 1; i < manifold->point_count; i++) {
        deepest = manifold->points[i].separation < deepest->separation ? &manifold->points[i] : deepest;
    }
    idem_fx depth = -deepest->separation;
    if (depth <= fx_min(world->tuning.margin, form->inner_radius / 4)) {
        return 0;
    }
    idem_vec3 push = side == 0 ? vec3_negate(manifold->normal) : manifold->normal;
    idem_vec3 centre = centre_seen_from(world, shapes[side], shapes[0]);
    idem_fx reach = vec3_dot(push, vec3_sub(centre, deepest->on_a)) + (side == 0 ? 0 : depth);
    idem_vec3 end = vec3_add(centre, vec3_scale(push, fx_max(reach, form->inner_radius) + depth));
    struct pose frame = shape_pose(world, shapes[0]);
    struct search search = {
        .world = world, .query.mask = shape_at(world, shapes[side])->spec.filter.mask, .skips_dynamic = true};
    idem_status status = idm_cast_ray(&search, pose_apply(world->dimensions, &frame, centre),
                                      pose_apply(world->dimensions, &frame, end), NULL);
    return status == IDEM_OK && search.count > 0 ? depth : 0;
}

bool idm_ease_if_wedged(const idem_world *world, const uint32_t shapes[2], struct manifold_set *set) {
    int side = dynamic_side(world, shapes);
    idem_fx deepest = 0;
    for (int i = 0; i < set->count && can_be_buried(world, shapes[side], shapes[1 - side]); i++) {
        struct manifold *manifold = &set->manifolds[i];
        idem_fx depth = wedged_depth(world, shapes, side, manifold);
        for (int j = 0; j < manifold->point_count && depth > 0; j++) {
            manifold->points[j].separation = fx_max(manifold->points[j].separation, 0);
        }
        deepest = fx_max(deepest, depth);
    }
    idem_fx radius = form_at(world, shapes[side])->inner_radius;
    if (deepest > radius / 2) {
        idm_hold_still(centre_seen_from(world, shapes[side], shapes[0]), radius, set);
    }
    return deepest > 0;
}

static bool is_wedged_in(const idem_world *world, uint32_t shape, uint32_t terrain) {
    const uint32_t shapes[2] = {shape < terrain ? shape : terrain, shape < terrain ? terrain : shape};
    struct pose poses[2] = {shape_pose(world, shapes[0]), shape_pose(world, shapes[1])};
    struct pose relative = pose_relative(world->dimensions, &poses[0], &poses[1]);
    struct manifold_set set = {
        .dimensions = world->dimensions, .margin = world->tuning.margin, .slop = world->tuning.slop};
    world->geometry->collide(&form_at(world, shapes[0])->geometry, &form_at(world, shapes[1])->geometry,
                             &relative, &set);
    return idm_ease_if_wedged(world, shapes, &set);
}

struct burial_search {
    const idem_world *world;
    uint32_t shape;
    bool is_found;
};

static bool look_for_burial(void *context, uint32_t other) {
    struct burial_search *search = context;
    const idem_world *world = search->world;
    search->is_found |= can_be_buried(world, search->shape, other) &&
                        idm_may_pair(world, search->shape, other) &&
                        (is_buried(world, search->shape, other) || is_wedged_in(world, search->shape, other));
    return !search->is_found;
}

bool idem_body_is_embedded(const idem_world *world, idem_body body) {
    if (!idem_body_exists(world, body) || world->failed || !body_at(world, body.index)->enabled ||
        !is_dynamic(world, body.index)) {
        return false;
    }
    struct burial_search search = {world, NO_INDEX, false};
    FOR_EACH_SHAPE (shape, world, body.index) {
        search.shape = shape;
        for (int tree = CACHE_STATIC_TREE; tree <= CACHE_MOVING_TREE; tree++) {
            idm_tree_query(table_of(world, tree), fat_box_at(world, shape), look_for_burial, &search);
        }
    }
    return search.is_found;
}
