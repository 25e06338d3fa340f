// The surfaces of fields, and their rays, masses and convex pieces, against sums in floating point.
#include "collision2d/assets.h"
#include "terrain/field_surface_kit.h"
#include "terrain/terrain.h"

#include <stdlib.h>
#include <string.h>

#define MAX_FACETS 60000

typedef struct skin {
    size_t count;
    idem_vec3 corners[MAX_FACETS][3];
} skin;

static void keep_facet(void *context, const idem_vec3 *corners, int count) {
    skin *all = context;
    if (all->count < MAX_FACETS) {
        memcpy(all->corners[all->count++], corners, (size_t)count * sizeof *corners);
    }
}

static skin *skin_of(const idem_asset *field) {
    skin *all = calloc(1, sizeof *all);
    idem_field_info info;
    OK(idem_field_read(field, &info, NULL));
    for (uint32_t chunk = 0; chunk < info.chunk_count; chunk++) {
        OK(idem_field_chunk_surface(field, chunk, keep_facet, all, NULL));
    }
    cr_assert(all->count > 0 && all->count < MAX_FACETS);
    return all;
}

// Every case of a cell, and solid at the lattice's sides.
static double noise(vec p) {
    double big = sin(p.x * 127.1 + p.y * 311.7 + p.z * 74.7) * 43758.5453;
    return (big - floor(big) - 0.5) / 4;
}

static const idem_asset *noisy_field(const lab *t, bool loose) {
    return FIELD(t, noise, 0.25, t->d == 2 ? V(9, 3) : V(2.25, 1, 1), loose);
}

static struct geometry geometry_of(const idem_asset *field) {
    return (struct geometry){.kind = IDEM_FIELD, .asset = field};
}

static vec random_in(lab *t, vec half) {
    vec unit = lab_random_vec(t, 1);
    return V(unit.x * half.x, unit.y * half.y, unit.z * half.z);
}

// How often the surface winds round a point.
static double winding(const lab *t, const skin *all, vec point) {
    double sum = 0;
    for (size_t i = 0; i < all->count; i++) {
        vec a = vec_sub(vec_of(all->corners[i][0]), point), b = vec_sub(vec_of(all->corners[i][1]), point);
        vec c = vec_sub(vec_of(all->corners[i][2]), point);
        double la = vec_length(a), lb = vec_length(b), lc = vec_length(c);
        sum += t->d == 2 ? atan2(-vec_cross(a, b).z, vec_dot(a, b))
                         : atan2(vec_dot(a, vec_cross(b, c)),
                                 la * lb * lc + vec_dot(a, b) * lc + vec_dot(b, c) * la + vec_dot(c, a) * lb);
    }
    return sum / (2 * PI);
}

TestInBoth(field_surface, is_closed_and_holds_what_the_field_contains) {
    const idem_asset *field = noisy_field(t, false);
    struct geometry geometry = geometry_of(field);
    skin *all = skin_of(field);
    int inside = 0;
    for (int i = 0; i < 300; i++) {
        vec point = random_in(t, t->d == 2 ? V(9.2, 3.2) : V(2.4, 1.1, 1.1));
        bool contains = idm_terrain_of(&geometry)->contains(&geometry, fixed3(point));
        NEAR(winding(t, all, point), contains, 1e-6);
        inside += contains;
    }
    cr_expect(inside > 60 && inside < 200);
    free(all);
    idem_asset_release(field);
}

// The fraction at which a ray first meets the front of a facet, or 2.
static double first_hit(const lab *t, const skin *all, vec from, vec way) {
    double best = 2;
    for (size_t i = 0; i < all->count; i++) {
        vec a = vec_of(all->corners[i][0]), u = vec_sub(vec_of(all->corners[i][1]), a);
        vec v = t->d == 2 ? V(0, 0, -1) : vec_sub(vec_of(all->corners[i][2]), a);
        vec normal = vec_cross(u, v), offset = vec_sub(from, a), moment = vec_cross(offset, way);
        double fall = -vec_dot(normal, way), fraction = vec_dot(normal, offset) / fall;
        double s = vec_dot(v, moment) / fall, r = -vec_dot(u, moment) / fall;
        if (fall > 0 && fraction >= 0 && fraction <= 1 && s >= 0 && r >= 0 && s + r <= 1) {
            best = fmin(best, fraction);
        }
    }
    return best;
}

static double far_apart(vec p) {
    return fmin(unit_ball(vec_sub(p, V(14, 1, 0.3))), box_distance(vec_add(p, V(15, 1)), V(3, 0.2, 0.7)));
}

