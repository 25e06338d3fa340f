// Combining a field with a solid: digging, filling, and building, which fills an empty field.
#include "terrain/field_source.h"

#include "core/error.h"

#define SURFACE_REACH \
    2 // in steps between samples: those no farther from zero shape the surface or its normals

#define MAX_FINE_CELLS (1 << 22) // across a brush whose rounding is lost in that of the samples

struct painter {
    const struct sdf *field;
    const struct field_source *source;
    const idem_allocator *allocator;
    struct cell_box box; // of the samples that may change
    bool fill;

    uint64_t changed;
    struct cell_box surface; // of the changed samples that bear on the surface
};

// From a distance in cells.
static int32_t to_sample(const struct sdf *field, idem_fx cells, bool is_inside) {
    int32_t size = (int32_t)fx_min(fx_abs(cells) / (FX_ONE / SAMPLE_CELL) | 1, field->limit);
    return is_inside ? -size : size;
}

// By how many whole cells a distance surely passes the band; negative if it does not.
static int64_t cells_to_spare(const struct sdf *field, idem_fx cells) {
    return fx_abs(cells) / FX_ONE - field->band - 1;
}

static void sample_row(const struct painter *painter, int32_t at[3], int32_t end, int32_t *samples) {
    const struct sdf *field = painter->field;
    const struct field_source *source = painter->source;
    while (at[0] < end) {
        idem_fx distance =
            source->distance(source->context, at, field_sample_point(field, at[0], at[1], at[2]));
        idem_fx cells = field_to_cells(field, distance);
        int32_t sample = to_sample(field, cells, distance <= 0);
        int64_t run = source->is_bound ? fx_clamp(cells_to_spare(field, cells) + 1, 1, end - at[0]) : 1;
        for (at[0] += (int32_t)run; run > 0; run--) {
            *samples++ = sample;
        }
    }
}

static void sample_box(const struct painter *painter, const struct cell_box *box,
                       int32_t samples[CHUNK_CELLS]) {
    if (painter->source->samples) {
        painter->source->samples(painter->source->context, box, samples);
        return;
    }
    for (int32_t z = box->low[2]; z < box->high[2]; z++) {
        for (int32_t y = box->low[1]; y < box->high[1]; y++) {
            uint32_t first = chunk_index(painter->field->tree.dimensions, box->low[0], y, z);
            sample_row(painter, (int32_t[]){box->low[0], y, z}, box->high[0], samples + first);
        }
    }
}

// Combines the stored values of a row, which is a box, with the solid's samples.
static void combine_row(struct painter *painter, struct cell_box row, const int32_t *samples,
                        uint32_t *values) {
    const struct sdf *field = painter->field;
    int32_t limit = field->limit, count = cell_box_side(&row, 0), first = count, last = -1;
    int64_t reach = SURFACE_REACH * field_steepest_step(field);
    for (int32_t i = 0; i < count; i++) {
        int32_t sample = (int32_t)fx_clamp(samples[i], -limit, limit);
        uint32_t value = (uint32_t)(painter->fill ? limit - sample : limit + sample) / 2;
        if (painter->fill ? value > values[i] : value < values[i]) {
            values[i] = value;
            painter->changed++;
            if (sample <= reach) {
                first = last < 0 ? i : first;
                last = i;
            }
        }
    }
    row.high[0] = row.low[0] + last + 1;
    row.low[0] += first;
    cell_box_include(&painter->surface, &row);
}

static idem_status paint_chunk(void *context, const struct placed_block *placed, struct chunk_block *made,
                               idem_error *error) {
    struct painter *painter = context;
    const struct chunk_tree *tree = &painter->field->tree;
    struct cell_box box = cell_box_overlap(&placed->box, &painter->box);
    int32_t samples[CHUNK_CELLS];
    uint32_t values[CHUNK_CELLS];
    sample_box(painter, &box, samples);
    idm_chunk_values(placed->block, values);
    uint64_t before = painter->changed;
    for (int32_t z = box.low[2]; z < box.high[2]; z++) {
        for (int32_t y = box.low[1]; y < box.high[1]; y++) {
            uint32_t first = chunk_index(tree->dimensions, box.low[0], y, z);
            struct cell_box row = {{box.low[0], y, z}, {box.high[0], y + 1, z + 1}};
            combine_row(painter, row, samples + first, values + first);
        }
    }
    return painter->changed == before ? IDEM_OK
                                      : idm_chunk_from_values(tree, values, painter->allocator, made, error);
}

// -1 if all of a box is deeper in the solid than the band, 1 if it is as far outside, and 0 if in doubt.
static int side_of_band(const struct painter *painter, const struct cell_box *box) {
    const struct sdf *field = painter->field;
    const struct field_source *source = painter->source;
    if (!source->is_bound) {
        return 0;
    }
    int32_t middle[3];
    int64_t radius_squared = 0;
    for (int axis = 0; axis < 3; axis++) {
        int32_t half = cell_box_side(box, axis) / 2;
        middle[axis] = box->low[axis] + half;
        radius_squared += (int64_t)half * half;
    }
    idem_fx distance =
        source->distance(source->context, middle, field_sample_point(field, middle[0], middle[1], middle[2]));
    int64_t spare = cells_to_spare(field, field_to_cells(field, distance));
    return spare < 0 || spare * spare < radius_squared ? 0 : distance < 0 ? -1 : 1;
}

