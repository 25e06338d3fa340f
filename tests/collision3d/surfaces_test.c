// Meshes and height fields: which triangles a cast visits, how they join, and that rays cannot slip through.
#include "collision3d/triangles.h"
#include "points3.h"

#include <string.h>

#define COLUMNS 13
#define ROWS 9
#define TRIANGLES (2 * (COLUMNS - 1) * (ROWS - 1))

static struct geometry mesh_of(const idem_vec3 *vertices, size_t vertex_count, const uint32_t *indices,
                               size_t count) {
    idem_asset *asset = NULL;
    idem_error error = {0};
    cr_assert_eq(idem_mesh_create(vertices, vertex_count, indices, count, NULL, &asset, &error), IDEM_OK,
                 "%s", error.message);
    return (struct geometry){.kind = IDEM_MESH, .asset = asset};
}

// The same ground twice: as a height field, and as a mesh in which no triangles share an index.
struct ground {
    struct geometry forms[2];
    idem_vec3 corners[TRIANGLES][3];
    double cell;
};

static void make_ground(struct ground *ground, uint64_t *seed, int round) {
    static const double cells[] = {1, 0.01, 1500, 1e6};
    ground->cell = cells[round % 4];
    idem_vec2 cell = IDEM_VEC2(ground->cell, ground->cell * 1.37);
    idem_fx heights[COLUMNS * ROWS];
    for (int i = 0; i < COLUMNS * ROWS; i++) {
        double height = between(seed, -1, 1) * ground->cell * (round / 4 % 3);
        heights[i] = IDEM_FX(height);
    }
    idem_asset *field = NULL;
    cr_assert_eq(idem_height_field_create(heights, COLUMNS, ROWS, cell, NULL, &field, NULL), IDEM_OK);
    uint32_t indices[3 * TRIANGLES];
    for (int i = 0; i < 3 * TRIANGLES; i++) {
        static const int steps[6][2] = {{0, 0}, {0, 1}, {1, 0}, {1, 1}, {1, 0}, {0, 1}};
        int x = i / 6 % (COLUMNS - 1) + steps[i % 6][0], z = i / 6 / (COLUMNS - 1) + steps[i % 6][1];
        ground->corners[i / 3][i % 3] = (idem_vec3){x * cell.x, heights[z * COLUMNS + x], z * cell.y};
        indices[i] = i;
    }
    ground->forms[0] = (struct geometry){.kind = IDEM_HEIGHT_FIELD, .asset = field};
    ground->forms[1] = mesh_of((const idem_vec3 *)ground->corners, 3 * TRIANGLES, indices, TRIANGLES);
}

static void free_ground(struct ground *ground) {
    idem_asset_release(ground->forms[0].asset);
    idem_asset_release(ground->forms[1].asset);
}

struct search {
    struct box_cast cast;
    struct ray_hit hit;
    uint64_t feature;
    bool is_hit;
    int visits;
};

static void try_part(void *context, const struct part *part) {
    struct search *search = context;
    struct ray_hit hit;
    search->visits++;
    if (idm_geometry3.ray(&part->geometry, search->cast.bounds.low, search->cast.translation, &hit) &&
        (!search->is_hit || hit.fraction < search->hit.fraction ||
         (hit.fraction == search->hit.fraction && part->feature < search->feature))) {
        *search = (struct search){search->cast, hit, part->feature, true, search->visits};
        search->cast.limit = fx_min(hit.fraction + CAST_GRACE, FX_ONE);
    }
}

static struct search cast_ray(const struct geometry *compound, idem_vec3 from, idem_vec3 travel) {
    struct search search = {.cast = {{from, from}, travel, FX_ONE}};
    idm_geometry3.visit_parts(compound, &search.cast, try_part, &search);
    // The compound's own ray must find the very same.
    struct ray_hit own = {0};
    HOLDS(idm_geometry3.ray(compound, from, travel, &own) == search.is_hit, 0, 0);
    search.hit.feature = search.feature;
    HOLDS(!search.is_hit || memcmp(&own, &search.hit, sizeof own) == 0, (int)own.feature,
          (int)search.feature);
    return search;
}

static double first_crossing(const struct ground *ground, real3 from, real3 travel) {
    double first = INFINITY;
    for (int i = 0; i < TRIANGLES; i++) {
        real3 c[3] = {to_real(ground->corners[i][0]), to_real(ground->corners[i][1]),
                      to_real(ground->corners[i][2])};
        real3 normal = normal_through(c[0], c[1], c[2]);
        double t = dot(normal, minus(c[0], from)) / dot(normal, travel);
        bool is_hit = dot(normal, travel) < 0 && t >= 0 && t <= 1;
        for (int k = 0; k < 3 && is_hit; k++) {
            is_hit = dot(normal, cross(minus(c[(k + 1) % 3], c[k]), minus(plus(from, travel, t), c[k]))) >= 0;
        }
        first = is_hit ? fmin(first, t) : first;
    }
    return first;
}

