// The moves that create, change and destroy rods.
#include "property/match.h"

#define D (dice->match->dimensions)
#define UNIT (dice->match->unit)

enum { MOST_RODS = 3, MOST_POINTS = 7 };

static idem_rod dice_rod(struct dice *dice, size_t *count) {
    idem_rod rods[MOST_RODS];
    idem_world_rods(dice->world, rods, MOST_RODS, count, NULL);
    bool is_stale = *count == 0 || dice_one_in(dice, 30);
    return is_stale ? (idem_rod){dice_below(dice, 4), 1} : rods[dice_below(dice, *count)];
}

static idem_rod_def draw_def(struct dice *dice) {
    double size = dice->match->size * UNIT;
    idem_rod_def def = idem_rod_def_default();
    def.radius = dice_number(dice, size / 15, size / 5, 0.001 * UNIT, 10 * UNIT);
    def.length = dice_one_in(dice, 3) ? dice_number(dice, size, 6 * size, 0.01 * UNIT, 1000 * UNIT) : 0;
    def.mass = dice_number(dice, 0.01, 2, 1e-6, 1e9);
    def.stretch_stiffness = dice_one_in(dice, 2) ? dice_number(dice, 10, 1e4, 1e-9, 2e9) : IDEM_ROD_RIGID;
    def.bend_stiffness = dice_one_in(dice, 2) ? dice_number(dice, 0, 10, 0, 2e9) : 0;
    def.damping = dice_number(dice, 0, 3, 0, 1e4);
    def.gravity_scale = dice_number(dice, 0.5, 1, -1000, 1000);
    def.friction = dice_number(dice, 0, 1, 0, 100);
    def.filter.mask = dice_layers(dice);
    def.owner = idem_random_next(&dice->random);
    return def;
}

static idem_status create_rod(struct dice *dice, idem_world *world) {
    size_t count;
    idem_rod rod = dice_rod(dice, &count);
    if (count == MOST_RODS) {
        return idem_rod_destroy(world, rod);
    }
    idem_rod_def def = draw_def(dice);
    idem_vec3 points[MOST_POINTS];
    idem_vec2 flat[MOST_POINTS];
    count = 2 + dice_below(dice, MOST_POINTS - 1);
    for (size_t i = 0; i < count; i++) {
        points[i] = i == 0 ? dice_point(dice) : idem_vec3_add(points[i - 1], dice_offset(dice, 1, 140));
        flat[i] = flat_vector(points[i]);
    }
    rod = D == 2 ? idem_rod2_create(world, &def, flat, count) : idem_rod3_create(world, &def, points, count);
    NOTE(dice, rod);
    return status_of_creation(world, rod.generation);
}

// It also notes the rod's points.
#define ROD_MOVE(name, vector, call2, call3) \
    static idem_status name(struct dice *dice, idem_world *world) { \
        size_t count; \
        idem_rod rod = dice_rod(dice, &count); \
        idem_rod_point points[MOST_POINTS] = {0}; \
        idem_rod_points(world, rod, points, MOST_POINTS, &count, NULL); \
        NOTE(dice, points); \
        uint32_t point = dice_below(dice, count + 1); \
        idem_vec3 v = vector; \
        (void)point, (void)v; \
        return D == 2 ? (call2) : (call3); \
    }

#define NO_VECTOR ((idem_vec3){0, 0, 0})

ROD_MOVE(pin_rod, dice_point(dice), idem_rod2_pin(world, rod, point, flat_vector(v)),
         idem_rod3_pin(world, rod, point, v))
ROD_MOVE(tie_rod, dice_offset(dice, 1, 280),
         idem_rod2_tie(world, rod, point, dice_body(dice), flat_vector(v)),
         idem_rod3_tie(world, rod, point, dice_body(dice), v))
ROD_MOVE(throw_rod, dice_offset(dice, 10, 500), idem_rod2_set_velocity(world, rod, point, flat_vector(v)),
         idem_rod3_set_velocity(world, rod, point, v))
ROD_MOVE(release_rod, NO_VECTOR, idem_rod_release(world, rod, point), idem_rod_release(world, rod, 0))

static idem_status set_rod(struct dice *dice, idem_world *world) {
    idem_rod_def def = draw_def(dice);
    return idem_rod_set(world, dice_rod(dice, &(size_t){0}), &def);
}

static idem_status destroy_rod(struct dice *dice, idem_world *world) {
    return idem_rod_destroy(world, dice_rod(dice, &(size_t){0}));
}

const struct move rod_moves[] = {
    MOVE(4, create_rod),  MOVE(2, pin_rod), MOVE(6, tie_rod),     MOVE(2, throw_rod),
    MOVE(1, release_rod), MOVE(2, set_rod), MOVE(3, destroy_rod), {0}};
