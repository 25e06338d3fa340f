// Separations and manifolds of every pair of convex kinds, in both orders, against the reference.
#include "contact_reference.h"

#include <stdio.h>

#ifndef ROUNDS
#define ROUNDS 3
#endif

static const int kinds[] = {IDEM_BALL, IDEM_CAPSULE, IDEM_BOX, IDEM_CYLINDER, IDEM_HULL, GEOMETRY_FACET};

// Units a metre, and the greatest half sizes of the two shapes in metres.
struct scale {
    double unit, size_a, size_b;
};

enum turning { ANYHOW, PARALLEL, SQUARE, NEARLY_SQUARE, TURNINGS };
enum placing { COINCIDENT, SCATTERED, TOUCHING, RESTING, HOVERING, PLACINGS };

struct trial {
    struct geometry a, b;
    idem_vec3 corners[3];
    struct pose pose;
    struct solid solid_a, solid_b;
    double unit, slop;
    double rounding; // what the last bits of a rotation are worth across the pair
    double distance; // by the reference
    char name[96];
};

static struct geometry random_geometry(int kind, double size, bool plain, idem_vec3 corners[3],
                                       uint64_t *seed) {
    real3 half = plain ? (real3){size, size, size} : any_within(seed, size / 4, size);
    switch (kind) {
    case IDEM_BALL:
        return ball_of(between(seed, 0, 1) < 0.25 ? 0 : half.x);
    case IDEM_BOX:
        return box_of(half);
    case IDEM_HULL:
        return hull_like(half, plain ? 0 : 0.7, seed);
    case GEOMETRY_FACET:
        for (int i = 0; i < 3; i++) {
            corners[i] = to_fixed(plain ? (real3){size * (i - 1), 0, i == 1 ? size : -size}
                                        : any_within(seed, -size, size));
        }
        return (struct geometry){.kind = kind, .corners = corners};
    default:
        return rod_of(kind, half.x, half.y);
    }
}

static idem_quat random_turn(enum turning turning, uint64_t *seed) {
    real3 axis = any_within(seed, -1, 1);
    if (turning == ANYHOW || turning == PARALLEL) {
        return turn_about(axis, turning == ANYHOW ? between(seed, 0, 6.3) : 0);
    }
    int quarters = (int)between(seed, 0, 12);
    idem_quat square = turn_about((real3){quarters % 3 == 0, quarters % 3 == 1, quarters % 3 == 2},
                                  acos(0) * (quarters % 4));
    return turning == SQUARE
               ? square
               : idem_quat_normalize(quat_mul(turn_about(axis, exp2(between(seed, -30, -3))), square));
}

static void place(struct trial *trial, enum placing placing, idem_quat turn, double size, uint64_t *seed) {
    real3 position = placing == COINCIDENT ? (real3){0, 0, 0} : any_within(seed, -1.5 * size, 1.5 * size);
    if (between(seed, 0, 1) < 0.3) {
        position.x = position.z = 0;
    }
    trial->pose = pose_at((real3){0, 0, 0}, QUAT_IDENTITY);
    trial->solid_a = solid_of(&trial->a, &trial->pose);
    for (int pass = placing >= TOUCHING ? 0 : 1; pass < 2; pass++) {
        trial->pose = pose_at(position, turn);
        trial->solid_b = solid_of(&trial->b, &trial->pose);
        struct best_gap best = reference_gap(&trial->solid_a, &trial->solid_b);
        double wanted = trial->slop * between(seed, 0, 1) *
                        (placing == RESTING    ? -1
                         : placing == HOVERING ? 6
                                               : 0);
        position = plus(position, best.normal, wanted - best.gap);
        trial->distance = best.gap;
    }
}

typedef void trial_check(const struct trial *trial);

static void run_pair(int kind_a, int kind_b, struct scale scale, trial_check *check) {
    double size_a = scale.size_a * scale.unit;
    double size_b = scale.size_b * scale.unit;
    for (int index = 0; index < ROUNDS * TURNINGS * PLACINGS; index++) {
        uint64_t seed =
            (uint64_t)(index * 256 + kind_a * 16 + kind_b) * 0x9E3779B97F4A7C15U + (uint64_t)fixed(size_a);
        struct trial trial = {.unit = scale.unit, .slop = 0.005 * scale.unit};
        trial.rounding = RAW * (16 + 8 * (size_a + size_b));
        bool plain = index / (TURNINGS * PLACINGS) % 3 == 0;
        trial.a = random_geometry(kind_a, size_a, plain, trial.corners, &seed);
        trial.b = random_geometry(kind_b, size_b, plain, trial.corners, &seed);
        place(&trial, index / TURNINGS % PLACINGS, random_turn(index % TURNINGS, &seed), fmax(size_a, size_b),
              &seed);
        snprintf(trial.name, sizeof trial.name, "kinds %d and %d, sizes %g and %g, unit %g, case %d", kind_a,
                 kind_b, scale.size_a, scale.size_b, scale.unit, index);
        check(&trial);
        idem_asset_release(trial.a.asset);
        idem_asset_release(trial.b.asset);
    }
}

static void run_all(const struct scale *scales, size_t scale_count, size_t kind_count, trial_check *check) {
    for (size_t s = 0; s < scale_count; s++) {
        for (size_t i = 0; i < kind_count * kind_count; i++) {
            int kind_a = kinds[i / kind_count];
            int kind_b = kinds[i % kind_count];
            if (kind_a != GEOMETRY_FACET || kind_b != GEOMETRY_FACET) {
                run_pair(kind_a, kind_b, scales[s], check);
            }
        }
    }
}