static enum block_fate survey_block(void *context, const struct placed_block *placed, uint32_t *value) {
    struct painter *painter = context;
    struct chunk_block block = placed->block;
    uint32_t extreme = painter->fill ? (uint32_t)painter->field->limit : 0;
    if (!block.asset && block.value == extreme) {
        return BLOCK_KEEP;
    }
    struct cell_box box = cell_box_overlap(&placed->box, &painter->box);
    int side = side_of_band(painter, &box);
    if (side > 0) {
        return BLOCK_KEEP;
    }
    // No summary counts the samples that a fill would leave as they are.
    if (side == 0 || !cell_box_holds(&box, &placed->box) || (painter->fill && block.asset)) {
        return BLOCK_OPEN;
    }
    painter->changed += painter->fill
                            ? cell_box_volume(&box)
                            : idm_block_summary(painter->field->tree.dimensions, placed->level, block).count;
    cell_box_include(&painter->surface, &box);
    *value = extreme;
    return BLOCK_UNIFORM;
}

// The caller releases the top block of `*painted`.
static idem_status paint(struct painter *painter, struct sdf *painted, idem_error *error) {
    *painted = *painter->field;
    return idm_chunks_edit(&painter->field->tree, &painter->box,
                           &(struct chunk_editor){survey_block, paint_chunk, painter}, painter->allocator,
                           &painted->tree.top, error);
}

// ---- Building ----

idem_status idm_field_build(const struct sdf *empty, const struct field_source *source,
                            const idem_allocator *allocator, idem_asset **field, idem_error *error) {
    TRY(require(field, "field", error));
    struct painter painter = {.field = empty,
                              .source = source,
                              .allocator = allocator,
                              .box = cell_box_of_size(empty->tree.size),
                              .fill = true};
    struct sdf built;
    TRY(paint(&painter, &built, error));
    built.steepness = source->is_bound ? 1 : idm_field_measure_steepness(&built);
    idem_status status = idm_field_create(&built, allocator, field, error);
    idem_asset_release(built.tree.top.asset);
    return status;
}

// ---- Edits ----

idem_fx idm_brush_source(const void *brush, const int32_t at[3], idem_vec3 point) {
    (void)at;
    return idm_brush_distance(brush, point) - FIELD_SEAM;
}

bool idm_is_brush_coarse(const struct sdf *field, const struct brush *brush) {
    return vec3_largest(vec3_sub(brush->bounds.high, brush->bounds.low)) / MAX_FINE_CELLS > field->cell_size;
}

// The samples within the band of a brush's bounds.
static struct cell_box samples_near(const struct sdf *field, const struct bounds *bounds) {
    idem_vec3 low = field_place(field, bounds->low), high = field_place(field, bounds->high);
    int64_t margin = field->band + 2;
    struct cell_box box;
    for (int axis = 0; axis < 3; axis++) {
        box.low[axis] = (int32_t)fx_clamp(vec3_at(low, axis) / FX_ONE - margin, 0, field->tree.size[axis]);
        box.high[axis] = (int32_t)fx_clamp(vec3_at(high, axis) / FX_ONE + margin, 0, field->tree.size[axis]);
    }
    return box;
}

static struct bounds bounds_of_change(const struct painter *painter, const struct brush *brush) {
    const struct sdf *field = painter->field;
    const int32_t *low = painter->surface.low, *high = painter->surface.high;
    if (cell_box_is_empty(&painter->surface)) {
        idem_vec3 point = field_nearest_in_extent(field, brush->bounds.low);
        return (struct bounds){point, point};
    }
    return (struct bounds){
        field_nearest_in_extent(field, field_sample_point(field, low[0] - 1, low[1] - 1, low[2] - 1)),
        field_nearest_in_extent(field, field_sample_point(field, high[0], high[1], high[2]))};
}

idem_status idm_field_edit(const idem_asset *field, const struct brush *brush, bool fill,
                           const idem_allocator *allocator, idem_asset **edited, struct field_change *change,
                           idem_error *error) {
    const struct sdf *before = field_of(field);
    if (before->loose) {
        return FAIL(error, IDEM_INVALID, "a loose field cannot be dug or filled");
    }
    struct field_source source = {.distance = idm_brush_source, .context = brush, .is_bound = true};
    struct painter painter = {.field = before,
                              .source = &source,
                              .allocator = allocator,
                              .box = samples_near(before, &brush->bounds),
                              .fill = fill};
    struct sdf after;
    TRY(paint(&painter, &after, error));
    idem_status status = IDEM_OK;
    if (painter.changed > 0) {
        if (idm_is_brush_coarse(before, brush)) {
            after.steepness = (uint32_t)fx_max(before->steepness, idm_field_measure_steepness(&after));
        }
        status = idm_field_create(&after, allocator, edited, error);
    } else {
        idem_asset_retain(field);
        *edited = (idem_asset *)field;
    }
    idem_asset_release(after.tree.top.asset);
    TRY(status);
    *change = (struct field_change){painter.changed, bounds_of_change(&painter, brush)};
    return IDEM_OK;
}
