// The search for islands against a plain flood fill, and the boxes and masses of what it finds.
#include "cell_model.h"

static const struct island_options usual = {.sides = 4, .min_cells = 1, .max_islands = 256, .max_side = 1024};

struct plain_piece {
    int *cells, count;
    struct cell_box bounds;
    bool is_held, is_indestructible;
    double volume;
};

static struct plain_piece flood(const struct model *m, int start, uint8_t *seen, int *queue,
                                const struct island_options *options) {
    struct plain_piece piece = {.cells = queue};
    seen[queue[piece.count++] = start] = true;
    const int strides[3] = {1, m->size[0], m->size[0] * m->size[1]};
    for (int next = 0; next < piece.count; next++) {
        int index = queue[next], material = m->cells[index];
        idem_cell c = model_cell(m, index);
        struct cell_box box = {{c.x, c.y, c.z}, {c.x + 1, c.y + 1, c.z + 1}};
        cell_box_include(&piece.bounds, &box);
        piece.is_held |= material == ANCHOR;
        piece.is_indestructible |= material == BEDROCK;
        piece.volume += (double)soils[material - 1].density * RAW;
        for (int side = 0; side < 2 * m->dimensions; side++) {
            int other = index + (side % 2 ? 1 : -1) * strides[side / 2];
            if (box.low[side / 2] == (side % 2 ? m->size[side / 2] - 1 : 0)) {
                piece.is_held |= options->sides >> side & 1;
            } else if (m->cells[other] && !seen[other]) {
                seen[queue[piece.count++] = other] = true;
            }
        }
    }
    for (int axis = 0; axis < 3; axis++) {
        piece.is_held |= cell_box_side(&piece.bounds, axis) > options->max_side;
    }
    return piece;
}

static void assert_is_piece(const struct model *m, const struct island *island,
                            const struct plain_piece *piece) {
    const int32_t *low = piece->bounds.low;
    const struct grid *grid = grid_of(island->grid);
    struct cell_box box = cell_box_moved(cell_box_of_size(grid->tree.size), island->origin);
    MUST(memcmp(&box, &piece->bounds, sizeof box) == 0 && grid->loose &&
             grid->solid_count == (uint64_t)piece->count,
         "an island is another piece");
    for (int i = 0; i < piece->count; i++) {
        idem_cell c = model_cell(m, piece->cells[i]);
        MUST(idem_grid_cell(island->grid, (idem_cell){c.x - low[0], c.y - low[1], c.z - low[2]}) ==
                 m->cells[piece->cells[i]],
             "an island lacks a cell");
    }
}

// Takes the islands from both the grid and the cells, and returns how many.
static uint32_t detach(struct model *m, struct island_options options, struct island_cache *cache) {
    struct islands found;
    MUST(idm_grid_find_islands(m->asset, &options, cache, NULL, &found, NULL) == IDEM_OK, "no search");
    int cells = model_count(m), *queue = malloc(cells * sizeof *queue);
    uint8_t *seen = calloc(cells, 1);
    double limit = (double)idm_scaled_to_fx(options.max_volume) * RAW;
    struct grid_change wanted = {0};
    uint32_t count = 0;
    for (int start = 0; start < cells; start++) {
        if (!m->cells[start] || seen[start]) {
            continue;
        }
        struct plain_piece piece = flood(m, start, seen, queue, &options);
        bool vanishes = piece.count < (int)options.min_cells && !piece.is_indestructible;
        if (piece.is_held ||
            (!vanishes && (count == options.max_islands || (limit > 0 && piece.volume > limit)))) {
            continue;
        }
        if (!vanishes) {
            MUST(count < found.count, "an island is missing");
            assert_is_piece(m, &found.islands[count++], &piece);
        }
        for (int i = 0; i < piece.count; i++) {
            model_edit_cell(m, piece.cells[i], GRID_SET, 0, &wanted);
        }
    }
    MUST(count == found.count && changes_agree(&found.change, &wanted), "other cells left");
    assert_fresh(m, found.rest);
    idem_asset_release(m->asset);
    idem_asset_retain(m->asset = found.rest);
    idm_islands_release(&found, NULL);
    free(queue);
    free(seen);
    return count;
}

