// Cuts assets into pieces, so that an edit of terrain redraws only what it touched, and meshes them.
#include "meshes.h"

#include <stdlib.h>

#define CHAIN_METRES 0.12 // how thick a chain is drawn, on its solid side
#define LEAST_SMOOTH_COSINE 0.75

void put_vertex(point at, point normal, int material, double grain) {
    PUT(SOLIDS, at.x, at.y, at.z, normal.x, normal.y, normal.z, material, grain);
}

void put_edge(point from, point to) {
    PUT(LINES, from.x, from.y, from.z, to.x, to.y, to.z);
}

void put_polygon(const point *corners, size_t count, int material) {
    for (size_t i = 2; i < count; i++) {
        put_vertex(corners[0], (point){0, 0, 1}, material, 0);
        put_vertex(corners[i - 1], (point){0, 0, 1}, material, 0);
        put_vertex(corners[i], (point){0, 0, 1}, material, 0);
    }
}

static point normal_of(const idem_vec3 corners[3]) {
    point first = point_of(corners[0]);
    return unit(cross(minus(point_of(corners[1]), first), minus(point_of(corners[2]), first)));
}

static void put_triangle(const idem_vec3 corners[3], int material, double grain) {
    point normal = normal_of(corners);
    for (int i = 0; i < 3; i++) {
        put_vertex(point_of(corners[i]), normal, material, grain);
    }
}

static void put_hull2(const idem_vec2 *points, size_t count) {
    point corners[IDEM_HULL2_MAX_CORNERS];
    for (size_t i = 0; i < count; i++) {
        corners[i] = point_of_vec2(points[i]);
        put_edge(corners[i], point_of_vec2(points[(i + 1) % count]));
    }
    put_polygon(corners, count, 0);
}

static void put_chain(const idem_vec2 *points, size_t count, bool is_loop, double thickness) {
    for (size_t i = 0; i + (is_loop ? 0 : 1) < count; i++) {
        point from = point_of_vec2(points[i]), to = point_of_vec2(points[(i + 1) % count]);
        point right = unit((point){to.y - from.y, from.x - to.x, 0});
        put_polygon((point[]){from, along(from, right, thickness), along(to, right, thickness), to}, 4, 0);
        put_edge(from, to);
    }
}

static void put_hull3_edges(const idem_asset *asset) {
    idem_hull3_view hull = {0};
    idem_hull3_face face;
    idem_hull3_read(asset, &hull, NULL);
    for (size_t i = 0; i < hull.face_count && idem_hull3_read_face(asset, i, &face, NULL) == IDEM_OK; i++) {
        for (size_t corner = 0; corner < face.corner_count; corner++) {
            uint8_t from = face.corners[corner], to = face.corners[(corner + 1) % face.corner_count];
            if (from < to) { // each belongs to two faces
                put_edge(point_of(hull.vertices[from]), point_of(hull.vertices[to]));
            }
        }
    }
}

static void put_triangles(const idem_asset *asset) {
    idem_vec3 corners[3];
    size_t count = idem_asset_triangle_count(asset);
    for (size_t i = 0; i < count && idem_asset_triangle(asset, i, corners, NULL) == IDEM_OK; i++) {
        put_triangle(corners, 0, 0);
    }
}

static void put_voxels_chunk(const idem_asset *grid, idem_cell chunk) {
    LIST(idem_voxel_triangle, triangles, idem_voxels_chunk_triangles, grid, chunk);
    for (size_t i = 0; i < triangles_count; i++) {
        uint64_t cell = triangles[i].id / 12;
        put_triangle(triangles[i].corners, triangles[i].material,
                     (double)(idem_level_hash(&cell, sizeof cell) % 9) / 4 - 1);
    }
    free(triangles);
}

// The gradient makes the surface smooth, but for its creases and the sides that close it.
static void put_field_facet(void *field, const idem_vec3 *corners, int corner_count) {
    point flat = normal_of(corners);
    for (int i = 0; i < corner_count; i++) {
        idem_vec3 gradient = {0};
        idem_field_sample(field, corners[i], NULL, &gradient, NULL);
        point smooth = unit(point_of(gradient));
        put_vertex(point_of(corners[i]), dot(smooth, flat) > LEAST_SMOOTH_COSINE ? smooth : flat, 0, 0);
    }
}

