// The names that a scene gives. They are kept in a block of the world, so they roll back with it and reach
// its snapshots and recordings. A name_book is an indexed copy of that block.
#ifndef IDEM_TOOL_NAMES_H
#define IDEM_TOOL_NAMES_H

#include "buffer.h"

#include <jansson.h>

#define TOOL_BLOCK_PREFIX "idem-" // no scene may give a block such a name
#define NAMES_BLOCK TOOL_BLOCK_PREFIX "names"

// Files hold these numbers. An entry of NAME_PIECES counts the pieces that have been named after a body.
typedef enum name_kind {
    NAME_BODY,
    NAME_SHAPE,
    NAME_ZONE,
    NAME_PIECES,
    NAME_JOINT,
    NAME_RAGDOLL,
    NAME_ROD,
    NAME_SWARM,
    NAME_KINDS
} name_kind;

// A handle; for a zone its number, and for pieces their count, with 0.
typedef struct name_target {
    uint32_t index, generation;
} name_target;

#define TARGET_OF(handle) ((name_target){(handle).index, (handle).generation})

// What one thing of a kind is called, and what the list of them is in a scene and in a state. Null for
// pieces.
extern const struct kind_words { const char *one, *many; } kind_words[NAME_KINDS];

typedef struct name_entry {
    name_kind kind;
    name_target target;
    uint64_t last_tick; // of a destroyed thing, the tick whose events may still name it; otherwise 0
    char *name;
    bool is_replaced; // by a later entry of this name
} name_entry;

// All zero is empty.
typedef struct name_book {
    name_entry *entries; // oldest first
    size_t count, capacity;
    uint32_t zone_count;
    json_t *index; // from names and from targets to entries
    buffer stored; // the block, as it was last read or written
    bool unsaved;  // whoever destroys a thing that may have a name sets this too
} name_book;

void names_free(name_book *book);

// Brings the book up to date with the world. It is quick if the block has not changed.
bool names_load(name_book *book, const idem_world *world, const char *path, failure *problem);

// Writes the book's changes into the world.
bool names_store(name_book *book, idem_world *world, const char *path, failure *problem);

void names_add(name_book *book, name_kind kind, const char *name, name_target target);

// Names a body PARENT.N, with the next number that is free. A number is never given twice.
const char *names_add_piece(name_book *book, const idem_world *world, const char *parent, idem_body piece);

bool name_is_live(const name_entry *entry, const idem_world *world);

// Whether a thing of that name exists now.
bool names_find(const name_book *book, const idem_world *world, name_kind kind, const char *name,
                name_target *target);

// Null for a thing without a name. They also know what was destroyed just before the last step.
const char *name_of_body(const name_book *book, idem_body body);
const char *name_of_shape(const name_book *book, idem_shape shape);
const char *name_of_joint(const name_book *book, idem_joint joint);
const char *name_of_zone(const name_book *book, uint64_t zone);

#endif
