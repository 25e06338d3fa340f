// Fails each request for memory, each read and each write in turn.
#include "faults/faults.h"

#include "core/asset.h"
#include "core/ledger.h"
#include "core/store.h"
#include "replay/tape.h"

#include <pthread.h>
#include <string.h>

enum { MOST_DEPTH = 4, RUBBISH = 0xA5 };

// Criterion gives each test a process of its own.
static struct telling {
    size_t requests, failing_request;
    bool is_drought;    // whether later requests fail too
    idem_status struck; // what the failed request should be reported as
    bool has_both;      // a drought has struck memory and a file
    uint64_t digest;
    size_t depth;
    struct {
        idem_world *world;
        uint64_t hash;
    } calls[MOST_DEPTH];
} telling;

static struct ledger ledger;
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;

idem_error fault_error;
idem_status fault_status;

#define DEMAND(holds, format, ...) \
    do { \
        if (!(holds)) { \
            cr_assert_fail("request %zu: " format, telling.failing_request, __VA_ARGS__); \
        } \
    } while (0)

// ---- What fails

static bool strikes(idem_status kind) {
    if (telling.depth == 0) {
        return false;
    }
    telling.requests++;
    if (telling.requests != telling.failing_request && !(telling.is_drought && telling.struck)) {
        return false;
    }
    telling.has_both |= telling.struck && telling.struck != kind;
    telling.struck = kind;
    return true;
}

static void *allocate(void *context, size_t size) {
    pthread_mutex_lock(&lock);
    void *memory = strikes(IDEM_OUT_OF_MEMORY) ? NULL : ledger_allocate(context, size);
    pthread_mutex_unlock(&lock);
    return memory ? memset(memory, RUBBISH, size) : NULL;
}

static void release(void *context, void *memory, size_t size) {
    pthread_mutex_lock(&lock);
    ledger_release(context, memory, size);
    pthread_mutex_unlock(&lock);
}

const idem_allocator faulty_memory = {allocate, release, &ledger};

size_t faulty_bytes_held(void) {
    return ledger.bytes;
}

static bool write_faultily(void *tape, const void *bytes, size_t size) {
    bool fails = strikes(IDEM_IO);
    tape_append(tape, bytes, fails ? size / 2 : size);
    return !fails;
}

idem_writer faulty_writer(struct tape *tape) {
    return (idem_writer){write_faultily, tape};
}

static bool read_faultily(void *context, uint64_t offset, void *bytes, size_t size) {
    const struct tape *tape = context;
    DEMAND(offset <= tape->size && size <= tape->size - offset, "a read of %zu bytes is past the end", size);
    memcpy(bytes, tape->data + offset, size);
    bool fails = strikes(IDEM_IO);
    memset((char *)bytes + size / 2, RUBBISH, fails ? size - size / 2 : 0);
    return !fails;
}

idem_reader faulty_reader(struct tape *tape) {
    return (idem_reader){read_faultily, tape, tape->size};
}

// ---- Calls

void fault_note(const void *bytes, size_t size) {
    telling.digest = telling.digest * 31 + (size > 0 ? idm_hash_bytes(bytes, size) : 1);
}

void fault_note_number(uint64_t number) {
    fault_note(&number, sizeof number);
}

void fault_note_asset(const idem_asset *asset) {
    fault_note_number(asset->hash);
}

void fault_begin(idem_world *world) {
    DEMAND(telling.depth < MOST_DEPTH, "calls are nested %zu deep", telling.depth);
    telling.calls[telling.depth].world = world;
    telling.calls[telling.depth++].hash = idem_world_hash(world);
    fault_error = (idem_error){0};
}

idem_status fault_conclude(idem_status status) {
    fault_note_number(idem_world_hash(telling.calls[--telling.depth].world));
    fault_note_number(status);
    return status;
}

bool fault_has_struck(void) {
    return telling.struck != IDEM_OK;
}

void fault_end_drought(void) {
    telling.is_drought = false;
}

bool fault_is_refusal(idem_status status, const char *call) {
    fault_status = status;
    if (status != IDEM_OUT_OF_MEMORY && status != IDEM_IO) {
        return false;
    }
    DEMAND(status == telling.struck || telling.has_both, "%s gave \"%s\" without cause", call,
           idem_status_name(status));
    const idem_world *world = telling.calls[telling.depth - 1].world;
    const idem_error *error = fault_error.status || !world ? &fault_error : idem_world_error(world);
    DEMAND(error->status == status && (status == IDEM_IO || strstr(error->message, "memory")) &&
               error->message[0],
           "%s gave \"%s\", but says \"%s\"", call, idem_status_name(status), error->message);
    fault_end_drought();
    return true;
}

void fault_check_unchanged(const char *call) {
    DEMAND(idem_world_hash(telling.calls[telling.depth - 1].world) == telling.calls[telling.depth - 1].hash,
           "%s was refused, but changed the world", call);
}

void endure_step(idem_world *world) {
    idem_checkpoint *before;
    size_t depth = telling.depth;
    telling.depth = 0; // taking it must not fail, even within another call
    cr_assert(idem_checkpoint_create(NULL, &before, NULL) == IDEM_OK &&
              idem_world_checkpoint(world, before) == IDEM_OK);
    telling.depth = depth;
    fault_begin(world);
    idem_status status = idem_world_step(world);
    if (fault_is_refusal(status, "a step")) {
        if (idem_world_hash(world) == 0) {
            DEMAND(idem_world_step(world) == IDEM_WORLD_FAILED &&
                       idem_world_set_sleep(world, true) == IDEM_WORLD_FAILED &&
                       idem_world_restore(world, before) == IDEM_OK,
                   "after a failed step: %s", idem_world_error(world)->message);
        }
        fault_check_unchanged("a step");
        status = idem_world_step(world);
    }
    DEMAND(fault_conclude(status) == IDEM_OK, "a step: %s", idem_world_error(world)->message);
    idem_checkpoint_destroy(before);
}

// ---- Stories

static uint64_t tell(fault_story *story, const void *context, size_t failing_request, bool is_drought) {
    size_t held = ledger.bytes;
    telling = (struct telling){.failing_request = failing_request, .is_drought = is_drought};
    story(context);
    DEMAND(ledger.bytes == held, "%zd bytes leaked", ledger.bytes - held);
    return telling.digest;
}

size_t fail_some_requests(fault_story *story, const void *context, size_t most) {
    uint64_t truth = tell(story, context, 0, false);
    size_t count = telling.requests;
    bool is_whole = most >= count || getenv("IDEM_SOAK");
    size_t stride = is_whole ? 1 : (count / most) | 1;
    for (size_t nth = 1; nth <= count; nth += stride) {
        for (int is_drought = 0; is_drought < 2; is_drought++) {
            if (is_whole || nth / stride % 2 == (size_t)is_drought) {
                DEMAND(tell(story, context, nth, is_drought) == truth, "the story went otherwise%s",
                       is_drought ? " in a drought" : "");
            }
        }
    }
    return count;
}

size_t fail_each_request(fault_story *story, const void *context) {
    return fail_some_requests(story, context, SIZE_MAX);
}
