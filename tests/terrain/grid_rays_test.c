// Rays against bitmasks and voxels.
#include "surface_model.h"

// The first crossing of any facet, each widened by `spare` of its size; more than 1 for none.
static double first_crossing(const struct model *m, real3 origin, real3 way, double spare) {
    double first = 2;
    for (size_t i = 0; i < m->facet_count; i++) {
        const struct listed *facet = &m->facets[i];
        real3 normal = facet_normal(m, facet);
        double fall = dot(normal, way);
        double t = fall < 0 ? dot(normal, minus(to_real(facet->corners[0]), origin)) / fall : -1;
        bool is_within = t >= 0 && t < first && t <= 1 + spare;
        for (int j = 0; j < m->dimensions && is_within; j++) {
            real3 edge = to_real(vec3_sub(facet->corners[(j + 1) % m->dimensions], facet->corners[j]));
            real3 offset = minus(plus(origin, way, t), to_real(facet->corners[j]));
            is_within = (m->dimensions == 2 ? dot(edge, offset) : dot(cross(edge, offset), normal)) >=
                        -spare * dot(normal, normal);
        }
        first = is_within ? t : first;
    }
    return first;
}

// Half of the rays run between points of the lattice, through edges and corners. Those may graze or not.
Test(grid_rays, hit_the_first_facet_and_name_it) {
    for (int run = 0; run < 4; run++) {
        struct model m = model_random(2 + run / 2, run);
        idem_random random = idem_random_seeded(run);
        int hits = 0;
        for (int i = 0; i < 125 * soak_factor(); i++) {
            idem_vec3 origin = model_point(&m, &random, 10, 2 * (i % 2));
            idem_vec3 way = vec3_sub(model_point(&m, &random, 3, 2 * (i % 2)), origin);
            way.x = i % 7 == 0 ? 0 : i % 7 == 1 ? way.y : way.x;
            struct ray_hit hit;
            if (m.terrain->contains(&m.geometry, origin)) {
                continue;
            }
            double t = m.terrain->ray(&m.geometry, origin, way, &hit) ? (double)hit.fraction * RAW : 2;
            double least = first_crossing(&m, to_real(origin), to_real(way), 1e-7);
            double most = first_crossing(&m, to_real(origin), to_real(way), -1e-7);
            MUST(t >= least - 1e-8 && t <= most + 1e-8, "run %d, ray %d: %g, not %g to %g", run, i, t, least,
                 most);
            if (t <= 1) {
                const struct listed *facet = model_facet(&m, hit.feature);
                real3 normal = facet_normal(&m, facet);
                real3 error = minus(to_real(hit.point), plus(to_real(origin), to_real(way), t));
                MUST(dot(error, error) < 1e-14 && facet_distance(&m, facet, to_real(hit.point)) < 1e-8 &&
                         fabs(dot(normal, to_real(hit.normal)) / sqrt(dot(normal, normal)) - 1) < 1e-8,
                     "run %d, ray %d is not on its facet", run, i);
                hits++;
            }
        }
        cr_assert_gt(hits, 25);
        model_free(&m);
    }
}

Test(grid_rays, none_reaches_a_solid_centre_unseen) {
    for (int run = 0; run < 4; run++) {
        struct model m = model_random(2 + run / 2, run);
        idem_random random = idem_random_seeded(run);
        for (int i = 0; i < 40000; i++) {
            idem_cell c = model_cell(&m, m.terrain->cell(&m.geometry, m.facets[i % m.facet_count].id));
            idem_fx half = m.cell_size / 2, step = pick(&random, 1, 150) * half, deep = m.dimensions == 3;
            idem_vec3 centre = {c.x * m.cell_size + half, c.y * m.cell_size + half,
                                deep * (c.z * m.cell_size + half)};
            idem_vec3 way = {pick(&random, -2, 2) * step, pick(&random, -2, 2) * step,
                             deep * pick(&random, -2, 2) * step};
            idem_vec3 origin = vec3_sub(centre, way);
            struct ray_hit hit;
            MUST(m.terrain->contains(&m.geometry, origin) ||
                     (m.terrain->ray(&m.geometry, origin, way, &hit) && hit.fraction < FX_ONE),
                 "run %d, ray %d", run, i);
        }
        model_free(&m);
    }
}

Test(grid_rays, voxels_that_share_only_edges_let_none_through) {
    struct model m = model_empty(3, FX_ONE, 40, 40, 8);
    for (int i = 0; i < 40; i++) {
        model_set(&m, (idem_cell){i, 39 - i, 0}, (idem_cell){i + 1, 40 - i, 8}, 1);
    }
    model_build(&m, 0, false);
    for (int i = 1; i < 40; i++) {
        for (int sign = -1; sign <= 1; sign += 2) {
            idem_vec3 way = {FX_INT(sign * 30), FX_INT(sign * 30), FX_INT(i % 3 * 30)};
            idem_vec3 origin = vec3_sub((idem_vec3){FX_INT(i), FX_INT(40 - i), FX_INT(4)}, way);
            struct ray_hit hit;
            cr_assert(m.terrain->ray(&m.geometry, origin, vec3_add(way, way), &hit));
            cr_assert_eq(hit.fraction, FX_ONE / 2);
        }
    }
    model_free(&m);
}

static void count_part(void *context, const struct part *part) {
    *(int *)context += part->geometry.kind == GEOMETRY_FACET;
}

Test(grid_rays, the_longest_rays_and_casts_find_one_cell_in_the_largest_grids) {
    for (int run = 0; run < 4; run++) {
        bool flat = run < 2;
        int side = flat ? IDEM_BITMASK_MAX_SIDE : IDEM_VOXELS_MAX_SIDE;
        idem_fx size = run % 2 ? FX_ONE >> 13 : FX_INT(1 << 25) / side;
        idem_cell_block block = {{side - 2, side - 2, flat ? 0 : 255}, {1, 1, 1}, 1};
        idem_grid_def def = idem_grid_def_of(size, side, side, 256);
        def.blocks = &block;
        def.block_count = 1;
        idem_asset *asset;
        cr_assert_eq((flat ? idem_bitmask_create : idem_voxels_create)(&def, NULL, &asset, NULL), IDEM_OK);
        const struct terrain_functions *terrain = flat ? &idm_bitmask_terrain : &idm_voxel_terrain;
        struct geometry grid = {.kind = flat ? IDEM_BITMASK : IDEM_VOXELS, .asset = asset};
        idem_vec3 centre = {block.min.x * size + size / 2, block.min.y * size + size / 2,
                            flat ? 0 : 255 * size + size / 2};
        idem_vec3 half = {FX_INT(1 << 30) - 1, FX_INT(1 << 30) - 1, flat ? 0 : FX_INT(1 << 26)};
        idem_vec3 origin = vec3_sub(centre, half);
        struct ray_hit hit;
        cr_assert(terrain->ray(&grid, origin, vec3_add(half, half), &hit));
        cr_assert_eq(terrain->cell(&grid, hit.feature),
                     ((uint64_t)block.min.z * side + block.min.y) * side + block.min.x);
        cr_assert_eq(centre.x - hit.point.x, flat ? size / 4 : size / 2);
        int parts = 0;
        terrain->visit_parts(&grid, &(struct box_cast){{origin, origin}, vec3_add(half, half), FX_ONE},
                             count_part, &parts);
        cr_assert_eq(parts, 8);
        idem_asset_release(asset);
    }
}