static void scribble(struct model *m, idem_random *random, int count) {
    for (int i = 0; i < count; i++) {
        struct cell_box box = random_box(m, random, pick(random, 0, 2) ? m->size[1] : 4);
        int thin = pick(random, 0, m->dimensions), material = pick(random, -6, 40);
        material = material == 40                 ? ANCHOR
                   : material % 2 || material < 0 ? 0
                   : material < 30                ? EARTH
                   : material < 36                ? LEAD
                                                  : BEDROCK;
        for (int axis = 0; axis < m->dimensions; axis++) { // walls of air, and beams
            if (thin < m->dimensions && (axis == thin) == (material == 0)) {
                box.low[axis] = (box.low[axis] + box.high[axis]) / 2 / 8 * 8 - pick(random, 0, 1);
                box.high[axis] = box.low[axis] + 1;
            }
        }
        model_set_box(m, box, material);
        set_box(&m->asset, box, material);
    }
}

Test(grid_islands, are_those_of_a_plain_flood_whatever_the_cache_saw_before) {
    for (int dimensions = 2; dimensions <= 3; dimensions++) {
        struct model m =
            dimensions == 2 ? model_empty(2, FX_ONE, 200, 130, 1) : model_empty(3, FX_ONE, 40, 33, 20);
        idem_random random = idem_random_seeded(dimensions);
        idem_asset *earlier = fresh(&m);
        m.asset = fresh(&m);
        struct island_cache cache = {0};
        struct island_options options = usual;
        uint32_t total = 0;
        for (int round = 0; round < 300 * soak_factor(); round++) {
            if (round % 10 == 9) { // as a restore does
                idem_asset *now = m.asset;
                m.asset = earlier;
                earlier = now;
                idem_grid_read(m.asset, (idem_cell_range){{0}, idem_grid_extent(m.asset)}, m.cells,
                               model_count(&m), NULL);
            }
            if (round % 25 == 0) { // before anchors hold everything
                model_set_box(&m, cell_box_of_size(m.size), 0);
                set_box(&m.asset, cell_box_of_size(m.size), 0);
                model_set_box(&m, (struct cell_box){{9, 0, 0}, {m.size[0], m.size[1] / 2, 17}}, EARTH);
                set_box(&m.asset, (struct cell_box){{9, 0, 0}, {m.size[0], m.size[1] / 2, 17}}, EARTH);
            }
            if (round % 30 == 29) {
                options.sides = pick(&random, 0, 1) ? 4 : pick(&random, 0, (1 << 2 * dimensions) - 1);
                options.max_side = pick(&random, 0, 1) ? 1024 : m.size[1] / 2;
            }
            options.min_cells = round / 3 % 2 * 30;
            options.max_islands = round % 4 ? 256 : round / 4 % 3;
            options.max_volume = idm_scaled_from_fx(round / 7 % 2 * (FX_INT(50) + FX_ONE / 4));
            scribble(&m, &random, pick(&random, 0, 10));
            total += detach(&m, options, round % 16 ? &cache : NULL);
        }
        cr_assert_gt(total, 100, "%u", total);
        idm_island_cache_clear(&cache);
        idem_asset_release(earlier);
        model_free(&m);
    }
}

// At these densities pieces wind through many chunks.
Test(grid_islands, are_found_in_noise) {
    for (int run = 0; run < 8; run++) {
        struct model m = run % 2 ? model_empty(2, FX_ONE, 150, 140, 1) : model_empty(3, FX_ONE, 35, 34, 33);
        idem_random random = idem_random_seeded(run);
        for (int i = 0; i < model_count(&m); i++) {
            m.cells[i] = pick(&random, 0, 99) < (run % 2 ? 54 : 27) + run ? pick(&random, EARTH, LEAD) : 0;
        }
        m.asset = fresh(&m);
        struct island_options options = usual;
        options.min_cells = 8;
        cr_assert_gt(detach(&m, options, NULL), 10);
        model_free(&m);
    }
}

