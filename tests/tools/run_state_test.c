// Hashes, snapshots, rollback and recordings, through the tool.
#include "scene_kit.h"

#include "idem.h"
#include "idem/names.h"
#include "idem/sync_test.h"

#include <string.h>

KIT_SUITE(tool_state);

Test(tool_state, options_change_no_result) {
    IN_BOTH_DIMENSIONS(d) {
        kit_eventful(d);
        const char *plain = KIT_HASH("run", "scene.json", "--trace", "plain");
        json_t *scalar = KIT_SUMMARY("run", "scene.json", "--lanes=scalar", "--threads", "5");
        cr_expect_str_eq(kit_string(scalar, "hash"), plain);
        cr_expect_str_eq(kit_string(scalar, "lanes"), "scalar");
        cr_expect_eq(kit_number(scalar, "threads"), 5);

        json_t *rolled =
            KIT_SUMMARY("run", "scene.json", "--sync-test", "4", "--record", "r", "--trace", "rolled");
        cr_expect_str_eq(kit_string(rolled, "hash"), plain);
        cr_expect_eq(kit_number(rolled, "resimulated_ticks"), 1 + 2 + 3 + 57 * 4);
        cr_expect(scratch_are_equal("plain", "rolled"));
        cr_expect_str_eq(kit_string(kit_lines(scratch_read("plain", NULL)), "60.hash"), plain);

        json_t *verified = KIT_SUMMARY("verify", "r");
        cr_expect(json_is_true(kit_at(verified, "ok")) && kit_number(verified, "ticks") == 60);
        cr_expect_str_eq(kit_string(verified, "hash"), plain);
        cr_expect_eq(kit_number(KIT_SUMMARY("info", "r"), "abandoned_ticks"), 0);
    }
}

Test(tool_state, the_hash_covers_settings_and_materials_but_not_queries) {
#define ONE_BODY(body, shape) "'ticks':1,'bodies':[{" body "'shapes':[{" shape "'type':'ball','radius':1}]}]"
    static const char *const scenes[] = {ONE_BODY("", ""),
                                         ONE_BODY("", "") ",'gravity':<0,-9,0>",
                                         ONE_BODY("", "") ",'substeps':5",
                                         ONE_BODY("", "") ",'seed':1",
                                         ONE_BODY("", "'friction':0.61,"),
                                         ONE_BODY("", "'density':2,"),
                                         ONE_BODY("'position':<1e-9,0,0>,", ""),
                                         ONE_BODY("'angular_damping':1,", "")};
    IN_BOTH_DIMENSIONS(d) {
        const char *hashes[LENGTH_OF(scenes)];
        for (size_t i = 0; i < LENGTH_OF(scenes); i++) {
            kit_scene("a.json", d, scenes[i]);
            hashes[i] = KIT_HASH("run", "a.json");
            for (size_t k = 0; k < i; k++)
                cr_expect_str_neq(hashes[i], hashes[k], "%s", scenes[i]);
        }
        kit_scene("a.json", d,
                  ONE_BODY("", "") ",'actions':[{'tick':0,'do':'ray','from':<0,9,0>,'to':<0,0,0>}]");
        cr_expect_str_eq(KIT_HASH("run", "a.json"), hashes[0]);
    }
}

Test(tool_state, a_snapshot_resumes_exactly_with_its_names) {
    IN_BOTH_DIMENSIONS(d) {
        kit_eventful(d);
        KIT_SUCCEED("run", "scene.json", "--trace", "whole");
        json_t *whole = kit_lines(scratch_read("whole", NULL));
        const char *saved = KIT_HASH("run", "scene.json", "--ticks", "46", "--save", "a");
        cr_expect_str_eq(KIT_HASH("run", "a", "--save", "b"), saved);
        cr_expect(scratch_are_equal("a", "b"));
        json_t *resumed =
            KIT_SUMMARY("run", "a", "--ticks", "14", "--trace", "rest", "--record", "r", "--sync-test", "3");
        cr_expect_eq(kit_number(resumed, "ticks"), 60);
        cr_expect(json_equal(kit_at(kit_lines(scratch_read("rest", NULL)), "14"), kit_at(whole, "60")));
        cr_expect_eq(kit_number(KIT_SUMMARY("verify", "r"), "ticks"), 14);
    }
}

