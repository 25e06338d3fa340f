// What the two games share: passing failures on, keeping a struct in a block, and reading a level.
#ifndef EXAMPLES_RULES_H
#define EXAMPLES_RULES_H

#include <idem.h>

#define COUNT(array) (sizeof(array) / sizeof((array)[0]))

// A game returns every failure: a match then runs the tick again, where ignoring it would be a desync.
#define TRY(call) \
    do { \
        idem_status tried = (call); \
        if (tried != IDEM_OK) { \
            return tried; \
        } \
    } while (0)

// The status of a call that returned this handle, whatever its type.
#define CREATED(world, handle) ((handle).generation != 0 ? IDEM_OK : idem_world_error(world)->status)

#define LOAD(world, name, state) \
    idem_block_read(world, idem_block_find(world, name), 0, state, sizeof *(state), NULL)
#define STORE(world, name, state) \
    idem_block_write(world, idem_block_find(world, name), 0, state, sizeof *(state))

enum { TICK_RATE = 60 };
#define GRAVITY IDEM_FX(10)

idem_status refuse_setup(idem_error *error, const char *reason);

// A level is text. Each line has a word and up to six numbers within ±1,000, and '#' begins a comment.
typedef struct level_word {
    const char *word;
    size_t number_count;
    idem_status (*build)(idem_world *world, void *state, const idem_fx *numbers, idem_error *error);
} level_word;

idem_status build_level(const idem_setup *setup, const level_word *words, size_t word_count,
                        idem_world *world, void *state, idem_error *error);

#endif
