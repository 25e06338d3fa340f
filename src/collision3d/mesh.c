// Mesh assets: their triangles, how those join, and the hierarchy over them.
//
// The canonical bytes are the counts of vertices and of triangles in 32 bits, each vertex's x, y and z in 64,
// and each triangle's three indices in 32.
#include "collision3d/asset_bytes.h"
#include "collision3d/collision3d.h"
#include "collision3d/space.h"
#include "collision3d/surface.h"
#include "core/arguments.h"
#include "core/bvh.h"
#include "core/prefetch.h"
#include "idem/assets3.h"

#include <stdlib.h>
#include <string.h>

#define HEADER_BYTES 8
#define TRIANGLE_BYTES 12
#define MAX_CANDIDATES 16 // of the triangles that meet at one edge, how many may be chosen as neighbours

// It repeats its corners, since reaching them through their indices would be a second wait for memory.
struct facet {
    struct triangle triangle; // its normal is zero if it has no area
    uint32_t neighbours[3];
};

// The hierarchy's nodes follow the facets.
struct mesh {
    struct surface surface;
    const unsigned char *vertices, *indices;
    struct bvh bvh;
    struct facet facets[];
};

// Corner 3t + i is corner i of triangle t.
static const unsigned char *corner_bytes(const struct mesh *mesh, uint32_t corner) {
    return mesh->vertices + (size_t)load_u32(mesh->indices + 4 * (size_t)corner) * POINT_BYTES;
}

static void corners_of(const struct surface *surface, uint32_t index, idem_vec3 corners[3]) {
    memcpy(corners, ((const struct mesh *)surface)->facets[index].triangle.corners, 3 * sizeof *corners);
}

static idem_vec3 normal_of(const struct surface *surface, uint32_t index) {
    return ((const struct mesh *)surface)->facets[index].triangle.normal;
}

static uint32_t neighbour_of(const struct surface *surface, uint32_t index, int edge) {
    return ((const struct mesh *)surface)->facets[index].neighbours[edge];
}

struct search {
    const struct facet *facets;
    triangle_visitor *visit;
    void *context;
};

static void visit_item(void *context, uint32_t index) {
    const struct search *search = context;
    const struct triangle *triangle = &search->facets[index].triangle;
    prefetch(triangle, 0); // the normal lies in a later cache line
    if (!vec3_is_zero(triangle->normal)) {
        search->visit(search->context, triangle);
    }
}

static void visit_mesh(const struct surface *surface, const struct box_cast *cast, triangle_visitor *visit,
                       void *context) {
    const struct mesh *mesh = (const struct mesh *)surface;
    struct search search = {mesh->facets, visit, context};
    idm_bvh_visit(&mesh->bvh, cast, visit_item, &search);
}

static const struct surface_type mesh_surface = {corners_of, normal_of, neighbour_of, visit_mesh};

// ---- Joining triangles ----

// One triangle's side of an edge. Sorting brings together the sides whose ends are at the same positions.
struct side {
    uint64_t digest;              // of the ends, to settle most comparisons without reading them
    const unsigned char *ends[2]; // in the order of their bytes
    uint32_t corner;              // that it starts from
    bool is_reversed;             // whether it runs from the second end to the first
};

static struct side make_side(const struct mesh *mesh, uint32_t corner) {
    const unsigned char *from = corner_bytes(mesh, corner);
    const unsigned char *to = corner_bytes(mesh, corner % 3 == 2 ? corner - 2 : corner + 1);
    bool is_reversed = memcmp(from, to, POINT_BYTES) > 0;
    struct side side = {0, {is_reversed ? to : from, is_reversed ? from : to}, corner, is_reversed};
    for (size_t i = 0; i < 6; i++) {
        side.digest = (side.digest ^ load_u64(side.ends[i / 3] + 8 * (i % 3))) * UINT64_C(0x9E3779B97F4A7C15);
        side.digest ^= side.digest >> 32;
    }
    return side;
}

