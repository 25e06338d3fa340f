// Merges the triangles of a wrap into whole faces, and lays out the hull.
//
// An edge is dissolved only if a convex polygon results and both its ends keep three edges, so the hull is
// valid after every step, whatever the tolerance.
#include "collision3d/asset_bytes.h"
#include "collision3d/hull_wrap.h"

#include <string.h>

#define MAX_SIDES (2 * HULL3_MAX_EDGES)

// One face's side of an edge.
struct side {
    uint16_t next, previous, twin;
    uint8_t from;
    bool is_live;
};

struct skin {
    const struct wrap *wrap;
    int side_count, edge_count;
    struct side sides[MAX_SIDES];
    uint8_t degrees[HULL3_MAX_VERTICES];
};

struct polygon {
    int count;
    uint8_t corners[2 * HULL3_MAX_VERTICES]; // of two faces, at worst
};

static void link_sides(struct skin *skin, const struct wrap *wrap) {
    *skin = (struct skin){.wrap = wrap};
    struct side *sides = skin->sides;
    for (int i = 0; i < wrap->triangle_count; i++) {
        for (int k = 0, first = skin->side_count; k < 3 && wrap->triangles[i].is_live; k++) {
            uint8_t from = wrap->triangles[i].corners[k];
            sides[skin->side_count++] = (struct side){(uint16_t)(first + (k + 1) % 3),
                                                      (uint16_t)(first + (k + 2) % 3), 0, from, true};
            skin->degrees[from]++;
        }
    }
    for (int i = 0; i < skin->side_count; i++) {
        for (int k = 0; k < i; k++) {
            if (sides[k].from == sides[sides[i].next].from && sides[sides[k].next].from == sides[i].from) {
                sides[i].twin = (uint16_t)k;
                sides[k].twin = (uint16_t)i;
            }
        }
    }
    skin->edge_count = skin->side_count / 2;
}

// Adds the corners of a face from the end of one of its sides, around to the one before that side's start.
static void add_corners_after(struct polygon *polygon, const struct skin *skin, int side) {
    for (int at = skin->sides[side].next; at != side; at = skin->sides[at].next) {
        polygon->corners[polygon->count++] = skin->sides[at].from;
    }
}

static idem_vec3 polygon_normal(const struct wrap *wrap, const uint8_t *corners, int count) {
    const idem_vec3 *at = wrap->on_grid;
    struct wide_vec3 sum = area_vector(at[corners[0]], at[corners[1]], at[corners[2]]);
    for (int i = 3; i < count; i++) {
        struct wide_vec3 area = area_vector(at[corners[0]], at[corners[i - 1]], at[corners[i]]);
        for (int axis = 0; axis < 3; axis++) {
            sum.at[axis] = wide_add(sum.at[axis], area.at[axis]);
        }
    }
    return idm_wide_direction(&sum);
}

static bool is_convex(const struct wrap *wrap, const struct polygon *polygon, idem_vec3 normal) {
    bool is_met[HULL3_MAX_VERTICES] = {false};
    for (int i = 0; i < polygon->count; i++) {
        uint8_t a = polygon->corners[i], b = polygon->corners[(i + 1) % polygon->count];
        uint8_t c = polygon->corners[(i + 2) % polygon->count];
        struct wide_vec3 turn = area_vector(wrap->on_grid[a], wrap->on_grid[b], wrap->on_grid[c]);
        wide left = wide_add(wide_scale(turn.at[0], normal.x), wide_scale(turn.at[1], normal.y));
        if (is_met[a] || wide_sign(wide_add(left, wide_scale(turn.at[2], normal.z))) <= 0) {
            return false;
        }
        is_met[a] = true;
    }
    return true;
}

static idem_fx highest(const idem_vec3 *points, int count, idem_vec3 normal) {
    idem_fx most = IDEM_FX_MIN;
    for (int i = 0; i < count; i++) {
        most = fx_max(most, vec3_dot(normal, points[i]));
    }
    return most;
}

static idem_fx lowest_corner(const idem_vec3 *points, const uint8_t *corners, int count, idem_vec3 normal) {
    idem_fx least = IDEM_FX_MAX;
    for (int i = 0; i < count; i++) {
        least = fx_min(least, vec3_dot(normal, points[corners[i]]));
    }
    return least;
}

static bool can_dissolve(const struct skin *skin, int side, idem_fx tolerance) {
    const struct wrap *wrap = skin->wrap;
    int twin = skin->sides[side].twin;
    if (skin->degrees[skin->sides[side].from] <= 3 || skin->degrees[skin->sides[twin].from] <= 3) {
        return false;
    }
    struct polygon joined = {0};
    add_corners_after(&joined, skin, side);
    add_corners_after(&joined, skin, twin);
    idem_vec3 normal = polygon_normal(wrap, joined.corners, joined.count);
    idem_fx ceiling = lowest_corner(wrap->on_grid, joined.corners, joined.count, normal) + tolerance;
    return vec3_dot(normal, wrap->on_grid[joined.corners[0]]) <= ceiling &&
           highest(wrap->on_grid, wrap->vertex_count, normal) <= ceiling && is_convex(wrap, &joined, normal);
}

// Takes a side out, leading the side before it on into the neighbouring face.
static void bypass(struct skin *skin, int index) {
    struct side *side = &skin->sides[index];
    uint16_t onward = skin->sides[side->twin].next;
    skin->sides[side->previous].next = onward;
    skin->sides[onward].previous = side->previous;
    skin->degrees[side->from]--;
    side->is_live = false;
}

