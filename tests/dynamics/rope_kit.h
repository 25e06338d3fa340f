// Rods for the lab, and the grounds that rods and particles are tried on.
#ifndef IDEM_TESTS_ROPE_KIT_H
#define IDEM_TESTS_ROPE_KIT_H

#include "dynamics/land.h"

enum { MOST_POINTS = 64 };

static inline idem_vec3 lab_vector(const lab *t, vec v) {
    return fixed3(V(v.x, v.y, t->d == 2 ? 0 : v.z));
}

static inline idem_rod rope_between(lab *t, idem_rod_def def, vec from, vec to, int count) {
    idem_vec2 flat[MOST_POINTS];
    idem_vec3 points[MOST_POINTS];
    for (int i = 0; i < count; i++) {
        vec point = vec_add(from, vec_scale(vec_sub(to, from), i / (count - 1.0)));
        flat[i] = fixed2(point);
        points[i] = fixed3(point);
    }
    idem_rod rod = t->d == 2 ? idem_rod2_create(t->world, &def, flat, (size_t)count)
                             : idem_rod3_create(t->world, &def, points, (size_t)count);
    cr_assert_not(idem_rod_is_null(rod), "%s", idem_world_error(t->world)->message);
    return rod;
}

static inline idem_status rope_pin(lab *t, idem_rod rod, uint32_t point, vec at) {
    return t->d == 2 ? idem_rod2_pin(t->world, rod, point, fixed2(at))
                     : idem_rod3_pin(t->world, rod, point, fixed3(at));
}

static inline idem_status rope_tie(lab *t, idem_rod rod, uint32_t point, idem_body body, vec anchor) {
    return t->d == 2 ? idem_rod2_tie(t->world, rod, point, body, fixed2(anchor))
                     : idem_rod3_tie(t->world, rod, point, body, fixed3(anchor));
}

typedef struct rope {
    size_t count;
    vec at[MOST_POINTS];
    double tension[MOST_POINTS];
    double length, lowest;
} rope;

static inline rope rope_read(const lab *t, idem_rod rod) {
    idem_rod_point points[MOST_POINTS];
    rope now = {.lowest = INFINITY};
    OK(idem_rod_points(t->world, rod, points, MOST_POINTS, &now.count, NULL));
    for (size_t i = 0; i < now.count; i++) {
        now.at[i] = vec_of(points[i].position);
        now.tension[i] = REAL(points[i].tension);
        now.length += i > 0 ? vec_distance(now.at[i - 1], now.at[i]) : 0;
        now.lowest = fmin(now.lowest, now.at[i].y);
    }
    return now;
}

// Each has its top at y = 3 around x = 20 and z = 4. The grid there is one cell thick.
enum { GROUND_BOX, GROUND_SHEET, GROUND_GRID, GROUND_FIELD, GROUND_KINDS };

static inline idem_body ground_of_kind(lab *t, int kind) {
    lab_note("on ground %d", kind);
    if (kind == GROUND_BOX) {
        return STATIC(t, BOX(20, 0.05, 4), .at = {20, 2.95, 4});
    }
    if (kind == GROUND_SHEET) {
        return STATIC(t, ASSET(lab_sheet(t, 20, 2)), .at = {20, 3, 4});
    }
    return STATIC(t, ASSET(kind == GROUND_FIELD ? land_plain_field(t)
                                                : GRID(t, .cell = 0.25, .extent = {160, 32, 32},
                                                       .blocks = {CELLS(0, 11, 0, 160, 1, 32, 1)})));
}

#endif