static int compare_ends(const struct side *a, const struct side *b) {
    if (a->digest != b->digest) {
        return a->digest < b->digest ? -1 : 1;
    }
    int order = memcmp(a->ends[0], b->ends[0], POINT_BYTES);
    return order != 0 ? order : memcmp(a->ends[1], b->ends[1], POINT_BYTES);
}

static int compare_sides(const void *first, const void *second) {
    const struct side *a = first, *b = second;
    int order = compare_ends(a, b);
    order = order != 0 ? order : a->is_reversed - b->is_reversed;
    return order != 0 ? order : (a->corner > b->corner) - (a->corner < b->corner);
}

// Where several triangles could continue the surface, a body that slides over the edge meets the one that
// rises most.
static uint32_t choose_neighbour(const struct mesh *mesh, uint32_t corner, const struct side *candidates,
                                 size_t count) {
    if (count < 2) {
        return count == 1 ? candidates->corner / 3 : NO_TRIANGLE;
    }
    struct triangle triangle = surface_triangle(&mesh->surface, corner / 3);
    uint32_t best = NO_TRIANGLE;
    idem_fx best_rise = IDEM_FX_MIN;
    for (size_t i = 0; i < count && i < MAX_CANDIDATES; i++) {
        idem_vec3 normal = mesh->facets[candidates[i].corner / 3].triangle.normal;
        idem_fx bend = FX_ONE - vec3_dot(triangle.normal, normal);
        idem_fx rise = idm_edge_kind(&triangle, (int)(corner % 3), normal) == EDGE_CONVEX ? -bend : bend;
        if (rise > best_rise) {
            best_rise = rise;
            best = candidates[i].corner / 3;
        }
    }
    return best;
}

// Joins the sides of one edge to those that run the other way.
static void join_edge(struct mesh *mesh, const struct side *sides, size_t count) {
    size_t forward = 0;
    while (forward < count && !sides[forward].is_reversed) {
        forward++;
    }
    for (size_t i = 0; i < count; i++) {
        uint32_t corner = sides[i].corner;
        mesh->facets[corner / 3].neighbours[corner % 3] =
            i < forward ? choose_neighbour(mesh, corner, sides + forward, count - forward)
                        : choose_neighbour(mesh, corner, sides, forward);
    }
}

static idem_status join_triangles(struct mesh *mesh, const idem_allocator *allocator, idem_error *error) {
    size_t size = 3 * (size_t)mesh->surface.triangle_count * sizeof(struct side), count = 0;
    struct side *sides = idm_allocate(allocator, size);
    if (!sides) {
        return FAIL_MEMORY(error);
    }
    for (uint32_t corner = 0; corner < 3 * mesh->surface.triangle_count; corner++) {
        if (!vec3_is_zero(mesh->facets[corner / 3].triangle.normal)) {
            sides[count++] = make_side(mesh, corner);
        }
    }
    qsort(sides, count, sizeof *sides, compare_sides);
    for (size_t first = 0, end = 0; first < count; first = end) {
        while (end < count && compare_ends(&sides[first], &sides[end]) == 0) {
            end++;
        }
        join_edge(mesh, sides + first, end - first);
    }
    idm_release(allocator, sides, size);
    return count > 0 ? IDEM_OK
                     : FAIL(error, IDEM_INVALID, "triangles all have their corners in a line, and no area");
}

// ---- The asset ----

static idem_status require_counts(size_t vertex_count, size_t triangle_count, idem_error *error) {
    TRY(require_count(triangle_count, 1, IDEM_MESH_MAX_TRIANGLES, "triangle_count", error));
    return require_count(vertex_count, 3, IDEM_MESH_MAX_VERTICES, "vertex_count", error);
}

static size_t byte_count(size_t vertex_count, size_t triangle_count) {
    return HEADER_BYTES + vertex_count * POINT_BYTES + triangle_count * TRIANGLE_BYTES;
}

