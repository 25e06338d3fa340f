// Small pieces of plane geometry that this folder shares.
#ifndef IDEM_COLLISION2D_PLANE_H
#define IDEM_COLLISION2D_PLANE_H

#include "core/geometry.h"
#include "core/share.h"

// A pose without its third dimension.
struct place {
    idem_vec2 position;
    idem_rot2 rotation;
};

ALWAYS_INLINE struct place place_of(const struct pose *pose) {
    return (struct place){vec3_xy(pose->position), pose->rotation.planar};
}

ALWAYS_INLINE idem_vec2 place_apply(const struct place *place, idem_vec2 point) {
    return vec2_add(place->position, rot2_apply(place->rotation, point));
}

ALWAYS_INLINE struct place place_inverse(const struct place *place) {
    return (struct place){vec2_negate(rot2_unapply(place->rotation, place->position)),
                          rot2_inverse(place->rotation)};
}

static inline idem_vec2 left_normal(idem_vec2 from, idem_vec2 to) {
    return idem_vec2_normalize(vec2_left(vec2_sub(to, from)));
}

// Balls, capsules and boxes are all blocks: a rectangle, which may be a line or a point, and a radius.
struct block {
    idem_vec2 half;
    idem_fx radius;
};

ALWAYS_INLINE bool is_block(const struct geometry *geometry) {
    return geometry->kind <= IDEM_BOX;
}

ALWAYS_INLINE struct block block_of(const struct geometry *geometry) {
    if (geometry->kind == IDEM_BOX) {
        return (struct block){vec3_xy(geometry->half_extents), 0};
    }
    return (struct block){{0, geometry->kind == IDEM_CAPSULE ? geometry->half_length : 0}, geometry->radius};
}

// How far a turned rectangle reaches along each axis.
ALWAYS_INLINE idem_vec2 turned_half(idem_vec2 half, idem_rot2 rotation) {
    idem_vec2 size = vec2_abs((idem_vec2){rotation.cos, rotation.sin});
    return (idem_vec2){vec2_dot(half, size), vec2_dot(half, (idem_vec2){size.y, size.x})};
}

#endif
