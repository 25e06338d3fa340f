// Steps particles flock by flock. Most fly through clearings or rest, and never look at a tree.
#include "dynamics/particles.h"

#define MAX_LISTED 24 // moving shapes near a flock; with more, each particle asks the tree
#define LOOK_AHEAD 16 // ticks of flight that a clearing is sought for, and half as many after each miss
#define MAX_MISSES 3
#define SHY_TICKS 4             // after that many misses, it waits
#define MAX_CLEARING FX_INT(16) // metres of flight

struct particle_job {
    idem_world *world;
    struct lookout lookout;
    uint32_t swarm; // whose fall this is
    struct fall fall;

    // The moving shapes near the flock in hand.
    size_t near_count;
    struct grid_box near_boxes[MAX_LISTED];
    bool is_near_awake[MAX_LISTED];
};

// ---- Clearings

static bool is_clear_of(const idem_world *world, uint32_t shape, const struct grid_box *box) {
    const struct geometry *geometry = &form_at(world, shape)->geometry;
    idem_fx half_cell = INT64_C(1) << (grid_shift(world) - 1);
    idem_fx centre[3];
    idem_fx half[3];
    for (int axis = 0; axis < 3; axis++) {
        centre[axis] = ((int64_t)box->high[axis] + box->low[axis]) * half_cell;
        half[axis] = ((int64_t)box->high[axis] - box->low[axis]) * half_cell;
    }
    struct geometry room = {.kind = IDEM_BOX, .half_extents = {half[0], half[1], half[2]}};
    struct pose frame = shape_pose(world, shape);
    struct pose pose = pose_of_point(world->dimensions, (idem_vec3){centre[0], centre[1], centre[2]});
    if (vec3_largest(vec3_sub(pose.position, frame.position)) > world->tuning.max_position / 8) {
        return false;
    }
    pose = pose_relative(world->dimensions, &frame, &pose);
    if (!geometry_is_compound(geometry)) {
        return world->geometry->separation(geometry, &room, &pose, world->tuning.slop).distance > 0;
    }
    return !idm_is_in_terrain(geometry, pose.position) &&
           !idm_has_facets_in(world, geometry, world->geometry->bounds(&room, &pose));
}

// A parabola lies within the triangle of its ends and the meeting of their tangents.
static struct grid_box box_ahead(const idem_world *world, const struct hop *hop, const struct grid_box *now,
                                 int64_t ticks) {
    const struct tuning *tuning = &world->tuning;
    idem_fx most = metres(tuning, MAX_CLEARING);
    idem_vec3 straight = vec3_times(vec3_during(hop->velocity, tuning->tick_time), ticks);
    idem_vec3 drop = vec3_times(vec3_during(hop->gain, tuning->tick_time), ticks * ticks / 2);
    idem_vec3 bend = vec3_add(hop->position, vec3_no_longer(vec3_over(straight, 2), most));
    idem_vec3 end = vec3_add(hop->position, vec3_no_longer(vec3_add(straight, drop), most));
    struct grid_box box = box_between(world, bend, end, particle_reach(world, hop->radius) + tuning->slop);
    widen_box(&box, now);
    return box;
}

static idem_status seek_clearing(struct particle_job *job, uint32_t particle, const struct hop *hop,
                                 const struct grid_box *now) {
    struct clearing *clearing = edit_clearing(job->world, particle);
    if (clearing->wait > 0) {
        clearing->wait--;
        return IDEM_OK;
    }
    struct grid_box box = box_ahead(job->world, hop, now, LOOK_AHEAD >> clearing->misses);
    TRY(idm_look_out(&job->lookout, &box, STATIC_OBSTACLES));
    FOR_EACH_FOUND(found, *job->lookout.found) {
        if (!is_clear_of(job->world, (uint32_t)found->item, &box)) {
            clearing->wait = clearing->misses == MAX_MISSES ? SHY_TICKS : 0;
            clearing->misses = (uint16_t)fx_min(clearing->misses + 1, MAX_MISSES);
            return IDEM_OK;
        }
    }
    *clearing = (struct clearing){box, (uint16_t)fx_max(clearing->misses - 1, 0), 0};
    return IDEM_OK;
}

