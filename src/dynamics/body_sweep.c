// Sweeps a body along its path, shape by shape and part by part.
#include "dynamics/body_sweep.h"

#include "dynamics/approach.h"
#include "dynamics/broad_phase.h"
#include "dynamics/host_limits.h"
#include "dynamics/pairs.h"
#include "dynamics/vectors.h"
#include "terrain/cores.h"
#include "terrain/meeting.h"

#define CHORD_ANGLE (FX_ONE / 8)
#define MAX_CHORDS 64
#define MAX_STAGES 3 // of a sweep against a compound, each four times as long as the last

struct sweep {
    idem_world *world;
    const struct mover *mover;
    const struct path *path;
    enum quarry quarry;
    struct stop *first; // so far
    idem_status status;

    // The two shapes in hand.
    uint32_t shape, target;
    struct form form;            // of the shape, or of one of its cores
    struct bounds target_bounds; // in its own frame, round what cores may meet
    struct pose target_pose;
    struct passage passage; // in the target's frame

    // The way of the form's centroid in that frame; no chords until it is needed.
    bool swings;
    int chords;
    idem_vec3 trail[MAX_CHORDS + 1];
    struct pose start; // of the form, in that frame

    // How far the target is searched. It owes nothing to other targets, whose order is that of the trees.
    idem_fx limit;
    bool has_met;

    // For a compound target.
    struct bounds own_bounds; // of the form, in its own frame
    idem_fx travel;           // the length of the shift
};

// Which comes first does not depend on the order of the trees.
static void meet(struct sweep *sweep, idem_fx fraction, idem_vec3 normal, bool is_wedged) {
    const idem_world *world = sweep->world;
    normal = rotate(world->dimensions, &sweep->target_pose.rotation, normal);
    if (!idm_is_solid_from(world, sweep->target, normal) ||
        !idm_is_solid_from(world, sweep->shape, vec3_negate(normal))) {
        return;
    }
    if (!is_wedged) {
        sweep->limit = fraction;
        sweep->has_met = true;
    }
    struct stop *first = sweep->first;
    if (fraction < first->fraction || (fraction == first->fraction && sweep->target <= first->shape)) {
        *first = (struct stop){fraction, sweep->target, is_wedged ? normal : VEC3_ZERO};
    }
}

static idem_vec3 centroid_at(const struct sweep *sweep, idem_fx fraction) {
    struct pose pose = idm_passage_pose(sweep->world, &sweep->passage, fraction);
    return pose_apply(sweep->world->dimensions, &pose, sweep->form.centroid);
}

static bool cast_line(const struct sweep *sweep, const struct geometry *target, idem_vec3 from, idem_vec3 to,
                      struct ray_hit *hit) {
    return sweep->world->geometry->ray(target, from, vec3_sub(to, from), hit);
}

// A centroid that swings around its body's centre is followed in chords.
static void lay_trail(struct sweep *sweep) {
    sweep->swings = !is_central(sweep->world, &sweep->form);
    idem_fx turn = sweep->swings ? vec3_largest(sweep->passage.turn) : 0;
    sweep->chords = (int)fx_min(turn / CHORD_ANGLE + 1, MAX_CHORDS);
    for (int i = 0; i <= sweep->chords; i++) {
        sweep->trail[i] = centroid_at(sweep, FX_INT(i) / sweep->chords);
    }
}

// The last resort: whatever else overlaps, the shape's centroid stays outside, so contacts push it back.
static void keep_centroid_out(struct sweep *sweep, const struct geometry *target) {
    if (sweep->chords == 0) {
        lay_trail(sweep);
    }
    for (int i = 0; i < sweep->chords && FX_INT(i) / sweep->chords <= sweep->first->fraction; i++) {
        const idem_vec3 *ends = &sweep->trail[i];
        struct ray_hit hit, again;
        if (cast_line(sweep, target, ends[0], ends[1], &hit)) {
            idem_fx closing = fx_max(vec3_dot(hit.normal, vec3_sub(ends[0], ends[1])), 1);
            idem_fx back = fx_div_sat(sweep->form.inner_radius / 8, closing);
            idem_fx start = FX_INT(i) / sweep->chords;
            idem_fx stop = start + fx_max(hit.fraction - back, 0) / sweep->chords;
            bool arc_is_in =
                sweep->swings && cast_line(sweep, target, ends[0], centroid_at(sweep, stop), &again);
            meet(sweep, arc_is_in ? start : stop, hit.normal, true);
            return;
        }
    }
}

