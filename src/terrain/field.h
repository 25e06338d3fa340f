// The roots of distance fields: their samples, the values between those, and their edits.
//
// A sample is an odd number of 2^-17 cells. So none is on the surface, and negating one is exact: a solid
// keeps its boundary, and digging it out again leaves no skin.
#ifndef IDEM_TERRAIN_FIELD_H
#define IDEM_TERRAIN_FIELD_H

#include "idem/field.h"
#include "terrain/brush.h"
#include "terrain/chunks.h"
#include "terrain/field_assets.h"

#define SAMPLE_BITS 17
#define SAMPLE_CELL (INT32_C(1) << SAMPLE_BITS)
#define SAMPLE_ROUNDING 16 // by how much rounding may widen the gap between neighbouring samples
#define FIELD_MAX_COORDINATE FX_INT(1 << 25)

// A convex piece of a loose 2D field. Its hull lives in the field's derived block, and is not counted.
struct field_piece {
    idem_asset hull;
    struct bounds bounds;
    uint64_t feature;
};

// What a root derives.
struct sdf {
    // The settings.
    struct chunk_tree tree; // of (limit - sample) / 2, so that 0 is far outside
    idem_fx cell_size;
    idem_vec3 origin;   // the place of sample 0
    uint32_t band;      // in cells
    uint32_t steepness; // the most cells by which neighbouring samples differ: 1 for true distances
    bool loose;

    // What follows from them.
    int32_t limit; // the greatest sample
    struct bounds extent;
    int64_t inverse_cell; // 2^inverse_shift / cell_size
    int inverse_shift;

    // Of a loose field.
    struct mass_properties mass;
    uint32_t piece_count;
    const struct field_piece *pieces;
};

static inline bool asset_is_field(const idem_asset *asset) {
    return asset && (asset->type == &idm_field2_asset || asset->type == &idm_field3_asset);
}

static inline const struct sdf *field_of(const idem_asset *asset) {
    return asset->derived;
}

idem_status idm_require_field(const idem_asset *field, idem_error *error);
idem_status idm_field_check_cell_size(idem_fx cell_size, idem_error *error);
idem_status idm_field_check_point(int dimensions, idem_vec3 point, const char *name, idem_error *error);

// Checks the settings, with `counts` samples along each axis, and fills in an empty tree and what follows.
idem_status idm_field_settle(struct sdf *field, int dimensions, const int64_t counts[3], idem_error *error);

// Makes a root from the settings.
idem_status idm_field_create(const struct sdf *settings, const idem_allocator *allocator, idem_asset **field,
                             idem_error *error);

// ---- Samples. A place is a point counted in cells from sample 0. ----

static inline int32_t field_decode(const struct sdf *field, uint32_t stored) {
    return field->limit - 2 * (int32_t)stored;
}

static inline int32_t field_sample(const struct sdf *field, int32_t x, int32_t y, int32_t z) {
    return field_decode(field, chunks_value(&field->tree, x, y, z));
}

static inline idem_fx sample_in_cells(int64_t sample) {
    return sample * (FX_ONE / SAMPLE_CELL);
}

// The most by which neighbouring samples differ.
static inline int64_t field_steepest_step(const struct sdf *field) {
    return (int64_t)field->steepness * SAMPLE_CELL + SAMPLE_ROUNDING;
}

static inline idem_fx field_to_cells(const struct sdf *field, idem_fx length) {
    return wide_saturate(wide_round_shift(wide_mul(length, field->inverse_cell), field->inverse_shift - 32));
}

static inline idem_vec3 field_place(const struct sdf *field, idem_vec3 point) {
    idem_vec3 offset = vec3_sub(point, field->origin);
    return (idem_vec3){field_to_cells(field, offset.x), field_to_cells(field, offset.y),
                       field_to_cells(field, offset.z)};
}

static inline idem_vec3 field_sample_point(const struct sdf *field, int32_t x, int32_t y, int32_t z) {
    idem_fx cell = field->cell_size;
    return vec3_add(field->origin, (idem_vec3){x * cell, y * cell, z * cell});
}

static inline idem_vec3 field_nearest_in_extent(const struct sdf *field, idem_vec3 point) {
    return vec3_min(vec3_max(point, field->extent.low), field->extent.high);
}

// The space between 4 or 8 samples, by the lowest. A ring of cells around the lattice, from -1 on, holds the
// surface that closes its sides. Corner i is one step along each axis whose bit is set in i.
struct field_cell {
    int32_t at[3];
    int32_t corners[8];
};

#define CELL_FACETS 16 // the features of a cell

// With the ring.
static inline struct cell_box field_all_cells(const struct sdf *field) {
    const int32_t *size = field->tree.size;
    return (struct cell_box){{-1, -1, field->tree.dimensions == 2 ? 0 : -1}, {size[0], size[1], size[2]}};
}

static inline uint64_t field_cell_feature(const struct sdf *field, const int32_t at[3]) {
    struct cell_box all = field_all_cells(field);
    return CELL_FACETS * cell_box_index(&all, at[0], at[1], at[2]);
}

// Reads the corners of the cell at `at`. Those beyond the lattice are `limit`. In 2D, 4 to 7 repeat 0 to 3.
void idm_field_read_cell(const struct sdf *field, struct field_cell *cell);

// Sets `at` to the cell of the lattice that is nearest to a place, and returns the place within it, 0 to 1.
idem_vec3 idm_field_locate(const struct sdf *field, idem_vec3 place, int32_t at[3]);

// Reads the cell that holds a point of the extent, and returns the place within it.
static inline idem_vec3 field_read_cell_at(const struct sdf *field, idem_vec3 point,
                                           struct field_cell *cell) {
    idem_vec3 within = idm_field_locate(field, field_place(field, point), cell->at);
    idm_field_read_cell(field, cell);
    return within;
}

// In cells.
idem_fx idm_cell_value(const struct field_cell *cell, idem_vec3 within);
idem_vec3 idm_cell_gradient(const struct field_cell *cell, idem_vec3 within);

// As idem_field_sample.
void idm_field_sample(const struct sdf *field, idem_vec3 point, idem_fx *value, idem_vec3 *gradient);

// From the solid as the lattice's sides close it, for a point within 2^29 units.
idem_fx idm_field_distance(const struct sdf *field, idem_vec3 point);

#endif
