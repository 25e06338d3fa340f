// Draws the numbers, geometry and handles that moves and queries are made of.
#include "property/match.h"

#include "core/store.h"

#include <math.h>

#define NONSENSE_ODDS 200
#define WILD_ODDS 8

struct dice dice_for(const struct match *match, const idem_world *world, uint64_t purpose) {
    return (struct dice){match, world, idem_random_seeded(match->seed << 32 ^ purpose), 0};
}

void dice_note(struct dice *dice, const void *bytes, size_t size) {
    dice->digest = dice->digest * 31 + (size > 0 ? idm_hash_bytes(bytes, size) : 1);
}

uint64_t dice_below(struct dice *dice, uint64_t bound) {
    return idem_random_below(&dice->random, bound);
}

bool dice_one_in(struct dice *dice, uint64_t odds) {
    return dice_below(dice, odds) == 0;
}

static idem_fx as_fx(double value) {
    return fabs(value) < 2147483647 ? llround(ldexp(value, 32)) : value < 0 ? IDEM_FX_MIN : IDEM_FX_MAX;
}

idem_fx dice_between(struct dice *dice, double low, double high) {
    return idem_random_fx(&dice->random, as_fx(low), as_fx(high));
}

idem_fx dice_number(struct dice *dice, double low, double high, double least, double most) {
    static const idem_fx nonsense[] = {INT64_MIN, IDEM_FX_MIN, IDEM_FX_MAX, -1};
    if (dice_one_in(dice, NONSENSE_ODDS)) {
        return nonsense[dice_below(dice, LENGTH_OF(nonsense))];
    }
    if (!dice->match->wild || !dice_one_in(dice, WILD_ODDS)) {
        return dice_between(dice, fmax(low, least), fmin(high, most));
    }
    if (dice_one_in(dice, 2)) {
        return as_fx(dice_one_in(dice, 2) ? least : most);
    }
    double shrink = ldexp(1, -(int)dice_below(dice, 20));
    return dice_between(dice, least < 0 ? least * shrink : least, fmax(least, most * shrink));
}

idem_vec3 dice_vector(struct dice *dice, double usual, double most) {
    idem_fx parts[3] = {0, 0, 0};
    for (int axis = 0; axis < dice->match->dimensions; axis++) {
        parts[axis] = dice_number(dice, -usual, usual, -most, most);
    }
    return (idem_vec3){parts[0], parts[1], parts[2]};
}

idem_vec3 dice_spin(struct dice *dice, double usual, double most) {
    idem_vec3 v = dice_vector(dice, usual, most);
    return dice->match->dimensions == 2 ? (idem_vec3){0, 0, v.x} : v;
}

idem_vec3 dice_offset(struct dice *dice, double sizes, double most_metres) {
    return dice_vector(dice, sizes * dice->match->size * dice->match->unit, most_metres * dice->match->unit);
}

idem_vec3 dice_point(struct dice *dice) {
    if (dice_one_in(dice, 20)) {
        return dice_offset(dice, 3, 1e6);
    }
    return idem_vec3_add(dice->match->centre, dice_offset(dice, 2.5, 3 * dice->match->size));
}

idem_quat dice_rotation(struct dice *dice) {
    if (dice_one_in(dice, 3)) {
        return dice_one_in(dice, 30) ? (idem_quat){0} : IDEM_QUAT_IDENTITY;
    }
    idem_fx parts[4];
    for (int i = 0; i < 4; i++) {
        parts[i] = dice_number(dice, -2, 2, -1e9, 1e9);
    }
    return (idem_quat){parts[0], parts[1], parts[2], parts[3]};
}

idem_pose3 dice_pose(struct dice *dice) {
    idem_vec3 position = dice_point(dice);
    return (idem_pose3){position, dice_rotation(dice)};
}

idem_geometry dice_convex(struct dice *dice) {
    const struct match *match = dice->match;
    double usual = match->size * match->unit;
    idem_fx halves[3];
    for (int i = 0; i < 3; i++) {
        halves[i] = dice_number(dice, usual / 4, usual, 0.005 * match->unit, 125 * match->unit);
    }
    switch (dice_below(dice, match->dimensions == 2 && !dice_one_in(dice, 10) ? 5 : 6)) {
    case 0:
        return idem_ball(halves[0]);
    case 1:
        return idem_capsule(halves[0], halves[1]);
    case 2:
        return idem_asset_geometry(match->hulls[dice_below(dice, MATCH_HULLS)]);
    case 5:
        return idem_cylinder(halves[0], halves[1]);
    default:
        return twin_box(match->dimensions, (idem_vec3){halves[0], halves[1], halves[2]});
    }
}

uint64_t dice_layers(struct dice *dice) {
    return dice_one_in(dice, 4) ? dice_below(dice, 4) | dice_below(dice, 2) << 63 : IDEM_ALL_LAYERS;
}

idem_body dice_body(struct dice *dice) {
    idem_body bodies[MATCH_MAX_BODIES];
    size_t count = 0;
    idem_world_bodies(dice->world, bodies, MATCH_MAX_BODIES, &count, NULL);
    count = count < MATCH_MAX_BODIES ? count : MATCH_MAX_BODIES;
    if (count < 2 || dice_one_in(dice, 40)) {
        uint32_t index = dice_below(dice, 2 * MATCH_MAX_BODIES);
        return (idem_body){index, dice_below(dice, 30)};
    }
    return bodies[dice_one_in(dice, 200) ? 0 : 1 + dice_below(dice, count - 1)];
}

idem_shape dice_shape(struct dice *dice) {
    idem_shape shapes[4];
    size_t count = 0;
    if (idem_body_shapes(dice->world, dice_body(dice), shapes, 4, &count, NULL) != IDEM_OK || count == 0) {
        return (idem_shape){dice_below(dice, 2 * MATCH_MAX_SHAPES), 1};
    }
    return shapes[dice_below(dice, count < 4 ? count : 4)];
}