// Criterion's own assertions are slow even when they pass.
#define AT_MOST(trial, value, limit) \
    do { \
        double found = (value); \
        if (!(found <= (limit))) { \
            cr_expect_fail("%s: %s is %g slops, over %g; the distance is %g", (trial)->name, #value, \
                           found / (trial)->slop, (limit) / (trial)->slop, \
                           (trial)->distance / (trial)->slop); \
        } \
    } while (0)

static void check_separation(const struct trial *trial) {
    struct separation result = idm_separation3(&trial->a, &trial->b, &trial->pose, fixed(trial->slop));
    double distance = real(result.distance);
    real3 normal = to_real(result.normal);
    real3 point = to_real(result.point);
    double tolerance = trial->slop / 1000 + trial->rounding;
    AT_MOST(trial, fabs(norm(normal) - 1), 8 * RAW);
    AT_MOST(trial, distance - gap_along(&trial->solid_a, &trial->solid_b, normal), trial->rounding);
    AT_MOST(trial, trial->distance - distance, tolerance);
    AT_MOST(trial, fabs(distance_to(&trial->solid_a, point)), tolerance);
    AT_MOST(trial, fabs(distance_to(&trial->solid_b, plus(point, normal, distance))), tolerance);
}

static void check_manifold(const struct trial *trial) {
    struct manifold_set set = collide(&trial->a, &trial->b, trial->pose, trial->unit);
    double distance = real(idm_separation3(&trial->a, &trial->b, &trial->pose, set.slop).distance);
    double tolerance = trial->slop / 4;
    if (set.count == 0) {
        AT_MOST(trial, real(set.clearance), fmax(distance, 0) + trial->slop / 1000 + trial->rounding);
        // Square boxes that meet only along an edge have no manifold.
        bool boxes = trial->a.kind == IDEM_BOX && trial->b.kind == IDEM_BOX;
        real3 offset = to_real(trial->pose.position);
        int clear_axes = 0;
        for (int axis = 0; axis < 3 && boxes; axis++) {
            real3 along = {copysign(axis == 0, offset.x), copysign(axis == 1, offset.y),
                           copysign(axis == 2, offset.z)};
            clear_axes += gap_along(&trial->solid_a, &trial->solid_b, along) > -tolerance;
        }
        AT_MOST(trial, clear_axes >= 2 ? 0 : real(set.margin) - distance, tolerance);
        return;
    }
    const struct manifold *manifold = &set.manifolds[0];
    real3 normal = to_real(manifold->normal);
    double gap = gap_along(&trial->solid_a, &trial->solid_b, normal);
    if (set.count != 1 || manifold->point_count < 1 || manifold->point_count > 4 || !ids_differ(manifold)) {
        cr_assert_fail("%s: a malformed manifold", trial->name);
    }
    AT_MOST(trial, fabs(norm(normal) - 1), 16 * RAW);
    AT_MOST(trial, fabs(least_of(&set) - distance), tolerance);
    AT_MOST(trial, distance - gap, tolerance);
    AT_MOST(trial, distance > trial->slop / 32 ? -gap : 0, trial->slop / 1000 + trial->rounding);
    for (int i = 0; i < manifold->point_count; i++) {
        real3 on_a = to_real(manifold->points[i].on_a);
        double separation = real(manifold->points[i].separation);
        double astray = tolerance + fabs(separation) / 8;
        AT_MOST(trial, separation, real(set.margin));
        AT_MOST(trial, distance_to(&trial->solid_a, on_a), astray);
        AT_MOST(trial, distance_to(&trial->solid_b, plus(on_a, normal, separation)), astray);
    }
}

static const struct scale everyday[] = {{1, 0.5, 0.5}, {1, 3, 0.2}};
static const struct scale tiny[] = {{1.0 / 64, 0.02, 0.02}};
static const struct scale huge[] = {{1024, 125, 125}};
static const struct scale uneven[] = {{1.0 / 64, 10000, 0.02}, {1024, 0.02, 10000}};

Test(convex_pairs, separations_of_everyday_shapes) {
    run_all(everyday, COUNT_OF(everyday), COUNT_OF(kinds), check_separation);
}

// Their squared tolerances and their determinants are far below one raw unit.
Test(convex_pairs, separations_where_small_squares_and_determinants_would_vanish) {
    run_all(tiny, COUNT_OF(tiny), COUNT_OF(kinds), check_separation);
}

Test(convex_pairs, separations_where_large_squares_would_wrap) {
    run_all(huge, COUNT_OF(huge), COUNT_OF(kinds), check_separation);
}

Test(convex_pairs, separations_of_a_centimetre_from_twenty_kilometres) {
    run_all(uneven, COUNT_OF(uneven), COUNT_OF(kinds), check_separation);
}

// Facets are one-sided here, and are tested with the other surfaces.
Test(convex_pairs, manifolds_of_everyday_shapes) {
    run_all(everyday, COUNT_OF(everyday), COUNT_OF(kinds) - 1, check_manifold);
}

Test(convex_pairs, manifolds_at_the_ends_of_the_range) {
    run_all(tiny, COUNT_OF(tiny), COUNT_OF(kinds) - 1, check_manifold);
    run_all(huge, COUNT_OF(huge), COUNT_OF(kinds) - 1, check_manifold);
    run_all(uneven, COUNT_OF(uneven), COUNT_OF(kinds) - 1, check_manifold);
}
