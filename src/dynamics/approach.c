// Distances to shapes of any kind, and conservative advancement.
#include "dynamics/approach.h"

#define MAX_ADVANCES 32

void idm_visit_parts(const idem_world *world, const struct geometry *geometry, struct box_cast *cast,
                     part_visitor *visit, void *context) {
    if (geometry_is_compound(geometry)) {
        world->geometry->visit_parts(geometry, cast, visit, context);
    } else {
        visit(context, &(struct part){.geometry = *geometry});
    }
}

static struct bounds padded(const idem_world *world, struct bounds bounds, idem_fx padding) {
    idem_vec3 all_round = {padding, padding, world->dimensions == 2 ? 0 : padding};
    return (struct bounds){vec3_sub(bounds.low, all_round), vec3_add(bounds.high, all_round)};
}

struct nearest_search {
    const idem_world *world;
    const struct geometry *convex;
    const struct pose *pose;
    struct nearness *nearest;
    bool has_any;
};

static void consider_part(void *context, const struct part *part) {
    struct nearest_search *search = context;
    const idem_world *world = search->world;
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

bool idm_find_nearest(const idem_world *world, const struct geometry *target, const struct geometry *convex,
                      const struct pose *convex_in_target, idem_fx within, struct nearness *nearest) {
    struct nearest_search search = {world, convex, convex_in_target, nearest, false};
    struct box_cast cast = {.limit = FX_ONE};
    if (geometry_is_compound(target)) {
        cast.bounds = padded(world, world->geometry->bounds(convex, convex_in_target), within);
    }
    idm_visit_parts(world, target, &cast, consider_part, &search);
    return search.has_any && nearest->separation.distance <= within;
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

struct box_cast idm_passage_cast(const idem_world *world, const struct passage *passage, idem_fx limit) {
    struct pose start = idm_passage_pose(world, passage, 0);
    struct bounds bounds = world->geometry->bounds(&passage->form->geometry, &start);
    idem_fx padding = world->tuning.slop;
    if (passage->rim_travel > 0) {
        padding += fx_min(passage->rim_travel, 2 * figure_at(world, passage->form->body)->reach);
    }
    return (struct box_cast){padded(world, bounds, padding), passage->shift, limit};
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
        idem_fx closing = passage->rim_travel - vec3_dot(approach->separation.normal, passage->shift);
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
