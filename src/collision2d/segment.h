// One-sided segments that know their neighbours, so that bodies cross the joins without a bump.
#ifndef IDEM_COLLISION2D_SEGMENT_H
#define IDEM_COLLISION2D_SEGMENT_H

#include "collision2d/polygon.h"

// A neighbouring segment: its far end and its normal. At a free end it is the segment's own back.
struct ghost {
    idem_vec2 point, normal;
};

// Open on the left of the way from `from` to `to`.
struct segment {
    idem_vec2 from, to, normal;
    struct ghost before, after;
    uint64_t feature; // segments whose features differ in the low 22 bits have different point ids
};

// From four points in a row, each unlike the next. For a free end, pass `to` as `before` or `from` as
// `after`.
struct segment idm_segment(idem_vec2 before, idem_vec2 from, idem_vec2 to, idem_vec2 after, uint64_t feature);

// Adds the manifold from the segment to a polygon in its frame, if they have one. The neighbours must be
// asked too, since each leaves to the other what lies beyond their join.
void idm_collide_segment(const struct segment *segment, const struct polygon *polygon,
                         struct manifold_set *set);

#endif
