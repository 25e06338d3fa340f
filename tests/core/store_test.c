// Stores against a model that keeps plain arrays, copies them whole and hashes them from scratch.
#include "core/error.h"
#include "core/ledger.h"
#include "core/store.h"
#include "idem/random.h"

#include <signal.h>
#include <stdio.h>

#define XXH_INLINE_ALL
#include <xxhash.h>

struct small {
    uint32_t values[3];
};
struct large {
    uint64_t values[75];
};

static const struct field small_fields[] = {ANY_FIELD(struct small, values, FIELD_U32)};
static const struct field large_fields[] = {ANY_FIELD(struct large, values, FIELD_U64)};

enum { SMALL, LARGE, CACHE, TABLES, MOST_BYTES = 150 * sizeof(struct large), ASSETS = 5 };
static const struct table_type types[TABLES] = {
    {.id = 9, .record = RECORD_TYPE("small", struct small, small_fields)},
    {.id = 4, .record = RECORD_TYPE("large", struct large, large_fields)},
    CACHE_TABLE(70, "cache", struct large),
};
static const uint32_t records_a_page[TABLES] = {128, 2, 2};
static const uint32_t most_records[TABLES] = {500, 150, 80};

struct model {
    uint32_t counts[TABLES];
    unsigned char bytes[TABLES][MOST_BYTES];
    uint32_t users[ASSETS];
};

static void init(struct store *store, struct ledger *ledger) {
    idem_allocator allocator = ledger ? ledger_allocator(ledger) : (idem_allocator){0};
    idm_store_init(store, &allocator);
    for (int i = 0; i < TABLES; i++) {
        idm_store_add_table(store, &types[i]);
    }
    idm_store_add_table(store, &idm_asset_slots_table);
    idm_store_add_table(store, &idm_asset_pointers_table);
}

static struct table *table_of(struct store *store, int which) {
    return &store->tables[types[which].id];
}

static struct table *sized(struct store *store, int which, uint32_t count) {
    cr_assert(idm_table_reserve(table_of(store, which), count));
    idm_table_set_count(table_of(store, which), count);
    return table_of(store, which);
}

static idem_status derive_copy(idem_asset *asset, idem_error *error) {
    asset->derived = idm_allocate(&asset->allocator, asset->size);
    asset->derived_size = asset->size;
    if (!asset->derived) {
        return FAIL_MEMORY(error);
    }
    return asset->bytes[0] == '!' ? FAIL(error, IDEM_INVALID, "it shouts") : IDEM_OK;
}

static const struct asset_type word_type = {77, "word", 2, IDEM_CHAIN, derive_copy};

static idem_asset *word(const char *text, struct ledger *ledger) {
    idem_allocator allocator = ledger_allocator(ledger);
    idem_asset *asset;
    cr_assert_eq(idm_asset_create(&word_type, text, strlen(text), &allocator, &asset, NULL), IDEM_OK);
    return asset;
}

// As docs/formats.md has it.
static uint64_t specified_hash(uint64_t id, const unsigned char *bytes, size_t size, size_t page_size) {
    uint64_t sum = 0;
    for (size_t at = 0; at < size; at += page_size) {
        uint64_t x = XXH3_64bits(bytes + at, size - at < page_size ? size - at : page_size);
        x += ((id << 32) + at / page_size + 1) * 0x9E3779B97F4A7C15;
        x = (x ^ x >> 30) * 0xBF58476D1CE4E5B9;
        x = (x ^ x >> 27) * 0x94D049BB133111EB;
        sum += x ^ x >> 31;
    }
    return sum;
}

static uint64_t model_hash(const struct model *model, const struct store *store) {
    const struct table *slots = &store->tables[TABLE_ASSET_SLOTS];
    uint64_t sum =
        specified_hash(TABLE_ASSET_SLOTS, slots->records, slots->count * sizeof(struct asset_slot), 2048);
    for (int i = 0; i < CACHE; i++) {
        size_t size = types[i].record.size;
        sum +=
            specified_hash(types[i].id, model->bytes[i], model->counts[i] * size, records_a_page[i] * size);
    }
    return sum;
}

