// Shapes: geometry fixed to a body, with a material and a filter.
//
// A shape is 1 cm to 250 m a side and lies within 500 m of its body's origin; on a static body, both limits
// are 20 km.
#ifndef IDEM_SHAPE_H
#define IDEM_SHAPE_H

#include "geometry.h"

IDEM_BEGIN_C

typedef struct idem_material {
    idem_fx friction;           // 0 to 100 (0.6); a pair takes the geometric mean
    idem_fx restitution;        // 0 to 1 (0); a pair takes the larger
    idem_fx rolling_resistance; // 0 to 1 (0), as a share of the shape's radius; a pair takes the larger
    uint64_t id;                // the game's own; hits, contacts and events report it
} idem_material;

IDEM_API idem_material idem_material_default(void);

// Two shapes meet if each is on a layer that the other's mask has.
typedef struct idem_filter {
    uint64_t layers; // (layer 1)
    uint64_t mask;   // (all)
} idem_filter;

#define IDEM_ALL_LAYERS UINT64_MAX
#define IDEM_LAYER(number) (UINT64_C(1) << ((number)-1)) // for constants from 1 to 64

// Layers are numbered from 1 to 64. Any other number is no layer.
IDEM_API uint64_t idem_layer(int number);
IDEM_API bool idem_layers_have(uint64_t layers, int number);
IDEM_API uint64_t idem_layers_with(uint64_t layers, int number, bool present);

typedef struct idem_shape2_def {
    uint32_t size;
    bool sensor; // reports the bodies in it that are not static, and has no mass and no contacts
    idem_geometry geometry;
    idem_vec2 offset; // the geometry's place in the body's frame
    idem_fx angle;
    idem_fx density; // kilograms a square unit (1)
    idem_material material;
    idem_filter filter;
    idem_vec2 surface_velocity; // of a conveyor, in the body's frame
    idem_vec2 one_way;          // unless zero, the only side from which it is solid, in the body's frame
    uint64_t zone;              // sensors with the same zone, other than 0, act as one
    uint64_t owner;
} idem_shape2_def;

typedef struct idem_shape3_def {
    uint32_t size;
    bool sensor;
    idem_geometry geometry;
    idem_vec3 offset;
    idem_quat rotation;
    idem_fx density; // kilograms a cubic unit (1)
    idem_material material;
    idem_filter filter;
    idem_vec3 surface_velocity;
    idem_vec3 one_way;
    uint64_t zone;
    uint64_t owner;
} idem_shape3_def;

IDEM_API void idem_shape2_def_init(idem_shape2_def *def, size_t size);
IDEM_API void idem_shape3_def_init(idem_shape3_def *def, size_t size);

static inline idem_shape2_def idem_shape2_def_of(idem_geometry geometry) {
    idem_shape2_def def;
    idem_shape2_def_init(&def, sizeof def);
    def.geometry = geometry;
    return def;
}

static inline idem_shape3_def idem_shape3_def_of(idem_geometry geometry) {
    idem_shape3_def def;
    idem_shape3_def_init(&def, sizeof def);
    def.geometry = geometry;
    return def;
}

// These return the null handle on failure.
IDEM_API idem_shape idem_shape2_create(idem_world *world, idem_body body, const idem_shape2_def *def);
IDEM_API idem_shape idem_shape3_create(idem_world *world, idem_body body, const idem_shape3_def *def);

IDEM_API idem_status idem_shape_destroy(idem_world *world, idem_shape shape);

IDEM_API bool idem_shape_exists(const idem_world *world, idem_shape shape);
IDEM_API idem_body idem_shape_body(const idem_world *world, idem_shape shape); // null for a stale shape

// Reads the shape as it is now into an initialised def. The asset is lent for as long as the shape exists.
IDEM_API idem_status idem_shape2_read(const idem_world *world, idem_shape shape, idem_shape2_def *def,
                                      idem_error *error);
IDEM_API idem_status idem_shape3_read(const idem_world *world, idem_shape shape, idem_shape3_def *def,
                                      idem_error *error);

IDEM_API idem_status idem_shape_set_density(idem_world *world, idem_shape shape, idem_fx density);
IDEM_API idem_status idem_shape_set_material(idem_world *world, idem_shape shape, idem_material material);
IDEM_API idem_status idem_shape_set_filter(idem_world *world, idem_shape shape, idem_filter filter);
IDEM_API idem_status idem_shape_set_owner(idem_world *world, idem_shape shape, uint64_t owner);
IDEM_API idem_status idem_shape2_set_surface_velocity(idem_world *world, idem_shape shape,
                                                      idem_vec2 velocity);
IDEM_API idem_status idem_shape3_set_surface_velocity(idem_world *world, idem_shape shape,
                                                      idem_vec3 velocity);
IDEM_API idem_status idem_shape2_set_one_way(idem_world *world, idem_shape shape, idem_vec2 side);
IDEM_API idem_status idem_shape3_set_one_way(idem_world *world, idem_shape shape, idem_vec3 side);

IDEM_END_C
#endif
