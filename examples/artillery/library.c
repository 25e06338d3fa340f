// Offers the game from a shared library, for `idem verify --game`.
#include "artillery.h"

IDEM_EXPORT_GAME(artillery_game)
