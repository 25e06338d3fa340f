// Making, editing and reading the cells of grids, against a plain array.
#include "cell_model.h"

static void edit_at_random(struct model *m, idem_random *random) {
    int longest = pick(random, 0, 3) == 0 ? 2 * m->size[0] : pick(random, 0, 1) ? m->size[0] / 3 : 3;
    struct grid_edit edit = {.action = pick(random, GRID_CARVE, GRID_SET),
                             .box = random_box(m, random, longest)};
    edit.material = pick(random, edit.action == GRID_FILL, BEDROCK);
    size_t volume = cell_box_volume(&edit.box);
    uint8_t *given = malloc(volume);
    int form = longest > m->size[0] ? 0 : pick(random, 0, 2), alike = pick(random, 0, 2);
    for (size_t i = 0; form != 0 && i < volume; i++) {
        given[i] = form == 1 ? pick(random, 0, 255) : alike == 0 ? (int)edit.material : pick(random, 0, 4);
    }
    edit.mask = form == 1 ? given : NULL;
    edit.cells = form == 2 ? given : NULL;

    struct grid_change wanted = {0}, change = apply(&m->asset, edit);
    struct cell_box whole = cell_box_of_size(m->size), part = cell_box_overlap(&edit.box, &whole);
    for (int z = part.low[2]; z < part.high[2]; z++) {
        for (int y = part.low[1]; y < part.high[1]; y++) {
            for (int x = part.low[0]; x < part.high[0]; x++) {
                size_t at = cell_box_index(&edit.box, x, y, z);
                bool each = edit.cells && edit.action == GRID_SET;
                if (each || form == 0 || (edit.mask ? given[at / 8] >> at % 8 & 1 : given[at])) {
                    model_edit_cell(m, (int)cell_box_index(&whole, x, y, z), edit.action,
                                    each ? given[at] : (int)edit.material, &wanted);
                }
            }
        }
    }
    MUST(changes_agree(&change, &wanted), "%d cells changed, not %d", (int)change.cells, (int)wanted.cells);
    free(given);
}

static void assert_reads(const struct model *m, struct cell_box box) {
    idem_cell min = {box.low[0], box.low[1], box.low[2]};
    idem_cell size = {box.high[0] - min.x, box.high[1] - min.y, box.high[2] - min.z};
    int volume = (int)cell_box_volume(&box);
    uint8_t *cells = malloc(volume);
    MUST(idem_grid_read(m->asset, (idem_cell_range){min, size}, cells, volume, NULL) == IDEM_OK, "no read");
    for (int i = 0; i < volume; i++) {
        idem_cell c = {min.x + i % size.x, min.y + i / size.x % size.y, min.z + i / size.x / size.y};
        MUST(cells[i] == model_at(m, c.x, c.y, c.z) && idem_grid_cell(m->asset, c) == cells[i], "cell %d", i);
    }
    free(cells);
}

Test(grid_store, an_edited_grid_equals_a_fresh_one_and_counts_its_changes) {
    static const int sizes[][4] = {{2, 530, 130, 1}, {2, 64, 64, 1},  {2, 3, 70, 1},
                                   {3, 70, 33, 20},  {3, 16, 16, 16}, {3, 32, 32, 32}};
    for (size_t run = 0; run < COUNT_OF(sizes); run++) {
        struct model m = model_empty(sizes[run][0], FX_ONE, sizes[run][1], sizes[run][2], sizes[run][3]);
        idem_random random = idem_random_seeded(run);
        m.asset = fresh(&m);
        for (int i = 0; i < 80 * soak_factor(); i++) {
            edit_at_random(&m, &random);
            assert_fresh(&m, m.asset);
            assert_reads(&m, random_box(&m, &random, 20));
        }
        uint64_t solid = 0;
        for (int i = 0; i < model_count(&m); i++) {
            solid += m.cells[i] != 0;
        }
        cr_assert_eq(idem_grid_solid_cells(m.asset), solid);
        model_free(&m);
    }
}

Test(grid_store, bits_bytes_and_blocks_make_the_same_grid) {
    for (int dimensions = 2; dimensions <= 3; dimensions++) {
        struct model m = model_empty(dimensions, FX_ONE, 131, 67, 19);
        idem_cell_block blocks[] = {{{-5, -5, dimensions == 2 ? 0 : -5}, {200, 45, 200}, 1},
                                    {{60, 10, 0}, {9, 40, 18}, 0}};
        model_set(&m, (idem_cell){0, 0, 0}, (idem_cell){131, 40, 19}, 1);
        model_set(&m, (idem_cell){60, 10, 0}, (idem_cell){69, 50, 18}, 0);
        uint8_t *bits = calloc((model_count(&m) + 7) / 8, 1);
        for (int i = 0; i < model_count(&m); i++) {
            bits[i / 8] |= m.cells[i] << i % 8;
        }
        for (int form = 0; form < 2; form++) {
            idem_grid_def def = model_def(&m);
            def.cells = NULL;
            def.bits = form ? bits : NULL;
            def.blocks = blocks;
            def.block_count = form ? 0 : 2;
            idem_asset *grid = built(dimensions, def);
            assert_fresh(&m, grid);
            idem_asset_release(grid);
        }
        free(bits);
        model_free(&m);
    }
}

