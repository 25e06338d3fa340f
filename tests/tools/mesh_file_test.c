// OBJ and STL files in the forms that exporters write, and damaged ones.
#include "core/endian.h"
#include "idem/mesh_file.h"
#include "idem/vec.h"
#include "run_tool.h"

#include <criterion/criterion.h>
#include <math.h>
#include <stdio.h>
#include <string.h>

TestSuite(mesh_file, .init = scratch_open, .fini = scratch_close);

#define SQUARE "v 0 0 0\nv 0.1 0 0\nv 0.1 2 0\nv 0 2 0\n"
#define FACET(a, b, c) \
    "facet normal 0 0 1\n outer loop\n  vertex " a "\n  vertex " b "\n  vertex " c "\n endloop\nendfacet\n"
#define TEXT_STL \
    "solid my part\n" FACET("0 0 0", "0.1 0 0", "0.1 2 0") \
        FACET("0 0 0", "0.1 2 0", "0 2 0") "endsolid my part\n"
#define BINARY_SIZE (84 + 2 * 50)

static const int square_corners[] = {0, 1, 2, 0, 2, 3};

static struct mesh_file read_bytes(const char *name, const void *bytes, size_t size) {
    scratch_write(name, bytes, size);
    struct mesh_file mesh;
    idem_error error = {0};
    cr_assert(mesh_file_read(scratch_path(name), &mesh, &error), "%s", error.message);
    return mesh;
}

static void expect_square(const char *name, const void *bytes, size_t size, double width) {
    const idem_vec3 square[] = {
        {0, 0, 0}, IDEM_VEC3(width, 0, 0), IDEM_VEC3(width, 2, 0), IDEM_VEC3(0, 2, 0)};
    struct mesh_file mesh = read_bytes(name, bytes, size);
    cr_assert_eq(mesh.triangle_count, 2);
    for (int i = 0; i < 6; i++) {
        cr_assert_arr_eq(&mesh.vertices[mesh.indices[i]], &square[square_corners[i]], sizeof(idem_vec3),
                         "%.*s", (int)size, (const char *)bytes);
    }
    mesh_file_free(&mesh);
}

static void expect_failure(const char *name, const void *bytes, size_t size, const char *words) {
    if (bytes) {
        scratch_write(name, bytes, size);
    }
    struct mesh_file mesh;
    idem_error error;
    cr_assert_not(mesh_file_read(scratch_path(name), &mesh, &error), "for \"%s\"", words);
    cr_assert(strstr(error.message, words), "\"%s\" lacks \"%s\"", error.message, words);
    cr_assert(!mesh.vertices && !mesh.indices && mesh.triangle_count == 0);
}

Test(mesh_file, every_spelling_of_a_square_reads_the_same) {
    static const char *const files[][2] = {
        {"a.obj", SQUARE "f 1 2 3 4"},
        {"A.OBJ", SQUARE "f -4 -3 -2\nf 1 3 -1\n"},
        {"a.obj", SQUARE "vt 0 0\nvn 0 0 1\nf 1/1 2//1 3/1/1 4/-1/ # a quad\n"},
        {"a.obj", "\xEF\xBB\xBFv 0 0 0\r\nv 1e-1 0 0 1\r\n\r\n\tv  +.1\t2. -0 1 0 0\r\nv 0 2 0\r\nf 1 2 "
                  "\\\r\n3\\\r\n 4\r\n"},
        {"a.obj", "v 0 0 0\rv 0.1 0 0\rv 0.1 2 0\rv 0 2 0\rf 1 2 3 4\r"},
        {"a.obj", "mtllib a b.mtl\no one\n" SQUARE "usemtl x\ns off\nf 1 2 3\ng two \\\nmore\n" SQUARE
                  "l 1 2\nf -4 7 8\n"},
        {"a.obj", "# C:\\models\\\nf 1 2 3 4\n" SQUARE},
        {"a.stl", TEXT_STL},
        {"a.Stl", "\xEF\xBB\xBF SOLID\r\n" FACET(
                      "0 0 0", "1.0E-01 0 0",
                      "0.1 2 0") "ENDSOLID\r\nsolid b\nfacet normal nan nan nan outer loop vertex 0 0 0 "
                                 "vertex 0.1 2 0 vertex 0 2 0 endloop endfacet endsolid"},
    };
    for (size_t i = 0; i < sizeof files / sizeof *files; i++) {
        expect_square(files[i][0], files[i][1], strlen(files[i][1]), 0.1);
    }
    for (int i = 0; i < 4; i++) {
        const char *text = i < 2 ? SQUARE "f 1 2 3 4\n" : TEXT_STL;
        unsigned char utf16[1024] = {0xFF - i % 2, 0xFE + i % 2};
        for (size_t k = 0; text[k]; k++) {
            utf16[2 + 2 * k + i % 2] = text[k];
        }
        expect_square(i < 2 ? "a.obj" : "a.stl", utf16, 2 + 2 * strlen(text), 0.1);
    }
}

// Triangles that all face the polygon's way and have its area cover it exactly.
static void expect_cover(double (*points)[2], int count, int axis) {
    char text[4096];
    int size = 0;
    double area = 0, covered = 0;
    for (int i = 0; i < count; i++) {
        double v[3] = {7, 7, 7};
        v[(axis + 1) % 3] = points[i][0];
        v[(axis + 2) % 3] = points[i][1];
        size += sprintf(text + size, "v %.6f %.6f %.6f\n", v[0], v[1], v[2]);
        area += points[i][0] * points[(i + 1) % count][1] - points[i][1] * points[(i + 1) % count][0];
    }
    for (int i = 0; i < count; i++) {
        size += sprintf(text + size, "%s %d", i ? "" : "f", (i + axis) % count + 1);
    }
    struct mesh_file mesh = read_bytes("polygon.obj", text, size);
    cr_assert_eq(mesh.triangle_count, (size_t)count - 2);
    for (size_t t = 0; t < mesh.triangle_count; t++) {
        const double *a = points[mesh.indices[3 * t]], *b = points[mesh.indices[3 * t + 1]],
                     *c = points[mesh.indices[3 * t + 2]];
        covered += fabs((b[0] - a[0]) * (c[1] - a[1]) - (b[1] - a[1]) * (c[0] - a[0]));
    }
    cr_assert_float_eq(covered, fabs(area), 1e-6, "%s", text);
    mesh_file_free(&mesh);
}

