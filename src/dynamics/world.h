// The world, and how the layers of the library plug into it.
#ifndef IDEM_DYNAMICS_WORLD_H
#define IDEM_DYNAMICS_WORLD_H

#include "core/error.h"
#include "core/store.h"
#include "dynamics/command.h"
#include "dynamics/records.h"
#include "dynamics/tuning.h"
#include "idem/world.h"

// Where in a step the layers have their turn.
enum step_moment { BEFORE_CONTACTS, BEFORE_FORCES, BEFORE_SOLVER, AFTER_MOTION, BEFORE_EVENTS };

// What one folder adds to every world. src/idem.c lists them. Any function may be null.
struct layer {
    const struct table_type *const *tables; // both lists end with null
    const struct command_type *const *commands;
    // After a load, once every field and reference is known to be in range: checks what else must hold.
    idem_status (*validate)(const idem_world *world, idem_error *error);
    // Fills the layer's caches, which are empty, from its state. It may still find that state invalid.
    idem_status (*rebuild)(idem_world *world, idem_error *error);
    // Before every step; it may refuse it, with the reason in the world's error.
    idem_status (*allow_step)(idem_world *world);
    // Within every step, at each moment.
    idem_status (*join_step)(idem_world *world, enum step_moment moment);
    // Before any layer's command, whose fields are in range; it may refuse it, or reserve for `applied`.
    idem_status (*allow_command)(idem_world *world, const struct command *command);
    // After a command was applied.
    void (*applied)(idem_world *world, const struct command *command);
    // Frees what the layer keeps outside the store.
    void (*release)(idem_world *world);
};

struct engine {
    const struct layer *const *layers; // both lists end with null
    const struct asset_type *const *asset_types;
};

struct crew;
struct geometry_functions;
struct kernels;
struct replay_state;
struct scratch;
struct team;

struct idem_world {
    struct store store; // all the state, and the caches
    const struct engine *engine;
    idem_error error;
    bool failed;
    idem_error limit_met; // why it failed, if for a limit: later refusals overwrite `error`
    idem_limits limits;   // with no 0 left

    // These follow from the settings in the store: see idm_world_adopt, and idm_world_fork.
    int dimensions;
    struct tuning tuning;
    const struct geometry_functions *geometry;

    idem_lanes lanes;
    const struct kernels *kernels;
    hash_function *hash_bytes; // the quickest for the lanes
    struct scratch *scratch;   // the step's; nothing in it lasts from one step to the next
    struct team *team;         // null without threads
    struct crew *crew;         // null but in a step that uses them
    struct replay_state *replay;
    struct buffer island_caches; // see terrain_layer.c
};

extern const struct layer idm_dynamics_layer;

// A world whose tables are all there and all empty, to load a store into. Null without memory.
// The lanes must be available. Its limits are the defaults.
idem_world *idm_world_create_empty(const struct engine *engine, const idem_allocator *allocator,
                                   idem_lanes lanes);

// A world with the state, lanes, allocator and limits of a sound one. Null without memory.
idem_world *idm_world_fork(const idem_world *parent);

idem_status idm_world_create(const struct engine *engine, const idem_world_def *def, idem_world **world,
                             idem_error *error);

// Call it when the store was replaced by a valid one: it follows the new settings and clears `failed`.
void idm_world_adopt(idem_world *world);

// For a store that was loaded: checks that there are settings, in range and of a revision that this build
// has (or it is IDEM_UNSUPPORTED), and adopts them. All other checks depend on them.
idem_status idm_world_adopt_untrusted(idem_world *world, idem_error *error);

// Empties every cache but the asset pointers, and has each layer rebuild its own.
idem_status idm_world_rebuild(idem_world *world, idem_error *error);

// Refuses a world that is null or has failed.
static inline idem_status require_sound(const idem_world *world, idem_error *error) {
    TRY(require(world, "world", error));
    return world->failed ? FAIL(error, IDEM_WORLD_FAILED, "world has failed in a step: restore it or load it")
                         : IDEM_OK;
}

static inline struct field_scale world_field_scale(const idem_world *world) {
    return (struct field_scale){world->dimensions, world->tuning.units_per_metre};
}

// For telling what a restore did. The generation is 0 for a free slot and for an index past the end.
uint32_t idm_body_generation(const struct store *store, uint32_t index);
bool idm_body_has_same_pose(const struct store *a, const struct store *b, uint32_t index);

// The tables that those two read, ending with 0: a body differs only where one of their records does.
extern const uint8_t idm_body_pose_tables[];

#endif
