// Boxes along the axes, which hold both their ends. In 2D, z is 0.
#ifndef IDEM_CORE_BOUNDS_H
#define IDEM_CORE_BOUNDS_H

#include "core/vec3.h"

#include <stddef.h>

struct bounds {
    idem_vec3 low, high;
};

ALWAYS_INLINE struct bounds bounds_around(idem_vec3 centre, idem_vec3 half) {
    return (struct bounds){vec3_sub(centre, half), vec3_add(centre, half)};
}

ALWAYS_INLINE struct bounds bounds_with(struct bounds bounds, idem_vec3 point) {
    return (struct bounds){vec3_min(bounds.low, point), vec3_max(bounds.high, point)};
}

// Of at least one.
ALWAYS_INLINE struct bounds bounds_of_points(const idem_vec3 *points, size_t count) {
    struct bounds bounds = {points[0], points[0]};
    for (size_t i = 1; i < count; i++) {
        bounds = bounds_with(bounds, points[i]);
    }
    return bounds;
}

ALWAYS_INLINE struct bounds bounds_of_triangle(const idem_vec3 corners[3]) {
    return bounds_with(bounds_with((struct bounds){corners[0], corners[0]}, corners[1]), corners[2]);
}

static inline struct bounds bounds_shared(struct bounds a, struct bounds b) {
    return (struct bounds){vec3_max(a.low, b.low), vec3_min(a.high, b.high)};
}

static inline bool bounds_are_empty(struct bounds bounds) {
    return bounds.low.x > bounds.high.x || bounds.low.y > bounds.high.y || bounds.low.z > bounds.high.z;
}

static inline struct bounds bounds_padded(int dimensions, struct bounds bounds, idem_fx padding) {
    idem_vec3 all_round = {padding, padding, dimensions == 2 ? 0 : padding};
    return (struct bounds){vec3_sub(bounds.low, all_round), vec3_add(bounds.high, all_round)};
}

#endif
