// Sweeps a particle through one tick, from bounce to bounce.
#include "dynamics/approach.h"
#include "dynamics/pairs.h"
#include "dynamics/particles.h"
#include "dynamics/surfaces.h"

#define MAX_BOUNCES 5 // in a tick; after that many, a particle waits for the next
#define NEARLY_FLAT FX_RATIO(19, 20)

struct impact {
    idem_fx fraction, depth;
    idem_vec3 normal, surface_velocity;
    uint32_t shape;
    uint64_t feature;
};

// One straight stretch of the way. Bodies have moved already, so each shape sees it from where it is now.
struct leg {
    const idem_world *world;
    const struct hop *hop;
    idem_vec3 way;
    int64_t time; // that is left
    struct form form;
    struct impact first;

    // The shape in hand.
    uint32_t shape;
    struct pose frame;
    idem_vec3 surface_velocity;
    struct passage passage;
    struct box_cast cast;
};

static void note_impact(struct leg *leg, idem_fx fraction, const struct separation *at, uint64_t feature) {
    const idem_world *world = leg->world;
    idem_vec3 normal = rotate(world->dimensions, &leg->frame.rotation, at->normal);
    if (fraction > leg->first.fraction ||
        (fraction == leg->first.fraction && -at->distance <= leg->first.depth) ||
        (form_at(world, leg->shape)->one_way &&
         (at->distance < -world->tuning.slop || !idm_is_solid_from(world, leg->shape, normal)))) {
        return;
    }
    leg->first = (struct impact){fraction, -at->distance, normal, leg->surface_velocity, leg->shape, feature};
    leg->cast.limit = fx_min(fraction + CAST_GRACE, FX_ONE);
}

// Whether it goes deeper, or fails to come out.
static bool presses(const struct leg *leg, const struct separation *at) {
    return vec3_dot(at->normal, leg->passage.shift) <
           fx_max(-at->distance, 0) - leg->world->tuning.slop / 256;
}

static void sweep_part(void *context, const struct part *part) {
    struct leg *leg = context;
    const idem_world *world = leg->world;
    idem_fx tolerance = world->tuning.slop / 256;
    bool is_facet = part->geometry.kind == GEOMETRY_FACET;
    if (is_facet) {
        idem_fx height =
            vec3_dot(part->normal, vec3_sub(leg->passage.start.position, part->geometry.corners[0]));
        idem_fx lowest = height + fx_min(vec3_dot(part->normal, leg->passage.shift), 0);
        if (height < -tolerance || lowest > leg->hop->radius - tolerance) {
            return;
        }
    }
    struct approach approach = {.tolerance = tolerance,
                                .limit = leg->cast.limit,
                                .separation = idm_separation_at(world, &part->geometry, &leg->passage, 0)};
    struct separation *at = &approach.separation;
    if (at->distance > tolerance &&
        idm_approach(world, &part->geometry, &leg->passage, &approach) == APPROACH_MISSES) {
        return;
    }
    // The seams between facets must not trip what slides over them.
    if (is_facet &&
        (vec3_dot(at->normal, part->normal) > NEARLY_FLAT || at->distance + leg->hop->radius < tolerance)) {
        at->normal = part->normal;
    }
    if (presses(leg, at)) {
        note_impact(leg, approach.fraction, at, part->feature);
    }
}

// Returns false if the particle is buried in it.
static bool sweep_shape(struct leg *leg, uint32_t shape) {
    const idem_world *world = leg->world;
    const struct hop *hop = leg->hop;
    const struct form *form = form_at(world, shape);
    leg->shape = shape;
    leg->frame = shape_pose(world, shape);
    leg->surface_velocity = VEC3_ZERO;
    // A loaded fat box may lie anywhere, however far from its shape.
    if (vec3_largest(vec3_sub(hop->position, leg->frame.position)) > world->tuning.max_position / 8) {
        return true;
    }
    if (is_awake(world, form->body)) {
        struct motion motion = read_motion(world, form->body);
        idem_vec3 arm = vec3_no_longer(vec3_sub(hop->position, motion.pose.position),
                                       figure_at(world, form->body)->reach + hop->radius);
        idem_vec3 swirl = vec3_within(idem_vec3_cross(motion.spin, arm), world->tuning.max_speed);
        leg->surface_velocity = vec3_add(motion.velocity, swirl);
    }
    idem_vec3 carried = vec3_during(leg->surface_velocity, leg->time);
    idem_vec3 start = pose_unapply(world->dimensions, &leg->frame, vec3_add(hop->position, carried));
    leg->passage.start.position = start;
    leg->passage.shift = unrotate(world->dimensions, &leg->frame.rotation, vec3_sub(leg->way, carried));
    if (!form->one_way && idm_is_in_terrain(&form->geometry, start)) {
        struct separation way;
        uint64_t feature;
        bool comes_out = idm_find_way_up(world, &form->geometry, start, hop->radius, &way, &feature);
        if (comes_out && presses(leg, &way)) {
            note_impact(leg, 0, &way, feature);
        }
        return comes_out;
    }
    leg->cast =
        (struct box_cast){bounds_padded(world->dimensions, (struct bounds){start, start}, hop->radius),
                          leg->passage.shift, fx_min(leg->first.fraction + CAST_GRACE, FX_ONE)};
    idm_visit_parts(world, &form->geometry, &leg->cast, sweep_part, leg);
    return true;
}

