// Sweeps and rays through a character's surroundings.
//
// The gap to a convex part is a convex function of the character's position. So every measurement gives a
// plane that the part is behind, most parts are ruled out by a plane alone, and Newton's method never
// overshoots.
#include "character/surroundings.h"

#define MAX_ADVANCES 24
#define MAX_PIECES 64
#define PARALLEL_SHIFT 15 // a move that closes in by this small a part of its length goes along

// ---- Measuring

static idem_fx with_sign_of(idem_fx size, idem_fx sign) {
    return fx_abs(sign) < 64 ? 0 : sign < 0 ? -size : size;
}

// The character's farthest point along a unit vector, from its centre and without its radius.
static idem_vec3 farthest_of_core(const struct surroundings *around, idem_vec3 unit) {
    const struct geometry *geometry = &around->geometry;
    if (geometry->kind == IDEM_BOX) {
        idem_vec3 own = mat3_unapply(&around->axes, unit);
        idem_vec3 half = geometry->half_extents;
        return mat3_apply(&around->axes, (idem_vec3){with_sign_of(half.x, own.x), with_sign_of(half.y, own.y),
                                                     with_sign_of(half.z, own.z)});
    }
    return vec3_scale(around->axes.y, with_sign_of(geometry->half_length, vec3_dot(around->axes.y, unit)));
}

// A bit for each edge that a point is outside of, seen along the facet's normal. In 2D there is one edge.
static unsigned edges_passed(int dimensions, const struct near_part *part, idem_vec3 point) {
    const idem_vec3 *corners = part->corners;
    if (dimensions == 2) {
        idem_vec3 span = vec3_sub(corners[1], corners[0]);
        return wide_sign(vec3_dot_wide(vec3_sub(point, corners[0]), span)) < 0 ||
               wide_sign(vec3_dot_wide(vec3_sub(point, corners[1]), span)) > 0;
    }
    unsigned passed = 0;
    for (unsigned i = 0; i < 3; i++) {
        idem_vec3 inward = vec3_cross(part->face.normal, vec3_sub(corners[i == 2 ? 0 : i + 1], corners[i]));
        passed |= (unsigned)(wide_sign(vec3_dot_wide(inward, vec3_sub(point, corners[i]))) < 0) << i;
    }
    return passed;
}

// From the nearest point of a segment to a point.
static idem_vec3 offset_from_edge(idem_vec3 from, idem_vec3 to, idem_vec3 point) {
    idem_vec3 span = vec3_sub(to, from);
    idem_vec3 offset = vec3_sub(point, from);
    wide along = vec3_dot_wide(offset, span);
    wide whole = vec3_dot_wide(span, span);
    if (wide_sign(along) <= 0) {
        return offset;
    }
    return vec3_sub(offset, wide_less(along, whole) ? vec3_share(span, share_of(along, whole)) : span);
}

// A round shape is mostly nearest to an edge with the end that is nearest to the plane, which is quick to
// find.
static bool measure_from_end(const struct surroundings *around, const struct near_part *part, idem_vec3 end,
                             unsigned edges, struct separation *found) {
    const struct geometry *geometry = &around->geometry;
    idem_vec3 centre = vec3_add(part->measured_at, end);
    idem_vec3 best = VEC3_ZERO;
    for (unsigned i = 0; i < 3; i++) {
        if (edges >> i & 1) {
            idem_vec3 offset = offset_from_edge(part->corners[i], part->corners[i == 2 ? 0 : i + 1], centre);
            bool is_first = (edges & ((1U << i) - 1)) == 0;
            best = is_first || wide_less(vec3_dot_wide(offset, offset), vec3_dot_wide(best, best)) ? offset
                                                                                                   : best;
        }
    }
    if (vec3_largest(best) < geometry->radius / 2 || wide_sign(vec3_dot_wide(best, end)) > 0) {
        return false;
    }
    idem_vec3 normal = idem_vec3_normalize(best);
    *found = (struct separation){vec3_dot(normal, best) - geometry->radius, normal, vec3_sub(centre, best)};
    return true;
}