static real3 any_place(const struct ground *ground, uint64_t *seed) {
    real3 at = any_point(seed, 1);
    return times((real3){6 + 8 * at.x, 3 * at.y, 5 + 8 * at.z}, ground->cell);
}

Test(surfaces, rays_agree_with_trying_every_triangle) {
    uint64_t seed = 1;
    int hits = 0;
    for (int round = 0; round < 12; round++) {
        struct ground ground;
        make_ground(&ground, &seed, round);
        for (int i = 0; i < 400; i++) {
            idem_vec3 from = to_fixed(any_place(&ground, &seed)),
                      travel = vec3_sub(to_fixed(any_place(&ground, &seed)), from);
            travel = (idem_vec3){i % 5 ? travel.x : i % 2, travel.y, i % 3 ? travel.z : 0};
            double expected = first_crossing(&ground, to_real(from), to_real(travel));
            for (int form = 0; form < 2; form++) {
                struct search search = cast_ray(&ground.forms[form], from, travel);
                HOLDS(search.is_hit == (expected <= 1), round, i);
                if (search.is_hit) {
                    const idem_vec3 *c = ground.corners[search.feature];
                    real3 normal = normal_through(to_real(c[0]), to_real(c[1]), to_real(c[2]));
                    double drift =
                        ((double)search.hit.fraction * RAW - expected) * dot(normal, to_real(travel));
                    HOLDS(fabs(drift) < RAW * (4 + norm(to_real(travel))), round, drift / RAW);
                    HOLDS(norm(minus(normal, to_real(search.hit.normal))) < 3 * RAW, round, i);
                    hits++;
                }
            }
        }
        free_ground(&ground);
    }
    cr_assert_gt(hits, 2000);
}

Test(surfaces, long_rays_through_vertices_and_edges_hit_them) {
    uint64_t seed = 2;
    for (int round = 0; round < 12; round++) {
        struct ground ground;
        make_ground(&ground, &seed, round);
        for (int i = 0; i < 6 * TRIANGLES; i++) {
            idem_vec3 a = ground.corners[i / 6][i % 3], sum = vec3_add(a, ground.corners[i / 6][(i + 1) % 3]);
            idem_vec3 target = i % 6 < 3 ? a : (idem_vec3){sum.x / 2, sum.y / 2, sum.z / 2};
            real3 slant = any_point(&seed, i % 5 ? 0.1 : 0); // steeper than any slope
            idem_vec3 half = to_fixed(times((real3){slant.x, -1, slant.z}, i % 7 ? 5e4 : 1e9));
            for (int form = 0; form < 2; form++) {
                struct search search =
                    cast_ray(&ground.forms[form], vec3_sub(target, half), vec3_add(half, half));
                HOLDS(search.is_hit && fx_abs(search.hit.fraction - FX_ONE / 2) <= 1, round, i);
                idem_fx off = vec3_largest(vec3_sub(search.hit.point, target));
                HOLDS(off <= 16, round, off);
                const idem_vec3 *c = ground.corners[search.feature];
                double height = dot(to_real(search.hit.normal), to_real(vec3_sub(search.hit.point, c[0])));
                HOLDS(fabs(height) <= RAW * (2 + 4 * ground.cell), round, height / RAW);
                HOLDS(!cast_ray(&ground.forms[form], vec3_add(target, half), vec3_scale(half, FX_INT(-2)))
                           .is_hit,
                      round, i);
            }
        }
        free_ground(&ground);
    }
}

struct census {
    const struct geometry *compound;
    int visits[TRIANGLES];
    struct triangle triangles[TRIANGLES];
    struct triangle_edge edges[TRIANGLES][3];
};

static void count_triangle(void *context, const struct triangle *triangle) {
    struct census *census = context;
    census->visits[triangle->feature]++;
    census->triangles[triangle->feature] = *triangle;
    idm_triangle_edges(census->compound, triangle, census->edges[triangle->feature]);
}

static void take_census(struct census *census, const struct geometry *compound, const struct box_cast *cast) {
    struct pose pose = pose_identity(3);
    struct box_cast all = {idm_geometry3.bounds(compound, &pose), VEC3_ZERO, 0};
    *census = (struct census){.compound = compound};
    idm_visit_triangles(compound, cast ? cast : &all, count_triangle, census);
}

