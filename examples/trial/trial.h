// The time trial: one runner with a shovel and a jet pack digs through earth and rock, from gate to gate.
#ifndef EXAMPLES_TRIAL_H
#define EXAMPLES_TRIAL_H

#include "../common/rules.h"

enum { MAX_GATES = IDEM_RESULT_MAX_SPLITS };
enum { TRIAL_RUN = 1, TRIAL_JET = 2, TRIAL_DIG = 4 };

// The state of the controls. Angles are in 256ths of a turn.
typedef struct trial_input {
    uint8_t heading; // from +x towards +z
    int8_t pitch;    // from -64 (down) to 64 (up)
    uint8_t buttons;
} trial_input;

#define ANGLE_UNIT (IDEM_FX_PI / 128)

// What changes from tick to tick, in the block "trial".
typedef struct trial {
    idem_body runner;
    idem_shape earth, rock; // voxels, and a distance field
    idem_vec3 respawn;
    uint32_t gate_count, gates_passed;
    uint32_t rest, digs; // the ticks until it can dig again, and how often it has
} trial;

// The block "gates" holds MAX_GATES of these. A gate's sensor has its index plus 1 as its zone.
typedef struct gate {
    idem_vec3 position;
    uint64_t tick; // at which it was passed
} gate;

extern const idem_game trial_game;

idem_status trial_start(void *context, idem_world *world, const idem_setup *setup, idem_error *error);
idem_status trial_read_gate(const idem_world *world, uint32_t index, gate *read);
idem_status trial_write_gate(idem_world *world, uint32_t index, const gate *written);
void trial_bot(const idem_world *world, uint32_t player, void *input);

#endif
