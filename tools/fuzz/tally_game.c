// A game that only adds up its inputs, in a block.
#include "core/error.h"
#include "fuzz.h"

enum { GOAL = 40 };

static uint64_t tally_of(const idem_world *world) {
    uint64_t tally = 0;
    idem_block_read(world, idem_block_find(world, "tally"), 0, &tally, sizeof tally, NULL);
    return tally;
}

static idem_status start(void *context, idem_world *world, const idem_setup *setup, idem_error *error) {
    (void)context, (void)error;
    uint64_t tally = setup->previous ? tally_of(setup->previous) : 0;
    for (size_t i = 0; i < setup->settings_size; i++) {
        tally += ((const unsigned char *)setup->settings)[i];
    }
    idem_block block = idem_block_create(world, "tally", sizeof tally, NULL, 0);
    return idem_block_write(world, block, 0, &tally, sizeof tally);
}

static idem_status tick(void *drift, idem_world *world, const idem_tick *tick, idem_error *error) {
    (void)error;
    const unsigned char *inputs = tick->inputs, *issued = tick->server_inputs;
    uint64_t tally = tally_of(world) + (drift ? *(const unsigned char *)drift : 0U);
    for (size_t player = 0; player < tick->player_count; player++) {
        const unsigned char *input = inputs + player * TALLY_INPUT_SIZE;
        EXPECT(input[0] <= TALLY_MOST_LEGAL, "An illegal input reached the game.");
        EXPECT(tick->present[player] || (input[0] | input[1]) == 0, "An absent player has an input.");
        tally += input[0] + (uint64_t)tick->present[player]; // the second byte changes nothing
    }
    for (size_t i = 0; i < tick->server_input_count; i++) {
        EXPECT(issued[i] <= TALLY_MOST_LEGAL, "An illegal input of the server reached the game.");
        tally += issued[i];
    }
    TRY(idem_world_step(world));
    return idem_block_write(world, idem_block_find(world, "tally"), 0, &tally, sizeof tally);
}

static bool is_legal(void *context, uint32_t player, const void *input) {
    (void)context, (void)player;
    return *(const unsigned char *)input <= TALLY_MOST_LEGAL;
}

static idem_status report(void *context, const idem_world *world, idem_result *result, idem_error *error) {
    (void)context, (void)error;
    result->finished = tally_of(world) >= GOAL;
    idem_result_add_value(result, "tally", (int64_t)(tally_of(world) % 1000));
    idem_result_add_split(result, "end", idem_world_tick(world));
    return IDEM_OK;
}

static idem_status define(void *context, const idem_setup *setup, idem_world_def *def, idem_error *error) {
    (void)context, (void)error, (void)setup;
    def->tick_rate = 10; // which is also how often a run has a whole hash
    def->substeps = 1;
    return IDEM_OK;
}

idem_game tally_game(const unsigned char *drift) {
    return (idem_game){sizeof(idem_game),
                       "tally",
                       "1",
                       IDEM_REVISION,
                       2,
                       TALLY_INPUT_SIZE,
                       1,
                       (void *)drift,
                       define,
                       start,
                       tick,
                       is_legal,
                       report};
}

idem_setup tally_setup(void) {
    idem_setup setup = idem_setup_default();
    setup.player_count = 3;
    setup.level = "level";
    setup.level_size = 5;
    setup.settings = "\x02";
    setup.settings_size = 1;
    return setup;
}
