// Points, boxes and colours in floating point. Pictures are made with them, and no result of a simulation.
#ifndef IDEM_TOOL_DRAWING_H
#define IDEM_TOOL_DRAWING_H

#include "idem/fx.h"

#include <math.h>

#define HALF_TURN 3.14159265358979323846

static inline double clamp(double value, double low, double high) {
    return value > low ? (value < high ? value : high) : low;
}

// ---- Points, which serve as directions too

typedef struct point {
    double x, y, z;
} point;

static inline point point_of(idem_vec3 v) {
    return (point){idem_fx_to_double(v.x), idem_fx_to_double(v.y), idem_fx_to_double(v.z)};
}

static inline idem_vec3 vector_of(point p) {
    return (idem_vec3){idem_fx_from_double(p.x), idem_fx_from_double(p.y), idem_fx_from_double(p.z)};
}

static inline point along(point from, point direction, double amount) {
    return (point){from.x + direction.x * amount, from.y + direction.y * amount,
                   from.z + direction.z * amount};
}

static inline point minus(point a, point b) {
    return along(a, b, -1);
}

static inline double dot(point a, point b) {
    return a.x * b.x + a.y * b.y + a.z * b.z;
}

static inline point cross(point a, point b) {
    return (point){a.y * b.z - a.z * b.y, a.z * b.x - a.x * b.z, a.x * b.y - a.y * b.x};
}

static inline double length_of(point p) {
    return sqrt(dot(p, p));
}

static inline point unit(point p) {
    double length = length_of(p);
    return along((point){0}, p, length > 0 ? 1 / length : 0);
}

// ---- Frames

typedef struct frame {
    point origin, x, y, z;
} frame;

static inline point from_frame(const frame *axes, point p) {
    return along(along(along(axes->origin, axes->x, p.x), axes->y, p.y), axes->z, p.z);
}

static inline point into_frame(const frame *axes, point p) {
    point offset = minus(p, axes->origin);
    return (point){dot(offset, axes->x), dot(offset, axes->y), dot(offset, axes->z)};
}

// ---- Regions: boxes along the axes

typedef struct region {
    point low, high;
} region;

#define NO_REGION ((region){{INFINITY, INFINITY, INFINITY}, {-INFINITY, -INFINITY, -INFINITY}})

static inline bool is_empty(region box) {
    return !(box.low.x <= box.high.x && box.low.y <= box.high.y && box.low.z <= box.high.z);
}

static inline point lowest(point a, point b) {
    return (point){a.x < b.x ? a.x : b.x, a.y < b.y ? a.y : b.y, a.z < b.z ? a.z : b.z};
}

static inline point highest(point a, point b) {
    return (point){a.x > b.x ? a.x : b.x, a.y > b.y ? a.y : b.y, a.z > b.z ? a.z : b.z};
}

static inline region joined(region a, region b) {
    return is_empty(b) ? a : (region){lowest(a.low, b.low), highest(a.high, b.high)};
}

static inline region with_point(region box, point p) {
    return joined(box, (region){p, p});
}

static inline region common_part(region a, region b) {
    return (region){highest(a.low, b.low), lowest(a.high, b.high)};
}

static inline region grown(region box, double margin) {
    return (region){along(box.low, (point){1, 1, 1}, -margin), along(box.high, (point){1, 1, 1}, margin)};
}

static inline point middle_of(region box) {
    return along(box.low, minus(box.high, box.low), 0.5);
}

static inline double diagonal_of(region box) {
    return length_of(minus(box.high, box.low));
}

// ---- Colours, in sRGB from 0 to 1

typedef struct colour {
    float red, green, blue;
} colour;

static inline colour rgb(uint32_t code) {
    return (colour){(float)(code >> 16) / 255, (float)(code >> 8 & 255) / 255, (float)(code & 255) / 255};
}

static inline colour mixed(colour a, colour b, double share_of_b) {
    float t = (float)share_of_b;
    return (colour){a.red + (b.red - a.red) * t, a.green + (b.green - a.green) * t,
                    a.blue + (b.blue - a.blue) * t};
}

static inline colour shaded(colour c, double brightness) {
    return mixed((colour){0}, c, brightness);
}

#endif
