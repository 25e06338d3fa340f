// Looking inside worlds: every field of the state, and the differences between two.
//
// Names and fields are the engine's own and may change between versions: they are for people and tools.
#ifndef IDEM_INSPECT_H
#define IDEM_INSPECT_H

#include "types.h"

IDEM_BEGIN_C

typedef enum idem_value_kind {
    IDEM_VALUE_ABSENT = 0,   // a reference to nothing; in a difference, what that world lacks
    IDEM_VALUE_SIGNED = 1,   // `integer`
    IDEM_VALUE_UNSIGNED = 2, // `natural`
    IDEM_VALUE_FX = 3,       // `integer`, in raw units
    IDEM_VALUE_TEXT = 4      // `text` alone
} idem_value_kind;

typedef struct idem_value {
    idem_value_kind kind;
    int64_t integer;
    uint64_t natural;
    char text[72]; // for every kind: in ASCII, and for a number, decimals that read back as exactly it
} idem_value;

// The state is a tree of objects, lists and values, as in JSON. `name` is null for an element of a list.
// A callback returns false to end the walk. What it is given lasts until it returns.
typedef struct idem_visitor {
    bool (*begin)(void *context, const char *name, bool is_list);
    bool (*end)(void *context, bool is_list);
    bool (*value)(void *context, const char *name, const idem_value *value);
    void *context;
} idem_visitor;

// Visits the members of the root object, with no `begin` or `end` for the root itself: a list for each table
// that is not empty, of an object for each live record; then "assets" and "blocks". Where a table may have
// free slots, its records begin with their "index". Returns IDEM_IO if a callback ended the walk.
IDEM_API idem_status idem_world_visit(const idem_world *world, const idem_visitor *visitor,
                                      idem_error *error);

typedef struct idem_difference {
    char path[256]; // "bodies[3].velocity.x", "blocks.game.players[1].score", "assets[0].bytes[16]"
    idem_value a, b;

    // The body that the object is or belongs to, or the first of a joint's, pair's or contact's; otherwise
    // null. It is of world a, unless only b has the object.
    idem_body body;
} idem_difference;

// Writes the first `capacity` differences between two states, and sets `count` to how many there are in all.
// An object that only one world has is one difference. There is none exactly when the states are the same.
IDEM_API idem_status idem_world_diff(const idem_world *a, const idem_world *b, idem_difference *differences,
                                     size_t capacity, size_t *count, idem_error *error);

IDEM_END_C
#endif
