// The working forms of hulls and chains, and the lists of points that their bytes hold.
#ifndef IDEM_COLLISION2D_ASSETS_H
#define IDEM_COLLISION2D_ASSETS_H

#include "collision2d/collision2d.h"
#include "collision2d/segment.h"
#include "core/bvh.h"
#include "idem/assets2.h"

#define POINT2_BYTES 16 // x, then y

// Its bytes are its corners, counter-clockwise from the lowest of the leftmost.
struct hull2 {
    struct mass_properties mass;
    int count;
    const idem_vec2 *normals; // of the face that starts at each corner
    idem_vec2 corners[];
};

// Its bytes are 64 bits that are 1 for a loop and otherwise 0, then its points.
struct chain {
    struct bvh bvh;
    uint32_t point_count, segment_count; // equal in a loop
    const idem_vec2 *normals;
    idem_vec2 points[];
};

static inline const struct hull2 *hull2_of(const struct geometry *geometry) {
    return geometry->asset->derived;
}

static inline const struct chain *chain_of(const struct geometry *geometry) {
    return geometry->asset->derived;
}

// The point at which a segment ends.
static inline uint32_t chain_next(const struct chain *chain, uint32_t index) {
    return index + 1 == chain->point_count ? 0 : index + 1;
}

struct segment idm_chain_segment(const struct chain *chain, uint32_t index);

void idm_points2_store(unsigned char *bytes, const idem_vec2 *points, size_t count);
void idm_points2_load(idem_vec2 *points, const unsigned char *bytes, size_t count);

// Fails with `status` if a point is out of range.
idem_status idm_points2_check(const idem_vec2 *points, size_t count, idem_status status, idem_error *error);

#endif