static bool matches(struct store *store, const struct model *model, idem_asset *const *assets) {
    for (int i = 0; i < TABLES; i++) {
        const struct table *table = table_of(store, i);
        // Up to the capacity, since what lies past the count must be zero.
        size_t size =
            (table->capacity < most_records[i] ? table->capacity : most_records[i]) * table->record_size;
        if (table->count != model->counts[i] ||
            (size > 0 && memcmp(table->records, model->bytes[i], size) != 0)) {
            return false;
        }
    }
    for (int i = 0; i < ASSETS; i++) {
        uint32_t slot = idm_store_find_asset(store, assets[i]);
        const struct asset_slot *record =
            slot == NO_INDEX ? NULL : table_read(&store->tables[TABLE_ASSET_SLOTS], slot);
        if ((record ? record->users : 0) != model->users[i]) {
            return false;
        }
    }
    return true;
}

enum { WORLDS = 3, STORES = 6 }; // the rest are checkpoints

struct trial {
    struct store stores[STORES];
    struct model models[STORES];
    bool filled[STORES];
    idem_asset *assets[ASSETS];
    struct ledger ledger;
    idem_random random;
    int refusals;
};

static uint32_t below(struct trial *trial, uint32_t bound) {
    return (uint32_t)idem_random_below(&trial->random, bound);
}

static void change_count(struct trial *trial, struct table *table, struct model *model, int which) {
    uint32_t count =
        below(trial, 2) ? below(trial, most_records[which] + 1) : table->count + below(trial, 5) - 2;
    count = count > most_records[which] ? 0 : count;
    if (idm_table_reserve(table, count)) {
        idm_table_set_count(table, count);
        model->counts[which] = count;
        memset(model->bytes[which] + count * table->record_size, 0, MOST_BYTES - count * table->record_size);
    }
}

static void change_records(struct trial *trial, struct table *table, unsigned char *bytes) {
    if (table->count == 0) {
        return;
    }
    uint32_t first = below(trial, table->count),
             count = below(trial, 2) ? 1 : below(trial, table->count - first + 1);
    int value = (int)below(trial, 256);
    memset(count == 1 ? table_write(table, first) : idm_table_write_range(table, first, count), value,
           count * table->record_size);
    memset(bytes + first * table->record_size, value, count * table->record_size);
}

static void change_assets(struct trial *trial, struct store *store, struct model *model) {
    uint32_t which = below(trial, ASSETS);
    if (model->users[which] > 0 && below(trial, 3) > 0) {
        idm_store_drop_asset(store, idm_store_find_asset(store, trial->assets[which]));
        model->users[which]--;
    } else if (idm_store_reserve_asset(store)) {
        idm_store_use_asset(store, trial->assets[which]);
        model->users[which]++;
    }
}

static void note_copy(struct trial *trial, bool copied, uint32_t to, uint32_t from) {
    if (copied) {
        trial->models[to] = trial->models[from];
        trial->filled[to] = true;
    }
    trial->refusals += !copied;
    cr_assert(matches(&trial->stores[to], &trial->models[to], trial->assets));
}

static void fork_over(struct trial *trial, uint32_t to, uint32_t from) {
    struct store fork;
    bool copied = idm_store_fork(&fork, &trial->stores[from]);
    if (copied) {
        idm_store_swap(&fork, &trial->stores[to]);
    }
    idm_store_free(&fork);
    note_copy(trial, copied, to, from);
}

// What is outside the runs must be equal.
static void check_differences(struct trial *trial, uint32_t a, uint32_t b, int which) {
    const struct model *one = &trial->models[a], *other = &trial->models[b];
    uint32_t size = types[which].record.size;
    struct record_run run = {0};
    for (uint32_t index = 0; index < one->counts[which] || index < other->counts[which]; index++) {
        if (index >= run.end) {
            run = idm_store_next_difference(&trial->stores[a], &trial->stores[b], types[which].id, index);
        }
        bool same = index < one->counts[which] && index < other->counts[which] &&
                    memcmp(one->bytes[which] + index * size, other->bytes[which] + index * size, size) == 0;
        if (!same && index < run.first) {
            cr_assert_fail("record %u differs unreported", index);
        }
    }
}

