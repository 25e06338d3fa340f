// Creates and destroys worlds, and reads their settings.
#include "dynamics/world.h"

#include "core/arguments.h"
#include "core/revision.h"
#include "dynamics/host_limits.h"
#include "dynamics/kernels.h"
#include "dynamics/motion.h"
#include "dynamics/rods.h"
#include "dynamics/team.h"
#include "idem/particles.h"
#include "idem/random.h"
#include "terrain/terrain.h"

void idem_world_def_init(idem_world_def *def, size_t size, uint32_t dimensions) {
    idem_world_def defaults = {.dimensions = dimensions,
                               .revision = 1, // for good: a newer library must not change a game
                               .tick_rate = 60,
                               .substeps = 4,
                               .sleep = true,
                               .gravity = {0, -FX_INT(10), 0},
                               .units_per_metre = FX_ONE,
                               .bounce_metres_a_second = FX_ONE,
                               .hit_metres_a_second = FX_ONE,
                               .max_bodies = DEFAULT_MAX_BODIES,
                               .max_shapes = DEFAULT_MAX_SHAPES,
                               .max_pairs = DEFAULT_MAX_PAIRS,
                               .max_contacts = DEFAULT_MAX_CONTACTS,
                               .max_joints = DEFAULT_MAX_JOINTS,
                               .max_particles = IDEM_MAX_PARTICLES,
                               .max_rod_points = MAX_ROD_POINTS};
    idm_def_write(def, size, &defaults, sizeof defaults);
}

// All but its store, which is most of its size, is zeroed.
static idem_world *allocate_world(const struct engine *engine, const idem_allocator *allocator) {
    idem_world *world = idm_allocate(allocator, sizeof *world);
    struct scratch *scratch = world ? idm_allocate_zeroed(allocator, sizeof *scratch) : NULL;
    if (!scratch) {
        idm_release(allocator, world, sizeof *world);
        return NULL;
    }
    _Static_assert(offsetof(idem_world, store) == 0, "the store comes first");
    memset((unsigned char *)world + sizeof world->store, 0, sizeof *world - sizeof world->store);
    world->engine = engine;
    world->scratch = scratch;
    return world;
}

idem_world *idm_world_create_empty(const struct engine *engine, const idem_allocator *allocator,
                                   idem_lanes lanes) {
    idem_world *world = allocate_world(engine, allocator);
    if (!world) {
        return NULL;
    }
    idm_store_init(&world->store, allocator);
    for (const struct layer *const *layer = engine->layers; *layer; layer++) {
        for (const struct table_type *const *type = (*layer)->tables; type && *type; type++) {
            idm_store_add_table(&world->store, *type);
        }
    }
    world->limits = idm_limits_in_force(&(idem_limits){0}, NULL);
    world->lanes = idm_lanes_resolve(lanes);
    world->hash_bytes = idm_hash_for(world->lanes);
    return world;
}

idem_world *idm_world_fork(const idem_world *parent) {
    idem_world *world = allocate_world(parent->engine, &parent->store.allocator);
    if (!world || !idm_store_fork(&world->store, &parent->store)) {
        idem_world_destroy(world);
        return NULL;
    }
    world->dimensions = parent->dimensions;
    world->tuning = parent->tuning;
    world->geometry = parent->geometry;
    world->limits = parent->limits;
    world->lanes = parent->lanes;
    world->kernels = parent->kernels;
    world->hash_bytes = parent->hash_bytes;
    return world;
}

void idem_world_destroy(idem_world *world) {
    if (!world) {
        return;
    }
    for (const struct layer *const *layer = world->engine->layers; *layer; layer++) {
        if ((*layer)->release) {
            (*layer)->release(world);
        }
    }
    idm_release_team(world);
    idem_allocator allocator = world->store.allocator;
    for (size_t at = 0; at < sizeof(struct scratch); at += sizeof(struct buffer)) {
        idm_buffer_free((struct buffer *)(void *)((unsigned char *)world->scratch + at), &allocator);
    }
    idm_store_free(&world->store);
    idm_release(&allocator, world->scratch, sizeof *world->scratch);
    idm_release(&allocator, world, sizeof *world);
}