Test(grid_store, the_largest_grids_cost_only_their_detail) {
    static const int sizes[][4] = {{2, 16384, 16384, 1}, {3, 2048, 256, 2048}, {3, 1024, 1024, 1024}};
    for (size_t run = 0; run < COUNT_OF(sizes); run++) {
        const int *size = sizes[run] + 1;
        struct ledger ledger = {0};
        idem_allocator allocator = ledger_allocator(&ledger);
        idem_grid_def def = idem_grid_def_of(FX_ONE, size[0], size[1], size[2]);
        def.blocks = &(idem_cell_block){{0, 0, 0}, {size[0], size[1], size[2]}, 1};
        def.block_count = 1;
        idem_asset *grid;
        cr_assert_eq(grid_from(sizes[run][0], &def, &allocator, &grid, NULL), IDEM_OK);
        cr_assert_lt(ledger.bytes, 8000);
        idem_cell last = {size[0] - 1, size[1] - 1, size[2] - 1};
        idem_vec3 corner = {FX_INT(size[0]), FX_INT(size[1]), FX_INT(size[2])};
        cr_assert_eq(
            apply(&grid, (struct grid_edit){.brush = ball_brush(sizes[run][0], FX_ONE, corner)}).cells, 1);
        cr_assert_eq(idem_grid_solid_cells(grid), (uint64_t)size[0] * size[1] * size[2] - 1);
        cr_assert(idem_grid_cell(grid, last) == 0 &&
                  idem_grid_cell(grid, (idem_cell){last.x - 1, last.y, last.z}) == 1);
        size_t count = 0;
        idem_asset *whole = built(sizes[run][0], def);
        idem_cell changed, chunks = idem_grid_chunks(grid);
        cr_assert_eq(idem_grid_changed_chunks(grid, whole, &changed, 1, &count, NULL), IDEM_OK);
        cr_assert(count == 1 && changed.x == chunks.x - 1 && changed.y == chunks.y - 1 &&
                  changed.z == chunks.z - 1);
        idem_asset_release(whole);
        idem_asset_release(grid);
    }
}

Test(grid_store, one_material_costs_about_a_bit_a_cell) {
    static uint8_t bits[512 * 512 / 8];
    idem_random random = idem_random_seeded(1);
    for (size_t i = 0; i < sizeof bits; i++) {
        bits[i] = pick(&random, 0, 255);
    }
    for (int dimensions = 2; dimensions <= 3; dimensions++) {
        struct ledger ledger = {0};
        idem_allocator allocator = ledger_allocator(&ledger);
        idem_grid_def def =
            dimensions == 2 ? idem_grid_def_of(FX_ONE, 512, 512, 1) : idem_grid_def_of(FX_ONE, 64, 64, 64);
        def.bits = bits;
        idem_asset *grid;
        cr_assert_eq(grid_from(dimensions, &def, &allocator, &grid, NULL), IDEM_OK);
        cr_assert_lt(ledger.bytes, sizeof bits * 7 / 5);
        idem_asset_release(grid);
    }
}

static uint64_t surface_hash(struct model *m, const idem_asset *grid, idem_cell chunk) {
    struct model view = *m;
    view.asset = (idem_asset *)grid;
    view.facet_count = 0;
    model_list_chunk(&view, chunk);
    m->facets = view.facets;
    uint64_t hash = 0;
    for (size_t i = 0; i < view.facet_count; i++) {
        const struct listed *facet = &view.facets[i];
        hash = (hash * 31 + facet->id) * 31 + facet->material;
        for (int corner = 0; corner < 3; corner++) {
            hash = (hash * 31 + facet->corners[corner].x) * 31 + facet->corners[corner].y;
        }
    }
    return hash;
}

