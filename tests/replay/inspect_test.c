// Walking a world, and comparing two.
#include "replay/game_block.h"

#include "dynamics/world.h"

#include <stdio.h>

static idem_world *a, *b;

static void set_up(void) {
    a = game_world(2, 4, NULL);
    ASSERT_OK(idem_world_fork(a, &b, NULL));
}

static void tear_down(void) {
    idem_world_destroy(a);
    idem_world_destroy(b);
}

TestSuite(inspection, .init = set_up, .fini = tear_down);

static size_t count_differences(void) {
    size_t count = 0;
    ASSERT_OK(idem_world_diff(a, b, NULL, 0, &count, NULL));
    return count;
}

static idem_difference find_difference(const char *path) {
    static idem_difference differences[512];
    size_t count = 0;
    ASSERT_OK(idem_world_diff(a, b, differences, 512, &count, NULL));
    cr_assert_eq(count, count_differences());
    for (size_t i = 0; i < count && i < 512; i++) {
        if (strcmp(differences[i].path, path) == 0) {
            return differences[i];
        }
    }
    cr_assert_fail("%s is not among %zu differences, from %s", path, count, differences[0].path);
    return differences[0];
}

static void assert_differs(const char *path, const char *in_a, const char *in_b) {
    idem_difference difference = find_difference(path);
    cr_assert_str_eq(difference.a.text, in_a);
    cr_assert_str_eq(difference.b.text, in_b);
}

Test(inspection, a_diff_names_the_body_the_field_and_both_values) {
    cr_assert_eq(count_differences(), 0);
    idem_body bodies[8];
    size_t count;
    ASSERT_OK(idem_world_bodies(a, bodies, 8, &count, NULL));
    cr_assert_eq(bodies[2].index, 3);
    ASSERT_OK(idem_body2_set_velocity(a, bodies[2], (idem_vec2){3 * ONE / 2, 0}));
    ASSERT_OK(idem_body2_set_velocity(b, bodies[2], (idem_vec2){-2 * ONE, 0}));
    cr_assert_eq(count_differences(), 1);
    assert_differs("bodies[3].velocity.x", "1.5", "-2");
    cr_assert_eq(find_difference("bodies[3].velocity.x").b.integer, -2 * ONE);

    ASSERT_OK(idem_body_destroy(b, bodies[2]));
    assert_differs("bodies[3]", "present", "none");
}

static void assert_is_of(const char *table, uint32_t index, const char *member, idem_body body) {
    char path[64];
    snprintf(path, sizeof path, "%s[%u]%s", table, (unsigned)index, member);
    cr_assert(idem_body_equal(find_difference(path).body, body), "%s", path);
}

Test(inspection, a_difference_has_the_body_of_its_object) {
    idem_body bodies[8];
    idem_shape shape;
    size_t count;
    ASSERT_OK(idem_world_bodies(a, bodies, 8, &count, NULL));
    ASSERT_OK(idem_body_shapes(a, bodies[1], &shape, 1, &count, NULL));
    ASSERT_OK(idem_shape_set_owner(b, shape, 77));
    assert_is_of("shapes", shape.index, ".owner", bodies[1]);

    idem_joint2_def hinge = idem_joint2_def_of(IDEM_JOINT_HINGE, IDEM_NULL(idem_body), bodies[1]);
    assert_is_of("joints", idem_joint2_create(b, &hinge).index, "", bodies[1]);

    ASSERT_OK(idem_body_destroy(a, bodies[2]));
    assert_is_of("bodies", bodies[2].index, "", bodies[2]);

    open_game(b)->round = 5;
    close_game(b);
    cr_assert(idem_body_is_null(find_difference("blocks.game.round").body));
}

Test(inspection, a_diff_names_the_fields_of_blocks) {
    struct game *game = open_game(b);
    game->round = UINT64_MAX;
    game->players[1].score = -300;
    game->players[2].aim.y = ONE / 4;
    game->players[2].items[1] = 65535;
    game->notes[3] = 9;
    close_game(b);
    cr_assert_eq(count_differences(), 5);
    assert_differs("blocks.game.round", "0", "18446744073709551615");
    assert_differs("blocks.game.players[1].score", "0", "-300");
    assert_differs("blocks.game.players[2].aim.y", "0", "0.25");
    assert_differs("blocks.game.players[2].items[1]", "0", "65535");
    assert_differs("blocks.game.bytes[83]", "0", "9");

    ASSERT_OK(idem_block_resize(a, idem_block_find(a, "game"), 100));
    assert_differs("blocks.game.size", "100", "88");
    idem_block_create(b, "extra", 1, NULL, 0);
    assert_differs("blocks[1]", "none", "extra");
    idem_block_create(a, "extra", 1, &(idem_block_field){.name = "flag", .type = IDEM_TYPE_U8}, 1);
    assert_differs("blocks.extra.description", "flag", "none");
}

