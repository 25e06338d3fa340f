// The checks that run on every target. They use the public API alone, so that they build wherever the library
// does. Each returns the program's exit status, or exits with it.
#ifndef IDEM_CROSS_CHECKS_H
#define IDEM_CROSS_CHECKS_H

#include "idem/recording.h"
#include "idem/state.h"

#ifdef IDEM_EMULATE_AVX512
#define LANES IDEM_LANES_SCALAR // ten times as fast as the emulated ones
#else
#define LANES IDEM_LANES_BEST
#endif

enum { PASSED = 0, FAILED = 1, NOT_TRIED = 2 };

// `lanes` is the name of a lane set, or "all".
int check_recordings(const char *lanes, int count, char **recordings);

int save_snapshots(const char *folder, int count, char **recordings);
int load_snapshots(const char *folder, int count, char **recordings);

int check_threads(void);

// A file's bytes, for the caller to free.
typedef struct contents {
    char *data;
    size_t size;
} contents;

contents read_file(const char *path);
void write_file(const char *path, const void *bytes, size_t size);

// Exits with FAILED unless the status is IDEM_OK.
void must(idem_status status, const char *what, const idem_error *error);

#endif
