// The assets of a chunk tree. Each has one form for its cells, and bytes in any other form are refused.
//
// A branch's bytes: dimensions, width, level and a zero; a bit for each block that is a child; and the value
// of each block that is not. Its children are in the order of their blocks.
#include "terrain/chunks.h"

#include "core/error.h"

#include <string.h>

enum {
    DIMENSIONS_AT,
    WIDTH_AT,
    LEVEL_AT,
    HEADER_SIZE = 4,
    BRANCH_VALUES_AT = HEADER_SIZE + 8,
    MAX_WIDTH = 4
};

static uint32_t load_value(const unsigned char *at, size_t width) {
    return width == 1 ? at[0] : width == 2 ? at[0] | (uint32_t)at[1] << 8 : load_u32(at);
}

static void store_value(unsigned char *at, size_t width, uint32_t value) {
    for (size_t i = 0; i < width; i++) {
        at[i] = (unsigned char)(value >> 8 * i);
    }
}

static uint32_t header_of(int dimensions, int width, int level) {
    return (uint32_t)(dimensions | width << 8 | level << 16);
}

static bool has_header(const idem_asset *asset, size_t least_size) {
    const unsigned char *bytes = asset->bytes;
    return asset->size >= least_size && (bytes[DIMENSIONS_AT] == 2 || bytes[DIMENSIONS_AT] == 3) &&
           (bytes[WIDTH_AT] == 1 || bytes[WIDTH_AT] == 2 || bytes[WIDTH_AT] == 4) && bytes[3] == 0;
}

static bool block_fits(struct chunk_block block, int dimensions, int width, int level) {
    if (!block.asset) {
        return block.value <= low_bits(8 * width);
    }
    return block.value == 0 && block.asset->type == (level == 0 ? &idm_chunk_asset : &idm_branch_asset) &&
           load_u32(block.asset->bytes) == header_of(dimensions, width, level);
}

static idem_status keep_derived(idem_asset *asset, const void *derived, size_t size, idem_error *error) {
    asset->derived = idm_allocate(&asset->allocator, size);
    if (!asset->derived) {
        return FAIL_MEMORY(error);
    }
    asset->derived_size = size;
    memcpy(asset->derived, derived, size);
    return IDEM_OK;
}

struct block_summary idm_block_summary(int dimensions, int level, struct chunk_block block) {
    if (block.asset) {
        return *(const struct block_summary *)block.asset->derived;
    }
    int32_t side = block.value ? (int32_t)1 << block_shift(dimensions, level) : 0;
    struct cell_box whole = {{0, 0, 0}, {side, side, dimensions == 2 && side ? 1 : side}};
    return (struct block_summary){cell_box_volume(&whole), whole, block.value};
}

idem_status idm_chunks_adopt(struct chunk_tree *tree, struct chunk_block top, idem_error *error) {
    if (!block_fits(top, tree->dimensions, tree->width, tree->level)) {
        return FAIL(error, IDEM_INVALID, "a grid has the wrong kind of block at its top");
    }
    struct block_summary summary = idm_block_summary(tree->dimensions, tree->level, top);
    struct cell_box whole = cell_box_of_size(tree->size);
    if (!cell_box_holds(&whole, &summary.bounds)) {
        return FAIL(error, IDEM_INVALID, "a grid has cells beyond its size");
    }
    tree->top = top;
    return IDEM_OK;
}

// ---- Chunks ----

void idm_chunk_values(struct chunk_block chunk, uint32_t values[CHUNK_CELLS]) {
    uint32_t sole = chunk_sole_value(chunk);
    if (chunk.asset && sole == 0) {
        const unsigned char *bytes = chunk.asset->bytes;
        size_t width = bytes[WIDTH_AT];
        for (size_t i = 0; i < CHUNK_CELLS; i++) {
            values[i] = load_value(bytes + CHUNK_VALUES_AT + width * i, width);
        }
        return;
    }
    for (uint32_t word = 0; word < CHUNK_WORDS; word++) {
        uint64_t bits = chunk_word(chunk, word);
        for (uint32_t bit = 0; bit < 64; bit++) {
            values[64 * word + bit] = bits >> bit & 1 ? sole : 0;
        }
    }
}

// Finds the cells that are not 0, and the greatest value. Returns whether those cells all have it.
static bool scan_values(const uint32_t values[CHUNK_CELLS], uint64_t bits[CHUNK_WORDS], uint32_t *greatest) {
    uint32_t most = 0, least_less_one = UINT32_MAX; // less one, so that 0 wraps and never counts
    for (size_t i = 0; i < CHUNK_CELLS; i++) {
        most = values[i] > most ? values[i] : most;
        least_less_one = values[i] - 1 < least_less_one ? values[i] - 1 : least_less_one;
    }
    for (size_t word = 0; word < CHUNK_WORDS; word++) {
        uint64_t row = 0;
        for (size_t bit = 64; bit-- > 0;) {
            row = row << 1 | (values[64 * word + bit] != 0);
        }
        bits[word] = row;
    }
    *greatest = most;
    return least_less_one + 1 == most;
}

