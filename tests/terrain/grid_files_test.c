// Grids in snapshots, deltas and recordings.
#include "cell_model.h"
#include "replay/heap_world.h"
#include "replay/image.h"
#include "replay/image_trees.h"
#include "replay/tape.h"

static idem_shape add_ground(idem_world *world, const idem_asset *grid) {
    idem_shape shape;
    idem_body body = add_body(world, IDEM_STATIC, idem_asset_geometry(grid), 0, 0);
    idem_body_shapes(world, body, &shape, 1, &(size_t){0}, NULL);
    return shape;
}

static void dig(idem_world *world, idem_shape ground, int radius, idem_cell cell) {
    idem_fx size = idem_grid_cell_size(idem_shape_terrain(world, ground));
    idem_geometry ball = idem_ball(radius * size);
    idem_vec3 at = {cell.x * size, cell.y * size, cell.z * size};
    idem_edit_result result;
    idem_status status =
        idem_world_dimensions(world) == 2
            ? idem_terrain2_carve(world, ground, &ball, (idem_pose2){.position = vec3_xy(at)}, &result)
            : idem_terrain3_carve(world, ground, &ball, (idem_pose3){at, QUAT_IDENTITY}, &result);
    MUST(status == IDEM_OK && result.cells > 0, "%s", idem_world_error(world)->message);
}

// Hills of one material, or of two at random.
static idem_asset *hills(int dimensions, idem_cell size, bool mottled) {
    struct model m = model_empty(dimensions, FX_ONE / 4, size.x, size.y, size.z);
    uint32_t noise = 1;
    for (int z = 0; z < m.size[2]; z++) {
        for (int x = 0; x < size.x; x++) {
            int top = (int)(size.y * (0.75 + 0.1 * sin(x * 0.05) * cos(z * 0.07)));
            for (int y = 0; y < top; y++) {
                noise = noise * 1664525 + 1013904223;
                m.cells[(z * size.y + y) * size.x + x] = mottled ? EARTH + (noise >> 31) : EARTH;
            }
        }
    }
    idem_asset *grid = fresh(&m);
    model_free(&m);
    return grid;
}

static idem_world *hill_world(int dimensions, idem_cell size, bool mottled, idem_shape *ground) {
    idem_world *world = bare_world(dimensions, NULL);
    idem_asset *grid = hills(dimensions, size, mottled);
    *ground = add_ground(world, grid);
    idem_asset_release(grid);
    return world;
}

Test(grid_files, a_delta_after_one_crater_is_under_4_kb) {
    for (int run = 0; run < 4; run++) {
        int dimensions = 2 + run / 2;
        idem_cell size = dimensions == 2 ? (idem_cell){1024, 700, 1} : (idem_cell){128, 128, 128};
        idem_shape ground;
        idem_world *world = hill_world(dimensions, size, run % 2, &ground),
                   *other = bare_world(dimensions, NULL);
        idem_bytes base, delta;
        cr_assert_eq(idem_world_save(world, &base, NULL), IDEM_OK);
        const idem_cell places[] = {{size.x / 2, size.y * 3 / 4, size.z / 2},
                                    {size.x / 2 + 7, 57, size.z / 2 - 5},
                                    {size.x / 2, 64, size.z / 2}};
        for (size_t i = 0; i < COUNT_OF(places); i++) {
            cr_assert_eq(idem_world_load(world, base.data, base.size), IDEM_OK);
            dig(world, ground, 16, places[i]);
            cr_assert_eq(idem_world_save_delta(world, base.data, base.size, &delta, NULL), IDEM_OK);
            cr_expect_lt(delta.size, 4000, "run %d, crater %zu: %zu bytes", run, i, delta.size);
            cr_assert_eq(idem_world_load_delta(other, base.data, base.size, delta.data, delta.size), IDEM_OK);
            cr_assert_eq(idem_world_hash(other), idem_world_hash(world));
            cr_assert(idm_asset_equal(idem_shape_terrain(other, ground), idem_shape_terrain(world, ground)));
            idem_bytes_free(&delta);
        }
        idem_bytes_free(&base);
        idem_world_destroy(world);
        idem_world_destroy(other);
    }
}

