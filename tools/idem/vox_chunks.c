// The chunks of a MagicaVoxel file, after the description of the format by its author, ephtracy.
#include "vox.h"

#include <stdlib.h>
#include <string.h>

enum { LONGEST_VALUE = 63, FURTHEST_SHIFT = 1 << 20 };

// A run of the file. After a failure, every reading gives nothing.
typedef struct cursor {
    vox_file *file;
    const uint8_t *bytes; // the whole file
    size_t at, end;
    const char *name; // of the run
} cursor;

#define REFUSE(from, offset, ...) \
    fail_at_offset((from)->file->problem, (from)->file->path, offset, __VA_ARGS__)

static bool is_sound(const cursor *from) {
    return !has_failed(from->file->problem);
}

static const uint8_t *take(cursor *from, uint64_t size) {
    if (size > from->end - from->at)
        REFUSE(from, from->at, "%s ends too soon: %llu more bytes should follow, not %zu", from->name,
               (unsigned long long)size, from->end - from->at);
    if (!is_sound(from))
        return NULL;
    from->at += (size_t)size;
    return from->bytes + from->at - size;
}

static uint32_t take_word(cursor *from) {
    const uint8_t *bytes = take(from, 4);
    return bytes ? load_u32(bytes) : 0;
}

static cursor take_run(cursor *from, uint32_t size, const char *name) {
    size_t start = from->at;
    take(from, size);
    return (cursor){from->file, from->bytes, start, from->at, name};
}

// ---- Dictionaries

// What is too long for any value that matters here is cut.
static void take_string(cursor *from, char text[LONGEST_VALUE + 1]) {
    uint32_t size = take_word(from);
    const uint8_t *bytes = take(from, size);
    memset(text, 0, LONGEST_VALUE + 1);
    if (bytes)
        memcpy(text, bytes, size < LONGEST_VALUE ? size : LONGEST_VALUE);
}

static bool parse_numbers(const char *text, int64_t *values, size_t count) {
    for (size_t i = 0; i < count; i++) {
        char *end = NULL;
        values[i] = strtoll(text, &end, 10);
        if (end == text || values[i] < -FURTHEST_SHIFT || values[i] > FURTHEST_SHIFT)
            return false;
        text = end;
    }
    return text[strspn(text, " ")] == '\0';
}

// Two bits each give the column of the first and second rows' entries, and three more the rows' signs.
static bool parse_rotation(const char *text, vox_transform *transform) {
    int64_t code = 0;
    if (!parse_numbers(text, &code, 1) || code < 0 || code > 127)
        return false;
    int first = (int)(code & 3), second = (int)(code >> 2 & 3);
    if (first == 3 || second == 3 || first == second)
        return false;
    for (int i = 0; i < 3; i++) {
        transform->axis[i] = i == 0 ? first : i == 1 ? second : 3 - first - second;
        transform->sign[i] = code >> (4 + i) & 1 ? -1 : 1;
    }
    return true;
}

static void take_dictionary(cursor *from, vox_node *node) {
    for (uint32_t left = take_word(from); left > 0 && is_sound(from); left--) {
        char key[LONGEST_VALUE + 1], value[LONGEST_VALUE + 1];
        take_string(from, key);
        size_t offset = from->at;
        take_string(from, value);
        if (strcmp(key, "_hidden") == 0)
            node->hidden = strcmp(value, "1") == 0;
        else if (strcmp(key, "_t") == 0 && !parse_numbers(value, node->transform.shift, 3))
            REFUSE(from, offset, "a translation must be three whole numbers within ±%d", FURTHEST_SHIFT);
        else if (strcmp(key, "_r") == 0 && !parse_rotation(value, &node->transform))
            REFUSE(from, offset, "this is not the code of a rotation");
    }
}

// ---- Chunks

static vox_node take_node_head(cursor *from) {
    vox_node node = {.offset = from->at, .layer = UINT32_MAX, .transform = VOX_IDENTITY, .child_count = 1};
    node.id = take_word(from);
    take_dictionary(from, &node);
    return node;
}

