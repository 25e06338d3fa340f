// Follows events through rollbacks, and delivers each as predicted, confirmed or cancelled.
#include "replay/tracker.h"

#include "core/arguments.h"
#include "core/keys.h"
#include "core/store.h"
#include "dynamics/world.h"
#include "idem/joint.h"
#include "idem/world.h"
#include "replay/game.h"
#include "replay/list.h"

struct tracked {
    idem_tracked_event told; // its id is 0 until it has been delivered
    uint64_t identity;
    bool is_doomed; // an orphan that a restart cancelled
};

struct idem_tracker {
    idem_tracker_def def;
    uint64_t last_tick, confirmed_tick, last_id;
    idem_error failure;       // of an addition to the tick being run
    struct buffer added;      // of struct tracked, like the next two
    struct buffer timeline;   // by tick, until they are delivered as confirmed
    struct buffer orphans;    // delivered, then rolled back
    struct buffer candidates; // of struct keyed: the timeline's that may be an orphan come back
    struct buffer delivered;  // of idem_tracked_event
    size_t settled_size;      // of the timeline's front, which is confirmed
};

void idem_tracker_def_init(idem_tracker_def *def, size_t size) {
    idem_tracker_def defaults = {.tolerance = 3, .types = UINT64_MAX};
    idm_def_write(def, size, &defaults, sizeof defaults);
}

idem_status idem_tracker_create(const idem_tracker_def *given, idem_tracker **tracker, idem_error *error) {
    TRY(require(tracker, "tracker", error));
    *tracker = NULL;
    idem_tracker_def def = idem_tracker_def_default();
    TRY(idm_def_read(&def, sizeof def, sizeof def, given, "def", error));
    TRY(idm_require_count(def.tolerance, 0, MAX_EVENT_TOLERANCE, "tolerance", error));
    TRY(require_allocator(&def.allocator, "allocator", error));
    *tracker = idm_allocate_zeroed(&def.allocator, sizeof **tracker);
    if (!*tracker) {
        return FAIL_MEMORY(error);
    }
    (*tracker)->def = def;
    return IDEM_OK;
}

void idem_tracker_destroy(idem_tracker *tracker) {
    if (tracker) {
        idem_allocator allocator = tracker->def.allocator;
        idm_buffer_free(&tracker->added, &allocator);
        idm_buffer_free(&tracker->timeline, &allocator);
        idm_buffer_free(&tracker->orphans, &allocator);
        idm_buffer_free(&tracker->candidates, &allocator);
        idm_buffer_free(&tracker->delivered, &allocator);
        idm_release(&allocator, tracker, sizeof *tracker);
    }
}

// These hashes are only ever compared for equality, and on one machine.
static uint64_t combine(uint64_t a, uint64_t b, uint64_t c, uint64_t d) {
    const uint64_t words[] = {a, b, c, d};
    return idm_hash_bytes(words, sizeof words);
}

static uint64_t party_identity(const idem_party *party) {
    uint64_t body = (uint64_t)party->body.index << 32 | party->body.generation;
    uint64_t shape = (uint64_t)party->shape.index << 32 | party->shape.generation;
    bool is_owned = party->body_owner != 0;
    return combine(party->body_owner, party->shape_owner, is_owned ? 0 : body,
                   is_owned || party->shape_owner != 0 ? 0 : shape);
}

// Which party of a contact comes first follows from their handles, so it may change with them.
static uint64_t event_identity(const idem_event *event) {
    uint64_t a = party_identity(&event->a);
    uint64_t b = party_identity(&event->b);
    bool is_mutual = event->type <= IDEM_EVENT_HIT;
    uint64_t joint =
        event->joint_owner != 0 ? 0 : (uint64_t)event->joint.index << 32 | event->joint.generation;
    return combine(combine(event->type, event->zone, event->joint_owner, joint),
                   is_mutual ? earlier(a, b) : a, is_mutual ? later(a, b) : b, 1);
}

void idem_tracker_add(idem_tracker *tracker, uint32_t kind, uint64_t key, const void *data, size_t size) {
    if (!tracker ||
        idm_require_count(size, 0, IDEM_EVENT_DATA_SIZE, "an event's size", &tracker->failure) != IDEM_OK ||
        (size > 0 && require(data, "an event's data", &tracker->failure) != IDEM_OK)) {
        return;
    }
    struct tracked event = {.told = {.kind = kind, .data_size = (uint32_t)size, .key = key},
                            .identity = combine(0, kind, key, 0)};
    if (size > 0) {
        memcpy(event.told.data, data, size);
    }
    list_append(&tracker->added, &tracker->def.allocator, &event, sizeof event, &tracker->failure);
}

void idem_tracker_discard(idem_tracker *tracker) {
    if (tracker) {
        tracker->added.size = 0;
        tracker->failure.status = IDEM_OK;
    }
}

