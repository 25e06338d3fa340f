// Husks: rounded boxes that hold convex geometry, and show cheaply what a sweep cannot meet, or not yet.
#ifndef IDEM_DYNAMICS_HUSK_H
#define IDEM_DYNAMICS_HUSK_H

#include "core/geometry.h"
#include "dynamics/world.h"

// In the geometry's own frame. It fits a ball, a capsule and a box exactly.
struct husk {
    idem_vec3 centre, half;
    idem_fx radius;
};

struct husk idm_husk_of(const idem_world *world, const struct geometry *convex);

// A husk on its way, in the frame of what it may meet.
struct moving_husk {
    idem_vec3 centre,
        arms[3]; // from there to the middle of a face, for each axis that the box has a length on
    int arm_count;
    idem_vec2 x_axis, half; // in 2D, the arms again
    idem_fx radius, tolerance;
    idem_vec3 shift, heading;
};

void idm_move_husk(struct moving_husk *mover, const idem_world *world, const struct husk *husk,
                   const struct pose *start, idem_vec3 shift, idem_fx tolerance);

// False only if it stays clear of the part up to the limit. Otherwise it does not touch the part before
// `earliest`, which does not depend on the limit, and is 0 if it starts within the tolerance.
bool idm_husk_may_meet(const idem_world *world, const struct moving_husk *mover, const struct part *part,
                       idem_fx limit, idem_fx *earliest);

#endif
