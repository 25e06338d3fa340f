// The outline that a convex shape shows in a direction, and the part of it that lies over another's face.
#ifndef IDEM_COLLISION3D_CLIP_H
#define IDEM_COLLISION3D_CLIP_H

#include "collision3d/convex.h"

#define POLYGON_MAX_CORNERS (2 * HULL3_MAX_VERTICES)

// Edges of the pair's second shape have this added to their numbers.
#define EDGE_OF_B HULL3_MAX_VERTICES

// A corner is known by the edges that meet in it, whichever shape was clipped by the other.
struct polygon_corner {
    idem_vec3 at;
    uint8_t edge_in, edge_out;
};

// With two corners it is a segment, and with one a point.
struct polygon {
    int count;
    struct polygon_corner corners[POLYGON_MAX_CORNERS];
};

// One shape's part in a clip.
struct clip_side {
    const struct convex *convex;
    const struct convex_face *face; // null where it is round
    idem_vec3 toward;               // the other shape; of unit length
    int first_edge;                 // 0 or EDGE_OF_B
};

// The face, line or point of the incident shape that looks at the reference face, cut down to what is over
// that.
void idm_clip(const struct clip_side *reference, const struct clip_side *incident, idem_fx slop,
              struct polygon *polygon);

#endif
