// Small files that ask for gigabytes. Their zstd frames follow RFC 8878.
#include "limits/bombs.h"

#include "dynamics/lab.h"
#include "limits/cap.h"
#include "replay/container.h"
#include "terrain/field_surface.h"

#define XXH_INLINE_ALL
#include <xxhash.h>

enum { RAW_BLOCK, RUN_BLOCK, LARGEST_BLOCK = 1 << 17, PACKET_HEAD = 28, OPTIONAL_ENTRY = 200 };

// It doubles its room, as tape_append does not: under ASan every realloc copies.
static void append(struct tape *tape, const void *bytes, size_t size) {
    int bits = bit_length(tape->size + size);
    if (!tape->data || bits > bit_length(tape->size)) {
        tape->data = realloc(tape->data, (size_t)1 << bits);
    }
    memcpy(tape->data + tape->size, bytes, size);
    tape->size += size;
}

static void append_number(struct tape *tape, uint64_t value, size_t size) {
    unsigned char bytes[8];
    store_u64(bytes, value);
    append(tape, bytes, size);
}

static void append_padding(struct tape *frame, uint64_t unpacked) {
    size_t size = (size_t)(unpacked / MAX_PACKING_RATIO);
    void *zeros = calloc(size, 1);
    append_number(frame, SKIPPABLE_MAGIC + FRAME_PADDING, 4);
    append_number(frame, size, 4);
    append(frame, zeros, size);
    free(zeros);
}

// The head of an optional entry, and then zeros.
static struct tape dense_frame(uint64_t size, bool is_padded) {
    struct tape frame = {0};
    append(&frame, "\x28\xB5\x2F\xFD\xC0\x38",
           6); // with a size of eight bytes, and a window of one block
    append_number(&frame, size, 8);
    append_number(&frame, ENTRY_BODY << 3 | RAW_BLOCK << 1, 3);
    append_number(&frame, (size - ENTRY_BODY) << 8 | OPTIONAL_ENTRY, ENTRY_BODY);
    for (uint64_t left = size - ENTRY_BODY, block; left > 0; left -= block) {
        block = left < LARGEST_BLOCK ? left : LARGEST_BLOCK;
        append_number(&frame, block << 3 | RUN_BLOCK << 1 | (block == left), 4);
    }
    if (is_padded) {
        append_padding(&frame, size);
    }
    return frame;
}

static struct tape header_of(idem_file_kind kind) {
    struct tape file = {0};
    unsigned char header[IDEM_FILE_HEADER_SIZE];
    idm_header_write(header, kind, IDEM_REVISION);
    append(&file, header, sizeof header);
    return file;
}

struct tape state_bomb(idem_file_kind kind, uint64_t size, bool is_padded) {
    struct tape file = header_of(kind), frame = dense_frame(size, is_padded);
    append(&file, frame.data, frame.size);
    uint64_t checksum = XXH3_64bits(file.data, file.size);
    append_number(&file, SKIPPABLE_MAGIC + FRAME_CHECKSUM, 4);
    append_number(&file, 8, 4);
    append_number(&file, checksum, 8);
    tape_free(&frame);
    return file;
}

struct tape frame_bomb(idem_file_kind kind, uint64_t size, int frames, bool is_padded) {
    struct tape file = header_of(kind), frame = dense_frame(size, is_padded);
    uint64_t link = XXH3_64bits(file.data, file.size);
    for (int i = 0; i < frames; i++) {
        unsigned char head[PACKET_HEAD];
        store_skippable_head(head, 3, PACKET_HEAD - SKIPPABLE_HEAD_SIZE);
        store_u32(head + 8, (uint32_t)frame.size);
        store_u64(head + 12, XXH3_64bits(frame.data, frame.size));
        store_u64(head + 20, link);
        link = XXH3_64bits(head, sizeof head);
        store_u64(head + 20, link);
        append(&file, head, sizeof head);
        append(&file, frame.data, frame.size);
    }
    tape_free(&frame);
    return file;
}

static idem_asset *chunk_of_noise(int dimensions) {
    static idem_fx samples[CHUNK_CELLS];
    idem_random random = idem_random_seeded(1);
    EACH (i, samples) {
        samples[i] = (idem_fx)idem_random_below(&random, IDEM_FX_ONE / 16) - IDEM_FX_ONE / 32;
    }
    uint32_t side = (uint32_t)chunk_side(dimensions);
    idem_field_def def = idem_field_def_of(dimensions, IDEM_FX_ONE / 16);
    idem_asset *field;
    OK(idem_field_from_samples(&def, samples, (const uint32_t[]){side, side, dimensions == 2 ? 1 : side},
                               NULL, &field, NULL));
    return field;
}

// Puts a branch over the top, with the old top in every place. It takes over the reference to that.
static void tile(struct chunk_tree *tree) {
    struct chunk_block blocks[BRANCH_BLOCKS];
    EACH (i, blocks) {
        blocks[i] = tree->top;
    }
    for (int axis = 0; axis < tree->dimensions; axis++) {
        tree->size[axis] *= tree->dimensions == 2 ? 8 : 4;
    }
    OK(idm_branch_from_blocks(tree, ++tree->level, blocks, NULL, &tree->top, NULL));
    idem_asset_release(blocks[0].asset);
}

struct tape terrain_bomb(int dimensions, int level, int fields, bool are_loose) {
    idem_asset *noise = chunk_of_noise(dimensions);
    struct sdf field = *field_of(noise);
    idem_asset_retain(field.tree.top.asset);
    while (field.tree.level < level) {
        tile(&field.tree);
    }
    field.steepness = 2 * field.band;
    field.loose = are_loose;
    idem_world_def def = dimensions == 2 ? idem_world_def_2d() : idem_world_def_3d();
    def.limits.samples = UINT64_MAX;
    lab t = {.d = dimensions, .world = world_of(def)};
    for (int i = 0; i < fields; i++) {
        idem_asset *root;
        field.origin.x = i;
        OK(idm_field_create(&field, NULL, &root, NULL));
        STATIC(&t, ASSET(root));
    }
    idem_bytes saved;
    struct tape file = {0};
    OK(idem_world_save(t.world, &saved, NULL));
    append(&file, saved.data, saved.size);
    idem_bytes_free(&saved);
    idem_world_destroy(t.world);
    idem_asset_release(field.tree.top.asset);
    idem_asset_release(noise);
    return file;
}