// How deep a shape may get before it is stopped. It lands a little inside, so that it has a contact at once;
// one that has contacts may be that deep already, and must not catch on the next tile of its floor.
static idem_fx depth_allowed(const struct sweep *sweep, idem_fx start_distance) {
    idem_fx inner = sweep->passage.form->inner_radius;
    idem_fx slop = sweep->world->tuning.slop;
    if (start_distance <= slop) {
        return fx_min(inner / 2 - fx_min(start_distance, 0), inner - inner / 4);
    }
    return sweep->mover->lane != 0 ? fx_min(2 * slop, inner / 2) : fx_min(slop / 4, inner / 8);
}

// Whether the shape cannot get through a facet's plane by as much as would stop it. This spares the search
// for distances on the ground that it slides over.
static bool stays_before(const struct sweep *sweep, const struct part *facet) {
    idem_vec3 normal = unrotate(sweep->world->dimensions, &sweep->start.rotation, facet->normal);
    const struct bounds *own = &sweep->own_bounds;
    idem_vec3 corner = {normal.x < 0 ? own->high.x : own->low.x, normal.y < 0 ? own->high.y : own->low.y,
                        normal.z < 0 ? own->high.z : own->low.z};
    idem_fx reach =
        sweep->form.geometry.kind == IDEM_BALL ? sweep->form.geometry.radius : -vec3_dot(normal, corner);
    idem_fx gap =
        vec3_dot(facet->normal, vec3_sub(sweep->start.position, facet->geometry.corners[0])) - reach;
    idem_fx closing = idm_swing_along(sweep->world, &sweep->passage, facet->normal) -
                      vec3_dot(facet->normal, sweep->passage.shift);
    return gap - fx_mul(fx_max(closing, 0), sweep->limit) >
           -fx_min(sweep->world->tuning.slop / 8, sweep->form.inner_radius / 16);
}

// Whether a ball round the facet is beyond the body's reach, or too far from where the shape starts.
static bool stays_clear_of(const struct sweep *sweep, const struct geometry *facet) {
    const idem_world *world = sweep->world;
    const idem_vec3 *corners = facet->corners;
    idem_vec3 low = vec3_min(vec3_min(corners[0], corners[1]), corners[world->dimensions - 1]);
    idem_vec3 high = vec3_max(vec3_max(corners[0], corners[1]), corners[world->dimensions - 1]);
    idem_vec3 half = vec3_scale(vec3_sub(high, low), FX_ONE / 2);
    idem_vec3 centre = vec3_add(low, half);
    idem_fx within = vec3_length(half) + fx_mul(sweep->travel, sweep->limit) + world->tuning.slop / 8;
    if (vec3_is_longer(vec3_sub(centre, sweep->passage.start.position),
                       within + figure_at(world, sweep->form.body)->reach)) {
        return true;
    }
    idem_vec3 local = pose_unapply(world->dimensions, &sweep->start, centre);
    idem_vec3 nearest = vec3_min(vec3_max(local, sweep->own_bounds.low), sweep->own_bounds.high);
    return vec3_is_longer(vec3_sub(local, nearest), within + fx_mul(sweep->passage.rim_travel, sweep->limit));
}

static bool may_go_on(struct sweep *sweep) {
    sweep->status = sweep->status == IDEM_OK ? require_time(sweep->world) : sweep->status;
    return sweep->status == IDEM_OK;
}