static struct separation measure_facet(const struct surroundings *around, const struct near_part *part) {
    const idem_world *world = around->world;
    const struct geometry *geometry = &around->geometry;
    idem_vec3 position = part->measured_at;
    idem_vec3 normal = part->face.normal;
    idem_fx gap = gap_to(&part->face, position);
    idem_vec3 lowest = farthest_of_core(around, vec3_negate(normal));
    unsigned edges = edges_passed(world->dimensions, part, vec3_add(position, lowest));
    if (edges == 0 && gap > -around->radius) {
        return (struct separation){gap, normal,
                                   vec3_advance(vec3_add(position, lowest), normal, -gap - geometry->radius)};
    }
    struct separation found;
    bool has_end = geometry->kind == IDEM_BALL || (geometry->kind == IDEM_CAPSULE && !vec3_is_zero(lowest));
    if (edges != 0 && has_end && measure_from_end(around, part, lowest, edges, &found)) {
        return found;
    }
    return world->geometry->separation(&(struct geometry){.kind = GEOMETRY_FACET, .corners = part->corners},
                                       geometry, &(struct pose){position, around->rotation},
                                       world->tuning.slop);
}

static struct separation measure_convex(const struct surroundings *around, const struct obstacle *obstacle,
                                        idem_vec3 position) {
    const idem_world *world = around->world;
    struct pose pose = {into_obstacle(obstacle, vec3_sub(position, obstacle->pose.position)),
                        obstacle->relative};
    struct separation own =
        world->geometry->separation(obstacle->geometry, &around->geometry, &pose, world->tuning.slop);
    return (struct separation){own.distance, out_of_obstacle(obstacle, own.normal),
                               vec3_add(obstacle->pose.position, out_of_obstacle(obstacle, own.point))};
}

// From the part to the character at a position.
static const struct separation *measure(const struct surroundings *around, struct near_part *part,
                                        idem_vec3 position) {
    if (!part->is_measured || !vec3_is_zero(vec3_sub(position, part->measured_at))) {
        part->measured_at = position;
        part->separation = part->is_facet ? measure_facet(around, part)
                                          : measure_convex(around, obstacle_of(around, part), position);
        part->barrier = (struct barrier){
            part->separation.normal, vec3_dot(part->separation.normal, position) - part->separation.distance};
        part->is_measured = true;
    }
    return &part->separation;
}

// A facet is solid only from the front.
static bool is_behind(const struct near_part *part, idem_vec3 position) {
    return part->is_facet && vec3_dot(part->face.normal, position) < part->face_level;
}

// A round shape that comes up through a row of one-way shapes must not catch on the next one's edge.
static bool is_solid_from(const struct surroundings *around, const struct obstacle *obstacle,
                          idem_vec3 normal) {
    return !obstacle->is_one_way || vec3_dot(obstacle->solid_side, normal) >=
                                        fx_clamp(around->floor_cosine, FX_ONE / 2, FX_RATIO(7, 10));
}

static bool is_passing_through(const struct obstacle *obstacle, idem_fx gap) {
    return obstacle->is_one_way && gap < -obstacle->solid_depth;
}

idem_slide_hit idm_hit_of(const struct surroundings *around, const struct near_part *part, idem_fx fraction) {
    return (idem_slide_hit){fraction, part->separation.normal, part->separation.point,
                            obstacle_of(around, part)->shape, part->feature};
}

const struct separation *idm_measure_near(struct surroundings *around, struct near_part *part,
                                          idem_vec3 position, idem_fx gap) {
    if (part->is_passed || (part->is_facet && gap_to(&part->face, position) >= gap) ||
        is_behind(part, position) || (part->is_measured && gap_to(&part->barrier, position) >= gap)) {
        return NULL;
    }
    const struct obstacle *obstacle = obstacle_of(around, part);
    const struct separation *found = measure(around, part, position);
    if (found->distance >= gap || is_passing_through(obstacle, found->distance) ||
        !is_solid_from(around, obstacle, found->normal)) {
        return NULL;
    }
    idem_slide_hit hit = idm_hit_of(around, part, 0);
    part->is_passed = !idm_is_stopped_by(around, &hit, true);
    return part->is_passed ? NULL : found;
}

// ---- Sweeping

struct sweep {
    struct surroundings *around;
    idem_vec3 from, way;
    idem_fx skin, tolerance;
    bool is_ray, is_firm_only;
    struct near_part *part; // that of the best hit so far, or null
    idem_slide_hit hit;
};

// Along a barrier, the gap falls from `start` by `closing` over the whole way.
struct descent {
    idem_fx start, closing;
};

ALWAYS_INLINE struct descent descent_to(const struct sweep *sweep, const struct barrier *barrier) {
    return (struct descent){gap_to(barrier, sweep->from), -vec3_dot(barrier->normal, sweep->way)};
}

