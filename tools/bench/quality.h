// How well a scene was simulated, judged from poses alone so that every engine has the same judge.
#ifndef IDEM_BENCH_QUALITY_H
#define IDEM_BENCH_QUALITY_H

#include "bench/engine.h"

typedef struct bench_quality {
    double sink, drift; // of the last body from its start, down and sideways, in metres
    double overlap;     // the deepest of any two bodies that can meet
    size_t lost;        // bodies below the floor or outside the bin
} bench_quality;

bench_quality bench_judge(const bench_scene *scene, const bench_pose *poses);

// Between the two anchors of any joint, in metres.
double bench_widest_gap(const bench_scene *scene, const bench_pose *poses);

// A figure over several runs. It begins as zeros.
typedef struct bench_tally {
    double count, sum, squares, worst;
} bench_tally;

void bench_count(bench_tally *tally, double value);
double bench_mean(const bench_tally *tally);
double bench_standard_error(const bench_tally *tally); // of the mean, from two runs or more

#endif
