// Writing a world as an image, and making a world from one.
#include "replay/image.h"

#include "core/pages.h"
#include "dynamics/tables.h"
#include "replay/image_trees.h"
#include "replay/layer.h"
#include "replay/section.h"
#include "replay/validate.h"

#include <inttypes.h>

uint32_t idm_world_revision(const idem_world *world) {
    return settings_at(world, 0)->revision;
}

static bool write_table(const struct table *table, struct buffer *image) {
    struct section section = {table->type->id, table->record_size, table->count, NULL};
    unsigned char *planes = idm_section_add(image, table->allocator, section);
    for (uint32_t page = 0; planes && page < pages_for(table, table->count); page++) {
        unsigned char spare[TABLE_PAGE_BYTES];
        idm_transpose(planes + (page << table->page_shift), table->count,
                      little_endian_page(table, page, spare), table->record_size, page_records(table, page),
                      table->record_size);
    }
    return planes != NULL;
}

// Null past the end too.
static const idem_asset *asset_in(const struct store *store, uint32_t slot) {
    return slot < store->tables[TABLE_ASSET_SLOTS].count ? idm_store_asset(store, slot) : NULL;
}

static bool write_asset(const struct store *store, uint32_t slot, struct buffer *image) {
    const idem_asset *asset = idm_store_asset(store, slot);
    struct section section = {FIRST_ASSET_SECTION + slot, 1, (uint32_t)asset->size, NULL};
    unsigned char *bytes = idm_section_add(image, &store->allocator, section);
    return bytes && memcpy(bytes, asset->bytes, asset->size);
}

static bool is_tree(const struct store *store, uint32_t slot) {
    const struct asset_slot *record = table_read(&store->tables[TABLE_ASSET_SLOTS], slot);
    return asset_id_has_children(record->type);
}

static bool write_trees(const struct store *store, struct buffer *image) {
    size_t start = image->size;
    struct forest forest = {.allocator = &store->allocator};
    bool written = true;
    for (uint32_t slot = 0; written && slot < store->tables[TABLE_ASSET_SLOTS].count; slot++) {
        if (idm_store_asset(store, slot) && is_tree(store, slot)) {
            written = (image->size > start || begin_trees(image, &store->allocator)) &&
                      idm_forest_write(&forest, idm_store_asset(store, slot), image);
        }
    }
    idm_forest_free(&forest);
    return written && (image->size == start || end_trees(image, start));
}

static bool write_store(const struct store *store, struct buffer *image) {
    for (uint32_t id = 1; id < FIRST_CACHE_ID; id++) {
        if (store->tables[id].count > 0 && !write_table(&store->tables[id], image)) {
            return false;
        }
    }
    for (uint32_t slot = 0; slot < store->tables[TABLE_ASSET_SLOTS].count; slot++) {
        if (idm_store_asset(store, slot) && !is_tree(store, slot) && !write_asset(store, slot, image)) {
            return false;
        }
    }
    return write_trees(store, image);
}

idem_status idm_image_write(const idem_world *world, struct buffer *image, idem_error *error) {
    TRY(require_sound(world, error));
    size_t start = image->size;
    if (!write_store(&world->store, image)) {
        image->size = start;
        return FAIL_MEMORY(error);
    }
    return IDEM_OK;
}

static bool set_count(struct table *table, uint32_t count) {
    if (!idm_table_reserve(table, count)) {
        return false;
    }
    idm_table_set_count(table, count);
    return true;
}

static idem_status read_table(idem_world *world, const struct section *section, idem_error *error) {
    struct store *store = &world->store;
    if (section->id >= FIRST_CACHE_ID || !store->tables[section->id].type) {
        return FAIL(error, IDEM_UNSUPPORTED, "the state has table %" PRIu32 ", which this build lacks",
                    section->id);
    }
    struct table *table = &store->tables[section->id];
    if (section->width != table->record_size || section->count == 0) {
        return FAIL(error, IDEM_DAMAGED,
                    "the %s table has %" PRIu32 " records of %" PRIu32 " bytes, not one or more of %" PRIu32,
                    table->type->record.name, section->count, section->width, table->record_size);
    }
    TRY(idm_limit_records(&world->limits, section->id, section->count, error));
    if (!set_count(table, section->count) ||
        (section->id == TABLE_ASSET_SLOTS &&
         !set_count(&store->tables[CACHE_ASSET_POINTERS], section->count))) {
        return FAIL_MEMORY(error);
    }
    for (uint32_t page = 0; page < pages_for(table, table->count); page++) {
        idm_transpose(page_bytes(table, page), table->record_size,
                      section->planes + (page << table->page_shift), table->count, table->record_size,
                      page_records(table, page));
    }
    idm_records_swap(&table->type->record, table->records, table->count);
    return IDEM_OK;
}

// A world that loads a later state of itself has most of its assets already, and need not derive them again.
static const idem_asset *find_same_asset(const struct store *store, uint32_t slot,
                                         const struct asset_type *type, const struct section *section) {
    const idem_asset *asset = asset_in(store, slot);
    bool same = asset && asset->type == type && asset->size == section->count &&
                memcmp(asset->bytes, section->planes, asset->size) == 0;
    return same ? asset : NULL;
}