// ---- Moving shapes

static idem_status list_near(struct particle_job *job, const struct grid_box *box, int kinds) {
    job->lookout.filter = NULL;
    job->near_count = 0;
    TRY(idm_look_out(&job->lookout, box, kinds));
    FOR_EACH_FOUND(found, *job->lookout.found) {
        if (job->near_count++ < MAX_LISTED) {
            uint32_t shape = (uint32_t)found->item;
            job->near_boxes[job->near_count - 1] = idm_swept_box(job->world, shape);
            job->is_near_awake[job->near_count - 1] = is_awake(job->world, form_at(job->world, shape)->body);
        }
    }
    return IDEM_OK;
}

static bool may_be_near(const struct particle_job *job, const struct grid_box *box, bool only_awake) {
    for (size_t i = 0; i < job->near_count; i++) {
        if (job->near_count > MAX_LISTED ||
            (grid_boxes_overlap(&job->near_boxes[i], box) && (job->is_near_awake[i] || !only_awake))) {
            return true;
        }
    }
    return false;
}

// ---- One particle

static struct hop hop_of(struct particle_job *job, uint32_t index) {
    const struct particle *particle = particle_at(job->world, index);
    const struct flight *flight = flight_at(job->world, index);
    const struct swarm_spec *spec = &swarm_at(job->world, particle->swarm)->spec;
    if (job->swarm != particle->swarm) {
        job->swarm = particle->swarm;
        job->fall =
            idm_fall_during(job->world, job->world->tuning.tick_time, spec->damping, spec->gravity_scale);
    }
    idem_vec3 gain = job->fall.gain;
    if (job->fall.kept != FX_ONE) {
        gain = vec3_advance(gain, flight->velocity, job->fall.kept - FX_ONE);
    }
    return (struct hop){spec,
                        particle->radius,
                        flight->position,
                        vec3_add(flight->velocity, vec3_over(gain, 2)),
                        gain,
                        false,
                        false,
                        false};
}

// It rests once it has lain on something and hardly moved for a while.
static void land(idem_world *world, uint32_t index, const struct hop *hop) {
    const struct tuning *tuning = &world->tuning;
    struct flight *flight = edit_flight(world, index);
    bool is_still =
        hop->touches && !hop->is_carried && settings_at(world, 0)->sleep &&
        vec3_largest(vec3_sub(hop->position, flight->position)) * tuning->tick_rate < tuning->sleep_speed;
    *flight = (struct flight){
        hop->position,
        limit_speed(tuning, vec3_add(hop->velocity, vec3_sub(hop->gain, vec3_over(hop->gain, 2)))),
        is_still ? flight->still_ticks + 1 : 0};
    if (flight->still_ticks > tuning->sleep_ticks / 2 || hop->is_buried) {
        *flight = (struct flight){hop->position, VEC3_ZERO, RESTING};
    }
    if (vec3_largest(hop->position) > tuning->max_position) {
        edit_particle(world, index)->last_tick = 0;
    }
}

static idem_status step_particle(struct particle_job *job, uint32_t index, struct hop *hop, idem_vec3 end,
                                 const struct grid_box *box) {
    idem_world *world = job->world;
    job->lookout.filter = &hop->spec->filter;
    if (flight_at(world, index)->still_ticks == RESTING) {
        if (!may_be_near(job, box, true)) {
            return IDEM_OK;
        }
        TRY(idm_look_out(&job->lookout, box, AWAKE_OBSTACLES));
        if (job->lookout.found->size == 0) {
            return IDEM_OK;
        }
    }
    if (!box_holds(&clearing_at(world, index)->box, box)) {
        TRY(seek_clearing(job, index, hop, box));
    }
    int kinds = (box_holds(&clearing_at(world, index)->box, box) ? 0 : STATIC_OBSTACLES) |
                (may_be_near(job, box, false) ? RESTING_OBSTACLES | AWAKE_OBSTACLES : 0);
    if (kinds == 0) {
        hop->position = end;
    } else {
        TRY(idm_bounce_particle(&job->lookout, hop, kinds));
    }
    land(world, index, hop);
    return IDEM_OK;
}

