// The rods' part in a step: they wake, take their substeps, and follow their bodies to where those came.
#include "dynamics/rod_solver.h"

#define RECOVERY_SPEED FX_INT(2)

#define FOR_EACH_PUPPET(puppet, job) \
    for (uint32_t puppet = 0; (puppet) < ITEM_COUNT((job)->world->scratch->puppets, struct puppet); \
         (puppet)++)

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
    TRY(idm_load_rods(&job));
    for (job.substep = 0; job.substep < job.substeps; job.substep++) {
        TRY(take_substep(&job));
    }
    FOR_EACH_STRAND(strand, &job) {
        idm_store_rod(&job);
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
    switch (moment) {
    case BEFORE_FORCES:
        return idm_wake_rods(world);
    case BEFORE_SOLVER:
        return move_rods(world);
    case AFTER_MOTION:
        follow_bodies(world);
        return IDEM_OK;
    default:
        return IDEM_OK;
    }
}