static idem_status read_asset(idem_world *world, const struct store *former, const struct section *section,
                              idem_error *error) {
    const struct table *slots = &world->store.tables[TABLE_ASSET_SLOTS];
    uint32_t slot = section->id - FIRST_ASSET_SECTION;
    const struct asset_slot *record = slot < slots->count ? table_read(slots, slot) : NULL;
    if (!record || record->users == 0 || section->width != 1) {
        return FAIL(error, IDEM_DAMAGED, "section %" PRIu32 " is not the bytes of an asset in use",
                    section->id);
    }
    const struct asset_type *type = idm_find_asset_type(world->engine->asset_types, record->type);
    if (!type) {
        return FAIL(error, IDEM_UNSUPPORTED,
                    "assets[%" PRIu32 "] is of type %" PRIu32 ", which this build lacks", slot, record->type);
    }
    if (asset_id_has_children(type->id)) {
        return FAIL(error, IDEM_DAMAGED, "assets[%" PRIu32 "] is a %s, but is not given as a tree", slot,
                    type->name);
    }
    const idem_asset *asset = find_same_asset(former, slot, type, section);
    idem_asset_retain(asset);
    if (!asset) {
        idem_asset *made;
        idem_status status =
            idm_asset_create(type, section->planes, section->count, &world->store.allocator, &made, error);
        if (status != IDEM_OK) {
            idm_error_prefix(error, "assets[%" PRIu32 "]: ", slot);
            return status;
        }
        asset = made;
    }
    *(const idem_asset **)table_write(&world->store.tables[CACHE_ASSET_POINTERS], slot) = asset;
    return IDEM_OK;
}

static idem_status read_roots(struct store *store, const struct store *former, struct forest *forest,
                              struct span rest, idem_error *error) {
    for (uint32_t slot = 0; slot < store->tables[TABLE_ASSET_SLOTS].count; slot++) {
        if (is_tree(store, slot)) {
            const idem_asset *root;
            idem_status status = idm_forest_read(forest, &rest, &root, error);
            if (status != IDEM_OK) {
                idm_error_prefix(error, "assets[%" PRIu32 "]: ", slot);
                return status;
            }
            const idem_asset *had = asset_in(former, slot);
            root = idm_asset_equal(had, root) ? had : root; // which checkpoints and forks may share
            idem_asset_retain(root);
            *(const idem_asset **)table_write(&store->tables[CACHE_ASSET_POINTERS], slot) = root;
        }
    }
    return rest.size == 0 ? IDEM_OK : FAIL(error, IDEM_DAMAGED, "the state has trees that no slot holds");
}

static idem_status read_trees(idem_world *world, const struct store *former, const struct section *section,
                              idem_error *error) {
    if (section->width != 1 || section->count == 0) {
        return FAIL(error, IDEM_DAMAGED, "the section of trees is not one or more bytes");
    }
    struct forest forest = {
        .allocator = &world->store.allocator, .types = world->engine->asset_types, .limits = &world->limits};
    idem_status status =
        read_roots(&world->store, former, &forest, (struct span){section->planes, section->count}, error);
    idm_forest_free(&forest);
    return status;
}

static idem_status fill_world(idem_world *empty, const struct store *former, struct span image,
                              uint32_t revision, idem_error *error) {
    struct section section = {0};
    TRY(idm_limit_bytes(image.size, empty->limits.bytes, error));
    while (image.size > 0) {
        TRY(limit_time(&empty->limits, error));
        TRY(idm_section_read(&image, &section, error));
        TRY(section.id < FIRST_ASSET_SECTION ? read_table(empty, &section, error)
            : section.id == TREES_SECTION    ? read_trees(empty, former, &section, error)
                                             : read_asset(empty, former, &section, error));
    }
    TRY(idm_world_adopt_untrusted(empty, error));
    if (idm_world_revision(empty) != revision) {
        return FAIL(error, IDEM_DAMAGED, "the state is of revision %" PRIu32 ", but its file of %" PRIu32,
                    idm_world_revision(empty), revision);
    }
    TRY(idm_world_validate(empty, error));
    return idm_world_rebuild(empty, error);
}

// The image goes into a world of its own, which trades stores with the target once all is known to be well.
static idem_status load(idem_world *world, struct span image, uint32_t revision, idem_error *error) {
    idem_world *loaded = idm_world_create_empty(world->engine, &world->store.allocator, world->lanes);
    if (!loaded) {
        return FAIL_MEMORY(error);
    }
    loaded->limits = world->limits;
    idem_status status = fill_world(loaded, &world->store, image, revision, error);
    if (status == IDEM_OK) {
        idm_store_swap(&world->store, &loaded->store);
        idm_world_adopt(world);
        idm_replay_replaced(world, NULL);
    }
    idem_world_destroy(loaded);
    return status;
}

idem_status idm_image_load(idem_world *world, struct span image, uint32_t revision, idem_error *error) {
    idem_error cause = {0};
    idem_status status = load(world, image, revision, &cause);
    return status == IDEM_OK ? IDEM_OK : FAIL(error, as_file_fault(status), "%s", cause.message);
}

idem_status idm_image_open(struct span image, uint32_t revision, const idem_allocator *allocator,
                           idem_world **world, idem_error *error) {
    idem_world_def def = idem_world_def_2d();
    if (allocator) {
        def.allocator = *allocator;
    }
    idem_world *opened;
    TRY(idem_world_create(&def, &opened, error));
    idem_status status = idm_image_load(opened, image, revision, error);
    if (status != IDEM_OK) {
        idem_world_destroy(opened);
        return status;
    }
    *world = opened;
    return IDEM_OK;
}
