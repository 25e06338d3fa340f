// Scene files (docs/scenes.md): reading one, making its world and running its actions.
//
// Each tick is scene_run_actions, move_characters and a step.
//
// All that changes in a run is in the world, so one scene serves any number of worlds, forks and restores, on
// one thread.
#ifndef IDEM_TOOL_SCENE_H
#define IDEM_TOOL_SCENE_H

#include "buffer.h"
#include "walks.h"

#define MOST_TICKS UINT64_C(1000000000000)

typedef struct scene scene;

// These return null on failure. `path` names the text in messages, and files are found from its folder.
scene *scene_load(const char *path, failure *problem);
scene *scene_parse(const char *path, const char *text, size_t size, failure *problem);
void scene_free(scene *loaded); // null is ignored

uint64_t scene_ticks(const scene *loaded);

// The world at tick 0, or null. Values that the library refuses are found here.
idem_world *scene_create_world(scene *loaded, idem_lanes lanes, failure *problem);

// Tries the actions of the first `ticks` ticks on a fork that is never stepped, to find before a long run
// those that would be refused in it.
bool scene_rehearse(scene *loaded, const idem_world *world, uint64_t ticks, failure *problem);

// Runs the actions that are due at the world's tick. Their results are appended to `results`, which may be
// null, as JSON objects with commas between them.
bool scene_run_actions(scene *loaded, idem_world *world, buffer *results, failure *problem);

// The paths of the other files that the scene has read so far; null past the last.
const char *scene_file(const scene *loaded, size_t index);

#endif