void idm_world_adopt(idem_world *world) {
    const struct settings *settings = settings_at(world, 0);
    idm_tune(&world->tuning, settings);
    world->dimensions = (int)settings->dimensions;
    world->geometry = world->dimensions == 2 ? &idm_world_geometry2 : &idm_world_geometry3;
    world->kernels = idm_kernels_for(world->lanes, world->dimensions);
    world->failed = false;
    world->limit_met.status = IDEM_OK;
}

static idem_status check_settings(const struct settings *settings, idem_error *error) {
    if (settings->revision < 1 || settings->revision > NEWEST_REVISION) {
        return FAIL(error, IDEM_UNSUPPORTED, "revision is %lu, but this build has only revision %d",
                    (unsigned long)settings->revision, NEWEST_REVISION);
    }
    // Fields are checked in their order, and the two that others' ranges depend on come first.
    struct field_scale scale = {(int)(settings->dimensions & 3),
                                fx_clamp(settings->units_per_metre, 1, FX_INT(1024))};
    return idm_record_check(&idm_settings_record, settings, scale, error);
}

idem_status idm_world_adopt_untrusted(idem_world *world, idem_error *error) {
    if (table_of(world, TABLE_SETTINGS)->count != 1 || table_of(world, TABLE_CLOCK)->count != 1) {
        return FAIL(error, IDEM_DAMAGED, "there must be one record of settings and one clock");
    }
    idem_status status = check_settings(settings_at(world, 0), error);
    if (status == IDEM_INVALID) {
        idm_error_prefix(error, "settings: ");
        status = IDEM_DAMAGED;
        if (error) {
            error->status = status;
        }
    }
    TRY(status);
    idm_world_adopt(world);
    return IDEM_OK;
}

static idem_status check_lanes(idem_lanes lanes, idem_error *error) {
    if (!idem_lanes_available(lanes)) {
        return FAIL(error, IDEM_UNSUPPORTED, "lanes are %s, which this build or processor lacks",
                    idem_lanes_name(lanes));
    }
    return IDEM_OK;
}

static idem_status fill_new_world(idem_world *world, const struct settings *settings, idem_error *error) {
    for (int id = TABLE_SETTINGS; id <= TABLE_CLOCK; id++) {
        if (!idm_table_reserve(edit_table(world, id), 1)) {
            return FAIL_MEMORY(error);
        }
        idm_table_set_count(edit_table(world, id), 1);
    }
    *edit_settings(world, 0) = *settings;
    idem_random random = idem_random_seeded(settings->seed);
    memcpy(edit_clock(world, 0)->random, random.state, sizeof random.state);
    idm_world_adopt(world);
    return idm_world_rebuild(world, error);
}

idem_status idm_world_create(const struct engine *engine, const idem_world_def *given, idem_world **world,
                             idem_error *error) {
    TRY(require(world, "world", error));
    *world = NULL;
    idem_world_def def = idem_world_def_2d();
    TRY(idm_def_read(&def, sizeof def, sizeof def, given, "def", error));
    struct settings settings = {def.dimensions,
                                def.revision,
                                def.tick_rate,
                                def.substeps,
                                def.sleep,
                                def.max_bodies,
                                def.max_shapes,
                                def.max_pairs,
                                def.max_contacts,
                                def.max_joints,
                                def.max_particles,
                                def.max_rod_points,
                                def.units_per_metre,
                                def.gravity,
                                def.bounce_metres_a_second,
                                def.hit_metres_a_second,
                                def.seed};
    TRY(check_settings(&settings, error));
    TRY(check_lanes(def.lanes, error));
    TRY(idm_check_limits(&def.limits, error));
    TRY(require_allocator(&def.allocator, "allocator", error));
    idem_world *made = idm_world_create_empty(engine, &def.allocator, def.lanes);
    idem_status status = made ? fill_new_world(made, &settings, error) : FAIL_MEMORY(error);
    if (status == IDEM_OK) {
        made->limits = idm_limits_in_force(&def.limits, &settings);
        *world = made;
    } else {
        idem_world_destroy(made);
    }
    return status;
}