static void take_turn(struct trial *trial) {
    uint32_t world = below(trial, WORLDS), checkpoint = WORLDS + below(trial, STORES - WORLDS);
    struct store *store = &trial->stores[world];
    struct model *model = &trial->models[world];
    int which = (int)below(trial, TABLES);
    uint32_t choice = below(trial, 100);
    ledger_fail(&trial->ledger, below(trial, 4));
    if (choice < 15) {
        change_count(trial, table_of(store, which), model, which);
    } else if (choice < 45) {
        change_records(trial, table_of(store, which), model->bytes[which]);
    } else if (choice < 55) {
        change_assets(trial, store, model);
    } else if (choice < 70) {
        cr_assert_eq(idm_store_hash(store, idm_hash_bytes), model_hash(model, store));
    } else if (choice < 82) {
        note_copy(trial, idm_store_checkpoint(&trial->stores[checkpoint], store), checkpoint, world);
    } else if (choice < 94 && trial->filled[checkpoint]) {
        check_differences(trial, world, checkpoint, which);
        note_copy(trial, idm_store_restore(store, &trial->stores[checkpoint]), world, checkpoint);
    } else if (choice < 98) {
        ledger_fail(&trial->ledger, below(trial, 12));
        fork_over(trial, (world + 1) % WORLDS, world);
    } else { // a stranger to every lineage
        idm_store_free(store);
        memset(model, 0, sizeof *model);
    }
}

Test(store, follows_the_model_through_random_changes_copies_and_failures) {
    struct trial *trial = calloc(1, sizeof *trial);
    trial->random = idem_random_seeded(1);
    static const char *const words[ASSETS] = {"a", "b", "ab", "abc", "d"};
    for (int i = 0; i < ASSETS; i++) {
        trial->assets[i] = word(words[i], &trial->ledger);
    }
    for (int i = 0; i < STORES; i++) {
        init(&trial->stores[i], &trial->ledger);
    }
    for (int turn = 0; turn < 20000; turn++) {
        take_turn(trial);
    }
    cr_assert_gt(trial->refusals, 100);
    for (int i = 0; i < STORES; i++) {
        idm_store_free(&trial->stores[i]);
    }
    for (int i = 0; i < ASSETS; i++) {
        cr_assert_eq(atomic_load(&trial->assets[i]->references), 1);
        idem_asset_release(trial->assets[i]);
    }
    cr_assert_eq(trial->ledger.bytes, 0);
    free(trial);
}

static size_t pages_hashed;

static uint64_t counting_hash(const void *bytes, size_t size) {
    pages_hashed++;
    return idm_hash_bytes(bytes, size);
}

static size_t pages_rehashed(struct store *store, size_t all_pages) {
    pages_hashed = 0;
    idm_store_hash(store, counting_hash);
    return pages_hashed - (CHECKED_BUILD ? all_pages : 0);
}

Test(store, work_follows_what_changed) {
    struct ledger ledger = {0};
    struct store store, checkpoint, fork;
    init(&store, &ledger);
    init(&checkpoint, &ledger);
    struct table *table = sized(&store, LARGE, 4000);
    cr_assert_eq(pages_rehashed(&store, 2000), 2000);
    cr_assert(idm_store_checkpoint(&checkpoint, &store));
    cr_assert(idm_store_fork(&fork, &store));
    size_t requests = ledger.requests;

    ((struct large *)table_write(table, 3001))->values[0] = 1;
    struct record_run run = idm_store_next_difference(&store, &checkpoint, types[LARGE].id, 0);
    cr_assert(run.first == 3000 && run.end == 3002);
    cr_assert_eq(idm_store_next_difference(&store, &checkpoint, types[LARGE].id, 3002).first, NO_INDEX);
    cr_assert_eq(idm_store_next_difference(&fork, &checkpoint, types[LARGE].id, 0).first, NO_INDEX);
    cr_assert_eq(pages_rehashed(&store, 2000), 1);

    cr_assert(idm_store_restore(&store, &checkpoint));
    cr_assert_eq(pages_rehashed(&store, 2000), 0);
    cr_assert_eq(pages_rehashed(&fork, 2000), 0);
    cr_assert(idm_store_checkpoint(&checkpoint, &fork));
    cr_assert_eq(ledger.requests, requests);
    idm_store_free(&store);
    idm_store_free(&checkpoint);
    idm_store_free(&fork);
}

Test(store, the_small_tables_of_a_fork_share_one_allocation_until_they_grow) {
    struct ledger ledger = {0};
    struct store store, fork;
    init(&store, &ledger);
    sized(&store, SMALL, 3);
    sized(&store, LARGE, 2);
    sized(&store, CACHE, 1);
    size_t requests = ledger.requests;
    cr_assert(idm_store_fork(&fork, &store));
    cr_assert_eq(ledger.requests, requests + 1);
    sized(&store, SMALL, 500);
    sized(&fork, SMALL, 500);
    cr_assert_eq(idm_store_hash(&fork, idm_hash_bytes), idm_store_hash(&store, idm_hash_bytes));
    idm_store_free(&store);
    idm_store_free(&fork);
    cr_assert_eq(ledger.bytes, 0);
}