static bool sweeps_over(const struct box_cast *cast, idem_vec3 point) {
    double first = 0, last = (double)cast->limit * RAW;
    for (int axis = 0; axis < 3; axis++) {
        double travel = (double)vec3_at(cast->translation, axis);
        double a = (double)vec3_at(vec3_sub(point, cast->bounds.low), axis) / travel;
        double b = (double)vec3_at(vec3_sub(point, cast->bounds.high), axis) / travel;
        first = fmax(first, fmin(a, b));
        last = fmin(last, fmax(a, b));
    }
    return first <= last;
}

Test(surfaces, a_box_cast_visits_what_it_touches_once_and_little_else) {
    uint64_t seed = 3;
    int touched = 0, visited = 0;
    for (int round = 0; round < 12; round++) {
        struct ground ground;
        make_ground(&ground, &seed, round);
        for (int i = 0; i < 60; i++) {
            real3 centre = any_place(&ground, &seed), travel = minus(any_place(&ground, &seed), centre);
            real3 half = times(plus((real3){1, 1, 1}, any_point(&seed, 1), 1), ground.cell);
            travel = (real3){i % 3 ? travel.x : 0, i % 4 ? travel.y : 0, i % 2 ? travel.z : 0};
            struct box_cast cast = {{to_fixed(minus(centre, half)), to_fixed(plus(centre, half, 1))},
                                    to_fixed(travel),
                                    FX_ONE >> i % 5 / 3};
            struct census census;
            take_census(&census, &ground.forms[i / 30], &cast);
            for (int t = 0; t < TRIANGLES; t++) {
                const idem_vec3 *c = ground.corners[t];
                bool is_touched = false;
                for (int k = 0; k < 12; k++) {
                    is_touched |=
                        sweeps_over(&cast, idem_vec3_lerp(c[k % 3], c[(k + 1) % 3], k / 3 * FX_ONE / 4));
                }
                HOLDS(census.visits[t] <= 1 && census.visits[t] >= is_touched, round, i);
                touched += is_touched;
                visited += census.visits[t];
            }
        }
        free_ground(&ground);
    }
    cr_assert(touched > 3000 && visited < 2 * touched, "%d touched, %d visited", touched, visited);
}

// Finds the neighbour by its corners, and tells a ridge from a valley by the far one.
static void check_edge(const struct ground *ground, const struct census *census, int t, int edge) {
    const idem_vec3 *own = ground->corners[t];
    enum edge_kind expected = EDGE_OPEN;
    real3 normal = to_real(census->triangles[t].normal), other_normal = times(normal, -1);
    for (int i = 0; i < 3 * TRIANGLES; i++) {
        const idem_vec3 *c = ground->corners[i / 3];
        if (vec3_is_zero(vec3_sub(c[i % 3], own[(edge + 1) % 3])) &&
            vec3_is_zero(vec3_sub(c[(i + 1) % 3], own[edge]))) {
            other_normal = normal_through(to_real(c[0]), to_real(c[1]), to_real(c[2]));
            bool rises = dot(normal, to_real(vec3_sub(c[(i + 2) % 3], own[edge]))) > 0;
            expected = norm(minus(normal, other_normal)) < EDGE_FLAT_SINE * RAW ? EDGE_FLAT
                       : rises                                                  ? EDGE_CONCAVE
                                                                                : EDGE_CONVEX;
        }
    }
    HOLDS(census->edges[t][edge].kind == expected, t, edge);
    HOLDS(norm(minus(to_real(census->edges[t][edge].neighbour_normal), other_normal)) < 3 * RAW, t, edge);
}

static void count_line(void *context, idem_vec3 from, idem_vec3 to) {
    *(int *)context += !vec3_is_zero(vec3_sub(from, to));
}

Test(surfaces, edges_know_their_neighbours_and_are_drawn_once) {
    uint64_t seed = 4;
    for (int round = 0; round < 16; round++) {
        struct ground ground;
        make_ground(&ground, &seed, round / 2);
        const struct geometry *form = &ground.forms[round % 2];
        struct census census;
        take_census(&census, form, NULL);
        cr_assert_eq(idem_asset_triangle_count(form->asset), TRIANGLES);
        for (int t = 0; t < TRIANGLES; t++) {
            idem_vec3 read[3];
            HOLDS(idem_asset_triangle(form->asset, t, read, NULL) == IDEM_OK && census.visits[t] == 1, round,
                  t);
            HOLDS(memcmp(read, ground.corners[t], sizeof read) == 0, round, t);
            HOLDS(memcmp(read, census.triangles[t].corners, sizeof read) == 0, round, t);
            for (int edge = 0; edge < 3; edge++) {
                check_edge(&ground, &census, t, edge);
            }
        }
        int lines = 0;
        idm_geometry3.outline(form, count_line, &lines);
        cr_assert_eq(lines, COLUMNS * ROWS + TRIANGLES - 1); // by Euler's formula
        free_ground(&ground);
    }
}