Test(grid_store, chunk_hashes_tell_what_to_draw_again) {
    for (int dimensions = 2; dimensions <= 3; dimensions++) {
        int side = chunk_side(dimensions);
        struct model m = model_empty(dimensions, FX_ONE, 3 * side - 1, 2 * side, side + 5);
        idem_random random = idem_random_seeded(dimensions);
        m.asset = fresh(&m);
        idem_cell chunks = idem_grid_chunks(m.asset), listed[12];
        cr_assert_eq(idem_grid_chunk_hash(m.asset, (idem_cell){1, 1, 0}), 0);
        for (int round = 0; round < 100; round++) {
            idem_asset *before = m.asset;
            idem_asset_retain(before);
            struct cell_box box = random_box(&m, &random, round % 8 ? 2 : 2 * side);
            for (int axis = 0; round % 8 && axis < dimensions; axis++) { // about a corner of chunks
                int move = side + pick(&random, -3, 2) - box.low[axis];
                box.low[axis] += move;
                box.high[axis] += move;
            }
            set_box(&m.asset, box, pick(&random, 0, 1) * pick(&random, 1, 2));
            size_t count = 0, seen = 0;
            cr_assert_eq(idem_grid_changed_chunks(m.asset, before, listed, 12, &count, NULL), IDEM_OK);
            for (int i = 0; i < chunks.x * chunks.y * chunks.z; i++) {
                idem_cell chunk = {i % chunks.x, i / chunks.x % chunks.y, i / chunks.x / chunks.y};
                if (idem_grid_chunk_hash(m.asset, chunk) == idem_grid_chunk_hash(before, chunk)) {
                    MUST(surface_hash(&m, m.asset, chunk) == surface_hash(&m, before, chunk),
                         "chunk %d changed unseen", i);
                } else {
                    MUST(seen < count && memcmp(&listed[seen++], &chunk, sizeof chunk) == 0,
                         "chunk %d is not listed", i);
                    MUST(box.low[0] <= (chunk.x + 1) * side && box.high[0] >= chunk.x * side,
                         "chunk %d is far away", i);
                }
            }
            MUST(seen == count, "too many are listed");
            idem_asset_release(before);
        }
        model_free(&m);
    }
}

Test(grid_store, bad_definitions_are_named) {
    static const uint8_t cells[] = {1, 0, 2, 1};
    static const idem_cell_block blocks[] = {{{0, 0, 0}, {1, -1, 1}, 1}, {{0, 0, 0}, {1, 1, 1}, 2}};
    static const idem_cell_material weightless = {.density = 0};
    static const struct {
        int dimensions;
        idem_grid_def def;
        const char *words;
    } cases[] = {
        {2, {.extent = {16385, 1, 1}}, "extent.x is 16385"},
        {2, {.extent = {1, 0, 1}}, "extent.y is 0"},
        {3, {.extent = {1, 1, 2049}}, "extent.z is 2049"},
        {3, {.extent = {2048, 2048, 257}}, "above 1073741824"},
        {2, {.extent = {1025, 1, 1}, .loose = true}, "for a loose grid"},
        {2, {.extent = {2, 2, 1}, .cell_size = -1}, "cell_size"},
        {2, {.extent = {2, 2, 1}, .cells = cells}, "material is 2"},
        {2, {.extent = {2, 2, 1}, .cells = cells, .bits = cells}, "both given"},
        {2, {.extent = {2, 2, 1}, .block_count = 1}, "blocks is null"},
        {2, {.extent = {2, 2, 1}, .blocks = blocks, .block_count = 1}, "blocks[0].size.y is -1"},
        {2, {.extent = {2, 2, 1}, .blocks = blocks + 1, .block_count = 1}, "blocks[0].material is 2"},
        {2, {.extent = {2, 2, 1}, .material_count = 1}, "materials is null"},
        {2, {.extent = {2, 2, 1}, .materials = soils, .material_count = 256}, "material_count is 256"},
        {2, {.extent = {2, 2, 1}, .materials = &weightless, .material_count = 1}, "materials[0].density"},
    };
    idem_error error;
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        idem_grid_def def = cases[i].def;
        def.size = sizeof def;
        def.cell_size = def.cell_size ? def.cell_size : FX_ONE;
        idem_asset *grid = NULL;
        MUST(grid_from(cases[i].dimensions, &def, NULL, &grid, &error) == IDEM_INVALID && !grid, "case %zu",
             i);
        SAYS(error, cases[i].words);
    }
    idem_asset *grid = built(2, idem_grid_def_of(FX_ONE, 9, 9, 1)),
               *wider = built(2, idem_grid_def_of(FX_ONE, 10, 9, 1));
    uint8_t room[3];
    size_t count;
    cr_assert_eq(idem_grid_read(grid, (idem_cell_range){{0}, {2, 2, 1}}, room, 3, &error), IDEM_INVALID);
    SAYS(error, "capacity is 3");
    cr_assert_eq(idem_grid_changed_chunks(grid, wider, NULL, 0, &count, &error), IDEM_INVALID);
    SAYS(error, "before is not");
    cr_assert(idem_grid_cell(NULL, (idem_cell){0}) == 0 && idem_grid_chunk_hash(NULL, (idem_cell){0}) == 0);
    idem_asset_release(grid);
    idem_asset_release(wider);
}

