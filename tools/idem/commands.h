// The tool's commands, and what the command line gives them.
#ifndef IDEM_TOOL_COMMANDS_H
#define IDEM_TOOL_COMMANDS_H

#include "failure.h"
#include "idem/tasks.h"
#include "idem/world.h"

#define NOT_GIVEN UINT64_MAX

enum { MOST_FRAMES = 100 }; // on a sheet of pictures

// Options of render, as they were written; null if they were not.
typedef struct picture_texts {
    const char *ticks, *size, *centre, *span, *angles, *eye, *show;
} picture_texts;

// The game and levels that runs are played with, and what is pinned.
typedef struct game_options {
    const char *library, *settings; // paths, or null
    const char **levels;
    size_t level_count;
    bool has_seed;
    uint64_t seed, players; // players are 0 if they are not pinned
} game_options;

// For each file that is verified, or else for the whole command.
typedef struct limits {
    uint64_t ticks, seconds, mebibytes;
} limits;

enum { DEFAULT_MAX_TICKS = 1 << 24, DEFAULT_MAX_SECONDS = 600, DEFAULT_MAX_MEBIBYTES = 2048 };

typedef struct command_line {
    const char **files;
    size_t file_count;
    const char *trace, *record, *save;
    uint64_t ticks, tick; // or NOT_GIVEN
    uint64_t threads, sync_depth, limit;
    uint64_t sheet, columns; // or 0
    picture_texts picture;
    game_options game;
    limits limits;
    idem_limits most; // from --max
    uint64_t jobs;
    bool is_batch; // jobs, limits or progress were asked for
    const char *output;
    uint64_t from, level_number; // the latter may be NOT_GIVEN
    idem_lanes lanes;
    bool json, progress;
} command_line;

// Each prints its own messages, and returns the exit status.
int command_run(const command_line *given);
int command_verify(const command_line *given);
int command_bench(const command_line *given);
int command_info(const command_line *given);
int command_dump(const command_line *given);
int command_diff(const command_line *given);
int command_render(const command_line *given);
int command_export(const command_line *given);
int command_import(const command_line *given);
int command_trim(const command_line *given);
int command_branch(const command_line *given);
int command_log(const command_line *given);

// For commands that take several files: treats each, and returns the highest exit status.
int for_each_file(const command_line *given, void (*treat)(const command_line *, const char *, failure *));

// Reads the arguments after the program's name, and runs the command that they name.
int run_command_line(size_t count, char **arguments);

#endif