Test(surfaces, an_untidy_mesh_is_tolerated) {
    const idem_vec3 vertices[] = {IDEM_VEC3(0, 0, 0),  IDEM_VEC3(0, 0, 1), IDEM_VEC3(1, 0, 0),
                                  IDEM_VEC3(-1, 0, 0), IDEM_VEC3(0, 1, 0), IDEM_VEC3(1, 0, 1),
                                  IDEM_VEC3(0, 0, 0.5)};
    const uint32_t indices[][3] = {
        {0, 1, 6}, {2, 2, 1}, // without an area
        {0, 1, 2}, {1, 0, 3}, // a floor
        {1, 0, 4}, {0, 1, 4}, // a two-sided fin on its join
        {1, 2, 5},            // wound the other way
    };
    struct geometry mesh =
        mesh_of(vertices, COUNT_OF(vertices), (const uint32_t *)indices, COUNT_OF(indices));
    struct census census;
    take_census(&census, &mesh, NULL);
    cr_assert(census.visits[0] == 0 && census.visits[1] == 0);
    cr_assert(census.edges[2][0].kind == EDGE_CONCAVE && census.edges[2][0].neighbour_normal.x == FX_ONE);
    cr_assert(census.edges[3][0].kind == EDGE_CONCAVE && census.edges[3][0].neighbour_normal.x == -FX_ONE);
    cr_assert_eq(census.edges[2][1].kind, EDGE_OPEN);
    cr_assert_eq(census.edges[4][1].kind, EDGE_CONVEX);
    cr_assert_eq(cast_ray(&mesh, IDEM_VEC3(0.2, 1, 0.2), IDEM_VEC3(0, -2, 0)).feature, 2);
    cr_assert_not(cast_ray(&mesh, IDEM_VEC3(0.8, 1, 0.8), IDEM_VEC3(0, -2, 0)).is_hit);
    idem_asset_release(mesh.asset);
}

Test(surfaces, a_long_ray_over_a_large_field_tries_few_triangles) {
    enum { SIDE = 512 };
    static idem_fx heights[SIDE * SIDE];
    for (int i = 0; i < SIDE * SIDE; i++) {
        heights[i] = i % SIDE >= 400 ? FX_INT(10) : 0;
    }
    idem_asset *asset = NULL;
    cr_assert_eq(idem_height_field_create(heights, SIDE, SIDE, IDEM_VEC2(1, 1), NULL, &asset, NULL), IDEM_OK);
    struct geometry field = {.kind = IDEM_HEIGHT_FIELD, .asset = asset};
    struct search search = cast_ray(&field, IDEM_VEC3(-50000, 5, -40000), IDEM_VEC3(100000, 0, 80000));
    cr_assert(search.is_hit && fx_abs(search.hit.point.x - IDEM_FX(399.5)) <= 2);
    cr_assert_leq(search.visits, 8);
    cr_assert_lt(asset->derived_size, 256);
    idem_asset_release(asset);
}

// One triangle's edge runs past the shared corner of two others, so their projections round differently.
Test(surfaces, rays_do_not_slip_through_a_t_junction) {
    uint64_t seed = 5;
    idem_vec3 step = IDEM_VEC3(0.013, 0.002, 0.007);
    const idem_vec3 vertices[] = {VEC3_ZERO, vec3_scale(step, FX_INT(37)), vec3_scale(step, FX_INT(100)),
                                  IDEM_VEC3(0, 0, 1), IDEM_VEC3(1, 0, -1)};
    const uint32_t indices[] = {0, 3, 2, 0, 1, 4, 1, 2, 4};
    struct geometry mesh = mesh_of(vertices, 5, indices, 3);
    for (int round = 0; round < 2000; round++) {
        idem_vec3 target = vec3_scale(step, FX_INT(1 + round % 99));
        idem_vec3 half = to_fixed(plus((real3){0, -50, 0}, any_point(&seed, 20), 1));
        HOLDS(cast_ray(&mesh, vec3_sub(target, half), vec3_add(half, half)).is_hit, round, round % 99);
    }
    idem_asset_release(mesh.asset);
}
