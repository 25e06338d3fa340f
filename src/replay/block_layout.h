// The described fields of a block: checking them, finding the one at an offset, and their byte order.
#ifndef IDEM_REPLAY_BLOCK_LAYOUT_H
#define IDEM_REPLAY_BLOCK_LAYOUT_H

#include "core/error.h"
#include "idem/block.h"

// An idem_block_field as the state keeps it. A struct is followed by its members, and theirs.
struct block_field {
    unsigned char name[IDEM_BLOCK_NAME_SIZE];
    uint32_t type, offset, count, struct_size;
    uint32_t descendants;
};

// The fields of a block, or of one struct in it, and how many bytes that has.
struct layout {
    const struct block_field *fields;
    uint32_t count;
    uint32_t size;
};

// Pads with zeros. What is too long is left without a terminator, for the check to refuse.
void idm_block_name_set(unsigned char name[IDEM_BLOCK_NAME_SIZE], const char *text);
idem_status idm_block_name_check(const unsigned char name[IDEM_BLOCK_NAME_SIZE], idem_error *error);

// The functions after this one take only layouts that passed it.
idem_status idm_layout_check(struct layout layout, idem_error *error);

// A type that is no struct: one number of `width` bytes, or several with names, as a vector has.
struct plain_type {
    uint32_t width, part_count, part_type;
    const char *parts[7];
};

const struct plain_type *idm_plain_type(const struct block_field *field);
uint32_t idm_field_element_size(const struct block_field *field);
uint32_t idm_field_element_count(const struct block_field *field, uint32_t owner_size);

static inline struct layout field_members(const struct block_field *field) {
    return (struct layout){field + 1, field->descendants, field->struct_size};
}

// One number in a block. A vector's components are IDEM_TYPE_FX, and a plain byte is IDEM_TYPE_U8.
struct leaf {
    uint32_t offset, size;
    uint32_t type;
};

#define LEAF_PATH_SIZE 224 // enough for names and indexes at every depth

// The leaf that has the byte at `offset`. Unless `path` is null it gets its name, such as
// ".players[1].score".
struct leaf idm_layout_leaf(struct layout layout, uint32_t offset, char path[LEAF_PATH_SIZE]);

// Checks that a range is in the block and holds whole leaves.
idem_status idm_layout_check_range(struct layout layout, size_t offset, size_t size, idem_error *error);

// Converts a copy of such a range between the host's byte order and little-endian, either way.
void idm_layout_swap(struct layout layout, uint32_t offset, unsigned char *copy, uint32_t size);

#endif
