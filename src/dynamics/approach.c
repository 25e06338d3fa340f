// Distances to shapes of any kind, and conservative advancement.
#include "dynamics/approach.h"

#include "dynamics/vectors.h"
#include "terrain/meeting.h"

#define MAX_ADVANCES 32

void idm_visit_parts(const idem_world *world, const struct geometry *geometry, struct box_cast *cast,
                     part_visitor *visit, void *context) {
    if (geometry_is_compound(geometry)) {
        world->geometry->visit_parts(geometry, cast, visit, context);
    } else {
        visit(context, &(struct part){.geometry = *geometry});
    }
}

struct nearest_search {
    const idem_world *world;
    const struct geometry *convex;
    const struct pose *pose;
    struct nearness *nearest;
    bool has_any;
    struct bounds bounds; // of the convex geometry, if the target is a compound
};

// Whether a facet is plainly farther off than the nearest so far, or than touching.
static bool is_too_far(const struct nearest_search *search, const struct geometry *facet) {
    struct bounds own = {facet->corners[0], facet->corners[0]};
    for (int i = 1; i < search->world->dimensions; i++) {
        own = (struct bounds){vec3_min(own.low, facet->corners[i]), vec3_max(own.high, facet->corners[i])};
    }
    idem_vec3 gap = vec3_max(
        vec3_max(vec3_sub(own.low, search->bounds.high), vec3_sub(search->bounds.low, own.high)), VEC3_ZERO);
    idem_fx bar = fx_max(search->nearest->separation.distance, 0) + search->world->tuning.slop;
    return vec3_is_longer(gap, bar);
}

static void consider_part(void *context, const struct part *part) {
    struct nearest_search *search = context;
    const idem_world *world = search->world;
    if (search->has_any && is_too_far(search, &part->geometry)) {
        return;
    }
    struct nearness found = {
        world->geometry->separation(&part->geometry, search->convex, search->pose, world->tuning.slop),
        part->feature};
    idem_fx best = search->has_any ? search->nearest->separation.distance : IDEM_FX_MAX;
    if (found.separation.distance < best ||
        (found.separation.distance == best && found.feature < search->nearest->feature)) {
        *search->nearest = found;
        search->has_any = true;
    }
}

static bool find_nearest_part(const idem_world *world, const struct geometry *target,
                              const struct geometry *convex, const struct pose *convex_in_target,
                              idem_fx within, struct nearness *nearest) {
    struct nearest_search search = {world, convex, convex_in_target, nearest, false, {VEC3_ZERO, VEC3_ZERO}};
    struct box_cast cast = {.limit = FX_ONE};
    if (geometry_is_compound(target)) {
        search.bounds = world->geometry->bounds(convex, convex_in_target);
        cast.bounds = bounds_padded(world->dimensions, search.bounds, within);
    }
    idm_visit_parts(world, target, &cast, consider_part, &search);
    return search.has_any && nearest->separation.distance <= within;
}

// Terrain may have millions of facets, so the search widens only until it finds one.
static bool find_nearest_facet(const idem_world *world, const struct geometry *terrain,
                               const struct geometry *convex, const struct pose *pose, idem_fx within,
                               struct nearness *nearest) {
    idem_fx radius = fx_min(8 * world->tuning.margin, within);
    while (!find_nearest_part(world, terrain, convex, pose, radius, nearest)) {
        if (radius == within) {
            return false;
        }
        radius += fx_min(radius, within - radius);
    }
    return true;
}

// From a centre inside terrain, the way out is to the nearest facet, and then on by the geometry's thickness.
static void find_way_out(const idem_world *world, const struct geometry *terrain, idem_vec3 centre,
                         idem_fx thickness, struct nearness *nearest) {
    struct pose pose = pose_of_point(world->dimensions, centre);
    if (!find_nearest_facet(world, terrain, &(struct geometry){.kind = IDEM_BALL}, &pose,
                            world->geometry->reach(terrain, centre), nearest)) {
        *nearest = (struct nearness){{0, {0, -FX_ONE, 0}, centre}, IDEM_NO_FEATURE};
    }
    if (nearest->separation.distance > 0 || nearest->feature == IDEM_NO_FEATURE) {
        nearest->separation.normal = vec3_negate(nearest->separation.normal);
    }
    nearest->separation.distance = -fx_max(nearest->separation.distance, 0) - thickness;
}

static struct mass_properties inner_ball_of(const idem_world *world, const struct geometry *convex,
                                            const struct pose *pose) {
    struct mass_properties own = {.inner_radius = convex->radius};
    if (convex->kind != IDEM_BALL) {
        world->geometry->mass(convex, &own);
    }
    own.centroid = pose_apply(world->dimensions, pose, own.centroid);
    return own;
}

