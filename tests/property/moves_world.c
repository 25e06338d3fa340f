// The moves that change the world as a whole, and the game's blocks.
#include "property/match.h"

static idem_status set_gravity(struct dice *dice, idem_world *world) {
    const struct match *match = dice->match;
    idem_vec3 gravity = dice_one_in(dice, 2) ? match->def.gravity : dice_offset(dice, 20, 1e5);
    return twin_set_gravity(match->dimensions, world, gravity);
}

static idem_status set_sleep(struct dice *dice, idem_world *world) {
    return idem_world_set_sleep(world, !dice_one_in(dice, 4));
}

static idem_status draw_random(struct dice *dice, idem_world *world) {
    uint64_t bits = 0;
    idem_status status = idem_world_random(world, &bits);
    NOTE(dice, bits);
    return status;
}

static idem_status blast(struct dice *dice, idem_world *world) {
    double unit = dice->match->unit;
    idem_blast_def def = idem_blast_def_default();
    def.centre = dice_point(dice);
    def.radius = dice_number(dice, 0, 5 * dice->match->size * unit, 0, 2e4 * unit);
    def.impulse = dice_number(dice, -2 * unit, 5 * unit, -3e9, 3e9);
    def.max_speed = dice_one_in(dice, 2) ? 0 : dice_number(dice, 0, 10 * unit, 0, 500 * unit);
    def.mask = dice_layers(dice);
    def.shield_mask = dice_layers(dice);
    return idem_world_blast(world, &def);
}

static const char *draw_name(struct dice *dice) {
    static const char *const names[] = {"game", "score", "no good"};
    return names[dice_below(dice, LENGTH_OF(names))];
}

static idem_block draw_block(struct dice *dice) {
    return idem_block_find(dice->world, draw_name(dice));
}

static idem_status create_block(struct dice *dice, idem_world *world) {
    static const idem_block_field fields[] = {{"turn", IDEM_TYPE_U32, 0, 0, 0, NULL, 0},
                                              {"scores", IDEM_TYPE_I16, 4, IDEM_BLOCK_TO_END, 0, NULL, 0}};
    const char *name = draw_name(dice);
    size_t size = 2 * dice_below(dice, 1500);
    idem_block block = idem_block_create(world, name, size, fields, dice_below(dice, 3));
    NOTE(dice, block);
    return status_of_creation(world, block.generation);
}

static idem_status destroy_block(struct dice *dice, idem_world *world) {
    return idem_block_destroy(world, draw_block(dice));
}

static idem_status resize_block(struct dice *dice, idem_world *world) {
    idem_block block = draw_block(dice);
    return idem_block_resize(world, block, dice_below(dice, 3000));
}

static idem_status write_block(struct dice *dice, idem_world *world) {
    idem_block block = draw_block(dice);
    uint64_t bits = idem_random_next(&dice->random);
    return idem_block_write(world, block, dice_below(dice, 1000), &bits, sizeof bits);
}

static idem_status edit_block(struct dice *dice, idem_world *world) {
    idem_block block = draw_block(dice);
    unsigned char *bytes = idem_block_open(world, block);
    if (!bytes) {
        return idem_world_error(world)->status;
    }
    idem_block_info info;
    idem_block_read_info(world, block, &info, NULL);
    for (size_t at = dice_below(dice, 500); at < info.size; at += 1 + dice_below(dice, 500)) {
        bytes[at]++;
    }
    idem_status status = idem_block_close(world, block);
    if (status != IDEM_OK) {
        idem_block_discard(world, block);
    }
    return status;
}

const struct move world_moves[] = {MOVE(2, set_gravity),  MOVE(1, set_sleep),
                                   MOVE(2, draw_random),  MOVE(3, blast),
                                   MOVE(3, create_block), MOVE(1, destroy_block),
                                   MOVE(2, resize_block), MOVE(2, write_block),
                                   MOVE(2, edit_block),   {0}};
