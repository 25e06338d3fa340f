// The replayer: recomputes a recording's timeline in a world of its own, and checks it at every point.
#include "idem/recording.h"

#include "core/arguments.h"
#include "replay/image.h"
#include "replay/timeline.h"

#include <inttypes.h>
#include <string.h>

struct idem_replayer {
    idem_replayer_def def;
    struct span bytes; // the def's, unless it has a reader
    struct timeline timeline;
    idem_world *world;
    idem_recording_info info;
    idem_replayer_state state;
    uint32_t loaded;  // the point whose image the world was last given
    uint32_t reached; // the last point that it was found to be at
    idem_error failure;
    struct buffer image;
};

static const struct point *last_point(const idem_replayer *replayer) {
    return point_at(&replayer->timeline, point_count(&replayer->timeline) - 1);
}

static bool is_at_end(const idem_replayer *replayer) {
    return replayer->reached + 1 == point_count(&replayer->timeline);
}

static idem_status report(const idem_replayer *replayer, idem_error *error) {
    if (error && replayer->failure.status != IDEM_OK) {
        *error = replayer->failure;
    }
    return replayer->failure.status;
}

static void update_state(idem_replayer *replayer, idem_status status, uint64_t bad_tick) {
    replayer->state =
        (idem_replayer_state){.size = sizeof replayer->state,
                              .tick = idem_world_tick(replayer->world),
                              .hash = idem_world_hash(replayer->world),
                              .ticks_checked = point_at(&replayer->timeline, replayer->reached)->steps -
                                               point_at(&replayer->timeline, replayer->loaded)->steps,
                              .at_end = is_at_end(replayer) && status == IDEM_OK,
                              .diverged = status == IDEM_DIVERGED,
                              .first_bad_tick = status == IDEM_DIVERGED ? bad_tick : 0};
}

// Notes how reaching a point went. Commands belong to the tick that they lead to, if there is one.
static idem_status conclude(idem_replayer *replayer, uint32_t index, idem_status status) {
    const struct point *point = point_at(&replayer->timeline, index);
    bool is_before_step = point->kind == ENTRY_MARK && point->steps < last_point(replayer)->steps;
    uint64_t tick = replayer->info.first_tick + point->steps + (is_before_step ? 1 : 0);
    if (status == IDEM_OK) {
        replayer->reached = index;
    } else {
        idm_error_prefix(&replayer->failure, "%s tick %" PRIu64 ": ",
                         status == IDEM_DIVERGED ? "diverged at" : "at", tick);
    }
    update_state(replayer, status, tick);
    return status;
}

static idem_status check_hash(idem_replayer *replayer, uint64_t recorded) {
    uint64_t hash = idem_world_hash(replayer->world);
    if (hash != recorded) {
        return FAIL(&replayer->failure, IDEM_DIVERGED,
                    "the hash is %016" PRIx64 ", but %016" PRIx64 " was recorded", hash, recorded);
    }
    return IDEM_OK;
}

static idem_status check_image(idem_replayer *replayer, struct span recorded) {
    replayer->image.size = 0;
    TRY(idm_image_write(replayer->world, &replayer->image, &replayer->failure));
    if (replayer->image.size != recorded.size ||
        memcmp(replayer->image.data, recorded.data, recorded.size) != 0) {
        return FAIL(&replayer->failure, IDEM_DIVERGED, "the keyframe is not the state that was recomputed");
    }
    return IDEM_OK;
}

static idem_status step_world(idem_replayer *replayer) {
    idem_status status = idem_world_step(replayer->world);
    if (status == IDEM_OK) {
        return IDEM_OK;
    }
    status = status == IDEM_OUT_OF_MEMORY || status == IDEM_LIMIT ? status : IDEM_DIVERGED;
    return FAIL(&replayer->failure, status, "the step failed: %s", replayer->world->error.message);
}

static idem_status play_point(idem_replayer *replayer, const struct point *point) {
    struct entry_place place = point->from;
    struct entry entry;
    for (uint32_t i = 0; i < point->commands; i++) {
        TRY(idm_timeline_read(&replayer->timeline, &place, &entry, &replayer->failure));
        TRY(idm_entry_submit(replayer->world, entry.body, &replayer->failure));
    }
    if (point->kind == ENTRY_STEP) {
        TRY(step_world(replayer));
    }
    TRY(check_hash(replayer, point->hash));
    if (has_image(point->kind)) {
        TRY(idm_timeline_read(&replayer->timeline, &place, &entry, &replayer->failure));
        TRY(check_image(replayer, entry.body));
    }
    return IDEM_OK;
}

