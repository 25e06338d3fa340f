// Rays and sweeps.
#include "core/prefetch.h"
#include "dynamics/approach.h"
#include "dynamics/broad_phase.h"
#include "dynamics/husk.h"
#include "dynamics/pairs.h"
#include "dynamics/query.h"
#include "terrain/terrain.h"

#define MAX_CAST FX_INT(1 << 30) // units along an axis: turned into a shape's frame, it must still fit

struct cast {
    struct search *search;
    struct grid_cast grid;
    struct passage passage; // a ray has no form
    struct husk husk;       // of a sweep's form, in its own frame

    // The shape in hand, and the best hit on it so far.
    uint32_t shape;
    struct pose pose;
    struct passage local;
    struct moving_husk local_husk;
    idem_vec3 local_centroid;
    struct box_cast parts;
    struct ray_hit best;
    uint64_t feature;
    bool has_hit;
};

// A shape that slides along a chain or a mesh, no more than a slop deep, does not catch on the next facet's
// edge.
static bool skims(const struct cast *cast, const struct part *part, idem_fx tolerance) {
    const idem_world *world = cast->search->world;
    if (part->geometry.kind != GEOMETRY_FACET || vec3_dot(part->normal, cast->local.shift) < -tolerance) {
        return false;
    }
    struct passage lifted = cast->local;
    lifted.start.position = vec3_add(lifted.start.position, vec3_scale(part->normal, world->tuning.slop));
    struct approach approach = {.tolerance = tolerance,
                                .limit = FX_ONE,
                                .separation = idm_separation_at(world, &part->geometry, &lifted, 0)};
    return approach.separation.distance > 0 &&
           idm_approach(world, &part->geometry, &lifted, &approach) == APPROACH_MISSES;
}

static bool sweep_part(const struct cast *cast, const struct part *part, struct ray_hit *hit) {
    const idem_world *world = cast->search->world;
    if (part->geometry.kind == GEOMETRY_FACET &&
        wide_sign(vec3_dot_wide(part->normal, vec3_sub(cast->local_centroid, part->geometry.corners[0]))) <
            0) {
        return false;
    }
    struct approach approach = {.tolerance = cast->local_husk.tolerance, .limit = cast->parts.limit};
    if (!idm_husk_may_meet(world, &cast->local_husk, part, approach.limit, &approach.fraction)) {
        return false;
    }
    approach.separation = idm_separation_at(world, &part->geometry, &cast->local, approach.fraction);
    if (form_at(world, cast->shape)->one_way && approach.separation.distance < -world->tuning.slop) {
        return false;
    }
    // At the bound on advances it is all but there, and stopping short is the safe answer.
    if (idm_approach(world, &part->geometry, &cast->local, &approach) == APPROACH_MISSES ||
        skims(cast, part, approach.tolerance)) {
        return false;
    }
    *hit = (struct ray_hit){approach.fraction, approach.separation.point, approach.separation.normal, 0};
    return true;
}

static void cast_at_part(void *context, const struct part *part) {
    struct cast *cast = context;
    const idem_world *world = cast->search->world;
    struct ray_hit hit;
    bool is_hit = cast->passage.form ? sweep_part(cast, part, &hit)
                                     : world->geometry->ray(&part->geometry, cast->local.start.position,
                                                            cast->local.shift, &hit);
    if (!is_hit || (cast->has_hit && (hit.fraction != cast->best.fraction ? hit.fraction > cast->best.fraction
                                                                          : part->feature > cast->feature))) {
        return;
    }
    if (form_at(world, cast->shape)->one_way &&
        !idm_is_solid_from(world, cast->shape, rotate(world->dimensions, &cast->pose.rotation, hit.normal))) {
        return;
    }
    cast->best = hit;
    cast->feature = part->feature;
    cast->has_hit = true;
    cast->parts.limit = fx_min(cast->parts.limit, hit.fraction + CAST_GRACE);
}

// Terrain walks a ray through its own cells. From inside or on the surface, its facets serve one by one, so a
// ray that leaves the ground still meets the next hill. So they do where a one-way side is to be passed. A
// mesh or a height field finds the same hit either way, and by itself sooner, unless the ray is cut short
// already.
static bool cast_ray_at_whole(struct cast *cast, const struct geometry *geometry) {
    const idem_world *world = cast->search->world;
    idem_vec3 origin = cast->local.start.position;
    if (form_at(world, cast->shape)->one_way) {
        return false;
    }
    if (geometry_is_terrain(geometry) && !idm_terrain_of(geometry)->contains(geometry, origin)) {
        cast->has_hit = idm_terrain_of(geometry)->ray(geometry, origin, cast->local.shift, &cast->best);
    } else if ((geometry->kind == IDEM_MESH || geometry->kind == IDEM_HEIGHT_FIELD) &&
               cast->grid.limit == FX_ONE) {
        cast->has_hit = world->geometry->ray(geometry, origin, cast->local.shift, &cast->best);
    } else {
        return false;
    }
    cast->feature = cast->best.feature;
    return true;
}

