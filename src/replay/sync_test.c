// The sync test: rolls back every tick, and compares each run with the first.
#include "core/arguments.h"
#include "replay/desync.h"
#include "replay/game.h"
#include "replay/ring.h"
#include "replay/tick_inputs.h"

#include <stdio.h>

#define MAX_DEPTH 1024

struct watch {
    char name[IDEM_GAME_NAME_SIZE];
    const unsigned char *memory;
    size_t size;
};

struct idem_sync_test {
    idem_allocator allocator;
    uint32_t depth;
    idem_ring *ring; // of the first runs
    struct desync desync;
    struct buffer watches;       // of struct watch
    struct buffer watched_bytes; // what they held after the first run
    bool has_inputs;             // whether those of all the ring's ticks are kept
    struct tick_inputs inputs[]; // by tick, modulo the depth
};

static size_t test_size(uint32_t depth) {
    return sizeof(idem_sync_test) + depth * sizeof(struct tick_inputs);
}

idem_status idem_sync_test_create(uint32_t depth, const idem_allocator *allocator, idem_sync_test **test,
                                  idem_error *error) {
    TRY(require(test, "test", error));
    *test = NULL;
    TRY(idm_require_count(depth, 1, MAX_DEPTH, "depth", error));
    idem_ring *ring;
    TRY(idem_ring_create(depth + 1, allocator, &ring, error));
    *test = idm_allocate_zeroed(allocator, test_size(depth));
    if (!*test) {
        idem_ring_destroy(ring);
        return FAIL_MEMORY(error);
    }
    (*test)->allocator = ring->allocator;
    (*test)->depth = depth;
    (*test)->ring = ring;
    return IDEM_OK;
}

void idem_sync_test_destroy(idem_sync_test *test) {
    if (!test) {
        return;
    }
    idem_allocator allocator = test->allocator;
    for (uint32_t i = 0; i < test->depth; i++) {
        tick_inputs_free(&test->inputs[i], &allocator);
    }
    idm_buffer_free(&test->watches, &allocator);
    idm_buffer_free(&test->watched_bytes, &allocator);
    idm_desync_free(&test->desync);
    idem_ring_destroy(test->ring);
    idm_release(&allocator, test, test_size(test->depth));
}

const idem_desync *idem_sync_test_desync(const idem_sync_test *test) {
    return test && test->desync.is_found ? &test->desync.report : NULL;
}

idem_status idem_sync_test_watch(idem_sync_test *test, const char *name, const void *memory, size_t size,
                                 idem_error *error) {
    TRY(require(test, "test", error));
    TRY(require(memory, "memory", error));
    TRY(require_array(memory, "memory", size, "size", 1, error));
    TRY(idm_require_game_name(name, "name", error));
    struct watch watch = {.memory = memory, .size = size};
    idm_copy_name(watch.name, name);
    TRY(list_make_room(&test->watches, &test->allocator, sizeof watch, error));
    TRY(list_append(&test->watched_bytes, &test->allocator, memory, size, error));
    list_put(&test->watches, &watch, sizeof watch);
    return IDEM_OK;
}

static void copy_watched_bytes(idem_sync_test *test) {
    const struct watch *watches = LIST_ITEMS(test->watches, struct watch);
    test->watched_bytes.size = 0;
    for (size_t i = 0; i < LIST_COUNT(test->watches, struct watch); i++) {
        list_put(&test->watched_bytes, watches[i].memory, watches[i].size);
    }
}

static void name_suspect(idem_sync_test *test) {
    const struct watch *watches = LIST_ITEMS(test->watches, struct watch);
    char *text = test->desync.report.text;
    size_t copied = 0;
    for (size_t i = 0; i < LIST_COUNT(test->watches, struct watch); i++) {
        for (size_t at = 0; at < watches[i].size; at++) {
            if (watches[i].memory[at] != test->watched_bytes.data[copied++]) {
                snprintf(text + strlen(text), sizeof test->desync.report.text - strlen(text),
                         "; outside the world, byte %zu of %s changed", at, watches[i].name);
                return;
            }
        }
    }
}