TestInBoth(field_surface, rays_meet_the_first_facet) {
    const vec rooms[2] = {t->d == 2 ? V(12, 5) : V(3, 2, 2), V(20, 3, 2)};
    const idem_asset *fields[2] = {noisy_field(t, false), FIELD(t, far_apart, 0.2, {16, 4, 4})};
    EACH (k, rooms) {
        struct geometry geometry = geometry_of(fields[k]);
        const struct terrain_functions *kind = idm_terrain_of(&geometry);
        skin *all = skin_of(fields[k]);
        int hits = 0;
        for (int i = 0; i < 250; i++) {
            vec from = random_in(t, rooms[k]), way = vec_scale(vec_sub(random_in(t, rooms[k]), from), 2);
            struct ray_hit hit;
            if (!kind->contains(&geometry, fixed3(from))) {
                bool has_hit = kind->ray(&geometry, fixed3(from), fixed3(way), &hit);
                NEAR(has_hit ? REAL(hit.fraction) : 2, first_hit(t, all, from, way), 1e-6);
                hits += has_hit;
            }
        }
        cr_expect_gt(hits, 20);
        free(all);
        idem_asset_release(fields[k]);
    }
}

TestInBoth(field_surface, rays_from_afar_find_a_ball_round) {
    STATIC(t, ASSET(FIELD(t, unit_ball, 0.1, {1.5, 1.5, 1.5})));
    for (int i = 0; i < 200; i++) {
        vec way = i == 0 ? V(0, 1, 0) : lab_random_vec(t, 1); // the first runs along an edge of the lattice
        way = vec_scale(way, 1 / vec_length(way));
        idem_hit hit = lab_ray(t, vec_scale(way, i % 2 ? 2 : 100000), V(0), NULL);
        NEAR_VEC(vec_of(hit.point), way, 0.005);
        NEAR_VEC(vec_of(hit.normal), way, 0.006);
    }
}

TestInBoth(field_surface, a_chunks_hash_follows_its_surface) {
    idem_body ground = STATIC(t, ASSET(land_plain_field(t)));
    const idem_asset *before = land_plain_field(t);
    land_brush(t, ground, BALL(0.6), V(16.5, 3, 4), 0); // just over the border of two chunks
    const idem_asset *fields[2] = {before, idem_shape_terrain(t->world, lab_shape_of(t, ground))};
    idem_field_info info;
    OK(idem_field_read(before, &info, NULL));
    skin *skins = calloc(2, sizeof *skins);
    uint32_t changed = 0, kept = 0;
    for (uint32_t chunk = 0; chunk < info.chunk_count; chunk++) {
        for (int i = 0; i < 2; i++) {
            skins[i].count = 0;
            OK(idem_field_chunk_surface(fields[i], chunk, keep_facet, &skins[i], NULL));
        }
        bool is_same =
            skins[0].count == skins[1].count &&
            memcmp(skins[0].corners, skins[1].corners, skins[0].count * sizeof *skins->corners) == 0;
        bool has_same_hash = idem_field_chunk_hash(before, chunk) == idem_field_chunk_hash(fields[1], chunk);
        cr_expect(is_same || !has_same_hash);
        changed += !is_same;
        kept += has_same_hash;
    }
    cr_expect(changed >= 2 && kept > 0);
    cr_expect_eq(idem_field_chunk_hash(before, info.chunk_count), 0);
    cr_expect_eq(idem_field_chunk_hash(NULL, 0), 0);
    cr_expect_eq(idem_field_chunk_surface(before, info.chunk_count, keep_facet, skins, NULL), IDEM_INVALID);
    cr_expect_eq(idem_field_chunk_surface(before, 0, NULL, NULL, NULL), IDEM_INVALID);
    cr_expect_eq(idem_field_chunk_surface(NULL, 0, keep_facet, skins, NULL), IDEM_INVALID);
    free(skins);
    idem_asset_release(before);
}

static struct mass_properties mass_of(const idem_asset *field) {
    struct geometry geometry = geometry_of(field);
    struct mass_properties mass;
    idm_terrain_of(&geometry)->mass(&geometry, &mass);
    idem_asset_release(field);
    return mass;
}

static double real(scaled value) {
    return ldexp((double)value.mantissa, value.exponent);
}

static double turned_brick(vec p) {
    return box_distance(vec_turn(vec_sub(p, V(0.2, -0.1)), V(0, 0, -0.5)), V(1, 0.5, 0.75));
}

static double shell(vec p) {
    return fabs(vec_length(p) - 0.8) - 0.2;
}

static double solid(vec p) {
    return p.x - 100;
}

