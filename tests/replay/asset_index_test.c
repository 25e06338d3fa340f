// Assets whose hashes a forger has made to collide are still numbered rightly, and in time.
#include "core/endian.h"
#include "replay/image_trees.h"

#include <criterion/criterion.h>
#include <stdlib.h>

// With one step for each that came before, these would take minutes.
enum { COUNT = 150000, NEW_SIZE = 1 + 6 + 4, KNOWN_SIZE = 1 + 4 };

struct forgery {
    idem_asset asset;
    unsigned char bytes[4];
};

static void forge(struct forgery *made, uint32_t content, uint64_t hash) {
    static const struct asset_type type = {.id = ASSET_CHUNK};
    store_u32(made->bytes, content);
    made->asset = (idem_asset){.references = 1, .type = &type, .hash = hash, .bytes = made->bytes, .size = 4};
}

static void write_each_twice(uint64_t (*hash_of)(uint32_t content)) {
    struct forgery *first = calloc(COUNT, sizeof *first), again;
    struct forest forest = {0};
    struct buffer out = {0};
    uint32_t wrong = 0, named = 0;
    for (uint32_t i = 0; i < COUNT; i++) {
        forge(&first[i], i, hash_of(i));
        out.size = 0;
        wrong += !idm_forest_write(&forest, &first[i].asset, &out) || out.size != NEW_SIZE;
    }
    for (uint32_t i = 0; i < COUNT; i++) {
        forge(&again, i, hash_of(i));
        out.size = 0;
        wrong += !idm_forest_write(&forest, &again.asset, &out) || out.size != KNOWN_SIZE;
        named += load_u32(out.data + 1);
        wrong += named != i;
    }
    cr_expect_eq(wrong, 0);
    idm_forest_free(&forest);
    idm_buffer_free(&out, NULL);
    free(first);
}

static uint64_t rising_in_one_bucket(uint32_t content) {
    return (uint64_t)content << 32;
}

static uint64_t falling_in_one_bucket(uint32_t content) {
    return (uint64_t)(COUNT - content) << 32;
}

static uint64_t all_alike(uint32_t content) {
    (void)content;
    return 7;
}

Test(asset_index, colliding_hashes_do_not_make_a_tree_of_assets_hang, .timeout = 60) {
    write_each_twice(rising_in_one_bucket);
    write_each_twice(falling_in_one_bucket);
    write_each_twice(all_alike);
}
