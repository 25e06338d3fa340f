// Solids in double precision, and comparing a field's samples with them.
#ifndef TESTS_TERRAIN_FIELD_BUILD_MODEL_H
#define TESTS_TERRAIN_FIELD_BUILD_MODEL_H

#include "core/ledger.h"
#include "core/real3.h"
#include "faults/faults.h"
#include "idem/random.h"
#include "terrain/field.h"

#include <math.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

#define MUST(condition, ...) ((condition) ? (void)0 : fail_with(__VA_ARGS__))
#define SUCCEED(call) MUST((call) == IDEM_OK, "line %d: %s", __LINE__, error.message)
#define REFUSE(call, words) \
    MUST((call) != IDEM_OK && strstr(error.message, words), "line %d: '%s', not '%s'", __LINE__, \
         error.message, words)

static idem_error error;

__attribute__((format(printf, 1, 2))) static inline void fail_with(const char *format, ...) {
    char text[600];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    cr_assert_fail("%s", text);
    abort();
}

static inline double length(real3 a) {
    return sqrt(dot(a, a));
}
static inline double clamp(double value, double low, double high) {
    return value < low ? low : value > high ? high : value;
}

static inline double between(idem_random *random, double low, double high) {
    return real(idem_random_fx(random, fixed(low), fixed(high)));
}

static inline real3 point_within(idem_random *random, int dimensions, double half) {
    real3 point = {between(random, -half, half), 0, 0};
    point.y = between(random, -half, half);
    point.z = dimensions == 2 ? 0 : between(random, -half, half);
    return point;
}

static inline double segment_distance(real3 a, real3 b, real3 point) {
    real3 way = minus(b, a), from = minus(point, a);
    return length(plus(from, way, -clamp(dot(from, way) / fmax(dot(way, way), 1e-300), 0, 1)));
}

// In a solid's own frame.
static inline double geometry_distance(int dimensions, const idem_geometry *geometry, real3 p) {
    double radius = real(geometry->radius), half = real(geometry->half_length);
    if (geometry->kind == IDEM_BALL || geometry->kind == IDEM_CAPSULE) {
        return segment_distance((real3){0, -half, 0}, (real3){0, half, 0}, p) - radius;
    }
    real3 out = geometry->kind == IDEM_CYLINDER
                    ? (real3){hypot(p.x, p.z) - radius, fabs(p.y) - half, -1e9}
                    : minus((real3){fabs(p.x), fabs(p.y), dimensions == 2 ? -1e9 : fabs(p.z)},
                            to_real(geometry->half_extents));
    return length((real3){fmax(out.x, 0), fmax(out.y, 0), fmax(out.z, 0)}) +
           fmin(fmax(out.x, fmax(out.y, out.z)), 0);
}

static inline double node_distance(int dimensions, const idem_field_node *node, real3 point) {
    real3 p = minus(point, to_real(node->position));
    real3 axis = {-real(node->rotation.x), -real(node->rotation.y), -real(node->rotation.z)};
    double w = real(node->rotation.w);
    if (node->angle != 0) {
        axis.z = -sin(real(node->angle) / 2);
        w = cos(real(node->angle) / 2);
    }
    p = plus(p, cross(axis, plus(cross(axis, p), p, w)), 2);
    if (node->kind == IDEM_FIELD_PRIMITIVE) {
        return geometry_distance(dimensions, &node->geometry, p);
    }
    if (node->kind == IDEM_FIELD_HALF_SPACE) {
        return dot(p, to_real(node->normal)) / length(to_real(node->normal));
    }
    double distance = node_distance(dimensions, node->children, p);
    for (size_t i = 1; i < node->child_count; i++) {
        double other = node_distance(dimensions, &node->children[i], p);
        distance = node->kind == IDEM_FIELD_UNION
                       ? fmin(distance, other)
                       : fmax(distance, node->kind == IDEM_FIELD_INTERSECTION ? other : -other);
    }
    return distance;
}

// Its inside is where the angles of its edges add up to a turn.
static inline double polygon_distance(const idem_vec2 *corners, size_t count, real3 point) {
    double nearest = 1e9, turn = 0;
    for (size_t i = 0; i < count; i++) {
        real3 a = to_real(vec3_from2(corners[i])), b = to_real(vec3_from2(corners[(i + 1) % count]));
        nearest = fmin(nearest, segment_distance(a, b, point));
        turn += atan2(cross(minus(a, point), minus(b, point)).z, dot(minus(a, point), minus(b, point)));
    }
    return fabs(turn) > 3 ? -nearest : nearest;
}

