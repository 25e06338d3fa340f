// Blocks, through the public API.
#include "replay/game_block.h"

#include "core/endian.h"
#include "replay/block_state.h"

#include <stdio.h>

static struct ledger ledger;
static idem_world *world;
static idem_block game;

static void set_up(void) {
    world = bare_world(2, &ledger);
    game = create_game(world);
}

static void tear_down(void) {
    idem_world_destroy(world);
    cr_assert_eq(ledger.bytes, 0);
}

TestSuite(blocks, .init = set_up, .fini = tear_down);

static void assert_refused(idem_status status, idem_status expected, const char *words) {
    cr_assert_eq(status, expected);
    assert_says(idem_world_error(world), words);
}

static size_t count_blocks(const idem_world *world, idem_block *blocks, size_t capacity) {
    size_t count = 0;
    cr_assert_eq(idem_world_blocks(world, blocks, capacity, &count, NULL), IDEM_OK);
    return count;
}

Test(blocks, changes_reach_the_world_on_closing) {
    uint64_t before = idem_world_hash(world);
    open_game(world)->players[1].score = 7;
    cr_assert_eq(idem_world_hash(world), before);
    cr_assert_eq(score_of(world, 1), 0);
    close_game(world);
    cr_assert_neq(idem_world_hash(world), before);
    cr_assert_eq(score_of(world, 1), 7);

    open_game(world)->players[1].score = 8;
    ASSERT_OK(idem_block_discard(world, game));
    add_score(world, 1, -7);
    cr_assert_eq(idem_world_hash(world), before);
}

Test(blocks, the_state_is_little_endian) {
    open_game(world)->players[0].score = 0x01020304;
    close_game(world);
    const unsigned char *bytes = idm_block_bytes(&world->store, idm_block_at(&world->store, game.index));
    cr_assert_eq(load_u32(bytes + offsetof(struct game, players[0].score)), 0x01020304);
}

Test(blocks, checkpoints_forks_and_snapshots_carry_them) {
    add_score(world, 2, 5);
    idem_checkpoint *checkpoint = checkpoint_of(world);
    idem_world *fork;
    idem_bytes snapshot;
    ASSERT_OK(idem_world_fork(world, &fork, NULL));
    ASSERT_OK(idem_world_save(world, &snapshot, NULL));
    add_score(world, 2, 1);
    cr_assert_eq(score_of(fork, 2), 5);
    ASSERT_OK(idem_world_restore(world, checkpoint));
    cr_assert_eq(score_of(world, 2), 5);
    ASSERT_OK(idem_block_destroy(world, game));
    ASSERT_OK(idem_world_load(world, snapshot.data, snapshot.size));
    cr_assert_eq(score_of(world, 2), 5);
    cr_assert_eq(idem_world_hash(world), idem_world_hash(fork));
    idem_bytes_free(&snapshot);
    idem_world_destroy(fork);
    idem_checkpoint_destroy(checkpoint);
}

Test(blocks, an_open_block_stops_the_step_and_other_changes) {
    assert_refused(idem_block_close(world, game), IDEM_INVALID, "not open");
    open_game(world);
    assert_refused(idem_world_step(world), IDEM_INVALID, "\"game\" is open");
    assert_refused(idem_block_destroy(world, game), IDEM_INVALID, "is open");
    assert_refused(idem_block_resize(world, game, 200), IDEM_INVALID, "is open");
    assert_refused(idem_block_write(world, game, 0, "12345678", 8), IDEM_INVALID, "is open");
    cr_assert_null(idem_block_open(world, game));
    cr_assert_eq(idem_world_tick(world), 0);
    close_game(world);
    run_ticks(world, 1);
}

Test(blocks, a_restore_discards_changes_but_not_the_pointer) {
    ASSERT_OK(idem_block_resize(world, game, 100000));
    idem_checkpoint *large = checkpoint_of(world);
    ASSERT_OK(idem_block_resize(world, game, sizeof(struct game)));
    struct game *stale = open_game(world);
    stale->players[0].score = 1;
    ASSERT_OK(idem_world_restore(world, large));
    run_ticks(world, 1);

    struct game *fresh = open_game(world);
    stale->players[0].score = 2;
    cr_assert_eq(fresh->players[0].score, 0);
    fresh->players[0].score = 3;
    ASSERT_OK(idem_world_restore(world, large));
    assert_refused(idem_block_close(world, game), IDEM_INVALID, "discarded");
    cr_assert_eq(score_of(world, 0), 0);

    size_t held = ledger.bytes;
    for (int i = 0; i < 20; i++) {
        open_game(world);
        ASSERT_OK(idem_world_restore(world, large));
    }
    cr_assert_leq(ledger.bytes, held + 200000);
    idem_checkpoint_destroy(large);
}

enum { MODELS = 5, MODEL_SIZE = 5000 };

