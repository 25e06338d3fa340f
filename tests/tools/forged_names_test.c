// The block of names comes with a snapshot, so anyone may have written it.
#include "idem/json_exact.h"
#include "idem/trace.h"

#include <criterion/criterion.h>

// A world of two bodies, whose block gives them these names.
static idem_world *world_with_names(const char *first, const char *second) {
    idem_world_def def = idem_world_def_2d();
    idem_body2_def body_def = idem_body2_def_of(IDEM_DYNAMIC);
    idem_world *world;
    cr_assert_eq(idem_world_create(&def, &world, NULL), IDEM_OK);
    buffer block = {0};
    for (int i = 0; i < 2; i++) {
        idem_body body = idem_body2_create(world, &body_def);
        const uint8_t head[17] = {NAME_BODY, body.index, 0, 0, 0, body.generation};
        buffer_append(&block, head, sizeof head);
        buffer_add(&block, i == 0 ? first : second);
        buffer_append(&block, "", 1);
    }
    idem_block made = idem_block_create(world, NAMES_BLOCK, block.size, NULL, 0);
    cr_assert_eq(idem_block_write(world, made, 0, block.bytes, block.size), IDEM_OK);
    buffer_free(&block);
    return world;
}

Test(forged_names, a_name_given_twice_is_traced_once) {
    idem_world *world = world_with_names("twin", "twin");
    name_book names = {0};
    failure problem = {0};
    buffer line = {0};
    cr_assert(names_load(&names, world, "state", &problem), "%s", problem.message);
    put_trace_line(&line, world, &names, &(buffer){0});
    json_t *parsed = exact_parse("trace", line.bytes, line.size, &problem); // which refuses a key given twice
    cr_assert(parsed, "%s", problem.message);
    cr_expect_eq(json_object_size(json_object_get(parsed, "bodies")), 1);
    json_decref(parsed);
    buffer_free(&line);
    names_free(&names);
    idem_world_destroy(world);
}

// Both would be written out as the replacement character.
Test(forged_names, names_that_are_not_utf8_are_refused) {
    idem_world *world = world_with_names("\xFE", "\xFF");
    name_book names = {0};
    failure problem = {0};
    cr_expect_not(names_load(&names, world, "state", &problem));
    cr_expect(strstr(problem.message, "is not a list of names"), "%s", problem.message);
    names_free(&names);
    idem_world_destroy(world);
}
