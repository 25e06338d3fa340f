// Reading a chunk tree.
#include "terrain/chunks.h"

#include "core/check.h"

#include <string.h>

struct chunk_tree idm_chunks_empty(int dimensions, int width, const int32_t size[3]) {
    struct chunk_tree tree = {
        dimensions, width, 0, {size[0], size[1], dimensions == 2 ? 1 : size[2]}, {NULL, 0}};
    uint32_t last = (uint32_t)((tree.size[0] - 1) | (tree.size[1] - 1) | (tree.size[2] - 1));
    while (tree.level < CHUNKS_MAX_LEVEL && last >> block_shift(dimensions, tree.level) != 0) {
        tree.level++;
    }
    CHECK(last >> block_shift(dimensions, tree.level) == 0);
    return tree;
}

struct placed_block idm_chunks_top(const struct chunk_tree *tree) {
    int32_t side = (int32_t)1 << block_shift(tree->dimensions, tree->level);
    return (struct placed_block){
        tree->top, {{0, 0, 0}, {side, side, tree->dimensions == 2 ? 1 : side}}, tree->level};
}

struct placed_block idm_block_within(int dimensions, const struct placed_block *branch, int slot) {
    struct placed_block inner = {branch->block, branch->box, branch->level - 1};
    if (branch->block.asset) {
        inner.block = ((const struct branch *)branch->block.asset->derived)->blocks[slot];
    }
    int32_t side = (int32_t)1 << block_shift(dimensions, inner.level);
    int bits = dimensions == 2 ? 3 : 2;
    for (int axis = 0; axis < dimensions; axis++) {
        inner.box.low[axis] += side * (slot >> bits * axis & ((1 << bits) - 1));
        inner.box.high[axis] = inner.box.low[axis] + side;
    }
    return inner;
}

uint64_t idm_slots_in_box(int dimensions, const struct placed_block *branch, const struct cell_box *box) {
    struct cell_box part = cell_box_overlap(&branch->box, box);
    if (cell_box_is_empty(&part)) {
        return 0;
    }
    int shift = block_shift(dimensions, branch->level - 1), bits = dimensions == 2 ? 3 : 2;
    uint64_t slots = 1;
    for (int axis = 0; axis < dimensions; axis++) {
        int32_t last = (part.high[axis] - 1 - branch->box.low[axis]) >> shift;
        uint64_t spread = 0;
        for (int32_t i = (part.low[axis] - branch->box.low[axis]) >> shift; i <= last; i++) {
            spread |= slots << (i << bits * axis);
        }
        slots = spread;
    }
    return slots;
}

// ---- The bits of one chunk ----

void idm_bits_of_box(int dimensions, const struct cell_box *box, uint64_t bits[CHUNK_WORDS]) {
    memset(bits, 0, CHUNK_WORDS * sizeof *bits);
    uint64_t row = low_bits(box->high[0]) & ~low_bits(box->low[0]);
    for (int32_t z = box->low[2]; z < box->high[2]; z++) {
        for (int32_t y = box->low[1]; y < box->high[1]; y++) {
            uint32_t index = chunk_index(dimensions, 0, y, z);
            bits[index >> 6] |= row << (index & 63);
        }
    }
}

struct cell_box idm_bits_bounds(int dimensions, const uint64_t bits[CHUNK_WORDS]) {
    uint64_t used[3] = {0, 0, dimensions == 2}; // a bit for each coordinate that occurs
    if (dimensions == 2) {
        for (int y = 0; y < CHUNK_WORDS; y++) {
            used[0] |= bits[y];
            used[1] |= (uint64_t)(bits[y] != 0) << y;
        }
    } else {
        uint64_t slice[4] = {0};
        for (int word = 0; word < CHUNK_WORDS; word++) {
            slice[word & 3] |= bits[word];
            used[2] |= (uint64_t)(bits[word] != 0) << (word >> 2);
        }
        for (int y = 0; y < 16; y++) {
            uint64_t row = slice[y >> 2] >> 16 * (y & 3) & 0xFFFF;
            used[0] |= row;
            used[1] |= (uint64_t)(row != 0) << y;
        }
    }
    struct cell_box box = {{0}, {0}};
    for (int axis = 0; axis < 3 && used[0] != 0; axis++) {
        box.low[axis] = (int32_t)lowest_bit(used[axis]);
        box.high[axis] = bit_length(used[axis]);
    }
    return box;
}

// ---- Walks ----

struct walk {
    int dimensions;
    const struct cell_box *box;
    block_visitor *visit;
    void *context;
};

static bool walk_box(const struct walk *walk, const struct placed_block *placed) {
    if (!placed->block.asset && placed->block.value == 0) {
        return true;
    }
    if (!placed->block.asset || placed->level == 0) {
        return walk->visit(walk->context, placed);
    }
    for (uint64_t slots = idm_slots_in_box(walk->dimensions, placed, walk->box); slots; slots &= slots - 1) {
        struct placed_block inner = idm_block_within(walk->dimensions, placed, (int)lowest_bit(slots));
        if (!walk_box(walk, &inner)) {
            return false;
        }
    }
    return true;
}

bool idm_chunks_visit(const struct chunk_tree *tree, const struct cell_box *box, block_visitor *visit,
                      void *context) {
    struct placed_block top = idm_chunks_top(tree);
    struct cell_box part = cell_box_overlap(&top.box, box);
    return cell_box_is_empty(&part) ||
           walk_box(&(struct walk){tree->dimensions, &part, visit, context}, &top);
}