static idem_status play_to(idem_replayer *replayer, uint32_t target) {
    for (uint32_t index = replayer->reached + 1; index <= target; index++) {
        TRY(conclude(replayer, index, play_point(replayer, point_at(&replayer->timeline, index))));
    }
    return IDEM_OK;
}

static idem_status load_image(idem_replayer *replayer, const struct point *point) {
    struct entry_place place = point->from;
    struct entry entry;
    TRY(idm_timeline_read(&replayer->timeline, &place, &entry, &replayer->failure));
    return idm_image_load(replayer->world, entry.body, replayer->timeline.revision, &replayer->failure);
}

static idem_status load_keyframe(idem_replayer *replayer, uint32_t index) {
    const struct point *point = point_at(&replayer->timeline, index);
    TRY(load_image(replayer, point));
    replayer->loaded = index;
    replayer->reached = index;
    if (idem_world_tick(replayer->world) != replayer->info.first_tick + point->steps) {
        return FAIL(&replayer->failure, IDEM_DIVERGED, "the keyframe is of tick %" PRIu64,
                    idem_world_tick(replayer->world));
    }
    TRY(check_hash(replayer, point->hash));
    return index > 0 ? check_hash(replayer, point_at(&replayer->timeline, index - 1)->hash) : IDEM_OK;
}

static idem_status restart_at(idem_replayer *replayer, uint32_t index) {
    replayer->failure = (idem_error){0};
    return conclude(replayer, index, load_keyframe(replayer, index));
}

// The last point that has the state just after this many steps: keyframes and the end mark repeat it.
static uint32_t point_after_steps(const struct timeline *timeline, uint32_t steps) {
    uint32_t index = 0;
    for (uint32_t end = point_count(timeline) - 1; index < end;) {
        uint32_t middle = index + (end - index) / 2;
        if (point_at(timeline, middle)->steps < steps) {
            index = middle + 1;
        } else {
            end = middle;
        }
    }
    while (index + 1 < point_count(timeline) && point_at(timeline, index + 1)->steps == steps &&
           point_at(timeline, index + 1)->commands == 0) {
        index++;
    }
    return index;
}

static idem_status require_finished(const idem_replayer *replayer, idem_error *error) {
    if (replayer->timeline.is_finished) {
        return IDEM_OK;
    }
    return FAIL(error, IDEM_UNFINISHED, "the recording is unfinished: it stops at tick %" PRIu64,
                replayer->info.last_tick);
}

idem_status idem_replayer_step(idem_replayer *replayer, idem_error *error) {
    TRY(require(replayer, "replayer", error));
    TRY(report(replayer, error));
    if (is_at_end(replayer)) {
        TRY(require_finished(replayer, error));
        return FAIL(error, IDEM_INVALID, "replayer is at the end of the recording");
    }
    uint32_t steps = point_at(&replayer->timeline, replayer->reached)->steps;
    play_to(replayer, steps < last_point(replayer)->steps ? point_after_steps(&replayer->timeline, steps + 1)
                                                          : point_count(&replayer->timeline) - 1);
    return report(replayer, error);
}

idem_status idem_replayer_seek(idem_replayer *replayer, uint64_t tick, idem_error *error) {
    TRY(require(replayer, "replayer", error));
    uint64_t first = replayer->info.first_tick;
    if (tick < first || tick - first > last_point(replayer)->steps) {
        return FAIL(error, IDEM_INVALID, "tick is %" PRIu64 ", outside %" PRIu64 " to %" PRIu64, tick, first,
                    first + last_point(replayer)->steps);
    }
    uint32_t target = point_after_steps(&replayer->timeline, (uint32_t)(tick - first));
    uint32_t keyframe = target;
    while (!has_image(point_at(&replayer->timeline, keyframe)->kind)) {
        keyframe--;
    }
    bool can_play_on =
        replayer->failure.status == IDEM_OK && keyframe <= replayer->reached && replayer->reached <= target;
    if (can_play_on || restart_at(replayer, keyframe) == IDEM_OK) {
        play_to(replayer, target);
    }
    return report(replayer, error);
}

idem_status idem_replayer_verify(idem_replayer *replayer, idem_error *error) {
    TRY(require(replayer, "replayer", error));
    if ((replayer->failure.status == IDEM_OK && replayer->loaded == 0) ||
        restart_at(replayer, 0) == IDEM_OK) {
        play_to(replayer, point_count(&replayer->timeline) - 1);
    }
    TRY(report(replayer, error));
    return require_finished(replayer, error);
}

