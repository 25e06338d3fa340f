// Exact cross products, and lines cut by planes: what the 3D assets and their rays have in common.
#ifndef IDEM_COLLISION3D_SPACE_H
#define IDEM_COLLISION3D_SPACE_H

#include "core/geometry.h"

// Fractions of a line are Q1.62 here, which tells apart every raw unit of the longest ray but a few.
#define FINE_SHIFT 62
#define FINE_ONE (INT64_C(1) << FINE_SHIFT)

struct wide_vec3 {
    wide at[3];
};

// Twice the area of a triangle, along its normal.
static inline struct wide_vec3 area_vector(idem_vec3 a, idem_vec3 b, idem_vec3 c) {
    idem_vec3 u = vec3_sub(b, a), v = vec3_sub(c, a);
    return (struct wide_vec3){{wide_sub(wide_mul(u.y, v.z), wide_mul(u.z, v.y)),
                               wide_sub(wide_mul(u.z, v.x), wide_mul(u.x, v.z)),
                               wide_sub(wide_mul(u.x, v.y), wide_mul(u.y, v.x))}};
}

// Of unit length, or zero for zero.
idem_vec3 idm_wide_direction(const struct wide_vec3 *v);

static inline int dominant_axis(idem_vec3 v) {
    idem_fx largest = vec3_largest(v);
    return fx_abs(v.x) == largest ? 0 : fx_abs(v.y) == largest ? 1 : 2;
}

static inline idem_vec3 vec3_splat(idem_fx value) {
    return (idem_vec3){value, value, value};
}

static inline idem_vec3 vec3_on_axis(int axis, idem_fx value) {
    return (idem_vec3){axis == 0 ? value : 0, axis == 1 ? value : 0, axis == 2 ? value : 0};
}

// origin + translation × fine, where `fine` is a fraction in Q1.62.
static inline idem_vec3 point_along(idem_vec3 origin, idem_vec3 translation, int64_t fine) {
    return (idem_vec3){origin.x + wide_narrow(wide_mul(translation.x, fine), FINE_SHIFT),
                       origin.y + wide_narrow(wide_mul(translation.y, fine), FINE_SHIFT),
                       origin.z + wide_narrow(wide_mul(translation.z, fine), FINE_SHIFT)};
}

// The stretch of a line that is inside something, in fine fractions.
struct stretch {
    int64_t enter; // -1 while the line starts inside
    int64_t leave;
    idem_vec3 normal; // where it enters
};

#define WHOLE_STRETCH ((struct stretch){.enter = -1, .leave = FINE_ONE})

// Keeps what is behind a plane, from how far the line starts above it and how much it rises, at any one
// scale. Returns whether anything is left.
bool idm_stretch_clip(struct stretch *stretch, wide height, wide rise, idem_vec3 normal);

// Keeps what is from `low` to `high` along an axis.
bool idm_stretch_clip_axis(struct stretch *stretch, int axis, idem_fx start, idem_fx travel, idem_fx low,
                           idem_fx high);

bool idm_stretch_clip_box(struct stretch *stretch, idem_vec3 origin, idem_vec3 translation,
                          struct bounds box);

struct bounds idm_bounds_of_points(const idem_vec3 *points, size_t count);

#endif