static struct islands search(const idem_asset *grid, struct island_cache *cache) {
    struct islands found;
    MUST(idm_grid_find_islands(grid, &usual, cache, NULL, &found, NULL) == IDEM_OK, "no search");
    return found;
}

Test(grid_islands, a_later_search_costs_what_the_edits_touched) {
    static const int sizes[][4] = {
        {2, 2048, 2048, 1}, {2, 16384, 16384, 1}, {3, 128, 128, 128}, {3, 2048, 128, 2048}};
    uint64_t steps[4];
    for (int run = 0; run < 4; run++) {
        const int *size = sizes[run] + 1;
        int top = size[1] - 20, z = size[2] / 2, deep = sizes[run][0] == 3;
        idem_asset *grid = built(sizes[run][0], idem_grid_def_of(FX_ONE, size[0], size[1], size[2]));
        set_box(&grid, (struct cell_box){{0, 0, 0}, {size[0], top, size[2]}}, 1);
        set_box(&grid, (struct cell_box){{60, top, z}, {70, top + 15, z + 1 + deep}}, 1);
        struct island_cache cache = {0};
        for (int round = 0; round < 3; round++) {
            if (round == 2) {
                set_box(&grid, (struct cell_box){{0, top, 0}, {100, top + 1, size[2]}}, 0);
            }
            struct islands found = search(grid, &cache);
            cr_assert_eq(found.change.cells, round == 2 ? 140U << deep : 0U);
            cr_assert(round != 1 || cache.steps == 0);
            idm_islands_release(&found, NULL);
        }
        steps[run] = cache.steps;
        idm_island_cache_clear(&cache);
        idem_asset_release(grid);
    }
    cr_assert(steps[1] <= steps[0] && steps[3] <= steps[2] && steps[1] < 100 && steps[3] < 200, "%d %d %d %d",
              (int)steps[0], (int)steps[1], (int)steps[2], (int)steps[3]);
}

Test(grid_islands, a_piece_of_too_many_boxes_stays_and_is_not_tried_again) {
    struct model m = model_empty(2, FX_ONE, 100, 100, 1);
    for (int i = 100; i < model_count(&m); i++) {
        m.cells[i] = EARTH + (i + i / 100) % 2;
    }
    m.asset = fresh(&m);
    struct island_cache cache = {0};
    for (int round = 0; round < 2; round++) {
        struct islands found = search(m.asset, &cache);
        cr_assert(found.count == 0 && found.rest == m.asset && (cache.steps == 0) == round);
        idm_islands_release(&found, NULL);
    }
    idem_grid_def def = model_def(&m);
    def.loose = true;
    idem_asset *loose;
    cr_assert_eq(idem_bitmask_create(&def, NULL, &loose, NULL), IDEM_LIMIT);
    idm_island_cache_clear(&cache);
    model_free(&m);
}

Test(grid_islands, a_loose_grid_keeps_its_largest_piece) {
    for (int dimensions = 2; dimensions <= 3; dimensions++) {
        idem_grid_def def = idem_grid_def_of(FX_ONE, 100, 1, 1);
        def.loose = true;
        def.blocks = (idem_cell_block[]){
            {{0, 0, 0}, {10, 1, 1}, 1}, {{11, 0, 0}, {60, 1, 1}, 1}, {{80, 0, 0}, {20, 1, 1}, 1}};
        def.block_count = 3;
        idem_asset *grid = built(dimensions, def);
        struct islands found = search(grid, NULL);
        cr_assert(found.count == 2 && found.islands[0].origin[0] == 0 && found.islands[1].origin[0] == 80);
        cr_assert(idem_grid_solid_cells(found.rest) == 60 && idem_grid_is_loose(found.rest));
        idm_islands_release(&found, NULL);
        idem_asset_release(grid);
    }
}