static idem_status check_mixed_chunk(const idem_asset *asset, const uint64_t bits[CHUNK_WORDS],
                                     uint32_t *greatest, idem_error *error) {
    uint32_t values[CHUNK_CELLS];
    uint64_t found[CHUNK_WORDS];
    idm_chunk_values((struct chunk_block){asset, 0}, values);
    if (scan_values(values, found, greatest)) {
        return FAIL(error, IDEM_INVALID, "a chunk lists values that are all alike");
    }
    if (memcmp(found, bits, sizeof found) != 0) {
        return FAIL(error, IDEM_INVALID, "a chunk's bits disagree with its values");
    }
    return IDEM_OK;
}

static idem_status derive_chunk(idem_asset *asset, idem_error *error) {
    if (!has_header(asset, CHUNK_VALUES_AT) || asset->bytes[LEVEL_AT] != 0 || asset->child_count != 0) {
        return FAIL(error, IDEM_INVALID, "a chunk has a bad header");
    }
    struct chunk_block chunk = {asset, 0};
    uint32_t sole = chunk_sole_value(chunk);
    int width = asset->bytes[WIDTH_AT];
    if (asset->size != CHUNK_VALUES_AT + (sole ? 0 : (size_t)width * CHUNK_CELLS) ||
        sole > low_bits(8 * width)) {
        return FAIL(error, IDEM_INVALID, "a chunk has the wrong size for its values");
    }
    struct block_summary summary = {.greatest = sole};
    uint64_t bits[CHUNK_WORDS];
    for (uint32_t word = 0; word < CHUNK_WORDS; word++) {
        bits[word] = chunk_word(chunk, word);
        summary.count += count_bits(bits[word]);
    }
    if (sole == 0) {
        TRY(check_mixed_chunk(asset, bits, &summary.greatest, error));
    } else if (summary.count == 0 || summary.count == CHUNK_CELLS) {
        return FAIL(error, IDEM_INVALID, "a chunk is uniform");
    }
    summary.bounds = idm_bits_bounds(asset->bytes[DIMENSIONS_AT], bits);
    return keep_derived(asset, &summary, sizeof summary, error);
}

const struct asset_type idm_chunk_asset = {.id = ASSET_CHUNK, .name = "chunk", .derive = derive_chunk};

// Writes all that comes before the values, which `bytes` must already have if `sole` is 0.
static idem_status create_chunk(const struct chunk_tree *tree, unsigned char *bytes,
                                const uint64_t bits[CHUNK_WORDS], uint32_t sole,
                                const idem_allocator *allocator, struct chunk_block *chunk,
                                idem_error *error) {
    store_u32(bytes, header_of(tree->dimensions, tree->width, 0));
    store_u32(bytes + CHUNK_SOLE_VALUE_AT, sole);
    for (size_t word = 0; word < CHUNK_WORDS; word++) {
        store_u64(bytes + CHUNK_BITS_AT + 8 * word, bits[word]);
    }
    size_t size = CHUNK_VALUES_AT + (sole ? 0 : (size_t)tree->width * CHUNK_CELLS);
    idem_asset *asset;
    TRY(idm_asset_create(&idm_chunk_asset, bytes, size, allocator, &asset, error));
    *chunk = (struct chunk_block){asset, 0};
    return IDEM_OK;
}

idem_status idm_chunk_from_bits(const struct chunk_tree *tree, const uint64_t bits[CHUNK_WORDS],
                                uint32_t value, const idem_allocator *allocator, struct chunk_block *chunk,
                                idem_error *error) {
    uint64_t any = 0, all = UINT64_MAX;
    for (size_t word = 0; word < CHUNK_WORDS; word++) {
        any |= bits[word];
        all &= bits[word];
    }
    if (value == 0 || any == 0 || all == UINT64_MAX) {
        *chunk = (struct chunk_block){NULL, any ? value : 0};
        return IDEM_OK;
    }
    unsigned char bytes[CHUNK_VALUES_AT];
    return create_chunk(tree, bytes, bits, value, allocator, chunk, error);
}

idem_status idm_chunk_from_values(const struct chunk_tree *tree, const uint32_t values[CHUNK_CELLS],
                                  const idem_allocator *allocator, struct chunk_block *chunk,
                                  idem_error *error) {
    uint64_t bits[CHUNK_WORDS];
    uint32_t greatest;
    if (scan_values(values, bits, &greatest)) {
        return idm_chunk_from_bits(tree, bits, greatest, allocator, chunk, error);
    }
    unsigned char bytes[CHUNK_VALUES_AT + MAX_WIDTH * CHUNK_CELLS];
    size_t width = (size_t)tree->width;
    for (size_t i = 0; i < CHUNK_CELLS; i++) {
        store_value(bytes + CHUNK_VALUES_AT + width * i, width, values[i]);
    }
    return create_chunk(tree, bytes, bits, 0, allocator, chunk, error);
}

// ---- Branches ----

static bool are_uniform(const struct chunk_block blocks[BRANCH_BLOCKS]) {
    bool uniform = !blocks[0].asset;
    for (int slot = 1; uniform && slot < BRANCH_BLOCKS; slot++) {
        uniform = block_is_same(blocks[slot], blocks[0]);
    }
    return uniform;
}

