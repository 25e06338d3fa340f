// Choosing a manifold's points, and merging the manifolds of a compound's parts.
#include "core/manifold.h"

#include <criterion/criterion.h>
#include <math.h>

#define MM (FX_ONE / 1000)

static struct manifold_set empty_set(int dimensions) {
    return (struct manifold_set){.dimensions = dimensions, .margin = 20 * MM, .slop = 5 * MM};
}

static struct manifold_point point_at(int x, int z, idem_fx separation, uint32_t id) {
    return (struct manifold_point){{x * MM, 0, z * MM}, separation, id};
}

static struct manifold leaning(double angle, struct manifold_point point) {
    idem_vec3 normal = {llround(sin(angle) * 0x1p32), llround(cos(angle) * 0x1p32), 0};
    return (struct manifold){normal, point.id, 0, 1, {point}};
}

static uint32_t id_bits(const struct manifold_point *points, int count) {
    uint32_t bits = 0;
    for (int i = 0; i < count; i++) {
        bits |= 1U << points[i].id;
    }
    return bits;
}

static uint32_t reduce(int dimensions, struct manifold_point *points, int count) {
    struct manifold_set set = empty_set(dimensions);
    return id_bits(points, idm_manifold_reduce(&set, (idem_vec3){0, FX_ONE, 0}, points, count));
}

Test(manifold, a_grid_keeps_its_corners_at_any_size) {
    for (int step = 2; step <= 200000000; step *= 10) {
        struct manifold_point points[9];
        for (int i = 0; i < 9; i++) {
            points[i] = point_at(i % 3 * step, i / 3 * step, 0, (uint32_t)i);
        }
        cr_assert_eq(reduce(3, points, 9), 1U << 0 | 1U << 2 | 1U << 6 | 1U << 8);
    }
}

Test(manifold, the_deepest_point_stays) {
    for (int dimensions = 2; dimensions <= 3; dimensions++) {
        struct manifold_point points[9];
        for (int i = 0; i < 9; i++) {
            points[i] = point_at(i * 100, dimensions == 2 ? 0 : i % 3 * 100, i == 4 ? -MM : 0, (uint32_t)i);
        }
        cr_assert(reduce(dimensions, points, 9) & 1U << 4);
    }
}

Test(manifold, a_line_keeps_its_ends) {
    for (int dimensions = 2; dimensions <= 3; dimensions++) {
        struct manifold_point points[5];
        for (int i = 0; i < 5; i++) {
            points[i] = point_at((i + 2) % 5 * 100, 0, 0, (uint32_t)(i + 2) % 5);
        }
        cr_assert_eq(reduce(dimensions, points, 5), 1U << 0 | 1U << 4);
    }
}

Test(manifold, noise_does_not_change_the_choice) {
    static const int octagon[8][2] = {{500, 200},   {200, 500},   {-200, 500}, {-500, 200},
                                      {-500, -200}, {-200, -500}, {200, -500}, {500, -200}};
    uint32_t noise = 1;
    for (int tick = 0; tick < 200; tick++) {
        struct manifold_point points[8];
        for (int i = 0; i < 8; i++) {
            noise = noise * 1664525U + 1013904223U;
            points[i] = point_at(octagon[i][0], octagon[i][1], noise >> 13, (uint32_t)i);
            points[i].on_a.x += (noise >> 4) % 400000;
        }
        cr_assert_eq(reduce(3, points, 8), 0x55);
    }
}

Test(manifold, level_parts_merge_without_repeating_their_join) {
    struct manifold_set set = empty_set(2);
    idem_vec3 up = {0, FX_ONE, 0};
    idm_manifold_set_add(&set,
                         &(struct manifold){up, 7, 0, 2, {point_at(0, 0, -MM, 0), point_at(300, 0, -MM, 1)}});
    idm_manifold_set_add(
        &set, &(struct manifold){up, 8, 0, 2, {point_at(300, 0, -MM, 2), point_at(900, 0, -2 * MM, 3)}});
    cr_assert_eq(set.count, 1);
    cr_assert_eq(id_bits(set.manifolds[0].points, set.manifolds[0].point_count), 1U << 0 | 1U << 3);
    cr_assert_eq(set.manifolds[0].feature, 8);
}

Test(manifold, merged_points_are_measured_along_the_deeper_normal) {
    struct manifold_set set = empty_set(3);
    struct manifold shallow = leaning(0.007, point_at(0, 0, 20 * MM, 1));
    struct manifold deep = leaning(0, point_at(500, 0, -MM, 1));
    idm_manifold_set_add(&set, &shallow);
    idm_manifold_set_add(&set, &deep);
    const struct manifold *merged = &set.manifolds[0];
    cr_assert(set.count == 1 && merged->point_count == 2 && merged->normal.x == 0);
    cr_assert_eq(merged->points[0].separation, -MM);
    cr_assert_float_eq((double)merged->points[1].separation, (double)(20 * MM) * cos(0.007), 1);
    cr_assert_neq(merged->points[0].id, merged->points[1].id);
}

Test(manifold, a_crease_of_one_degree_stays) {
    struct manifold_set set = empty_set(2);
    for (int side = -1; side <= 1; side += 2) {
        struct manifold manifold = leaning(side * 0.00873, point_at(-side * 4, 0, 0, 0));
        idm_manifold_set_add(&set, &manifold);
    }
    cr_assert_eq(set.count, 2);
}

Test(manifold, a_full_set_keeps_the_deepest) {
    struct manifold_set set = empty_set(3);
    for (int i = 0; i < 31; i++) {
        int rank = i * 7 % 31;
        struct manifold manifold = leaning(i * 0.1, point_at(i, 0, rank * MM / 2, (uint32_t)rank));
        idm_manifold_set_add(&set, &manifold);
    }
    uint32_t kept = 0;
    for (int i = 0; i < set.count; i++) {
        kept |= id_bits(set.manifolds[i].points, 1);
    }
    cr_assert_eq(kept, (1U << MAX_MANIFOLDS) - 1);
}
