// Takes and frees slots in all their tables at once.
#include "dynamics/slots.h"

#include "dynamics/host_limits.h"

#include <string.h>

// The lists end with 0. The first table is the main one, and the first set has the slots in use.
struct slot_family {
    const char *limit_name;
    uint8_t tables[7], sets[4];
};

static const struct slot_family families[SLOT_KIND_COUNT] = {
    {"max_bodies",
     {TABLE_BODIES, TABLE_MOTIONS2, TABLE_MOTIONS3, TABLE_FORCES, CACHE_FIGURES, CACHE_BODY_LINKS},
     {CACHE_USED_BODIES, CACHE_AWAKE_BODIES, CACHE_FORCED_BODIES}},
    {"max_shapes",
     {TABLE_SHAPES, TABLE_FAT_BOXES, CACHE_FORMS, CACHE_SHAPE_LINKS},
     {CACHE_USED_SHAPES, CACHE_UNPAIRED_SHAPES, CACHE_ZONE_SHAPES}},
    {"max_pairs",
     {TABLE_PAIRS, CACHE_PAIR_LINKS},
     {CACHE_USED_PAIRS, CACHE_ACTIVE_PAIRS, CACHE_ACTIVE_SENSORS}},
    {"max_contacts",
     {TABLE_CONTACTS, TABLE_PATCHES2, TABLE_PATCHES3, TABLE_LOADS2, TABLE_LOADS3, CACHE_COUPLINGS},
     {CACHE_USED_CONTACTS}},
    {"max_joints",
     {TABLE_JOINTS, TABLE_JOINT_LOADS, CACHE_JOINT_LINKS, CACHE_RIGGINGS},
     {CACHE_USED_JOINTS, CACHE_ACTIVE_JOINTS}},
};

static uint32_t slot_limit(const idem_world *world, enum slot_kind kind) {
    const struct settings *settings = settings_at(world, 0);
    const uint32_t limits[] = {settings->max_bodies, settings->max_shapes, settings->max_pairs,
                               settings->max_contacts, settings->max_joints};
    return limits[kind];
}

static bool is_used_here(const idem_world *world, uint8_t id) {
    uint8_t only_in = table_of(world, id)->type->only_in;
    return only_in == 0 || only_in == world->dimensions;
}

static bool reserve(idem_world *world, const struct slot_family *family, uint32_t count) {
    for (const uint8_t *id = family->tables; *id; id++) {
        if (is_used_here(world, *id) && !idm_table_reserve(edit_table(world, *id), count)) {
            return false;
        }
    }
    for (const uint8_t *id = family->sets; *id; id++) {
        if (!idm_table_reserve(edit_table(world, *id), bitset_words_for(count))) {
            return false;
        }
    }
    return true;
}

static void set_count(idem_world *world, const struct slot_family *family, uint32_t count) {
    for (const uint8_t *id = family->tables; *id; id++) {
        if (is_used_here(world, *id)) {
            idm_table_set_count(edit_table(world, *id), count);
        }
    }
    for (const uint8_t *id = family->sets; *id; id++) {
        idm_table_set_count(edit_table(world, *id), bitset_words_for(count));
    }
}

// No slot below the hint is free.
static uint32_t hint(const idem_world *world, enum slot_kind kind) {
    return *(const uint32_t *)table_read(table_of(world, CACHE_SLOT_HINTS), kind);
}

static void set_hint(idem_world *world, enum slot_kind kind, uint32_t index) {
    *(uint32_t *)table_write(edit_table(world, CACHE_SLOT_HINTS), kind) = index;
}

static uint32_t lowest_free(const idem_world *world, enum slot_kind kind) {
    const struct table *used = table_of(world, families[kind].sets[0]);
    for (uint32_t word = hint(world, kind) / 64; word < used->count; word++) {
        if (bitset_word(used, word) != UINT64_MAX) {
            return word * 64 + lowest_bit(~bitset_word(used, word));
        }
    }
    return used->count * 64;
}