static bool walk_changes(const struct walk *walk, const struct placed_block *now, struct chunk_block before) {
    if (now->block.value == before.value && idm_asset_equal(now->block.asset, before.asset)) {
        return true;
    }
    if (now->level == 0 || (!now->block.asset && !before.asset)) {
        return walk->visit(walk->context, now);
    }
    const struct branch *branch = before.asset ? before.asset->derived : NULL;
    for (uint64_t slots = idm_slots_in_box(walk->dimensions, now, walk->box); slots; slots &= slots - 1) {
        int slot = (int)lowest_bit(slots);
        struct placed_block inner = idm_block_within(walk->dimensions, now, slot);
        if (!walk_changes(walk, &inner, branch ? branch->blocks[slot] : before)) {
            return false;
        }
    }
    return true;
}

bool idm_chunks_visit_changes(const struct chunk_tree *tree, const struct chunk_tree *before,
                              block_visitor *visit, void *context) {
    struct placed_block top = idm_chunks_top(tree);
    return walk_changes(&(struct walk){tree->dimensions, &top.box, visit, context}, &top, before->top);
}

static bool stop(void *context, const struct placed_block *placed) {
    (void)context;
    (void)placed;
    return false;
}

bool idm_chunks_differ_near(const struct chunk_tree *tree, const struct chunk_tree *other,
                            const struct cell_box *box) {
    struct placed_block top = idm_chunks_top(tree);
    return !walk_changes(&(struct walk){tree->dimensions, box, stop, NULL}, &top, other->top);
}

// ---- Rows and values ----

struct window {
    int dimensions;
    const struct cell_box *box;
    void *out;
};

static bool copy_rows(void *context, const struct placed_block *placed) {
    const struct window *window = context;
    const struct cell_box *box = window->box;
    struct cell_box part = cell_box_overlap(box, &placed->box);
    uint64_t wanted = low_bits(cell_box_side(&part, 0));
    int skipped = placed->block.asset ? part.low[0] - placed->box.low[0] : 0,
        place = part.low[0] - box->low[0];
    for (int32_t z = part.low[2]; z < part.high[2]; z++) {
        uint64_t *rows = (uint64_t *)window->out + (size_t)(z - box->low[2]) * (size_t)cell_box_side(box, 1);
        for (int32_t y = part.low[1]; y < part.high[1]; y++) {
            uint64_t row =
                placed->block.asset ? chunk_row(window->dimensions, placed->block, y, z) : UINT64_MAX;
            rows[y - box->low[1]] |= (row >> skipped & wanted) << place;
        }
    }
    return true;
}

void idm_chunks_rows(const struct chunk_tree *tree, const struct cell_box *box, uint64_t *rows) {
    if (!cell_box_is_empty(box)) {
        CHECK(cell_box_side(box, 0) <= 64);
        memset(rows, 0, (size_t)cell_box_side(box, 1) * (size_t)cell_box_side(box, 2) * sizeof *rows);
        idm_chunks_visit(tree, box, copy_rows, &(struct window){tree->dimensions, box, rows});
    }
}

static bool copy_values(void *context, const struct placed_block *placed) {
    const struct window *window = context;
    struct cell_box part = cell_box_overlap(window->box, &placed->box);
    uint32_t count = (uint32_t)cell_box_side(&part, 0);
    for (int32_t z = part.low[2]; z < part.high[2]; z++) {
        for (int32_t y = part.low[1]; y < part.high[1]; y++) {
            uint32_t *values = (uint32_t *)window->out + cell_box_index(window->box, part.low[0], y, z);
            uint32_t first = chunk_index(window->dimensions, part.low[0], y, z);
            for (uint32_t i = 0; i < count; i++) {
                values[i] = chunk_value(placed->block, first + i);
            }
        }
    }
    return true;
}

void idm_chunks_values(const struct chunk_tree *tree, const struct cell_box *box, uint32_t *values) {
    if (!cell_box_is_empty(box)) {
        memset(values, 0, (size_t)cell_box_volume(box) * sizeof *values);
        idm_chunks_visit(tree, box, copy_values, &(struct window){tree->dimensions, box, values});
    }
}

static bool copy_bytes(void *context, const struct placed_block *placed) {
    const struct window *window = context;
    struct cell_box part = cell_box_overlap(window->box, &placed->box);
    size_t count = (size_t)cell_box_side(&part, 0);
    uint8_t sole = (uint8_t)chunk_sole_value(placed->block);
    for (int32_t z = part.low[2]; z < part.high[2]; z++) {
        for (int32_t y = part.low[1]; y < part.high[1]; y++) {
            uint8_t *bytes = (uint8_t *)window->out + cell_box_index(window->box, part.low[0], y, z);
            uint32_t first = chunk_index(window->dimensions, part.low[0], y, z);
            uint64_t row = chunk_word(placed->block, first >> 6) >> (first & 63) & low_bits((int)count);
            if (placed->block.asset && sole == 0) {
                memcpy(bytes, placed->block.asset->bytes + CHUNK_VALUES_AT + first, count);
            } else if (!placed->block.asset || row == low_bits((int)count)) {
                memset(bytes, sole, count);
            } else {
                for (; row; row &= row - 1) {
                    bytes[lowest_bit(row)] = sole;
                }
            }
        }
    }
    return true;
}

void idm_chunks_bytes(const struct chunk_tree *tree, const struct cell_box *box, uint8_t *bytes) {
    CHECK(tree->width == 1);
    if (!cell_box_is_empty(box)) {
        memset(bytes, 0, (size_t)cell_box_volume(box));
        idm_chunks_visit(tree, box, copy_bytes, &(struct window){tree->dimensions, box, bytes});
    }
}
