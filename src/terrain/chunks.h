// The chunk tree: a grid of unsigned values as immutable assets, which an edit shares where it changes
// nothing.
//
// A chunk is 4,096 cells, 64 × 64 or 16 × 16 × 16, x fastest and then y. A branch has 64 blocks of the level
// below, 8 × 8 or 4 × 4 × 4. A block whose cells all have one value is only that value in its parent. Every
// cell beyond the grid's size is 0. So equal grids have equal trees, however they came about.
#ifndef IDEM_TERRAIN_CHUNKS_H
#define IDEM_TERRAIN_CHUNKS_H

#include "core/asset.h"
#include "core/endian.h"
#include "terrain/cells.h"

#define CHUNK_CELLS 4096
#define CHUNK_WORDS 64 // of a bit a cell
#define BRANCH_BLOCKS 64
#define CHUNKS_MAX_LEVEL 4 // which spans 262,144 cells a side in 2D and 4,096 in 3D

extern const struct asset_type idm_chunk_asset, idm_branch_asset;

// A chunk or a branch.
struct chunk_block {
    const idem_asset *asset; // null if it is uniform
    uint32_t value;          // of every cell if it is uniform, and else 0
};

// What chunks and branches derive.
struct block_summary {
    uint64_t count;         // of cells that are not 0
    struct cell_box bounds; // of those, from the block's low corner
    uint32_t greatest;      // value
};

struct branch {
    struct block_summary summary;
    struct chunk_block blocks[BRANCH_BLOCKS];
};

// A view, which holds no reference. A root asset keeps `top.value` in its bytes and `top.asset` as a child.
struct chunk_tree {
    int dimensions;
    int width; // bytes a value: 1, 2 or 4
    int level; // of the top; a chunk's is 0
    int32_t size[3];
    struct chunk_block top;
};

// A block where it lies. Its box is whole, and may reach beyond the grid.
struct placed_block {
    struct chunk_block block;
    struct cell_box box;
    int level;
};

// The power of two of a block's side.
static inline int block_shift(int dimensions, int level) {
    return dimensions == 2 ? 6 + 3 * level : 4 + 2 * level;
}

static inline int32_t chunk_side(int dimensions) {
    return dimensions == 2 ? 64 : 16;
}

// The cells of the block of a level that holds a cell.
static inline struct cell_box block_around(int dimensions, int level, const int32_t cell[3]) {
    struct cell_box box = {{0, 0, 0}, {1, 1, 1}};
    int32_t side = INT32_C(1) << block_shift(dimensions, level);
    for (int axis = 0; axis < dimensions; axis++) {
        box.low[axis] = cell[axis] & ~(side - 1);
        box.high[axis] = box.low[axis] + side;
    }
    return box;
}

// A tree of zeros. The size must fit CHUNKS_MAX_LEVEL.
struct chunk_tree idm_chunks_empty(int dimensions, int width, const int32_t size[3]);

// Gives an empty tree an untrusted top, if it is one that fits. It takes constant time.
idem_status idm_chunks_adopt(struct chunk_tree *tree, struct chunk_block top, idem_error *error);

struct block_summary idm_block_summary(int dimensions, int level, struct chunk_block block);

// The child of `other` that lies where a child of `parent` does, or null. Neither need have been checked.
const idem_asset *idm_child_in_place_of(const idem_asset *parent, uint32_t child, const idem_asset *other);

// Where the blocks of a branch lie: `slot` is 0 to 63.
struct placed_block idm_block_within(int dimensions, const struct placed_block *branch, int slot);
uint64_t idm_slots_in_box(int dimensions, const struct placed_block *branch, const struct cell_box *box);
struct placed_block idm_chunks_top(const struct chunk_tree *tree);

// ---- Reading a chunk ----

