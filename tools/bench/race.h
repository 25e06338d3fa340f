// Times a scene in Idem and in its peers, and prints the comparison.
#ifndef IDEM_BENCH_RACE_H
#define IDEM_BENCH_RACE_H

#include "bench/engine.h"

// Prints the conditions, the peers that are missing and the table's heading.
void bench_print_heading(idem_lanes lanes, int runs, bool with_peers);

// Prints a row for each engine, with its best of `runs` runs.
void bench_race(const bench_scene *scene, idem_lanes lanes, int runs, bool with_peers);

// The worst pair or joint of one run is much a matter of chance. This prints a row for each engine, with the
// mean of that over so many nudged starts, and the mean's standard error.
void bench_print_starts_heading(int starts);
void bench_race_starts(size_t scene_index, idem_lanes lanes, int starts, bool with_peers);

#endif