// ---- Flocks

// A flock's box also holds where gravity would take those that rest, as each one's own does.
static idem_status step_flock(struct particle_job *job, uint32_t index) {
    idem_world *world = job->world;
    const struct flock *known = flock_at(world, index);
    if (known->is_known && known->rests) {
        TRY(list_near(job, &known->box, AWAKE_OBSTACLES));
        if (job->near_count == 0) {
            return IDEM_OK;
        }
    }
    uint32_t first = index * FLOCK_SIZE;
    uint32_t count = flock_end(world, index) - first;
    struct hop hops[FLOCK_SIZE];
    idem_vec3 ends[FLOCK_SIZE];
    struct grid_box boxes[FLOCK_SIZE];
    struct flock flock = {NO_BOX, UINT64_MAX, true, true};
    for (uint32_t i = 0; i < count; i++) {
        hops[i] = hop_of(job, first + i);
        ends[i] = vec3_add(hops[i].position, vec3_during(hops[i].velocity, world->tuning.tick_time));
        boxes[i] = box_between(world, hops[i].position, ends[i], particle_reach(world, hops[i].radius));
        widen_box(&flock.box, &boxes[i]);
    }
    TRY(list_near(job, &flock.box, RESTING_OBSTACLES | AWAKE_OBSTACLES));
    for (uint32_t i = 0; i < count; i++) {
        bool rested = flight_at(world, first + i)->still_ticks == RESTING;
        TRY(step_particle(job, first + i, &hops[i], ends[i], &boxes[i]));
        const struct grid_box *clearing = &clearing_at(world, first + i)->box;
        if (clearing->low[0] != clearing->high[0]) {
            widen_box(&flock.box, clearing);
        }
        if (hops[i].touches || hops[i].is_buried) {
            struct grid_box box =
                box_between(world, hops[i].position, hops[i].position, particle_reach(world, hops[i].radius));
            widen_box(&flock.box, &box);
            rested = false;
        }
        uint64_t last_tick = particle_at(world, first + i)->last_tick;
        flock.first_end = last_tick < flock.first_end ? last_tick : flock.first_end;
        flock.rests &= rested && flight_at(world, first + i)->still_ticks == RESTING;
    }
    *edit_flock(world, index) = flock;
    return IDEM_OK;
}

// From the back, so that the particle which fills a gap has been looked at.
static void expire(idem_world *world) {
    uint64_t tick = clock_at(world, 0)->tick + 1;
    for (uint32_t flock = table_of(world, CACHE_FLOCKS)->count; flock-- > 0;) {
        if (flock_at(world, flock)->first_end > tick) {
            continue;
        }
        for (uint32_t i = flock_end(world, flock); i-- > flock * FLOCK_SIZE;) {
            if (particle_at(world, i)->last_tick <= tick) {
                idm_remove_particle(world, i);
            }
        }
    }
}

idem_status idm_step_particles(idem_world *world, enum step_moment moment) {
    if (moment != AFTER_MOTION || particle_count(world) == 0) {
        return IDEM_OK;
    }
    struct particle_job job = {
        .world = world,
        .lookout = {world, idm_longest_stride(world), NULL, &world->scratch->obstacles},
        .swarm = NO_INDEX};
    for (uint32_t flock = 0; flock < table_of(world, CACHE_FLOCKS)->count; flock++) {
        TRY(step_flock(&job, flock));
    }
    expire(world);
    return IDEM_OK;
}
