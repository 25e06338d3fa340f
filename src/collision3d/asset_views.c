// Reading 3D assets back, for drawing.
#include "collision3d/collision3d.h"
#include "collision3d/hull.h"
#include "collision3d/surface.h"
#include "core/error.h"

static idem_status require_hull(const idem_asset *asset, idem_error *error) {
    TRY(require(asset, "asset", error));
    if (asset->type != &idm_hull3_asset) {
        return FAIL(error, IDEM_INVALID, "asset is a %s, not a 3D hull", asset->type->name);
    }
    return IDEM_OK;
}

static idem_status require_index(size_t index, size_t count, const char *things, idem_error *error) {
    return index < count
               ? IDEM_OK
               : FAIL(error, IDEM_INVALID, "index is %zu, but the asset has %zu %s", index, count, things);
}

size_t idem_asset_triangle_count(const idem_asset *asset) {
    if (asset && asset->type == &idm_hull3_asset) {
        return 2 * (size_t)hull_of(asset)->vertex_count - 4;
    }
    bool is_surface = asset && (asset->type == &idm_mesh_asset || asset->type == &idm_height_field_asset);
    return is_surface ? surface_of(asset)->triangle_count : 0;
}

// Each face is a fan around its first corner.
static void hull_triangle(const struct hull *hull, size_t index, idem_vec3 corners[3]) {
    const struct hull_face *face = hull->faces;
    for (; index + 2 >= face->count; face++) {
        index -= face->count - 2U;
    }
    const uint8_t *fan = hull->corners + face->first;
    corners[0] = hull->vertices[fan[0]];
    corners[1] = hull->vertices[fan[index + 1]];
    corners[2] = hull->vertices[fan[index + 2]];
}

idem_status idem_asset_triangle(const idem_asset *asset, size_t index, idem_vec3 corners[3],
                                idem_error *error) {
    TRY(require(asset, "asset", error));
    TRY(require(corners, "corners", error));
    TRY(require_index(index, idem_asset_triangle_count(asset), "triangles", error));
    if (asset->type == &idm_hull3_asset) {
        hull_triangle(hull_of(asset), index, corners);
    } else {
        surface_of(asset)->type->corners(surface_of(asset), (uint32_t)index, corners);
    }
    return IDEM_OK;
}

idem_status idem_hull3_read(const idem_asset *asset, idem_hull3_view *view, idem_error *error) {
    TRY(require_hull(asset, error));
    TRY(require(view, "view", error));
    const struct hull *hull = hull_of(asset);
    *view = (idem_hull3_view){hull->vertices, (size_t)hull->vertex_count, (size_t)hull->face_count};
    return IDEM_OK;
}

idem_status idem_hull3_read_face(const idem_asset *asset, size_t index, idem_hull3_face *face,
                                 idem_error *error) {
    TRY(require_hull(asset, error));
    TRY(require(face, "face", error));
    const struct hull *hull = hull_of(asset);
    TRY(require_index(index, (size_t)hull->face_count, "faces", error));
    const struct hull_face *found = &hull->faces[index];
    *face = (idem_hull3_face){found->normal, hull->corners + found->first, found->count};
    return IDEM_OK;
}