bool idm_find_nearest(const idem_world *world, const struct geometry *target, const struct geometry *convex,
                      const struct pose *convex_in_target, idem_fx within, struct nearness *nearest) {
    if (!geometry_is_terrain(target)) {
        return find_nearest_part(world, target, convex, convex_in_target, within, nearest);
    }
    struct mass_properties own = inner_ball_of(world, convex, convex_in_target);
    if (!idm_terrain_of(target)->contains(target, own.centroid)) {
        return find_nearest_facet(world, target, convex, convex_in_target, within, nearest);
    }
    find_way_out(world, target, own.centroid, own.inner_radius, nearest);
    return true;
}

struct overlap_search {
    const idem_world *world;
    const struct geometry *convex;
    const struct pose *pose;
    struct box_cast cast;
};

static void stop_at_overlap(void *context, const struct part *part) {
    struct overlap_search *search = context;
    const idem_world *world = search->world;
    if (search->cast.limit >= 0 &&
        world->geometry->separation(&part->geometry, search->convex, search->pose, world->tuning.slop)
                .distance <= 0) {
        search->cast.limit = -1;
    }
}

bool idm_overlaps_compound(const idem_world *world, const struct geometry *compound,
                           const struct geometry *convex, const struct pose *convex_in_compound) {
    if (geometry_is_terrain(compound) &&
        idm_terrain_of(compound)->contains(compound,
                                           inner_ball_of(world, convex, convex_in_compound).centroid)) {
        return true;
    }
    struct overlap_search search = {world,
                                    convex,
                                    convex_in_compound,
                                    {world->geometry->bounds(convex, convex_in_compound), VEC3_ZERO, FX_ONE}};
    world->geometry->visit_parts(compound, &search.cast, stop_at_overlap, &search);
    return search.cast.limit < 0;
}

struct pose idm_passage_pose(const idem_world *world, const struct passage *passage, idem_fx fraction) {
    struct pose body = {
        vec3_add(passage->start.position, vec3_scale(passage->shift, fraction)),
        turned_by(world->dimensions, &passage->start.rotation, vec3_scale(passage->turn, fraction))};
    return form_pose(world->dimensions, passage->form, &body);
}

struct passage idm_passage_seen_from(const idem_world *world, const struct pose *frame,
                                     struct passage passage) {
    int dimensions = world->dimensions;
    passage.start = pose_relative(dimensions, frame, &passage.start);
    passage.shift = unrotate(dimensions, &frame->rotation, passage.shift);
    if (dimensions == 3) {
        passage.turn = unrotate(dimensions, &frame->rotation, passage.turn);
    }
    return passage;
}

idem_fx idm_swing_along(const idem_world *world, const struct passage *passage, idem_vec3 direction) {
    if (passage->rim_travel == 0 || world->dimensions == 2) {
        return passage->rim_travel;
    }
    idem_fx across = vec3_length(vec3_cross(passage->turn, direction));
    return fx_min(passage->rim_travel, fx_mul(across, figure_at(world, passage->form->body)->reach));
}

struct box_cast idm_passage_cast(const idem_world *world, const struct passage *passage, idem_fx limit) {
    struct pose start = idm_passage_pose(world, passage, 0);
    struct bounds bounds = world->geometry->bounds(&passage->form->geometry, &start);
    idem_fx padding = world->tuning.slop;
    if (passage->rim_travel > 0) {
        padding +=
            fx_min(fx_mul(passage->rim_travel, limit), 2 * figure_at(world, passage->form->body)->reach);
    }
    return (struct box_cast){bounds_padded(world->dimensions, bounds, padding), passage->shift, limit};
}

bool idm_faces(const idem_world *world, const struct part *part, const struct passage *passage) {
    if (part->geometry.kind != GEOMETRY_FACET) {
        return true;
    }
    struct pose start = idm_passage_pose(world, passage, 0);
    idem_vec3 centroid = pose_apply(world->dimensions, &start, passage->form->centroid);
    return wide_sign(vec3_dot_wide(part->normal, vec3_sub(centroid, part->geometry.corners[0]))) >= 0;
}

struct separation idm_separation_at(const idem_world *world, const struct geometry *target,
                                    const struct passage *passage, idem_fx fraction) {
    struct pose pose = idm_passage_pose(world, passage, fraction);
    return world->geometry->separation(target, &passage->form->geometry, &pose, world->tuning.slop);
}

enum approach_end idm_approach(const idem_world *world, const struct geometry *target,
                               const struct passage *passage, struct approach *approach) {
    for (int advance = 0; advance < MAX_ADVANCES; advance++) {
        // Along this normal, the gap can close no faster than this.
        idem_vec3 normal = approach->separation.normal;
        idem_fx closing = idm_swing_along(world, passage, normal) - vec3_dot(normal, passage->shift);
        idem_fx gap = approach->separation.distance - approach->goal;
        if (closing <= approach->tolerance) {
            return APPROACH_MISSES;
        }
        idem_fx step = fx_div_sat(gap, closing);
        if (gap <= approach->tolerance || step == 0) {
            return APPROACH_MEETS;
        }
        if (step > approach->limit - approach->fraction) {
            return APPROACH_MISSES;
        }
        approach->fraction += step;
        approach->separation = idm_separation_at(world, target, passage, approach->fraction);
    }
    return APPROACH_UNDECIDED;
}
