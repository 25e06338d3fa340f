// 3D assets refuse bad arguments and damaged bytes, and can be read back.
#include "points3.h"

#include <criterion/criterion.h>
#include <string.h>

static const idem_vec3 corners[] = {
    {0, 0, 0}, {FX_ONE, 0, 0}, {0, FX_ONE, 0}, {0, 0, FX_ONE}, {FX_ONE, FX_ONE, 0}};
static const uint32_t indices[] = {0, 2, 1, 0, 1, 3, 0, 3, 2, 1, 2, 3};
static const idem_fx heights[] = {0, FX_ONE, 0, FX_ONE, 0, -FX_ONE};

static idem_asset *made;
static idem_error error;

static void expect_refusal(idem_status status, const char *words) {
    cr_assert(status == IDEM_INVALID && error.status == status && !made, "for \"%s\"", words);
    cr_assert(strstr(error.message, words), "\"%s\" lacks \"%s\"", error.message, words);
}

static idem_status create_sample(int kind, const idem_allocator *allocator, idem_asset **asset) {
    return kind == 0   ? idem_hull3_create(corners, 5, allocator, asset, &error)
           : kind == 1 ? idem_mesh_create(corners, 4, indices, 4, allocator, asset, &error)
                       : idem_height_field_create(heights, 3, 2, IDEM_VEC2(1, 2), allocator, asset, &error);
}

Test(assets3, hulls_without_a_volume_are_refused) {
    idem_vec3 points[4] = {IDEM_VEC3(1, 2, 3), IDEM_VEC3(1, 2, 3), IDEM_VEC3(1, 2, 3), IDEM_VEC3(1, 2, 3)};
    expect_refusal(idem_hull3_create(points, 3, NULL, &made, &error), "count of points is 3");
    expect_refusal(idem_hull3_create(NULL, 4, NULL, &made, &error), "points is null");
    expect_refusal(idem_hull3_create(points, 4, NULL, NULL, &error), "asset is null");
    expect_refusal(idem_hull3_create(points, 4, NULL, &made, &error), "points are all at one place");
    points[1] = IDEM_VEC3(2, 4, 6);
    expect_refusal(idem_hull3_create(points, 4, NULL, &made, &error), "points lie on one line");
    points[2] = IDEM_VEC3(0, 4, 6);
    points[3] = IDEM_VEC3(5, 2.00001, 3);
    expect_refusal(idem_hull3_create(points, 4, NULL, &made, &error), "points lie flat in one plane");
    points[3].y = INT64_MIN;
    expect_refusal(idem_hull3_create(points, 4, NULL, &made, &error), "points[3].y is -2147483648");
}

Test(assets3, bad_meshes_and_height_fields_are_refused) {
    expect_refusal(idem_mesh_create(corners, 4, indices, 0, NULL, &made, &error), "triangle_count is 0");
    expect_refusal(idem_mesh_create(corners, SIZE_MAX, indices, 4, NULL, &made, &error), "vertex_count");
    expect_refusal(idem_mesh_create(corners, 4, NULL, 4, NULL, &made, &error), "indices is null");
    expect_refusal(idem_mesh_create(corners, 3, indices, 4, NULL, &made, &error),
                   "] is 3, outside the vertices");
    idem_vec3 line[] = {IDEM_VEC3(0, 0, 0), IDEM_VEC3(1, 1, 1), IDEM_VEC3(3, 3, 3)};
    expect_refusal(idem_mesh_create(line, 3, indices, 1, NULL, &made, &error), "no area");
    line[1].z = FX_INT(40000000);
    expect_refusal(idem_mesh_create(line, 3, indices, 1, NULL, &made, &error), "vertices[1].z is 40000000");

    idem_vec2 cell = IDEM_VEC2(1, 1);
    expect_refusal(idem_height_field_create(heights, 1, 6, cell, NULL, &made, &error), "columns is 1");
    expect_refusal(idem_height_field_create(heights, 3, UINT32_MAX, cell, NULL, &made, &error), "rows is");
    expect_refusal(idem_height_field_create(heights, 3, 2, IDEM_VEC2(1, 0), NULL, &made, &error),
                   "cell_size.y");
    expect_refusal(idem_height_field_create(heights, 3, 2, IDEM_VEC2(2e7, 1), NULL, &made, &error),
                   "cell_size.x");
    const idem_fx tall[] = {0, 0, IDEM_FX_MAX, 0};
    expect_refusal(idem_height_field_create(tall, 2, 2, cell, NULL, &made, &error), "heights[2]");
}

