// The program in which bots play the game.
#include "../common/host.h"
#include "trial.h"

int main(int count, char **arguments) {
    (void)count;
    return play(&trial_game, trial_bot, 1, arguments);
}
