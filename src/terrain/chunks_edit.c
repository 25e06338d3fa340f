// Editing a chunk tree: new blocks on the way down to what changed, and the old ones everywhere else.
#include "terrain/chunks.h"

#include "core/error.h"

#define RECENT_COUNT 64

struct rewrite {
    const struct chunk_tree *tree;
    struct cell_box box;
    const struct chunk_editor *editor;
    const idem_allocator *allocator;
    idem_error *error;
    const idem_asset *recent[RECENT_COUNT]; // by hash, so that flat ground and walls share their chunks
};

// Trades a new asset for an equal one that is already there.
static void share(struct rewrite *rewrite, struct chunk_block old, struct chunk_block *made) {
    const idem_asset *asset = made->asset;
    if (!asset || asset == old.asset) {
        return;
    }
    const idem_asset **recent = &rewrite->recent[asset->hash % RECENT_COUNT];
    if (idm_asset_equal(asset, old.asset)) {
        idem_asset_release(asset);
        *made = old;
    } else if (idm_asset_equal(asset, *recent)) {
        idem_asset_retain(*recent);
        idem_asset_release(asset);
        made->asset = *recent;
    } else {
        idem_asset_retain(asset);
        idem_asset_release(*recent);
        *recent = asset;
    }
}

static idem_status rewrite_block(struct rewrite *rewrite, const struct placed_block *placed,
                                 struct chunk_block *made);

static idem_status rewrite_branch(struct rewrite *rewrite, const struct placed_block *placed,
                                  struct chunk_block *made) {
    int dimensions = rewrite->tree->dimensions;
    const struct branch *old = placed->block.asset ? placed->block.asset->derived : NULL;
    struct chunk_block blocks[BRANCH_BLOCKS];
    for (int slot = 0; slot < BRANCH_BLOCKS; slot++) {
        blocks[slot] = old ? old->blocks[slot] : placed->block;
    }
    idem_status status = IDEM_OK;
    uint64_t changed = 0;
    uint64_t slots = idm_slots_in_box(dimensions, placed, &rewrite->box);
    for (; slots && status == IDEM_OK; slots &= slots - 1) {
        uint32_t slot = lowest_bit(slots);
        struct placed_block inner = idm_block_within(dimensions, placed, (int)slot);
        status = rewrite_block(rewrite, &inner, &blocks[slot]);
        changed |= (uint64_t)!block_is_same(blocks[slot], inner.block) << slot;
    }
    if (status == IDEM_OK && changed) {
        status = idm_branch_from_blocks(rewrite->tree, placed->level, blocks, rewrite->allocator, made,
                                        rewrite->error);
    }
    for (; changed; changed &= changed - 1) {
        idem_asset_release(blocks[lowest_bit(changed)].asset);
    }
    return status;
}

// `*made` starts as the old block. If it becomes another, the caller has a reference to that.
static idem_status rewrite_block(struct rewrite *rewrite, const struct placed_block *placed,
                                 struct chunk_block *made) {
    const struct chunk_editor *editor = rewrite->editor;
    uint32_t value = 0;
    enum block_fate fate = editor->survey ? editor->survey(editor->context, placed, &value) : BLOCK_OPEN;
    if (fate == BLOCK_UNIFORM) {
        *made = (struct chunk_block){NULL, value};
    } else if (fate == BLOCK_OPEN) {
        TRY(placed->level == 0 ? editor->remake(editor->context, placed, made, rewrite->error)
                               : rewrite_branch(rewrite, placed, made));
        share(rewrite, placed->block, made);
    }
    return IDEM_OK;
}

idem_status idm_chunks_edit(const struct chunk_tree *tree, const struct cell_box *box,
                            const struct chunk_editor *editor, const idem_allocator *allocator,
                            struct chunk_block *top, idem_error *error) {
    struct cell_box whole = cell_box_of_size(tree->size);
    struct rewrite rewrite = {tree, cell_box_overlap(box, &whole), editor, allocator, error, {NULL}};
    struct placed_block placed = idm_chunks_top(tree);
    struct chunk_block made = tree->top;
    idem_status status = cell_box_is_empty(&rewrite.box) ? IDEM_OK : rewrite_block(&rewrite, &placed, &made);
    for (int i = 0; i < RECENT_COUNT; i++) {
        idem_asset_release(rewrite.recent[i]);
    }
    TRY(status);
    if (made.asset == tree->top.asset) {
        idem_asset_retain(made.asset);
    }
    *top = made;
    return IDEM_OK;
}