static void shoot_part(void *context, const struct part *part) {
    struct ray_hit hit;
    *(int *)context += idm_geometry3.ray(&part->geometry, IDEM_VEC3(0.1, 9, 0.1), IDEM_VEC3(0, -20, 0), &hit);
}

// Returns how many of its parts a ray hits.
static int use(const idem_asset *asset) {
    struct part whole = {.geometry = {.kind = asset->type->kind, .asset = asset}};
    struct pose pose = pose_identity(3);
    struct box_cast cast = {idm_geometry3.bounds(&whole.geometry, &pose), IDEM_VEC3(1, 2, 3), FX_ONE};
    int hits = 0;
    if (geometry_is_compound(&whole.geometry)) {
        idm_geometry3.visit_parts(&whole.geometry, &cast, shoot_part, &hits);
    } else {
        shoot_part(&hits, &whole);
    }
    return hits;
}

Test(assets3, damaged_bytes_are_refused_or_usable) {
    for (int kind = 0; kind < 3; kind++) {
        idem_asset *sample = NULL;
        cr_assert_eq(create_sample(kind, NULL, &sample), IDEM_OK);
        cr_assert_eq(use(sample), 1);
        int refused = 0, hits = 0;
        for (size_t bit = 0; bit < 8 * sample->size; bit++) {
            unsigned char bytes[256];
            memcpy(bytes, sample->bytes, sample->size);
            bytes[bit / 8] ^= 1 << bit % 8;
            idem_asset *asset = NULL;
            refused += idm_asset_create(sample->type, bytes, sample->size, NULL, &asset, NULL) != IDEM_OK;
            hits += asset ? use(asset) : 0;
            idem_asset_release(asset);
        }
        cr_assert(refused > 50 && hits > 100, "%d refused, %d hits", refused, hits);
        for (size_t size = 1; size < sample->size; size++) {
            if (kind != 0 || size != 4 * sizeof(idem_vec3)) {
                cr_assert_eq(idm_asset_create(sample->type, sample->bytes, size, NULL, &made, NULL),
                             IDEM_DAMAGED);
            }
        }
        idem_asset_release(sample);
    }
}

Test(assets3, a_hull_reads_back_the_same_from_its_bytes) {
    idem_asset *hull = hull_around(corners, 5), *loaded = NULL, *mesh = NULL;
    cr_assert_eq(idm_asset_create(&idm_hull3_asset, hull->bytes, hull->size, NULL, &loaded, NULL), IDEM_OK);
    idem_hull3_view views[2];
    idem_hull3_face faces[2];
    cr_assert(idem_hull3_read(hull, &views[0], NULL) == IDEM_OK &&
              idem_hull3_read(loaded, &views[1], NULL) == IDEM_OK);
    cr_assert(views[0].vertex_count == 5 && views[0].face_count == 5 && idem_asset_triangle_count(hull) == 6);
    cr_assert_arr_eq(views[0].vertices, views[1].vertices, sizeof corners);
    for (size_t i = 0; i < 5; i++) {
        cr_assert_eq(idem_hull3_read_face(hull, i, &faces[0], NULL), IDEM_OK);
        cr_assert_eq(idem_hull3_read_face(loaded, i, &faces[1], NULL), IDEM_OK);
        cr_assert_eq(faces[0].corner_count, faces[0].normal.z == -FX_ONE ? 4 : 3);
        cr_assert_arr_eq(faces[0].corners, faces[1].corners, faces[0].corner_count);
    }
    idem_vec3 triangle[3];
    expect_refusal(idem_hull3_read_face(hull, 5, faces, &error), "has 5 faces");
    expect_refusal(idem_asset_triangle(hull, 6, triangle, &error), "has 6 triangles");
    cr_assert_eq(create_sample(1, NULL, &mesh), IDEM_OK);
    expect_refusal(idem_hull3_read(mesh, views, &error), "asset is a mesh");
    idem_asset_release(hull);
    idem_asset_release(loaded);
    idem_asset_release(mesh);
}
