// Snapshots that pass between targets. One target saves a snapshot a third of the way through each recording
// and a delta from it at two thirds, each with the hashes that its own world, never saved, goes on to.
// Another loads them and must go on to the same.
#include "checks.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { TICKS_ONWARD = 20, LINE = 17 };

typedef struct path {
    char text[1024];
} path;

// A line of hexadecimal for the present tick and for each one after it.
typedef struct hashes {
    char text[(TICKS_ONWARD + 1) * LINE + 1];
} hashes;

static path path_of(const char *folder, const char *recording, const char *kind, const char *ending) {
    const char *slash = strrchr(recording, '/');
    path made;
    (void)snprintf(made.text, sizeof made.text, "%s/%s.%s%s", folder, slash ? slash + 1 : recording, kind,
                   ending);
    return made;
}

static hashes go_on(idem_world *world, const char *what) {
    hashes seen;
    must(idem_world_set_lanes(world, LANES), what, idem_world_error(world));
    for (size_t tick = 0; tick <= TICKS_ONWARD; tick++) {
        must(tick > 0 ? idem_world_step(world) : IDEM_OK, what, idem_world_error(world));
        (void)snprintf(seen.text + tick * LINE, LINE + 1, "%016" PRIx64 "\n", idem_world_hash(world));
    }
    return seen;
}

static void play_thirds(idem_replayer *player, uint64_t thirds, const char *recording) {
    idem_recording_info info = *idem_replayer_get_info(player);
    uint64_t tick = info.first_tick + (info.last_tick - info.first_tick) * thirds / 3;
    idem_error error;
    while (idem_replayer_get_state(player)->tick < tick) { // a seek would load a keyframe
        must(idem_replayer_step(player, &error), recording, &error);
    }
}

static void write_state(const idem_replayer *player, idem_bytes bytes, const char *folder,
                        const char *recording, const char *kind) {
    idem_world *fork;
    idem_error error;
    must(idem_replayer_fork(player, &fork, &error), recording, &error);
    hashes onward = go_on(fork, recording);
    idem_world_destroy(fork);
    write_file(path_of(folder, recording, kind, "").text, bytes.data, bytes.size);
    write_file(path_of(folder, recording, kind, ".hashes").text, onward.text, strlen(onward.text));
}

static void save(const char *folder, const char *recording) {
    contents file = read_file(recording);
    idem_replayer_def def = idem_replayer_def_of_bytes(file.data, file.size);
    def.lanes = LANES;
    idem_replayer *player;
    idem_bytes snapshot, delta;
    idem_error error;
    must(idem_replayer_create(&def, &player, &error), recording, &error);
    const idem_world *world = idem_replayer_world(player);

    play_thirds(player, 1, recording);
    must(idem_world_save(world, &snapshot, &error), recording, &error);
    write_state(player, snapshot, folder, recording, "snapshot");

    play_thirds(player, 2, recording);
    must(idem_world_save_delta(world, snapshot.data, snapshot.size, &delta, &error), recording, &error);
    write_state(player, delta, folder, recording, "delta");

    idem_bytes_free(&snapshot);
    idem_bytes_free(&delta);
    idem_replayer_destroy(player);
    free(file.data);
}

static bool goes_on_alike(idem_world *world, path of_hashes) {
    contents expected = read_file(of_hashes.text);
    hashes seen = go_on(world, of_hashes.text);
    bool same = expected.size == strlen(seen.text) && memcmp(expected.data, seen.text, expected.size) == 0;
    if (!same) {
        printf("%s: FAILED, this target goes on to\n%s", of_hashes.text, seen.text);
    }
    free(expected.data);
    return same;
}

static bool load(const char *folder, const char *recording) {
    path of_snapshot = path_of(folder, recording, "snapshot", "");
    path of_delta = path_of(folder, recording, "delta", "");
    contents snapshot = read_file(of_snapshot.text), delta = read_file(of_delta.text);
    idem_world *world;
    idem_error error;

    must(idem_world_open(snapshot.data, snapshot.size, NULL, &world, &error), of_snapshot.text, &error);
    bool same = goes_on_alike(world, path_of(folder, recording, "snapshot", ".hashes"));

    must(idem_world_load_delta(world, snapshot.data, snapshot.size, delta.data, delta.size), of_delta.text,
         idem_world_error(world));
    same = goes_on_alike(world, path_of(folder, recording, "delta", ".hashes")) && same;

    idem_world_destroy(world);
    free(snapshot.data);
    free(delta.data);
    return same;
}

int save_snapshots(const char *folder, int count, char **recordings) {
    for (int i = 0; i < count; i++) {
        save(folder, recordings[i]);
    }
    return PASSED;
}

int load_snapshots(const char *folder, int count, char **recordings) {
    bool all_same = true;
    for (int i = 0; i < count; i++) {
        all_same = load(folder, recordings[i]) && all_same;
    }
    return all_same ? PASSED : FAILED;
}
