// The moves that create, change and destroy shapes.
#include "property/match.h"

#include <math.h>

#define D (dice->match->dimensions)

// A usual shape weighs about a kilogram.
static idem_fx draw_density(struct dice *dice) {
    double usual = fmax(pow(dice->match->size * dice->match->unit, -D), 1e-9);
    return dice_one_in(dice, 30) ? 0 : dice_number(dice, fmin(usual / 4, 1e9), usual, 3e-10, 3e9);
}

static idem_material draw_material(struct dice *dice) {
    idem_material material = {.friction = dice_number(dice, 0, 1, 0, 100)};
    material.restitution = dice_one_in(dice, 3) ? dice_number(dice, 0, 1, 0, 1) : 0;
    material.rolling_resistance = dice_one_in(dice, 3) ? dice_number(dice, 0, 0.3, 0, 1) : 0;
    material.id = dice_below(dice, 5);
    return material;
}

static idem_filter draw_filter(struct dice *dice) {
    uint64_t layers = dice_layers(dice);
    return (idem_filter){layers, dice_layers(dice)};
}

static idem_vec3 seldom(struct dice *dice, uint64_t odds, idem_vec3 v) {
    return dice_one_in(dice, odds) ? v : (idem_vec3){0, 0, 0};
}

idem_shape spawn_shape(struct dice *dice, idem_world *world, idem_body body) {
    idem_shape3_def def = idem_shape3_def_of(dice_convex(dice));
    idem_body3_def owner;
    twin_read_body(D, world, body, &owner, NULL);
    if (dice_one_in(dice, owner.type == IDEM_DYNAMIC ? 30 : 3)) {
        def.geometry = idem_asset_geometry(dice->match->surfaces[dice_below(dice, MATCH_SURFACES)]);
    } else if (owner.type == IDEM_STATIC && dice->match->wild && dice_one_in(dice, 4)) {
        idem_fx most = 10000 * dice->match->def.units_per_metre;
        def.geometry = twin_box(D, (idem_vec3){most, IDEM_FX(dice->match->size * dice->match->unit), most});
    }
    if (dice_one_in(dice, 2)) {
        def.offset = dice_offset(dice, 1, 370);
        def.rotation = dice_rotation(dice);
    }
    def.sensor = dice_one_in(dice, 6);
    def.zone = def.sensor || dice_one_in(dice, 50) ? dice_below(dice, 3) : 0;
    def.density = draw_density(dice);
    def.material = draw_material(dice);
    def.filter = draw_filter(dice);
    def.surface_velocity = seldom(dice, 10, dice_offset(dice, 4, 500));
    def.one_way = seldom(dice, 10, dice_vector(dice, 1, 1e6));
    def.owner = idem_random_next(&dice->random);
    idem_shape shape = twin_create_shape(D, world, body, &def);
    NOTE(dice, shape);
    return shape;
}

static idem_status create_shape(struct dice *dice, idem_world *world) {
    return status_of_creation(world, spawn_shape(dice, world, dice_body(dice)).generation);
}

#define SHAPE_MOVE(name, call) \
    static idem_status name(struct dice *dice, idem_world *world) { \
        idem_shape shape = dice_shape(dice); \
        return call; \
    }

SHAPE_MOVE(destroy_shape, idem_shape_destroy(world, shape))
SHAPE_MOVE(set_density, idem_shape_set_density(world, shape, draw_density(dice)))
SHAPE_MOVE(set_material, idem_shape_set_material(world, shape, draw_material(dice)))
SHAPE_MOVE(set_filter, idem_shape_set_filter(world, shape, draw_filter(dice)))
SHAPE_MOVE(set_shape_owner, idem_shape_set_owner(world, shape, idem_random_next(&dice->random)))
SHAPE_MOVE(set_surface_velocity,
           twin_set_surface_velocity(D, world, shape, seldom(dice, 2, dice_offset(dice, 4, 500))))
SHAPE_MOVE(set_one_way, twin_set_one_way(D, world, shape, seldom(dice, 2, dice_vector(dice, 1, 1e6))))

const struct move shape_moves[] = {
    MOVE(12, create_shape),        MOVE(4, destroy_shape), MOVE(3, set_density),
    MOVE(3, set_material),         MOVE(4, set_filter),    MOVE(1, set_shape_owner),
    MOVE(2, set_surface_velocity), MOVE(2, set_one_way),   {0}};
