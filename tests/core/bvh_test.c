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
                HOLDS(crowd.visits[item] <= touches(&crowd.cast, crowd.items[item], 64 + 72 * size + blur),
                      round, i);
                crowd.visits[item] = 0;
            }
        }
        total = crowd.total;
        free(memory);
    }
    cr_assert_gt(total, 10000);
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
