// The rods' part in a step: they wake, take their substeps, and follow their bodies to where those came.
#include "dynamics/joints.h"
#include "dynamics/rod_solver.h"
#include "dynamics/sleep.h"
#include "dynamics/solver.h"

#define RECOVERY_SPEED FX_INT(2)
#define MAX_MASS_RATIO (1 << 18) // of the tied bodies to a point: a lighter rod is made heavier
#define RIGIDITY 256             // the stiffness of what is rigid, for each point's mass that it may bear
#define CRUSH_ACCELERATION FX_INT(20) // a limp segment bears a point's mass times this, and then folds

static struct lookout lookout_for(idem_world *world, idem_fx stride, const struct rod *rod) {
    return (struct lookout){world, stride, &rod->spec.filter, &world->scratch->obstacles};
}

static bool touches_box(const idem_world *world, const struct rod *rod, const struct grid_box *box) {
    for (uint32_t point = rod->first; point + 1 < rod->first + rod->count; point++) {
        struct grid_box own =
            box_between(world, rod_point_at(world, point)->position, rod_point_at(world, point + 1)->position,
                        rod->spec.radius + world->tuning.margin);
        if (grid_boxes_overlap(&own, box)) {
            return true;
        }
    }
    return false;
}

// Lists the bodies that a rod is tied to, and those of these kinds that it is near. Some may come twice.
static idem_status find_neighbours(idem_world *world, idem_fx stride, const struct rod *rod, int kinds) {
    struct buffer *bodies = &world->scratch->rod_neighbours;
    struct lookout lookout = lookout_for(world, stride, rod);
    bodies->size = 0;
    TRY(idm_look_out(&lookout, &rod->box, kinds));
    FOR_EACH_FOUND(found, *lookout.found) {
        struct grid_box box = idm_swept_box(world, (uint32_t)found->item);
        if (touches_box(world, rod, &box)) {
            TRY(append_keyed(world, bodies, 0, form_at(world, (uint32_t)found->item)->body));
        }
    }
    FOR_EACH_ROD_POINT(point, rod) {
        if (tied_body(world, point) != NO_INDEX) {
            TRY(append_keyed(world, bodies, 0, tied_body(world, point)));
        }
    }
    return IDEM_OK;
}

// ---- Waking and sleeping

static bool is_restless(const idem_world *world, const struct rod *rod) {
    return rod->still_ticks < world->tuning.sleep_ticks;
}

// An awake body keeps a rod awake, and an awake rod all its neighbours.
static idem_status stir(idem_world *world, idem_fx *stride, uint32_t index, bool *is_stirred,
                        bool *has_woken) {
    const struct rod *rod = rod_at(world, index);
    const struct buffer *neighbours = &world->scratch->rod_neighbours;
    *is_stirred = is_restless(world, rod);
    if (!*is_stirred && *stride >= 0) {
        TRY(find_neighbours(world, *stride, rod, AWAKE_OBSTACLES));
        FOR_EACH_FOUND(found, *neighbours) {
            *is_stirred |= is_awake(world, (uint32_t)found->item);
        }
    }
    if (*is_stirred) {
        TRY(find_neighbours(world, *stride, rod, RESTING_OBSTACLES));
        FOR_EACH_FOUND(found, *neighbours) {
            uint32_t body = (uint32_t)found->item;
            if (is_dynamic(world, body) && !is_awake(world, body)) {
                idm_wake_island(world, body);
                *stride = fx_max(*stride, 0);
                *has_woken = true;
            }
        }
    }
    return IDEM_OK;
}