Test(store, kin_never_share_a_stamp_however_long_they_run) {
    struct store a, b, checkpoint;
    init(&a, NULL);
    init(&checkpoint, NULL);
    sized(&a, SMALL, 1);
    cr_assert(idm_store_checkpoint(&checkpoint, &a) && idm_store_fork(&b, &a));
    ((struct small *)table_write(table_of(&b, SMALL), 0))->values[0] = 1;
    cr_assert(idm_store_checkpoint(&checkpoint, &b));
    int confusions = 0;
    for (int epoch = 0; epoch < 20000; epoch++) {
        table_write(table_of(&a, SMALL), 0);
        confusions += idm_store_next_difference(&a, &checkpoint, types[SMALL].id, 0).first != 0;
        idm_store_hash(&a, idm_hash_bytes);
    }
    cr_assert_eq(confusions, 0);
    idm_store_free(&a);
    idm_store_free(&b);
    idm_store_free(&checkpoint);
}

Test(store, the_hash_counts_zero_records_but_not_empty_tables_or_caches) {
    struct store store;
    init(&store, NULL);
    sized(&store, CACHE, 10);
    cr_assert_eq(idm_store_hash(&store, idm_hash_bytes), 0);
    sized(&store, SMALL, 1);
    uint64_t one = idm_store_hash(&store, idm_hash_bytes);
    sized(&store, SMALL, 2);
    cr_assert(one != 0 && idm_store_hash(&store, idm_hash_bytes) != one);
    sized(&store, SMALL, 0);
    cr_assert_eq(idm_store_hash(&store, idm_hash_bytes), 0);
    idm_store_free(&store);
}

Test(store, assets_share_a_slot_by_content_and_never_by_hash_alone) {
    struct ledger ledger = {0};
    struct store store;
    init(&store, &ledger);
    idem_asset *assets[] = {word("same", &ledger), word("same", &ledger), word("else", &ledger)};
    assets[2]->hash = assets[0]->hash;
    static const uint32_t slots[] = {0, 0, 1};
    for (int i = 0; i < 3; i++) {
        cr_assert(idm_store_reserve_asset(&store));
        cr_assert_eq(idm_store_use_asset(&store, assets[i]), slots[i]);
        idem_asset_release(assets[i]);
    }
    idm_store_drop_asset(&store, 0);
    cr_assert_arr_eq(idm_store_asset(&store, 0)->bytes, "same", 4);
    idm_store_drop_asset(&store, 0);
    cr_assert_null(idm_store_asset(&store, 0));
    idm_store_drop_asset(&store, 1);
    cr_assert_eq(store.tables[TABLE_ASSET_SLOTS].count, 0);
    idm_store_free(&store);
    cr_assert_eq(ledger.bytes, 0);
}

Test(store, an_asset_that_fails_to_be_made_leaves_nothing) {
    struct ledger ledger = {0};
    idem_allocator allocator = ledger_allocator(&ledger);
    static const idem_status statuses[] = {IDEM_INVALID, IDEM_OUT_OF_MEMORY, IDEM_OUT_OF_MEMORY};
    for (size_t nth = 0; nth < 3; nth++) {
        idem_asset *asset = NULL;
        ledger_fail(&ledger, nth);
        cr_assert_eq(idm_asset_create(&word_type, "!", 1, &allocator, &asset, NULL), statuses[nth]);
        cr_assert(!asset && ledger.bytes == 0);
    }
}

#ifdef IDEM_CHECKED
static void write_unstamped(struct store *store, struct store *checkpoint, int which) {
    init(store, NULL);
    init(checkpoint, NULL);
    struct table *table = sized(store, which, 10);
    idm_store_hash(store, idm_hash_bytes);
    cr_assert(idm_store_checkpoint(checkpoint, store));
    table->records[5] = 1;
    cr_assert(freopen("/dev/null", "w", stderr));
}

Test(store, the_checked_build_stops_at_a_stale_hash, .signal = SIGABRT) {
    struct store store, checkpoint;
    write_unstamped(&store, &checkpoint, SMALL);
    idm_store_hash(&store, idm_hash_bytes);
}

Test(store, the_checked_build_stops_at_a_page_wrongly_skipped, .signal = SIGABRT) {
    struct store store, checkpoint;
    write_unstamped(&store, &checkpoint, CACHE);
    idm_store_restore(&store, &checkpoint);
}
#endif
