// Terrain for the lab: grids, fields and their edits, in either dimension.
#ifndef IDEM_TESTS_LAND_H
#define IDEM_TESTS_LAND_H

#include "dynamics/lab.h"

// In 2D, blocks lose their z.
typedef struct land_grid {
    double cell;
    idem_cell extent;
    idem_cell_block blocks[6];       // as many as have a size
    idem_cell_material materials[3]; // as many as have a density
    bool loose;
} land_grid;

#define GRID(t, ...) land_make_grid(t, (land_grid){__VA_ARGS__})
#define CELLS(x, y, z, size_x, size_y, size_z, material) \
    { {x, y, z}, {size_x, size_y, size_z}, material }

// 40 m by 8 m, with its top at y = 3.
#define PLAIN(t) GRID(t, .cell = 0.25, .extent = {160, 32, 32}, .blocks = {CELLS(0, 0, 0, 160, 12, 32, 1)})

const idem_asset *land_make_grid(const lab *t, land_grid grid);

// A field of the same size and height as the plain, and loose ones.
const idem_asset *land_plain_field(const lab *t);
const idem_asset *land_loose_field(const lab *t, lab_shape solid, double cell); // of a ball or a box
const idem_asset *land_rock(const lab *t, double radius);

// Material 0 carves.
idem_status land_try_brush(lab *t, idem_body ground, lab_shape brush, vec at, int material,
                           idem_edit_result *result);
uint64_t land_brush(lab *t, idem_body ground, lab_shape brush, vec at,
                    int material); // the cells that changed

size_t land_detach(lab *t, idem_body ground, idem_body *pieces, size_t capacity);
uint64_t land_solid_cells(const lab *t, idem_body ground);

// Defines tests of the plain as a grid and as a field, in both dimensions.
#define ON_EVERY_PLAIN(suite, name) \
    static void name(lab *t, idem_body ground); \
    static void name##_on(lab *t, const idem_asset *plain) { \
        name(t, STATIC(t, ASSET(plain))); \
    } \
    TestInBoth(suite, name##_on_a_grid) { \
        name##_on(t, PLAIN(t)); \
    } \
    TestInBoth(suite, name##_on_a_field) { \
        name##_on(t, land_plain_field(t)); \
    } \
    static void name(lab *t, idem_body ground)

#endif
