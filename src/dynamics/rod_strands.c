// Takes awake rods into the solver's terms, and back into their records.
#include "dynamics/pairs.h"
#include "dynamics/rod_solver.h"

#define MAX_MASS_RATIO (1 << 18) // of the tied bodies to a point: a lighter rod is made heavier
#define RIGIDITY 256             // the stiffness of what is rigid, for each point's mass that it may bear
#define CRUSH_ACCELERATION FX_INT(20) // a limp segment bears a point's mass times this, and then folds

static idem_status add_strand(const struct rod_job *job, uint32_t index, uint32_t first_node) {
    idem_world *world = job->world;
    const struct rod *rod = rod_at(world, index);
    idem_fx borne = 0;
    idem_fx tied = 0;
    TRY(idm_link_rod_neighbours(job, rod, &borne));
    FOR_EACH_ROD_POINT(point, rod) {
        tied = fx_max(tied, dynamic_mass(world, tied_body(world, point)));
    }
    struct strand strand = {index, first_node,
                            fx_max(rod->spec.mass / (rod->count - 1), tied / MAX_MASS_RATIO), 0,
                            idm_fall_during(world, job->time, rod->spec.damping, 0)};
    idem_fx points = fx_min(fx_div_sat(borne, strand.point_mass), MAX_STIFFNESS) + FX_INT(rod->count);
    strand.rigid = fx_min(points, MAX_STIFFNESS / RIGIDITY) * RIGIDITY;
    strand.rigid = fx_max(strand.rigid, FX_INT(4096));
    // The air takes nothing from its weight.
    strand.fall.gain =
        vec3_during(idm_fall_during(world, job->time, 0, rod->spec.gravity_scale).gain, job->time);
    return scratch_append(world, &world->scratch->strands, &strand, sizeof strand);
}

// A force, or a moment times a length, in the solver's terms.
static scaled in_solver_terms(const struct rod_job *job, idem_fx stiffness) {
    return idm_scaled_div(idm_scaled_from_fx(stiffness),
                          scaled_product(job->strand->point_mass, FX_INT(job->rate * job->rate)));
}

static idem_fx over(scaled value, scaled under, idem_fx most) {
    return fx_min(idm_scaled_to_fx(idm_scaled_div(value, under)), most);
}

// Bending resists the difference between the directions of two segments.
static void set_bending(const struct rod_job *job, int point, scaled stiffness) {
    struct node *node = &job->nodes[point];
    idem_fx euler_load =
        over(scaled_times(stiffness, FX_INT(10)), scaled_product(node->rest, node->rest), FX_INT(1 << 22));
    node->crush += job->rod->spec.bend_stiffness == IDEM_ROD_RIGID ? FX_INT(1 << 22) : euler_load;
    if (point == 0) {
        return;
    }
    idem_fx shorter = fx_min(node[-1].rest, node->rest);
    idem_fx before = fx_div(shorter, node[-1].rest);
    idem_fx after = fx_div(shorter, node->rest);
    node->bend = (struct band_span){point - 1, 3, {before, -before - after, after}};
    node->bend_stiffness =
        job->rod->spec.bend_stiffness == IDEM_ROD_RIGID
            ? MAX_STIFFNESS / 4
            : over(stiffness,
                   scaled_times(scaled_product(shorter, shorter), (node[-1].rest + node->rest) / 2),
                   MAX_STIFFNESS / 4);
}

static void set_materials(const struct rod_job *job) {
    const struct rod_spec *spec = &job->rod->spec;
    const struct tuning *tuning = &job->world->tuning;
    idem_fx rigid = job->strand->rigid;
    scaled stretching = scaled_times(in_solver_terms(job, spec->stretch_stiffness), FX_INT(ROD_EASE));
    scaled bending = in_solver_terms(job, spec->bend_stiffness);
    idem_fx crush = over_time(over_time(metres(tuning, CRUSH_ACCELERATION), job->time), job->time);
    for (int point = 0; point + 1 < job->count; point++) {
        struct node *node = &job->nodes[point];
        node->stiffness = spec->stretch_stiffness == IDEM_ROD_RIGID
                              ? rigid
                              : over(stretching, idm_scaled_from_fx(node->rest), rigid);
        // A stiff rod whose body has jumped reels it in, where a soft one is a catapult.
        node->most_error =
            node->stiffness >= rigid / 16 ? ROD_EASE * job->recovery_stride : tuning->max_speed;
        node->crush = crush;
        if (spec->bend_stiffness > 0) {
            set_bending(job, point, bending);
        }
    }
}