static struct buffer image_of(const idem_world *world) {
    struct buffer image = {0};
    cr_assert_eq(idm_image_write(world, &image, NULL), IDEM_OK);
    return image;
}

Test(grid_files, slots_share_their_chunks_in_a_file_and_after_it) {
    idem_shape first;
    idem_world *world = hill_world(2, (idem_cell){1000, 200, 1}, true, &first), *opened;
    struct buffer one = image_of(world);
    idem_shape second = add_ground(world, idem_shape_terrain(world, first));
    dig(world, second, 3, (idem_cell){900, 10, 0});
    struct buffer two = image_of(world);
    cr_assert_lt(two.size, one.size + 7000);
    cr_assert_eq(idm_image_open(span_of(&two), IDEM_REVISION, NULL, &opened, NULL), IDEM_OK);
    const struct grid *a = grid_of(idem_shape_terrain(opened, first)),
                      *b = grid_of(idem_shape_terrain(opened, second));
    cr_assert(a != b &&
              chunks_find(&a->tree, 0, 0, 0, NULL).asset == chunks_find(&b->tree, 0, 0, 0, NULL).asset);
    struct buffer again = image_of(opened);
    cr_assert(again.size == two.size && memcmp(again.data, two.data, two.size) == 0);
    idm_buffer_free(&one, NULL);
    idm_buffer_free(&two, NULL);
    idm_buffer_free(&again, NULL);
    idem_world_destroy(world);
    idem_world_destroy(opened);
}

Test(grid_files, a_recording_carries_a_grid_that_came_after_its_start) {
    for (int dimensions = 2; dimensions <= 3; dimensions++) {
        struct tape tape = {0};
        idem_world *world = bare_world(dimensions, NULL);
        idem_recorder *recorder = start_recording(world, tape_def(&tape, 2, 100));
        idem_asset *grid = hills(dimensions, (idem_cell){100, 30, 20}, true);
        dig(world, add_ground(world, grid), 5, (idem_cell){64, 20, 16});
        run_ticks(world, 5);
        end_recording(recorder);
        struct verdict verdict = verify_tape(&tape);
        cr_assert_eq(verdict.status, IDEM_OK, "%s", verdict.error.message);
        tape_free(&tape);
        idem_asset_release(grid);
        idem_world_destroy(world);
    }
}

// No collision of XXH3 is at hand, so the test writes one into the assets.
Test(grid_files, chunks_with_one_hash_are_not_taken_for_the_same) {
    idem_asset *grids[2];
    for (int i = 0; i < 2; i++) {
        grids[i] = built(2, idem_grid_def_of(FX_ONE, 9, 9, 1));
        set_box(&grids[i], (struct cell_box){{i, 0, 0}, {i + 1, 1, 1}}, 1);
        grids[i]->hash = ((idem_asset *)grids[i]->children[0])->hash = 7;
    }
    cr_assert_not(idm_asset_equal(grids[0], grids[1]));
    size_t count = 0;
    cr_assert(idem_grid_changed_chunks(grids[0], grids[1], NULL, 0, &count, NULL) == IDEM_OK && count == 1);
    struct forest written = {0},
                  read = {.types = (const struct asset_type *[]){&idm_chunk_asset, &idm_bitmask_asset, NULL}};
    struct buffer bytes = {0};
    cr_assert(idm_forest_write(&written, grids[0], &bytes) && idm_forest_write(&written, grids[1], &bytes));
    struct span rest = span_of(&bytes);
    for (int i = 0; i < 2; i++) {
        const idem_asset *root;
        cr_assert_eq(idm_forest_read(&read, &rest, &root, NULL), IDEM_OK);
        cr_assert(idem_grid_cell(root, (idem_cell){i, 0, 0}) == 1 && idem_grid_solid_cells(root) == 1);
        idem_asset_release(grids[i]);
    }
    idm_forest_free(&written);
    idm_forest_free(&read);
    idm_buffer_free(&bytes, NULL);
}

