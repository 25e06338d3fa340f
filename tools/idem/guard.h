// The limits that the command line sets, which hold for every file that the process reads.
#ifndef IDEM_TOOL_GUARD_H
#define IDEM_TOOL_GUARD_H

#include "failure.h"
#include "idem/limits.h"

enum { WATCH_MILLISECONDS = 10 }; // between looks at the time and the memory

// Reads the value of --max, such as "bodies=1000,cells=16777216".
bool read_limits(const char *text, idem_limits *most, failure *problem);

// Call it once, before any file is read.
void guard_files(const idem_limits *most);
idem_limits guarded_limits(void);

// For readers of cells, before they spend anything on them.
bool are_too_many_cells(uint64_t cells);

// From now on, ends the process with EXIT_OVER_LIMIT once it passes either. 0 is no limit.
bool guard_process(uint64_t seconds, uint64_t mebibytes, failure *problem);

// The most memory that the process has held.
uint64_t peak_kibibytes(void);

#endif
