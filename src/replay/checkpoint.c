// The operations on a state that stay in memory: hash, checkpoint, fork, and restore with its preview.
#include "idem/state.h"

#include "core/arguments.h"
#include "replay/layer.h"

struct idem_checkpoint {
    struct store store; // it takes its tables from the first world
    bool is_filled;
    int dimensions;
    uint64_t tick;
    struct timeline_mark mark;
};

uint64_t idem_world_hash(idem_world *world) {
    return world && !world->failed ? idm_store_hash(&world->store, world->hash_bytes) : 0;
}

uint64_t idem_world_peek_hash(const idem_world *world) {
    return world && !world->failed ? idm_store_peek_hash(&world->store, world->hash_bytes) : 0;
}

idem_status idem_checkpoint_create(const idem_allocator *allocator, idem_checkpoint **checkpoint,
                                   idem_error *error) {
    TRY(require(checkpoint, "checkpoint", error));
    TRY(require_allocator(allocator, "allocator", error));
    idem_checkpoint *made = idm_allocate_zeroed(allocator, sizeof *made);
    if (!made) {
        return FAIL_MEMORY(error);
    }
    idm_store_init(&made->store, allocator);
    *checkpoint = made;
    return IDEM_OK;
}

void idem_checkpoint_destroy(idem_checkpoint *checkpoint) {
    if (checkpoint) {
        idem_allocator allocator = checkpoint->store.allocator;
        idm_store_free(&checkpoint->store);
        idm_release(&allocator, checkpoint, sizeof *checkpoint);
    }
}

uint64_t idem_checkpoint_tick(const idem_checkpoint *checkpoint) {
    return checkpoint ? checkpoint->tick : 0;
}

idem_status idem_world_checkpoint(idem_world *world, idem_checkpoint *checkpoint) {
    TRY(require_sound(world, world ? &world->error : NULL));
    TRY(require(checkpoint, "checkpoint", &world->error));
    for (uint32_t i = checkpoint->store.table_count; i < world->store.table_count; i++) {
        idm_store_add_table(&checkpoint->store, world->store.tables[world->store.ids[i]].type);
    }
    if (!idm_store_checkpoint(&checkpoint->store, &world->store)) {
        return FAIL_MEMORY(&world->error);
    }
    checkpoint->is_filled = true;
    checkpoint->dimensions = world->dimensions;
    checkpoint->tick = idem_world_tick(world);
    checkpoint->mark = idm_replay_mark(world);
    return IDEM_OK;
}

static idem_status require_filled(const idem_checkpoint *checkpoint, idem_error *error) {
    TRY(require(checkpoint, "checkpoint", error));
    return checkpoint->is_filled ? IDEM_OK : FAIL(error, IDEM_INVALID, "checkpoint holds no state yet");
}

idem_status idem_world_restore(idem_world *world, const idem_checkpoint *checkpoint) {
    TRY(require(world, "world", NULL));
    TRY(require_filled(checkpoint, &world->error));
    if (!idm_store_restore(&world->store, &checkpoint->store)) {
        return FAIL_MEMORY(&world->error);
    }
    idm_world_adopt(world);
    idm_replay_replaced(world, &checkpoint->mark);
    return IDEM_OK;
}

idem_status idem_world_fork(const idem_world *world, idem_world **fork, idem_error *error) {
    TRY(require_sound(world, error));
    TRY(require(fork, "fork", error));
    idem_world *made = idm_world_fork(world);
    if (!made) {
        return FAIL_MEMORY(error);
    }
    *fork = made;
    return IDEM_OK;
}

// The bodies of a world beside those of a checkpoint, and the changes found so far.
struct preview {
    const struct store *before, *after;
    bool same_dimensions;
    idem_body_change *changes;
    size_t capacity, count;
};

static void add_change(struct preview *preview, uint32_t index, uint32_t generation,
                       idem_body_change_kind kind) {
    if (generation == 0) {
        return;
    }
    if (preview->count < preview->capacity) {
        preview->changes[preview->count] = (idem_body_change){{index, generation}, kind};
    }
    preview->count++;
}

static void compare_body(struct preview *preview, uint32_t index) {
    uint32_t before = idm_body_generation(preview->before, index);
    uint32_t after = idm_body_generation(preview->after, index);
    if (before != after) {
        add_change(preview, index, before, IDEM_BODY_REMOVED);
        add_change(preview, index, after, IDEM_BODY_BROUGHT_BACK);
    } else if (before != 0 && !(preview->same_dimensions &&
                                idm_body_has_same_pose(preview->before, preview->after, index))) {
        add_change(preview, index, before, IDEM_BODY_MOVED);
    }
}

// Merges the runs in which any of the bodies' tables differs, so that each body is seen once and in order.
static void compare_changed_bodies(struct preview *preview) {
    struct record_run runs[TABLE_ID_LIMIT] = {{0}}; // the next of each table
    for (uint32_t index = 0; index != NO_INDEX;) {
        struct record_run next = {NO_INDEX, NO_INDEX};
        for (const uint8_t *id = idm_body_pose_tables; *id != 0; id++) {
            if (runs[*id].end <= index) {
                runs[*id] = idm_store_next_difference(preview->before, preview->after, *id, index);
            }
            if (runs[*id].first < next.first) {
                next = runs[*id];
            }
        }
        for (index = next.first > index ? next.first : index; index < next.end; index++) {
            compare_body(preview, index);
        }
    }
}

idem_status idem_world_preview_restore(const idem_world *world, const idem_checkpoint *checkpoint,
                                       idem_body_change *changes, size_t capacity, size_t *count,
                                       idem_error *error) {
    TRY(require(world, "world", error));
    TRY(require_filled(checkpoint, error));
    TRY(require(count, "count", error));
    TRY(capacity > 0 ? require(changes, "changes", error) : IDEM_OK);
    struct preview preview = {&world->store, &checkpoint->store, world->dimensions == checkpoint->dimensions,
                              changes,       capacity,           0};
    compare_changed_bodies(&preview);
    *count = preview.count;
    return IDEM_OK;
}