// Of an animation, only the first frame and the first model count.
static void read_node(cursor *from, const uint8_t *kind) {
    vox_node node = take_node_head(from);
    if (memcmp(kind, "nTRN", 4) == 0) {
        node.children = take(from, 8); // a reserved word follows the child
        node.layer = take_word(from);
        if (take_word(from) > 0)
            take_dictionary(from, &node);
    } else {
        node.is_shape = memcmp(kind, "nSHP", 4) == 0;
        node.child_count = take_word(from);
        node.children = take(from, (uint64_t)node.child_count * 4);
    }
    buffer_append(&from->file->nodes, &node, sizeof node);
}

static vox_model read_size(cursor *from) {
    vox_model model = {.offset = from->at};
    for (size_t i = 0; i < 3; i++) {
        uint32_t side = take_word(from);
        if (side < 1 || side > IDEM_VOXELS_MAX_SIDE)
            REFUSE(from, model.offset + 4 * i, "a model's side must be from 1 to %d, not %u",
                   IDEM_VOXELS_MAX_SIDE, side);
        else
            model.size[i] = (int32_t)side;
    }
    return model;
}

static void read_voxels(cursor *from, vox_model model) {
    if (model.offset == 0)
        REFUSE(from, from->at, "voxels come without a SIZE chunk before them");
    model.voxel_count = take_word(from);
    model.voxels = take(from, (uint64_t)model.voxel_count * 4);
    for (size_t i = 0; is_sound(from) && i < model.voxel_count; i++) {
        const uint8_t *voxel = model.voxels + 4 * i;
        if (voxel[0] >= model.size[0] || voxel[1] >= model.size[1] || voxel[2] >= model.size[2])
            REFUSE(from, (size_t)(voxel - from->bytes),
                   "the voxel (%d, %d, %d) is outside its model of %d by %d by %d", voxel[0], voxel[1],
                   voxel[2], model.size[0], model.size[1], model.size[2]);
    }
    buffer_append(&from->file->models, &model, sizeof model);
}

// Returns the chunk's four letters, or null.
static const uint8_t *take_chunk(cursor *from, cursor *content, cursor *children) {
    const uint8_t *kind = take(from, 4);
    uint32_t content_size = take_word(from);
    uint32_t children_size = take_word(from);
    *content = take_run(from, content_size, "a chunk");
    *children = take_run(from, children_size, "the main chunk");
    return is_sound(from) ? kind : NULL;
}

static void read_children(cursor *from) {
    vox_model sized = {0}; // waits for its voxels
    cursor content, unread;
    for (const uint8_t *kind; from->at < from->end && (kind = take_chunk(from, &content, &unread));) {
        if (memcmp(kind, "SIZE", 4) == 0) {
            sized = read_size(&content);
        } else if (memcmp(kind, "XYZI", 4) == 0) {
            read_voxels(&content, sized);
            sized.offset = 0;
        } else if (memcmp(kind, "nTRN", 4) == 0 || memcmp(kind, "nGRP", 4) == 0 ||
                   memcmp(kind, "nSHP", 4) == 0) {
            read_node(&content, kind);
        } else if (memcmp(kind, "LAYR", 4) == 0) {
            vox_node layer = take_node_head(&content);
            buffer_append(&from->file->layers, &layer, sizeof layer);
        }
    }
}

bool vox_read_chunks(vox_file *file, const buffer *bytes) {
    cursor from = {file, (const uint8_t *)bytes->bytes, 4, bytes->size, "the file"}, content, children;
    if (bytes->size < 4 || memcmp(bytes->bytes, "VOX ", 4) != 0)
        return REFUSE(&from, 0, "this is not a MagicaVoxel file");
    uint32_t version = take_word(&from);
    if (version != 150 && version != 200)
        return REFUSE(&from, 4, "the version is %u, but only 150 and 200 can be read", version);
    const uint8_t *kind = take_chunk(&from, &content, &children);
    if (!kind || memcmp(kind, "MAIN", 4) != 0)
        return REFUSE(&from, 8, "the first chunk is not MAIN");
    read_children(&children);
    return is_sound(&from) && (file->models.size > 0 || REFUSE(&from, children.at, "the file has no model"));
}
