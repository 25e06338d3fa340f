// Runs a game on predicted inputs, and rolls back to the first tick that was predicted wrongly.
#include "replay/simulation.h"

#include "core/endian.h"
#include "replay/game.h"
#include "replay/tracker.h"

static idem_status make_queues(struct simulation *simulation, bool are_present, idem_error *error) {
    const idem_allocator *allocator = &simulation->allocator;
    simulation->queues =
        idm_allocate_zeroed(allocator, simulation->player_count * sizeof *simulation->queues);
    simulation->used = idm_allocate_zeroed(allocator, simulation->capacity * sizeof *simulation->used);
    if (!simulation->queues || !simulation->used) {
        return FAIL_MEMORY(error);
    }
    for (uint32_t player = 0; player < simulation->player_count; player++) {
        TRY(idm_queue_init(&simulation->queues[player], simulation->game.input_size, are_present, allocator,
                           error));
    }
    return idm_queue_init(&simulation->guesses, simulation->game.input_size, false, allocator, error);
}

idem_status idm_simulation_init(struct simulation *simulation, const idem_game *game, const idem_setup *setup,
                                const idem_match_def *def, uint32_t span, idem_error *error) {
    *simulation = (struct simulation){.game = *game,
                                      .allocator = setup->allocator,
                                      .player_count = setup->player_count,
                                      .guessed_player = IDEM_NO_PLAYER,
                                      .span = span,
                                      .capacity = span + 1 + def->history};
    simulation->game.name = simulation->game.version = NULL; // the caller need not keep them
    idem_tracker_def tracker_def = {sizeof tracker_def, def->event_tolerance, def->event_types,
                                    setup->allocator};
    TRY(idem_tracker_create(&tracker_def, &simulation->tracker, error));
    TRY(make_queues(simulation, def->role == IDEM_ROLE_PEER, error));
    TRY(idem_ring_create(simulation->capacity, &setup->allocator, &simulation->ring, error));
    TRY(idm_game_start(game, setup, &simulation->world, error));
    return idem_ring_save(simulation->ring, simulation->world, error);
}

void idm_simulation_free(struct simulation *simulation) {
    const idem_allocator *allocator = &simulation->allocator;
    for (uint32_t player = 0; simulation->queues && player < simulation->player_count; player++) {
        idm_buffer_free(&simulation->queues[player].entries, allocator);
    }
    for (uint32_t i = 0; simulation->used && i < simulation->capacity; i++) {
        tick_inputs_free(&simulation->used[i], allocator);
    }
    idm_release(allocator, simulation->queues, simulation->player_count * sizeof *simulation->queues);
    idm_release(allocator, simulation->used, simulation->capacity * sizeof *simulation->used);
    tick_inputs_free(&simulation->wanted, allocator);
    idm_buffer_free(&simulation->guesses.entries, allocator);
    idm_buffer_free(&simulation->issued, allocator);
    idem_tracker_destroy(simulation->tracker);
    idem_ring_destroy(simulation->ring);
    idem_world_destroy(simulation->world);
}

static size_t issue_size(const struct simulation *simulation) {
    return sizeof(uint64_t) + simulation->game.server_input_size;
}

// Where the server inputs of a tick or a later one begin.
static size_t find_issued(const struct simulation *simulation, uint64_t tick) {
    size_t at = 0;
    while (at < simulation->issued.size && load_u64(simulation->issued.data + at) < tick) {
        at += issue_size(simulation);
    }
    return at;
}

size_t idm_simulation_issued_count(const struct simulation *simulation, uint64_t tick) {
    return (find_issued(simulation, tick + 1) - find_issued(simulation, tick)) / issue_size(simulation);
}

idem_status idm_simulation_issue(struct simulation *simulation, uint64_t tick, const void *inputs,
                                 size_t count, idem_error *error) {
    size_t size = simulation->game.server_input_size;
    unsigned char number[sizeof tick];
    store_u64(number, tick);
    TRY(list_make_room(&simulation->issued, &simulation->allocator, count * issue_size(simulation), error));
    for (size_t i = 0; i < count; i++) {
        list_put(&simulation->issued, number, sizeof number);
        list_put(&simulation->issued, (const unsigned char *)inputs + i * size, size);
    }
    return IDEM_OK;
}

void idm_simulation_forget(struct simulation *simulation) {
    for (uint32_t player = 0; player < simulation->player_count; player++) {
        idm_queue_forget(&simulation->queues[player], simulation->confirmed_tick);
    }
    idm_queue_forget(&simulation->guesses, simulation->confirmed_tick);
    list_drop_front(&simulation->issued, find_issued(simulation, simulation->confirmed_tick + 1));
}

