// The static hierarchy, against trying every item.
#include "../collision3d/points3.h"
#include "core/bvh.h"

#include <stdlib.h>

#define MAX_COUNT 400

struct crowd {
    struct bounds items[MAX_COUNT];
    struct box_cast cast;
    int visits[MAX_COUNT], total;
};

static struct bounds measure(const void *context, uint32_t item) {
    return ((const struct crowd *)context)->items[item];
}

static void count_visit(void *context, uint32_t item) {
    struct crowd *crowd = context;
    crowd->visits[item]++;
    crowd->total++;
}

static void *build(struct bvh *bvh, const struct crowd *crowd, uint32_t count) {
    void *memory = malloc(idm_bvh_size(count));
    idm_bvh_build(bvh, memory, count, measure, crowd);
    return memory;
}

static bool touches(const struct box_cast *cast, struct bounds item, double margin) {
    double first = 0, last = (double)cast->limit * RAW + (margin > 0 ? RAW : 0);
    for (int axis = 0; axis < 3; axis++) {
        double low = (double)vec3_at(vec3_sub(item.low, cast->bounds.high), axis) - margin;
        double high = (double)vec3_at(vec3_sub(item.high, cast->bounds.low), axis) + margin;
        double travel = (double)vec3_at(cast->translation, axis);
        if (travel != 0) {
            first = fmax(first, fmin(low / travel, high / travel));
            last = fmin(last, fmax(low / travel, high / travel));
        } else if (low > 0 || high < 0) {
            return false;
        }
    }
    return first <= last;
}

static idem_vec3 flattened(real3 v, bool is_flat) {
    return to_fixed((real3){v.x, v.y, is_flat ? 0 : v.z});
}

static struct bounds any_box(uint64_t *seed, real3 centre, double size, bool is_flat) {
    idem_vec3 a = flattened(plus(centre, any_point(seed, size), 1), is_flat);
    idem_vec3 b = flattened(plus(centre, any_point(seed, size), 1), is_flat);
    return (struct bounds){vec3_min(a, b), vec3_max(a, b)};
}

Test(bvh, visits_just_what_a_cast_touches) {
    uint64_t seed = 1;
    int total = 0;
    for (int round = 0; round < 60; round++) {
        static struct crowd crowd;
        uint32_t count = round < 5 ? round + 1 : MAX_COUNT;
        double size = pow(10, round % 11 - 3);
        bool is_flat = round % 2;
        for (uint32_t i = 0; i < count; i++) {
            double spread = round % 3 ? size : ldexp(size, -(int)(i % 64)); // lopsided, and many alike
            crowd.items[i] = any_box(&seed, any_point(&seed, spread), spread / 8, is_flat);
        }
        struct bvh bvh;
        void *memory = build(&bvh, &crowd, count);
        double margin = ldexp((double)vec3_largest(vec3_sub(bvh.bounds.high, bvh.bounds.low)), -10) + 256;
        for (int i = 0; i < 50; i++) {
            real3 travel = any_point(&seed, i % 5 == 0 ? 0 : i % 5 == 1 ? 2e9 : size);
            real3 start = plus(any_point(&seed, size), travel, -0.4);
            crowd.cast = (struct box_cast){any_box(&seed, start, i % 2 ? size / 4 : 0, is_flat),
                                           flattened(travel, is_flat), FX_ONE >> i % 3};
            idm_bvh_visit(&bvh, &crowd.cast, count_visit, &crowd);
            for (uint32_t item = 0; item < count; item++) {
                double blur = 1 + 1e-15 * norm(travel) / RAW; // of the reference
                HOLDS(crowd.visits[item] >= touches(&crowd.cast, crowd.items[item], -blur * (i % 5 == 1)),
                      round, i);
                HOLDS(crowd.visits[item] <= touches(&crowd.cast, crowd.items[item], margin + blur), round, i);
                crowd.visits[item] = 0;
            }
        }
        total = crowd.total;
        free(memory);
    }
    cr_assert_gt(total, 10000);
}

// Boxes of 1 cm lie in ever wider rings, out to 10 km.
Test(bvh, small_items_are_told_apart_however_far_the_others_lie) {
    uint64_t seed = 2;
    static struct crowd crowd;
    for (int i = 0; i < MAX_COUNT; i++) {
        double spread = i < MAX_COUNT - 40 ? 0.1 : pow(10, i % 5);
        crowd.items[i] = any_box(&seed, any_point(&seed, spread), 0.01, false);
    }
    struct bvh bvh;
    void *memory = build(&bvh, &crowd, MAX_COUNT);
    int touched = 0;
    for (int i = 0; i < 200; i++) {
        real3 travel = any_point(&seed, i % 2 * 0.3), start = plus(any_point(&seed, 0.1), travel, -0.5);
        crowd.cast = (struct box_cast){any_box(&seed, start, 0.02, false), to_fixed(travel), FX_ONE};
        idm_bvh_visit(&bvh, &crowd.cast, count_visit, &crowd);
        for (int item = 0; item < MAX_COUNT; item++) {
            touched += touches(&crowd.cast, crowd.items[item], 0);
            HOLDS(crowd.visits[item] >= touches(&crowd.cast, crowd.items[item], 0), i, item);
            crowd.visits[item] = 0;
        }
    }
    cr_assert(touched > 200 && crowd.total < 1.1 * touched, "%d for %d", crowd.total, touched);
    free(memory);
}

