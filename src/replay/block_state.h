// The tables that hold blocks, and the commands that change them.
#ifndef IDEM_REPLAY_BLOCK_STATE_H
#define IDEM_REPLAY_BLOCK_STATE_H

#include "dynamics/world.h"
#include "replay/block_layout.h"

enum { TABLE_BLOCK_COUNTER = 56, TABLE_BLOCKS = 57, TABLE_BLOCK_FIELDS = 58, TABLE_BLOCK_LINES = 59 };

#define BLOCK_LINE_SIZE 64

// Blocks have their fields, and their little-endian bytes, end to end in the order of their slots. The bytes
// are padded with zeros to whole lines.
struct block_record {
    uint32_t generation;
    uint32_t size;
    uint32_t first_line;
    uint32_t first_field, field_count;
    unsigned char name[IDEM_BLOCK_NAME_SIZE];
};

// Its payload is the block's fields, little-endian.
struct create_block {
    uint32_t size;
    unsigned char name[IDEM_BLOCK_NAME_SIZE];
};

struct resize_block {
    idem_block block;
    uint32_t size;
};

// Destroys or writes. The payload of a write is ranges: an offset, a size and that many bytes.
struct change_block {
    idem_block block;
};

#define BLOCK_RANGE_HEAD_SIZE 8

extern const struct table_type idm_block_counter_table, idm_blocks_table, idm_block_fields_table,
    idm_block_lines_table;
extern const struct command_type idm_create_block, idm_destroy_block, idm_resize_block, idm_write_block;

// Null for a free slot and for an index past the end.
const struct block_record *idm_block_at(const struct store *store, uint32_t index);
idem_status idm_block_get(const struct store *store, idem_block block, const struct block_record **record,
                          idem_error *error);
idem_block idm_block_named(const struct store *store, const unsigned char name[IDEM_BLOCK_NAME_SIZE]);

struct layout idm_block_layout(const struct store *store, const struct block_record *record);
const unsigned char *idm_block_bytes(const struct store *store, const struct block_record *record);

idem_status idm_blocks_validate(const idem_world *world, idem_error *error);

#endif