static inline void place_at_random(idem_field_node *node, idem_random *random, int dimensions, double half) {
    node->position = to_fixed(point_within(random, dimensions, half));
    if (dimensions == 2) {
        node->angle = fixed(between(random, -3, 3));
    } else {
        idem_vec3 v = to_fixed(point_within(random, 3, 1));
        node->rotation = idem_quat_normalize((idem_quat){v.x, v.y, v.z, FX_ONE / 2});
    }
}

// Of the first `kinds` of ball, capsule, box and cylinder.
static inline idem_field_node random_primitive(idem_random *random, int dimensions, uint32_t kinds,
                                               double size) {
    idem_vec3 sides = to_fixed(plus((real3){size, size, size}, point_within(random, 3, size), 0.8));
    const idem_geometry forms[] = {idem_ball(sides.x), idem_capsule(sides.x / 2, sides.y),
                                   dimensions == 2 ? idem_box2(vec3_xy(sides)) : idem_box3(sides),
                                   idem_cylinder(sides.x, sides.y)};
    idem_field_node node = {.kind = IDEM_FIELD_PRIMITIVE,
                            .geometry = forms[idem_random_below(random, kinds)]};
    place_at_random(&node, random, dimensions, 2 * size);
    return node;
}

static inline idem_field_def cube_def(int dimensions, double half, double cell) {
    idem_field_def def = idem_field_def_of(dimensions, fixed(cell));
    def.max = to_fixed((real3){half, half, dimensions == 2 ? 0 : half});
    def.min = vec3_negate(def.max);
    return def;
}

static inline idem_asset *field_from(const idem_field_def *def, const idem_field_node *solid) {
    idem_asset *field = NULL;
    SUCCEED(idem_field_create(def, solid, NULL, &field, &error));
    return field;
}

static inline double value_at(const idem_asset *field, real3 point) {
    idem_fx value = 0;
    SUCCEED(idem_field_sample(field, to_fixed(point), &value, NULL, &error));
    return real(value);
}

static inline size_t sample_count(const struct sdf *field) {
    return (size_t)field->tree.size[0] * field->tree.size[1] * field->tree.size[2];
}

// The sample at an index, x fastest, and where it is.
static inline int32_t sample_at(const struct sdf *field, size_t index, real3 *point) {
    const int32_t *size = field->tree.size;
    int32_t x = (int32_t)(index % size[0]), y = (int32_t)(index / size[0] % size[1]),
            z = (int32_t)(index / size[0] / size[1]);
    *point = plus(to_real(field->origin), (real3){x, y, z}, real(field->cell_size));
    return field_sample(field, x, y, z);
}

typedef double reference(const void *context, real3 point);

// Every `stride`th sample is the reference's distance, cut off at the band, to 2^-14 of a cell.
static inline void compare_samples(const idem_asset *asset, reference *distance, const void *context,
                                   size_t stride) {
    const struct sdf *field = field_of(asset);
    for (size_t i = 0; i < sample_count(field); i += stride) {
        real3 point;
        double cells = (double)sample_at(field, i, &point) / SAMPLE_CELL;
        double wanted =
            clamp(distance(context, point) / real(field->cell_size), -(double)field->band, field->band);
        MUST(fabs(cells - wanted) < 0x1p-14, "%.6f cells at (%g, %g, %g), not %.6f", cells, point.x, point.y,
             point.z, wanted);
    }
}

typedef idem_status maker(const void *context, const idem_allocator *allocator, idem_asset **field);

struct field_recipe {
    maker *make;
    const void *context;
};

static inline void make_from_recipe(const void *context) {
    const struct field_recipe *recipe = context;
    idem_asset *field = NULL;
    ENDURE(NULL, (fault_status = recipe->make(recipe->context, &faulty_memory, &field), fault_error = error,
                  fault_status));
    fault_note_asset(field);
    idem_asset_release(field);
}

// Fails each allocation of a maker, which puts its refusals in `error`.
static inline void starve(maker *make, const void *context) {
    MUST(fail_each_request(make_from_recipe, &(struct field_recipe){make, context}) > 3,
         "it hardly allocates");
}

#endif
