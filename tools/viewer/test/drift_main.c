// Writes into the present folder the files that the idem command cannot make: three runs of drift.c over two
// levels, those levels, and a delta with its base. It prints the hash at which the sound run and the delta
// end.
#include <idem.h>

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { LEVEL_TICKS = 30, PRESS_TICK = 20, NO_BUTTON = 0 };

static const char *const levels[] = {"low.level", "higher.level"}; // each holds its name
static idem_error failure;

const idem_game *idem_game_entry(uint32_t abi_version);

static void require(bool holds) {
    if (!holds) {
        (void)fprintf(stderr, "drift failed: %s\n", failure.message);
        exit(EXIT_FAILURE);
    }
}

static bool append(void *file, const void *bytes, size_t size) {
    return file && fwrite(bytes, 1, size, file) == size;
}

static void write_file(const char *path, const void *bytes, size_t size) {
    FILE *file = fopen(path, "wb");
    require(append(file, bytes, size) && fclose(file) == 0);
}

static idem_world *play_level(idem_run_recorder *run, const char *level, idem_world *previous,
                              uint8_t button) {
    idem_setup setup = idem_setup_default();
    setup.level = level;
    setup.level_size = strlen(level);
    setup.previous = previous;
    write_file(level, setup.level, setup.level_size);
    idem_world *world;
    require(idem_run_recorder_begin_level(run, &setup, &world, &failure) == IDEM_OK);
    idem_world_destroy(previous);
    for (uint64_t number = 1; number <= LEVEL_TICKS; number++) {
        idem_tick tick = {.size = sizeof tick,
                          .player_count = 1,
                          .number = number,
                          .inputs = &(uint8_t){number == PRESS_TICK ? button : NO_BUTTON},
                          .present = &(bool){true}};
        require(idem_run_recorder_tick(run, world, &tick, &failure) == IDEM_OK);
    }
    return world;
}

// The button is pressed in the second level.
static idem_world *record(const char *path, uint8_t button) {
    FILE *file = fopen(path, "wb");
    idem_run_recorder_def def = idem_run_recorder_def_of((idem_writer){append, file});
    idem_run_recorder *run;
    require(idem_run_recorder_create(idem_game_entry(IDEM_GAME_ABI_VERSION), &def, &run, &failure) ==
            IDEM_OK);
    idem_world *world = play_level(run, levels[1], play_level(run, levels[0], NULL, NO_BUTTON), button);
    require(idem_run_recorder_finish(run, world, &failure) == IDEM_OK && fclose(file) == 0);
    idem_run_recorder_destroy(run);
    return world;
}

int main(void) {
    idem_world *windy = record("windy.run", 1), *calm = record("calm.run", NO_BUTTON);
    idem_world_destroy(record("crash.run", 2));
    idem_bytes base, delta;
    require(idem_world_save(windy, &base, &failure) == IDEM_OK);
    require(idem_world_save_delta(calm, base.data, base.size, &delta, &failure) == IDEM_OK);
    write_file("base.ids", base.data, base.size);
    write_file("delta.ids", delta.data, delta.size);
    printf("%016" PRIx64, idem_world_hash(calm));
    idem_bytes_free(&base);
    idem_bytes_free(&delta);
    idem_world_destroy(windy);
    idem_world_destroy(calm);
    return EXIT_SUCCESS;
}
