// Continuous collision: takes a fast body back to where it first met something on its way.
//
// It keeps its velocity and loses the rest of the tick; the next step's contact does the rest.
#include "dynamics/approach.h"
#include "dynamics/broad_phase.h"
#include "dynamics/host_limits.h"
#include "dynamics/pairs.h"
#include "dynamics/scratch.h"
#include "dynamics/spin.h"
#include "dynamics/step.h"
#include "dynamics/vectors.h"
#include "terrain/cores.h"
#include "terrain/meeting.h"

#define WEDGED_FRACTION (FX_ONE / 16)
#define CHORD_ANGLE (FX_ONE / 8)
#define MAX_CHORDS 64
#define MAX_STAGES 3 // of a sweep against a compound, each four times as long as the last

// A sensor that a shape met at a fraction of its way.
struct crossing {
    uint32_t sensor, shape;
    idem_fx fraction;
};

enum quarry {
    STATIC_SHAPES, // solid or sensors
    MOVING_SOLIDS,
    MOVING_SENSORS
};

struct sweep {
    idem_world *world;
    const struct mover *mover;
    const struct path *path;
    enum quarry quarry;
    idem_fx fraction; // the first meeting so far, and
    uint32_t met;     // the shape met there, or NO_INDEX
    idem_vec3 wedged; // if the last resort stopped it there, the normal of that shape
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

static const struct mover *mover_of(const idem_world *world, uint32_t body) {
    const struct scratch *scratch = world->scratch;
    return is_awake(world, body)
               ? &ITEMS(scratch->movers, struct mover)[ITEMS(scratch->mover_of, uint32_t)[body]]
               : NULL;
}

static idem_vec3 shift_of(const idem_world *world, uint32_t body) {
    return mover_of(world, body) ? mover_of(world, body)->shift : VEC3_ZERO;
}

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
    if (fraction < sweep->fraction || (fraction == sweep->fraction && sweep->target <= sweep->met)) {
        sweep->fraction = fraction;
        sweep->met = sweep->target;
        sweep->wedged = is_wedged ? normal : VEC3_ZERO;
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

// Whether turning the body leaves the shape's centroid where it is, or nearly.
static bool is_central(const idem_world *world, const struct form *form) {
    return vec3_largest(pose_apply(world->dimensions, &form->pose, form->centroid)) <=
           form->inner_radius / 64;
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
    for (int i = 0; i < sweep->chords && FX_INT(i) / sweep->chords <= sweep->fraction; i++) {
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

// `others_shift` is the most that a shape in the moving tree has moved since its box was set.
static idem_status sweep_body(struct sweep *sweep, enum quarry quarry, idem_fx others_shift) {
    idem_world *world = sweep->world;
    sweep->quarry = quarry;
    FOR_EACH_SHAPE (shape, world, sweep->mover->body) {
        if (form_at(world, shape)->sensor || form_at(world, shape)->inner_radius == 0) {
            continue;
        }
        TRY(require_time(world));
        sweep->shape = shape;
        struct passage passage = {form_at(world, shape), sweep->path->start.pose, sweep->mover->shift,
                                  sweep->mover->turn, sweep->path->rim_travel};
        struct bounds bounds = bounds_swept(idm_passage_cast(world, &passage, FX_ONE).bounds, passage.shift);
        struct grid_box box = grid_box_round(world, &bounds, others_shift);
        idm_tree_query(table_of(world, quarry == STATIC_SHAPES ? CACHE_STATIC_TREE : CACHE_MOVING_TREE), &box,
                       sweep_against_shape, sweep);
        TRY(sweep->status);
    }
    return IDEM_OK;
}

static struct sweep begin_sweep(idem_world *world, const struct path *path) {
    return (struct sweep){.world = world,
                          .mover = &ITEMS(world->scratch->movers, struct mover)[path->mover],
                          .path = path,
                          .fraction = FX_ONE,
                          .met = NO_INDEX};
}

// Cuts the path to a fraction, after which it is carried a little further. The solver's gaps no longer hold,
// and gravity did not act for the time lost.
static void cut_short(idem_world *world, const struct path *path, idem_fx fraction, idem_vec3 carry) {
    if (fraction == FX_ONE) {
        return;
    }
    struct mover *mover = &ITEMS(world->scratch->movers, struct mover)[path->mover];
    mover->shift = vec3_add(vec3_scale(mover->shift, fraction), carry);
    mover->turn = vec3_scale(mover->turn, fraction);
    struct motion motion = read_motion(world, mover->body);
    idem_vec3 unearned = vec3_scale(mover->velocity_gain, FX_ONE - fraction);
    // Contacts may have borne its weight, unless it is falling.
    if (mover->lane == 0 ||
        wide_less(vec3_dot_wide(unearned, unearned), vec3_dot_wide(unearned, motion.velocity))) {
        mover->velocity_gain = vec3_sub(mover->velocity_gain, unearned);
        motion.velocity = limit_speed(&world->tuning, vec3_sub(motion.velocity, unearned));
    }
    idem_quat reached = motion.pose.rotation.spatial;
    motion.pose = path->start.pose;
    motion.angle = path->start.angle;
    motion.pose.position = vec3_add(motion.pose.position, mover->shift);
    turn_motion(world->dimensions, &motion, mover->turn);
    if (!figure_at(world, mover->body)->isotropic) {
        motion.spin = idm_carry_spin(world, mover->body, reached, motion.pose.rotation.spatial, motion.spin);
    }
    write_motion(world, mover->body, &motion);
    FOR_EACH_SHAPE (shape, world, mover->body) {
        idm_make_pairs_stale(world, shape);
    }
}

static uint32_t body_on(const idem_world *world, const struct path *path) {
    return ITEMS(world->scratch->movers, struct mover)[path->mover].body;
}

static bool is_bullet(const idem_world *world, const struct path *path) {
    return body_at(world, body_on(world, path))->bullet;
}

// Contacts let a body pivot about one end that has sunk, while the last resort holds its middle. It would
// gather speed without ever moving, so it loses its spin and its speed into the surface, and turns a little
// in place.
static void unwedge(idem_world *world, const struct sweep *sweep, idem_vec3 turn) {
    uint32_t body = sweep->mover->body;
    struct motion motion = read_motion(world, body);
    idem_vec3 inwards = vec3_scale(sweep->wedged, fx_min(vec3_dot(motion.velocity, sweep->wedged), 0));
    motion.velocity = without_locked(vec3_sub(motion.velocity, inwards), body_at(world, body)->locks);
    motion.spin = VEC3_ZERO;
    bool may_turn = true;
    FOR_EACH_SHAPE (shape, world, body) {
        may_turn &= form_at(world, shape)->sensor || is_central(world, form_at(world, shape));
    }
    if (may_turn) {
        idem_fx share = fx_div(world->tuning.margin, fx_max(sweep->path->rim_travel, world->tuning.margin));
        turn_motion(world->dimensions, &motion, vec3_scale(turn, share));
    }
    write_motion(world, body, &motion);
}

// It also notes the sensors that the body passes on the way there.
static idem_status stop_at_static_shapes(idem_world *world, const struct path *path, idem_fx others_shift) {
    struct scratch *scratch = world->scratch;
    struct sweep sweep = begin_sweep(world, path);
    scratch->crossings.size = 0;
    TRY(sweep_body(&sweep, STATIC_SHAPES, 0));
    TRY(is_bullet(world, path) ? sweep_body(&sweep, MOVING_SENSORS, others_shift) : IDEM_OK);
    for (size_t i = 0; i < ITEM_COUNT(scratch->crossings, struct crossing); i++) {
        const struct crossing *crossing = &ITEMS(scratch->crossings, struct crossing)[i];
        if (crossing->fraction <= sweep.fraction) {
            TRY(append_keyed(world, &scratch->crossed, crossing->sensor, crossing->shape));
        }
    }
    idem_vec3 turn = sweep.mover->turn;
    cut_short(world, path, sweep.fraction, VEC3_ZERO);
    if (sweep.fraction < WEDGED_FRACTION && !vec3_is_zero(sweep.wedged) && sweep.mover->lane != 0) {
        unwedge(world, &sweep, turn);
    }
    return IDEM_OK;
}

// Null unless the body is a bullet that is swept. Paths are by rising body.
static const struct path *path_of_bullet(const idem_world *world, uint32_t body) {
    const struct path *paths = ITEMS(world->scratch->paths, struct path);
    size_t low = 0;
    size_t high = ITEM_COUNT(world->scratch->paths, struct path);
    while (high - low > 1) {
        size_t middle = low + (high - low) / 2;
        *(body_on(world, &paths[middle]) <= body ? &low : &high) = middle;
    }
    return body_on(world, &paths[low]) == body && is_bullet(world, &paths[low]) ? &paths[low] : NULL;
}

// A bullet ends against what it met, wherever that ends. Two bullets stop at the same instant: any other way,
// the speed that they share would take one through the other.
static idem_status stop_at_moving_shapes(idem_world *world, const struct path *path, idem_fx others_shift) {
    struct sweep sweep = begin_sweep(world, path);
    TRY(sweep_body(&sweep, MOVING_SOLIDS, others_shift));
    if (sweep.met == NO_INDEX) {
        return IDEM_OK;
    }
    uint32_t other = form_at(world, sweep.met)->body;
    const struct path *other_path = path_of_bullet(world, other);
    idem_vec3 carry = VEC3_ZERO;
    if (other_path) {
        cut_short(world, other_path, sweep.fraction, VEC3_ZERO);
    } else {
        carry = vec3_scale(shift_of(world, other), FX_ONE - sweep.fraction);
    }
    cut_short(world, path, sweep.fraction, without_locked(carry, body_at(world, sweep.mover->body)->locks));
    return IDEM_OK;
}

static idem_fx longest_move(const idem_world *world) {
    const struct buffer *movers = &world->scratch->movers;
    idem_fx longest = 0;
    for (size_t i = 0; i < ITEM_COUNT(*movers, struct mover); i++) {
        const struct mover *mover = &ITEMS(*movers, struct mover)[i];
        idem_fx swing =
            fx_mul(fx_min(vec3_largest(mover->turn), FX_ONE), 2 * figure_at(world, mover->body)->reach);
        longest = fx_max(longest, vec3_largest(mover->shift) + swing);
    }
    return longest;
}

// Bullets go last, when all else is where it ends.
idem_status idm_sweep_fast_bodies(idem_world *world) {
    const struct path *paths = ITEMS(world->scratch->paths, struct path);
    size_t count = ITEM_COUNT(world->scratch->paths, struct path);
    bool has_bullets = false;
    for (size_t i = 0; i < count; i++) {
        has_bullets |= is_bullet(world, &paths[i]);
        TRY(is_bullet(world, &paths[i]) ? IDEM_OK : stop_at_static_shapes(world, &paths[i], 0));
    }
    if (!has_bullets) {
        return IDEM_OK;
    }
    idem_fx others_shift = longest_move(world);
    for (size_t i = 0; i < count; i++) {
        TRY(is_bullet(world, &paths[i]) ? stop_at_moving_shapes(world, &paths[i], others_shift) : IDEM_OK);
    }
    for (size_t i = 0; i < count; i++) {
        TRY(is_bullet(world, &paths[i]) ? stop_at_static_shapes(world, &paths[i], others_shift) : IDEM_OK);
    }
    return IDEM_OK;
}