static void assert_boxes_tile(const struct model *m, const struct grid *grid) {
    struct model tiled = model_empty(m->dimensions, FX_ONE, m->size[0], m->size[1], m->size[2]);
    uint64_t cells = 0;
    for (const struct merged_box *b = grid->boxes; b < grid->boxes + grid->box_count; b++) {
        struct cell_box box = {{b->low[0], b->low[1], b->low[2]}, {b->high[0], b->high[1], b->high[2]}};
        model_set_box(&tiled, box, b->material);
        cells += cell_box_volume(&box);
    }
    cr_assert(cells == grid->solid_count && memcmp(tiled.cells, m->cells, model_count(m)) == 0);
    cr_assert_lt(grid->box_count, cells / 8);
    model_free(&tiled);
}

static void assert_near(scaled value, double wanted) {
    double got = ldexp((double)value.mantissa, value.exponent);
    MUST(fabs(got - wanted) < 1e-8 * (1 + fabs(wanted)), "%.10g is not %.10g", got, wanted);
}

Test(grid_islands, boxes_tile_a_loose_grid_and_its_mass_is_that_of_its_cells) {
    for (int run = 0; run < 6; run++) {
        int dimensions = 2 + run % 2;
        struct model m = model_empty(dimensions, FX_ONE / 10, 70, 40, 20);
        idem_random random = idem_random_seeded(run);
        idem_grid_def def = model_def(&m);
        def.loose = true;
        m.asset = built(dimensions, def);
        scribble(&m, &random, 40);
        const struct grid *grid = grid_of(m.asset);
        assert_boxes_tile(&m, grid);

        double weight = 0, first[3] = {0}, second[3][3] = {{0}}, spread[3][3];
        for (int i = 0; i < model_count(&m); i++) {
            idem_cell c = model_cell(&m, i);
            double at[3] = {c.x + 0.5, c.y + 0.5, dimensions == 2 ? 0 : c.z + 0.5};
            double density = m.cells[i] ? (double)soils[m.cells[i] - 1].density * RAW : 0;
            weight += density;
            for (int j = 0; j < 9 && density > 0; j++) {
                first[j / 3] += j % 3 ? 0 : density * at[j / 3];
                second[j / 3][j % 3] += density * (at[j / 3] * at[j % 3] + (j / 3 == j % 3) / 12.0);
            }
        }
        assert_near(grid->mass.volume, weight * pow(m.cell, dimensions));
        for (int j = 0; j < 9; j++) {
            assert_near(idm_scaled_from_fx(vec3_at(grid->mass.centroid, j / 3)),
                        first[j / 3] / weight * m.cell);
            spread[j / 3][j % 3] =
                (second[j / 3][j % 3] - first[j / 3] * first[j % 3] / weight) / weight * m.cell * m.cell;
        }
        for (int j = dimensions == 2 ? 8 : 0; j < 9; j++) {
            double trace = spread[0][0] + spread[1][1] + spread[2][2];
            assert_near(grid->mass.inertia[j / 3][j % 3], (j / 3 == j % 3) * trace - spread[j / 3][j % 3]);
        }
        model_free(&m);
    }
}

static idem_status search_faultily(const idem_asset *grid) {
    struct island_options options = {.sides = 4, .min_cells = 2, .max_islands = 2, .max_side = 1024};
    struct island_cache cache = {0};
    struct islands found;
    idem_status status = idm_grid_find_islands(grid, &options, &cache, &faulty_memory, &found, &fault_error);
    MUST(status == IDEM_OK ? found.count == 2 : !cache.held && !found.rest, "a failure left something");
    idm_islands_release(&found, &faulty_memory);
    idm_island_cache_clear(&cache);
    return status;
}

static void endure_search(const void *grid) {
    ENDURE(NULL, search_faultily(grid));
}

Test(grid_islands, running_out_of_memory_loses_nothing) {
    for (int dimensions = 2; dimensions <= 3; dimensions++) {
        struct model m = model_empty(dimensions, FX_ONE, 100, 12, 2);
        for (int y = 0; y < 10; y += 2) {
            model_set(&m, (idem_cell){50, y, 0}, (idem_cell){y == 2 ? 51 : 70, y + 1, 1}, EARTH + y / 4 % 2);
        }
        m.asset = fresh(&m);
        cr_assert_gt(fail_each_request(endure_search, m.asset), 2);
        model_free(&m);
    }
}
