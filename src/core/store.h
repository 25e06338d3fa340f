// A store: all the tables of one world, or of one checkpoint, and the assets that they refer to.
#ifndef IDEM_CORE_STORE_H
#define IDEM_CORE_STORE_H

#include "core/asset.h"
#include "core/table.h"

// Ids below FIRST_CACHE_ID are of state, and permanent: core has 1 to 3, dynamics 4 to 39, terrain 40 to 49,
// character 50 to 55 and replay 56 to 63. Those of caches may change.
enum { TABLE_ASSET_SLOTS = 1, FIRST_CACHE_ID = 64, CACHE_ASSET_POINTERS = 64, TABLE_ID_LIMIT = 112 };

// The pointer to its asset is the record beside it in CACHE_ASSET_POINTERS.
struct asset_slot {
    uint32_t users;
    uint32_t type;
    uint64_t hash;
};

extern const struct table_type idm_asset_slots_table, idm_asset_pointers_table;

typedef uint64_t hash_function(const void *bytes, size_t size);

// XXH3, 64 bits, in code for any processor.
uint64_t idm_hash_bytes(const void *bytes, size_t size);

struct lineage;

// Its tables point at its allocator, so it is not moved but by idm_store_swap.
struct store {
    struct table tables[TABLE_ID_LIMIT]; // by id; those that were not added have no type
    uint8_t ids[TABLE_ID_LIMIT];         // of those that were, rising
    uint32_t table_count;
    idem_allocator allocator;
    uint64_t epoch, epoch_end; // the stamp of writes now, and the first that is not this store's to use
    struct lineage *lineage;   // whose stamps these are; null until they are first shared
    void *nursery;             // one block in which the small tables of a fork start
    size_t nursery_size;
};

// Neither allocates.
void idm_store_init(struct store *store, const idem_allocator *allocator);
void idm_store_add_table(struct store *store, const struct table_type *type);

void idm_store_free(struct store *store);
void idm_store_swap(struct store *a, struct store *b);

// Hashes the pages that changed with `hash`, any build of idm_hash_bytes, and combines all. No allocation.
uint64_t idm_store_hash(struct store *store, hash_function *hash);
uint64_t idm_store_peek_hash(const struct store *store, hash_function *hash);

// Copies between stores with the same tables. They move only the pages that differ, and return false, having
// changed no content, when there is no memory.
bool idm_store_checkpoint(struct store *checkpoint, struct store *store);
bool idm_store_restore(struct store *store, const struct store *checkpoint);

// Makes a store with another's tables, contents and allocator; `fork` need not be initialised. Without memory
// it returns false, and the fork is empty.
bool idm_store_fork(struct store *fork, const struct store *store);

// The first run of records, from `from` on, in which a table of two stores may differ. Both ends are NO_INDEX
// if there is none.
struct record_run {
    uint32_t first, end;
};
struct record_run idm_store_next_difference(const struct store *a, const struct store *b, uint32_t table_id,
                                            uint32_t from);

// Asset slots. Equal assets share one, which counts its users and is freed with the last.
bool idm_store_reserve_asset(struct store *store);                                 // room for one more
uint32_t idm_store_find_asset(const struct store *store, const idem_asset *asset); // or NO_INDEX
uint32_t idm_store_use_asset(struct store *store, const idem_asset *asset);        // after reserving
void idm_store_drop_asset(struct store *store, uint32_t slot);
const idem_asset *idm_store_asset(const struct store *store, uint32_t slot);

#endif
