// What the engines' adapters and the sections share.
#define _POSIX_C_SOURCE 200809L
#include "bench/engine.h"

#include <stdlib.h>
#include <time.h>

void bench_require(bool holds, const char *problem) {
    if (!holds) {
        fprintf(stderr, "bench: %s\n", problem);
        exit(EXIT_FAILURE);
    }
}

idem_error bench_error;

void bench_check(idem_status status) {
    bench_require(status == IDEM_OK, bench_error.message);
}

void bench_accept(const idem_world *world, idem_status status) {
    if (status != IDEM_OK) {
        bench_require(false, idem_world_error(world)->message);
    }
}

idem_checkpoint *bench_checkpoint(void) {
    idem_checkpoint *checkpoint = NULL;
    bench_require(idem_checkpoint_create(NULL, &checkpoint, NULL) == IDEM_OK, "out of memory");
    return checkpoint;
}

void *bench_allocate(size_t size) {
    void *memory = calloc(1, size);
    bench_require(memory != NULL, "out of memory");
    return memory;
}

double bench_now_us(void) {
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return (double)time.tv_sec * 1e6 + (double)time.tv_nsec / 1e3;
}

bench_pose bench_pose2(double x, double y, double cosine, double sine) {
    return (bench_pose){{x, y, 0}, {{cosine, sine, 0}, {-sine, cosine, 0}, {0, 0, 1}}};
}

bench_pose bench_pose3(bench_vec position, double x, double y, double z, double w) {
    double s = 2 / (x * x + y * y + z * z + w * w);
    return (bench_pose){position,
                        {{1 - s * (y * y + z * z), s * (x * y + z * w), s * (x * z - y * w)},
                         {s * (x * y - z * w), 1 - s * (x * x + z * z), s * (y * z + x * w)},
                         {s * (x * z + y * w), s * (y * z - x * w), 1 - s * (x * x + y * y)}}};
}

idem_vec3 bench_fixed(bench_vec v) {
    return (idem_vec3){idem_fx_from_double(v.x), idem_fx_from_double(v.y), idem_fx_from_double(v.z)};
}
