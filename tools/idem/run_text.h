// A run's inputs as text that people edit.
#ifndef IDEM_TOOL_RUN_TEXT_H
#define IDEM_TOOL_RUN_TEXT_H

#include "buffer.h"
#include "idem/run.h"

void run_text_write(buffer *out, const idem_run *run);

// A line of inputs, which are held for some ticks.
typedef struct text_row {
    size_t line;
    uint64_t ticks;
    uint32_t player_count, server_input_count;
    buffer inputs, present, server_inputs;
} text_row;

typedef struct text_level {
    size_t line;
    bool is_stated; // false if its rows come before any line that begins or sets up a level
    bool has_hash;
    uint64_t hash, seed;
    uint32_t player_count; // 0 if nothing says
    buffer settings;
    text_row *rows;
    size_t row_count;
} text_level;

typedef struct run_text {
    const char *path;
    idem_note *notes;
    size_t note_count;
    text_level *levels;
    size_t level_count;
    uint64_t ticks;
} run_text;

// Takes UTF-8 or UTF-16, with any line ends. Free it whether or not this succeeds.
bool run_text_read(run_text *text, const char *path, const idem_game *game, failure *problem);
void run_text_free(run_text *text);

#endif
