// The described fields of a block: checking them, finding the one at an offset, and their byte order.
#include "replay/block_layout.h"

#include "core/endian.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

void idm_block_name_set(unsigned char name[IDEM_BLOCK_NAME_SIZE], const char *text) {
    memset(name, 0, IDEM_BLOCK_NAME_SIZE);
    for (size_t i = 0; i < IDEM_BLOCK_NAME_SIZE && text[i] != 0; i++) {
        name[i] = (unsigned char)text[i];
    }
}

static bool is_name_character(unsigned char c) {
    return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || (c >= '0' && c <= '9') || c == '_' || c == '-';
}

idem_status idm_block_name_check(const unsigned char name[IDEM_BLOCK_NAME_SIZE], idem_error *error) {
    size_t length = 0;
    while (length < IDEM_BLOCK_NAME_SIZE - 1 && is_name_character(name[length])) {
        length++;
    }
    bool is_valid = length > 0;
    for (size_t i = length; i < IDEM_BLOCK_NAME_SIZE; i++) {
        is_valid = is_valid && name[i] == 0;
    }
    if (!is_valid) {
        return FAIL(error, IDEM_INVALID, "name must have 1 to %d letters, digits, '_' and '-'",
                    IDEM_BLOCK_NAME_SIZE - 1);
    }
    return IDEM_OK;
}

static const struct plain_type plain_types[] = {
    [IDEM_TYPE_U8] = {.width = 1},
    [IDEM_TYPE_I8] = {.width = 1},
    [IDEM_TYPE_U16] = {.width = 2},
    [IDEM_TYPE_I16] = {.width = 2},
    [IDEM_TYPE_U32] = {.width = 4},
    [IDEM_TYPE_I32] = {.width = 4},
    [IDEM_TYPE_U64] = {.width = 8},
    [IDEM_TYPE_I64] = {.width = 8},
    [IDEM_TYPE_FX] = {.width = 8},
    [IDEM_TYPE_VEC2] = {8, 2, IDEM_TYPE_FX, {"x", "y"}},
    [IDEM_TYPE_VEC3] = {8, 3, IDEM_TYPE_FX, {"x", "y", "z"}},
    [IDEM_TYPE_HANDLE] = {4, 2, IDEM_TYPE_U32, {"index", "generation"}},
    [IDEM_TYPE_QUAT] = {8, 4, IDEM_TYPE_FX, {"x", "y", "z", "w"}},
    [IDEM_TYPE_POSE2] = {8, 3, IDEM_TYPE_FX, {"x", "y", "angle"}},
    [IDEM_TYPE_POSE3] = {8, 7, IDEM_TYPE_FX, {"x", "y", "z", "qx", "qy", "qz", "qw"}}};

const struct plain_type *idm_plain_type(const struct block_field *field) {
    return &plain_types[field->type];
}

uint32_t idm_field_element_size(const struct block_field *field) {
    const struct plain_type *plain = idm_plain_type(field);
    return field->type == IDEM_TYPE_STRUCT ? field->struct_size
                                           : plain->width * (plain->part_count > 0 ? plain->part_count : 1);
}

uint32_t idm_field_element_count(const struct block_field *field, uint32_t owner_size) {
    if (field->count == IDEM_BLOCK_TO_END) {
        return (owner_size - field->offset) / idm_field_element_size(field);
    }
    return field->count == 0 ? 1 : field->count;
}

static uint64_t field_end(const struct block_field *field, uint32_t owner_size) {
    return field->offset +
           (uint64_t)idm_field_element_size(field) * idm_field_element_count(field, owner_size);
}

static idem_status check_type(const struct block_field *field, uint32_t fields_after, idem_error *error) {
    if (field->type < IDEM_TYPE_U8 || field->type >= sizeof plain_types / sizeof *plain_types) {
        return FAIL(error, IDEM_INVALID, "type is %" PRIu32 ", which is no idem_type", field->type);
    }
    if (field->type != IDEM_TYPE_STRUCT) {
        bool is_plain = field->struct_size == 0 && field->descendants == 0;
        return is_plain ? IDEM_OK : FAIL(error, IDEM_INVALID, "only a struct has a struct_size or members");
    }
    if (field->struct_size == 0 || field->descendants == 0 || field->descendants > fields_after) {
        return FAIL(error, IDEM_INVALID, "a struct needs a struct_size and members");
    }
    return IDEM_OK;
}

static idem_status check_place(const struct block_field *field, uint64_t previous_end, uint32_t owner_size,
                               idem_error *error) {
    if (field->offset < previous_end) {
        return FAIL(error, IDEM_INVALID, "offset is %" PRIu32 ", before the end of the field before it",
                    field->offset);
    }
    if (field->offset > owner_size || field_end(field, owner_size) > owner_size) {
        return FAIL(error, IDEM_INVALID, "it does not fit in a size of %" PRIu32, owner_size);
    }
    if (field->count == IDEM_BLOCK_TO_END && field_end(field, owner_size) != owner_size) {
        return FAIL(error, IDEM_INVALID, "a size of %" PRIu32 " cuts its last element", owner_size);
    }
    return IDEM_OK;
}

