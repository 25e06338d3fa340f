// Times a scene in Idem and in its peers, and prints the comparison.
#ifndef IDEM_BENCH_RACE_H
#define IDEM_BENCH_RACE_H

#include "bench/engine.h"

// Prints the conditions, the peers that are missing and the table's heading.
void bench_print_heading(idem_lanes lanes, int runs, bool with_peers);

// Prints a row for each engine, with its best of `runs` runs.
void bench_race(const bench_scene *scene, idem_lanes lanes, int runs, bool with_peers);

#endif
