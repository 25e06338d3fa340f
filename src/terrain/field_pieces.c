// Tiles a loose 2D field with convex pieces, by halving its cells until the solid in each box is convex.
#include "collision2d/assets.h"
#include "collision2d/measure.h"
#include "core/error.h"
#include "terrain/field_surface.h"

#include <string.h>

#define DENT_SHIFT 5     // a dent of 1/32 cell is filled in
#define STRAIGHT_SHIFT 9 // and a bulge of 1/512 cell is cut off
#define SLIVER_SHIFT 12  // a piece thinner than this part of a cell is left out

struct tile {
    idem_asset *hull;
    uint64_t feature;
};

struct tiling {
    const struct sdf *field;
    const idem_allocator *allocator;
    struct buffer tiles, points; // the points are those of the box in hand
    const struct hull2 *hull;    // and this is their hull
    bool is_convex, is_out_of_memory;
};

static void add_point(struct tiling *tiling, idem_vec3 point) {
    idem_vec2 *added = buffer_extend(&tiling->points, tiling->allocator, sizeof *added);
    tiling->is_out_of_memory |= !added;
    if (added) {
        *added = vec3_xy(point);
    }
}

static void add_if_solid(struct tiling *tiling, int32_t x, int32_t y) {
    if (field_sample(tiling->field, x, y, 0) < 0) {
        add_point(tiling, field_sample_point(tiling->field, x, y, 0));
    }
}

static void add_ends(void *context, const struct part *part) {
    add_point(context, part->geometry.corners[0]);
    add_point(context, part->geometry.corners[1]);
}

static void check_on_hull(void *context, const struct part *part) {
    struct tiling *tiling = context;
    const struct hull2 *hull = tiling->hull;
    idem_fx dent = tiling->field->cell_size >> DENT_SHIFT;
    for (int end = 0; end < 3 && tiling->is_convex; end++) { // both ends and the middle
        const idem_vec3 *corners = part->geometry.corners;
        idem_vec2 point = vec2_add(vec3_xy(corners[0]),
                                   vec2_scale(vec3_xy(vec3_sub(corners[1], corners[0])), end * FX_ONE / 2));
        int face = 0;
        while (face < hull->count &&
               vec2_dot(hull->normals[face], vec2_sub(hull->corners[face], point)) > dent) {
            face++;
        }
        tiling->is_convex = face < hull->count;
    }
}

// Facets that all lie along a hull may as well face into it, as the two walls of a gap do.
static bool is_hollow(const struct sdf *field, const struct hull2 *hull) {
    idem_vec3 centroid = hull->mass.centroid;
    return idm_field_level(field, centroid) > field->cell_size >> DENT_SHIFT &&
           !idm_field_contains(field, centroid);
}

static idem_asset *hull_of_points(struct tiling *tiling) {
    idem_asset *hull = NULL;
    idem_status status =
        idem_hull2_create((const idem_vec2 *)(const void *)tiling->points.data,
                          tiling->points.size / sizeof(idem_vec2), tiling->allocator, &hull, NULL);
    tiling->is_out_of_memory |= status == IDEM_OUT_OF_MEMORY;
    tiling->points.size = 0;
    return hull;
}

static idem_vec2 corner_of(const struct hull2 *hull, int index) {
    return hull->corners[index % hull->count];
}

// Whether the corners between two others are as good as on the line that joins those.
static bool is_straight(const struct hull2 *hull, int from, int to, idem_fx tolerance) {
    idem_vec2 normal = left_normal(corner_of(hull, to), corner_of(hull, from));
    for (int i = from + 1; i < to; i++) {
        if (vec2_dot(normal, vec2_sub(corner_of(hull, i), corner_of(hull, from))) > tolerance) {
            return false;
        }
    }
    return to - from < hull->count;
}

// Null if the points are flat or have too many corners. A side that rounding has bent is made one face, on
// which the piece can lie still.
static idem_asset *wrap_points(struct tiling *tiling) {
    idem_asset *rough = hull_of_points(tiling);
    if (!rough) {
        return NULL;
    }
    const struct hull2 *hull = rough->derived;
    idem_fx tolerance = tiling->field->cell_size >> STRAIGHT_SHIFT;
    int first = 1;
    while (first < hull->count && is_straight(hull, first - 1, first + 1, tolerance)) {
        first++;
    }
    for (int from = first, to = first + 1; from < first + hull->count; from = to++) {
        add_point(tiling, vec3_from2(corner_of(hull, from)));
        while (to < first + hull->count && is_straight(hull, from, to + 1, tolerance)) {
            to++;
        }
    }
    idem_asset_release(rough);
    return hull_of_points(tiling);
}

static void keep(struct tiling *tiling, idem_asset *hull, uint64_t feature) {
    struct tile *tile = NULL;
    if (hull &&
        ((const struct hull2 *)hull->derived)->mass.inner_radius > tiling->field->cell_size >> SLIVER_SHIFT) {
        tile = buffer_extend(&tiling->tiles, tiling->allocator, sizeof *tile);
        tiling->is_out_of_memory |= !tile;
    }
    if (tile) {
        *tile = (struct tile){hull, feature};
    } else {
        idem_asset_release(hull);
    }
}