struct model {
    idem_block block;
    size_t size;
    unsigned char bytes[MODEL_SIZE];
};

static void change_at_random(struct model *model, const char *name, uint64_t *seed) {
    uint32_t action = draw_below(seed, 8);
    if (idem_block_is_null(model->block)) {
        *model = (struct model){.size = draw_below(seed, MODEL_SIZE)};
        model->block = idem_block_create(world, name, model->size, NULL, 0);
    } else if (action == 0) {
        ASSERT_OK(idem_block_destroy(world, model->block));
        model->block = (idem_block){0};
    } else if (action <= 2) {
        model->size = draw_below(seed, 4) == 0 ? 0 : draw_below(seed, MODEL_SIZE);
        memset(model->bytes + model->size, 0, MODEL_SIZE - model->size);
        ASSERT_OK(idem_block_resize(world, model->block, model->size));
    } else if (action <= 4) {
        size_t offset = draw_below(seed, model->size + 1);
        size_t size = draw_below(seed, model->size - offset + 1);
        memset(model->bytes + offset, (int)draw_below(seed, 256), size);
        ASSERT_OK(idem_block_write(world, model->block, offset, model->bytes + offset, size));
    } else {
        for (uint32_t i = draw_below(seed, 300); i > 0 && model->size > 0; i--) {
            model->bytes[draw_below(seed, model->size)]++;
        }
        memcpy(idem_block_open(world, model->block), model->bytes, model->size);
        ASSERT_OK(idem_block_close(world, model->block));
    }
}

static void assert_reloads(void) {
    idem_bytes snapshot;
    idem_world *copy = NULL;
    idem_error error = {0};
    ASSERT_OK(idem_world_save(world, &snapshot, NULL));
    cr_assert_eq(idem_world_open(snapshot.data, snapshot.size, NULL, &copy, &error), IDEM_OK, "%s",
                 error.message);
    cr_assert_eq(idem_world_hash(copy), idem_world_hash(world));
    idem_world_destroy(copy);
    idem_bytes_free(&snapshot);
}

Test(blocks, random_changes_match_a_model) {
    static const char *const names[MODELS] = {"a", "b", "c", "d", "e"};
    static struct model models[MODELS];
    uint64_t seed = 1;
    for (int round = 0; round < 400; round++) {
        uint32_t changed = draw_below(&seed, MODELS);
        change_at_random(&models[changed], names[changed], &seed);
        size_t count = 1;
        for (int i = 0; i < MODELS; i++) {
            idem_block found = idem_block_find(world, names[i]);
            cr_assert_eq(found.generation, models[i].block.generation);
            idem_block_info info;
            unsigned char bytes[MODEL_SIZE];
            if (idem_block_read_info(world, found, &info, NULL) == IDEM_OK) {
                count++;
                cr_assert(info.size == models[i].size && strcmp(info.name, names[i]) == 0);
                ASSERT_OK(idem_block_read(world, found, 0, bytes, info.size, NULL));
                cr_assert(memcmp(bytes, models[i].bytes, info.size) == 0);
            }
        }
        cr_assert_eq(count_blocks(world, NULL, 0), count);
        assert_reloads();
    }
}

Test(blocks, handles_are_listed_and_go_stale) {
    idem_block other = idem_block_create(world, "other", 4, NULL, 0);
    ASSERT_OK(idem_block_destroy(world, game));
    idem_block listed[2] = {{0}};
    cr_assert_eq(count_blocks(world, listed, 2), 1);
    cr_assert(listed[0].index == other.index && listed[0].generation == other.generation);
    cr_assert_eq(create_game(world).index, game.index);
    cr_assert(idem_block_exists(world, other) && !idem_block_exists(world, game));
    assert_refused(idem_block_resize(world, game, 100), IDEM_STALE_HANDLE, "destroyed");
    cr_assert_null(idem_block_open(world, (idem_block){0}));
    cr_assert_null(idem_block_open(NULL, other));
}

static void assert_not_created(const char *name, size_t size, const idem_block_field *fields, size_t count,
                               const char *words) {
    uint64_t before = idem_world_hash(world);
    cr_assert(idem_block_is_null(idem_block_create(world, name, size, fields, count)), "%s", words);
    assert_says(idem_world_error(world), words);
    cr_assert_eq(idem_world_hash(world), before);
}

#define FIELDS(...) \
    (const idem_block_field[]) { \
        __VA_ARGS__ \
    }
#define U32(text, at, length) \
    { .name = text, .type = IDEM_TYPE_U32, .offset = at, .count = length }