// Coulomb's law: friction takes from the sliding at most its share of what the impact gave.
static idem_vec3 rubbed(idem_vec3 sliding, idem_fx friction, idem_fx given) {
    return vec3_sub(sliding, vec3_no_longer(sliding, fx_mul(friction, fx_max(given, 0))));
}

// Changes the velocity, and finds the rest of the way.
static void bounce(struct leg *leg, struct hop *hop) {
    const idem_world *world = leg->world;
    const struct tuning *tuning = &world->tuning;
    const struct impact *impact = &leg->first;
    idem_vec3 normal = impact->normal;
    idem_material material = idm_material_at(world, impact->shape, impact->feature);
    idem_vec3 surface =
        vec3_add(impact->surface_velocity, vec3_beside(idm_belt_velocity(world, impact->shape), normal));
    idem_vec3 relative = vec3_sub(hop->velocity, surface);
    idem_fx friction = idm_wide_sqrt(wide_mul(material.friction, hop->spec->friction));
    idem_fx rising = vec3_dot(relative, normal);
    idem_fx falling = -vec3_dot(hop->gain, normal);

    // The velocity is that of the middle of the tick, but the impact has its own moment.
    idem_fx lateness = FX_ONE / 2 - fx_div(leg->time, tuning->tick_time);
    idem_fx speed = fx_mul(falling, lateness) - rising;
    idem_fx restitution = fx_max(material.restitution, hop->spec->restitution);
    idem_fx given = fx_max(-rising, 0);
    idem_vec3 sliding = vec3_beside(relative, normal);
    idem_fx threshold =
        fx_max(metres(tuning, settings_at(world, 0)->bounce_metres_a_second), 2 * fx_abs(falling));
    if (restitution > 0 && speed > threshold) {
        given = speed + fx_mul(speed, restitution);
        sliding = rubbed(sliding, friction, given);
    } else {
        // It stays down, so the surface also bears the second half of gravity, with what grip is left.
        idem_vec3 slower = rubbed(sliding, friction, given);
        if (falling > 0 && rising <= 0) {
            idem_vec3 later = vec3_advance(slower, vec3_beside(hop->gain, normal), FX_ONE / 2);
            hop->gain = vec3_times(vec3_sub(rubbed(later, friction, falling / 2), slower), 2);
        }
        sliding = slower;
    }
    hop->velocity = limit_speed(tuning, vec3_advance(vec3_add(surface, sliding), normal, rising + given));
    hop->touches = true;
    hop->is_carried |= !vec3_is_zero(surface);

    // It leaves by a hair's breadth, and being pushed out of an overlap gives it no speed.
    leg->way = vec3_during(hop->velocity, leg->time);
    idem_fx leaving = vec3_dot(normal, vec3_sub(leg->way, vec3_during(impact->surface_velocity, leg->time)));
    leg->way =
        vec3_advance(leg->way, normal, fx_max(fx_max(impact->depth, 0) + tuning->slop / 64 - leaving, 0));
}

idem_status idm_bounce_particle(const struct lookout *lookout, struct hop *hop, int kinds) {
    const idem_world *world = lookout->world;
    struct leg leg;
    leg.world = world;
    leg.hop = hop;
    leg.time = world->tuning.tick_time;
    leg.way = vec3_during(hop->velocity, leg.time);
    leg.form = (struct form){.geometry = {.kind = IDEM_BALL, .radius = hop->radius}, .centred = true};
    leg.passage = (struct passage){.form = &leg.form, .start = pose_identity(world->dimensions)};
    for (int count = 0; count < MAX_BOUNCES; count++) {
        idem_vec3 end = vec3_add(hop->position, leg.way);
        struct grid_box box = box_between(world, hop->position, end, particle_reach(world, hop->radius));
        TRY(idm_look_out(lookout, &box, count == 0 ? kinds : ALL_OBSTACLES));
        leg.first = (struct impact){.fraction = 2 * FX_ONE};
        FOR_EACH_FOUND(found, *lookout->found) {
            hop->is_buried |= !sweep_shape(&leg, (uint32_t)found->item);
        }
        if (hop->is_buried || leg.first.fraction > FX_ONE) {
            hop->position = hop->is_buried ? hop->position : end;
            return IDEM_OK;
        }
        hop->position = vec3_advance(hop->position, leg.way, leg.first.fraction);
        leg.time -= fx_mul(leg.time, leg.first.fraction);
        bounce(&leg, hop);
    }
    return IDEM_OK;
}
