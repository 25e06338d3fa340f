// The program in which bots play the game.
#include "../common/host.h"
#include "artillery.h"

int main(int count, char **arguments) {
    (void)count;
    return play(&artillery_game, artillery_bot, 2, arguments);
}
