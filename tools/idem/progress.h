// A line of progress on standard error, if that is a terminal and the work takes a while.
#ifndef IDEM_TOOL_PROGRESS_H
#define IDEM_TOOL_PROGRESS_H

#include <stdbool.h>
#include <stdint.h>

typedef struct progress {
    const char *doing;
    uint64_t first, last; // ticks
    double started, next_showing;
    bool wanted, shown;
} progress;

progress progress_start(const char *doing, uint64_t first_tick, uint64_t last_tick);
void progress_show(progress *work, uint64_t tick);
void progress_end(progress *work); // wipes the line

// On a terminal: writes over the last line, and wipes it.
void progress_print(const char *line);
void progress_wipe(void);

double clock_seconds(void); // from some fixed time

#endif