static idem_status report(idem_sync_test *test, const idem_world *world, idem_error *error) {
    idem_world *second;
    TRY(idem_world_fork(world, &second, error));
    idem_status status = idm_desync_begin(&test->desync, test->ring, idem_world_tick(world), 0, error);
    if (status != IDEM_OK) {
        idem_world_destroy(second);
        return status;
    }
    idm_desync_trace(&test->desync, second);
    name_suspect(test);
    return FAIL(error, IDEM_DIVERGED, "run again, %s", test->desync.report.text);
}

static idem_status run_again(idem_sync_test *test, idem_world *world, idem_advance_function *advance,
                             void *context, idem_error *error) {
    uint64_t tick = idem_ring_first_tick(test->ring);
    TRY(idm_ring_restore(test->ring, world, tick, error));
    while (tick < idem_ring_last_tick(test->ring)) {
        TRY(idm_advance(advance, context, world, error));
        if (idem_world_hash(world) != idem_ring_hash(test->ring, ++tick)) {
            return report(test, world, error);
        }
    }
    return IDEM_OK;
}

// The ticks that the ring holds can be run again only if they led to this world.
static idem_status follow(idem_sync_test *test, idem_world *world, bool may_go_back, idem_error *error) {
    uint64_t tick = idem_world_tick(world);
    if (!may_go_back || idem_ring_last_tick(test->ring) != tick || !idem_ring_holds(test->ring, tick) ||
        idem_ring_hash(test->ring, tick) != idem_world_hash(world)) {
        TRY(idem_ring_save(test->ring, world, error));
        idem_ring_forget(test->ring, tick);
    }
    return IDEM_OK;
}

static idem_status test_tick(idem_sync_test *test, idem_world *world, idem_advance_function *advance,
                             void *context, idem_error *error) {
    idem_status status = idm_advance(advance, context, world, error);
    status = status == IDEM_OK ? idem_ring_save(test->ring, world, error) : status;
    if (status == IDEM_OK) {
        copy_watched_bytes(test);
        status = run_again(test, world, advance, context, error);
    }
    if (status != IDEM_OK) {
        TRY(idm_ring_restore(test->ring, world, idem_ring_last_tick(test->ring), error));
    }
    return status;
}

idem_status idem_sync_test_step(idem_sync_test *test, idem_world *world, idem_advance_function *advance,
                                void *context, idem_error *error) {
    TRY(require(test, "test", error));
    TRY(require_sound(world, error));
    if (!advance) {
        return FAIL(error, IDEM_INVALID, "advance is null");
    }
    TRY(follow(test, world, !test->has_inputs, error));
    test->has_inputs = false;
    return test_tick(test, world, advance, context, error);
}

struct tested_game {
    const idem_sync_test *test;
    idem_game game;
    struct idem_tracker *tracker;
};

static idem_status advance_game(void *context, idem_world *world, idem_error *error) {
    struct tested_game *tested = context;
    uint64_t number = idem_world_tick(world) + 1;
    idem_tick tick =
        tick_of_inputs(&tested->test->inputs[number % tested->test->depth], &tested->game, number);
    tick.tracker = tested->tracker;
    tested->tracker = NULL;
    return idm_game_tick(&tested->game, world, &tick, error);
}

idem_status idem_sync_test_tick(idem_sync_test *test, const idem_game *game, idem_world *world,
                                const idem_tick *given, idem_error *error) {
    TRY(require(test, "test", error));
    TRY(require_sound(world, error));
    struct tested_game tested = {.test = test};
    idem_tick tick;
    TRY(idm_game_read(game, &tested.game, error));
    TRY(idm_tick_read(&tested.game, given, &tick, error));
    TRY(idm_game_check_inputs(&tested.game, &tick, error));
    uint64_t next = idem_world_tick(world) + 1;
    TRY(idm_require_count(tick.number, next, next, "tick.number", error));
    TRY(follow(test, world, test->has_inputs, error));
    test->has_inputs = true;
    TRY(tick_inputs_copy(&test->inputs[tick.number % test->depth], &test->allocator, &tested.game, &tick,
                         error));
    tested.tracker = tick.tracker;
    return test_tick(test, world, advance_game, &tested, error);
}
