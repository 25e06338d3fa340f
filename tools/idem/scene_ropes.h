// Rods and swarms in scenes and traces.
#ifndef IDEM_TOOL_SCENE_ROPES_H
#define IDEM_TOOL_SCENE_ROPES_H

#include "stage.h"

extern const action_type rod_actions[], swarm_actions[];

// Both take a list.
void make_rods(stage *at, node rods);
void make_swarms(stage *at, node swarms);

// These put nothing if none has a name.
void put_named_rods(buffer *out, const idem_world *world, const name_book *names);
void put_named_swarms(buffer *out, const idem_world *world, const name_book *names);

#endif
