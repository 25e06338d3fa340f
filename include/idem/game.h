// Games: the rules that turn players' inputs into a world's next tick, for matches and verifiers to run.
//
// A game keeps all of its state in the world, its own in blocks. What its functions do may depend on their
// arguments alone, and on what is constant behind `context`: they are called again for ticks that were rolled
// back, for several worlds in any order, and perhaps from several threads.
#ifndef IDEM_GAME_H
#define IDEM_GAME_H

#include "world.h"

IDEM_BEGIN_C

#define IDEM_GAME_NAME_SIZE 32     // names and versions have 1 to 31 printable ASCII characters
#define IDEM_MAX_PLAYERS 4096      //
#define IDEM_MAX_INPUT_SIZE 1024   // bytes, of a player's input or the server's
#define IDEM_MAX_SERVER_INPUTS 256 // in one tick
#define IDEM_SERVER UINT32_MAX     // in place of a player's number

// What a run begins from. The same setup gives the same world everywhere.
typedef struct idem_setup {
    uint32_t size;
    uint32_t player_count; // of places, whether or not anyone is in them; they are numbered from 0 (1)
    const void *level;     // the level and the settings are bytes that only the game understands
    size_t level_size;
    const void *settings;
    size_t settings_size;
    uint64_t seed;
    const idem_world *previous; // in a run over several levels, as the one before ended; otherwise null

    // These change no result.
    idem_lanes lanes;
    idem_allocator allocator;
    idem_limits limits;
} idem_setup;

IDEM_API void idem_setup_init(idem_setup *setup, size_t size);

static inline idem_setup idem_setup_default(void) {
    idem_setup setup;
    idem_setup_init(&setup, sizeof setup);
    return setup;
}

// All that decides one tick. Inputs are compared and sent as plain bytes, so give them no padding, and a byte
// order. Their arrays are aligned for any struct.
typedef struct idem_tick {
    uint32_t size;
    uint32_t player_count;
    uint64_t number;           // of the tick to reach: one more than the world's
    const void *inputs;        // one for each player; all zero for one who is absent
    const bool *present;       // for each player
    const void *server_inputs; // in the order that they were issued
    uint32_t server_input_count;
    struct idem_tracker *tracker; // for idem_tracker_add, which ignores it if it is null
} idem_tick;

// The world's next tick, with no server inputs and no tracker.
IDEM_API void idem_tick_init(idem_tick *tick, size_t size, const idem_world *world, uint32_t player_count,
                             const void *inputs, const bool *present);

static inline idem_tick idem_tick_after(const idem_world *world, uint32_t player_count, const void *inputs,
                                        const bool *present) {
    idem_tick tick;
    idem_tick_init(&tick, sizeof tick, world, player_count, inputs, present);
    return tick;
}

#define IDEM_RESULT_MAX_VALUES 64
#define IDEM_RESULT_MAX_SPLITS 256

typedef struct idem_result_value {
    char name[IDEM_GAME_NAME_SIZE];
    int64_t value;
} idem_result_value;

typedef struct idem_result_split {
    char name[IDEM_GAME_NAME_SIZE];
    uint64_t tick;
} idem_result_split;

// How a run stands.
typedef struct idem_result {
    bool finished;
    uint32_t value_count, split_count;
    idem_result_value values[IDEM_RESULT_MAX_VALUES];
    idem_result_split splits[IDEM_RESULT_MAX_SPLITS];
} idem_result;

// These return false, and add nothing, if the list is full or the name is not a valid one.
IDEM_API bool idem_result_add_value(idem_result *result, const char *name, int64_t value);
IDEM_API bool idem_result_add_split(idem_result *result, const char *name, uint64_t tick);

// A function that fails returns its status, and may say why in `error`, which is never null. If it does not,
// the world's own error is reported.
typedef struct idem_game {
    uint32_t size; // sizeof(idem_game)
    const char *name;
    const char *version;        // change it whenever the same inputs would give another world
    uint32_t revision;          // of the simulation: write the number, not IDEM_REVISION
    uint32_t dimensions;        // 2 or 3
    uint32_t input_size;        // bytes, for each player and tick; at least 1
    uint32_t server_input_size; // bytes; 0 if the server issues none
    void *context;

    // Optional: changes the def of the world, which has the revision, dimensions and seed already.
    idem_status (*define)(void *context, const idem_setup *setup, idem_world_def *def, idem_error *error);

    // Fills the new world, and leaves it at tick 0. The setup's bytes may not be trustworthy.
    idem_status (*start)(void *context, idem_world *world, const idem_setup *setup, idem_error *error);

    // Applies the inputs, calls idem_world_step exactly once, and acts on its events.
    idem_status (*tick)(void *context, idem_world *world, const idem_tick *tick, idem_error *error);

    // Optional: whether an honest player, or IDEM_SERVER, could give this input. No other reaches `tick`. It
    // sees no world, since a player acts on a predicted one. A player's input of all zeros must be legal.
    bool (*is_legal)(void *context, uint32_t player, const void *input);

    // Optional: fills in the result, which is all zero.
    idem_status (*report)(void *context, const idem_world *world, idem_result *result, idem_error *error);
} idem_game;

// Sets the size and clears the rest, where an initialiser is not at hand.
IDEM_API void idem_game_init(idem_game *game, size_t size);

// Running a game by hand

// Makes the world at tick 0.
IDEM_API idem_status idem_game_start(const idem_game *game, const idem_setup *setup, idem_world **world,
                                     idem_error *error);

// Runs one tick. An illegal input is IDEM_INVALID, and changes nothing. If the game itself fails, the world
// may be left halfway through the tick.
IDEM_API idem_status idem_game_tick(const idem_game *game, idem_world *world, const idem_tick *tick,
                                    idem_error *error);

IDEM_API idem_status idem_game_result(const idem_game *game, const idem_world *world, idem_result *result,
                                      idem_error *error);

// Games in shared libraries
//
// A library offers its game through one function, named IDEM_GAME_ENTRY. The host finds it and passes its own
// IDEM_GAME_ABI_VERSION; it answers with a game that lasts until it is unloaded, or null if it was built for
// another version. Idem itself loads no library. Where several games are linked into one program, keep
// IDEM_EXPORT_GAME in a file that only each game's library has.
//
//     static const idem_game game = {.size = sizeof game, .name = "trial", ...};
//     IDEM_EXPORT_GAME(game)

#define IDEM_GAME_ENTRY "idem_game_entry"
#define IDEM_GAME_ABI_VERSION 1

typedef const idem_game *idem_game_entry_function(uint32_t abi_version);

#ifdef _WIN32
#define IDEM_GAME_API __declspec(dllexport)
#else
#define IDEM_GAME_API IDEM_API
#endif

#define IDEM_EXPORT_GAME(game) \
    IDEM_BEGIN_C \
    IDEM_GAME_API const idem_game *idem_game_entry(uint32_t abi_version); \
    const idem_game *idem_game_entry(uint32_t abi_version) { \
        return abi_version == IDEM_GAME_ABI_VERSION ? &(game) : NULL; \
    } \
    IDEM_END_C

IDEM_END_C
#endif
