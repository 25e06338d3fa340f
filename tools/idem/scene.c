// A scene's settings, the making of its world and the timing of its actions.
#include "stage.h"

#include "guard.h"
#include "input.h"
#include "json_exact.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#define NEVER UINT64_MAX

enum { DEFAULT_TICKS = 600, MOST_ACTION_TYPES = 128, MOST_TICKS_REHEARSED = 2000 };

static stage stage_of(scene *loaded, idem_world *world, failure *problem) {
    return (stage){loaded, {loaded->path, loaded->def.dimensions, problem}, world, .all_declared = true};
}

static object top_of(const stage *at) {
    return as_object((node){.reader = &at->reader, .json = at->scene->root});
}

// ---- Actions

const action_type *const action_tables[] = {
    body_actions,      shape_actions, query_actions,   world_actions, block_actions, terrain_actions,
    character_actions, joint_actions, ragdoll_actions, rod_actions,   swarm_actions, NULL};

static const action_type *as_action_type(node place) {
    const action_type *types[MOST_ACTION_TYPES];
    const char *names[MOST_ACTION_TYPES];
    size_t count = 0;
    for (size_t i = 0; action_tables[i]; i++) {
        for (const action_type *type = action_tables[i]; type->name && count < MOST_ACTION_TYPES; type++) {
            types[count] = type;
            names[count++] = type->name;
        }
    }
    size_t chosen = as_choice(place, "action", names, count);
    return is_given(place) && chosen < count ? types[chosen] : NULL;
}

static schedule read_schedule(object *keys) {
    schedule when;
    when.first = as_whole(required(keys, "tick"), 0, MOST_TICKS, 0);
    when.every = as_whole(optional(keys, "every"), 1, MOST_TICKS, 0);
    node until = optional(keys, "until");
    if (until.json && when.every == 0)
        refuse(until, "only an action with \"every\" can have this");
    when.last = as_whole(until, when.first, MOST_TICKS, when.every ? MOST_TICKS : when.first);
    return when;
}

// The first tick, from `tick` on, at which the action runs.
static uint64_t next_turn(const schedule *when, uint64_t tick) {
    if (tick <= when->first)
        return when->first;
    if (tick > when->last)
        return NEVER;
    uint64_t turn = tick + (when->every - (tick - when->first) % when->every) % when->every;
    return turn <= when->last ? turn : NEVER;
}

static uint64_t next_busy_tick(const scene *loaded, uint64_t tick) {
    uint64_t soonest = NEVER;
    for (size_t i = 0; i < loaded->action_count && soonest != tick; i++) {
        uint64_t turn = next_turn(&loaded->schedules[i], tick);
        soonest = turn < soonest ? turn : soonest;
    }
    return soonest;
}

static schedule perform(stage *at, node action) {
    object keys = as_object(action);
    const action_type *type = as_action_type(required(&keys, "do"));
    schedule when = read_schedule(&keys);
    if (type)
        type->perform(at, &keys);
    return when;
}

static bool perform_due(stage *at, uint64_t tick) {
    scene *loaded = at->scene;
    failure *problem = at->reader.problem;
    if (!names_load(&loaded->names, at->world, loaded->path, problem))
        return false;
    object top = top_of(at);
    node actions = optional(&top, "actions");
    for (size_t i = 0; i < list_length(actions); i++) {
        if (next_turn(&loaded->schedules[i], tick) == tick)
            perform(at, list_item(&actions, i));
    }
    if (!has_failed(problem))
        return names_store(&loaded->names, at->world, loaded->path, problem);
    size_t length = strlen(problem->message);
    (void)snprintf(problem->message + length, sizeof problem->message - length, " (at tick %" PRIu64 ")",
                   tick);
    return false;
}

bool scene_run_actions(scene *loaded, idem_world *world, buffer *results, failure *problem) {
    uint64_t tick = idem_world_tick(world);
    if (next_busy_tick(loaded, tick) != tick)
        return true;
    buffer unwanted = {0};
    stage at = stage_of(loaded, world, problem);
    at.results = results ? results : &unwanted;
    bool done = perform_due(&at, tick);
    buffer_free(&unwanted);
    return done;
}

