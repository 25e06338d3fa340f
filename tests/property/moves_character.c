// The moves of characters.
#include "property/match.h"

// Mostly a character, if there is one.
static idem_body draw_character(struct dice *dice) {
    idem_body all[MATCH_MAX_BODIES];
    size_t count = 0;
    idem_world_characters(dice->world, all, MATCH_MAX_BODIES, &count, NULL);
    return count == 0 || dice_one_in(dice, 20) ? dice_body(dice) : all[dice_below(dice, count)];
}

static idem_fx draw_length(struct dice *dice, double sizes) {
    double unit = dice->match->unit;
    return dice_one_in(dice, 4) ? 0 : dice_number(dice, 0, sizes * dice->match->size * unit, 0, 250 * unit);
}

static idem_character_def draw_def(struct dice *dice) {
    double unit = dice->match->unit;
    idem_character_def def = idem_character_def_of(dice->world, dice_convex(dice));
    idem_slide_rules *rules = &def.rules;
    idem_pose3 pose = dice_pose(dice);
    def.position = pose.position;
    if (dice_one_in(dice, 3)) {
        def.rotation = pose.rotation;
        def.angle = flat_pose(pose).angle;
        rules->up = dice_vector(dice, 1, 1e9);
    }
    def.filter.mask = dice_layers(dice);
    rules->slope_limit = dice_number(dice, 0.5, 1, 0, 1.55);
    rules->skin = dice_number(dice, 0.002 * unit, 0.02 * unit, 0.001 * unit, unit);
    rules->step_height = draw_length(dice, 1);
    rules->roll_height = draw_length(dice, 0.3);
    rules->snap_distance = draw_length(dice, 1);
    rules->seam_distance = draw_length(dice, 0.2);
    rules->max_slides = 1 + dice_below(dice, IDEM_MAX_SLIDES);
    rules->upright_walls = !dice_one_in(dice, 4);
    rules->keep_wall_velocity = dice_one_in(dice, 4);
    def.mass = dice_number(dice, 1, 100, 1e-6, 1e9);
    def.push_factor = dice_number(dice, 0, 2, 0, 100);
    def.max_push = draw_length(dice, 2);
    return def;
}

static idem_status create_character(struct dice *dice, idem_world *world) {
    idem_character_def def = draw_def(dice);
    idem_body character = idem_character_create(world, &def);
    NOTE(dice, character);
    return status_of_creation(world, character.generation);
}

static idem_status configure_character(struct dice *dice, idem_world *world) {
    idem_character_def def = draw_def(dice);
    return idem_character_configure(world, draw_character(dice), &def);
}

static idem_status reshape_character(struct dice *dice, idem_world *world) {
    idem_geometry geometry = dice_convex(dice);
    return idem_character_set_geometry(world, draw_character(dice), &geometry);
}

static idem_status turn_character(struct dice *dice, idem_world *world) {
    idem_pose3 pose = dice_pose(dice);
    idem_body character = draw_character(dice);
    return dice->match->dimensions == 2 ? idem_character2_set_angle(world, character, flat_pose(pose).angle)
                                        : idem_character3_set_rotation(world, character, pose.rotation);
}

static idem_status reset_character(struct dice *dice, idem_world *world) {
    return idem_character_reset(world, draw_character(dice));
}

static idem_status drop_character(struct dice *dice, idem_world *world) {
    return idem_character_drop_through(world, draw_character(dice));
}

// Its answers are drawn, so only the recording can know them.
static bool toss_coin(void *context, const idem_world *world, const idem_hit *hit) {
    (void)world;
    NOTE(context, *hit);
    return dice_one_in(context, 2);
}

static idem_status move_character(struct dice *dice, idem_world *world) {
    idem_body character = draw_character(dice);
    idem_move move = idem_move_by(dice_offset(dice, 1, 500));
    if (dice_one_in(dice, 2)) {
        move = idem_move_at(dice_offset(dice, 20, 1000));
        move.velocity.y = -idem_fx_abs(move.velocity.y);
    }
    move.ticks = dice_number(dice, 0.5, 1, 0.001, 10);
    move.filter = dice_one_in(dice, 4) ? toss_coin : NULL;
    move.context = dice;
    idem_move_result result;
    idem_status status = idem_character_move(world, character, &move, &result);
    if (status == IDEM_OK) {
        dice_note(dice, result.collisions, result.collision_count * sizeof *result.collisions);
        dice_note(dice, result.supports, result.support_count * sizeof *result.supports);
    }
    return status;
}

const struct move character_moves[] = {MOVE(4, create_character),  MOVE(1, configure_character),
                                       MOVE(2, reshape_character), MOVE(1, turn_character),
                                       MOVE(1, reset_character),   MOVE(1, drop_character),
                                       MOVE(16, move_character),   {0}};
