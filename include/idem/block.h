// Blocks: the game's own state, kept in the world so that it is hashed, saved, restored, forked and recorded.
//
//     struct game *game = idem_block_open(world, block);
//     game->score += 10;
//     idem_block_close(world, block);
//
// Every byte counts towards the hash, so a block's struct should hold fixed-width integers alone: no
// pointers, and no implicit padding.
#ifndef IDEM_BLOCK_H
#define IDEM_BLOCK_H

#include "types.h"

IDEM_BEGIN_C

#define IDEM_BLOCK_NAME_SIZE 32        // names have 1 to 31 letters, digits, '_' and '-'
#define IDEM_BLOCK_MAX_SIZE 0x10000000 // bytes: 256 MiB, and four times that for a world's blocks together
#define IDEM_BLOCK_MAX_COUNT 1024      // in a world
#define IDEM_BLOCK_MAX_FIELDS 1024     // in a block, members of structs included
#define IDEM_BLOCK_MAX_DEPTH 4         // of structs within structs
#define IDEM_BLOCK_TO_END UINT32_MAX   // the count of an array that fills the rest of its block

typedef struct idem_block {
    uint32_t index, generation;
} idem_block;

static inline bool idem_block_is_null(idem_block block) {
    return block.generation == 0;
}

static inline bool idem_block_equal(idem_block a, idem_block b) {
    return a.index == b.index && a.generation == b.generation;
}

// Of a block's field. A bool is IDEM_TYPE_U8, and an idem_random an array of four IDEM_TYPE_U64.
typedef enum idem_type {
    IDEM_TYPE_U8 = 1,
    IDEM_TYPE_I8 = 2,
    IDEM_TYPE_U16 = 3,
    IDEM_TYPE_I16 = 4,
    IDEM_TYPE_U32 = 5,
    IDEM_TYPE_I32 = 6,
    IDEM_TYPE_U64 = 7,
    IDEM_TYPE_I64 = 8,
    IDEM_TYPE_FX = 9,
    IDEM_TYPE_VEC2 = 10,
    IDEM_TYPE_VEC3 = 11,
    IDEM_TYPE_STRUCT = 12,
    IDEM_TYPE_HANDLE = 13, // of a body, a shape, a joint or anything else
    IDEM_TYPE_QUAT = 14,
    IDEM_TYPE_POSE2 = 15,
    IDEM_TYPE_POSE3 = 16
} idem_type;

// Describes a member of a block's struct. Diffs and dumps then call it by name, and it has the same hash on
// hosts of either byte order. Fields come in rising order of offset; bytes that none covers are plain bytes.
typedef struct idem_block_field {
    const char *name;
    idem_type type;
    uint32_t offset; // in the block, or in the struct that it is a member of
    uint32_t count; // 0 for a single value, else an array's length; the last field may have IDEM_BLOCK_TO_END
    // For IDEM_TYPE_STRUCT alone:
    uint32_t struct_size;
    const struct idem_block_field *members;
    uint32_t member_count;
} idem_block_field;

#define IDEM_BLOCK_FIELD(owner, member, type) IDEM_BLOCK_ARRAY(owner, member, type, 0)
#define IDEM_BLOCK_ARRAY(owner, member, type, count) \
    { #member, type, offsetof(owner, member), count, 0, NULL, 0 }
// `members` is an array of the fields of `element`; `count` is 0 for a single struct.
#define IDEM_BLOCK_STRUCTS(owner, member, element, count, members) \
    { \
#member, IDEM_TYPE_STRUCT, offsetof(owner, member), count, sizeof(element), members, \
            sizeof(members) / sizeof((members)[0]) \
    }

// A block of zeros, under a name that no other has. The fields are optional, and are copied into the state.
// Returns the null handle on failure.
IDEM_API idem_block idem_block_create(idem_world *world, const char *name, size_t size,
                                      const idem_block_field *fields, size_t field_count);
IDEM_API idem_status idem_block_destroy(idem_world *world, idem_block block);

// Keeps the contents that fit, and adds zeros. The size may not cut a described field, but for whole elements
// of an array that runs to the end.
IDEM_API idem_status idem_block_resize(idem_world *world, idem_block block, size_t size);

IDEM_API bool idem_block_exists(const idem_world *world, idem_block block);
IDEM_API idem_block idem_block_find(const idem_world *world, const char *name); // or the null handle

// Writes at most `capacity`, by rising index, and sets `count` to how many there are in all.
IDEM_API idem_status idem_world_blocks(const idem_world *world, idem_block *blocks, size_t capacity,
                                       size_t *count, idem_error *error);

typedef struct idem_block_info {
    char name[IDEM_BLOCK_NAME_SIZE];
    size_t size;
} idem_block_info;

IDEM_API idem_status idem_block_read_info(const idem_world *world, idem_block block, idem_block_info *info,
                                          idem_error *error);

// Returns a copy of the block to change, aligned for any struct, or null on failure. The world, and so its
// hash, checkpoints and idem_block_read, sees nothing of it until it is closed. While it is open the world
// refuses to step, and to write, resize or destroy that block.
//
// A restore or a load discards the changes, and the world steps again. Even so the pointer stays valid until
// the block is closed or discarded, or the world destroyed.
IDEM_API void *idem_block_open(idem_world *world, idem_block block);

// Stores the ranges that changed, as one command. If that fails the block stays open. If a restore or a load
// discarded the changes, it says so with IDEM_INVALID.
IDEM_API idem_status idem_block_close(idem_world *world, idem_block block);

// Closes it without storing anything.
IDEM_API idem_status idem_block_discard(idem_world *world, idem_block block);

// These copy a range, which may not begin or end within a described number.
IDEM_API idem_status idem_block_read(const idem_world *world, idem_block block, size_t offset, void *bytes,
                                     size_t size, idem_error *error);
IDEM_API idem_status idem_block_write(idem_world *world, idem_block block, size_t offset, const void *bytes,
                                      size_t size);

IDEM_END_C
#endif
