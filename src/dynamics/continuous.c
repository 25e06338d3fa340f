// Continuous collision: takes a fast body back to where it first met something on its way.
//
// It keeps its velocity and loses the rest of the tick; the next step's contact does the rest.
#include "dynamics/approach.h"
#include "dynamics/broad_phase.h"
#include "dynamics/pairs.h"
#include "dynamics/scratch.h"
#include "dynamics/step.h"

// A sensor that a shape met at a fraction of its way.
struct crossing {
    uint32_t sensor, shape;
    idem_fx fraction;
};

struct sweep {
    idem_world *world;
    const struct mover *mover;
    const struct path *path;
    bool is_bullet_pass; // it looks at what moves, and at nothing static
    idem_fx fraction;    // the first meeting so far, and
    uint32_t met;        // the shape met there, or NO_INDEX
    idem_status status;

    // The two shapes in hand.
    uint32_t shape, target;
    struct form form; // of the shape, as it is swept
    struct pose target_pose;
    struct passage passage; // in the target's frame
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
static void meet(struct sweep *sweep, idem_fx fraction, idem_vec3 normal) {
    const idem_world *world = sweep->world;
    if (fraction > sweep->fraction || (fraction == sweep->fraction && sweep->target > sweep->met)) {
        return;
    }
    normal = rotate(world->dimensions, &sweep->target_pose.rotation, normal);
    if (idm_is_solid_from(world, sweep->target, normal) &&
        idm_is_solid_from(world, sweep->shape, vec3_negate(normal))) {
        sweep->fraction = fraction;
        sweep->met = sweep->target;
    }
}

// The last resort: whatever else overlaps, the shape's centroid stays outside, so contacts push it back.
static void keep_centroid_out(struct sweep *sweep, const struct geometry *target) {
    const idem_world *world = sweep->world;
    const struct form *form = sweep->passage.form;
    struct pose start = idm_passage_pose(world, &sweep->passage, 0);
    struct pose end = idm_passage_pose(world, &sweep->passage, FX_ONE);
    idem_vec3 from = pose_apply(world->dimensions, &start, form->centroid);
    idem_vec3 way = vec3_sub(pose_apply(world->dimensions, &end, form->centroid), from);
    struct ray_hit hit;
    if (world->geometry->ray(target, from, way, &hit)) {
        idem_fx back = fx_div_sat(form->inner_radius / 8, fx_max(-vec3_dot(hit.normal, way), 1));
        meet(sweep, fx_max(hit.fraction - back, 0), hit.normal);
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

static void sweep_against_part(void *context, const struct part *part) {
    struct sweep *sweep = context;
    const idem_world *world = sweep->world;
    const struct form *form = sweep->passage.form;
    if (!idm_faces(world, part, &sweep->passage)) {
        return;
    }
    struct approach approach = {.limit = FX_ONE,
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
        meet(sweep, approach.fraction, approach.separation.normal);
    } else if (end == APPROACH_UNDECIDED) {
        keep_centroid_out(sweep, &part->geometry);
    }
}

static void sweep_against_sensor(struct sweep *sweep) {
    idem_world *world = sweep->world;
    const struct geometry *sensor = &form_at(world, sweep->target)->geometry;
    struct approach approach = {.tolerance = world->tuning.slop / 8,
                                .limit = FX_ONE,
                                .separation = idm_separation_at(world, sensor, &sweep->passage, 0)};
    approach.goal = -2 * approach.tolerance;
    if (approach.separation.distance > 0 &&
        idm_approach(world, sensor, &sweep->passage, &approach) == APPROACH_MEETS) {
        struct crossing crossing = {sweep->target, sweep->shape, approach.fraction};
        sweep->status = scratch_append(world, &world->scratch->crossings, &crossing, sizeof crossing);
    }
}

// A target that moves is taken where it ends, with its shift given to the start of the passage.
static bool sweep_against_shape(void *context, uint32_t target) {
    struct sweep *sweep = context;
    const idem_world *world = sweep->world;
    const struct form *form = form_at(world, target);
    if ((sweep->is_bullet_pass && form->sensor) || !idm_may_pair(world, sweep->shape, target)) {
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
    if (form->sensor) {
        sweep_against_sensor(sweep);
    } else {
        struct box_cast cast = idm_passage_cast(world, &sweep->passage, FX_ONE);
        idm_visit_parts(world, &form->geometry, &cast, sweep_against_part, sweep);
    }
    return sweep->status == IDEM_OK;
}

// Loose terrain is swept as a ball inside it, which keeps it from passing through anything.
static struct form swept_form(const idem_world *world, uint32_t shape) {
    struct form form = *form_at(world, shape);
    if (geometry_is_compound(&form.geometry)) {
        form.geometry = (struct geometry){.kind = IDEM_BALL, .radius = form.inner_radius};
        form.pose.position = pose_apply(world->dimensions, &form.pose, form.centroid);
        form.centroid = VEC3_ZERO;
        form.centred = false;
    }
    return form;
}

// `others_shift` is the most that a shape in the moving tree has moved since its box was set.
static idem_status sweep_body(struct sweep *sweep, idem_fx others_shift) {
    idem_world *world = sweep->world;
    FOR_EACH_SHAPE (shape, world, sweep->mover->body) {
        if (form_at(world, shape)->sensor || form_at(world, shape)->inner_radius == 0) {
            continue;
        }
        sweep->shape = shape;
        sweep->form = swept_form(world, shape);
        struct passage passage = {&sweep->form, sweep->path->start.pose, sweep->mover->shift,
                                  sweep->mover->turn, sweep->path->rim_travel};
        struct bounds bounds = bounds_swept(idm_passage_cast(world, &passage, FX_ONE).bounds, passage.shift);
        struct grid_box box = grid_box_round(world, &bounds, others_shift);
        idm_tree_query(table_of(world, sweep->is_bullet_pass ? CACHE_MOVING_TREE : CACHE_STATIC_TREE), &box,
                       sweep_against_shape, sweep);
        TRY(sweep->status);
    }
    return IDEM_OK;
}

static struct sweep begin_sweep(idem_world *world, const struct path *path, bool is_bullet_pass) {
    return (struct sweep){.world = world,
                          .mover = &ITEMS(world->scratch->movers, struct mover)[path->mover],
                          .path = path,
                          .is_bullet_pass = is_bullet_pass,
                          .fraction = FX_ONE,
                          .met = NO_INDEX};
}

// Cuts the path to its fraction. The solver's gaps no longer hold, and gravity did not act for the time lost.
static void cut_short(idem_world *world, struct path *path) {
    if (path->fraction == FX_ONE) {
        return;
    }
    struct mover *mover = &ITEMS(world->scratch->movers, struct mover)[path->mover];
    mover->shift = vec3_add(vec3_scale(mover->shift, path->fraction), path->carry);
    mover->turn = vec3_scale(mover->turn, path->fraction);
    struct motion motion = read_motion(world, mover->body);
    if (mover->lane == 0) {
        idem_vec3 unearned = vec3_scale(mover->velocity_gain, FX_ONE - path->fraction);
        mover->velocity_gain = vec3_sub(mover->velocity_gain, unearned);
        motion.velocity = limit_speed(&world->tuning, vec3_sub(motion.velocity, unearned));
    }
    motion.pose = path->start.pose;
    motion.angle = path->start.angle;
    motion.pose.position = vec3_add(motion.pose.position, mover->shift);
    turn_motion(world->dimensions, &motion, mover->turn);
    write_motion(world, mover->body, &motion);
    FOR_EACH_SHAPE (shape, world, mover->body) {
        idm_make_pairs_stale(world, shape);
    }
    path->fraction = FX_ONE;
    path->carry = VEC3_ZERO;
}

static idem_status stop_at_static_shapes(idem_world *world, struct path *path) {
    struct scratch *scratch = world->scratch;
    struct sweep sweep = begin_sweep(world, path, false);
    scratch->crossings.size = 0;
    TRY(sweep_body(&sweep, 0));
    for (size_t i = 0; i < ITEM_COUNT(scratch->crossings, struct crossing); i++) {
        const struct crossing *crossing = &ITEMS(scratch->crossings, struct crossing)[i];
        if (crossing->fraction <= sweep.fraction) {
            TRY(append_keyed(world, &scratch->crossed, crossing->sensor, crossing->shape));
        }
    }
    path->fraction = sweep.fraction;
    cut_short(world, path);
    return IDEM_OK;
}

static bool is_bullet(const idem_world *world, const struct path *path) {
    return body_at(world, ITEMS(world->scratch->movers, struct mover)[path->mover].body)->bullet;
}

static bool is_swept_bullet(const idem_world *world, uint32_t body) {
    const struct buffer *paths = &world->scratch->paths;
    for (size_t i = 0; i < ITEM_COUNT(*paths, struct path) && body_at(world, body)->bullet; i++) {
        if (ITEMS(world->scratch->movers, struct mover)[ITEMS(*paths, struct path)[i].mover].body == body) {
            return true;
        }
    }
    return false;
}

// A bullet ends against what it met, wherever that ends. Two bullets both stop where they met.
static idem_status aim_bullet(idem_world *world, struct path *path, idem_fx others_shift) {
    struct sweep sweep = begin_sweep(world, path, true);
    TRY(sweep_body(&sweep, others_shift));
    path->fraction = sweep.fraction;
    if (sweep.met != NO_INDEX && !is_swept_bullet(world, form_at(world, sweep.met)->body)) {
        idem_vec3 carry =
            vec3_scale(shift_of(world, form_at(world, sweep.met)->body), FX_ONE - sweep.fraction);
        path->carry = without_locked(carry, body_at(world, sweep.mover->body)->locks);
    }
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

// Bullets go last, when all else is where it ends, and are all aimed before any is moved.
idem_status idm_sweep_fast_bodies(idem_world *world) {
    struct path *paths = ITEMS(world->scratch->paths, struct path);
    size_t count = ITEM_COUNT(world->scratch->paths, struct path);
    bool has_bullets = false;
    for (size_t i = 0; i < count; i++) {
        has_bullets |= is_bullet(world, &paths[i]);
        TRY(is_bullet(world, &paths[i]) ? IDEM_OK : stop_at_static_shapes(world, &paths[i]));
    }
    if (!has_bullets) {
        return IDEM_OK;
    }
    idem_fx others_shift = longest_move(world);
    for (size_t i = 0; i < count; i++) {
        TRY(is_bullet(world, &paths[i]) ? aim_bullet(world, &paths[i], others_shift) : IDEM_OK);
    }
    for (size_t i = 0; i < count; i++) {
        if (is_bullet(world, &paths[i])) {
            cut_short(world, &paths[i]);
            TRY(stop_at_static_shapes(world, &paths[i]));
        }
    }
    return IDEM_OK;
}
