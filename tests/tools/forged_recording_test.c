// What `idem verify` says of a recording with one command altered and its checksums made good.
#include "replay/game_block.h"
#include "replay/tape.h"
#include "tools/run_tool.h"

TestSuite(forged_recording, .init = scratch_open, .fini = scratch_close);

Test(forged_recording, verify_exits_1_and_names_the_tick) {
    struct tape tape = {0};
    idem_world *world = bare_world(2, NULL);
    idem_body ball = add_body(world, IDEM_DYNAMIC, idem_ball(ONE), 0, 0);
    idem_recorder *recorder = start_recording(world, tape_def(&tape, 20, 60));
    run_ticks(world, 36);
    ASSERT_OK(idem_body2_set_velocity(world, ball, (idem_vec2){ONE, 0}));
    run_ticks(world, 14);
    end_recording(recorder);
    struct tape altered = alter_command(&tape, 36, sizeof ball + 4); // the speed along x, by a whole unit
    scratch_write("honest.idr", tape.data, tape.size);
    scratch_write("altered.idr", altered.data, altered.size);

    cr_assert_eq(RUN_TOOL("verify", "honest.idr")->status, 0);
    const tool_result *result = RUN_TOOL("verify", "altered.idr", "--json");
    cr_assert_eq(result->status, 1, "%s", result->err);
    cr_assert(strstr(result->err, "altered.idr") && strstr(result->err, "tick 37: the hash is"), "%s",
              result->err);
    const char *key = strstr(result->out, "\"first_bad_tick\":");
    cr_assert(key && strtol(key + strlen("\"first_bad_tick\":"), NULL, 10) == 37, "%s", result->out);

    tape_free(&altered);
    tape_free(&tape);
    idem_world_destroy(world);
}