// Takes the unconfirmed events after a tick off the timeline.
static void roll_back(idem_tracker *tracker, uint64_t tick) {
    const struct tracked *events = LIST_ITEMS(tracker->timeline, struct tracked);
    size_t count = LIST_COUNT(tracker->timeline, struct tracked);
    size_t kept = count;
    while (kept * sizeof *events > tracker->settled_size && events[kept - 1].told.tick > tick) {
        kept--;
    }
    for (size_t i = kept; i < count; i++) {
        if (events[i].told.id != 0) {
            list_put(&tracker->orphans, &events[i], sizeof *events);
        }
    }
    tracker->timeline.size = kept * sizeof *events;
}

// For a longer timeline, and for all that a rollback or a restart may then need.
static idem_status make_room(idem_tracker *tracker, size_t more, idem_error *error) {
    const idem_allocator *allocator = &tracker->def.allocator;
    size_t size = tracker->timeline.size + more;
    tracker->candidates.size = 0;
    TRY(list_make_room(&tracker->timeline, allocator, more, error));
    TRY(list_make_room(&tracker->orphans, allocator, size, error));
    return list_make_room(&tracker->candidates, allocator,
                          size / sizeof(struct tracked) * sizeof(struct keyed), error);
}

static idem_status commit(idem_tracker *tracker, const idem_world *world, idem_error *error) {
    uint64_t tick = idem_world_tick(world);
    if (tracker->failure.status != IDEM_OK) {
        return FAIL(error, tracker->failure.status, "%s", tracker->failure.message);
    }
    if (tick <= tracker->confirmed_tick) {
        return IDEM_OK;
    }
    size_t count;
    const idem_event *events = idem_world_events(world, &count);
    size_t more = count * sizeof(struct tracked) + tracker->added.size;
    TRY(make_room(tracker, more, error));
    roll_back(tracker, tick - 1);
    for (size_t i = 0; i < count; i++) {
        if (events[i].type >= 64 || (tracker->def.types >> events[i].type & 1)) {
            struct tracked event = {.told = {.tick = tick, .event = events[i]},
                                    .identity = event_identity(&events[i])};
            list_put(&tracker->timeline, &event, sizeof event);
        }
    }
    for (size_t i = 0; i < LIST_COUNT(tracker->added, struct tracked); i++) {
        LIST_ITEMS(tracker->added, struct tracked)[i].told.tick = tick;
    }
    list_put(&tracker->timeline, tracker->added.data, tracker->added.size);
    tracker->last_tick = tick;
    return IDEM_OK;
}

idem_status idem_tracker_commit(idem_tracker *tracker, const idem_world *world, idem_error *error) {
    TRY(require(tracker, "tracker", error));
    TRY(require(world, "world", error));
    idem_status status = world->failed ? require_sound(world, error) : commit(tracker, world, error);
    idem_tracker_discard(tracker);
    return status;
}

idem_status idm_tracker_amend(idem_tracker *tracker, const idem_world *world, idem_error *error) {
    for (size_t i = 0; i < LIST_COUNT(tracker->timeline, struct tracked); i++) {
        const idem_tracked_event *own = &LIST_ITEMS(tracker->timeline, struct tracked)[i].told;
        if (own->tick == idem_world_tick(world) && own->event.type == 0) {
            idem_tracker_add(tracker, own->kind, own->key, own->data, own->data_size);
        }
    }
    return idem_tracker_commit(tracker, world, error);
}

void idem_tracker_confirm(idem_tracker *tracker, uint64_t tick) {
    if (!tracker) {
        return;
    }
    tracker->confirmed_tick = later(tracker->confirmed_tick, earlier(tick, tracker->last_tick));
    const struct tracked *events = LIST_ITEMS(tracker->timeline, struct tracked);
    while (tracker->settled_size < tracker->timeline.size &&
           events[tracker->settled_size / sizeof *events].told.tick <= tracker->confirmed_tick) {
        tracker->settled_size += sizeof *events;
    }
}

static void sort_candidates(idem_tracker *tracker) {
    const struct tracked *events = LIST_ITEMS(tracker->timeline, struct tracked);
    tracker->candidates.size = 0;
    for (size_t i = 0; i < LIST_COUNT(tracker->timeline, struct tracked); i++) {
        if (events[i].told.id == 0) {
            struct keyed candidate = {combine(events[i].identity, events[i].told.tick, 0, 0), i};
            list_put(&tracker->candidates, &candidate, sizeof candidate);
        }
    }
    idm_sort_keyed(LIST_ITEMS(tracker->candidates, struct keyed),
                   LIST_COUNT(tracker->candidates, struct keyed));
}

static bool is_same_party(const idem_party *a, const idem_party *b) {
    return idem_body_equal(a->body, b->body) && idem_shape_equal(a->shape, b->shape);
}

static bool has_same_handles(const idem_event *a, const idem_event *b) {
    return is_same_party(&a->a, &b->a) && is_same_party(&a->b, &b->b) && idem_joint_equal(a->joint, b->joint);
}