// It stays out of the skin, as far as matters, or gets to it only after the best hit so far.
ALWAYS_INLINE bool stays_clear(const struct sweep *sweep, struct descent descent) {
    idem_fx closing = fx_max(descent.closing, 0);
    return descent.start - closing >= sweep->skin - sweep->tolerance ||
           (sweep->part &&
            descent.start - fx_mul(closing, sweep->hit.fraction) > sweep->skin + sweep->tolerance);
}

// Of hits at one fraction, the one that faces the move most: the others may be seams of the same surface.
static void offer(struct sweep *sweep, struct near_part *part, const idem_slide_hit *hit) {
    if (!is_solid_from(sweep->around, obstacle_of(sweep->around, part), hit->normal)) {
        return;
    }
    if (!sweep->part || hit->fraction < sweep->hit.fraction ||
        (hit->fraction == sweep->hit.fraction &&
         wide_less(vec3_dot_wide(hit->normal, sweep->way), vec3_dot_wide(sweep->hit.normal, sweep->way)))) {
        sweep->part = part;
        sweep->hit = *hit;
    }
}

static idem_fx fraction_at_skin(const struct sweep *sweep, struct descent descent) {
    idem_fx room = descent.start - sweep->skin;
    return room <= sweep->tolerance ? 0 : fx_min(fx_div_sat(room, descent.closing), FX_ONE);
}

static void offer_sweep(struct sweep *sweep, struct near_part *part, struct descent descent) {
    idem_slide_hit hit = idm_hit_of(sweep->around, part, fraction_at_skin(sweep, descent));
    offer(sweep, part, &hit);
}

// After a graze the way back to the skin is long, and a round shape curves away from the barrier along it.
// The hit would be too early, and which of two parts gave it would depend on their order. So it measures
// again.
static struct descent back_off(const struct sweep *sweep, struct near_part *part, struct descent descent) {
    idem_fx roundness = sweep->around->geometry.radius + sweep->skin;
    for (int advance = 0; advance < MAX_ADVANCES; advance++) {
        idem_vec3 place = vec3_advance(sweep->from, sweep->way, fraction_at_skin(sweep, descent));
        idem_vec3 back = vec3_sub(place, part->measured_at);
        if (!wide_less(wide_mul(roundness, sweep->tolerance), vec3_dot_wide(back, back))) {
            break;
        }
        measure(sweep->around, part, place);
        struct descent nearer = descent_to(sweep, &part->barrier);
        if (nearer.closing <= 0) { // by rounding alone
            break;
        }
        descent = nearer;
    }
    return descent;
}

// It aims a little inside the skin, so that what it only grazes is no hit, and then backs off to the skin.
static void approach(struct sweep *sweep, struct near_part *part, struct descent descent) {
    idem_fx bar = sweep->skin - sweep->tolerance;
    for (int advance = 0; advance < MAX_ADVANCES; advance++) {
        idem_fx fraction =
            fx_min(fx_div_sat(descent.start - bar + sweep->tolerance, descent.closing), FX_ONE);
        idem_fx gap = measure(sweep->around, part, vec3_advance(sweep->from, sweep->way, fraction))->distance;
        descent = descent_to(sweep, &part->barrier);
        if (descent.closing <= 0 || stays_clear(sweep, descent)) {
            return;
        }
        if (gap <= bar) {
            break;
        }
    }
    offer_sweep(sweep, part, back_off(sweep, part, descent));
}

// From inside the skin it may go along or out, but no deeper.
static void leave(struct sweep *sweep, struct near_part *part, struct descent descent) {
    bool is_skipped = is_passing_through(obstacle_of(sweep->around, part), descent.start) ||
                      (sweep->is_firm_only && descent.start < -sweep->tolerance);
    if (!is_skipped && descent.closing > 16 + (vec3_largest(sweep->way) >> PARALLEL_SHIFT)) {
        offer_sweep(sweep, part, descent);
    }
}

