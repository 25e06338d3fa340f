// A body cannot reach a tile that lies wholly behind the plane in which it touches another.
#include "dynamics/seams.h"

#define SAME_NORMAL (FX_ONE - FX_RATIO(1, 1000000)) // the cosine of a twelfth of a degree
#define LIKE_NORMAL FX_RATIO(9, 10)

// The contact in doubt.
struct doubt {
    uint32_t tile, visitor;
    idem_vec3 normal; // out of the tile, in the world's frame
    idem_fx gap;
    bool is_point;
};

// How far a convex shape reaches from its origin along a direction of its frame.
static idem_fx reach_along(const idem_world *world, const struct geometry *geometry, idem_vec3 way) {
    bool is_flipped = way.x < 0;
    way = is_flipped ? vec3_negate(way) : way;
    struct pose onto_x = pose_identity(world->dimensions);
    if (world->dimensions == 2) {
        onto_x.rotation.planar = (idem_rot2){way.x, -way.y};
    } else {
        onto_x.rotation.spatial = idem_quat_normalize((idem_quat){0, way.z, -way.y, FX_ONE + way.x});
    }
    struct bounds bounds = world->geometry->bounds(geometry, &onto_x);
    return is_flipped ? -bounds.low.x : bounds.high.x;
}

// A pair outlasts a teleport by a step, so its tile may be a world away.
static bool is_fellow_tile(const idem_world *world, const struct doubt *doubt, uint32_t shape) {
    const struct form *form = form_at(world, shape);
    uint32_t body = form_at(world, doubt->tile)->body;
    return (form->body == body || (is_static(world, form->body) && is_static(world, body))) &&
           shape != doubt->tile && !form->sensor && !geometry_is_compound(&form->geometry) &&
           grid_boxes_overlap(fat_box_at(world, shape), fat_box_at(world, doubt->visitor)) &&
           idm_may_pair(world, shape, doubt->visitor);
}

// Of two contacts that are much alike, the nearer always stays, and so does one that bears a face.
static bool gives_way(const idem_world *world, const struct doubt *doubt, idem_vec3 normal, idem_fx gap) {
    idem_fx likeness = vec3_dot(normal, doubt->normal);
    if (likeness < LIKE_NORMAL) {
        return gap < doubt->gap + world->tuning.slop / 4;
    }
    return likeness < SAME_NORMAL && doubt->is_point && gap < doubt->gap;
}

static bool shields(const idem_world *world, const struct doubt *doubt, uint32_t shape) {
    int dimensions = world->dimensions;
    struct pose pose = shape_pose(world, shape);
    struct pose visitor = shape_pose(world, doubt->visitor);
    visitor = pose_relative(dimensions, &pose, &visitor);
    struct separation apart =
        world->geometry->separation(&form_at(world, shape)->geometry,
                                    &form_at(world, doubt->visitor)->geometry, &visitor, world->tuning.slop);
    idem_vec3 normal = rotate(dimensions, &pose.rotation, apart.normal);
    if (!gives_way(world, doubt, normal, apart.distance) || !idm_is_solid_from(world, shape, normal)) {
        return false;
    }
    struct pose tile = shape_pose(world, doubt->tile);
    idem_fx depth = vec3_dot(normal, vec3_sub(pose_apply(dimensions, &pose, apart.point), tile.position));
    idem_fx reach = reach_along(world, &form_at(world, doubt->tile)->geometry,
                                unrotate(dimensions, &tile.rotation, normal));
    return reach - depth < world->tuning.slop / 4;
}

bool idm_is_at_seam(const idem_world *world, const struct pair_frame *frame,
                    const struct manifold *manifold) {
    const uint32_t *shapes = pair_at(world, frame->pair)->shapes;
    int side = is_dynamic(world, form_at(world, shapes[0])->body) ? 1 : 0;
    idem_vec3 normal = rotate(world->dimensions, &frame->first_shape.rotation, manifold->normal);
    struct doubt doubt = {shapes[side], shapes[1 - side], side == 0 ? normal : vec3_negate(normal),
                          least_separation(manifold), manifold->point_count == 1};
    FOR_EACH_PAIR (end, world, doubt.visitor) {
        uint32_t shape = other_shape(world, end);
        if (!is_dynamic(world, other_body(world, end)) && is_fellow_tile(world, &doubt, shape) &&
            shields(world, &doubt, shape)) {
            return true;
        }
    }
    return false;
}
