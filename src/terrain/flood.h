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

// Sets of cells that outlast one flood. A flood that meets a seen cell is held, as its piece must have been.
enum mark { MARK_SEEN, MARK_LEAVING, MARK_POSTPONED, MARK_COUNT };

struct flood {
    const struct grid *grid;
    const idem_allocator *allocator;
    const struct island_options *holds; // what holds a piece; if null, nothing does
    uint64_t steps;

    // The last piece. If it is held, the flood stopped early and this is only a part of it.
    bool held;
    struct cell_box bounds;
    struct buffer wet; // of struct wet_chunk

    struct buffer marked[MARK_COUNT]; // of struct cell_box: the chunks that have each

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

// Marks the last piece's cells.
bool idm_flood_mark(struct flood *flood, enum mark mark);

// Removes the marked cells from some cells of the chunk at `low`.
void idm_flood_drop_marked(const struct flood *flood, enum mark mark, const int32_t low[3],
                           uint64_t cells[CHUNK_WORDS]);

void idm_flood_free(struct flood *flood);

#endif