bool scene_rehearse(scene *loaded, const idem_world *world, uint64_t ticks, failure *problem) {
    uint64_t tick = next_busy_tick(loaded, 0);
    if (tick >= ticks)
        return true;
    buffer unwanted = {0};
    stage at = stage_of(loaded, NULL, problem);
    at.results = &unwanted;
    at.rehearsing = true;
    if (idem_world_fork(world, &at.world, &at.error) != IDEM_OK)
        return fail_library(problem, loaded->path, &at.error);
    for (int busy = 0; busy < MOST_TICKS_REHEARSED && tick < ticks && perform_due(&at, tick); busy++) {
        buffer_clear(&unwanted);
        tick = next_busy_tick(loaded, tick + 1);
    }
    if (at.depends_on_motion) // other cells may have gone and other pieces come, so only the run can tell
        *problem = (failure){0};
    idem_world_destroy(at.world);
    buffer_free(&unwanted);
    return !has_failed(problem);
}

// ---- The world

static void ignore_pair(stage *at, node pair) {
    if (json_array_size(pair.json) != 2)
        refuse(pair, "expected a list of 2 names of bodies");
    idem_body a = as_body(at, list_item(&pair, 0));
    idem_body b = as_body(at, list_item(&pair, 1));
    if (at->world && is_given(pair) && idem_body_set_ignored(at->world, a, b, true) != IDEM_OK)
        refuse_for_library(pair, idem_world_error(at->world));
}

static void make_listed_block(stage *at, node block) {
    object keys = as_object(block);
    make_block(at, &keys);
}

static void make_each(stage *at, node list, maker *make) {
    for (size_t i = 0; i < list_length(list); i++)
        make(at, list_item(&list, i));
}

// The order gives things their slots, so it is part of every scene's result.
static void populate(stage *at) {
    object top = top_of(at);
    make_bodies(at, optional(&top, "bodies"));
    make_each(at, optional(&top, "characters"), make_character);
    make_each(at, optional(&top, "ragdolls"), make_ragdoll);
    make_joints(at, optional(&top, "joints"));
    make_each(at, optional(&top, "rods"), make_rod);
    make_each(at, optional(&top, "swarms"), make_swarm);
    make_each(at, optional(&top, "ignored"), ignore_pair);
    make_each(at, optional(&top, "blocks"), make_listed_block);
}

idem_world *scene_create_world(scene *loaded, idem_lanes lanes, failure *problem) {
    stage at = stage_of(loaded, NULL, problem);
    idem_world_def def = loaded->def;
    def.lanes = lanes;
    def.limits = guarded_limits();
    if (idem_world_create(&def, &at.world, &at.error) != IDEM_OK) {
        refuse_for_library(top_of(&at).at, &at.error);
        return NULL;
    }
    names_free(&loaded->names);
    populate(&at);
    if (!has_failed(problem) && names_store(&loaded->names, at.world, loaded->path, problem))
        return at.world;
    idem_world_destroy(at.world);
    return NULL;
}

// ---- Loading

static void read_count(object *keys, const char *key, uint32_t *count) {
    *count = (uint32_t)as_whole(optional(keys, key), 0, UINT32_MAX, *count);
}

