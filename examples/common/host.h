// What the example programs share: options, files, and printing a result. A failure ends the program.
#ifndef EXAMPLES_HOST_H
#define EXAMPLES_HOST_H

#include <idem.h>

// The programs give up on bots that have not finished in ten minutes of play.
enum { MAX_TICKS = 36000 };

// Pass it to a call, and that call's status to `check`.
extern idem_error failure;
void check(idem_status status);
void require(bool holds, const char *problem);

typedef struct options {
    idem_setup setup; // with the level's bytes
    const char *run, *log;
    uint32_t port, rate, sync_test;
} options;

// Reads "LEVEL [--name VALUE]...", and takes only the options that `usage` names.
options read_options(char **arguments, uint32_t default_players, const char *usage);

idem_writer create_file(const char *path);

// The last thing that `main` does, and what it returns: it puts files in the place of old ones, and checks
// that all was written, standard output included.
int close_files(void);

// Null for a null path.
idem_run_recorder *create_run(const idem_game *game, const char *path);

bool is_finished(const idem_game *game, const idem_world *world);

// One line, the same from every program that has played the same inputs.
void print_result(const idem_game *game, const idem_world *world, uint64_t hash);

// A bot reads a world, predicted or not, and fills in a player's input.
typedef void bot_function(const idem_world *world, uint32_t player, void *input);

// The `main` of a program that has bots play a game on this machine alone.
int play(const idem_game *game, bot_function *bot, uint32_t default_players, char **arguments);

#endif