idem_status idm_slot_reserve(idem_world *world, enum slot_kind kind) {
    const struct slot_family *family = &families[kind];
    uint32_t index = lowest_free(world, kind);
    if (index >= slot_limit(world, kind)) {
        return FAIL(&world->error, IDEM_LIMIT, "%s is %lu, and the world has that many", family->limit_name,
                    (unsigned long)slot_limit(world, kind));
    }
    if (index < table_of(world, family->tables[0])->count) {
        return IDEM_OK;
    }
    // A step makes these, and must stop at once. What a command makes is checked by the gate.
    if (kind == PAIR_SLOTS || kind == CONTACT_SLOTS) {
        TRY(idm_limit_records(&world->limits, family->tables[0], index + 1, &world->error));
    }
    return reserve(world, family, index + 1) ? IDEM_OK : FAIL_MEMORY(&world->error);
}

idem_status idm_slots_reserve(idem_world *world, enum slot_kind kind, uint32_t count) {
    const struct slot_family *family = &families[kind];
    const struct table *used = table_of(world, family->sets[0]);
    uint32_t total = count;
    for (uint32_t word = 0; word < used->count; word++) {
        total += count_bits(bitset_word(used, word));
    }
    if (total > slot_limit(world, kind)) {
        return FAIL(&world->error, IDEM_LIMIT, "%s is %lu, and the world would have %lu", family->limit_name,
                    (unsigned long)slot_limit(world, kind), (unsigned long)total);
    }
    return reserve(world, family, total) ? IDEM_OK : FAIL_MEMORY(&world->error);
}

uint32_t idm_slot_take(idem_world *world, enum slot_kind kind) {
    const struct slot_family *family = &families[kind];
    uint32_t index = lowest_free(world, kind);
    if (index == table_of(world, family->tables[0])->count) {
        set_count(world, family, index + 1);
    }
    bitset_put(edit_table(world, family->sets[0]), index, true);
    set_hint(world, kind, index + 1);
    return index;
}

void idm_slot_free(idem_world *world, enum slot_kind kind, uint32_t index) {
    const struct slot_family *family = &families[kind];
    for (const uint8_t *id = family->tables; *id; id++) {
        if (is_used_here(world, *id)) {
            memset(table_write(edit_table(world, *id), index), 0, table_of(world, *id)->record_size);
        }
    }
    for (const uint8_t *id = family->sets; *id; id++) {
        bitset_put(edit_table(world, *id), index, false);
    }
    if (index < hint(world, kind)) {
        set_hint(world, kind, index);
    }
    if (index + 1 == table_of(world, family->tables[0])->count) {
        while (index > 0 && !bitset_has(table_of(world, family->sets[0]), index - 1)) {
            index--;
        }
        set_count(world, family, index);
    }
}

idem_status idm_slots_rebuild(idem_world *world, idem_error *error) {
    if (!idm_table_reserve(edit_table(world, CACHE_SLOT_HINTS), SLOT_KIND_COUNT)) {
        return FAIL_MEMORY(error);
    }
    idm_table_set_count(edit_table(world, CACHE_SLOT_HINTS), SLOT_KIND_COUNT);
    for (enum slot_kind kind = BODY_SLOTS; kind < SLOT_KIND_COUNT; kind++) {
        const struct slot_family *family = &families[kind];
        const struct table *slots = table_of(world, family->tables[0]);
        if (slots->count > slot_limit(world, kind)) {
            return FAIL(error, IDEM_DAMAGED, "%s: there are more than %s allows", slots->type->record.name,
                        family->limit_name);
        }
        if (!reserve(world, family, slots->count)) {
            return FAIL_MEMORY(error);
        }
        set_count(world, family, slots->count);
        for (uint32_t index = 0; index < slots->count; index++) {
            bitset_put(edit_table(world, family->sets[0]), index, slot_generation(slots, index) != 0);
        }
    }
    return IDEM_OK;
}

uint32_t idm_next_generation(idem_world *world) {
    return (uint32_t)(edit_clock(world, 0)->creations++ % UINT32_MAX) + 1;
}

uint32_t idm_lowest_free_slot(const struct table *slots) {
    uint32_t index = 0;
    while (index < slots->count && slot_generation(slots, index) != 0) {
        index++;
    }
    return index;
}

void idm_free_plain_slot(struct table *slots, uint32_t index) {
    memset(table_write(slots, index), 0, slots->record_size);
    uint32_t count = slots->count;
    while (count > 0 && slot_generation(slots, count - 1) == 0) {
        count--;
    }
    idm_table_set_count(slots, count);
}
