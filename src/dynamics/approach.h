// How near two shapes are, and when a moving one first meets another: for sensors, queries and fast bodies.
#ifndef IDEM_DYNAMICS_APPROACH_H
#define IDEM_DYNAMICS_APPROACH_H

#include "dynamics/motion.h"

// Calls the visitor with each part of a compound that the cast may touch, or once with convex geometry
// itself, as a part without a normal.
void idm_visit_parts(const idem_world *world, const struct geometry *geometry, struct box_cast *cast,
                     part_visitor *visit, void *context);

struct nearness {
    struct separation separation; // from the target, in its frame
    uint64_t feature;
};

// Finds the part of `target` that is nearest to convex geometry, if any is within a distance. That of a
// convex target is filled in all the same, and so is that of terrain which the geometry's centre is inside.
bool idm_find_nearest(const idem_world *world, const struct geometry *target, const struct geometry *convex,
                      const struct pose *convex_in_target, idem_fx within, struct nearness *nearest);

// Whether that would find a distance of 0 or less to a compound. It stops at the first part that shows it.
bool idm_overlaps_compound(const idem_world *world, const struct geometry *compound,
                           const struct geometry *convex, const struct pose *convex_in_compound);

// Convex geometry on a body that moves and turns steadily, in the frame of what it may meet.
struct passage {
    const struct form *form;
    struct pose start; // of the body
    idem_vec3 shift, turn;
    idem_fx rim_travel; // how far the whole turn can move its surface
};

struct pose idm_passage_pose(const idem_world *world, const struct passage *passage, idem_fx fraction);

// The passage of a form whose body starts at a pose in the world, as seen from another pose there.
struct passage idm_passage_seen_from(const idem_world *world, const struct pose *frame,
                                     struct passage passage);

// How far the whole turn can move its surface along a direction.
idem_fx idm_swing_along(const idem_world *world, const struct passage *passage, idem_vec3 direction);

// A cast that holds the geometry all the way to the limit.
struct box_cast idm_passage_cast(const idem_world *world, const struct passage *passage, idem_fx limit);

// Whether a part can stop it at all: a facet does so only from the front.
bool idm_faces(const idem_world *world, const struct part *part, const struct passage *passage);

enum approach_end { APPROACH_MISSES, APPROACH_MEETS, APPROACH_UNDECIDED };

struct approach {
    idem_fx goal, tolerance;      // the distance that counts as meeting, which may be a depth
    idem_fx limit;                // of the fraction
    idem_fx fraction;             // so far; never past the meeting
    struct separation separation; // at that fraction
};

// Conservative advancement (Brian Mirtich's), on the signed distance: since the goal may be a depth, a shape
// that only grazes the target does not meet it. `fraction` and `separation` must be set for the start.
enum approach_end idm_approach(const idem_world *world, const struct geometry *target,
                               const struct passage *passage, struct approach *approach);

struct separation idm_separation_at(const idem_world *world, const struct geometry *target,
                                    const struct passage *passage, idem_fx fraction);

#endif
