// Random 2D shapes, each with a twin in double precision and plain ways to measure it.
#ifndef TESTS_COLLISION2D_FIGURES_H
#define TESTS_COLLISION2D_FIGURES_H

#include "collision2d/collision2d.h"
#include "core/manifold.h"
#include "core/real.h"
#include "idem/assets2.h"

#include <criterion/criterion.h>
#include <math.h>

#define HALF_TURN 3.14159265358979323846
#define SLOP 0.005
#define MARGIN 0.02

// Criterion reports every assertion that passes, which is too slow for millions.
#define VERIFY(condition, ...) \
    do { \
        if (!(condition)) { \
            cr_assert_fail(__VA_ARGS__); \
        } \
    } while (0)

#define VERIFY_NEAR(got, want, tolerance, trial) \
    VERIFY(fabs((got) - (want)) <= (tolerance), "trial %d: %s is %.12g, not %.12g", trial, #got, got, want)

typedef struct xy {
    double x, y;
} xy;

static inline idem_vec2 fixed2(double x, double y) {
    return (idem_vec2){fixed(x), fixed(y)};
}

static inline xy xy_of(idem_vec3 v) {
    return (xy){real(v.x), real(v.y)};
}

// a + b × factor
static inline xy xy_step(xy a, xy b, double factor) {
    return (xy){a.x + b.x * factor, a.y + b.y * factor};
}

static inline double xy_dot(xy a, xy b) {
    return a.x * b.x + a.y * b.y;
}

static inline xy xy_turn(xy a, double angle) {
    return (xy){a.x * cos(angle) - a.y * sin(angle), a.x * sin(angle) + a.y * cos(angle)};
}

#define FIGURE_CORNERS 16
#define FIGURE_KINDS 5
extern const int figure_kinds[FIGURE_KINDS]; // ball, capsule, box, hull and facet

// The points within `radius` of the convex hull of `corners`.
struct twin {
    int count;
    xy corners[FIGURE_CORNERS];
    double radius;
};

struct figure {
    struct geometry geometry;
    idem_vec3 ends[2];
    struct twin twin;
};

double figure_draw(uint64_t *seed, double low, double high);

// Sizes are up to `size` from the centre, and as often as not round numbers, so that sides line up.
void figure_random(struct figure *figure, int kind, double size, uint64_t *seed);
void figure_block(struct figure *figure, double half_x, double half_y, double radius);
void figure_hull(struct figure *figure, const idem_vec2 *points, int count);
void figure_free(struct figure *figure);

struct pose figure_pose(xy position, double angle);
struct manifold_set figure_collide(const struct geometry *a, const struct geometry *b, struct pose pose,
                                   double metre);
double figure_least_separation(const struct manifold_set *set); // infinite if it has no point

struct twin twin_at(const struct twin *twin, const struct pose *pose);
double twin_distance(const struct twin *a, const struct twin *b);
double twin_distance_to(const struct twin *twin, xy point);
double twin_gap_along(const struct twin *a, const struct twin *b, xy normal);

#endif
