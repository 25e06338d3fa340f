// Works through files, each in a process of its own, so that a crash or a limit fails that file alone.
#ifndef IDEM_TOOL_BATCH_H
#define IDEM_TOOL_BATCH_H

#include "buffer.h"
#include "commands.h"

#include <stdatomic.h>

// What a file's process tells as it goes. It outlives a crash.
typedef struct job_board {
    atomic_size_t ticks_done, ticks;
    atomic_bool is_out_of_memory;
    char kind[16], digest[33]; // empty until they are known
} job_board;

typedef struct job {
    const char *path;
    bool has_crashed_before;
    job_board *board;
    buffer out; // for standard output
    failure problem;
} job;

typedef struct batch {
    const command_line *given;
    void *context;
    bool retries_crashes; // once

    // Runs in the file's process, where standard output leads to standard error.
    void (*treat)(const struct batch *work, job *file);

    // Writes `out` for a process that was lost, given its problem and "crashed" or "over_limit".
    void (*report_loss)(const struct batch *work, job *file, const char *verdict);
} batch;

// Prints what each file gave, in their order, and returns the highest exit status.
int batch_run(const batch *work);

#endif