static void add_wedge(idem_world *world, idem_fx size) {
    idem_asset *hull = wedge(2, size, NULL);
    add_body(world, IDEM_STATIC, idem_asset_geometry(hull), 0, 50 * ONE);
    idem_asset_release(hull);
}

Test(inspection, a_diff_looks_into_assets) {
    add_wedge(a, 2 * ONE);
    add_wedge(b, 3 * ONE);
    idem_difference differences[64];
    size_t count;
    ASSERT_OK(idem_world_diff(a, b, differences, 64, &count, NULL));
    cr_assert(count > 0 && count <= 64);
    const idem_difference *last = &differences[count - 1];
    cr_assert(strstr(last->path, "assets[2].bytes["), "%s", last->path);
    cr_assert(last->a.natural == 2 && last->b.natural == 3);
}

Test(inspection, no_byte_of_a_record_escapes_a_diff) {
    size_t tried = 0;
    for (uint32_t id = TABLE_SETTINGS; id < 56; id++) {
        struct table *table = &b->store.tables[id];
        for (uint32_t offset = 0; table->count > 0 && offset < table->record_size; offset++) {
            unsigned char *byte = (unsigned char *)table_write(table, table->count - 1) + offset;
            *byte ^= 0x40;
            cr_assert_gt(count_differences(), 0, "byte %u of table %u", offset, id);
            *byte ^= 0x40;
            tried++;
        }
    }
    cr_assert_gt(tried, 500);
}

Test(inspection, worlds_of_different_dimensions_compare) {
    idem_world_destroy(b);
    b = game_world(3, 4, NULL);
    assert_differs("settings[0].dimensions", "2", "3");
    assert_differs("bodies[0].angle", "0", "none");
}

struct transcript {
    char text[100000];
    size_t size;
    int depth, calls_left;
};

static bool note(struct transcript *transcript, const char *name, const char *text) {
    transcript->size +=
        snprintf(transcript->text + transcript->size, sizeof transcript->text - transcript->size, "%s%s%s ",
                 name ? name : "", name ? ":" : "", text);
    return transcript->size < sizeof transcript->text && --transcript->calls_left != 0;
}

static bool on_begin(void *context, const char *name, bool is_list) {
    ((struct transcript *)context)->depth++;
    return note(context, name, is_list ? "[" : "{");
}

static bool on_end(void *context, bool is_list) {
    ((struct transcript *)context)->depth--;
    return note(context, NULL, is_list ? "]" : "}");
}

static bool on_value(void *context, const char *name, const idem_value *value) {
    return note(context, name, value->text);
}

Test(inspection, a_walk_shows_live_records_assets_and_blocks) {
    static struct transcript transcript;
    add_score(a, 0, -4);
    ASSERT_OK(idem_world_visit(a, &(idem_visitor){on_begin, on_end, on_value, &transcript}, NULL));
    cr_assert_eq(transcript.depth, 0);
    const char *const parts[] = {
        "gravity:{ x:0 y:-10 z:0 }",
        "tick:20 ",
        "bodies:[ { index:0 ",
        "position:{ x:0 y:-1 }",
        "} { index:2 ",
        "asset:none",
        "assets:[ { index:0 type:",
        "name:game size:88 fields:{ round:0 players:[ { aim:{ x:0 y:0 } score:-4 items:[ 0 0 ] }",
        "bytes:[ 000000000000000000000000000000000000000000000000fcffffff00000000 "};
    const char *at = transcript.text;
    for (size_t i = 0; at && i < sizeof parts / sizeof parts[0]; i++) {
        at = strstr(at, parts[i]);
        cr_assert(at, "no %s", parts[i]);
    }
    const char *bodies = strstr(transcript.text, "bodies:[");
    cr_assert(bodies && strstr(bodies, "{ index:1 ") > strstr(bodies, "shapes:["), "the free slot is shown");
}

Test(inspection, a_callback_can_end_the_walk) {
    static struct transcript transcript = {.calls_left = 30};
    cr_assert_eq(idem_world_visit(a, &(idem_visitor){on_begin, on_end, on_value, &transcript}, NULL),
                 IDEM_IO);
    cr_assert_eq(transcript.calls_left, 0);
    cr_assert_eq(idem_world_visit(a, &(idem_visitor){0}, NULL), IDEM_INVALID);
    cr_assert_eq(idem_world_diff(a, b, NULL, 1, &transcript.size, NULL), IDEM_INVALID);
}
