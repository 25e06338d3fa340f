// The sync test.
#include "sync_test.h"

#include "differences.h"
#include "idem/world.h"

#include <inttypes.h>
#include <stdlib.h>

static sync_slot *slot_of(const sync_test *test, uint64_t tick) {
    return &test->slots[tick % (test->depth + 1)];
}

static bool succeeded(const sync_test *test, idem_status status, failure *problem) {
    return status == IDEM_OK || fail_library(problem, test->path, idem_world_error(test->world));
}

static bool remember(sync_test *test, const buffer *results, failure *problem) {
    sync_slot *slot = slot_of(test, idem_world_tick(test->world));
    idem_error error;
    if (!slot->checkpoint && idem_checkpoint_create(NULL, &slot->checkpoint, &error) != IDEM_OK)
        return fail_library(problem, test->path, &error);
    slot->hash = idem_world_hash(test->world);
    buffer_clear(&slot->results);
    buffer_append(&slot->results, results->bytes, results->size);
    return succeeded(test, idem_world_checkpoint(test->world, slot->checkpoint), problem);
}

// The first field in which the world differs from what it was the time before.
static void describe_field(buffer *out, const sync_test *test, const sync_slot *slot) {
    idem_world *before = NULL;
    differences found = {0};
    failure ignored = {0};
    if (idem_world_fork(test->world, &before, NULL) == IDEM_OK &&
        idem_world_restore(before, slot->checkpoint) == IDEM_OK &&
        differences_find(&found, before, test->world, 1, test->path, &ignored) && found.listed > 0)
        differences_describe(out, &found, 0);
    else
        buffer_format(out, "the hash: %016" PRIx64 " against %016" PRIx64, slot->hash,
                      idem_world_hash(test->world));
    differences_free(&found);
    idem_world_destroy(before);
}

// `results` is null just after a restore.
static bool matches(sync_test *test, uint64_t tick, uint64_t from, const buffer *results, failure *problem) {
    const sync_slot *slot = slot_of(test, tick);
    buffer field = {0};
    if (idem_world_hash(test->world) != slot->hash)
        describe_field(&field, test, slot);
    else if (results && !buffer_holds(&slot->results, results->bytes, results->size))
        buffer_format(&field, "results: %.800s against %.800s", buffer_string(&slot->results),
                      buffer_string(results));
    else
        return true;
    fail(problem, EXIT_DIVERGED,
         "%s: the sync test diverged at tick %" PRIu64 ", after a rollback to tick %" PRIu64 ", in %s",
         test->path, tick, from, buffer_string(&field));
    buffer_free(&field);
    return false;
}

bool sync_test_start(sync_test *test, failure *problem) {
    test->slots = allocate_zeroed(test->depth + 1, sizeof *test->slots);
    test->first_tick = idem_world_tick(test->world);
    return remember(test, &(buffer){0}, problem);
}

uint64_t sync_test_settled_tick(const sync_test *test) {
    uint64_t now = idem_world_tick(test->world);
    return now - test->first_tick > test->depth ? now - test->depth : test->first_tick;
}

bool sync_test_check(sync_test *test, const buffer *results, failure *problem) {
    uint64_t now = idem_world_tick(test->world), from = sync_test_settled_tick(test);
    bool same = remember(test, results, problem) &&
                succeeded(test, idem_world_restore(test->world, slot_of(test, from)->checkpoint), problem) &&
                matches(test, from, from, NULL, problem);
    buffer again = {0};
    for (uint64_t tick = from + 1; same && tick <= now; tick++) {
        buffer_clear(&again);
        // Like a game, it takes its checkpoints anew on the way forward.
        same = test->run_tick(test->context, &again, problem) && matches(test, tick, from, &again, problem) &&
               remember(test, &again, problem);
        test->resimulated_ticks++;
    }
    buffer_free(&again);
    return same;
}

void sync_test_free(sync_test *test) {
    for (size_t i = 0; test->slots && i <= test->depth; i++) {
        idem_checkpoint_destroy(test->slots[i].checkpoint);
        buffer_free(&test->slots[i].results);
    }
    free(test->slots);
    test->slots = NULL;
}