static idem_status read_blocks(const idem_asset *asset, struct chunk_block blocks[BRANCH_BLOCKS],
                               idem_error *error) {
    const unsigned char *bytes = asset->bytes;
    if (!has_header(asset, BRANCH_VALUES_AT) || bytes[LEVEL_AT] < 1 || bytes[LEVEL_AT] > CHUNKS_MAX_LEVEL) {
        return FAIL(error, IDEM_INVALID, "a branch has a bad header");
    }
    size_t width = bytes[WIDTH_AT], children = 0;
    uint64_t is_child = load_u64(bytes + HEADER_SIZE);
    if (count_bits(is_child) != asset->child_count ||
        asset->size != BRANCH_VALUES_AT + width * (BRANCH_BLOCKS - asset->child_count)) {
        return FAIL(error, IDEM_INVALID, "a branch has the wrong number of blocks");
    }
    for (size_t slot = 0; slot < BRANCH_BLOCKS; slot++) {
        if (is_child >> slot & 1) {
            blocks[slot] = (struct chunk_block){asset->children[children++], 0};
        } else {
            blocks[slot] = (struct chunk_block){
                NULL, load_value(bytes + BRANCH_VALUES_AT + width * (slot - children), width)};
        }
        if (!block_fits(blocks[slot], bytes[DIMENSIONS_AT], (int)width, bytes[LEVEL_AT] - 1)) {
            return FAIL(error, IDEM_INVALID, "a branch has the wrong kind of child");
        }
    }
    return are_uniform(blocks) ? FAIL(error, IDEM_INVALID, "a branch is uniform") : IDEM_OK;
}

static idem_status derive_branch(idem_asset *asset, idem_error *error) {
    struct branch branch = {.summary = {0}};
    TRY(read_blocks(asset, branch.blocks, error));
    int dimensions = asset->bytes[DIMENSIONS_AT];
    struct placed_block place = {.box = {{0, 0, 0}, {1, 1, 1}}, .level = asset->bytes[LEVEL_AT]};
    for (int slot = 0; slot < BRANCH_BLOCKS; slot++) {
        struct block_summary inner = idm_block_summary(dimensions, place.level - 1, branch.blocks[slot]);
        if (inner.count != 0) {
            struct placed_block within = idm_block_within(dimensions, &place, slot);
            struct cell_box bounds = cell_box_moved(inner.bounds, within.box.low);
            cell_box_include(&branch.summary.bounds, &bounds);
            branch.summary.count += inner.count;
            branch.summary.greatest =
                inner.greatest > branch.summary.greatest ? inner.greatest : branch.summary.greatest;
        }
    }
    return keep_derived(asset, &branch, sizeof branch, error);
}

const struct asset_type idm_branch_asset = {.id = ASSET_BRANCH, .name = "branch", .derive = derive_branch};

idem_status idm_branch_from_blocks(const struct chunk_tree *tree, int level,
                                   const struct chunk_block blocks[BRANCH_BLOCKS],
                                   const idem_allocator *allocator, struct chunk_block *branch,
                                   idem_error *error) {
    if (are_uniform(blocks)) {
        *branch = blocks[0];
        return IDEM_OK;
    }
    unsigned char bytes[BRANCH_VALUES_AT + MAX_WIDTH * BRANCH_BLOCKS];
    const idem_asset *children[BRANCH_BLOCKS];
    size_t size = BRANCH_VALUES_AT, width = (size_t)tree->width;
    uint32_t child_count = 0;
    uint64_t is_child = 0;
    for (int slot = 0; slot < BRANCH_BLOCKS; slot++) {
        if (blocks[slot].asset) {
            is_child |= UINT64_C(1) << slot;
            children[child_count++] = blocks[slot].asset;
        } else {
            store_value(bytes + size, width, blocks[slot].value);
            size += width;
        }
    }
    store_u32(bytes, header_of(tree->dimensions, tree->width, level));
    store_u64(bytes + HEADER_SIZE, is_child);
    idem_asset *asset;
    TRY(idm_asset_create_parent(&idm_branch_asset, bytes, size, children, child_count, allocator, &asset,
                                error));
    *branch = (struct chunk_block){asset, 0};
    return IDEM_OK;
}

static uint64_t child_slots(const idem_asset *asset) {
    bool is_branch = asset->type->id == ASSET_BRANCH && asset->size >= BRANCH_VALUES_AT;
    return is_branch ? load_u64(asset->bytes + HEADER_SIZE) : low_bits((int)asset->child_count);
}

const idem_asset *idm_child_in_place_of(const idem_asset *parent, uint32_t child, const idem_asset *other) {
    uint64_t slots = child_slots(parent), others = child_slots(other);
    for (uint32_t i = 0; i < child; i++) {
        slots &= slots - 1;
    }
    uint64_t slot = slots & (0 - slots);
    uint32_t index = count_bits(others & (slot - 1));
    return others & slot && index < other->child_count ? other->children[index] : NULL;
}