static idem_status wake_rods(idem_world *world) {
    struct buffer *marks = &world->scratch->stirred_rods;
    TRY(scratch_resize(world, marks, table_of(world, TABLE_RODS)->count, sizeof(bool)));
    bool *is_stirred = memset(marks->data, 0, marks->size);
    idem_fx stride = idm_longest_stride(world);
    for (bool has_woken = true; has_woken;) {
        has_woken = false;
        FOR_EACH_ROD(rod, world) {
            TRY(is_stirred[rod] ? IDEM_OK : stir(world, &stride, rod, &is_stirred[rod], &has_woken));
        }
    }
    FOR_EACH_ROD(rod, world) {
        if (rod_at(world, rod)->awake == is_stirred[rod]) {
            continue;
        }
        edit_rod(world, rod)->awake = is_stirred[rod];
        FOR_EACH_ROD_POINT(point, rod_at(world, rod)) {
            edit_rod_point(world, point)->velocity = VEC3_ZERO;
        }
    }
    return IDEM_OK;
}

// Makes one island of a rod's neighbours, which stays awake while the rod moves. Returns their mass.
static idem_status link_neighbours(const struct rod_job *job, const struct rod *rod, idem_fx *mass) {
    idem_world *world = job->world;
    uint32_t first = NO_INDEX;
    TRY(find_neighbours(world, job->lookout.stride, rod, AWAKE_OBSTACLES));
    FOR_EACH_FOUND(found, world->scratch->rod_neighbours) {
        uint32_t body = (uint32_t)found->item;
        uint32_t mover = mover_of(world, body);
        if (mover != NO_INDEX) {
            first = first == NO_INDEX ? mover : first;
            ITEMS(world->scratch->movers, struct mover)[mover].is_driven |= is_restless(world, rod);
            *mass = fx_add_sat(*mass, is_dynamic(world, body) ? body_at(world, body)->mass.mass : 0);
            TRY(scratch_append(world, &world->scratch->rod_links, &(struct link){.movers = {first, mover}},
                               sizeof(struct link)));
        }
    }
    return IDEM_OK;
}

// ---- Into the solver's terms

static void take_in_hand(struct rod_job *job, const struct strand *strand) {
    struct scratch *scratch = job->world->scratch;
    job->strand = strand;
    job->rod = rod_at(job->world, strand->rod);
    job->count = (int)job->rod->count;
    job->nodes = ITEMS(scratch->rod_nodes, struct node) + strand->first_node;
    job->contacts =
        ITEMS(scratch->rod_contacts, struct rod_contact) + (size_t)strand->first_node * MAX_SEGMENT_CONTACTS;
    job->lookout.filter = &job->rod->spec.filter;
}

#define FOR_EACH_STRAND(strand, job) \
    for (size_t strand = 0; \
         (strand) < ITEM_COUNT((job)->world->scratch->strands, struct strand) && \
         (take_in_hand(job, ITEMS((job)->world->scratch->strands, struct strand) + (strand)), true); \
         (strand)++)

#define FOR_EACH_PUPPET(puppet, job) \
    for (uint32_t puppet = 0; (puppet) < ITEM_COUNT((job)->world->scratch->puppets, struct puppet); \
         (puppet)++)