Test(mesh_file, concave_polygons_are_covered_exactly) {
    double dart[][2] = {{0, 0}, {4, 2}, {0, 4}, {1, 2}};
    double comb[][2] = {{0, 0}, {2, 0}, {5, 0}, {5, 3}, {4, 3}, {4, 1}, {3, 1},
                        {3, 3}, {2, 3}, {2, 1}, {1, 1}, {1, 3}, {0, 3}};
    double keyhole[][2] = {{0, 0}, {3, 0}, {3, 3}, {0, 3}, {0, 0}, {1, 1}, {1, 2}, {2, 2}, {2, 1}, {1, 1}};
    for (int axis = 0; axis < 3; axis++) {
        expect_cover(dart, 4, axis);
        expect_cover(comb, 13, axis);
        expect_cover(keyhole, 10, axis);
    }
    for (int count = 5; count < 60; count++) {
        double star[60][2];
        for (int i = 0; i < count; i++) {
            double radius = 1 + (i * i * 7 + count) % 11,
                   angle = (count % 2 ? 6.283185 : -6.283185) * i / count;
            star[i][0] = radius * cos(angle);
            star[i][1] = radius * sin(angle);
        }
        expect_cover(star, count, count % 3);
    }
}

static void store_float(unsigned char *at, float value) {
    uint32_t bits;
    memcpy(&bits, &value, sizeof bits);
    store_u32(at, bits);
}

Test(mesh_file, binary_stl_may_start_with_solid_and_its_damage_has_an_offset) {
    unsigned char bytes[BINARY_SIZE + 1] = {0};
    sprintf((char *)bytes, "%-80s", "solid and yet binary");
    store_u32(bytes + 80, 2);
    for (int i = 0; i < 6; i++) {
        unsigned char *at = bytes + 96 + i / 3 * 50 + i % 3 * 12;
        store_float(at, square_corners[i] % 3 ? 0.1F : 0);
        store_float(at + 4, square_corners[i] >= 2 ? 2 : 0);
    }
    expect_square("a.stl", bytes, BINARY_SIZE, 0.1F);
    expect_square("a.stl", bytes, BINARY_SIZE + 1, 0.1F);
    expect_failure("a.stl", bytes, BINARY_SIZE - 1, "a.stl: offset 183: the file ends after 1 triangles");
    expect_failure("a.stl", bytes, 82, "a.stl: offset 82:");
    store_float(bytes + 150, NAN);
    expect_failure("a.stl", bytes, BINARY_SIZE, "a.stl: offset 150: expected a coordinate");
}

Test(mesh_file, damaged_text_names_its_line_and_cause) {
    static const char *const files[][3] = {
        {"a.obj", SQUARE "f 1 2 9\n" SQUARE, "a.obj:5: a face names vertex 9, but the file has 8"},
        {"a.obj", SQUARE "f 0 1 2\n", "a.obj:5: expected a corner"},
        {"a.obj", SQUARE "f 1 2 -5\n", "a.obj:5: expected a corner that counts back"},
        {"a.obj", SQUARE "f 1 2 99999999999999999999999\n", "a.obj:5: expected a corner"},
        {"a.obj", SQUARE "f 1 \\\r\n2 3x\n", "a.obj:6: expected a corner"},
        {"a.obj", SQUARE "f 1 2", "a.obj:5: a face needs 3"},
        {"a.obj", "\r\nv 1 2\r\n", "a.obj:2: expected a coordinate"},
        {"a.obj", "v 1 nan 2\n", "not \"nan\""},
        {"a.obj", "v 1 4e7 2\n", "not \"4e7\""},
        {"a.obj", "v 1,5 0 0\n", "decimal point"},
        {"a.obj", "v 0 0 0 v 1 0 0\n", "a.obj:1: expected a weight"},
        {"a.obj", "v 0 0 0\n1 0 0\n", "a.obj:2: expected an OBJ statement"},
        {"a.obj", SQUARE "surf 0 1 0 1 1 2 3 4\n", "a.obj:5: free-form"},
        {"a.obj", SQUARE, "a.obj:4: the file ends without any face"},
        {"a.obj", "", "a.obj: the file is empty"},
        {"a.ply", "ply", "must end in .obj or .stl"},
        {"a.stl", "solid\n" FACET("0 0 0", "1 x 0", "0 1 0"), "a.stl:5: expected a coordinate"},
        {"a.stl", "solid\n" FACET("0 0 0", "1 0 0", "0 1 0"),
         "a.stl:8: expected facet or endsolid, but the file"},
        {"a.stl", SQUARE, "a.stl:1: expected solid"},
    };
    for (size_t i = 0; i < sizeof files / sizeof *files; i++) {
        expect_failure(files[i][0], files[i][1], strlen(files[i][1]), files[i][2]);
    }
    expect_failure("absent.obj", NULL, 0, "absent.obj: cannot read it");
    for (size_t size = 1; size < strlen(TEXT_STL) - strlen(" my part\n"); size++) {
        expect_failure("a.stl", TEXT_STL, size, "a.stl:");
    }
}
