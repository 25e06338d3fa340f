// Flooding one piece of a grid, a chunk at a time, until it is whole or known to be held.
#ifndef IDEM_TERRAIN_FLOOD_H
#define IDEM_TERRAIN_FLOOD_H

#include "terrain/grid.h"

// The cells of one chunk that the flood has reached.
struct wet_chunk {
    struct placed_block placed;
    uint64_t cells[CHUNK_WORDS];
    bool waiting;
};

struct flood {
    const struct grid *grid;
    const idem_allocator *allocator;
    const struct island_options *holds; // what holds a piece; if null, nothing does
    uint64_t steps;

    // The last piece. If it is held, the flood stopped early and this is only a part of it.
    bool held;
    struct cell_box bounds;
    struct buffer wet; // of struct wet_chunk

    struct buffer waiting, masks;
    struct chunk_note *notes; // a hash table by chunk
    uint32_t note_count, note_capacity, round;
};

static inline size_t flood_chunk_count(const struct flood *flood) {
    return flood->wet.size / sizeof(struct wet_chunk);
}

static inline struct wet_chunk *flood_chunk(const struct flood *flood, size_t index) {
    return (struct wet_chunk *)flood->wet.data + index;
}

// Those that return a bool return false when memory runs out.

// Floods from a solid cell.
bool idm_flood_from(struct flood *flood, const int32_t cell[3]);

// Remembers the last piece's cells. A later flood that meets them is held, as that piece must have been.
bool idm_flood_remember(struct flood *flood);

// Removes the remembered cells from some cells of the chunk at `low`.
void idm_flood_drop_remembered(const struct flood *flood, const int32_t low[3], uint64_t cells[CHUNK_WORDS]);

// The last piece's cells in the chunk at `low`, or null.
const struct wet_chunk *idm_flood_find(const struct flood *flood, const int32_t low[3]);

void idm_flood_free(struct flood *flood);

#endif