static bool derives(const idem_asset *like, const unsigned char *bytes, size_t size,
                    const idem_asset *const *children, uint32_t child_count, idem_asset **made) {
    return idm_asset_create_parent(like->type, bytes, size, children, child_count, NULL, made, NULL) ==
           IDEM_OK;
}

// Whatever a root accepts must be what building its cells would give.
static void assert_canonical(const idem_asset *root) {
    idem_cell size = idem_grid_extent(root);
    if ((int64_t)size.x * size.y * size.z > 100000) {
        return;
    }
    struct model m = model_empty(root->type->dimensions, idem_grid_cell_size(root), size.x, size.y, size.z);
    MUST(idem_grid_read(root, (idem_cell_range){{0}, size}, m.cells, model_count(&m), NULL) == IDEM_OK,
         "no read");
    idem_grid_def def = model_def(&m);
    def.loose = idem_grid_is_loose(root);
    def.materials = idem_grid_materials(root, &def.material_count);
    m.asset = built(m.dimensions, def);
    MUST(idm_asset_equal(m.asset, root), "a grid loads in a second form");
    model_free(&m);
}

// Alters one asset of a tree and remakes those above it. Null if any refuses.
static idem_asset *altered(const idem_asset *asset, idem_random *random) {
    unsigned char bytes[CHUNK_VALUES_AT + CHUNK_CELLS + 1] = {0};
    const idem_asset *children[ASSET_MAX_CHILDREN];
    memcpy(bytes, asset->bytes, asset->size);
    memcpy((void *)children, (const void *)asset->children, asset->child_count * sizeof(const idem_asset *));
    int size = (int)asset->size, count = (int)asset->child_count, how = pick(random, 0, count ? 23 : 7);
    idem_asset *child = NULL, *made = NULL;
    if (how > 8) {
        int i = pick(random, 0, count - 1);
        children[i] = child = altered(children[i], random);
    } else if (how == 8) {
        children[0] = pick(random, 0, 1) ? asset : children[--count];
    } else if (how == 7) {
        size += pick(random, -4, 1);
    } else if (how == 6 && size > CHUNK_BITS_AT) {
        memset(bytes + CHUNK_BITS_AT, pick(random, 0, 1) * 255, size - CHUNK_BITS_AT);
    } else {
        bytes[pick(random, 0, how < 3 ? 12 : size - 1)] ^= 1 << pick(random, 0, how % 2 ? 7 : 1);
    }
    bool is_made = (how <= 8 || child) && derives(asset, bytes, size, children, count, &made);
    idem_asset_release(child);
    return is_made ? made : NULL;
}

Test(grid_store, altered_bytes_are_refused_or_are_the_one_form_of_their_cells) {
    for (int dimensions = 2; dimensions <= 3; dimensions++) {
        int side = chunk_side(dimensions), accepted = 0;
        struct model m = model_empty(dimensions, FX_ONE, 3 * side - 2, side + 3, side);
        model_set(&m, (idem_cell){0, 0, 0}, (idem_cell){3 * side, side + 1, side}, EARTH);
        m.cells[side + 1] = LEAD;
        m.asset = fresh(&m);
        idem_random random = idem_random_seeded(dimensions);
        for (int i = 0; i < 2000; i++) {
            idem_asset *root = altered(m.asset, &random);
            if (root) {
                accepted++;
                assert_canonical(root);
            }
            idem_asset_release(root);
        }
        cr_assert(accepted > 100 && accepted < 1500, "%d", accepted);
        model_free(&m);
    }
}

static void build_and_carve(const void *context) {
    const struct model *m = context;
    idem_grid_def def = model_def(m);
    def.loose = true;
    idem_asset *grid = NULL, *edited = NULL;
    struct grid_edit edit = {
        .brush = ball_brush(m->dimensions, FX_INT(9), (idem_vec3){FX_INT(64), FX_INT(16), 0})};
    ENDURE(NULL, grid_from(m->dimensions, &def, &faulty_memory, &grid, &fault_error));
    ENDURE(NULL, idm_grid_edit(grid, &edit, &faulty_memory, &edited, &(struct grid_change){0}, &fault_error));
    MUST(idem_grid_cell(grid, (idem_cell){64, 16, 0}) == EARTH, "the edit changed its source");
    fault_note_asset(edited);
    idem_asset_release(edited);
    idem_asset_release(grid);
}

Test(grid_store, running_out_of_memory_loses_nothing) {
    for (int dimensions = 2; dimensions <= 3; dimensions++) {
        struct model m = model_empty(dimensions, FX_ONE, 130, 20, 3);
        model_set(&m, (idem_cell){0, 0, 0}, (idem_cell){130, 19, 3}, EARTH);
        m.cells[70] = LEAD;
        cr_assert_gt(fail_each_request(build_and_carve, &m), 2);
        model_free(&m);
    }
}
