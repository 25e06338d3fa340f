// Characters for the lab, walked as a game would: with a level velocity, and gravity of its own.
#ifndef IDEM_TESTS_WALKER_H
#define IDEM_TESTS_WALKER_H

#include "dynamics/lab.h"

#define SKIN 0.01
#define PERSON CAPSULE(0.3, 0.6)
#define ROBOT BOX(0.3, 0.9, 0.3)

typedef struct walker {
    idem_body body;
    double half_height;
    idem_move_result last;
} walker;

// With its feet a skin above a point. `def` may be null; its geometry and position are replaced.
walker walker_add(lab *t, lab_shape shape, vec feet, const idem_character_def *def);
idem_character_def walker_def(const lab *t);

vec walker_feet(const lab *t, const walker *who);

// One move at a velocity, and the same with the fall that it has, or a jump if that is not 0.
idem_character_state walker_move(lab *t, walker *who, vec velocity);
idem_character_state walker_walk(lab *t, walker *who, vec velocity, double jump);

typedef struct walk_summary {
    int in_air, on_wall, blocked, embedded, landings; // ticks
    double highest;                                   // of its feet
} walk_summary;

// Walks and steps.
walk_summary walker_run(lab *t, walker *who, vec velocity, int ticks);

// A static box between two corners, which is 100 m deep.
idem_body walker_block(lab *t, double left, double bottom, double right, double top);

// The events of a type in the log that are between two bodies, either way round.
size_t walker_events(const lab *t, idem_event_type type, idem_body a, idem_body b);

#endif
