// Frames whose blocks end where the caller says.
#include "dynamics/lab.h"
#include "replay/container.h"

enum { BLOCKS = 64, SIZE = BLOCKS * LEAST_CUT_BYTES };

struct even_cuts {
    struct cuts cuts;
    size_t at;
};

static size_t next_even_cut(struct cuts *cuts) {
    size_t *at = &((struct even_cuts *)cuts)->at;
    return *at < SIZE ? *at += LEAST_CUT_BYTES : 0;
}

static size_t packed_size(const unsigned char *bytes, struct cuts *cuts) {
    struct buffer packed = {0}, unpacked = {0};
    OK(idm_compress_in_blocks((struct span){bytes, SIZE}, cuts, &packed, NULL, NULL));
    OK(idm_decompress(span_of(&packed), UINT64_MAX, &unpacked, NULL, NULL));
    cr_assert(unpacked.size == SIZE && memcmp(unpacked.data, bytes, SIZE) == 0);
    size_t size = packed.size;
    idm_buffer_free(&packed, NULL);
    idm_buffer_free(&unpacked, NULL);
    return size;
}

Test(cuts, noise_fits_and_unlike_blocks_get_codes_of_their_own) {
    static unsigned char noise[SIZE], planes[SIZE];
    uint64_t seed = 1;
    for (size_t i = 0; i < SIZE; i++) {
        seed = seed * 6364136223846793005U + 1442695040888963407U;
        noise[i] = (unsigned char)(seed >> 56);
        planes[i] = (unsigned char)(noise[i] % 16 + i / LEAST_CUT_BYTES * 16); // four bits a byte
    }
    cr_expect_geq(packed_size(noise, &(struct even_cuts){{next_even_cut}, 0}.cuts), SIZE);
    cr_expect_lt(packed_size(planes, &(struct even_cuts){{next_even_cut}, 0}.cuts), 0.6 * SIZE);
}

TestInBoth(cuts, a_world_whose_planes_are_cut_loads_as_it_was) {
    for (int i = 0; i < LEAST_CUT_BYTES + 7; i++) {
        DYNAMIC(t, BALL(0.4), .at = {i, lab_random(t, 0, 2)});
    }
    lab_run(t, 1);
    uint64_t hash = idem_world_hash(t->world);
    idem_bytes snapshot = {0};
    OK(idem_world_save(t->world, &snapshot, NULL));
    lab_run(t, 1);
    OK(idem_world_load(t->world, snapshot.data, snapshot.size));
    cr_expect_eq(idem_world_hash(t->world), hash);
    idem_bytes_free(&snapshot);
}