static idem_status check_lists(const struct mesh *mesh, size_t vertex_count, idem_error *error) {
    for (size_t i = 0; i < vertex_count; i++) {
        TRY(require_point(load_point(mesh->vertices + i * POINT_BYTES), "vertices", i, error));
    }
    for (size_t i = 0; i < 3 * (size_t)mesh->surface.triangle_count; i++) {
        size_t index = load_u32(mesh->indices + 4 * i);
        if (index >= vertex_count) {
            return FAIL(error, IDEM_INVALID, "indices[%zu] is %zu, outside the vertices 0 to %zu", i, index,
                        vertex_count - 1);
        }
    }
    return IDEM_OK;
}

static struct facet make_facet(const struct mesh *mesh, uint32_t index) {
    struct facet facet = {{.feature = index}, {NO_TRIANGLE, NO_TRIANGLE, NO_TRIANGLE}};
    for (uint32_t i = 0; i < 3; i++) {
        facet.triangle.corners[i] = load_point(corner_bytes(mesh, 3 * index + i));
    }
    facet.triangle.normal = idm_triangle_normal(facet.triangle.corners);
    return facet;
}

static struct bounds measure_triangle(const void *context, uint32_t index) {
    idem_vec3 corners[3];
    corners_of(context, index, corners);
    return bounds_of_triangle(corners);
}

static idem_status derive(idem_asset *asset, idem_error *error) {
    if (asset->size < HEADER_BYTES) {
        return fail_asset_size(asset, error);
    }
    uint32_t vertex_count = load_u32(asset->bytes), count = load_u32(asset->bytes + 4);
    TRY(require_counts(vertex_count, count, error));
    if (asset->size != byte_count(vertex_count, count)) {
        return fail_asset_size(asset, error);
    }
    struct mesh *mesh =
        allocate_derived(asset, sizeof *mesh + count * sizeof(struct facet) + idm_bvh_size(count));
    if (!mesh) {
        return FAIL_MEMORY(error);
    }
    mesh->surface = (struct surface){.type = &mesh_surface, .triangle_count = count};
    mesh->vertices = asset->bytes + HEADER_BYTES;
    mesh->indices = mesh->vertices + (size_t)vertex_count * POINT_BYTES;
    TRY(check_lists(mesh, vertex_count, error));
    for (uint32_t i = 0; i < count; i++) {
        mesh->facets[i] = make_facet(mesh, i);
    }
    TRY(join_triangles(mesh, &asset->allocator, error));
    idm_bvh_build(&mesh->bvh, mesh->facets + count, count, measure_triangle, mesh);
    mesh->surface.bounds = mesh->bvh.bounds;
    return IDEM_OK;
}

const struct asset_type idm_mesh_asset = {ASSET_MESH, "mesh", 3, IDEM_MESH, derive};

idem_status idem_mesh_create(const idem_vec3 *vertices, size_t vertex_count, const uint32_t *indices,
                             size_t triangle_count, const idem_allocator *allocator, idem_asset **asset,
                             idem_error *error) {
    TRY(require(asset, "asset", error));
    TRY(require_allocator(allocator, "allocator", error));
    TRY(require_counts(vertex_count, triangle_count, error));
    TRY(require(vertices, "vertices", error));
    TRY(require(indices, "indices", error));
    size_t size = byte_count(vertex_count, triangle_count);
    unsigned char *bytes = idm_allocate(allocator, size);
    if (!bytes) {
        return FAIL_MEMORY(error);
    }
    store_u32(bytes, (uint32_t)vertex_count);
    store_u32(bytes + 4, (uint32_t)triangle_count);
    unsigned char *at = bytes + HEADER_BYTES;
    for (size_t i = 0; i < vertex_count; i++, at += POINT_BYTES) {
        store_point(at, vertices[i]);
    }
    for (size_t i = 0; i < 3 * triangle_count; i++, at += 4) {
        store_u32(at, indices[i]);
    }
    idem_status status = idm_asset_create(&idm_mesh_asset, bytes, size, allocator, asset, error);
    idm_release(allocator, bytes, size);
    return status;
}