idem_status idem_world_read(const idem_world *world, idem_world_def *def, idem_error *error) {
    TRY(require(world, "world", error));
    idem_world_def now = idem_world_def_2d();
    TRY(idm_def_read(&now, sizeof now, sizeof now, def, "def", error));
    const struct settings *s = settings_at(world, 0);
    now = (idem_world_def){0,
                           s->dimensions,
                           s->revision,
                           s->tick_rate,
                           s->substeps,
                           s->sleep != 0,
                           s->gravity,
                           s->units_per_metre,
                           s->bounce_metres_a_second,
                           s->hit_metres_a_second,
                           s->seed,
                           s->max_bodies,
                           s->max_shapes,
                           s->max_pairs,
                           s->max_contacts,
                           s->max_joints,
                           s->max_particles,
                           s->max_rod_points,
                           world->lanes,
                           world->store.allocator,
                           world->limits};
    idm_def_write(def, def->size, &now, sizeof now);
    return IDEM_OK;
}

const idem_error *idem_world_error(const idem_world *world) {
    static const idem_error no_world = {IDEM_INVALID, "world is null"};
    return world ? &world->error : &no_world;
}

uint64_t idem_world_tick(const idem_world *world) {
    return world ? clock_at(world, 0)->tick : 0;
}

uint32_t idem_world_dimensions(const idem_world *world) {
    return world ? (uint32_t)world->dimensions : 0;
}

idem_status idem_world_set_lanes(idem_world *world, idem_lanes lanes) {
    TRY(require(world, "world", NULL));
    TRY(check_lanes(lanes, &world->error));
    world->lanes = idm_lanes_resolve(lanes);
    world->hash_bytes = idm_hash_for(world->lanes);
    world->kernels = idm_kernels_for(world->lanes, world->dimensions);
    return IDEM_OK;
}

idem_status idm_world_rebuild(idem_world *world, idem_error *error) {
    for (uint32_t i = 0; i < world->store.table_count; i++) {
        struct table *table = edit_table(world, world->store.ids[i]);
        if ((table->type->flags & TABLE_CACHE) && table->type->id != CACHE_ASSET_POINTERS) {
            idm_table_set_count(table, 0);
        }
    }
    for (const struct layer *const *layer = world->engine->layers; *layer; layer++) {
        if ((*layer)->rebuild) {
            TRY((*layer)->rebuild(world, error));
        }
    }
    return IDEM_OK;
}

idem_status idem_world_drop_caches(idem_world *world) {
    TRY(require(world, "world", NULL));
    TRY(require_sound(world, &world->error));
    idem_status status = idm_world_rebuild(world, &world->error);
    world->failed = status != IDEM_OK;
    return status;
}

const uint8_t idm_body_pose_tables[] = {TABLE_BODIES, TABLE_MOTIONS2, TABLE_MOTIONS3, 0};

uint32_t idm_body_generation(const struct store *store, uint32_t index) {
    const struct table *bodies = &store->tables[TABLE_BODIES];
    return index < bodies->count ? ((const struct body *)table_read(bodies, index))->generation : 0;
}

static struct placement placement_in(const struct store *store, uint32_t index) {
    const struct body *body = table_read(&store->tables[TABLE_BODIES], index);
    if (store->tables[TABLE_MOTIONS2].count > 0) {
        const struct motion2 *m = table_read(&store->tables[TABLE_MOTIONS2], index);
        idem_vec2 origin = vec2_sub(m->position, rot2_apply(m->rotation, vec3_xy(centre_of_mass(body))));
        return (struct placement){.position = vec3_from2(origin), .angle = m->angle};
    }
    const struct motion3 *m = table_read(&store->tables[TABLE_MOTIONS3], index);
    return (struct placement){vec3_sub(m->position, quat_apply(m->rotation, centre_of_mass(body))), 0,
                              m->rotation};
}

struct placement idm_body_placement(const idem_world *world, uint32_t body) {
    return placement_in(&world->store, body);
}

bool idm_body_has_same_pose(const struct store *a, const struct store *b, uint32_t index) {
    struct placement first = placement_in(a, index);
    struct placement second = placement_in(b, index);
    return memcmp(&first, &second, sizeof first) == 0;
}
