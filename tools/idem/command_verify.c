// idem verify: plays recordings from their start, and checks every hash.
#include "commands.h"

#include "progress.h"
#include "timeline.h"

#include <inttypes.h>
#include <stdio.h>

static void play(timeline *line, failure *problem) {
    progress work = progress_start("verifying", line->first_tick, line->last_tick);
    while (!idem_player_playback(line->player).at_end && timeline_step(line, problem))
        progress_show(&work, timeline_tick(line));
    progress_end(&work);
    // All was played from the start, so this only gives the verdict.
    idem_error error;
    if (!has_failed(problem) && idem_player_verify(line->player, &error) != IDEM_OK)
        fail_library(problem, line->file.path, &error);
}

static void print_json(const timeline *line, const idem_playback *played, const failure *problem) {
    buffer out = {0};
    put_open(&out, NULL, '{');
    put_string(&out, "file", line->file.path);
    put_bool(&out, "ok", !has_failed(problem));
    put_whole(&out, "ticks", played->ticks_checked);
    if (line->player)
        put_hex(&out, "hash", played->hash);
    else
        put_string(&out, "hash", NULL);
    if (played->diverged)
        put_whole(&out, "first_bad_tick", played->first_bad_tick);
    if (has_failed(problem))
        put_string(&out, "error", problem->message);
    printf("%s}\n", buffer_string(&out));
    buffer_free(&out);
}

static void verify(const command_line *given, const char *path, failure *problem) {
    timeline line;
    bool opened = timeline_open(&line, path, given->lanes, problem);
    if (line.file.is_scene || (opened && !line.player)) {
        *problem = (failure){0}; // its mistakes as a scene are beside the point
        fail(problem, EXIT_BAD_INPUT, "%s: this is %s not a recording; `idem run --record` makes one", path,
             line.file.size == 0 ? "empty,"
             : !opened           ? "damaged, or"
             : line.scene        ? "a scene,"
                                 : "a snapshot,");
    }
    idem_playback played = {0};
    if (line.player) {
        play(&line, problem);
        played = idem_player_playback(line.player);
    }
    if (given->json)
        print_json(&line, &played, problem);
    else if (!has_failed(problem))
        printf("%s: verified %" PRIu64 " ticks, hash %016" PRIx64 "\n", path, played.ticks_checked,
               played.hash);
    timeline_close(&line);
}

int command_verify(const command_line *given) {
    return for_each_file(given, verify);
}