Test(blocks, bad_definitions_are_refused) {
    assert_not_created(NULL, 1, NULL, 0, "name is null");
    assert_not_created("", 1, NULL, 0, "name must have");
    assert_not_created("a.b", 1, NULL, 0, "name must have");
    assert_not_created("a_name_of_thirty_two_characters_", 1, NULL, 0, "name must have");
    assert_not_created("game", 1, NULL, 0, "another block");
    assert_not_created("b", IDEM_BLOCK_MAX_SIZE + 1, NULL, 0, "size is");
    assert_not_created("b", 8, NULL, 1, "fields is null");
    assert_not_created("b", 8, FIELDS({.name = "x"}), 1, "field x: type is 0");
    assert_not_created("b", 8, FIELDS(U32("x", 6, 0)), 1, "does not fit");
    assert_not_created("b", 8, FIELDS(U32("x", 0, 0x40000000)), 1, "does not fit");
    assert_not_created("b", 8, FIELDS(U32("x", 0, 0), U32("y", 2, 0)), 2, "field y: offset is 2");
    assert_not_created("b", 8, FIELDS(U32("x", 0, 0), U32("x", 4, 0)), 2, "another field");
    assert_not_created("b", 8, FIELDS(U32("x", 0, IDEM_BLOCK_TO_END), U32("y", 8, 0)), 2, "last field");
    assert_not_created("b", 8, FIELDS({.name = "s", .type = IDEM_TYPE_STRUCT}), 1, "struct needs");
    idem_block_field loop = {"s", IDEM_TYPE_STRUCT, 0, 0, 8, &loop, 1};
    assert_not_created("b", 8, &loop, 1, "nest more than 4");
}

Test(blocks, sizes_and_ranges_may_not_cut_a_field) {
    idem_block list =
        idem_block_create(world, "list", 4, FIELDS(U32("n", 0, 0), U32("v", 4, IDEM_BLOCK_TO_END)), 2);
    ASSERT_OK(idem_block_resize(world, list, 12));
    assert_refused(idem_block_resize(world, list, 14), IDEM_INVALID, "cuts its last element");
    assert_refused(idem_block_resize(world, list, 0), IDEM_INVALID, "field n");
    uint32_t value = 9;
    assert_refused(idem_block_write(world, list, 8, &value, 2), IDEM_INVALID, "cuts the field v[1]");
    assert_refused(idem_block_write(world, list, 12, &value, 4), IDEM_INVALID, "beyond the block's 12 bytes");
    cr_assert_eq(idem_block_read(world, list, SIZE_MAX, &value, 4, NULL), IDEM_INVALID);
    cr_assert_eq(idem_block_read(world, list, 1, &value, 3, NULL), IDEM_INVALID);
}

Test(blocks, their_number_is_limited) {
    for (int i = 1; i < IDEM_BLOCK_MAX_COUNT; i++) {
        char name[16];
        snprintf(name, sizeof name, "b%d", i);
        idem_block_create(world, name, 0, NULL, 0);
    }
    cr_assert_eq(count_blocks(world, NULL, 0), IDEM_BLOCK_MAX_COUNT);
    assert_not_created("one_more", 0, NULL, 0, "at most 1024");
}

// Saves the world with one byte of a table changed.
static void assert_damaged(uint32_t id, uint32_t index, size_t offset, unsigned char value,
                           const char *words) {
    idem_world *fork;
    idem_bytes snapshot;
    ASSERT_OK(idem_world_fork(world, &fork, NULL));
    ((unsigned char *)table_write(&fork->store.tables[id], index))[offset] = value;
    ASSERT_OK(idem_world_save(fork, &snapshot, NULL));
    assert_refused(idem_world_load(world, snapshot.data, snapshot.size), IDEM_DAMAGED, words);
    idem_bytes_free(&snapshot);
    idem_world_destroy(fork);
}

Test(blocks, unsound_ones_do_not_load) {
    idem_block_create(world, "gamf", 1, NULL, 0);
    assert_damaged(TABLE_BLOCKS, 0, offsetof(struct block_record, size) + 1, 1, "sizes of their tables");
    assert_damaged(TABLE_BLOCKS, 1, offsetof(struct block_record, first_line), 9, "sizes of their tables");
    assert_damaged(TABLE_BLOCKS, 0, offsetof(struct block_record, field_count) + 1, 1, "blocks");
    assert_damaged(TABLE_BLOCKS, 0, offsetof(struct block_record, generation), 9, "never given out");
    assert_damaged(TABLE_BLOCKS, 0, offsetof(struct block_record, name) + 31, 'x', "name must have");
    assert_damaged(TABLE_BLOCKS, 1, offsetof(struct block_record, name) + 3, 'e', "another block");
    assert_damaged(TABLE_BLOCK_LINES, 1, BLOCK_LINE_SIZE - 1, 1, "beyond its size");
    assert_damaged(TABLE_BLOCK_FIELDS, 1, offsetof(struct block_field, descendants), 200, "struct needs");
    assert_damaged(TABLE_BLOCK_FIELDS, 3, offsetof(struct block_field, offset), 200, "field score");
}