struct files {
    struct buffer base, next, delta;
};

// Where the head of that section is.
static size_t trees_at(struct span sections) {
    struct span rest = sections;
    size_t at = 0;
    for (struct section section = {0}; section.id != TREES_SECTION;) {
        at = rest.data - sections.data;
        cr_assert_eq(idm_section_read(&rest, &section, NULL), IDEM_OK);
    }
    return at;
}

static struct files small_files(void) {
    idem_shape ground;
    idem_world *world = hill_world(3, (idem_cell){20, 8, 2}, false, &ground);
    struct files files = {.base = image_of(world)};
    dig(world, ground, 2, (idem_cell){3, 5, 1});
    files.next = image_of(world);
    cr_assert_eq(idm_image_delta(span_of(&files.base), span_of(&files.next), &files.delta, NULL, NULL),
                 IDEM_OK);
    idem_world_destroy(world);
    return files;
}

static void free_files(struct files *files) {
    idm_buffer_free(&files->base, NULL);
    idm_buffer_free(&files->next, NULL);
    idm_buffer_free(&files->delta, NULL);
}

static idem_status patch_and_open(const struct files *files, const idem_allocator *allocator) {
    struct buffer image = {0};
    idem_world *world = NULL;
    idem_status status =
        idm_image_patch(span_of(&files->base), span_of(&files->delta), &image, allocator, &fault_error);
    if (status == IDEM_OK) {
        status = idm_image_open(span_of(&image), IDEM_REVISION, allocator, &world, &fault_error);
    }
    MUST(status != IDEM_OK ||
             (image.size == files->next.size && memcmp(image.data, files->next.data, image.size) == 0),
         "another state loads");
    idem_world_destroy(world);
    idm_buffer_free(&image, allocator);
    return status;
}

Test(grid_files, altered_trees_never_load_as_another_state) {
    struct files files = small_files();
    size_t refused = 0, tried = 0;
    for (size_t at = 8 + trees_at((struct span){files.delta.data + 8, files.delta.size - 8});
         at < files.delta.size; at++) {
        for (int flip = 1; flip < 256; flip *= 11, tried++) {
            files.delta.data[at] ^= flip;
            refused += patch_and_open(&files, NULL) != IDEM_OK;
            files.delta.data[at] ^= flip;
        }
    }
    cr_assert_gt(refused, tried * 9 / 10);
    for (size_t at = trees_at(span_of(&files.next)); at < files.next.size; at++) {
        idem_world *world = NULL;
        files.next.data[at] ^= 1;
        idem_status status = idm_image_open(span_of(&files.next), IDEM_REVISION, NULL, &world, NULL);
        MUST(status == IDEM_DAMAGED || status == IDEM_UNSUPPORTED, "byte %zu gives %d", at, status);
        files.next.data[at] ^= 1;
    }
    free_files(&files);
}

static void round_trip(const void *context) {
    struct files files = *(const struct files *)context;
    files.delta = (struct buffer){0};
    ENDURE(NULL, (files.delta.size = 0, idm_image_delta(span_of(&files.base), span_of(&files.next),
                                                        &files.delta, &faulty_memory, &fault_error)));
    ENDURE(NULL, patch_and_open(&files, &faulty_memory));
    idm_buffer_free(&files.delta, &faulty_memory);
    idem_world *world = NULL;
    struct buffer image = {0};
    ENDURE(NULL, idm_image_open(span_of(&files.base), IDEM_REVISION, &faulty_memory, &world, &fault_error));
    ENDURE(world, (image.size = 0, idm_image_write(world, &image, &fault_error)));
    fault_note(image.data, image.size);
    idm_buffer_free(&image, &faulty_memory);
    idem_world_destroy(world);
}

Test(grid_files, running_out_of_memory_loses_nothing) {
    struct files files = small_files();
    cr_assert_gt(fail_each_request(round_trip, &files), 10);
    free_files(&files);
}
