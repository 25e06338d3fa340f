// Hulls of every kind of cloud are valid polyhedra with whole faces.
#include "collision3d/hull.h"
#include "points3.h"

#include <gmp.h>
#include <string.h>

// The most that any corner is below the plane of its face.
static idem_fx flatness_of(const struct hull *hull) {
    idem_fx most = 0;
    for (const struct hull_face *face = hull->faces; face < hull->faces + hull->face_count; face++) {
        for (int i = 0; i < face->count; i++) {
            idem_vec3 corner = hull->vertices[hull->corners[face->first + i]];
            most = fx_max(most, face->offset - vec3_dot(face->normal, corner));
        }
    }
    return most;
}

static void check_face(const struct hull *hull, int index, int round) {
    const struct hull_face *face = &hull->faces[index];
    const uint8_t *corners = hull->corners + face->first;
    HOLDS(face->count >= 3 && fabs(norm(to_real(face->normal)) - 1) < 4 * RAW, round, index);
    for (int v = 0; v < hull->vertex_count; v++) {
        HOLDS(vec3_dot(face->normal, hull->vertices[v]) <= face->offset, round, v);
    }
    for (int i = 0; i < face->count; i++) {
        int a = corners[i], b = corners[(i + 1) % face->count], c = corners[(i + 2) % face->count];
        real3 in = to_real(vec3_sub(hull->vertices[b], hull->vertices[a]));
        real3 out = to_real(vec3_sub(hull->vertices[c], hull->vertices[b]));
        HOLDS(dot(cross(in, out), to_real(face->normal)) > 0, round, index);
        int at = hull->first_neighbour[a];
        while (at + 1 < hull->first_neighbour[a + 1] && hull->neighbours[at] != b) {
            at++;
        }
        const struct hull_edge *edge = &hull->edges[hull->neighbour_edges[at]];
        int side = edge->faces[1] == index;
        HOLDS(edge->faces[side] == index && edge->faces[1 - side] != index, round, index);
        HOLDS(edge->vertices[side] == a && edge->vertices[1 - side] == b, round, index);
    }
}

static void check_polyhedron(const struct hull *hull, int round) {
    HOLDS(hull->vertex_count - hull->edge_count + hull->face_count == 2, round, hull->face_count);
    int sides = 0;
    for (int i = 0; i < hull->face_count; i++) {
        check_face(hull, i, round);
        HOLDS(vec3_dot(hull->faces[i].normal, hull->centroid) < hull->faces[i].offset, round, i);
        sides += hull->faces[i].count;
    }
    HOLDS(sides == 2 * hull->edge_count && sides == hull->first_neighbour[hull->vertex_count], round, sides);
    for (int v = 0; v < hull->vertex_count; v++) {
        HOLDS(hull->first_neighbour[v + 1] - hull->first_neighbour[v] >= 3, round, v);
        for (int i = hull->first_neighbour[v]; i < hull->first_neighbour[v + 1]; i++) {
            const uint8_t *ends = hull->edges[hull->neighbour_edges[i]].vertices;
            HOLDS((ends[0] == v || ends[1] == v) && ends[0] + ends[1] - v == hull->neighbours[i], round, v);
        }
    }
}

// Returns how far the cloud stands out of the hull's planes.
static double check_hull(const idem_asset *asset, const idem_vec3 *points, size_t count, int round) {
    const struct hull *hull = hull_of(asset);
    check_polyhedron(hull, round);
    for (int v = 0; v < hull->vertex_count; v++) {
        size_t i = 0;
        while (i < count && memcmp(&points[i], &hull->vertices[v], sizeof *points) != 0) {
            i++;
        }
        HOLDS(i < count, round, v);
    }
    idem_fx most = 0;
    for (size_t i = 0; i < count; i++) {
        for (int f = 0; f < hull->face_count; f++) {
            most = fx_max(most, vec3_dot(hull->faces[f].normal, points[i]) - hull->faces[f].offset);
        }
    }
    return (double)most * RAW;
}

static void expect_counts(const idem_vec3 *points, size_t count, int vertices, int faces, int round) {
    idem_asset *asset = hull_around(points, count);
    check_hull(asset, points, count, round);
    HOLDS(hull_of(asset)->vertex_count == vertices, round, hull_of(asset)->vertex_count);
    HOLDS(hull_of(asset)->face_count == faces, round, hull_of(asset)->face_count);
    idem_asset_release(asset);
}