// Rounding must never lose a touch, so each cast meets its item in one corner alone.
Test(bvh, a_ray_through_the_very_corner_of_an_item_visits_it) {
    uint64_t seed = 3;
    static struct crowd crowd;
    for (int round = 0; round < 24; round++) {
        double size = pow(10, round % 12 - 5);
        for (int i = 0; i < MAX_COUNT; i++) {
            crowd.items[i] = any_box(&seed, any_point(&seed, size), size / (1 << round / 2), round % 5 == 0);
        }
        struct bvh bvh;
        void *memory = build(&bvh, &crowd, MAX_COUNT);
        for (int i = 0; i < MAX_COUNT; i++) {
            idem_vec3 low = crowd.items[i].low, high = crowd.items[i].high;
            idem_vec3 corner = {i & 1 ? low.x : high.x, i & 2 ? low.y : high.y, i & 4 ? low.z : high.z};
            idem_vec3 half = flattened(any_point(&seed, i % 3 ? size : 5e8), round % 5 == 0);
            idem_vec3 from = vec3_sub(corner, half);
            crowd.cast = (struct box_cast){{from, from}, vec3_add(half, half), i & 8 ? FX_ONE : FX_ONE / 2};
            crowd.visits[i] = 0;
            idm_bvh_visit(&bvh, &crowd.cast, count_visit, &crowd);
            HOLDS(crowd.visits[i] == 1, round, i);
        }
        free(memory);
    }
}

// Pairs in ever narrower gaps make a deep tree, with many nodes that are nearly empty.
Test(bvh, any_number_of_items_is_built_within_its_memory) {
    static struct crowd crowd;
    for (int i = 0; i < MAX_COUNT; i++) {
        idem_vec3 at = {i / 2 % 3 == 0, i / 2 % 3 == 1, i / 2 % 3 == 2};
        at = vec3_scale(at, INT64_C(1) << (62 - i / 6 % 30));
        crowd.items[i] = (struct bounds){at, at};
    }
    for (uint32_t count = 1; count <= MAX_COUNT; count++) {
        struct bvh bvh;
        void *memory = build(&bvh, &crowd, count);
        crowd.cast = (struct box_cast){bvh.bounds, VEC3_ZERO, FX_ONE};
        idm_bvh_visit(&bvh, &crowd.cast, count_visit, &crowd);
        for (uint32_t item = 0; item < MAX_COUNT; item++) {
            HOLDS(crowd.visits[item] == (item < count), (int)count, (int)item);
            crowd.visits[item] = 0;
        }
        free(memory);
    }
}

static void stop_at_item(void *context, uint32_t item) {
    struct crowd *crowd = context;
    count_visit(crowd, item);
    idem_fx distance = crowd->items[item].low.x - crowd->cast.bounds.low.x;
    crowd->cast.limit = fx_div(distance, crowd->cast.translation.x);
}

static void stop_at_once(void *context, uint32_t item) {
    count_visit(context, item);
    ((struct crowd *)context)->cast.limit = -1;
}

Test(bvh, the_nearest_comes_first_and_a_visitor_can_cut_the_cast_short) {
    for (int round = 0; round < 4; round++) {
        struct crowd crowd = {0};
        for (int i = 0; i < MAX_COUNT; i++) {
            int x = i * 7 % MAX_COUNT, sign = round % 2 ? -1 : 1;
            crowd.items[i] = (struct bounds){IDEM_VEC3(sign * x, -1, -1), IDEM_VEC3(sign * x, 1, 1)};
            idem_vec3 from = IDEM_VEC3(-sign, 0, 0);
            crowd.cast = (struct box_cast){{from, from}, IDEM_VEC3(sign * 1000, 0.5, 0), FX_ONE};
        }
        struct bvh bvh;
        void *memory = build(&bvh, &crowd, MAX_COUNT);
        idm_bvh_visit(&bvh, &crowd.cast, round < 2 ? stop_at_item : stop_at_once, &crowd);
        cr_assert(crowd.total == 1 && crowd.visits[0] == 1);
        free(memory);
    }
}