// A cell that is not convex has two solid corners that are apart.
static void tile_corners(struct tiling *tiling, const int32_t at[3]) {
    const struct sdf *field = tiling->field;
    struct field_cell cell = {.at = {at[0], at[1], 0}};
    idm_field_read_cell(field, &cell);
    for (int side = 0; side < 4; side++) {
        if (field_cell_exit(&cell, side) == (side + 1) % 4) {
            int corner = square_corner(side + 1);
            add_point(tiling, field_side_crossing(field, &cell, side));
            add_point(tiling, field_side_crossing(field, &cell, side + 1));
            add_if_solid(tiling, at[0] + corner % 2, at[1] + corner / 2);
            keep(tiling, wrap_points(tiling), field_cell_feature(field, at) + (uint64_t)side);
        }
    }
}

// Returns false if the box must be halved.
static bool tile_box(struct tiling *tiling, struct cell_box box) {
    idm_field_visit_parts(tiling->field, box, add_ends, tiling);
    for (int corner = 0; corner < 4; corner++) {
        add_if_solid(tiling, corner % 2 ? box.high[0] : box.low[0], corner / 2 ? box.high[1] : box.low[1]);
    }
    if (tiling->points.size == 0) {
        return true;
    }
    idem_asset *hull = wrap_points(tiling);
    tiling->is_convex = hull && !is_hollow(tiling->field, hull->derived);
    if (tiling->is_convex) {
        tiling->hull = hull->derived;
        idm_field_visit_parts(tiling->field, box, check_on_hull, tiling);
    }
    if (tiling->is_convex) {
        keep(tiling, hull, field_cell_feature(tiling->field, box.low));
        return true;
    }
    idem_asset_release(hull);
    if (cell_box_volume(&box) == 1) {
        tile_corners(tiling, box.low);
    }
    return cell_box_volume(&box) == 1;
}

static size_t tile_count(const struct tiling *tiling) {
    return tiling->tiles.size / sizeof(struct tile);
}

static const struct tile *tile_at(const struct tiling *tiling, size_t index) {
    return (const struct tile *)(const void *)tiling->tiles.data + index;
}

static idem_status tile_field(struct tiling *tiling, idem_error *error) {
    const int32_t *size = tiling->field->tree.size;
    struct cell_box stack[40] = {{{0, 0, 0}, {size[0] - 1, size[1] - 1, 1}}};
    for (int height = 1; height > 0;) {
        struct cell_box box = stack[--height];
        if (!tile_box(tiling, box)) {
            cell_box_halve(&box, &stack[height]);
            height += 2;
        }
        if (tiling->is_out_of_memory) {
            return FAIL_MEMORY(error);
        }
        if (tile_count(tiling) > IDEM_LOOSE_FIELD_MAX_PIECES) {
            return FAIL(error, IDEM_INVALID,
                        "a loose field needs more than %d convex pieces: use larger cells",
                        IDEM_LOOSE_FIELD_MAX_PIECES);
        }
    }
    return IDEM_OK;
}

static void copy_tile(const struct tile *tile, struct field_piece *piece, struct hull2 *hull) {
    memcpy(hull, tile->hull->derived, tile->hull->derived_size);
    hull->normals = hull->corners + hull->count;
    piece->hull.type = tile->hull->type;
    piece->hull.derived = hull;
    piece->bounds = idm_points2_bounds(hull->corners, hull->count, 0);
    piece->feature = tile->feature;
}

static idem_status gather_tiles(const struct tiling *tiling, idem_asset *asset, idem_error *error) {
    size_t count = tile_count(tiling), hulls_at = sizeof(struct sdf) + count * sizeof(struct field_piece);
    size_t size = hulls_at;
    for (size_t i = 0; i < count; i++) {
        size += tile_at(tiling, i)->hull->derived_size;
    }
    struct sdf *field = idm_allocate_zeroed(tiling->allocator, size);
    if (!field) {
        return FAIL_MEMORY(error);
    }
    struct field_piece *pieces = (void *)(field + 1);
    *field = *tiling->field;
    field->piece_count = (uint32_t)count;
    field->pieces = pieces;
    for (size_t i = 0; i < count; i++) {
        copy_tile(tile_at(tiling, i), &pieces[i], (void *)((unsigned char *)field + hulls_at));
        hulls_at += tile_at(tiling, i)->hull->derived_size;
    }
    asset->derived = field;
    asset->derived_size = size;
    return IDEM_OK;
}

idem_status idm_field_derive_pieces(const struct sdf *field, idem_asset *asset, idem_error *error) {
    struct tiling tiling = {.field = field, .allocator = &asset->allocator};
    idem_status status = tile_field(&tiling, error);
    if (status == IDEM_OK) {
        status = gather_tiles(&tiling, asset, error);
    }
    for (size_t i = 0; i < tile_count(&tiling); i++) {
        idem_asset_release(tile_at(&tiling, i)->hull);
    }
    idm_buffer_free(&tiling.tiles, tiling.allocator);
    idm_buffer_free(&tiling.points, tiling.allocator);
    return status;
}
