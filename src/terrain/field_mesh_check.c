// Whether a mesh bounds a solid, and if not, where it fails to.
#include "terrain/field_mesh.h"

#include "core/error.h"
#include "core/keys.h"

#include <inttypes.h>
#include <stdio.h>

#define FLAT_THICKNESS 2 // in snapped units: a shell no thicker on average encloses nothing

// Triangles that are joined by edges.
struct shell {
    wide volume, flat_volume; // six times its own, and six times the most that counts as none
};

struct inspection {
    const struct mesh_input *mesh;
    idem_error *error;
    struct keyed *sorted; // vertices, and later edges
    uint32_t *welded;     // of each vertex, the first at its position
    uint32_t *leaders;    // of each triangle, an earlier one of its shell, or itself
    struct shell *shells; // at their first triangles
    idem_vec3 *snapped;
    void *bvh;
};

struct shown_point {
    char text[3 * sizeof(struct shown) + 8];
};

static struct shown_point show_point(idem_vec3 point) {
    struct shown_point shown;
    snprintf(shown.text, sizeof shown.text, "(%s, %s, %s)", idm_show(point.x).text, idm_show(point.y).text,
             idm_show(point.z).text);
    return shown;
}

// ---- Triangles and edges ----

// Sorts vertices by one coordinate after another, until those that are left together are equal.
static void weld(const struct inspection *at, struct keyed *vertices, uint32_t count, int axis) {
    if (axis == 3 || count == 1) {
        for (uint32_t i = 0; i < count; i++) {
            at->welded[vertices[i].item] = (uint32_t)vertices[0].item;
        }
        return;
    }
    for (uint32_t i = 0; i < count; i++) {
        vertices[i].key = (uint64_t)vec3_at(at->mesh->vertices[vertices[i].item], axis);
    }
    idm_sort_keyed(vertices, count);
    for (uint32_t start = 0, end = 0; start < count; start = end) {
        while (end < count && vertices[end].key == vertices[start].key) {
            end++;
        }
        weld(at, vertices + start, end - start, axis + 1);
    }
}

static idem_status check_areas(const struct mesh_input *mesh, idem_error *error) {
    for (uint32_t i = 0; i < mesh->triangle_count; i++) {
        idem_vec3 a = mesh_corner(mesh, i, 0);
        idem_vec3 u = vec3_sub(mesh_corner(mesh, i, 1), a), v = vec3_sub(mesh_corner(mesh, i, 2), a);
        bool has_area = false;
        for (int axis = 0; axis < 3 && !has_area; axis++) {
            int next = (axis + 1) % 3;
            has_area = wide_sign(vec2_cross_wide((idem_vec2){vec3_at(u, axis), vec3_at(u, next)},
                                                 (idem_vec2){vec3_at(v, axis), vec3_at(v, next)})) != 0;
        }
        if (!has_area) {
            return FAIL(error, IDEM_INVALID,
                        "the mesh is degenerate: triangle %" PRIu32 ", at %s, has no area", i,
                        show_point(a).text);
        }
    }
    return IDEM_OK;
}

// An edge is named by the place in the indices of the corner where it starts.
static uint32_t edge_end(uint32_t edge) {
    return edge % 3 == 2 ? edge - 2 : edge + 1;
}

static uint32_t welded_corner(const struct inspection *at, uint32_t corner) {
    return at->welded[at->mesh->indices[corner]];
}

static uint32_t shell_of(const struct inspection *at, uint32_t triangle) {
    uint32_t *leaders = at->leaders;
    while (leaders[triangle] != triangle) {
        leaders[triangle] = leaders[leaders[triangle]];
        triangle = leaders[triangle];
    }
    return triangle;
}

static void join(const struct inspection *at, uint32_t triangle, uint32_t other) {
    uint32_t a = shell_of(at, triangle), b = shell_of(at, other);
    at->leaders[a > b ? a : b] = a > b ? b : a;
}

