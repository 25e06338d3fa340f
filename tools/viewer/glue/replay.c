// Describing a replay, and moving through it. The answers' types are in protocol.ts.
#include "replay.h"

#include <inttypes.h>

const idem_world *EXPORT(replay_world)(const replay *played) {
    return world_of(played);
}

static void put_level(uint64_t first, uint64_t last) {
    json_open(NULL, '{');
    json_whole("first", first);
    json_whole("last", last);
    json_close('}');
}

static void put_levels(const replay *played) {
    json_open("levels", '[');
    if (played->run) {
        for (uint32_t level = 0; level < idem_run_get_info(played->run)->level_count; level++) {
            put_level(0, idem_run_get_level(played->run, level)->ticks);
        }
    } else if (played->player) {
        put_level(idem_replayer_get_info(played->player)->first_tick,
                  idem_replayer_get_info(played->player)->last_tick);
    } else {
        put_level(idem_world_tick(played->saved), idem_world_tick(played->saved));
    }
    json_close(']');
}

static void put_facts(const replay *played) {
    json_open("facts", '[');
    if (played->run) {
        const idem_run_info *info = idem_run_get_info(played->run);
        json_fact("game", "%s %s", info->game, info->version);
        json_fact("players", "%" PRIu32, idem_run_get_level(played->run, 0)->player_count);
        json_fact("seed", "%" PRIu64, idem_run_get_level(played->run, 0)->seed);
    } else if (played->player) {
        json_fact("commands", "%" PRIu64, idem_replayer_get_info(played->player)->commands);
        json_fact("keyframes", "%" PRIu64, idem_replayer_get_info(played->player)->keyframes);
    }
    json_close(']');
}

static void put_notes(const idem_run_info *info) {
    json_open("notes", '[');
    for (uint32_t i = 0; info && i < info->note_count; i++) {
        json_fact(info->notes[i].key, "%s", info->notes[i].value);
    }
    json_close(']');
}

static bool has_end_mark(const replay *played) {
    if (played->run) {
        return idem_run_get_info(played->run)->has_end;
    }
    return !played->player || idem_replayer_get_info(played->player)->finished;
}

static void put_settings(const idem_world *world) {
    idem_world_def def = idem_world_dimensions(world) == 2 ? idem_world_def_2d() : idem_world_def_3d();
    idem_world_read(world, &def, NULL);
    json_whole("dimensions", def.dimensions);
    json_whole("tickRate", def.tick_rate);
    json_fx("unitsPerMetre", def.units_per_metre);
    json_open("gravity", '[');
    json_fx(NULL, def.gravity.x);
    json_fx(NULL, def.gravity.y);
    json_fx(NULL, def.gravity.z);
    json_close(']');
}

// A Description.
void EXPORT(describe_replay)(const replay *played) {
    begin_output();
    json_open(NULL, '{');
    json_string("kind", played->run ? "run" : played->player ? "recording" : "snapshot");
    put_settings(world_of(played));
    json_bool("hasEndMark", has_end_mark(played));
    put_levels(played);
    put_facts(played);
    put_notes(idem_run_get_info(played->run));
    json_close('}');
}

static uint64_t hash_of(const replay *played) {
    if (played->ghost) {
        return idem_ghost_get_state(played->ghost)->hash;
    }
    return played->player ? idem_replayer_get_state(played->player)->hash : idem_world_hash(played->world);
}

static bool is_at_end(const replay *played) {
    if (played->ghost) {
        return idem_ghost_get_state(played->ghost)->at_end;
    }
    return !played->player || idem_replayer_get_state(played->player)->at_end;
}

// A Standing.
void EXPORT(locate_replay)(const replay *played) {
    begin_output();
    json_open(NULL, '{');
    json_whole("level", played->ghost ? idem_ghost_get_state(played->ghost)->level : 0);
    json_whole("tick", idem_world_tick(world_of(played)));
    json_hash("hash", hash_of(played));
    json_bool("atEnd", is_at_end(played));
    if (played->failure.status != IDEM_OK) {
        json_open("failure", '{');
        json_bool("diverged", played->failure.status == IDEM_DIVERGED);
        json_string("message", played->failure.message);
        if (played->player && idem_replayer_get_state(played->player)->diverged) {
            json_whole("tick", idem_replayer_get_state(played->player)->first_bad_tick);
        }
        json_close('}');
    }
    json_close('}');
}

static void step_saved_world(replay *played) {
    if (idem_world_step(played->world) != IDEM_OK) {
        played->failure = *idem_world_error(played->world);
    }
}

void EXPORT(step_replay)(replay *played) {
    played->failure.status = IDEM_OK;
    if (played->ghost) {
        idem_ghost_step(played->ghost, &played->failure);
    } else if (played->player) {
        idem_replayer_step(played->player, &played->failure);
    } else {
        step_saved_world(played);
    }
}

static void seek_from_snapshot(replay *played, uint64_t tick) {
    if (tick < idem_world_tick(played->world) || idem_world_hash(played->world) == 0) {
        idem_world *anew;
        if (idem_world_fork(played->saved, &anew, &played->failure) != IDEM_OK) {
            return;
        }
        idem_world_destroy(played->world);
        played->world = anew;
    }
    while (idem_world_tick(played->world) < tick && played->failure.status == IDEM_OK) {
        step_saved_world(played);
    }
}

void EXPORT(seek_replay)(replay *played, uint32_t level, double tick) {
    played->failure.status = IDEM_OK;
    if (played->ghost) {
        idem_ghost_seek(played->ghost, level, (uint64_t)tick, &played->failure);
    } else if (played->player) {
        idem_replayer_seek(played->player, (uint64_t)tick, &played->failure);
    } else {
        seek_from_snapshot(played, (uint64_t)tick);
    }
}

// How the game says that a run stands in this world, as facts.
void EXPORT(read_result)(const replay *played, const idem_world *world) {
    static idem_result result;
    begin_output();
    json_open(NULL, '[');
    if (played->game && idem_game_result(played->game, world, &result, NULL) == IDEM_OK) {
        json_fact("finished", "%s", result.finished ? "yes" : "no");
        for (uint32_t i = 0; i < result.value_count; i++) {
            json_fact(result.values[i].name, "%" PRId64, result.values[i].value);
        }
        for (uint32_t i = 0; i < result.split_count; i++) {
            json_fact(result.splits[i].name, "tick %" PRIu64, result.splits[i].tick);
        }
    }
    json_close(']');
}

// Null on failure.
idem_world *EXPORT(fork_world)(const idem_world *world) {
    idem_world *fork = NULL;
    idem_world_fork(world, &fork, NULL);
    return fork;
}

void EXPORT(destroy_world)(idem_world *world) {
    idem_world_destroy(world);
}
