// What the parts of the scene reader share.
//
// Each part of a scene has one function, which reads its keys and then, if the stage has a world, acts on
// them. Loading calls them all without a world, which finds every mistake of form.
#ifndef IDEM_TOOL_STAGE_H
#define IDEM_TOOL_STAGE_H

#include "either.h"
#include "names.h"
#include "reader.h"
#include "scene.h"

// When an action runs.
typedef struct schedule {
    uint64_t first, every, last;
} schedule;

struct scene {
    char *path;
    json_t *root;
    idem_world_def def;
    uint64_t ticks;
    schedule *schedules; // one for each action
    size_t action_count;
    json_t *declared[NAME_KINDS]; // the sets of names that anything in the scene gives
    json_t *block_types;          // the type of each block's values, by its name
    json_t *files;                // the list of paths that were read
    json_t *recipes;              // from all that an asset was built from, to its index
    idem_asset **assets;
    size_t asset_count;
    name_book names; // of the world that it last ran
};

typedef struct stage {
    scene *scene;
    reader reader;
    idem_world *world;
    bool all_declared;      // the scene's `declared` sets are whole
    bool rehearsing;        // the world is never stepped
    bool depends_on_motion; // an action's outcome rests on steps, so a rehearsal may go another way
    bool on_dynamic_body;   // of the shapes that are being read
    buffer *results;
    idem_error error; // for the library's calls that take one
} stage;

// Ends the reading of an object. True if it is sound and there is a world to act on.
static inline bool ready(stage *at, object *keys) {
    return object_finish(keys) && at->world;
}

// These report a refusal of a call that changes the world, and of one that was given `&at->error`.
bool changed(stage *at, object *keys, idem_status status);
bool answered(stage *at, object *keys, idem_status status);

// The same for a call that returned a handle. The new thing gets the name, unless that is null.
void created(stage *at, object *keys, name_kind kind, const char *name, name_target made);

// And for one that destroyed something, whose name must then be let go.
void destroyed(stage *at, object *keys, idem_status status);

// Reads a whole thing, such as a body, and makes it.
typedef void maker(stage *at, node whole);

// For an action whose only key holds a whole thing.
void make_from_key(stage *at, object *keys, const char *key, maker *make);

// ---- Names (stage.c). Without a world, these only check that the scene gives the name somewhere.

const char *as_declared_name(stage *at, node place, const char *what, json_t *declared);
name_target look_up_name(stage *at, node place, name_kind kind);
idem_body as_body(stage *at, node name);
idem_shape as_shape(stage *at, node name);
uint64_t as_zone(stage *at, node name);

// Notes that the scene gives this name.
const char *declare_name(stage *at, node place, name_kind kind);

// Checks that a new thing may have the name. Null if none is given.
const char *as_new_name(stage *at, node name, name_kind kind);

// The zone of that name, which is made if it is new.
uint64_t as_new_zone(stage *at, node name);

// ---- Bodies and shapes (scene_geometry.c, scene_body.c)

// Reads "type" and that type's keys. The scene keeps the asset.
idem_geometry read_geometry(stage *at, object *keys);

either_pose read_pose(object *keys, node position);  // with "angle" or "rotation"
void read_points(node list, buffer *points);         // appends idem_vec2 or idem_vec3
void read_path(stage *at, node place, buffer *path); // from the scene's folder
void note_file(stage *at, const char *path);         // that the scene has read
idem_material read_material(object *keys, idem_material material);
idem_filter read_filter(object *keys, idem_filter filter);
idem_vec3 as_one_way(node at);
uint32_t as_locks(node at);
idem_body_type as_body_type(node at);
void make_bodies(stage *at, node bodies); // a list
void make_body(stage *at, node body);
void make_shape(stage *at, node shape, idem_body body);
void give_mass(stage *at, node mass, idem_body body);

// ---- The other things, each in a scene_*.c of its own

maker make_character, make_ragdoll, make_rod, make_swarm;
void make_joints(stage *at, node joints); // a list

// ---- Actions. Each table ends with a null name.

typedef struct action_type {
    const char *name;
    void (*perform)(stage *at, object *keys);
} action_type;

extern const action_type body_actions[], shape_actions[], query_actions[], world_actions[], block_actions[],
    terrain_actions[], character_actions[], joint_actions[], ragdoll_actions[], rod_actions[],
    swarm_actions[];
extern const action_type *const action_tables[]; // all of those, and then null

// Opens the action's result. The action adds its members and closes it.
buffer *begin_result(stage *at, object *keys);

// Reads one of the scene's "blocks" and creates it (actions_block.c).
void make_block(stage *at, object *keys);

#endif
