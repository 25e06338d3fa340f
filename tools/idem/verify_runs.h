// idem verify --game, and the line of JSON that it shares with the check of recordings.
#ifndef IDEM_TOOL_VERIFY_RUNS_H
#define IDEM_TOOL_VERIFY_RUNS_H

#include "batch.h"
#include "input.h"

int verify_runs(const command_line *given);

// Tells the board what kind of file this is.
void note_kind(job *file, const input *opened);

// A line has these members first and last. `checked` says what a success would prove.
void begin_verdict(job *file, const char *verdict, const char *checked);
void end_verdict(job *file);

#endif