static void read_settings(stage *at) {
    object keys = top_of(at);
    idem_world_def *def = &at->scene->def;
    at->reader.dimensions = (uint32_t)as_whole(required(&keys, "dimensions"), 2, 3, 2);
    idem_world_def_init(def, sizeof *def, at->reader.dimensions);
    at->scene->ticks = as_whole(optional(&keys, "ticks"), 0, MOST_TICKS, DEFAULT_TICKS);
    read_count(&keys, "revision", &def->revision);
    read_count(&keys, "tick_rate", &def->tick_rate);
    read_count(&keys, "substeps", &def->substeps);
    read_count(&keys, "max_bodies", &def->max_bodies);
    read_count(&keys, "max_shapes", &def->max_shapes);
    read_count(&keys, "max_pairs", &def->max_pairs);
    read_count(&keys, "max_contacts", &def->max_contacts);
    read_count(&keys, "max_joints", &def->max_joints);
    read_count(&keys, "max_particles", &def->max_particles);
    read_count(&keys, "max_rod_points", &def->max_rod_points);
    def->sleep = as_bool(optional(&keys, "sleep"), def->sleep);
    def->seed = as_bits(optional(&keys, "seed"), def->seed);
    def->units_per_metre = as_number(optional(&keys, "units_per_metre"), def->units_per_metre);
    def->gravity.y = idem_fx_mul(def->gravity.y, def->units_per_metre);
    def->gravity = as_vector(optional(&keys, "gravity"), def->gravity);
    def->bounce_metres_a_second =
        as_number(optional(&keys, "bounce_metres_a_second"), def->bounce_metres_a_second);
    def->hit_metres_a_second = as_number(optional(&keys, "hit_metres_a_second"), def->hit_metres_a_second);
    at->scene->action_count = list_length(optional(&keys, "actions"));
    static const char *const read_later[] = {"bodies", "characters", "ragdolls", "joints",
                                             "rods",   "swarms",     "ignored",  "blocks"};
    for (size_t i = 0; i < LENGTH_OF(read_later); i++)
        optional(&keys, read_later[i]);
    object_finish(&keys);
}

static void check_actions(stage *at) {
    object top = top_of(at);
    node actions = optional(&top, "actions");
    for (size_t i = 0; i < list_length(actions); i++)
        at->scene->schedules[i] = perform(at, list_item(&actions, i));
}

static void check(scene *loaded, failure *problem) {
    stage at = stage_of(loaded, NULL, problem);
    at.all_declared = false;
    read_settings(&at);
    loaded->schedules = allocate_zeroed(loaded->action_count, sizeof *loaded->schedules);
    populate(&at);
    check_actions(&at);
    // An action may use a name that a later one gives, so names are checked in a second reading.
    at.all_declared = true;
    check_actions(&at);
}

scene *scene_parse(const char *path, const char *text, size_t size, failure *problem) {
    json_t *root = exact_parse(path, text, size, problem);
    if (!root)
        return NULL;
    scene *loaded = allocate_zeroed(1, sizeof *loaded);
    loaded->path = copy_string(path);
    loaded->root = root;
    loaded->recipes = must_have(json_object());
    loaded->files = must_have(json_array());
    loaded->block_types = must_have(json_object());
    for (size_t kind = 0; kind < NAME_KINDS; kind++)
        loaded->declared[kind] = must_have(json_object());
    check(loaded, problem);
    if (!has_failed(problem))
        return loaded;
    scene_free(loaded);
    return NULL;
}

scene *scene_load(const char *path, failure *problem) {
    buffer text = {0};
    scene *loaded =
        read_whole_file(path, &text, problem) ? scene_parse(path, text.bytes, text.size, problem) : NULL;
    buffer_free(&text);
    return loaded;
}

void scene_free(scene *loaded) {
    if (!loaded)
        return;
    for (size_t i = 0; i < loaded->asset_count; i++)
        idem_asset_release(loaded->assets[i]);
    for (size_t kind = 0; kind < NAME_KINDS; kind++)
        json_decref(loaded->declared[kind]);
    names_free(&loaded->names);
    json_decref(loaded->recipes);
    json_decref(loaded->files);
    json_decref(loaded->block_types);
    json_decref(loaded->root);
    free(loaded->assets);
    free(loaded->schedules);
    free(loaded->path);
    free(loaded);
}

uint64_t scene_ticks(const scene *loaded) {
    return loaded->ticks;
}

const char *scene_file(const scene *loaded, size_t index) {
    return json_string_value(json_array_get(loaded->files, index));
}
