// The host's limits: their defaults, and the checks of a state against them.
#include "dynamics/host_limits.h"

#include "core/endian.h"
#include "dynamics/particles.h"
#include "dynamics/rods.h"

#include <inttypes.h>

#define DEFAULT_CELLS (UINT64_C(1) << 32)
#define DEFAULT_SAMPLES (UINT64_C(1) << 28)
#define DEFAULT_BYTES (UINT64_C(1) << 30)
#define DEFAULT_TICKS (UINT64_C(1) << 24)
#define DEFAULT_COMMANDS (1U << 22)

#define EXTENT_SIZE 12             // every root begins with its three sides
#define BEYOND_ANY_SIDE (1U << 17) // so that the product of three, weighted, fits

#define LOOSE_SAMPLE_WEIGHT 16 // a load weighs a loose field, which costs far more than checking a fixed one

idem_status idm_check_limits(const idem_limits *given, idem_error *error) {
    return idm_require_zeros(given->reserved, COUNT_OF(given->reserved), "limits", error);
}

static uint32_t count_in_force(uint32_t given, uint32_t usual, uint32_t own) {
    return given != 0 ? given : own > usual ? own : usual;
}

idem_limits idm_limits_in_force(const idem_limits *given, const struct settings *settings) {
    const struct settings own = settings ? *settings : (struct settings){0};
    idem_limits limits = *given;
    limits.bodies = count_in_force(given->bodies, DEFAULT_MAX_BODIES, own.max_bodies);
    limits.shapes = count_in_force(given->shapes, DEFAULT_MAX_SHAPES, own.max_shapes);
    limits.pairs = count_in_force(given->pairs, DEFAULT_MAX_PAIRS, own.max_pairs);
    limits.contacts = count_in_force(given->contacts, DEFAULT_MAX_CONTACTS, own.max_contacts);
    limits.joints = count_in_force(given->joints, DEFAULT_MAX_JOINTS, own.max_joints);
    limits.particles = count_in_force(given->particles, IDEM_MAX_PARTICLES, 0);
    limits.rod_points = count_in_force(given->rod_points, MAX_ROD_POINTS, 0);
    limits.commands = count_in_force(given->commands, DEFAULT_COMMANDS, 0);
    limits.cells = given->cells != 0 ? given->cells : DEFAULT_CELLS;
    limits.samples = given->samples != 0 ? given->samples : DEFAULT_SAMPLES;
    limits.bytes = given->bytes != 0 ? given->bytes : DEFAULT_BYTES;
    limits.ticks = given->ticks != 0 ? given->ticks : DEFAULT_TICKS;
    return limits;
}

static idem_status refuse(const char *name, uint64_t limit, uint64_t count, idem_error *error) {
    return FAIL(error, IDEM_LIMIT, "limits.%s is %" PRIu64 ", and the world would have %" PRIu64, name, limit,
                count);
}

// A new record takes the lowest free slot, so a table is only as long as the most that it had in use.
static const struct counted_table {
    uint8_t id;
    const char *name;
    size_t limit_at;
} counted_tables[] = {
    {TABLE_BODIES, "bodies", offsetof(idem_limits, bodies)},
    {TABLE_SHAPES, "shapes", offsetof(idem_limits, shapes)},
    {TABLE_PAIRS, "pairs", offsetof(idem_limits, pairs)},
    {TABLE_CONTACTS, "contacts", offsetof(idem_limits, contacts)},
    {TABLE_JOINTS, "joints", offsetof(idem_limits, joints)},
    {TABLE_PARTICLES, "particles", offsetof(idem_limits, particles)},
    {TABLE_ROD_POINTS, "rod_points", offsetof(idem_limits, rod_points)},
};

static idem_status limit_count(const idem_limits *limits, const struct counted_table *table, uint32_t count,
                               idem_error *error) {
    uint32_t limit;
    memcpy(&limit, (const unsigned char *)limits + table->limit_at, sizeof limit);
    return count <= limit ? IDEM_OK : refuse(table->name, limit, count, error);
}

idem_status idm_limit_records(const idem_limits *limits, uint32_t table, uint32_t count, idem_error *error) {
    for (size_t i = 0; i < COUNT_OF(counted_tables); i++) {
        if (counted_tables[i].id == table) {
            return limit_count(limits, &counted_tables[i], count, error);
        }
    }
    return IDEM_OK;
}

static bool is_terrain_root(uint32_t asset_type) {
    return asset_type >= ASSET_BITMASK && asset_type <= ASSET_FIELD3;
}

idem_status idm_limit_terrain(const idem_limits *limits, struct terrain_tally *tally, uint32_t asset_type,
                              const unsigned char *bytes, size_t size, idem_error *error) {
    if (!is_terrain_root(asset_type) || size < EXTENT_SIZE) {
        return IDEM_OK;
    }
    uint64_t volume = 1;
    for (size_t at = 0; at < EXTENT_SIZE; at += 4) {
        volume *= (uint64_t)fx_min(load_u32(bytes + at), BEYOND_ANY_SIDE);
    }
    bool is_field = asset_type >= ASSET_FIELD2;
    bool is_loose_field = is_field && bytes[size - 1] != 0; // the last of its root's bytes
    volume *= is_loose_field ? LOOSE_SAMPLE_WEIGHT : 1;
    uint64_t *total = is_field ? &tally->samples : &tally->cells;
    uint64_t limit = is_field ? limits->samples : limits->cells;
    *total = volume > UINT64_MAX - *total ? UINT64_MAX : *total + volume;
    return *total <= limit ? IDEM_OK : refuse(is_field ? "samples" : "cells", limit, *total, error);
}

static idem_status limit_all_terrain(idem_world *world) {
    struct terrain_tally tally = {0, 0};
    const struct table *slots = table_of(world, TABLE_ASSET_SLOTS);
    for (uint32_t slot = 0; slot < slots->count; slot++) {
        if (is_terrain_root(((const struct asset_slot *)table_read(slots, slot))->type)) {
            const idem_asset *root = idm_store_asset(&world->store, slot);
            TRY(idm_limit_terrain(&world->limits, &tally, root->type->id, root->bytes, root->size,
                                  &world->error));
        }
    }
    return IDEM_OK;
}

// An edit adds terrain too, if another shape still has what it was.
idem_status idm_limit_growth(idem_world *world, const struct command *command) {
    for (size_t i = 0; i < COUNT_OF(counted_tables); i++) {
        const struct counted_table *table = &counted_tables[i];
        TRY(limit_count(&world->limits, table, table_of(world, table->id)->count, &world->error));
    }
    uint32_t id = command->type->id;
    bool may_add_terrain = (id >= FIRST_TERRAIN_COMMAND && id <= LAST_TERRAIN_COMMAND) ||
                           (command->asset && is_terrain_root(command->asset->type->id));
    return may_add_terrain ? limit_all_terrain(world) : IDEM_OK;
}
