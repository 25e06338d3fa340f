// Offers the game from a shared library, for `idem verify --game`.
#include "trial.h"

IDEM_EXPORT_GAME(trial_game)
