// Palettes. Each material is its friction, restitution, rolling resistance, id and density, in eight bytes
// each, and then a byte for indestructible and one for anchoring.
#include "terrain/palette.h"

#include "core/error.h"

enum { INDESTRUCTIBLE_AT = 40, ANCHORING_AT, MATERIAL_SIZE };

static idem_status read_material(const unsigned char *bytes, idem_cell_material *material,
                                 idem_error *error) {
    *material = (idem_cell_material){
        {load_i64(bytes), load_i64(bytes + 8), load_i64(bytes + 16), load_u64(bytes + 24)},
        load_i64(bytes + 32),
        bytes[INDESTRUCTIBLE_AT] != 0,
        bytes[ANCHORING_AT] != 0};
    TRY(idm_require_range(material->surface.friction, 0, FX_INT(100), "surface.friction", error));
    TRY(idm_require_range(material->surface.restitution, 0, FX_ONE, "surface.restitution", error));
    TRY(idm_require_range(material->surface.rolling_resistance, 0, FX_ONE, "surface.rolling_resistance",
                          error));
    TRY(idm_require_range(material->density, 1, FX_INT(1000000), "density", error));
    if (bytes[INDESTRUCTIBLE_AT] > 1 || bytes[ANCHORING_AT] > 1) {
        return FAIL(error, IDEM_INVALID, "indestructible or anchoring is neither 0 nor 1");
    }
    return IDEM_OK;
}

static idem_status derive_palette(idem_asset *asset, idem_error *error) {
    size_t count = asset->size / MATERIAL_SIZE;
    if (asset->size % MATERIAL_SIZE != 0 || count < 1 || count > IDEM_GRID_MAX_MATERIALS ||
        asset->child_count != 0) {
        return FAIL(error, IDEM_INVALID, "a palette has the wrong size");
    }
    idem_cell_material *materials = idm_allocate(&asset->allocator, count * sizeof *materials);
    if (!materials) {
        return FAIL_MEMORY(error);
    }
    asset->derived = materials;
    asset->derived_size = count * sizeof *materials;
    for (size_t i = 0; i < count; i++) {
        if (read_material(asset->bytes + i * MATERIAL_SIZE, &materials[i], error) != IDEM_OK) {
            idm_error_prefix(error, "materials[%zu].", i);
            return IDEM_INVALID;
        }
    }
    return IDEM_OK;
}

const struct asset_type idm_palette_asset = {
    .id = ASSET_PALETTE, .name = "palette", .derive = derive_palette};

idem_status idm_palette_create(const idem_cell_material *materials, size_t count,
                               const idem_allocator *allocator, idem_asset **palette, idem_error *error) {
    TRY(require(materials, "materials", error));
    if (count > IDEM_GRID_MAX_MATERIALS) {
        return FAIL(error, IDEM_INVALID, "material_count is %zu, above %d", count, IDEM_GRID_MAX_MATERIALS);
    }
    unsigned char bytes[IDEM_GRID_MAX_MATERIALS * MATERIAL_SIZE];
    for (size_t i = 0; i < count; i++) {
        unsigned char *at = bytes + i * MATERIAL_SIZE;
        store_u64(at, (uint64_t)materials[i].surface.friction);
        store_u64(at + 8, (uint64_t)materials[i].surface.restitution);
        store_u64(at + 16, (uint64_t)materials[i].surface.rolling_resistance);
        store_u64(at + 24, materials[i].surface.id);
        store_u64(at + 32, (uint64_t)materials[i].density);
        at[INDESTRUCTIBLE_AT] = materials[i].indestructible;
        at[ANCHORING_AT] = materials[i].anchoring;
    }
    return idm_asset_create(&idm_palette_asset, bytes, count * MATERIAL_SIZE, allocator, palette, error);
}

static bool has_trait(const struct grid *grid, uint32_t number, enum material_trait trait) {
    const idem_cell_material *material = grid_material(grid, number);
    return material && (trait == TRAIT_ANCHORING ? material->anchoring : material->indestructible);
}

bool idm_any_cell_has(const struct grid *grid, struct chunk_block chunk, const uint64_t cells[CHUNK_WORDS],
                      enum material_trait trait) {
    uint32_t sole = chunk_sole_value(chunk);
    if (sole != 0) {
        return has_trait(grid, sole, trait);
    }
    bool possible = false;
    for (uint32_t number = idm_block_summary(grid->tree.dimensions, 0, chunk).greatest; number > 0;
         number--) {
        possible = possible || has_trait(grid, number, trait);
    }
    for (uint32_t word = 0; possible && word < CHUNK_WORDS; word++) {
        for (uint64_t rest = cells[word]; rest; rest &= rest - 1) {
            if (has_trait(grid, chunk_value(chunk, 64 * word + lowest_bit(rest)), trait)) {
                return true;
            }
        }
    }
    return false;
}
