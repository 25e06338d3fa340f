// A program that was written against release 0.1.0, and the answers that it got. Each answer is a name and 64
// bits; a frozen set keeps its own in answers.txt. It uses the public API alone and runs on every target.
//
// Later releases must build it and give the same answers, so add to it, and change nothing that is there.
#ifndef TESTS_FROZEN_ANSWERS_H
#define TESTS_FROZEN_ANSWERS_H

#include "idem.h"

#define LENGTH_OF(array) (sizeof(array) / sizeof((array)[0]))

struct answers {
    struct answer {
        char name[64];
        uint64_t value;
    } items[1024];
    size_t count;
    idem_lanes lanes; // for the worlds that give them
};

// ---- Asking

void answer_maths(struct answers *answers);
void answer_assets(struct answers *answers);

// A recording gives its last hash, once it is verified. A snapshot or a delta gives its hash, what queries
// find in it, and where it goes on to. A run of `frozen_game` gives its result. Other files give nothing.
void answer_file(struct answers *answers, const char *folder, const char *name);

void note_queries(uint64_t *digest, const idem_world *world);

// ---- Comparing

// Both return how many answers differ, and print each.
size_t count_differences(const struct answers *frozen, const struct answers *present);
size_t check_frozen_set(const char *folder, idem_lanes lanes);

struct answers *read_answers(const char *folder);                                  // for the caller to free
const struct answer *find_answer(const struct answers *answers, const char *name); // or null

// ---- The game of the frozen runs: a walker digs into voxels, on which the server drops ragdolls.

extern const idem_game frozen_game;
enum { FROZEN_LEVELS = 2, FROZEN_PLAYERS = 2 };
idem_setup frozen_setup(uint32_t level);

// ---- For those above

// The new answer's value, which starts at 0. `aspect` is put after the name.
uint64_t *add_answer(struct answers *answers, const char *name, const char *aspect);

// These fold numbers into a digest, alike for either byte order.
void note(uint64_t *digest, uint64_t number);
void note_numbers(uint64_t *digest, const void *numbers, size_t size);
#define NOTE_NUMBERS(digest, value) note_numbers(digest, &(value), sizeof(value)) // of 64 bits each

struct frozen_file {
    char *data; // for the caller to free; a zero byte follows it
    size_t size;
};
struct frozen_file read_frozen_file(const char *folder, const char *name);
idem_world *open_frozen_state(const char *folder, const char *name); // NAME.delta is from NAME.snapshot
bool has_ending(const char *name, const char *ending);

// Prints the error and aborts, unless the status is IDEM_OK.
void insist(idem_status status, const char *what, const idem_error *error);

// The call may use `error`.
#define INSIST(call) \
    do { \
        idem_error error = {0}; \
        insist(call, #call, &error); \
    } while (0)

#endif
