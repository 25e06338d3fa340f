// A small, busy world for the tests of state: balls and hulls that fall in a heap.
#ifndef TESTS_REPLAY_HEAP_WORLD_H
#define TESTS_REPLAY_HEAP_WORLD_H

#include "core/ledger.h"
#include "idem.h"

#include <string.h>

#define ONE IDEM_FX_ONE

static inline idem_body add_body(idem_world *world, idem_body_type type, idem_geometry geometry, idem_fx x,
                                 idem_fx y) {
    idem_body body;
    idem_shape shape;
    if (idem_world_dimensions(world) == 2) {
        idem_body2_def def = idem_body2_def_of(type);
        def.position = (idem_vec2){x, y};
        body = idem_body2_create(world, &def);
        idem_shape2_def shape_def = idem_shape2_def_of(geometry);
        shape = idem_shape2_create(world, body, &shape_def);
    } else {
        idem_body3_def def = idem_body3_def_of(type);
        def.position = (idem_vec3){x, y, x / 16};
        body = idem_body3_create(world, &def);
        idem_shape3_def shape_def = idem_shape3_def_of(geometry);
        shape = idem_shape3_create(world, body, &shape_def);
    }
    cr_assert(!idem_shape_is_null(shape), "%s", idem_world_error(world)->message);
    return body;
}

static inline idem_asset *wedge(uint32_t dimensions, idem_fx size, const idem_allocator *allocator) {
    const idem_vec2 flat[] = {{0, 0}, {size, 0}, {0, size}};
    const idem_vec3 solid[] = {{0, 0, 0}, {size, 0, 0}, {0, size, 0}, {0, 0, size}};
    idem_asset *hull = NULL;
    cr_assert_eq(dimensions == 2 ? idem_hull2_create(flat, 3, allocator, &hull, NULL)
                                 : idem_hull3_create(solid, 4, allocator, &hull, NULL),
                 IDEM_OK);
    return hull;
}

static inline void run_ticks(idem_world *world, int ticks) {
    for (int tick = 0; tick < ticks; tick++) {
        cr_assert_eq(idem_world_step(world), IDEM_OK, "%s", idem_world_error(world)->message);
    }
}

static inline idem_world *bare_world(uint32_t dimensions, struct ledger *ledger) {
    idem_world_def def = dimensions == 2 ? idem_world_def_2d() : idem_world_def_3d();
    if (ledger) {
        def.allocator = ledger_allocator(ledger);
    }
    idem_world *world;
    cr_assert_eq(idem_world_create(&def, &world, NULL), IDEM_OK);
    return world;
}

// Twenty ticks in, with contacts and a free slot. The ledger may be null.
static inline idem_world *heap_world(uint32_t dimensions, int bodies, struct ledger *ledger) {
    idem_world *world = bare_world(dimensions, ledger);
    idem_vec3 slab = {50 * ONE, ONE, dimensions == 3 ? 50 * ONE : 0};
    add_body(world, IDEM_STATIC, idem_box3(slab), 0, -ONE);
    idem_body gap = add_body(world, IDEM_DYNAMIC, idem_ball(ONE), 0, 100 * ONE);
    for (int i = 0; i < bodies; i++) {
        idem_asset *hull = wedge(dimensions, ONE / 2 + i % 4 * (ONE / 16), NULL);
        add_body(world, IDEM_DYNAMIC, i % 2 ? idem_asset_geometry(hull) : idem_ball(ONE / 2),
                 i % 4 * ONE + i / 4 * (ONE / 8), ONE / 2 + i / 4 * (ONE + ONE / 8));
        idem_asset_release(hull);
    }
    cr_assert_eq(idem_body_destroy(world, gap), IDEM_OK);
    run_ticks(world, 20);
    return world;
}

// Steps a world that needs more memory to do so, and gives it none.
static inline void make_fail(idem_world *world, struct ledger *ledger) {
    for (int i = 0; i < 40; i++) {
        add_body(world, IDEM_DYNAMIC, idem_ball(ONE), 20 * ONE + i * (ONE / 64), 5 * ONE);
    }
    ledger_fail(ledger, 1);
    cr_assert_eq(idem_world_step(world), IDEM_OUT_OF_MEMORY);
    cr_assert_eq(idem_world_step(world), IDEM_WORLD_FAILED);
}

static inline void assert_says(const idem_error *error, const char *words) {
    cr_assert(strstr(error->message, words), "\"%s\" lacks \"%s\"", error->message, words);
}

#endif