static void sweep_against_part(void *context, const struct part *part) {
    struct sweep *sweep = context;
    const idem_world *world = sweep->world;
    const struct form *form = sweep->passage.form;
    if (!may_go_on(sweep)) {
        return;
    }
    if (part->geometry.kind == GEOMETRY_FACET &&
        (stays_before(sweep, part) || stays_clear_of(sweep, &part->geometry) ||
         !idm_faces(world, part, &sweep->passage))) {
        return;
    }
    struct approach approach = {.limit = sweep->limit,
                                .separation = idm_separation_at(world, &part->geometry, &sweep->passage, 0)};
    idem_fx distance = approach.separation.distance;
    if (distance < -world->tuning.slop && (form->one_way || form_at(world, sweep->target)->one_way)) {
        return;
    }
    approach.goal = -depth_allowed(sweep, distance);
    approach.tolerance = -approach.goal / 4;
    enum approach_end end = distance <= -form->inner_radius / 2
                                ? APPROACH_UNDECIDED
                                : idm_approach(world, &part->geometry, &sweep->passage, &approach);
    if (end == APPROACH_MEETS) {
        meet(sweep, approach.fraction, approach.separation.normal, false);
    } else if (end == APPROACH_UNDECIDED) {
        keep_centroid_out(sweep, &part->geometry);
    }
}

// A shape that starts in a sensor is news only if a command put it there.
static bool finds_crossing(const struct sweep *sweep, idem_fx *fraction) {
    const idem_world *world = sweep->world;
    const struct geometry *sensor = &form_at(world, sweep->target)->geometry;
    struct approach approach = {.tolerance = world->tuning.slop / 8,
                                .limit = FX_ONE,
                                .separation = idm_separation_at(world, sensor, &sweep->passage, 0)};
    approach.goal = -2 * approach.tolerance;
    if (approach.separation.distance <= 0) {
        uint32_t pair = idm_pair_find(world, sweep->shape, sweep->target);
        if (pair != NO_INDEX && (pair_at(world, pair)->flags & PAIR_TOUCHING)) {
            return false;
        }
        if (approach.separation.distance <= approach.goal) {
            *fraction = 0;
            return true;
        }
    }
    enum approach_end end = idm_approach(world, sensor, &sweep->passage, &approach);
    struct ray_hit hit = {.fraction = approach.fraction};
    bool crosses = end == APPROACH_MEETS ||
                   (end == APPROACH_UNDECIDED &&
                    cast_line(sweep, sensor, centroid_at(sweep, 0), centroid_at(sweep, FX_ONE), &hit));
    *fraction = hit.fraction;
    return crosses;
}

static void sweep_against_sensor(struct sweep *sweep) {
    struct crossing crossing = {sweep->target, sweep->shape, 0};
    if (sweep->status == IDEM_OK && finds_crossing(sweep, &crossing.fraction)) {
        sweep->status =
            scratch_append(sweep->world, &sweep->world->scratch->crossings, &crossing, sizeof crossing);
    }
}

// A shape that spins fast could reach many facets, and mostly meets one soon. So it is swept a short way
// first.
static void sweep_against_compound(struct sweep *sweep, const struct geometry *target,
                                   struct box_cast whole) {
    const idem_world *world = sweep->world;
    struct pose identity = pose_identity(world->dimensions);
    sweep->own_bounds = world->geometry->bounds(&sweep->form.geometry, &identity);
    sweep->travel = vec3_length(sweep->passage.shift);
    idem_fx stride = figure_at(world, sweep->form.body)->reach / 16;
    int stage = 0;
    while (stage < MAX_STAGES && sweep->passage.rim_travel >> 2 * (stage + 1) > stride) {
        stage++;
    }
    for (; stage >= 0 && !sweep->has_met; stage--) {
        sweep->limit = FX_ONE >> 2 * stage;
        struct box_cast cast = stage == 0 ? whole : idm_passage_cast(world, &sweep->passage, sweep->limit);
        idm_visit_parts(world, target, &cast, sweep_against_part, sweep);
    }
}

static void sweep_convex(struct sweep *sweep, struct box_cast cast) {
    const struct form *target = form_at(sweep->world, sweep->target);
    if (target->sensor) {
        sweep_against_sensor(sweep);
        return;
    }
    sweep->limit = FX_ONE;
    sweep->has_met = false;
    sweep->chords = 0;
    if (geometry_is_compound(&target->geometry)) {
        sweep->start = idm_passage_pose(sweep->world, &sweep->passage, 0);
        sweep_against_compound(sweep, &target->geometry, cast);
    } else {
        sweep_against_part(sweep, &(struct part){.geometry = target->geometry});
    }
}