TestInBoth(field_surface, mass_and_inertia_come_from_the_inside) {
    struct mass_properties brick = mass_of(FIELD(t, turned_brick, 0.05, {1.5, 1.2, 1}, true));
    NEAR(real(brick.volume), t->d == 2 ? 2 : 3, 0.015);
    NEAR_VEC(vec_of(brick.centroid), V(0.2, -0.1), 0.001);
    NEAR(real(brick.inertia[2][2]), 1.25 / 3, 0.004);
    NEAR(real(brick.inertia[0][1]), t->d == 2 ? 0 : -0.25 * sin(0.5) * cos(0.5), 0.002);
    NEAR(REAL(brick.inner_radius), 0.5, 0.002);

    struct mass_properties hollow = mass_of(FIELD(t, shell, 0.05, {1.1, 1.1, 1.1}, true));
    NEAR(real(hollow.volume), t->d == 2 ? PI * 0.64 : 4 * PI / 3 * 0.784, 0.01);
    NEAR(real(hollow.inertia[2][2]), t->d == 2 ? 0.68 : 0.4 * (1 - pow(0.6, 5)) / 0.784, 0.002);
    NEAR(vec_length(vec_of(hollow.inner_centre)), 0.8, 0.02);
    NEAR(REAL(hollow.inner_radius), 0.2, 0.02);

    struct mass_properties full = mass_of(FIELD(t, solid, 0.25, {1, 2, 0.5}, true)); // closed by its sides
    NEAR(real(full.volume), 8, 1e-9);
    NEAR(real(full.inertia[2][2]), 5.0 / 3, 1e-9);
    NEAR(REAL(full.inner_radius), t->d == 2 ? 1 : 0.5, 1e-4);
}

typedef struct tally {
    idem_vec2 point;
    int pieces, covering;
    double area;
} tally;

static void count_piece(void *context, const struct piece *piece) {
    tally *sum = context;
    const struct hull2 *hull = hull2_of(&piece->geometry);
    bool covers = true;
    for (int i = 0; i < hull->count; i++) {
        covers &= vec2_dot(hull->normals[i], vec2_sub(sum->point, hull->corners[i])) <= 0;
    }
    sum->pieces++;
    sum->covering += covers;
    sum->area += real(hull->mass.volume);
}

Test(field_surface, convex_pieces_tile_a_loose_field) {
    lab t = {.d = 2, .random = 1};
    const idem_asset *fields[] = {FIELD(&t, unit_ball, 0.1, {1.3, 1.3}, true), noisy_field(&t, true),
                                  FIELD(&t, shell, 0.05, {1.1, 1.1}, true),
                                  FIELD(&t, unit_ball, 0.005, {1.1, 1.1}, true)};
    const int most_pieces[] = {1, 1500, 150, 32};
    EACH (k, most_pieces) {
        struct geometry geometry = geometry_of(fields[k]);
        const struct terrain_functions *kind = idm_terrain_of(&geometry);
        struct bounds extent = kind->extent(&geometry);
        tally sum = {0};
        int wrong = 0;
        for (int i = 0; i < 300; i++) {
            idem_vec3 point = fixed3(random_in(&t, vec_of(extent.high)));
            sum = (tally){.point = vec3_xy(point)};
            kind->visit_pieces(&geometry, &extent, count_piece, &sum);
            bool contains = kind->contains(&geometry, point);
            cr_assert_leq(sum.covering, 1);
            wrong += sum.covering != contains; // in a dent that was filled, or a bulge that was cut
        }
        cr_expect(wrong <= 3 && sum.pieces <= most_pieces[k], "%d wrong, %d pieces", wrong, sum.pieces);
        NEAR(sum.area / real(mass_of(fields[k]).volume), 1, 0.003);
    }
}

// Samples on a wall count as solid, so the gap between two walls has a film of solid along both its sides.
Test(field_surface, pieces_leave_open_a_gap_whose_walls_lie_on_samples) {
    for (int left = 1; left <= 6; left++) {
        for (int right = left + 2; right <= 8; right++) {
            const idem_vec2 cup[] = {{0, 0},
                                     {FX_INT(12), 0},
                                     {FX_INT(12), FX_INT(12)},
                                     {FX_INT(right), FX_INT(12)},
                                     {FX_INT(right), FX_INT(2)},
                                     {FX_INT(left), FX_INT(2)},
                                     {FX_INT(left), FX_INT(12)},
                                     {0, FX_INT(12)}};
            idem_field_def def = idem_field_def_of(2, FX_ONE);
            def.loose = true;
            idem_asset *field = NULL;
            cr_assert_eq(idem_field_from_polygon(&def, cup, COUNT_OF(cup), NULL, &field, NULL), IDEM_OK);
            struct geometry geometry = geometry_of(field);
            struct bounds extent = idm_terrain_of(&geometry)->extent(&geometry);
            tally sum = {0};
            idm_terrain_of(&geometry)->visit_pieces(&geometry, &extent, count_piece, &sum);
            double area = 144 - 10 * (right - left) + 1; // half a cell fills each inner corner
            cr_expect(fabs(sum.area - area) < 0.01, "%g, not %g, from %d to %d", sum.area, area, left, right);
            idem_asset_release(field);
        }
    }
}