static void aim_sweep(struct cast *cast, const struct geometry *geometry) {
    const idem_world *world = cast->search->world;
    if (is_unturned(world->dimensions, &cast->pose.rotation)) {
        cast->local = cast->passage;
        cast->local.start.position = vec3_sub(cast->passage.start.position, cast->pose.position);
    } else {
        cast->local = idm_passage_seen_from(world, &cast->pose, cast->passage);
    }
    idm_move_husk(&cast->local_husk, world, &cast->husk, &cast->local.start, cast->local.shift,
                  world->tuning.slop / 256);
    cast->parts.limit = cast->grid.limit;
    if (geometry_is_compound(geometry)) {
        cast->parts = idm_passage_cast(world, &cast->local, cast->grid.limit);
        idem_vec3 centroid = cast->passage.form->centroid;
        cast->local_centroid = vec3_is_zero(centroid)
                                   ? cast->local.start.position
                                   : pose_apply(world->dimensions, &cast->local.start, centroid);
    }
}

static void aim_ray(struct cast *cast) {
    const idem_world *world = cast->search->world;
    idem_vec3 origin = vec3_sub(cast->passage.start.position, cast->pose.position);
    cast->local.shift = cast->passage.shift;
    if (!is_unturned(world->dimensions, &cast->pose.rotation)) {
        origin = unrotate(world->dimensions, &cast->pose.rotation, origin);
        cast->local.shift = unrotate(world->dimensions, &cast->pose.rotation, cast->passage.shift);
    }
    cast->local.start.position = origin;
    cast->parts = (struct box_cast){{origin, origin}, cast->local.shift, cast->grid.limit};
}

// In a large world each of these is a wait for memory, and they can all be one.
static void prefetch_for_hit(const idem_world *world, uint32_t shape) {
    prefetch(form_at(world, shape), 0);
    prefetch(shape_at(world, shape), 0);
    prefetch(shape_at(world, shape), offsetof(struct shape, spec.filter));
    prefetch(shape_at(world, shape), offsetof(struct shape, spec.owner));
    prefetch(body_at(world, form_at(world, shape)->body), 0);
}

static bool cast_at_shape(void *context, uint32_t shape) {
    struct cast *cast = context;
    struct search *search = cast->search;
    const idem_world *world = search->world;
    prefetch_for_hit(world, shape);
    if (!idm_search_sees(search, shape)) {
        return true;
    }
    cast->shape = shape;
    cast->pose = shape_pose(world, shape);
    cast->has_hit = false;
    const struct geometry *geometry = &form_at(world, shape)->geometry;
    if (cast->passage.form) {
        aim_sweep(cast, geometry);
    } else {
        aim_ray(cast);
    }
    if (cast->passage.form || !cast_ray_at_whole(cast, geometry)) {
        idm_visit_parts(world, geometry, &cast->parts, cast_at_part, cast);
    }
    if (!cast->has_hit) {
        return true;
    }
    idem_hit hit = idm_hit_on(world, shape, &cast->pose, cast->best.point, cast->best.normal, cast->feature);
    hit.fraction = cast->best.fraction;
    idm_search_add(search, &hit);
    if (!search->wants_all) {
        cast->grid.limit = search->capacity == 0 ? -1 : fx_min(cast->grid.limit, hit.fraction + CAST_GRACE);
    }
    return cast->grid.limit >= 0;
}

static idem_status run_cast(struct cast *cast, const struct bounds *bounds, idem_vec3 to, idem_error *error) {
    const idem_world *world = cast->search->world;
    TRY(idm_check_query_point(world, to, "to", error));
    idem_vec3 shift = vec3_sub(to, cast->passage.start.position);
    if (vec3_largest(shift) > MAX_CAST) {
        return FAIL(error, IDEM_INVALID, "to is more than %s from the start along an axis",
                    idm_show(MAX_CAST).text);
    }
    cast->search->order = HITS_BY_FRACTION;
    cast->passage.shift = shift;
    cast->grid =
        (struct grid_cast){.box = grid_box_round(world, bounds, world->tuning.slop), .limit = FX_ONE};
    for (int axis = 0; axis < 3; axis++) {
        cast->grid.translation[axis] = fx_round_shift(vec3_at(shift, axis), grid_shift(world));
    }
    idm_tree_cast(table_of(world, CACHE_STATIC_TREE), &cast->grid, cast_at_shape, cast);
    if (cast->grid.limit >= 0) {
        idm_tree_cast(table_of(world, CACHE_MOVING_TREE), &cast->grid, cast_at_shape, cast);
    }
    struct search *search = cast->search;
    idem_fx length = search->count > 0 && search->capacity > 0 ? vec3_length(shift) : 0;
    for (size_t i = 0; i < search->count && i < search->capacity; i++) {
        search->hits[i].distance = fx_mul(length, search->hits[i].fraction);
    }
    return IDEM_OK;
}

idem_status idm_cast_ray(struct search *search, idem_vec3 from, idem_vec3 to, idem_error *error) {
    TRY(idm_check_query_point(search->world, from, "from", error));
    struct cast cast; // clearing all of it would show in a short ray's time
    cast.search = search;
    cast.passage.form = NULL;
    cast.passage.start.position = from;
    return run_cast(&cast, &(struct bounds){from, from}, to, error);
}

idem_status idm_cast_shape(struct search *search, const idem_geometry *geometry, const struct placement *from,
                           idem_vec3 to, idem_error *error) {
    const idem_world *world = search->world;
    struct form form;
    TRY(idm_query_form(world, geometry, from, &form, error));
    struct cast cast;
    cast.search = search;
    cast.husk = idm_husk_of(world, &form.geometry);
    cast.passage = (struct passage){.form = &form, .start = pose_of_placement(world->dimensions, from)};
    struct bounds bounds = world->geometry->bounds(&form.geometry, &cast.passage.start);
    return run_cast(&cast, &bounds, to, error);
}