// Of the field at `index`, but not of its members.
static idem_status check_field(struct layout layout, uint32_t index, uint64_t previous_end, int depth,
                               idem_error *error) {
    const struct block_field *field = &layout.fields[index];
    TRY(check_type(field, layout.count - index - 1, error));
    for (uint32_t i = 0; i < index; i += 1 + layout.fields[i].descendants) {
        if (memcmp(layout.fields[i].name, field->name, sizeof field->name) == 0) {
            return FAIL(error, IDEM_INVALID, "another field has that name");
        }
    }
    bool is_last = depth == 1 && index + 1 + field->descendants == layout.count;
    if (field->count == IDEM_BLOCK_TO_END && !is_last) {
        return FAIL(error, IDEM_INVALID, "only a block's last field may run to the end");
    }
    if (field->type == IDEM_TYPE_STRUCT && depth > IDEM_BLOCK_MAX_DEPTH) {
        return FAIL(error, IDEM_INVALID, "structs nest more than %d deep", IDEM_BLOCK_MAX_DEPTH);
    }
    return check_place(field, previous_end, layout.size, error);
}

static idem_status check_fields(struct layout layout, int depth, idem_error *error) {
    uint64_t previous_end = 0;
    for (uint32_t i = 0; i < layout.count; i += 1 + layout.fields[i].descendants) {
        const struct block_field *field = &layout.fields[i];
        if (idm_block_name_check(field->name, error) != IDEM_OK) {
            idm_error_prefix(error, "a field's ");
            return IDEM_INVALID;
        }
        if (check_field(layout, i, previous_end, depth, error) != IDEM_OK ||
            check_fields(field_members(field), depth + 1, error) != IDEM_OK) {
            idm_error_prefix(error, "field %s: ", (const char *)field->name);
            return IDEM_INVALID;
        }
        previous_end = field_end(field, layout.size);
    }
    return IDEM_OK;
}

idem_status idm_layout_check(struct layout layout, idem_error *error) {
    return check_fields(layout, 1, error);
}

static const struct block_field *field_at(struct layout layout, uint32_t offset) {
    for (uint32_t i = 0; i < layout.count; i += 1 + layout.fields[i].descendants) {
        if (offset < field_end(&layout.fields[i], layout.size)) {
            return offset >= layout.fields[i].offset ? &layout.fields[i] : NULL;
        }
    }
    return NULL;
}

static void extend_path(char *path, const char *name, bool is_array, uint32_t index) {
    if (path) {
        size_t length = strlen(path);
        if (is_array) {
            (void)snprintf(path + length, LEAF_PATH_SIZE - length, ".%s[%" PRIu32 "]", name, index);
        } else {
            (void)snprintf(path + length, LEAF_PATH_SIZE - length, ".%s", name);
        }
    }
}

struct leaf idm_layout_leaf(struct layout layout, uint32_t offset, char path[LEAF_PATH_SIZE]) {
    if (path) {
        path[0] = 0;
    }
    uint32_t within = offset; // from the start of the element in hand
    for (const struct block_field *field = field_at(layout, within); field;
         field = field_at(layout, within)) {
        uint32_t size = idm_field_element_size(field);
        extend_path(path, (const char *)field->name, field->count != 0, (within - field->offset) / size);
        within = (within - field->offset) % size;
        const struct plain_type *plain = idm_plain_type(field);
        if (plain->part_count > 0) {
            extend_path(path, plain->parts[within / plain->width], false, 0);
            return (struct leaf){offset - within % plain->width, plain->width, plain->part_type};
        }
        if (field->type != IDEM_TYPE_STRUCT) {
            return (struct leaf){offset - within, size, field->type};
        }
        layout = field_members(field);
    }
    extend_path(path, "bytes", true, within);
    return (struct leaf){offset, 1, IDEM_TYPE_U8};
}

static idem_status check_boundary(struct layout layout, uint32_t offset, idem_error *error) {
    if (offset == layout.size || idm_layout_leaf(layout, offset, NULL).offset == offset) {
        return IDEM_OK;
    }
    char path[LEAF_PATH_SIZE];
    idm_layout_leaf(layout, offset, path);
    return FAIL(error, IDEM_INVALID, "the range cuts the field %s at byte %" PRIu32, path + 1, offset);
}

idem_status idm_layout_check_range(struct layout layout, size_t offset, size_t size, idem_error *error) {
    if (offset > layout.size || size > layout.size - offset) {
        return FAIL(error, IDEM_INVALID, "offset %zu and size %zu reach beyond the block's %" PRIu32 " bytes",
                    offset, size, layout.size);
    }
    TRY(check_boundary(layout, (uint32_t)offset, error));
    return check_boundary(layout, (uint32_t)(offset + size), error);
}

void idm_layout_swap(struct layout layout, uint32_t offset, unsigned char *copy, uint32_t size) {
    if (host_is_little_endian() || layout.count == 0) {
        return;
    }
    for (uint32_t at = 0; at < size;) {
        uint32_t width = idm_layout_leaf(layout, offset + at, NULL).size;
        for (uint32_t i = 0; i < width / 2; i++) {
            unsigned char low = copy[at + i];
            copy[at + i] = copy[at + width - 1 - i];
            copy[at + width - 1 - i] = low;
        }
        at += width;
    }
}
