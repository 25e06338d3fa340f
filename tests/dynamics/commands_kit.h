// What the tests of commands and limits share: a world with one ball, and a check on refusals.
#ifndef TESTS_DYNAMICS_COMMANDS_KIT_H
#define TESTS_DYNAMICS_COMMANDS_KIT_H

#include "property/twins.h"

#include <criterion/criterion.h>
#include <string.h>

#define ACCEPTS(call) cr_assert_eq(call, IDEM_OK, "%s", #call)

// Defines two tests, whose body has the dimension in `d`.
#define TestEachDimension(suite, name) \
    static void name(int d); \
    Test(suite, name##_2d) { \
        name(2); \
    } \
    Test(suite, name##_3d) { \
        name(3); \
    } \
    static void name(int d)

static inline idem_world_def world_def_for(int d) {
    return d == 2 ? idem_world_def_2d() : idem_world_def_3d();
}

static inline idem_world *world_from(idem_world_def def) {
    idem_world *world;
    ACCEPTS(idem_world_create(&def, &world, NULL));
    return world;
}

static inline idem_body add_body(idem_world *world, idem_body_type type, idem_vec3 position) {
    idem_body3_def def = idem_body3_def_of(type);
    def.position = position;
    return twin_create_body(idem_world_dimensions(world), world, &def);
}

static inline idem_shape add_shape(idem_world *world, idem_body body, idem_geometry geometry) {
    idem_shape3_def def = idem_shape3_def_of(geometry);
    return twin_create_shape(idem_world_dimensions(world), world, body, &def);
}

static inline idem_status status_of(const idem_world *world, uint32_t generation) {
    return generation != 0 ? IDEM_OK : idem_world_error(world)->status;
}

#define CREATE_BODY(d, world, def) status_of(world, twin_create_body(d, world, def).generation)
#define CREATE_SHAPE(d, world, body, def) status_of(world, twin_create_shape(d, world, body, def).generation)

static inline void expect_error(const idem_error *error, idem_status got, idem_status due, const char *words,
                                const char *call) {
    if (got != due || error->status != due || !strstr(error->message, words)) {
        cr_expect_fail("%s gave %s (\"%s\"), not %s with \"%s\"", call, idem_status_name(got), error->message,
                       idem_status_name(due), words);
    }
}

// The call is refused with these words in the error, and the world is as it was.
#define REFUSES_INTO(world, error, due, words, call) \
    do { \
        uint64_t before = idem_world_hash(world); \
        idem_status got = (call); \
        expect_error(error, got, due, words, #call); \
        cr_assert_eq(idem_world_hash(world), before, "%s changed the world", #call); \
    } while (0)
#define REFUSES(world, due, words, call) REFUSES_INTO(world, idem_world_error(world), due, words, call)

#endif