static idem_vec3 with_decimals(real3 v, double step) {
    return to_fixed((real3){round(v.x / step) * step, round(v.y / step) * step, round(v.z / step) * step});
}

Test(hull3, a_box_is_presented_as_a_polyhedron) {
    struct geometry box = {.kind = IDEM_BOX, .half_extents = IDEM_VEC3(1, 2, 3)};
    struct box_hull storage;
    const struct hull *hull = idm_polyhedron(&box, &storage);
    check_polyhedron(hull, 0);
    cr_assert(hull->face_count == 6 && flatness_of(hull) == 0);
}

Test(hull3, a_turned_and_rounded_box_has_six_faces) {
    static const struct {
        real3 half;
        double step;
    } cases[] = {{{0.5, 0.5, 0.5}, 1e-4},     {{0.005, 0.005, 0.005}, 1e-6}, {{10000, 10000, 10000}, 1e-3},
                 {{10000, 0.5, 10000}, 1e-3}, {{5, 0.025, 0.025}, 1e-5},     {{1e4, 0.005, 1e4}, RAW},
                 {{1.5e7, 1.5e7, 1e7}, RAW},  {{1e-4, 1e-4, 1e-4}, RAW}};
    uint64_t seed = 1;
    for (int round = 0; round < 400; round++) {
        struct turn turn = any_turn(&seed);
        int side = 2 + round / 8 % 4; // with points on its edges and faces, and inside
        size_t count = 0;
        idem_vec3 points[125];
        real3 half = cases[round % 8].half;
        for (int i = 0; i < side * side * side; i++) {
            int x = i % side, y = i / side % side, z = i / side / side;
            real3 at = {half.x * (2.0 * x / (side - 1) - 1), half.y * (2.0 * y / (side - 1) - 1),
                        half.z * (2.0 * z / (side - 1) - 1)};
            points[count++] = with_decimals(turned(turn, at), cases[round % 8].step);
        }
        expect_counts(points, count, 8, 6, round);
    }
}

Test(hull3, prisms_and_cones_keep_whole_ends) {
    uint64_t seed = 2;
    for (int sides = 3; sides <= 127; sides += sides < 12 ? 1 : sides == 12 ? 52 : 21) {
        struct turn turn = any_turn(&seed);
        idem_vec3 points[2 * 127 + 2] = {with_decimals(turned(turn, (real3){0, 1, 0}), 1e-6),
                                         with_decimals(turned(turn, (real3){0, -1, 0}), 1e-6)};
        for (int i = 0; i < 2 * sides; i++) {
            double angle = 2 * HALF_TURN * i / sides;
            points[2 + i] =
                with_decimals(turned(turn, (real3){cos(angle), i < sides ? -1 : 1, sin(angle)}), 1e-6);
        }
        expect_counts(points, 2 + sides, sides + 1, sides + 1, sides);
        if (sides <= 64) {
            expect_counts(points, 2 + 2 * sides, 2 * sides, sides + 2, sides);
        }
    }
}

static int exact_side(idem_vec3 a, idem_vec3 b, idem_vec3 c, idem_vec3 point) {
    idem_vec3 u = vec3_sub(b, a), v = vec3_sub(c, a), w = vec3_sub(point, a);
    mpz_t sum, term;
    mpz_inits(sum, term, NULL);
    for (int i = 0; i < 6; i++) {
        int step = i < 3 ? 1 : 2;
        mpz_set_si(term, (i < 3 ? 1 : -1) * vec3_at(u, i % 3));
        mpz_mul_si(term, term, vec3_at(v, (i + step) % 3));
        mpz_mul_si(term, term, vec3_at(w, (i + 2 * step) % 3));
        mpz_add(sum, sum, term);
    }
    int sign = mpz_sgn(sum);
    mpz_clears(sum, term, NULL);
    return sign;
}