Test(tool_state, damage_is_noticed) {
    kit_eventful(2);
    KIT_SUCCEED("run", "scene.json", "--record", "r", "--save", "s");
    for (int is_recording = 0; is_recording < 2; is_recording++) {
        size_t size = 0;
        char *bytes = scratch_read(is_recording ? "r" : "s", &size);
        const char *command = is_recording ? "verify" : "run";
        const size_t places[] = {0, 3, 12, 31, 32, size / 4, size / 2, size - 9, size - 1};
        for (size_t i = 0; i < LENGTH_OF(places); i++) {
            scratch_write("cut", bytes, places[i]);
            kit_failed(RUN_TOOL(command, "cut"), 2, "cut");
            bytes[places[i]] ^= 4;
            scratch_write("flipped", bytes, size);
            bytes[places[i]] ^= 4;
            kit_failed(RUN_TOOL(command, "flipped"), 2, "flipped");
        }
    }
}

Test(tool_state, a_foreign_block_of_names_is_refused) {
    idem_world_def def = idem_world_def_2d();
    idem_world *world = NULL;
    idem_bytes snapshot = {0};
    cr_assert_eq(idem_world_create(&def, &world, NULL), IDEM_OK);
    idem_block_create(world, NAMES_BLOCK, 20, NULL, 0);
    cr_assert_eq(idem_world_save(world, &snapshot, NULL), IDEM_OK);
    scratch_write("s", snapshot.data, snapshot.size);
    kit_failed(RUN_TOOL("run", "s", "--trace", "t"), 2, "is not a list of names");
    idem_bytes_free(&snapshot);
    idem_world_destroy(world);
}

// A game with a fault: it counts its pushes outside the world, so the count does not roll back.
typedef struct faulty_game {
    idem_world *world;
    idem_body body;
    int pushes;
    bool only_in_results;
} faulty_game;

static bool faulty_tick(void *context, buffer *results, failure *problem) {
    (void)problem;
    faulty_game *game = context;
    if (idem_world_tick(game->world) == 5 && game->only_in_results)
        put_whole(results, NULL, ++game->pushes);
    else if (idem_world_tick(game->world) == 5)
        idem_body_set_gravity_scale(game->world, game->body, ++game->pushes * IDEM_FX_ONE);
    return idem_world_step(game->world) == IDEM_OK;
}

Test(tool_state, the_sync_test_names_the_tick_and_the_field) {
    for (int only_in_results = 0; only_in_results < 2; only_in_results++) {
        faulty_game game = {.only_in_results = only_in_results};
        idem_world_def def = idem_world_def_2d();
        cr_assert_eq(idem_world_create(&def, &game.world, NULL), IDEM_OK);
        idem_body2_def body = idem_body2_def_of(IDEM_STATIC);
        game.body = idem_body2_create(game.world, &body);
        sync_test test = {game.world, "game", 3, faulty_tick, .context = &game};
        failure problem = {0};
        buffer results = {0};
        bool same = sync_test_start(&test, &problem);
        for (int tick = 0; same && tick < 10; tick++) {
            buffer_clear(&results);
            same = faulty_tick(&game, &results, &problem) && sync_test_check(&test, &results, &problem);
        }
        cr_expect_eq(problem.exit_status, 1);
        cr_expect(strstr(problem.message, "diverged at tick 6, after a rollback to tick 3") &&
                      strstr(problem.message,
                             only_in_results ? "results: 1 against 2" : "gravity_scale: 1 against 2"),
                  "%s", problem.message);
        buffer_free(&results);
        sync_test_free(&test);
        idem_world_destroy(game.world);
    }
}
