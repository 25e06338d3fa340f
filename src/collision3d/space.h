// Exact cross products, and lines cut by planes: what the 3D assets and their rays have in common.
#ifndef IDEM_COLLISION3D_SPACE_H
#define IDEM_COLLISION3D_SPACE_H

#include "core/geometry.h"
#include "core/share.h"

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

static inline idem_vec3 point_along(idem_vec3 origin, idem_vec3 translation, int64_t share) {
    return vec3_add(origin, vec3_share(translation, share));
}

// The stretch of a line that is inside something, in shares of it.
struct stretch {
    int64_t enter; // -1 while the line starts inside
    int64_t leave;
    idem_vec3 normal; // where it enters
};

#define WHOLE_STRETCH ((struct stretch){.enter = -1, .leave = WHOLE_SHARE})

// Keeps what is behind a plane, from how far the line starts above it and how much it rises, at any one
// scale. Returns whether anything is left.
bool idm_stretch_clip(struct stretch *stretch, wide height, wide rise, idem_vec3 normal);

// Keeps what is from `low` to `high` along an axis.
bool idm_stretch_clip_axis(struct stretch *stretch, int axis, idem_fx start, idem_fx travel, idem_fx low,
                           idem_fx high);

bool idm_stretch_clip_box(struct stretch *stretch, idem_vec3 origin, idem_vec3 translation,
                          struct bounds box);

#endif
