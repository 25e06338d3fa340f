// Any input as a world that goes forward tick by tick: a scene with its actions, a snapshot that is simply
// stepped, or a recording that is played.
#ifndef IDEM_TOOL_TIMELINE_H
#define IDEM_TOOL_TIMELINE_H

#include "idem/tasks.h"
#include "input.h"
#include "scene.h"

// It must stay where it is while it is open.
typedef struct timeline {
    input file;
    scene *scene;          // of a scene
    idem_world *world;     // of a scene or a snapshot
    idem_replayer *player; // of a recording
    idem_pool *pool;
    uint64_t first_tick, last_tick;
} timeline;

// Stands at the first tick. Close it whether or not this succeeds.
bool timeline_open(timeline *line, const char *path, idem_lanes lanes, uint64_t threads, failure *problem);
void timeline_close(timeline *line);

// The second half of opening, for a timeline that is all zero but for its open file.
bool timeline_start(timeline *line, idem_lanes lanes, uint64_t threads, failure *problem);

const idem_world *timeline_world(const timeline *line);
uint64_t timeline_tick(const timeline *line);
uint64_t timeline_hash(timeline *line);
idem_world_def timeline_settings(const timeline *line);

// Scenes and snapshots can go past their last tick. `results` is as for scene_run_actions.
bool timeline_act(timeline *line, buffer *results, failure *problem);     // a scene's actions alone
bool timeline_step(timeline *line, failure *problem);                     // the rest of the tick
bool timeline_advance(timeline *line, buffer *results, failure *problem); // both
bool timeline_seek(timeline *line, uint64_t tick, failure *problem);

// At the last tick of a recording, applies the commands that came after its last step.
bool timeline_play_rest(timeline *line, failure *problem);

// Goes to the state that is meant when no tick is given: a recording's end, and otherwise the start.
bool timeline_seek_usual(timeline *line, failure *problem);

// Refuses a recording that has no end mark.
bool timeline_require_finished(const timeline *line, failure *problem);

// Refuses a recording, and finds the actions that would be refused in the next `ticks` ticks.
bool timeline_prepare_run(timeline *line, uint64_t ticks, failure *problem);

// Refuses an output, given with that option, that is the file itself or one that its scene reads.
bool timeline_spares_inputs(const timeline *line, const char *output, const char *option, failure *problem);

#endif
