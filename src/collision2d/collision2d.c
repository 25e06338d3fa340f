// The table of 2D geometry's functions, and those that only list what a geometry is made of.
#include "collision2d/assets.h"
#include "collision2d/measure.h"
#include "collision2d/pairs.h"

struct part_walk {
    const struct chain *chain;
    part_visitor *visit;
    void *context;
};

static void visit_segment(void *context, uint32_t index) {
    const struct part_walk *walk = context;
    const struct chain *chain = walk->chain;
    const idem_vec3 corners[2] = {vec3_from2(chain->points[index]),
                                  vec3_from2(chain->points[chain_next(chain, index)])};
    struct part part = {
        {.kind = GEOMETRY_FACET, .corners = corners}, index, vec3_from2(chain->normals[index])};
    walk->visit(walk->context, &part);
}

static void visit_parts(const struct geometry *compound, struct box_cast *cast, part_visitor *visit,
                        void *context) {
    struct part_walk walk = {chain_of(compound), visit, context};
    idm_bvh_visit(&walk.chain->bvh, cast, visit_segment, &walk);
}

// Lines from each point to the next, and from the last to the first if `line_count` allows.
static void outline_points(const idem_vec2 *points, size_t count, size_t line_count, line_visitor *visit,
                           void *context) {
    for (size_t i = 0; i < line_count; i++) {
        visit(context, vec3_from2(points[i]), vec3_from2(points[(i + 1) % count]));
    }
}

#define ARC_STEPS 12                                   // to a half turn
#define ARC_STEP ((idem_rot2){4148619834, 1111619334}) // 15 degrees

// Half a circle at each end, and the straight sides between them. A ball gets a spoke that shows it turn.
static void outline_round(struct block block, line_visitor *visit, void *context) {
    idem_vec2 points[2 * ARC_STEPS + 2];
    size_t half_count = block.half.y > 0 ? ARC_STEPS + 1 : ARC_STEPS;
    idem_vec2 way = {FX_ONE, 0};
    for (size_t i = 0; i < half_count; i++) {
        points[i] = vec2_add(block.half, vec2_scale(way, block.radius));
        points[half_count + i] = vec2_negate(points[i]);
        way = rot2_apply(ARC_STEP, way);
    }
    outline_points(points, 2 * half_count, 2 * half_count, visit, context);
    if (block.half.y == 0) {
        visit(context, VEC3_ZERO, vec3_from2(points[0]));
    }
}

static void outline(const struct geometry *geometry, line_visitor *visit, void *context) {
    if (geometry->kind == IDEM_CHAIN) {
        const struct chain *chain = chain_of(geometry);
        outline_points(chain->points, chain->point_count, chain->segment_count, visit, context);
    } else if (geometry->kind == IDEM_BALL || geometry->kind == IDEM_CAPSULE) {
        outline_round(block_of(geometry), visit, context);
    } else {
        struct polygon_room room;
        struct polygon polygon = idm_polygon(geometry, NULL, &room);
        size_t count = (size_t)polygon.count;
        outline_points(polygon.corners, count, count == 2 ? 1 : count, visit, context);
    }
}

const struct geometry_functions idm_geometry2 = {
    .kinds = 1U << IDEM_BALL | 1U << IDEM_CAPSULE | 1U << IDEM_BOX | 1U << IDEM_HULL | 1U << IDEM_CHAIN,
    .bounds = idm_bounds2,
    .reach = idm_reach2,
    .mass = idm_mass2,
    .separation = idm_separation2,
    .ray = idm_ray2,
    .visit_parts = visit_parts,
    .collide = idm_collide2,
    .outline = outline,
};