static void sweep_part(struct sweep *sweep, struct near_part *part) {
    idem_fx bar = sweep->skin - sweep->tolerance;
    struct descent descent = {IDEM_FX_MIN, 0}; // no barrier is known yet
    if (part->is_facet) {
        descent = descent_to(sweep, &part->face);
        bool starts_behind = descent.start + part->face.offset < part->face_level;
        if (starts_behind || stays_clear(sweep, descent)) {
            return;
        }
    }
    if (part->is_measured) {
        struct descent known = descent_to(sweep, &part->barrier);
        if (stays_clear(sweep, known)) {
            return;
        }
        descent = known.start >= bar ? known : descent;
    }
    if (sweep->is_firm_only && obstacle_of(sweep->around, part)->firmness != PUSHES) {
        return;
    }
    if (descent.start < bar) {
        measure(sweep->around, part, sweep->from);
        descent = descent_to(sweep, &part->barrier);
    }
    if (descent.start < bar) {
        leave(sweep, part, descent);
    } else if (!stays_clear(sweep, descent)) {
        approach(sweep, part, descent);
    }
}

static void cast_at_part(struct sweep *sweep, struct near_part *part) {
    const struct obstacle *obstacle = obstacle_of(sweep->around, part);
    const struct geometry_functions *functions = sweep->around->world->geometry;
    struct ray_hit found;
    if (part->is_facet) {
        struct geometry facet = {.kind = GEOMETRY_FACET, .corners = part->corners};
        if (!functions->ray(&facet, sweep->from, sweep->way, &found)) {
            return;
        }
    } else if (functions->ray(obstacle->geometry,
                              into_obstacle(obstacle, vec3_sub(sweep->from, obstacle->pose.position)),
                              into_obstacle(obstacle, sweep->way), &found)) {
        found.normal = out_of_obstacle(obstacle, found.normal);
    } else {
        return;
    }
    offer(sweep, part,
          &(idem_slide_hit){found.fraction, found.normal,
                            vec3_advance(sweep->from, sweep->way, found.fraction), obstacle->shape,
                            part->feature});
}

// The filter is asked only about the first hit, and then about the first of the rest.
static bool sweep_piece(struct sweep *sweep) {
    struct surroundings *around = sweep->around;
    idem_vec3 end = vec3_add(sweep->from, sweep->way);
    struct bounds bounds = sweep->is_ray
                               ? (struct bounds){vec3_min(sweep->from, end), vec3_max(sweep->from, end)}
                               : idm_swept_bounds(around, sweep->from, sweep->way, sweep->skin);
    idm_gather(around, &bounds);
    struct near_part *parts = parts_of(around);
    size_t count = count_parts(around);
    for (;;) {
        sweep->part = NULL;
        for (size_t i = 0; i < count; i++) {
            if (bounds_overlap(&parts[i].bounds, &bounds) && !parts[i].is_passed) {
                (sweep->is_ray ? cast_at_part : sweep_part)(sweep, &parts[i]);
            }
        }
        if (!sweep->part || idm_is_stopped_by(around, &sweep->hit, !sweep->is_ray)) {
            return sweep->part != NULL;
        }
        sweep->part->is_passed = true;
    }
}

// A long way is taken in pieces, so that it gathers only what is near.
static bool run_sweep(struct surroundings *around, const idem_slide_cast *cast, bool is_firm_only,
                      idem_slide_hit *hit) {
    struct sweep sweep = {.around = around,
                          .from = cast->from,
                          .way = cast->displacement,
                          .skin = cast->skin,
                          .tolerance = around->tolerance,
                          .is_ray = cast->is_ray,
                          .is_firm_only = is_firm_only};
    idem_fx length = vec3_largest(cast->displacement);
    int64_t pieces = length <= around->size ? 1 : fx_min(length / around->size + 1, MAX_PIECES);
    for (int64_t piece = 0; piece < pieces && !around->lacks_memory; piece++) {
        if (pieces > 1) {
            sweep.from = vec3_advance(cast->from, cast->displacement, FX_INT(piece) / pieces);
            sweep.way = vec3_sub(vec3_advance(cast->from, cast->displacement, FX_INT(piece + 1) / pieces),
                                 sweep.from);
        }
        if (sweep_piece(&sweep)) {
            *hit = sweep.hit;
            hit->fraction = pieces == 1 ? hit->fraction : (FX_INT(piece) + hit->fraction) / pieces;
            return true;
        }
    }
    return false;
}

bool idm_sweep_surroundings(void *context, const idem_slide_cast *cast, idem_slide_hit *hit) {
    return run_sweep(context, cast, false, hit);
}

bool idm_sweep_firm(struct surroundings *around, const idem_slide_cast *cast, idem_slide_hit *hit) {
    return run_sweep(around, cast, true, hit);
}