static idem_status add_strand(const struct rod_job *job, uint32_t index, uint32_t first_node) {
    idem_world *world = job->world;
    const struct rod *rod = rod_at(world, index);
    idem_fx borne = 0;
    idem_fx tied = 0;
    TRY(link_neighbours(job, rod, &borne));
    FOR_EACH_ROD_POINT(point, rod) {
        uint32_t body = tied_body(world, point);
        tied = fx_max(tied, is_live_dynamic(world, body) ? body_at(world, body)->mass.mass : 0);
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

static idem_vec3 arm_of(const idem_world *world, uint32_t point, const struct pose *pose) {
    const struct rod_link *link = rod_link_at(world, point);
    return rotate(world->dimensions, &pose->rotation,
                  vec3_sub(link->anchor, centre_of_mass(body_at(world, link->body))));
}

static idem_vec3 anchor_of(const idem_world *world, const struct pose *pose, idem_vec3 arm) {
    return vec3_within(vec3_add(pose->position, arm), world->tuning.max_position);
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

static idem_status load_rods(struct rod_job *job) {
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

// ---- The substeps

// Every tie pulls as it last did, so that rods which share a body each meet the others' work.
static void start_ties(const struct rod_job *job) {
    for (int i = 0; i < job->count; i++) {
        struct node *node = &job->nodes[i];
        if (node->puppet != NO_INDEX) {
            struct puppet *puppet = puppet_at(job, node->puppet);
            node->arm = arm_of(job->world, job->rod->first + (uint32_t)i, &puppet->pose);
            node->position = anchor_of(job->world, &puppet->pose, node->arm);
            idm_push_puppet(job, puppet, node->arm, node->pull);
        }
    }
}

static idem_status take_substep(struct rod_job *job) {
    FOR_EACH_PUPPET(puppet, job) {
        idm_accelerate_puppet(job, puppet_at(job, puppet));
    }
    FOR_EACH_STRAND(strand, job) {
        start_ties(job);
    }
    FOR_EACH_STRAND(strand, job) {
        TRY(idm_solve_rod(job));
    }
    FOR_EACH_PUPPET(puppet, job) {
        idm_move_puppet(job, puppet_at(job, puppet));
    }
    return IDEM_OK;
}

static void store_nodes(const struct rod_job *job) {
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

static struct rod_job job_for(idem_world *world) {
    struct rod_job job = {.world = world, .substeps = rod_substeps(world), .substep = -1};
    job.rate = (int64_t)world->tuning.tick_rate * job.substeps;
    job.time = world->tuning.tick_time / job.substeps;
    job.max_stride = over_time(world->tuning.max_speed, job.time);
    job.recovery_stride = over_time(metres(&world->tuning, RECOVERY_SPEED), job.time);
    return job;
}

static idem_status move_rods(idem_world *world) {
    struct rod_job job = job_for(world);
    job.lookout = (struct lookout){world, idm_longest_stride(world), NULL, &world->scratch->obstacles};
    world->scratch->strands.size = world->scratch->puppets.size = 0;
    TRY(load_rods(&job));
    for (job.substep = 0; job.substep < job.substeps; job.substep++) {
        TRY(take_substep(&job));
    }
    FOR_EACH_STRAND(strand, &job) {
        store_nodes(&job);
    }
    FOR_EACH_PUPPET(puppet, &job) {
        idm_hand_over(&job, puppet_at(&job, puppet));
    }
    return IDEM_OK;
}

// ---- After the bodies have moved

static idem_fx support_of(const idem_world *world, const struct puppet *puppet) {
    idem_vec3 weight = vec3_during(settings_at(world, 0)->gravity, world->tuning.tick_time);
    if (puppet->mass == 0 || body_links_at(world, puppet->body)->contact_count == 0) {
        return 0;
    }
    idem_vec3 hindrance = vec3_sub(puppet->unhindered, read_motion(world, puppet->body).velocity);
    return fx_clamp(idm_wide_ratio(vec3_dot_wide(hindrance, weight), vec3_dot_wide(weight, weight), 32), 0,
                    FX_ONE);
}

static void follow_bodies(idem_world *world) {
    struct rod_job job = job_for(world);
    FOR_EACH_STRAND(strand, &job) {
        for (int i = 0; i < job.count; i++) {
            if (job.nodes[i].puppet != NO_INDEX) {
                const struct puppet *puppet = puppet_at(&job, job.nodes[i].puppet);
                uint32_t index = job.rod->first + (uint32_t)i;
                struct pose pose = body_pose(world, puppet->body);
                struct rod_point *point = edit_rod_point(world, index);
                point->position = anchor_of(world, &pose, arm_of(world, index, &pose));
                point->support = support_of(world, puppet);
            }
        }
        idm_fit_rod_box(world, job.strand->rod);
    }
}

idem_status idm_step_rods(idem_world *world, enum step_moment moment) {
    if (table_of(world, TABLE_RODS)->count == 0) {
        return IDEM_OK;
    }
    if (moment == AFTER_MOTION) {
        follow_bodies(world);
    }
    return moment == BEFORE_FORCES ? wake_rods(world) : moment == BEFORE_SOLVER ? move_rods(world) : IDEM_OK;
}