static idem_cell chunk_of(const idem_asset *grid, uint32_t piece) {
    idem_cell chunks = idem_grid_chunks(grid);
    int32_t number = (int32_t)piece;
    return (idem_cell){number % chunks.x, number / chunks.x % chunks.y, number / chunks.x / chunks.y};
}

// Pieces with the same key have the same mesh.
static void put_piece(uint32_t piece, const uint64_t *traits, size_t size) {
    json_open(NULL, '{');
    json_whole("piece", piece);
    json_hash("key", idem_level_hash(traits, size));
    json_close('}');
}

static void list_grid_pieces(const idem_asset *grid) {
    idem_cell chunks = idem_grid_chunks(grid);
    for (uint32_t piece = 0; piece < (uint32_t)(chunks.x * chunks.y * chunks.z); piece++) {
        idem_cell chunk = chunk_of(grid, piece);
        uint64_t traits[] = {idem_grid_chunk_hash(grid, chunk), (uint64_t)idem_grid_cell_size(grid),
                             (uint64_t)chunk.x, (uint64_t)chunk.y, (uint64_t)chunk.z};
        if (traits[0] != 0) {
            put_piece(piece, traits, sizeof traits);
        }
    }
}

static void list_field_pieces(const idem_asset *field, const idem_field_info *info) {
    for (uint32_t piece = 0; piece < info->chunk_count; piece++) {
        uint64_t traits[] = {idem_field_chunk_hash(field, piece),
                             piece,
                             (uint64_t)info->cell_size,
                             idem_level_hash(&info->min, sizeof info->min),
                             idem_level_hash(info->counts, sizeof info->counts),
                             info->loose};
        put_piece(piece, traits, sizeof traits);
    }
}

uint64_t EXPORT(asset_hash)(const idem_asset *asset) {
    return idem_asset_hash(asset);
}

void EXPORT(list_pieces)(const idem_asset *asset) {
    idem_geometry_kind kind = idem_asset_geometry(asset).kind;
    idem_field_info field;
    begin_output();
    json_open(NULL, '[');
    if (kind == IDEM_BITMASK || kind == IDEM_VOXELS) {
        list_grid_pieces(asset);
    } else if (idem_field_read(asset, &field, NULL) == IDEM_OK && field.dimensions == 3) {
        list_field_pieces(asset, &field);
    } else {
        uint64_t hash = idem_asset_hash(asset);
        put_piece(0, &hash, sizeof hash);
    }
    json_close(']');
}

// Returns whether it is ground: a field that is not loose, or a height field.
bool EXPORT(mesh_piece)(const idem_asset *asset, uint32_t piece, double units_per_metre) {
    idem_geometry_kind kind = idem_asset_geometry(asset).kind;
    idem_field_info field;
    size_t count;
    const idem_vec2 *points = idem_asset2_points(asset, &count);
    begin_output();
    if (idem_field_read(asset, &field, NULL) == IDEM_OK) {
        if (field.dimensions == 2) {
            put_field2(asset, &field);
        } else {
            idem_field_chunk_surface(asset, piece, put_field_facet, (void *)asset, NULL);
        }
        return !field.loose;
    }
    if (kind == IDEM_BITMASK) {
        put_bitmask_chunk(asset, chunk_of(asset, piece));
    } else if (kind == IDEM_VOXELS) {
        put_voxels_chunk(asset, chunk_of(asset, piece));
    } else if (kind == IDEM_CHAIN) {
        put_chain(points, count, idem_chain_is_loop(asset), CHAIN_METRES * units_per_metre);
    } else if (points) {
        put_hull2(points, count);
    } else {
        put_triangles(asset);
        put_hull3_edges(asset);
    }
    return kind == IDEM_HEIGHT_FIELD;
}