// `edges` are the sides of all the triangles that meet at one edge.
static idem_status refuse_edge(const struct inspection *at, const struct keyed *edges, uint32_t count) {
    const struct mesh_input *mesh = at->mesh;
    uint32_t edge = (uint32_t)edges[0].item, triangle = edge / 3;
    struct shown_point from = show_point(mesh->vertices[mesh->indices[edge]]);
    struct shown_point to = show_point(mesh->vertices[mesh->indices[edge_end(edge)]]);
    if (count == 1) {
        return FAIL(at->error, IDEM_INVALID,
                    "the mesh is not closed: triangle %" PRIu32 " has an open edge from %s to %s", triangle,
                    from.text, to.text);
    }
    if (count % 2 != 0) {
        return FAIL(at->error, IDEM_INVALID,
                    "the mesh is not closed: %" PRIu32 " triangles, an odd number, share triangle %" PRIu32
                    "'s edge from %s to %s",
                    count, triangle, from.text, to.text);
    }
    if (count > 2) {
        return FAIL(at->error, IDEM_INVALID,
                    "the mesh is inconsistently wound: the %" PRIu32 " triangles at triangle %" PRIu32
                    "'s edge from %s to %s do not pair up",
                    count, triangle, from.text, to.text);
    }
    return FAIL(at->error, IDEM_INVALID,
                "the mesh is inconsistently wound: triangles %" PRIu32 " and %" PRIu32
                " both run from %s to %s",
                triangle, (uint32_t)edges[1].item / 3, from.text, to.text);
}

// As many triangles must run along an edge one way as the other. A hole is reported before a wrong winding.
static idem_status check_edges(const struct inspection *at) {
    struct keyed *edges = at->sorted;
    uint32_t count = 3 * at->mesh->triangle_count, unpaired = 0, unpaired_count = 0;
    for (uint32_t i = 0; i < count; i++) {
        uint64_t from = welded_corner(at, i), to = welded_corner(at, edge_end(i));
        edges[i] = (struct keyed){from < to ? from << 32 | to : to << 32 | from, i};
        at->leaders[i / 3] = i / 3;
    }
    idm_sort_keyed(edges, count);
    for (uint32_t start = 0, end = 0; start < count; start = end) {
        int balance = 0;
        for (; end < count && edges[end].key == edges[start].key; end++) {
            balance += welded_corner(at, (uint32_t)edges[end].item) == edges[end].key >> 32 ? 1 : -1;
            join(at, (uint32_t)edges[start].item / 3, (uint32_t)edges[end].item / 3);
        }
        if ((end - start) % 2 != 0) {
            return refuse_edge(at, edges + start, end - start);
        }
        if (balance != 0 && unpaired_count == 0) {
            unpaired = start;
            unpaired_count = end - start;
        }
    }
    return unpaired_count == 0 ? IDEM_OK : refuse_edge(at, edges + unpaired, unpaired_count);
}

// ---- Shells ----

// To the finest scale at which the mesh fits, so that no verdict depends on a field's cells.
static struct snapped_mesh snap_to_fit(const struct inspection *at, const struct bounds *bounds) {
    struct snapped_mesh snapped = {.mesh = *at->mesh};
    idem_fx span = vec3_largest(vec3_sub(bounds->high, bounds->low));
    int shift = bit_length((uint64_t)(span / SNAP_RANGE));
    for (uint32_t i = 0; i < 3 * at->mesh->triangle_count; i++) {
        idem_vec3 from = vec3_sub(at->mesh->vertices[at->mesh->indices[i]], bounds->low);
        at->snapped[at->mesh->indices[i]] = (idem_vec3){from.x >> shift, from.y >> shift, from.z >> shift};
    }
    snapped.mesh.vertices = at->snapped;
    return snapped;
}

static void measure_shells(const struct inspection *at, const struct mesh_input *snapped) {
    for (uint32_t i = 0; i < snapped->triangle_count; i++) {
        idem_vec3 a = mesh_corner(snapped, i, 0);
        idem_vec3 normal = snapped_normal(a, mesh_corner(snapped, i, 1), mesh_corner(snapped, i, 2));
        at->shells[i] = (struct shell){wide_from(0), wide_from(0)};
        struct shell *shell = &at->shells[shell_of(at, i)];
        shell->volume = wide_add(shell->volume, vec3_dot_wide(a, normal));
        shell->flat_volume =
            wide_add(shell->flat_volume, wide_mul(vec3_largest(normal), INT64_C(3) * FLAT_THICKNESS));
    }
}

