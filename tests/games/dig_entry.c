// Offers the digging game, faults and all, from a shared library. Its build chooses DIG_REVISION.
#include "replay/dig_game.h"

#ifndef DIG_REVISION
#define DIG_REVISION 1
#endif

static const idem_game *faulty_game(void) {
    static struct dig_build build = {.is_faulty = true};
    static idem_game game;
    game = dig_game(DIG_REVISION, &build);
    return &game;
}

IDEM_EXPORT_GAME(*faulty_game())
