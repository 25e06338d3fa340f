// Fields as terrain, and their surfaces for drawing.
#include "core/error.h"
#include "core/scramble.h"
#include "terrain/field_surface.h"

static struct bounds extent(const struct geometry *terrain) {
    return field_of(terrain->asset)->extent;
}

static bool is_loose(const struct geometry *terrain) {
    return field_of(terrain->asset)->loose;
}

static bool contains(const struct geometry *terrain, idem_vec3 point) {
    return idm_field_contains(field_of(terrain->asset), point);
}

static void visit_parts(const struct geometry *terrain, struct box_cast *cast, part_visitor *visit,
                        void *context) {
    idm_field_cast_parts(field_of(terrain->asset), cast, visit, context);
}

struct line_visit {
    int dimensions;
    line_visitor *visit;
    void *context;
};

// Of the two triangles that share an edge, the one in which it runs forwards draws it.
static void draw_part(void *context, const struct part *part) {
    const struct line_visit *lines = context;
    const idem_vec3 *corners = part->geometry.corners;
    for (int i = 0; i < (lines->dimensions == 2 ? 1 : 3); i++) {
        idem_vec3 way = vec3_sub(corners[(i + 1) % 3], corners[i]);
        if (lines->dimensions == 2 || (way.x != 0 ? way.x : way.y != 0 ? way.y : way.z) > 0) {
            lines->visit(lines->context, corners[i], corners[(i + 1) % 3]);
        }
    }
}

static void outline(const struct geometry *terrain, line_visitor *visit, void *context) {
    const struct sdf *field = field_of(terrain->asset);
    idm_field_visit_parts(field, field_all_cells(field), draw_part,
                          &(struct line_visit){field->tree.dimensions, visit, context});
}

static void mass(const struct geometry *terrain, struct mass_properties *properties) {
    *properties = field_of(terrain->asset)->mass;
}

static void visit_pieces(const struct geometry *terrain, const struct bounds *near, piece_visitor *visit,
                         void *context) {
    const struct sdf *field = field_of(terrain->asset);
    for (uint32_t i = 0; i < field->piece_count; i++) {
        const struct field_piece *piece = &field->pieces[i];
        if (piece->bounds.low.x <= near->high.x && piece->bounds.high.x >= near->low.x &&
            piece->bounds.low.y <= near->high.y && piece->bounds.high.y >= near->low.y) {
            visit(context,
                  &(struct piece){{.kind = IDEM_HULL, .asset = &piece->hull}, VEC3_ZERO, piece->feature});
        }
    }
}

#define SHARED_FIELD_FUNCTIONS \
    .extent = extent, .is_loose = is_loose, .contains = contains, .ray = idm_field_ray, \
    .visit_parts = visit_parts, .outline = outline, .mass = mass

const struct terrain_functions idm_field2_terrain = {SHARED_FIELD_FUNCTIONS, .collide = idm_field2_collide,
                                                     .visit_pieces = visit_pieces};
const struct terrain_functions idm_field3_terrain = {SHARED_FIELD_FUNCTIONS, .collide = idm_field3_collide,
                                                     .collide_compound = idm_field3_collide_compound};

// ---- Chunks, x fastest ----

// The cells whose lowest corner is in a chunk, and the ring before those. False if there is no such chunk.
static bool cells_of_chunk(const struct sdf *field, uint32_t chunk, struct cell_box *cells) {
    int32_t side = chunk_side(field->tree.dimensions);
    *cells = field_all_cells(field);
    for (int axis = 0; axis < field->tree.dimensions; axis++) {
        uint32_t count = (uint32_t)((field->tree.size[axis] + side - 1) / side);
        int32_t low = (int32_t)(chunk % count) * side;
        cells->low[axis] = low == 0 ? -1 : low;
        cells->high[axis] = (int32_t)fx_min(low + side, cells->high[axis]);
        chunk /= count;
    }
    return chunk == 0;
}

struct facet_visit {
    int corner_count;
    idem_field_facet_visitor *visit;
    void *context;
};

static void pass_facet(void *context, const struct part *part) {
    const struct facet_visit *facets = context;
    facets->visit(facets->context, part->geometry.corners, facets->corner_count);
}

idem_status idem_field_chunk_surface(const idem_asset *field, uint32_t chunk, idem_field_facet_visitor *visit,
                                     void *context, idem_error *error) {
    TRY(idm_require_field(field, error));
    struct cell_box cells;
    if (!visit) {
        return FAIL(error, IDEM_INVALID, "visit is null");
    }
    if (!cells_of_chunk(field_of(field), chunk, &cells)) {
        return FAIL(error, IDEM_INVALID, "chunk is %u, which is not below the field's chunk_count", chunk);
    }
    idm_field_visit_parts(field_of(field), cells, pass_facet,
                          &(struct facet_visit){field_of(field)->tree.dimensions, visit, context});
    return IDEM_OK;
}

// Its last cells have corners in the chunks that follow it.
uint64_t idem_field_chunk_hash(const idem_asset *field, uint32_t chunk) {
    struct cell_box cells;
    if (!asset_is_field(field) || !cells_of_chunk(field_of(field), chunk, &cells)) {
        return 0;
    }
    const struct sdf *root = field_of(field);
    const idem_fx settings[] = {root->cell_size, root->origin.x, root->origin.y, root->origin.z,
                                root->limit,     cells.high[0],  cells.high[1],  cells.high[2]};
    uint64_t hash = 0;
    for (size_t i = 0; i < COUNT_OF(settings); i++) {
        hash = scramble(hash, (uint64_t)settings[i]);
    }
    for (int i = 0; i < 1 << root->tree.dimensions; i++) {
        struct chunk_block block = chunks_find(&root->tree, cells.high[0] - !(i & 1),
                                               cells.high[1] - !(i & 2), cells.high[2] - !(i & 4), NULL);
        hash = scramble(hash, block.asset ? block.asset->hash : block.value);
    }
    return hash + (hash == 0);
}