struct winding {
    const struct inspection *at;
    const struct snapped_mesh *snapped;
    uint32_t skipped; // a shell
    idem_vec3 point;
    int count;
};

static void wind(void *context, uint32_t triangle) {
    struct winding *winding = context;
    int64_t x = 0;
    int crossing = idm_snapped_crossing(winding->snapped, triangle, winding->point.y, winding->point.z, &x);
    if (x <= winding->point.x && shell_of(winding->at, triangle) != winding->skipped) {
        winding->count += crossing;
    }
}

// Whether the middle of a shell's first triangle is inside the rest of the mesh.
static bool is_enclosed(const struct inspection *at, const struct snapped_mesh *snapped, uint32_t shell) {
    const struct mesh_input *mesh = &snapped->mesh;
    idem_vec3 sum = vec3_add(vec3_add(mesh_corner(mesh, shell, 0), mesh_corner(mesh, shell, 1)),
                             mesh_corner(mesh, shell, 2));
    struct winding winding = {at, snapped, shell, {sum.x / 3, sum.y / 3, sum.z / 3}, 0};
    struct box_cast line = {{{0, winding.point.y, winding.point.z}, winding.point}, VEC3_ZERO, FX_ONE};
    idm_bvh_visit(&snapped->bvh, &line, wind, &winding);
    return winding.count > 0;
}

// A shell that faces inwards must be a cavity in another.
static idem_status check_shells(const struct inspection *at, const struct bounds *bounds) {
    struct snapped_mesh snapped = snap_to_fit(at, bounds);
    measure_shells(at, &snapped.mesh);
    for (uint32_t i = 0; i < at->mesh->triangle_count; i++) {
        const struct shell *shell = &at->shells[i];
        if (at->leaders[i] != i || wide_less(shell->flat_volume, shell->volume)) {
            continue;
        }
        struct shown_point place = show_point(mesh_corner(at->mesh, i, 0));
        if (!wide_less(shell->flat_volume, wide_abs(shell->volume))) {
            return FAIL(at->error, IDEM_INVALID,
                        "the mesh is degenerate: the shell of triangle %" PRIu32
                        ", at %s, encloses no volume",
                        i, place.text);
        }
        if (snapped.bvh.item_count == 0) {
            idm_snapped_mesh_index(&snapped, at->bvh);
        }
        if (!is_enclosed(at, &snapped, i)) {
            return FAIL(at->error, IDEM_INVALID,
                        "the mesh is inside-out: the shell of triangle %" PRIu32
                        ", at %s, runs clockwise from outside",
                        i, place.text);
        }
    }
    return IDEM_OK;
}

static idem_status inspect(const struct inspection *at, const struct bounds *bounds) {
    for (uint32_t i = 0; i < at->mesh->vertex_count; i++) {
        at->sorted[i].item = i;
    }
    weld(at, at->sorted, at->mesh->vertex_count, 0);
    TRY(check_edges(at));
    return check_shells(at, bounds);
}

idem_status idm_check_closed_mesh(const struct mesh_input *mesh, const struct bounds *bounds,
                                  const idem_allocator *allocator, idem_error *error) {
    TRY(check_areas(mesh, error));
    size_t vertices = mesh->vertex_count, triangles = mesh->triangle_count;
    size_t sorted = vertices > 3 * triangles ? vertices : 3 * triangles;
    size_t size = triangles * (sizeof(struct shell) + sizeof(uint32_t)) + sorted * sizeof(struct keyed) +
                  vertices * (sizeof(idem_vec3) + sizeof(uint32_t)) + idm_bvh_size(mesh->triangle_count);
    struct inspection at = {.mesh = mesh, .error = error, .shells = idm_allocate(allocator, size)};
    if (!at.shells) {
        return FAIL_MEMORY(error);
    }
    at.sorted = (void *)(at.shells + triangles);
    at.snapped = (void *)(at.sorted + sorted);
    at.welded = (void *)(at.snapped + vertices);
    at.leaders = at.welded + vertices;
    at.bvh = at.leaders + triangles;
    idem_status status = inspect(&at, bounds);
    idm_release(allocator, at.shells, size);
    return status;
}
