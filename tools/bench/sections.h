// The benchmark's sections beside the race. To add one, define its bench_section in a new file in this
// folder, and add a line to the list.
#ifndef IDEM_BENCH_SECTIONS_H
#define IDEM_BENCH_SECTIONS_H

#include "bench/engine.h"

#define BENCH_SECTIONS(SECTION) \
    SECTION(bench_on_ground) \
    SECTION(bench_casts) \
    SECTION(bench_rollback) \
    SECTION(bench_activity) \
    SECTION(bench_threads) \
    SECTION(bench_terrain) \
    SECTION(bench_characters) \
    SECTION(bench_traffic) \
    SECTION(bench_runs) \
    /* end of the list */

typedef struct bench_settings {
    int runs; // the best counts
    idem_lanes lanes;
    bool with_peers;
} bench_settings;

typedef struct bench_section {
    const char *name; // the word that selects it
    const char *help;
    void (*run)(const bench_settings *settings); // prints its own heading and table
} bench_section;

#define BENCH_DECLARE_SECTION(section) extern const bench_section section;
BENCH_SECTIONS(BENCH_DECLARE_SECTION)

#endif
