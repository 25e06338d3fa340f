// Looks up the cells and materials of features.
#include "dynamics/surfaces.h"

#include "terrain/meeting.h"

// Null unless the shape is a grid.
static const struct terrain_functions *grid_kind_of(const struct geometry *geometry) {
    return geometry_is_terrain(geometry) && geometry->kind != IDEM_FIELD ? idm_terrain_of(geometry) : NULL;
}

idem_material idm_material_at(const idem_world *world, uint32_t shape, uint64_t feature) {
    const struct geometry *geometry = &form_at(world, shape)->geometry;
    const struct terrain_functions *kind = grid_kind_of(geometry);
    idem_material material = shape_at(world, shape)->spec.material;
    if (kind && feature != IDEM_NO_FEATURE) {
        kind->material(geometry, feature, &material);
    }
    return material;
}

uint64_t idm_cell_at(const idem_world *world, uint32_t shape, uint64_t feature) {
    const struct geometry *geometry = &form_at(world, shape)->geometry;
    const struct terrain_functions *kind = grid_kind_of(geometry);
    if (!kind) {
        return 0;
    }
    return feature == IDEM_NO_FEATURE ? IDEM_NO_FEATURE : kind->cell(geometry, feature);
}

uint64_t idm_feature_of(const idem_world *world, const uint32_t shapes[2], uint32_t side, uint64_t feature) {
    const struct geometry *own = &form_at(world, shapes[side])->geometry;
    if (!geometry_is_compound(own) || (feature == IDEM_NO_FEATURE && !geometry_is_terrain(own))) {
        return 0;
    }
    return idm_feature_on_side(&form_at(world, shapes[0])->geometry, &form_at(world, shapes[1])->geometry,
                               feature, (int)side);
}