static void sweep_core(void *context, const struct core *core) {
    struct sweep *sweep = context;
    const idem_world *world = sweep->world;
    struct form *form = &sweep->form;
    *form = *form_at(world, sweep->shape);
    form->geometry = core->geometry;
    form->pose.position = pose_apply(world->dimensions, &form->pose, core->offset);
    form->centred = false;
    form->centroid = core->centroid;
    form->inner_radius = core->inner_radius;
    struct box_cast cast = idm_passage_cast(world, &sweep->passage, FX_ONE);
    if (!bounds_are_empty(bounds_shared(bounds_swept(cast.bounds, cast.translation), sweep->target_bounds))) {
        sweep_convex(sweep, cast);
    }
}

// Loose terrain is swept as its cores, unless the whole of it comes near nothing.
static void sweep_form(struct sweep *sweep) {
    const idem_world *world = sweep->world;
    sweep->form = *form_at(world, sweep->shape);
    struct box_cast cast = idm_passage_cast(world, &sweep->passage, FX_ONE);
    if (!geometry_is_compound(&sweep->form.geometry)) {
        sweep_convex(sweep, cast);
        return;
    }
    const struct geometry *target = &form_at(world, sweep->target)->geometry;
    if (!geometry_is_compound(target)) {
        struct pose identity = pose_identity(world->dimensions);
        sweep->target_bounds = world->geometry->bounds(target, &identity);
    } else if (!idm_bound_facets(world->dimensions, target, cast, &sweep->target_bounds)) {
        return;
    }
    idm_visit_cores(&form_at(world, sweep->shape)->geometry, sweep_core, sweep);
}

// A target that moves is taken where it ends, with its shift given to the start of the passage.
static bool sweep_against_shape(void *context, uint32_t target) {
    struct sweep *sweep = context;
    const idem_world *world = sweep->world;
    const struct form *form = form_at(world, target);
    if (sweep->quarry == (form->sensor ? MOVING_SOLIDS : MOVING_SENSORS) ||
        !idm_may_pair(world, sweep->shape, target)) {
        return true;
    }
    idem_vec3 target_shift = shift_of(world, form->body);
    struct passage passage = {&sweep->form, sweep->path->start.pose,
                              vec3_sub(sweep->mover->shift, target_shift), sweep->mover->turn,
                              sweep->path->rim_travel};
    passage.start.position = vec3_add(passage.start.position, target_shift);
    sweep->target = target;
    sweep->target_pose = shape_pose(world, target);
    sweep->passage = idm_passage_seen_from(world, &sweep->target_pose, passage);
    sweep_form(sweep);
    return sweep->status == IDEM_OK;
}

idem_status idm_sweep_body(idem_world *world, const struct path *path, enum quarry quarry,
                           idem_fx others_shift, struct stop *first) {
    const struct mover *mover = mover_at(world, path->mover);
    const struct table *tree =
        table_of(world, quarry == STATIC_SHAPES ? CACHE_STATIC_TREE : CACHE_MOVING_TREE);
    struct sweep sweep = {.world = world, .mover = mover, .path = path, .quarry = quarry, .first = first};
    FOR_EACH_SHAPE (shape, world, mover->body) {
        const struct form *form = form_at(world, shape);
        if (form->sensor || form->inner_radius == 0) {
            continue;
        }
        TRY(require_time(world));
        sweep.shape = shape;
        struct passage passage = {form, path->start.pose, mover->shift, mover->turn, path->rim_travel};
        struct bounds bounds = bounds_swept(idm_passage_cast(world, &passage, FX_ONE).bounds, passage.shift);
        struct grid_box box = grid_box_round(world, &bounds, others_shift);
        idm_tree_query(tree, &box, sweep_against_shape, &sweep);
        TRY(sweep.status);
    }
    return IDEM_OK;
}
