// Directions and seeded random points in double precision, for the references that 3D assets are tested
// against.
#ifndef TESTS_COLLISION3D_POINTS3_H
#define TESTS_COLLISION3D_POINTS3_H

#include "collision3d/collision3d.h"
#include "core/real3.h"
#include "idem/assets3.h"

#include <criterion/criterion.h>
#include <math.h>

#define RAW (1 / 4294967296.0)
#define HALF_TURN 3.14159265358979323846

static inline double norm(real3 a) {
    return sqrt(dot(a, a));
}

static inline real3 unit(real3 a) {
    return times(a, 1 / norm(a));
}

static inline real3 normal_through(real3 a, real3 b, real3 c) {
    return unit(cross(minus(b, a), minus(c, a)));
}

static inline double between(uint64_t *seed, double low, double high) {
    *seed = *seed * 6364136223846793005U + 1442695040888963407U;
    return low + (high - low) * (double)(*seed >> 11) / 9007199254740992.0;
}

static inline real3 any_point(uint64_t *seed, double within) {
    real3 point;
    point.x = between(seed, -within, within);
    point.y = between(seed, -within, within);
    point.z = between(seed, -within, within);
    return point;
}

static inline real3 any_direction(uint64_t *seed) {
    double y = between(seed, -1, 1), angle = between(seed, -HALF_TURN, HALF_TURN);
    return (real3){sqrt(1 - y * y) * cos(angle), y, sqrt(1 - y * y) * sin(angle)};
}

struct turn {
    real3 axis;
    double angle;
};

static inline struct turn any_turn(uint64_t *seed) {
    real3 axis = any_direction(seed);
    return (struct turn){axis, between(seed, -HALF_TURN, HALF_TURN)};
}

static inline real3 turned(struct turn turn, real3 v) {
    real3 across = plus(times(v, cos(turn.angle)), cross(turn.axis, v), sin(turn.angle));
    return plus(across, turn.axis, dot(turn.axis, v) * (1 - cos(turn.angle)));
}

static inline real3 box_corner(real3 half, int index) {
    return (real3){index & 1 ? half.x : -half.x, index & 2 ? half.y : -half.y, index & 4 ? half.z : -half.z};
}

static inline idem_asset *hull_around(const idem_vec3 *points, size_t count) {
    idem_asset *asset = NULL;
    idem_error error = {0};
    cr_assert_eq(idem_hull3_create(points, count, NULL, &asset, &error), IDEM_OK, "%s", error.message);
    return asset;
}

// Criterion's assertions are too slow for inner loops.
#define HOLDS(condition, ...) ((condition) ? (void)0 : fail_here(__FILE__, __LINE__, #condition, __VA_ARGS__))

static inline void fail_here(const char *file, int line, const char *condition, int round, double value) {
    cr_assert_fail("%s:%d: %s fails in round %d, with %.12g", file, line, condition, round, value);
}

#endif
