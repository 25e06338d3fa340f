// Snapshots and deltas as files, through the public API.
#include "core/endian.h"
#include "core/store.h"
#include "replay/heap_world.h"

#include <zstd.h>

static idem_bytes saved(const idem_world *world) {
    idem_bytes snapshot;
    cr_assert_eq(idem_world_save(world, &snapshot, NULL), IDEM_OK);
    return snapshot;
}

static idem_bytes saved_from(const idem_world *world, idem_bytes base) {
    idem_bytes delta;
    cr_assert_eq(idem_world_save_delta(world, base.data, base.size, &delta, NULL), IDEM_OK);
    return delta;
}

static void assert_saves_as(const idem_world *world, idem_bytes expected) {
    idem_bytes again = saved(world);
    cr_assert(again.size == expected.size && memcmp(again.data, expected.data, again.size) == 0);
    idem_bytes_free(&again);
}

Test(snapshot, a_loaded_world_saves_the_same_and_runs_on_alike) {
    for (uint32_t dimensions = 2; dimensions <= 3; dimensions++) {
        idem_world *world = heap_world(dimensions, 20, NULL), *opened;
        idem_world *loaded = heap_world(5 - dimensions, 3, NULL);
        cr_assert_eq(idem_world_set_lanes(loaded, IDEM_LANES_SCALAR), IDEM_OK);
        idem_bytes snapshot = saved(world);
        cr_assert_eq(idem_world_load(loaded, snapshot.data, snapshot.size), IDEM_OK, "%s",
                     idem_world_error(loaded)->message);
        cr_assert_eq(idem_world_open(snapshot.data, snapshot.size, NULL, &opened, NULL), IDEM_OK);
        assert_saves_as(loaded, snapshot);
        assert_saves_as(opened, snapshot);

        idem_world_def def = idem_world_def_2d();
        cr_assert_eq(idem_world_read(loaded, &def, NULL), IDEM_OK);
        cr_assert(def.dimensions == dimensions && def.lanes == IDEM_LANES_SCALAR);
        for (int tick = 0; tick < 30; tick++) {
            cr_assert_eq(idem_world_hash(loaded), idem_world_hash(world));
            run_ticks(world, 1);
            run_ticks(loaded, 1);
        }
        idem_bytes_free(&snapshot);
        idem_world_destroy(world);
        idem_world_destroy(loaded);
        idem_world_destroy(opened);
    }
}

Test(snapshot, is_plain_zstd_and_tells_what_it_is) {
    idem_world *world = heap_world(2, 8, NULL);
    idem_bytes files[2] = {saved(world)};
    files[1] = saved_from(world, files[0]);
    for (int i = 0; i < 2; i++) {
        static char content[1 << 16];
        size_t size = ZSTD_decompress(content, sizeof content, files[i].data, files[i].size);
        cr_assert(!ZSTD_isError(size) && size > 0);
        idem_file_info info;
        cr_assert_eq(idem_file_identify(files[i].data, IDEM_FILE_HEADER_SIZE, &info, NULL), IDEM_OK);
        cr_assert_eq(info.kind, i == 0 ? IDEM_FILE_SNAPSHOT : IDEM_FILE_DELTA);
        cr_assert(info.format_version == IDEM_FORMAT_VERSION && info.revision == IDEM_REVISION);
        idem_bytes_free(&files[i]);
    }
    idem_world_destroy(world);
}

