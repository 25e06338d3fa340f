// The targets that load a state: snapshots, deltas, and the container that all files share.
#include "core/store.h"
#include "fuzz.h"
#include "replay/container.h"

enum { HASH_SIZE = 8, TRAILER_SIZE = 16 };

// ---- snapshot: an image

static void load_snapshot(struct bytes image) {
    idem_world *world = world_of(image, NULL);
    if (world) {
        struct bytes saved = image_of(world);
        EXPECT(saved.size == image.size && memcmp(saved.data, image.data, image.size) == 0,
               "A state has two images.");
        free(saved.data);
        exercise(world);
    }
    idem_world_destroy(world);
}

const struct fuzz_target snapshot_target = {"snapshot", load_snapshot, mutate_image, NULL, true};

// ---- delta: two entries, each 8 bytes that do not count and then sections: of the base, and of the delta

static void save_and_load_delta(idem_world *world, struct bytes base) {
    idem_bytes delta;
    idem_error error = {0};
    if (accepted(idem_world_save_delta(world, base.data, base.size, &delta, &error), &error)) {
        uint64_t hash = idem_world_hash(world);
        EXPECT(idem_world_load_delta(world, base.data, base.size, delta.data, delta.size) == IDEM_OK,
               idem_world_error(world)->message);
        EXPECT(idem_world_hash(world) == hash, "A saved delta loads with another hash.");
        idem_bytes_free(&delta);
    }
}

static void load_delta(struct bytes input) {
    struct piece first, second;
    if (!take_piece(&input, &first) || !take_piece(&input, &second)) {
        return;
    }
    struct bytes image = bytes_from(first.body, HASH_SIZE), plain = copy_of(second.body);
    if (plain.size >= HASH_SIZE) {
        store_u64(plain.data, idm_hash_bytes(image.data, image.size));
    }
    struct bytes base = seal_state(IDEM_FILE_SNAPSHOT, image), delta = seal_state(IDEM_FILE_DELTA, plain);
    idem_world_def def = idem_world_def_2d();
    idem_world *world;
    EXPECT_OK(idem_world_create(&def, &world, NULL));
    uint64_t before = idem_world_hash(world);
    bool is_loaded = accepted(idem_world_load_delta(world, base.data, base.size, delta.data, delta.size),
                              idem_world_error(world));
    EXPECT(is_loaded || idem_world_hash(world) == before, "A refused delta changed the world.");
    if (is_loaded) {
        save_and_load_delta(world, base);
        exercise(world);
    }
    idem_world_destroy(world);
    free(plain.data);
    free(base.data);
    free(delta.data);
}

const struct fuzz_target delta_target = {"delta", load_delta, mutate_entries, NULL, true};

// ---- container: a whole file of any kind, in which the header's and a snapshot's checksums are made good

static void open_file(struct bytes input) {
    struct bytes file = copy_of(input);
    if (file.size >= IDEM_FILE_HEADER_SIZE) {
        size_t summed = IDEM_FILE_HEADER_SIZE - HASH_SIZE;
        store_u64(file.data + summed, idm_hash_bytes(file.data, summed));
        summed = file.size - TRAILER_SIZE;
        if (load_u32(file.data + summed) == SKIPPABLE_MAGIC + FRAME_CHECKSUM) {
            store_u64(file.data + file.size - HASH_SIZE, idm_hash_bytes(file.data, summed));
        }
    }
    idem_error error = {0};
    idem_world *world = NULL;
    idem_replayer *player = NULL;
    idem_run *run = NULL;
    idem_replayer_def player_def = idem_replayer_def_of_bytes(file.data, file.size);
    idem_run_def run_def = idem_run_def_of(file.data, file.size);
    if (accepted(idem_world_open(file.data, file.size, NULL, &world, &error), &error)) {
        exercise(world);
    }
    accepted(idem_replayer_create(&player_def, &player, &error), &error);
    accepted(idem_run_open(&run_def, &run, &error), &error);
    idem_world_destroy(world);
    idem_replayer_destroy(player);
    idem_run_destroy(run);
    free(file.data);
}

const struct fuzz_target container_target = {"container", open_file, mutate_bytes, NULL, true};

void seed_containers(void) {
    idem_game game = tally_game(NULL);
    idem_setup setup = tally_setup();
    idem_world *world;
    idem_bytes packed;
    EXPECT_OK(idem_game_start(&game, &setup, &world, NULL));
    EXPECT_OK(idem_world_save(world, &packed, NULL));
    struct bytes image = image_of(world), plain = seal_state(IDEM_FILE_SNAPSHOT, image);
    add_seed(&container_target, lend(packed.data, packed.size));
    add_seed(&container_target, plain);
    unsigned char padding[SKIPPABLE_HEAD_SIZE + 1] = {0};
    store_skippable_head(padding, FRAME_PADDING, 1);
    replace_bytes(&plain, plain.size - TRAILER_SIZE, 0, lend(padding, sizeof padding));
    add_seed(&container_target, plain);
    free(plain.data);
    free(image.data);
    idem_bytes_free(&packed);
    idem_world_destroy(world);
}