static idem_status load_tie(const struct rod_job *job, struct node *node, uint32_t point) {
    const idem_world *world = job->world;
    TRY(idm_find_puppet(job, tied_body(world, point), &node->puppet));
    struct puppet *puppet = puppet_at(job, node->puppet);
    if (puppet->mass != 0) {
        node->pull = vec3_within(rod_point_at(world, point)->pull, job->max_stride);
        idm_steady_puppet(puppet, arm_of(world, point, &puppet->pose), node->pull);
    }
    // A body that lies on something does not fall, and must not drag the rod down.
    if (!puppet->has_support) {
        puppet->has_support = true;
        puppet->stride_gain = vec3_scale(puppet->stride_gain, FX_ONE - rod_point_at(world, point)->support);
    }
    return IDEM_OK;
}

static void find_nearest_holds(const struct rod_job *job) {
    for (int i = 0; i < job->count; i++) {
        struct node *node = &job->nodes[i];
        node->nearest_hold = is_held(node) ? i : i > 0 ? node[-1].nearest_hold : -1;
        node->tether = is_held(node) || i == 0 ? 0 : node[-1].tether + node[-1].rest;
    }
    for (int i = job->count - 2; i >= 0; i--) {
        struct node *node = &job->nodes[i];
        if (node[1].nearest_hold > i &&
            (node->nearest_hold < 0 || node[1].tether + node->rest < node->tether)) {
            node->nearest_hold = node[1].nearest_hold;
            node->tether = node[1].tether + node->rest;
        }
    }
}

static idem_status load_nodes(const struct rod_job *job) {
    const idem_world *world = job->world;
    idem_fx share_before = 0;
    for (int i = 0; i < job->count; i++) {
        uint32_t index = job->rod->first + (uint32_t)i;
        const struct rod_point *point = rod_point_at(world, index);
        const struct rod_link *link = rod_link_at(world, index);
        job->nodes[i] =
            (struct node){.position = point->position,
                          .stride = vec3_during(point->velocity, job->time),
                          .mass = fx_max((share_before + link->share) * (job->count - 1) / 2, FX_ONE / 8),
                          .rest = rest_length(world, job->rod, index),
                          .tension = i + 1 < job->count ? point->tension : 0,
                          .press = i + 1 < job->count ? point->press : 0,
                          .puppet = NO_INDEX,
                          .is_pinned = link->hold == IDEM_ROD_PINNED};
        share_before = link->share;
        TRY(tied_body(world, index) == NO_INDEX ? IDEM_OK : load_tie(job, &job->nodes[i], index));
    }
    set_materials(job);
    find_nearest_holds(job);
    return IDEM_OK;
}

idem_status idm_load_rods(struct rod_job *job) {
    idem_world *world = job->world;
    struct scratch *scratch = world->scratch;
    TRY(scratch_cover(world, &scratch->puppet_of, table_of(world, TABLE_BODIES)->count, sizeof(uint32_t)));
    uint32_t node_count = 0;
    FOR_EACH_ROD(rod, world) {
        if (rod_at(world, rod)->awake) {
            TRY(add_strand(job, rod, node_count));
            node_count += rod_at(world, rod)->count;
        }
    }
    TRY(scratch_resize(world, &scratch->rod_nodes, node_count, sizeof(struct node)));
    TRY(scratch_resize(world, &scratch->rod_contacts, node_count,
                       MAX_SEGMENT_CONTACTS * sizeof(struct rod_contact)));
    FOR_EACH_STRAND(strand, job) {
        TRY(load_nodes(job));
    }
    return IDEM_OK;
}

void idm_store_rod(const struct rod_job *job) {
    idem_world *world = job->world;
    const struct tuning *tuning = &world->tuning;
    bool is_still = settings_at(world, 0)->sleep;
    for (int i = 0; i < job->count; i++) {
        const struct node *node = &job->nodes[i];
        struct rod_point *point = edit_rod_point(world, job->rod->first + (uint32_t)i);
        is_still &= vec3_largest(span_between(job, point->position, node->position)) * tuning->tick_rate <
                    tuning->sleep_speed / 2;
        *point = (struct rod_point){node->position,
                                    vec3_within(vec3_times(node->stride, job->rate), tuning->max_speed),
                                    node->tension,
                                    node->mean_tension,
                                    node->press,
                                    node->pull,
                                    0};
    }
    struct rod *rod = edit_rod(world, job->strand->rod);
    rod->point_mass = job->strand->point_mass;
    rod->still_ticks = is_still ? rod->still_ticks + is_restless(world, rod) : 0;
}