static idem_status gather(const struct simulation *simulation, uint64_t tick, struct tick_inputs *inputs,
                          idem_error *error) {
    const idem_game *game = &simulation->game;
    TRY(tick_inputs_reset(inputs, &simulation->allocator, game, simulation->player_count, error));
    for (uint32_t player = 0; player < simulation->player_count; player++) {
        const struct input_queue *queue = &simulation->queues[player];
        if (player == simulation->guessed_player && tick > queue->last_tick) {
            queue = &simulation->guesses;
        }
        bool is_present = queue_is_present(queue, tick);
        list_put(&inputs->inputs, idm_queue_input(queue, tick), game->input_size);
        list_put(&inputs->present, &is_present, sizeof is_present);
    }
    size_t end = find_issued(simulation, tick + 1);
    for (size_t at = find_issued(simulation, tick); at < end; at += issue_size(simulation)) {
        TRY(list_append(&inputs->server_inputs, &simulation->allocator,
                        simulation->issued.data + at + sizeof tick, game->server_input_size, error));
    }
    return IDEM_OK;
}

// The last tick, up to `end`, that ran with the inputs that are known now.
static idem_status find_last_good_tick(struct simulation *simulation, uint64_t end, uint64_t *tick,
                                       idem_error *error) {
    for (*tick = simulation->confirmed_tick; *tick < end; ++*tick) {
        TRY(gather(simulation, *tick + 1, &simulation->wanted, error));
        if (!tick_inputs_equal(&simulation->wanted, inputs_used(simulation, *tick + 1))) {
            break;
        }
    }
    return IDEM_OK;
}

static idem_status roll_back(struct simulation *simulation, uint64_t tick, idem_error *error) {
    uint64_t last = idem_ring_last_tick(simulation->ring);
    if (tick < last || simulation->is_torn) {
        TRY(idem_ring_rollback(simulation->ring, simulation->world, tick, error));
        simulation->is_torn = false;
        simulation->rollbacks += tick < last;
        simulation->rolled_back_ticks += last - tick;
    }
    return IDEM_OK;
}

static idem_status run_tick(struct simulation *simulation, uint64_t number, idem_error *error) {
    struct tick_inputs *inputs = &simulation->used[number % simulation->capacity];
    TRY(gather(simulation, number, inputs, error));
    idem_tick tick = tick_of_inputs(inputs, &simulation->game, number);
    tick.tracker = simulation->tracker;
    idem_tracker_discard(simulation->tracker);
    simulation->is_torn = true;
    TRY(idm_game_tick(&simulation->game, simulation->world, &tick, error));
    TRY(idem_tracker_commit(simulation->tracker, simulation->world, error));
    TRY(idem_ring_save(simulation->ring, simulation->world, error));
    simulation->is_torn = false;
    return IDEM_OK;
}

idem_status idm_simulation_run(struct simulation *simulation, uint64_t tick, idem_error *error) {
    simulation->tick = tick;
    uint64_t done;
    TRY(find_last_good_tick(simulation, earlier(tick, idem_ring_last_tick(simulation->ring)), &done, error));
    TRY(roll_back(simulation, done, error));
    for (; done < tick; done++) {
        idem_status status = run_tick(simulation, done + 1, error);
        if (status != IDEM_OK) {
            roll_back(simulation, done, NULL); // if this fails too, the next run does it
            return status;
        }
    }
    return IDEM_OK;
}

idem_status idm_simulation_correct(struct simulation *simulation, idem_world *world, idem_error *error) {
    idem_tracker_discard(simulation->tracker);
    TRY(idm_tracker_amend(simulation->tracker, world, error));
    TRY(idem_ring_save(simulation->ring, world, error));
    simulation->is_torn = true;
    return IDEM_OK;
}

idem_status idm_simulation_jump(struct simulation *simulation, idem_world *world, idem_error *error) {
    uint64_t tick = idem_world_tick(world);
    TRY(idem_ring_save(simulation->ring, world, error));
    idem_ring_forget(simulation->ring, tick);
    idem_tracker_restart(simulation->tracker, tick);
    simulation->is_torn = true;
    simulation->tick = later(simulation->tick, tick);
    simulation->confirmed_tick = tick;
    idm_simulation_forget(simulation);
    return IDEM_OK;
}

idem_status idm_simulation_stop(struct simulation *simulation, idem_error *error) {
    simulation->tick = simulation->confirmed_tick;
    idem_tracker_restart(simulation->tracker, simulation->tick);
    return roll_back(simulation, simulation->tick, error);
}
