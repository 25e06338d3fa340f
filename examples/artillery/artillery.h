// Artillery: two to four fighters run, jump and shell each other on islands that crumble. The last one wins.
#ifndef EXAMPLES_ARTILLERY_H
#define EXAMPLES_ARTILLERY_H

#include "../common/rules.h"

enum { MAX_FIGHTERS = 4 };
enum { BUTTON_JUMP = 1, BUTTON_DROP = 2, BUTTON_FIRE = 4 };

// The state of the controls. Single bytes have no padding and no byte order.
typedef struct artillery_input {
    int8_t walk;     // -1, 0 or 1
    uint8_t buttons; // any of BUTTON_*
    uint8_t angle;   // in degrees, from 0 (right) to 180 (left)
    uint8_t power;   // the shell's speed, in units of SPEED_A_POWER
} artillery_input;

#define SPEED_A_POWER IDEM_FX(0.125)

// The game's own events, whose data is a position.
enum { EVENT_SHOT = 1, EVENT_BLAST = 2, EVENT_OUT = 3 };

typedef struct fighter {
    idem_body body;
    idem_vec2 knock; // the velocity that blasts have given it
    uint32_t health; // it is out at 0
    uint32_t reload; // ticks until it can fire
} fighter;

// All that the game keeps, in the block "battle".
typedef struct battle {
    idem_shape ground;
    uint32_t fighter_count, shots;
    fighter fighters[MAX_FIGHTERS];
} battle;

// A body's owner says what it is: a shell's is FIRST_SHELL plus its number, and a fighter's is FIRST_FIGHTER
// plus its player's.
enum { FIRST_FIGHTER = 1, FIRST_SHELL = 16 };

extern const idem_game artillery_game;

idem_status artillery_start(void *context, idem_world *world, const idem_setup *setup, idem_error *error);
void artillery_bot(const idem_world *world, uint32_t player, void *input);

#endif