static bool dissolve_edges(struct skin *skin, idem_fx tolerance) {
    int before = skin->edge_count;
    for (int i = 0; i < skin->side_count; i++) {
        int twin = skin->sides[i].twin;
        if (skin->sides[i].is_live && i < twin && can_dissolve(skin, i, tolerance)) {
            bypass(skin, i);
            bypass(skin, twin);
            skin->edge_count--;
        }
    }
    return skin->edge_count < before;
}

// The flattest edges go first, so that a sliver joins the face that it belongs to.
static void merge_faces(struct skin *skin) {
    for (int shift = 9; shift >= 0; shift -= 3) {
        while (dissolve_edges(skin, skin->wrap->rounding >> shift)) {
        }
    }
}

// ---- Laying out ----

// The arrays of a hull while they are written.
struct arrays {
    idem_vec3 *vertices;
    struct hull_face *faces;
    uint16_t *first_neighbour, *neighbour_edges;
    struct hull_edge *edges;
    uint8_t *corners, *neighbours;
};

static void *take(unsigned char **next, size_t size) {
    *next += size;
    return *next - size;
}

// The most strictly aligned come first.
static bool allocate_arrays(struct arrays *arrays, idem_asset *asset, size_t vertices, size_t edges) {
    size_t faces = edges + 2 - vertices, sides = 2 * edges;
    unsigned char *next = allocate_derived(
        asset, sizeof(struct hull_asset) + vertices * sizeof(idem_vec3) + faces * sizeof(struct hull_face) +
                   (sides + vertices + 1) * sizeof(uint16_t) + edges * sizeof(struct hull_edge) + 2 * sides);
    if (!next) {
        return false;
    }
    struct hull *hull = take(&next, sizeof(struct hull_asset));
    hull->vertex_count = (int)vertices;
    hull->edge_count = (int)edges;
    hull->vertices = arrays->vertices = take(&next, vertices * sizeof(idem_vec3));
    hull->faces = arrays->faces = take(&next, faces * sizeof(struct hull_face));
    hull->first_neighbour = arrays->first_neighbour = take(&next, (vertices + 1) * sizeof(uint16_t));
    hull->neighbour_edges = arrays->neighbour_edges = take(&next, sides * sizeof(uint16_t));
    hull->edges = arrays->edges = take(&next, edges * sizeof(struct hull_edge));
    hull->corners = arrays->corners = take(&next, sides);
    hull->neighbours = arrays->neighbours = take(&next, sides);
    return true;
}

static void list_faces(struct hull *hull, const struct arrays *arrays, const struct skin *skin) {
    bool is_listed[MAX_SIDES] = {false};
    uint16_t edge_of[MAX_SIDES], edge_count = 0, corner_count = 0;
    for (int start = 0; start < skin->side_count; start++) {
        if (!skin->sides[start].is_live || is_listed[start]) {
            continue;
        }
        uint8_t face = (uint8_t)hull->face_count++;
        arrays->faces[face].first = corner_count;
        for (int at = start; !is_listed[at]; at = skin->sides[at].next) {
            const struct side *side = &skin->sides[at];
            int turn = is_listed[side->twin];
            edge_of[at] = turn ? edge_of[side->twin] : edge_count++;
            arrays->edges[edge_of[at]].vertices[turn] = side->from;
            arrays->edges[edge_of[at]].faces[turn] = face;
            arrays->corners[corner_count++] = side->from;
            arrays->faces[face].count++;
            is_listed[at] = true;
        }
    }
}

static void fit_planes(struct hull *hull, const struct arrays *arrays, const struct wrap *wrap) {
    for (int i = 0; i < hull->face_count; i++) {
        struct hull_face *face = &arrays->faces[i];
        const uint8_t *corners = hull->corners + face->first;
        face->normal = polygon_normal(wrap, corners, face->count);
        face->offset = highest(hull->vertices, hull->vertex_count, face->normal);
    }
}

static void list_neighbours(const struct hull *hull, const struct arrays *arrays) {
    uint16_t count = 0;
    for (int vertex = 0; vertex < hull->vertex_count; vertex++) {
        for (int end = 0; end < 2 * hull->edge_count; end++) {
            const uint8_t *ends = hull->edges[end / 2].vertices;
            if (ends[end % 2] == vertex) {
                arrays->neighbour_edges[count] = (uint16_t)(end / 2);
                arrays->neighbours[count++] = ends[1 - end % 2];
            }
        }
        arrays->first_neighbour[vertex + 1] = count;
    }
}

idem_status idm_hull_from_wrap(const struct wrap *wrap, idem_asset *asset, idem_error *error) {
    struct skin skin;
    link_sides(&skin, wrap);
    merge_faces(&skin);

    struct arrays arrays;
    if (!allocate_arrays(&arrays, asset, (size_t)wrap->vertex_count, (size_t)skin.edge_count)) {
        return FAIL_MEMORY(error);
    }
    struct hull *hull = asset->derived;
    memcpy(arrays.vertices, wrap->points, (size_t)wrap->vertex_count * sizeof(idem_vec3));
    list_faces(hull, &arrays, &skin);
    CHECK(hull->vertex_count - hull->edge_count + hull->face_count == 2);
    fit_planes(hull, &arrays, wrap);
    list_neighbours(hull, &arrays);
    return IDEM_OK;
}