// Gives an orphan's id to the first event without one that is its like at a tick.
static bool adopt(idem_tracker *tracker, const struct tracked *orphan, uint64_t tick, bool by_handles) {
    const struct keyed *candidates = LIST_ITEMS(tracker->candidates, struct keyed);
    size_t count = LIST_COUNT(tracker->candidates, struct keyed);
    uint64_t key = combine(orphan->identity, tick, 0, 0);
    size_t low = 0;
    for (size_t high = count; low < high;) {
        size_t middle = low + (high - low) / 2;
        if (candidates[middle].key < key) {
            low = middle + 1;
        } else {
            high = middle;
        }
    }
    for (; low < count && candidates[low].key == key; low++) {
        idem_tracked_event *event = &LIST_ITEMS(tracker->timeline, struct tracked)[candidates[low].item].told;
        if (event->id == 0 && (!by_handles || has_same_handles(&event->event, &orphan->told.event))) {
            event->id = orphan->told.id;
            return true;
        }
    }
    return false;
}

// The nearest are paired first, so an event that has not moved keeps its own id.
static void pair_orphans(idem_tracker *tracker, bool by_handles) {
    struct tracked *orphans = LIST_ITEMS(tracker->orphans, struct tracked);
    for (uint64_t shift = 0; shift <= tracker->def.tolerance; shift++) {
        size_t kept = 0;
        for (size_t i = 0; i < LIST_COUNT(tracker->orphans, struct tracked); i++) {
            uint64_t tick = orphans[i].told.tick;
            if (orphans[i].is_doomed || !(adopt(tracker, &orphans[i], tick - shift, by_handles) ||
                                          adopt(tracker, &orphans[i], tick + shift, by_handles))) {
                orphans[kept++] = orphans[i];
            }
        }
        tracker->orphans.size = kept * sizeof *orphans;
    }
}

// Things may share an owner, as a ragdoll's joints do. Their handles tell them apart, unless those changed.
static void find_orphans_again(idem_tracker *tracker) {
    sort_candidates(tracker);
    pair_orphans(tracker, true);
    pair_orphans(tracker, false);
}

void idem_tracker_restart(idem_tracker *tracker, uint64_t tick) {
    if (!tracker) {
        return;
    }
    idem_tracker_discard(tracker);
    roll_back(tracker, 0);
    if (tracker->orphans.size > 0) {
        find_orphans_again(tracker); // among the confirmed that are yet to be delivered
    }
    for (size_t i = 0; i < LIST_COUNT(tracker->orphans, struct tracked); i++) {
        LIST_ITEMS(tracker->orphans, struct tracked)[i].is_doomed = true;
    }
    tracker->last_tick = tracker->confirmed_tick = tick;
}

static void tell(idem_tracker *tracker, struct tracked *event, idem_event_fate fate) {
    event->told.fate = fate;
    event->told.is_first = event->told.id == 0;
    if (event->told.is_first) {
        event->told.id = ++tracker->last_id;
    }
    list_put(&tracker->delivered, &event->told, sizeof event->told);
}

static void cancel_lost_orphans(idem_tracker *tracker) {
    struct tracked *orphans = LIST_ITEMS(tracker->orphans, struct tracked);
    uint64_t patience = tracker->confirmed_tick == tracker->last_tick ? 0 : tracker->def.tolerance;
    size_t kept = 0;
    for (size_t i = 0; i < LIST_COUNT(tracker->orphans, struct tracked); i++) {
        if (orphans[i].is_doomed || orphans[i].told.tick + patience <= tracker->last_tick) {
            tell(tracker, &orphans[i], IDEM_CANCELLED);
        } else {
            orphans[kept++] = orphans[i];
        }
    }
    tracker->orphans.size = kept * sizeof *orphans;
}

static void tell_timeline(idem_tracker *tracker) {
    struct tracked *events = LIST_ITEMS(tracker->timeline, struct tracked);
    for (size_t i = 0; i < LIST_COUNT(tracker->timeline, struct tracked); i++) {
        if (i * sizeof *events < tracker->settled_size) {
            tell(tracker, &events[i], IDEM_CONFIRMED);
        } else if (events[i].told.id == 0) {
            tell(tracker, &events[i], IDEM_PREDICTED);
        }
    }
    list_drop_front(&tracker->timeline, tracker->settled_size);
    tracker->settled_size = 0;
}

idem_status idem_tracker_deliver(idem_tracker *tracker, const idem_tracked_event **events, size_t *count,
                                 idem_error *error) {
    TRY(require(tracker, "tracker", error));
    TRY(require(events, "events", error));
    TRY(require(count, "count", error));
    tracker->delivered.size = 0;
    TRY(list_make_room(&tracker->delivered, &tracker->def.allocator,
                       tracker->timeline.size + tracker->orphans.size, error));
    if (tracker->orphans.size > 0) {
        find_orphans_again(tracker);
        cancel_lost_orphans(tracker);
    }
    tell_timeline(tracker);
    *events = LIST_ITEMS(tracker->delivered, idem_tracked_event);
    *count = LIST_COUNT(tracker->delivered, idem_tracked_event);
    return IDEM_OK;
}
