// Hull assets, and boxes as polyhedra.
//
// The canonical bytes of a hull are its 4 to HULL3_MAX_VERTICES corners, each x, y and z in 64 bits.
#include "collision3d/asset_bytes.h"
#include "collision3d/collision3d.h"
#include "collision3d/hull_wrap.h"
#include "collision3d/solids.h"
#include "core/arguments.h"

static idem_status derive_with(struct wrap *wrap, idem_asset *asset, idem_error *error) {
    size_t count = asset->size / POINT_BYTES;
    if (asset->size % POINT_BYTES != 0 || count < 4 || count > HULL3_MAX_VERTICES) {
        return fail_asset_size(asset, error);
    }
    idem_vec3 points[HULL3_MAX_VERTICES];
    for (size_t i = 0; i < count; i++) {
        points[i] = load_point(asset->bytes + i * POINT_BYTES);
        TRY(require_point(points[i], "points", i, error));
    }
    TRY(idm_wrap_exactly(wrap, points, count, error));
    TRY(idm_hull_from_wrap(wrap, asset, error));
    struct hull_asset *derived = asset->derived;
    idm_hull_mass(&derived->hull, &derived->mass);
    derived->hull.centroid = derived->mass.centroid;
    return IDEM_OK;
}

static idem_status derive(idem_asset *asset, idem_error *error) {
    struct wrap *wrap = idm_allocate(&asset->allocator, sizeof *wrap);
    if (!wrap) {
        return FAIL_MEMORY(error);
    }
    idem_status status = derive_with(wrap, asset, error);
    idm_release(&asset->allocator, wrap, sizeof *wrap);
    return status;
}

const struct asset_type idm_hull3_asset = {ASSET_HULL3, "3D hull", 3, IDEM_HULL, derive};

idem_status idem_hull3_create(const idem_vec3 *points, size_t count, const idem_allocator *allocator,
                              idem_asset **asset, idem_error *error) {
    TRY(require(asset, "asset", error));
    TRY(require_allocator(allocator, "allocator", error));
    TRY(require_count(count, 4, IDEM_HULL3_MAX_POINTS, "the count of points", error));
    TRY(require(points, "points", error));
    for (size_t i = 0; i < count; i++) {
        TRY(require_point(points[i], "points", i, error));
    }
    struct wrap *wrap = idm_allocate(allocator, sizeof *wrap);
    if (!wrap) {
        return FAIL_MEMORY(error);
    }
    idem_status status = idm_wrap_corners(wrap, points, count, allocator, error);
    unsigned char bytes[HULL3_MAX_VERTICES * POINT_BYTES];
    size_t size = 0;
    for (int i = 0; status == IDEM_OK && i < wrap->vertex_count; i++, size += POINT_BYTES) {
        store_point(bytes + size, wrap->points[i]);
    }
    idm_release(allocator, wrap, sizeof *wrap);
    TRY(status);
    return idm_asset_create(&idm_hull3_asset, bytes, size, allocator, asset, error);
}

static const struct hull_edge box_edges[] = {{{1, 3}, {0, 5}}, {{3, 7}, {0, 2}}, {{7, 5}, {0, 4}},
                                             {{5, 1}, {0, 3}}, {{0, 4}, {1, 3}}, {{4, 6}, {1, 4}},
                                             {{6, 2}, {1, 2}}, {{2, 0}, {1, 5}}, {{6, 7}, {2, 4}},
                                             {{3, 2}, {2, 5}}, {{0, 1}, {3, 5}}, {{5, 4}, {3, 4}}};
static const uint8_t box_corners[] = {1, 3, 7, 5, 0, 4, 6, 2, 2, 6, 7, 3, 0, 1, 5, 4, 4, 5, 7, 6, 0, 2, 3, 1};
static const uint16_t box_first_neighbour[] = {0, 3, 6, 9, 12, 15, 18, 21, 24};
static const uint8_t box_neighbours[] = {1, 2, 4, 0, 3, 5, 3, 0, 6, 2, 1, 7,
                                         5, 6, 0, 4, 7, 1, 7, 4, 2, 6, 5, 3};
static const uint16_t box_neighbour_edges[] = {10, 7, 4, 10, 0, 3, 9, 7, 6, 9, 0, 1,
                                               11, 5, 4, 11, 2, 3, 8, 5, 6, 8, 2, 1};

const struct hull *idm_polyhedron(const struct geometry *geometry, struct box_hull *storage) {
    if (geometry->kind == IDEM_HULL) {
        return hull_of(geometry->asset);
    }
    CHECK(geometry->kind == IDEM_BOX);
    idem_vec3 half = geometry->half_extents;
    for (int v = 0; v < 8; v++) {
        storage->vertices[v] =
            (idem_vec3){v & 1 ? half.x : -half.x, v & 2 ? half.y : -half.y, v & 4 ? half.z : -half.z};
    }
    for (int f = 0; f < 6; f++) {
        storage->faces[f] = (struct hull_face){vec3_on_axis(f / 2, f % 2 ? -FX_ONE : FX_ONE),
                                               vec3_at(half, f / 2), (uint16_t)(4 * f), 4};
    }
    storage->hull = (struct hull){.vertex_count = 8,
                                  .edge_count = 12,
                                  .face_count = 6,
                                  .vertices = storage->vertices,
                                  .edges = box_edges,
                                  .faces = storage->faces,
                                  .corners = box_corners,
                                  .first_neighbour = box_first_neighbour,
                                  .neighbours = box_neighbours,
                                  .neighbour_edges = box_neighbour_edges};
    return &storage->hull;
}