static idem_replayer_def default_def(void) {
    return (idem_replayer_def){.size = sizeof(idem_replayer_def)};
}

void idem_replayer_def_init(idem_replayer_def *def, size_t size) {
    idem_replayer_def filled = default_def();
    idm_def_write(def, size, &filled, sizeof filled);
}

static idem_recording_info info_at_start(const idem_replayer *replayer) {
    uint64_t first_tick = idem_world_tick(replayer->world);
    return (idem_recording_info){.size = sizeof(idem_recording_info),
                                 .format_version = IDEM_FORMAT_VERSION,
                                 .revision = replayer->timeline.revision,
                                 .dimensions = idem_world_dimensions(replayer->world),
                                 .finished = replayer->timeline.is_finished,
                                 .first_tick = first_tick,
                                 .last_tick = first_tick + last_point(replayer)->steps,
                                 .final_hash = last_point(replayer)->hash,
                                 .commands = replayer->timeline.commands,
                                 .keyframes = replayer->timeline.keyframes,
                                 .abandoned_ticks = replayer->timeline.abandoned_ticks};
}

static idem_status open_recording(idem_replayer *replayer) {
    idem_replayer_def *def = &replayer->def;
    idem_world_def world_def = idem_world_def_2d(); // the starting state replaces all but these three
    world_def.lanes = def->lanes;
    world_def.allocator = def->allocator;
    world_def.limits = def->limits;
    TRY(idem_world_create(&world_def, &replayer->world, &replayer->failure));
    idem_status status = idem_world_set_tasks(replayer->world, def->tasks);
    if (status != IDEM_OK) {
        return FAIL(&replayer->failure, status, "def.tasks: %s", replayer->world->error.message);
    }

    replayer->bytes = (struct span){def->bytes, def->byte_count};
    replayer->timeline.reader.file = def->reader.read ? def->reader : idm_memory_reader(&replayer->bytes);
    replayer->timeline.reader.limits = &replayer->world->limits;
    TRY(idm_timeline_open(&replayer->timeline, &replayer->failure));
    const struct point *start = point_at(&replayer->timeline, 0);
    TRY(load_image(replayer, start));
    replayer->info = info_at_start(replayer);
    update_state(replayer, IDEM_OK, 0);
    if (replayer->state.hash != start->hash) {
        return FAIL(&replayer->failure, IDEM_DAMAGED, "the starting state does not match its hash");
    }
    play_to(replayer,
            point_after_steps(&replayer->timeline, 0)); // a failure here is the first step's to report
    return IDEM_OK;
}

idem_status idem_replayer_create(const idem_replayer_def *def, idem_replayer **replayer, idem_error *error) {
    TRY(require(replayer, "replayer", error));
    idem_replayer_def checked = default_def();
    TRY(idm_def_read(&checked, sizeof checked, sizeof checked, def, "def", error));
    TRY(require_allocator(&checked.allocator, "def.allocator", error));
    if (!checked.reader.read) {
        TRY(require_array(checked.bytes, "def.bytes", checked.byte_count, "def.byte_count", 1, error));
    }
    idem_replayer *made = idm_allocate_zeroed(&checked.allocator, sizeof *made);
    if (!made) {
        return FAIL_MEMORY(error);
    }
    made->def = checked;
    made->timeline.reader.allocator = &made->def.allocator;
    if (open_recording(made) != IDEM_OK) {
        idem_status status = report(made, error);
        idem_replayer_destroy(made);
        return status;
    }
    *replayer = made;
    return IDEM_OK;
}

void idem_replayer_destroy(idem_replayer *replayer) {
    if (replayer) {
        idem_allocator allocator = replayer->def.allocator;
        idem_world_destroy(replayer->world);
        idm_timeline_free(&replayer->timeline);
        idm_buffer_free(&replayer->image, &allocator);
        idm_release(&allocator, replayer, sizeof *replayer);
    }
}

const idem_recording_info *idem_replayer_get_info(const idem_replayer *replayer) {
    return replayer ? &replayer->info : NULL;
}

const idem_replayer_state *idem_replayer_get_state(const idem_replayer *replayer) {
    return replayer ? &replayer->state : NULL;
}

const idem_world *idem_replayer_world(const idem_replayer *replayer) {
    return replayer ? replayer->world : NULL;
}

idem_status idem_replayer_fork(const idem_replayer *replayer, idem_world **fork, idem_error *error) {
    TRY(require(replayer, "replayer", error));
    return idem_world_fork(replayer->world, fork, error);
}
