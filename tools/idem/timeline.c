// Scenes, snapshots and recordings behind one interface.
#include "timeline.h"

#include "either.h"
#include "guard.h"
#include "output.h"
#include "progress.h"

#include <inttypes.h>

static bool open_scene(timeline *line, idem_lanes lanes, failure *problem) {
    line->scene = scene_parse(line->file.path, line->file.bytes.bytes, line->file.bytes.size, problem);
    line->world = line->scene ? scene_create_world(line->scene, lanes, problem) : NULL;
    line->last_tick = line->scene ? scene_ticks(line->scene) : 0;
    return line->world != NULL;
}

static bool open_snapshot(timeline *line, idem_lanes lanes, failure *problem) {
    idem_world_def def = idem_world_def_2d(); // the snapshot replaces all but these two
    def.lanes = lanes;
    def.limits = guarded_limits();
    idem_error error;
    if (idem_world_create(&def, &line->world, &error) != IDEM_OK)
        return fail_library(problem, line->file.path, &error);
    if (idem_world_load(line->world, line->file.bytes.bytes, line->file.bytes.size) != IDEM_OK) {
        fail_library(problem, line->file.path, idem_world_error(line->world));
        idem_world_destroy(line->world);
        line->world = NULL;
        return false;
    }
    line->first_tick = line->last_tick = idem_world_tick(line->world);
    return true;
}

static bool start_pool(timeline *line, uint64_t threads, idem_tasks_def *tasks, failure *problem) {
    idem_error error;
    uint32_t workers = threads < IDEM_MAX_WORKERS ? (uint32_t)threads : IDEM_MAX_WORKERS;
    if (workers > 1 && idem_pool_create(workers, NULL, &line->pool, &error) != IDEM_OK)
        return fail_library(problem, "--threads", &error);
    *tasks = idem_tasks_def_of_pool(line->pool, workers);
    return true;
}

static bool use_threads(timeline *line, uint64_t threads, failure *problem) {
    idem_tasks_def tasks;
    return threads == 1 || (start_pool(line, threads, &tasks, problem) &&
                            (idem_world_set_tasks(line->world, &tasks) == IDEM_OK ||
                             fail_library(problem, "--threads", idem_world_error(line->world))));
}

static bool open_recording(timeline *line, idem_lanes lanes, uint64_t threads, failure *problem) {
    idem_tasks_def tasks;
    if (!start_pool(line, threads, &tasks, problem))
        return false;
    idem_replayer_def def = input_player_def(&line->file);
    def.lanes = lanes;
    def.tasks = &tasks;
    def.limits = guarded_limits();
    idem_error error;
    if (idem_replayer_create(&def, &line->player, &error) != IDEM_OK)
        return fail_library(problem, line->file.path, &error);
    line->first_tick = idem_replayer_get_info(line->player)->first_tick;
    line->last_tick = idem_replayer_get_info(line->player)->last_tick;
    return true;
}

bool timeline_start(timeline *line, idem_lanes lanes, uint64_t threads, failure *problem) {
    if (line->file.info.kind == IDEM_FILE_RECORDING)
        return open_recording(line, lanes, threads, problem);
    if (line->file.info.kind == IDEM_FILE_RUN)
        return fail(problem, EXIT_BAD_INPUT,
                    "%s: this is a run of inputs, which needs its game: `idem verify --game` checks it, and "
                    "`idem log` turns it into a recording",
                    line->file.path);
    return (line->file.is_scene ? open_scene : open_snapshot)(line, lanes, problem) &&
           use_threads(line, threads, problem);
}

bool timeline_open(timeline *line, const char *path, idem_lanes lanes, uint64_t threads, failure *problem) {
    *line = (timeline){.first_tick = 0};
    return input_open(&line->file, path, problem) && timeline_start(line, lanes, threads, problem);
}

void timeline_close(timeline *line) {
    idem_replayer_destroy(line->player);
    idem_world_destroy(line->world);
    idem_pool_destroy(line->pool);
    scene_free(line->scene);
    input_close(&line->file);
}

const idem_world *timeline_world(const timeline *line) {
    return line->player ? idem_replayer_world(line->player) : line->world;
}

uint64_t timeline_tick(const timeline *line) {
    return idem_world_tick(timeline_world(line));
}

uint64_t timeline_hash(timeline *line) {
    return line->player ? idem_replayer_get_state(line->player)->hash : idem_world_hash(line->world);
}

idem_world_def timeline_settings(const timeline *line) {
    return settings_of(timeline_world(line));
}

bool timeline_act(timeline *line, buffer *results, failure *problem) {
    return !line->scene || scene_run_actions(line->scene, line->world, results, problem);
}

bool timeline_step(timeline *line, failure *problem) {
    idem_error error;
    if (line->player)
        return idem_replayer_step(line->player, &error) == IDEM_OK ||
               fail_library(problem, line->file.path, &error);
    if (!move_characters(line->world, line->file.path, problem))
        return false;
    uint64_t tick = idem_world_tick(line->world);
    idem_status status = idem_world_step(line->world);
    return status == IDEM_OK ||
           fail(problem, exit_status_for(status), "%s: the step from tick %" PRIu64 " failed: %s",
                line->file.path, tick, idem_world_error(line->world)->message);
}

bool timeline_advance(timeline *line, buffer *results, failure *problem) {
    return timeline_act(line, results, problem) && timeline_step(line, problem);
}

bool timeline_seek(timeline *line, uint64_t tick, failure *problem) {
    if (tick < line->first_tick)
        return fail(problem, EXIT_BAD_INPUT, "%s: it starts at tick %" PRIu64 ", after tick %" PRIu64,
                    line->file.path, line->first_tick, tick);
    idem_error error;
    if (line->player)
        return idem_replayer_seek(line->player, tick, &error) == IDEM_OK ||
               fail_library(problem, line->file.path, &error);
    progress work = progress_start("running", timeline_tick(line), tick);
    while (timeline_tick(line) < tick && timeline_advance(line, NULL, problem))
        progress_show(&work, timeline_tick(line));
    progress_end(&work);
    return !has_failed(problem);
}

bool timeline_play_rest(timeline *line, failure *problem) {
    return !line->player || idem_replayer_get_state(line->player)->at_end || timeline_step(line, problem);
}

bool timeline_seek_usual(timeline *line, failure *problem) {
    return !line->player ||
           (timeline_seek(line, line->last_tick, problem) && timeline_play_rest(line, problem));
}

bool timeline_require_finished(const timeline *line, failure *problem) {
    return !line->player || idem_replayer_get_info(line->player)->finished ||
           fail(problem, EXIT_BAD_INPUT, "%s: the recording is unfinished: it stops at tick %" PRIu64,
                line->file.path, line->last_tick);
}

bool timeline_prepare_run(timeline *line, uint64_t ticks, failure *problem) {
    if (line->player)
        return fail(problem, EXIT_BAD_INPUT,
                    "%s: this is a recording, not a scene or a snapshot; `idem verify` plays it",
                    line->file.path);
    return !line->scene || scene_rehearse(line->scene, line->world, ticks, problem);
}

bool timeline_spares_inputs(const timeline *line, const char *output, const char *option, failure *problem) {
    bool is_input = would_overwrite(output, line->file.path);
    for (size_t i = 0; line->scene && scene_file(line->scene, i); i++)
        is_input = is_input || would_overwrite(output, scene_file(line->scene, i));
    return !is_input || fail(problem, EXIT_BAD_INPUT, "%s: %s would overwrite an input", output, option);
}
