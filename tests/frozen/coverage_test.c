// The frozen sets must hold every table, command, type of asset, kind of entry and type of event that the
// engine has, in each dimension that has it. A feature that adds one needs a new set: see docs/building.md.
#include "sets.h"

#include "replay/packet.h"
#include "replay/run_format.h"

// Bit d says that it was seen in a world of d dimensions.
struct seen {
    uint8_t tables[256], commands[256], assets[256], entries[256], events[256];
};
enum { IN_2D = 1 << 2, IN_3D = 1 << 3, IN_BOTH = IN_2D | IN_3D, LAST_EVENT = IDEM_EVENT_BREAK };

static bool read_bytes(void *data, uint64_t offset, void *bytes, size_t size) {
    memcpy(bytes, (const char *)data + offset, size);
    return true;
}

static void see_entries(struct seen *seen, struct frozen_file file, uint8_t where) {
    struct packet_reader reader = {.file = {read_bytes, file.data, file.size},
                                   .allocator = &(idem_allocator){0}};
    struct packet_place place = idm_first_packet_place((const unsigned char *)file.data);
    while (place.offset < file.size) {
        cr_assert_eq(idm_packet_read(&reader, &place, NULL), IDEM_OK);
        const unsigned char *entry = reader.entries.data, *end = entry + reader.entries.size;
        for (; entry < end; entry += ENTRY_HEAD_SIZE + load_u32(entry + 1)) {
            seen->entries[*entry] |= where;
            if (*entry == ENTRY_COMMAND) {
                seen->commands[entry[ENTRY_HEAD_SIZE]] |= where;
            }
        }
    }
    free(reader.packed.data);
    free(reader.entries.data);
}

static void see_asset(struct seen *seen, const idem_asset *asset, uint8_t where) {
    seen->assets[asset->type->id] |= where;
    for (uint32_t i = 0; i < asset->child_count; i++) {
        see_asset(seen, asset->children[i], where);
    }
}

static void see_state(struct seen *seen, const idem_world *world) {
    uint8_t where = 1 << idem_world_dimensions(world);
    for (uint32_t id = 0; id < FIRST_CACHE_ID; id++) {
        seen->tables[id] |= world->store.tables[id].count > 0 ? where : 0;
    }
    for (uint32_t slot = 0; slot < world->store.tables[TABLE_ASSET_SLOTS].count; slot++) {
        if (idm_store_asset(&world->store, slot)) {
            see_asset(seen, idm_store_asset(&world->store, slot), where);
        }
    }
}

static void see_snapshot(void *seen, const char *folder, const char *name) {
    idem_world *world = open_frozen_state(folder, name);
    see_state(seen, world);
    idem_world_destroy(world);
}

static bool lacks_an_event(const struct seen *seen, uint8_t where) {
    for (int type = IDEM_EVENT_TOUCH; type <= LAST_EVENT; type++) {
        if (!(seen->events[type] & where)) {
            return true;
        }
    }
    return false;
}

static void see_recording(void *context, const char *folder, const char *name) {
    struct seen *seen = context;
    struct frozen_file file = read_frozen_file(folder, name);
    idem_replayer_def def = idem_replayer_def_of_bytes(file.data, file.size);
    idem_replayer *replayer;
    cr_assert_eq(idem_replayer_create(&def, &replayer, NULL), IDEM_OK);
    const idem_world *world = idem_replayer_world(replayer);
    uint8_t where = 1 << idem_world_dimensions(world);
    see_entries(seen, file, where);
    while (lacks_an_event(seen, where) && idem_replayer_step(replayer, NULL) == IDEM_OK) {
        size_t count = 0;
        const idem_event *events = idem_world_events(world, &count);
        for (size_t i = 0; i < count; i++) {
            seen->events[events[i].type] |= where;
        }
    }
    idem_replayer_destroy(replayer);
    free(file.data);
}

static void see_run(void *seen, const char *folder, const char *name) {
    struct frozen_file file = read_frozen_file(folder, name);
    see_entries(seen, file, IN_BOTH);
    free(file.data);
}

static uint8_t where_only_in(int dimensions) {
    return dimensions == 0 ? IN_BOTH : 1 << dimensions;
}

static void expect_tables_and_commands(const struct seen *seen, const idem_world *world) {
    for (uint32_t id = 0; id < FIRST_CACHE_ID; id++) {
        const struct table_type *table = world->store.tables[id].type;
        if (table) {
            cr_expect_eq(seen->tables[id], where_only_in(table->only_in), "table %s", table->record.name);
        }
    }
    for (uint32_t id = COMMAND_STEP + 1; id < LENGTH_OF(seen->commands); id++) {
        const struct command_type *command = idm_command_type(world, id);
        if (command) {
            const char *name = command->record.name;
            int only_in = strcmp(name, "brush_polygon") == 0    ? 2
                          : strcmp(name, "set_gyroscopic") == 0 ? 3
                                                                : 0;
            cr_expect_eq(seen->commands[id], where_only_in(only_in), "command %s", name);
        }
    }
}

static void expect_each(const uint8_t *seen, int first, int last, const char *what) {
    for (int id = first; id <= last; id++) {
        cr_expect_eq(seen[id], IN_BOTH, "%s %d", what, id);
    }
}

Test(frozen, sets_cover_the_engine) {
    struct seen seen = {0};
    FOR_EACH_SET(set) {
        visit_files(set->folder, "*.snapshot", see_snapshot, &seen);
        visit_files(set->folder, "*.idr", see_recording, &seen);
        visit_files(set->folder, "*.run", see_run, &seen);
    }
    idem_world_def def = idem_world_def_2d();
    idem_world *world;
    cr_assert_eq(idem_world_create(&def, &world, NULL), IDEM_OK);
    expect_tables_and_commands(&seen, world);
    for (const struct asset_type *const *type = world->engine->asset_types; *type; type++) {
        cr_expect_eq(seen.assets[(*type)->id], where_only_in((*type)->dimensions), "asset %s", (*type)->name);
    }
    expect_each(seen.entries, ENTRY_COMMAND, ENTRY_END, "entry");
    expect_each(seen.entries, RUN_GAME, RUN_END, "entry");
    expect_each(seen.events, IDEM_EVENT_TOUCH, LAST_EVENT, "event");
    idem_world_destroy(world);
}
