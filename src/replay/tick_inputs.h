// The inputs that ticks were run with, kept so that they can be run again.
#ifndef IDEM_REPLAY_TICK_INPUTS_H
#define IDEM_REPLAY_TICK_INPUTS_H

#include "idem/game.h"
#include "replay/list.h"

// All zero is empty.
struct tick_inputs {
    struct buffer inputs, present, server_inputs;
};

// Empties it, with room for this much.
static inline idem_status tick_inputs_reset(struct tick_inputs *kept, const idem_allocator *allocator,
                                            const idem_game *game, uint32_t player_count, idem_error *error) {
    kept->inputs.size = kept->present.size = kept->server_inputs.size = 0;
    TRY(list_make_room(&kept->inputs, allocator, (size_t)player_count * game->input_size, error));
    return list_make_room(&kept->present, allocator, player_count * sizeof(bool), error);
}

static inline idem_status tick_inputs_copy(struct tick_inputs *kept, const idem_allocator *allocator,
                                           const idem_game *game, const idem_tick *tick, idem_error *error) {
    TRY(tick_inputs_reset(kept, allocator, game, tick->player_count, error));
    list_put(&kept->inputs, tick->inputs, (size_t)tick->player_count * game->input_size);
    list_put(&kept->present, tick->present, tick->player_count * sizeof(bool));
    return list_append(&kept->server_inputs, allocator, tick->server_inputs,
                       (size_t)tick->server_input_count * game->server_input_size, error);
}

static inline bool tick_inputs_equal(const struct tick_inputs *a, const struct tick_inputs *b) {
    return lists_equal(&a->inputs, &b->inputs) && lists_equal(&a->present, &b->present) &&
           lists_equal(&a->server_inputs, &b->server_inputs);
}

static inline idem_tick tick_of_inputs(const struct tick_inputs *kept, const idem_game *game,
                                       uint64_t number) {
    size_t issued = game->server_input_size > 0 ? kept->server_inputs.size / game->server_input_size : 0;
    return (idem_tick){.size = sizeof(idem_tick),
                       .player_count = (uint32_t)LIST_COUNT(kept->present, bool),
                       .number = number,
                       .inputs = kept->inputs.data,
                       .present = LIST_ITEMS(kept->present, const bool),
                       .server_inputs = kept->server_inputs.data,
                       .server_input_count = (uint32_t)issued};
}

static inline void tick_inputs_free(struct tick_inputs *kept, const idem_allocator *allocator) {
    idm_buffer_free(&kept->inputs, allocator);
    idm_buffer_free(&kept->present, allocator);
    idm_buffer_free(&kept->server_inputs, allocator);
}

#endif