// On a coarse lattice nothing is rounding, and much is duplicate, collinear or coplanar.
Test(hull3, the_hull_of_lattice_points_is_exact) {
    uint64_t seed = 3;
    for (int round = 0; round < 200; round++) {
        idem_fx step = (INT64_C(1) << (21 + round % 34)) + 1;
        idem_vec3 points[60] = {{0, 0, 0}, {step, 0, 0}, {0, step, 0}, {0, 0, step}};
        size_t count = 5 + round % 56;
        for (size_t i = 4; i < count; i++) {
            real3 at = any_point(&seed, 2.9);
            points[i] = (idem_vec3){(int)at.x * step, (int)at.y * step, (int)at.z * step};
        }
        idem_asset *asset = hull_around(points, count);
        check_hull(asset, points, count, round);
        const struct hull *hull = hull_of(asset);
        for (size_t t = 0; t < idem_asset_triangle_count(asset); t++) {
            idem_vec3 c[3];
            HOLDS(idem_asset_triangle(asset, t, c, NULL) == IDEM_OK, round, t);
            for (size_t i = 0; i < count; i++) {
                HOLDS(exact_side(c[0], c[1], c[2], points[i]) <= 0, round, i);
            }
        }
        for (int e = 0; e < hull->edge_count; e++) {
            const uint8_t *faces = hull->edges[e].faces;
            HOLDS(vec3_dot(hull->faces[faces[0]].normal, hull->faces[faces[1]].normal) < FX_ONE - 1000, round,
                  e);
        }
        idem_asset_release(asset);
    }
}

Test(hull3, any_cloud_gives_a_valid_hull_or_names_the_cause) {
    uint64_t seed = 4;
    int built = 0, refused = 0;
    for (int round = 0; round < 1200; round++) {
        double size = pow(10, between(&seed, -4, 7)), flat = pow(10, -between(&seed, 0, 7));
        double narrow = round % 3 == 0 ? pow(10, -between(&seed, 0, 5)) : 1;
        double noise = size * pow(10, -between(&seed, 2, 9));
        struct turn turn = any_turn(&seed);
        real3 centre = any_point(&seed, round % 5 == 0 ? 1e7 : 0);
        idem_vec3 points[48];
        size_t count = 4 + round % 45;
        for (size_t i = 0; i < count; i++) {
            real3 at = round % 2 ? any_direction(&seed) : any_point(&seed, 1.9);
            at = round % 2 ? at : times((real3){trunc(at.x), trunc(at.y), trunc(at.z)}, 0.5);
            at = turned(turn, (real3){at.x * size, at.y * size * flat, at.z * size * narrow});
            points[i] =
                to_fixed(plus(plus(centre, at, 1), any_direction(&seed), round % 4 ? noise * flat : noise));
        }
        idem_asset *asset = NULL;
        idem_error error;
        if (idem_hull3_create(points, count, NULL, &asset, &error) != IDEM_OK) {
            HOLDS(error.status == IDEM_INVALID && strstr(error.message, "points") && !asset, round, flat);
            refused++;
            continue;
        }
        double rounding = fmax(fmin(2 * size, 1) / 4096, (size + norm(centre)) / (1 << 21));
        double outside = check_hull(asset, points, count, round);
        HOLDS(outside <= 3 * rounding, round, outside / rounding);
        HOLDS((double)flatness_of(hull_of(asset)) * RAW <= 1.1 * rounding, round, rounding);
        idem_asset_release(asset);
        built++;
    }
    cr_assert(built > 500 && refused > 100, "%d built, %d refused", built, refused);
}

Test(hull3, a_dense_ball_is_simplified_evenly_in_any_order) {
    enum { COUNT = 5000 };
    static idem_vec3 points[COUNT], reversed[COUNT];
    uint64_t seed = 5;
    for (int i = 0; i < COUNT; i++) {
        points[i] = reversed[COUNT - 1 - i] = to_fixed(any_direction(&seed));
    }
    idem_asset *asset = hull_around(points, COUNT), *other = hull_around(reversed, COUNT);
    cr_assert_eq(hull_of(asset)->vertex_count, IDEM_HULL3_MAX_VERTICES);
    cr_assert_lt(check_hull(asset, points, COUNT, 0), 0.05); // the best 128 points leave about 0.02
    cr_assert(idm_asset_equal(asset, other));
    idem_asset_release(asset);
    idem_asset_release(other);
}

Test(hull3, a_sharp_rim_is_not_taken_for_rounding) {
    idem_vec3 points[34] = {IDEM_VEC3(0, 0.002, 0), IDEM_VEC3(0, -0.002, 0)};
    for (int i = 0; i < 32; i++) {
        points[2 + i] = IDEM_VEC3(cos(i * HALF_TURN / 16), 0, sin(i * HALF_TURN / 16));
    }
    idem_asset *asset = hull_around(points, 34);
    check_hull(asset, points, 34, 0);
    cr_assert_eq(hull_of(asset)->vertex_count, 34);
    idem_asset_release(asset);
}