Test(snapshot, a_delta_is_small_and_takes_only_its_base) {
    idem_world *world = heap_world(2, 60, NULL), *other = heap_world(3, 5, NULL);
    idem_bytes base = saved(world), stranger = saved(other);
    idem_asset *hull = wedge(2, 3 * ONE, NULL);
    add_body(world, IDEM_DYNAMIC, idem_asset_geometry(hull), -20 * ONE, ONE);
    idem_asset_release(hull);
    idem_bytes delta = saved_from(world, base), whole = saved(world);
    cr_assert_lt(delta.size, whole.size / 4);

    uint64_t hash = idem_world_hash(other);
    cr_assert_eq(idem_world_load_delta(other, whole.data, whole.size, delta.data, delta.size), IDEM_INVALID);
    assert_says(idem_world_error(other), "was saved from");
    cr_assert_eq(idem_world_load(other, delta.data, delta.size), IDEM_INVALID);
    assert_says(idem_world_error(other), "a delta, not a snapshot");
    cr_assert_eq(idem_world_load_delta(other, base.data, base.size - 1, delta.data, delta.size),
                 IDEM_DAMAGED);
    assert_says(idem_world_error(other), "base: ");
    cr_assert_eq(idem_world_hash(other), hash);

    // Also from a larger base, of the other dimension and with other assets.
    idem_bytes back = saved_from(other, base);
    cr_assert_eq(idem_world_load_delta(other, base.data, base.size, delta.data, delta.size), IDEM_OK);
    assert_saves_as(other, whole);
    cr_assert_eq(idem_world_load_delta(other, base.data, base.size, back.data, back.size), IDEM_OK);
    assert_saves_as(other, stranger);

    idem_bytes *all[] = {&base, &stranger, &delta, &whole, &back};
    for (size_t i = 0; i < COUNT_OF(all); i++) {
        idem_bytes_free(all[i]);
    }
    idem_world_destroy(world);
    idem_world_destroy(other);
}

Test(snapshot, every_cut_and_every_flipped_bit_is_damage) {
    idem_world *world = heap_world(2, 2, NULL);
    idem_bytes snapshot = saved(world);
    run_ticks(world, 1);
    uint64_t hash = idem_world_hash(world);
    unsigned char *bytes = snapshot.data;
    size_t missed = 0;
    for (size_t at = 0; at < snapshot.size; at++) {
        missed += idem_world_load(world, bytes, at) != IDEM_DAMAGED;
        for (int bit = 0; bit < 8; bit++) {
            bytes[at] ^= 1 << bit;
            missed += idem_world_load(world, bytes, snapshot.size) != IDEM_DAMAGED;
            bytes[at] ^= 1 << bit;
        }
    }
    cr_assert_eq(missed, 0);
    cr_assert_eq(idem_world_hash(world), hash);
    cr_assert_eq(idem_world_load(world, bytes, snapshot.size), IDEM_OK);
    idem_bytes_free(&snapshot);
    idem_world_destroy(world);
}

Test(snapshot, a_newer_file_is_unsupported) {
    static const struct {
        size_t offset;
        const char *words;
    } cases[] = {{12, "kind 99"}, {16, "format version 99"}, {20, "revision 99"}};
    idem_world *world = bare_world(2, NULL);
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        idem_bytes snapshot = saved(world);
        unsigned char *header = snapshot.data;
        store_u32(header + cases[i].offset, 99);
        store_u64(header + 24, idm_hash_bytes(header, 24));
        cr_assert_eq(idem_world_load(world, snapshot.data, snapshot.size), IDEM_UNSUPPORTED);
        assert_says(idem_world_error(world), cases[i].words);
        idem_bytes_free(&snapshot);
    }
    idem_world_destroy(world);
}

Test(snapshot, refuses_nulls_and_other_files) {
    idem_world *world = bare_world(2, NULL), *opened;
    idem_bytes bytes;
    idem_error error;
    cr_assert_eq(idem_world_save(NULL, &bytes, NULL), IDEM_INVALID);
    cr_assert_eq(idem_world_save(world, NULL, NULL), IDEM_INVALID);
    cr_assert_eq(idem_world_load(NULL, "", 0), IDEM_INVALID);
    cr_assert_eq(idem_world_load(world, NULL, 100), IDEM_INVALID);
    cr_assert_eq(idem_world_open("", 0, NULL, NULL, NULL), IDEM_INVALID);
    cr_assert_eq(idem_world_open("{}", 2, NULL, &opened, &error), IDEM_DAMAGED);
    assert_says(&error, "does not begin as");
    idem_bytes_free(NULL);
    idem_world_destroy(world);
}
