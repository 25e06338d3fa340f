// idem verify: without a game, plays recordings from their start and checks every hash.
#include "commands.h"

#include "json_exact.h"
#include "progress.h"
#include "timeline.h"
#include "verify_runs.h"

#include <inttypes.h>
#include <stdio.h>

// A batch shows the progress of all its files together.
static void play(const command_line *given, timeline *line, job *file) {
    uint64_t ticks = line->last_tick - line->first_tick;
    progress work = progress_start("verifying", line->first_tick, line->last_tick);
    file->board->ticks = (size_t)ticks;
    while (!idem_replayer_get_state(line->player)->at_end && timeline_step(line, &file->problem)) {
        file->board->ticks_done++;
        if (!given->is_batch)
            progress_show(&work, timeline_tick(line));
    }
    progress_end(&work);
    // All was played from the start, so this only gives the verdict.
    idem_error error;
    if (!has_failed(&file->problem) && idem_replayer_verify(line->player, &error) != IDEM_OK)
        fail_library(&file->problem, line->file.path, &error);
}

// Success is never "verified", which a leaderboard could take for proof.
static const char *verdict_of(const timeline *line, const failure *problem) {
    switch (problem->exit_status) {
    case 0:
        return "consistent";
    case EXIT_DIVERGED:
        return "diverged";
    case EXIT_UNSUPPORTED:
        return "other_revision";
    case EXIT_OVER_LIMIT:
        return "over_limit";
    default:
        break;
    }
    if (line->player)
        return idem_replayer_get_info(line->player)->finished ? "damaged" : "unfinished";
    if (line->file.descriptor < 0)
        return "unreadable";
    bool is_other =
        line->file.is_scene || (line->file.info.kind && line->file.info.kind != IDEM_FILE_RECORDING);
    return is_other ? "not_a_recording" : "damaged";
}

static void write_json(job *file, const char *verdict, const idem_replayer *player) {
    idem_replayer_state played = player ? *idem_replayer_get_state(player) : (idem_replayer_state){0};
    begin_verdict(file, verdict, "consistency");
    put_whole(&file->out, "ticks", played.ticks_checked);
    if (player)
        put_hex(&file->out, "hash", played.hash);
    else
        put_string(&file->out, "hash", NULL);
    if (played.diverged)
        put_whole(&file->out, "first_bad_tick", played.first_bad_tick);
    end_verdict(file);
}

static void refuse_as_no_recording(job *file, const char *what) {
    fail(&file->problem, EXIT_BAD_INPUT, "%s: this is %s not a recording; `idem run --record` makes one",
         file->path, what);
}

static bool is_json(const input *file) {
    failure unheard = {0};
    json_t *root = exact_parse(file->path, file->bytes.bytes, file->bytes.size, &unheard);
    json_decref(root);
    return root != NULL;
}

// A scene is not built: it may be a stranger's, and name any file to read.
static void open_recording(const command_line *given, timeline *line, job *file) {
    bool is_open = input_open(&line->file, file->path, &file->problem);
    bool is_scene = is_open && line->file.is_scene && is_json(&line->file);
    if (is_scene || line->file.info.kind)
        note_kind(file, &line->file);
    if (is_open && line->file.is_scene)
        refuse_as_no_recording(file, is_scene ? "a scene," : line->file.size == 0 ? "empty," : "damaged, or");
    else if (is_open && timeline_start(line, given->lanes, given->threads, &file->problem) && !line->player)
        refuse_as_no_recording(file, "a snapshot,");
}

static void verify(const batch *work, job *file) {
    timeline line = {.first_tick = 0};
    open_recording(work->given, &line, file);
    if (line.player)
        play(work->given, &line, file);
    const idem_replayer_state *played = idem_replayer_get_state(line.player);
    if (work->given->json) {
        write_json(file, verdict_of(&line, &file->problem), line.player);
    } else if (!has_failed(&file->problem)) {
        buffer_add_escaped(&file->out, file->path);
        buffer_format(&file->out,
                      ": %" PRIu64 " ticks agree, hash %016" PRIx64
                      " (only consistency was checked, not fair play)\n",
                      played->ticks_checked, played->hash);
    }
    timeline_close(&line);
}

static void report_loss(const batch *work, job *file, const char *verdict) {
    if (work->given->json)
        write_json(file, verdict, NULL);
}

static void verify_here(const command_line *given, const char *path, failure *problem) {
    job_board board = {0};
    job file = {.path = path, .board = &board};
    verify(&(batch){.given = given}, &file);
    (void)fputs(buffer_string(&file.out), stdout);
    buffer_free(&file.out);
    *problem = file.problem;
}

int command_verify(const command_line *given) {
    const game_options *game = &given->game;
    if (game->library || game->level_count > 0 || game->has_seed || game->settings || game->players)
        return verify_runs(given);
    batch work = {.given = given, .treat = verify, .report_loss = report_loss};
    return given->is_batch ? batch_run(&work) : for_each_file(given, verify_here);
}