// A chunk's bytes: dimensions, width and two zeros; the one value of all cells that are not 0, or 0 if they
// differ; a bit for each cell that is not 0; and only if they differ, every cell's value.
enum { CHUNK_SOLE_VALUE_AT = 4, CHUNK_BITS_AT = 8, CHUNK_VALUES_AT = CHUNK_BITS_AT + CHUNK_CELLS / 8 };

// The place in its chunk of a cell of the grid.
static inline uint32_t chunk_index(int dimensions, int32_t x, int32_t y, int32_t z) {
    uint32_t i = (uint32_t)x, j = (uint32_t)y, k = (uint32_t)z;
    return dimensions == 2 ? (i & 63) | (j & 63) << 6 : (i & 15) | (j & 15) << 4 | (k & 15) << 8;
}

// The other way: the cell at a place in a chunk.
static inline void chunk_cell(int dimensions, const struct cell_box *chunk, uint32_t index, int32_t cell[3]) {
    int shift = block_shift(dimensions, 0);
    for (int axis = 0; axis < 3; axis++) {
        cell[axis] = chunk->low[axis] + (int32_t)(index >> shift * axis & ((1u << shift) - 1));
    }
}

// Which of the 64 cells from 64 × word are not 0: one row in 2D, four in 3D.
static inline uint64_t chunk_word(struct chunk_block chunk, uint32_t word) {
    return chunk.asset   ? load_u64(chunk.asset->bytes + CHUNK_BITS_AT + (size_t)8 * word)
           : chunk.value ? UINT64_MAX
                         : 0;
}

// The same for the row of the chunk that has this y and z of the grid.
static inline uint64_t chunk_row(int dimensions, struct chunk_block chunk, int32_t y, int32_t z) {
    uint32_t index = chunk_index(dimensions, 0, y, z);
    return chunk_word(chunk, index >> 6) >> (index & 63) & low_bits(chunk_side(dimensions));
}

// The value of every cell that is not 0, or 0 if they differ or there are none.
static inline uint32_t chunk_sole_value(struct chunk_block chunk) {
    return chunk.asset ? load_u32(chunk.asset->bytes + CHUNK_SOLE_VALUE_AT) : chunk.value;
}

static inline uint32_t chunk_value(struct chunk_block chunk, uint32_t index) {
    uint32_t sole = chunk_sole_value(chunk);
    if (!chunk.asset || sole != 0) {
        return chunk_word(chunk, index >> 6) >> (index & 63) & 1 ? sole : 0;
    }
    size_t width = chunk.asset->bytes[1];
    const unsigned char *at = chunk.asset->bytes + CHUNK_VALUES_AT + width * index;
    return width == 1 ? at[0] : width == 2 ? at[0] | (uint32_t)at[1] << 8 : load_u32(at);
}

void idm_chunk_values(struct chunk_block chunk, uint32_t values[CHUNK_CELLS]);

// The cells of a chunk that are in a box, and the bounds of some of its cells, both from its low corner.
void idm_bits_of_box(int dimensions, const struct cell_box *box, uint64_t bits[CHUNK_WORDS]);
struct cell_box idm_bits_bounds(int dimensions, const uint64_t bits[CHUNK_WORDS]);

// ---- Reading a tree: any cell may be asked for, and those beyond the grid are 0 ----

// The chunk, or the largest uniform block, that holds a cell. Beyond the top, it is an empty chunk.
// `level` may be null.
static inline struct chunk_block chunks_find(const struct chunk_tree *tree, int32_t x, int32_t y, int32_t z,
                                             int *level) {
    uint32_t i = (uint32_t)x, j = (uint32_t)y, k = (uint32_t)z;
    int at = tree->level;
    struct chunk_block block = tree->top;
    if ((i | j | k) >> block_shift(tree->dimensions, at) != 0 || (tree->dimensions == 2 && k != 0)) {
        block = (struct chunk_block){NULL, 0};
        at = 0;
    }
    while (block.asset && at > 0) {
        int shift = block_shift(tree->dimensions, --at);
        uint32_t slot = tree->dimensions == 2
                            ? (i >> shift & 7) | (j >> shift & 7) << 3
                            : (i >> shift & 3) | (j >> shift & 3) << 2 | (k >> shift & 3) << 4;
        block = ((const struct branch *)block.asset->derived)->blocks[slot];
    }
    if (level) {
        *level = at;
    }
    return block;
}

