// A game's state as a described block, for the tests of blocks, recordings and inspection.
#ifndef TESTS_REPLAY_GAME_BLOCK_H
#define TESTS_REPLAY_GAME_BLOCK_H

#include "replay/heap_world.h"

#define ASSERT_OK(call) cr_assert_eq(call, IDEM_OK)

struct player {
    idem_vec2 aim;
    int32_t score;
    uint16_t items[2];
};

struct game {
    uint64_t round;
    struct player players[3];
    unsigned char notes[8]; // not described
};

static inline idem_block create_game(idem_world *world) {
    static const idem_block_field player_fields[] = {
        IDEM_BLOCK_FIELD(struct player, aim, IDEM_TYPE_VEC2),
        IDEM_BLOCK_FIELD(struct player, score, IDEM_TYPE_I32),
        IDEM_BLOCK_ARRAY(struct player, items, IDEM_TYPE_U16, 2),
    };
    static const idem_block_field game_fields[] = {
        IDEM_BLOCK_FIELD(struct game, round, IDEM_TYPE_U64),
        IDEM_BLOCK_STRUCTS(struct game, players, struct player, 3, player_fields),
    };
    idem_block block = idem_block_create(world, "game", sizeof(struct game), game_fields, 2);
    cr_assert(!idem_block_is_null(block), "%s", idem_world_error(world)->message);
    return block;
}

static inline struct game *open_game(idem_world *world) {
    struct game *game = idem_block_open(world, idem_block_find(world, "game"));
    if (!game) {
        abort();
    }
    return game;
}

static inline void close_game(idem_world *world) {
    ASSERT_OK(idem_block_close(world, idem_block_find(world, "game")));
}

static inline void add_score(idem_world *world, int player, int32_t points) {
    open_game(world)->players[player].score += points;
    close_game(world);
}

static inline int32_t score_of(const idem_world *world, int player) {
    struct game game = {0};
    ASSERT_OK(idem_block_read(world, idem_block_find(world, "game"), 0, &game, sizeof game, NULL));
    return game.players[player].score;
}

static inline idem_world *game_world(uint32_t dimensions, int bodies, struct ledger *ledger) {
    idem_world *world = bodies > 0 ? heap_world(dimensions, bodies, ledger) : bare_world(dimensions, ledger);
    create_game(world);
    return world;
}

static inline idem_checkpoint *checkpoint_of(idem_world *world) {
    idem_checkpoint *checkpoint = NULL;
    ASSERT_OK(idem_checkpoint_create(NULL, &checkpoint, NULL));
    ASSERT_OK(idem_world_checkpoint(world, checkpoint));
    return checkpoint;
}

// Each has one command, which `points` tells apart from those of other timelines.
static inline void score_ticks(idem_world *world, int ticks, int32_t points) {
    for (int tick = 0; tick < ticks; tick++) {
        add_score(world, 0, points);
        run_ticks(world, 1);
    }
}

// The next of a fixed sequence, below `bound`.
static inline uint32_t draw_below(uint64_t *seed, uint32_t bound) {
    *seed = *seed * 6364136223846793005U + 1442695040888963407U;
    return (uint32_t)(*seed >> 33) % bound;
}

#endif
