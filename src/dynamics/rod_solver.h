// What the parts of the rods' step share.
//
// Rods take their substeps before the bodies' solver runs, against stand-ins for the bodies, and then hand
// what they did to the real ones. Within a substep, time is 1 and so is the mass of an average point: a speed
// is a stride, a force is a length, and a stiffness is a number.
#ifndef IDEM_DYNAMICS_ROD_SOLVER_H
#define IDEM_DYNAMICS_ROD_SOLVER_H

#include "dynamics/band.h"
#include "dynamics/rods.h"
#include "dynamics/spin.h"

#define MAX_SEGMENT_CONTACTS 8
#define ROD_EASE 4 // an error is undone by this part in a substep, which damps the springs

// A body's stand-in, for one tick. Unless the body is dynamic and awake, its mass is 0 and rods cannot move
// it.
struct puppet {
    uint32_t body, mover;
    unsigned locks;
    int ties, rows; // how many of each the rod in hand has on it
    idem_fx mass;
    struct pose pose; // of its centre of mass
    idem_vec3 stride, turn, stride_gain, turn_gain;
    idem_vec3 axes[3];              // that it turns about
    idem_fx gyrations[3];           // about them; 0 if it cannot
    struct force given, given_late; // by rods: the sum of its changes of pace, and of each times its substep
    idem_vec3 unhindered;           // the velocity that it would end the tick with but for its contacts
    bool has_support;
};

// One direction in which something yields: how stiffly, and what share of the spring's stretch it gives way
// by.
struct yielding {
    idem_vec3 direction;
    idem_fx stiffness, share;
};

enum contact_state { CONTACT_OFF, CONTACT_LIGHT, CONTACT_HARD };

// A plane that one place on a segment stays in front of.
struct rod_contact {
    idem_vec3 normal, point; // the point is on the shape
    idem_vec3 belt;          // a conveyor's stride
    idem_fx along;           // from 0 to 1
    idem_fx distance;        // when it was found
    idem_fx friction;
    uint32_t puppet; // or NO_INDEX

    // Within a substep.
    enum contact_state state;
    idem_vec3 arm, surface_stride;
    idem_fx gap, offset;       // the offset is what the row has if the points keep their strides
    struct yielding yields[3]; // along the normal, and the tangents
};

// A point, and the segment after it.
struct node {
    idem_vec3 position, stride;
    idem_fx mass, rest, stiffness; // the stiffness is the segment's against stretch
    idem_fx most_error;            // of its length, that a substep heeds
    idem_fx crush;                 // the force that it bears before it goes slack
    idem_fx bend_stiffness;
    struct band_span bend;
    idem_fx tension, mean_tension, press; // as in struct rod_point
    idem_vec3 pull, arm;                  // of a tie
    uint32_t puppet;                      // or NO_INDEX
    bool is_pinned, is_buried;
    int nearest_hold; // or -1
    idem_fx tether;   // the length of rod to that

    // The segment's contacts hold while neither end has strayed farther than `range` from `seen`.
    idem_vec3 seen[2];
    idem_fx range;
    int contact_count;
    bool meets_puppets;

    // Within a substep.
    idem_vec3 change; // of the stride
    idem_vec3 direction;
    idem_fx length, error;
    bool is_slack;
    idem_vec3 aim; // the stride that its hold would have without the rod
    struct yielding yields[3];
};

// An awake rod, through one tick.
struct strand {
    uint32_t rod, first_node;
    idem_fx point_mass, rigid;
    struct fall fall;
};

// The step, and the rod in hand.
struct rod_job {
    idem_world *world;
    struct lookout lookout;
    int substeps, substep;
    int64_t rate, time;                  // of substeps
    idem_fx max_stride, recovery_stride; // the second is how far an overlap is undone in one

    const struct rod *rod;
    const struct strand *strand;
    struct node *nodes;
    struct rod_contact *contacts; // MAX_SEGMENT_CONTACTS for each node
    int count;
};

static inline void take_in_hand(struct rod_job *job, const struct strand *strand) {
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

static inline struct puppet *puppet_at(const struct rod_job *job, uint32_t puppet) {
    return &ITEMS(job->world->scratch->puppets, struct puppet)[puppet];
}

static inline struct rod_contact *contacts_of(const struct rod_job *job, int segment) {
    return job->contacts + (size_t)segment * MAX_SEGMENT_CONTACTS;
}

static inline bool is_held(const struct node *node) {
    return node->is_pinned || node->puppet != NO_INDEX;
}

static inline idem_vec3 next_stride(const struct node *node) {
    return vec3_add(node->stride, node->change);
}

// Loaded points may be as far apart as the world is wide.
static inline idem_vec3 span_between(const struct rod_job *job, idem_vec3 from, idem_vec3 to) {
    return vec3_within(vec3_sub(to, from), job->world->tuning.max_speed);
}

// From the centre of the body that a point is tied to, were that at this pose.
static inline idem_vec3 arm_of(const idem_world *world, uint32_t point, const struct pose *pose) {
    const struct rod_link *link = rod_link_at(world, point);
    return rotate(world->dimensions, &pose->rotation,
                  vec3_sub(link->anchor, centre_of_mass(body_at(world, link->body))));
}

static inline idem_vec3 anchor_of(const idem_world *world, const struct pose *pose, idem_vec3 arm) {
    return vec3_within(vec3_add(pose->position, arm), world->tuning.max_position);
}

static inline bool is_restless(const idem_world *world, const struct rod *rod) {
    return rod->still_ticks < world->tuning.sleep_ticks;
}

// ---- rod_sleep.c

idem_status idm_wake_rods(idem_world *world);

// Makes one island of a rod's neighbours, which stays awake while the rod moves. Adds their mass to `mass`.
idem_status idm_link_rod_neighbours(const struct rod_job *job, const struct rod *rod, idem_fx *mass);

// ---- rod_strands.c

// Makes a strand of each rod that is awake.
idem_status idm_load_rods(struct rod_job *job);
void idm_store_rod(const struct rod_job *job); // the one in hand

// ---- rod_puppets.c. A new puppet may move the others.

idem_status idm_find_puppet(const struct rod_job *job, uint32_t body, uint32_t *puppet);

// Makes it turn no faster than a substep can follow, when it is pulled at this arm.
void idm_steady_puppet(struct puppet *puppet, idem_vec3 arm, idem_vec3 pull);

idem_vec3 idm_puppet_stride(const struct rod_job *job, const struct puppet *puppet, idem_vec3 arm);

// How far a push, which moves its centre that far, moves the point that it acts on.
idem_vec3 idm_puppet_response(const struct puppet *puppet, idem_vec3 arm, idem_vec3 push);

// For a spring that acts on it, as one of `sharers` that are solved at once.
struct yielding idm_puppet_yielding(const struct rod_job *job, const struct puppet *puppet, idem_vec3 arm,
                                    idem_vec3 direction, idem_fx stiffness, int sharers);

void idm_push_puppet(const struct rod_job *job, struct puppet *puppet, idem_vec3 arm, idem_vec3 push);
void idm_accelerate_puppet(const struct rod_job *job, struct puppet *puppet);
void idm_move_puppet(const struct rod_job *job, struct puppet *puppet);
void idm_hand_over(const struct rod_job *job, struct puppet *puppet);

// ---- rod_contacts.c

// Finds new contacts for the segments whose next strides would leave the range of those that they have.
idem_status idm_renew_rod_contacts(const struct rod_job *job, bool *has_renewed);

// ---- rod_solver.c

idem_status idm_solve_rod(const struct rod_job *job);

#endif