static inline uint32_t chunks_value(const struct chunk_tree *tree, int32_t x, int32_t y, int32_t z) {
    return chunk_value(chunks_find(tree, x, y, z, NULL), chunk_index(tree->dimensions, x, y, z));
}

// Which cells are not 0 in each row of a box at most 64 wide, y fastest, with its lowest x in bit 0.
void idm_chunks_rows(const struct chunk_tree *tree, const struct cell_box *box, uint64_t *rows);

// The values of a box, x fastest and then y.
void idm_chunks_values(const struct chunk_tree *tree, const struct cell_box *box, uint32_t *values);

// The same of a tree whose width is 1.
void idm_chunks_bytes(const struct chunk_tree *tree, const struct cell_box *box, uint8_t *bytes);

// Visits the chunks and uniform blocks that overlap a box, except those all 0, in an order fixed by their
// places. A visitor returns false to stop, and then so does this.
typedef bool block_visitor(void *context, const struct placed_block *placed);
bool idm_chunks_visit(const struct chunk_tree *tree, const struct cell_box *box, block_visitor *visit,
                      void *context);

// Likewise where a tree differs from another of its size, with what `tree` has there, even if that is all 0.
bool idm_chunks_visit_changes(const struct chunk_tree *tree, const struct chunk_tree *before,
                              block_visitor *visit, void *context);

// Whether two trees of one size differ in a chunk that overlaps a box, which overlaps the grid.
bool idm_chunks_differ_near(const struct chunk_tree *tree, const struct chunk_tree *other,
                            const struct cell_box *box);

// ---- Editing ----

// These make a chunk in its canonical form. The caller releases its asset.
idem_status idm_chunk_from_values(const struct chunk_tree *tree, const uint32_t values[CHUNK_CELLS],
                                  const idem_allocator *allocator, struct chunk_block *chunk,
                                  idem_error *error);
idem_status idm_chunk_from_bits(const struct chunk_tree *tree, const uint64_t bits[CHUNK_WORDS],
                                uint32_t value, const idem_allocator *allocator, struct chunk_block *chunk,
                                idem_error *error);

// Likewise a branch of a level.
idem_status idm_branch_from_blocks(const struct chunk_tree *tree, int level,
                                   const struct chunk_block blocks[BRANCH_BLOCKS],
                                   const idem_allocator *allocator, struct chunk_block *branch,
                                   idem_error *error);

enum block_fate { BLOCK_KEEP, BLOCK_UNIFORM, BLOCK_OPEN };

struct chunk_editor {
    // Optional. Asked from the top down, chunks included, so that whole blocks can be settled at once.
    // BLOCK_UNIFORM sets `*value`, which must be 0 for a block that reaches beyond the grid.
    enum block_fate (*survey)(void *context, const struct placed_block *placed, uint32_t *value);

    // Makes the chunk that replaces an opened one, with 0 beyond the grid. `*made` starts as the old one, and
    // may be left so.
    idem_status (*remake)(void *context, const struct placed_block *placed, struct chunk_block *made,
                          idem_error *error);
    void *context;
};

// Remakes the blocks that overlap a box. The caller releases `top->asset`, which is the tree's own if nothing
// changed.
idem_status idm_chunks_edit(const struct chunk_tree *tree, const struct cell_box *box,
                            const struct chunk_editor *editor, const idem_allocator *allocator,
                            struct chunk_block *top, idem_error *error);

static inline bool block_is_same(struct chunk_block a, struct chunk_block b) {
    return a.asset == b.asset && a.value == b.value;
}

#endif
