// Baking meshes into fields, against a search of every triangle, and refusing those that bound no solid.
#include "field_build_model.h"

enum { MAX_TRIANGLES = 13000 };

// Each triangle has its own vertices, so all depends on welding.
static struct {
    idem_vec3 vertices[3 * MAX_TRIANGLES];
    uint32_t indices[3 * MAX_TRIANGLES];
    size_t count;
} mesh;

static void add_triangle(real3 a, real3 b, real3 c) {
    const real3 corners[] = {a, b, c};
    for (size_t i = 0, at = 3 * mesh.count++; i < 3; i++, at++) {
        mesh.vertices[at] = to_fixed(corners[i]);
        mesh.indices[at] = at;
    }
}

static void flip(size_t first, size_t count) {
    for (size_t at = 3 * first; at < 3 * (first + count); at += 3) {
        idem_vec3 corner = mesh.vertices[at];
        mesh.vertices[at] = mesh.vertices[at + 1];
        mesh.vertices[at + 1] = corner;
    }
}

static void add_box(real3 low, real3 high) {
    static const int faces[6][4] = {{0, 4, 6, 2}, {1, 3, 7, 5}, {0, 1, 5, 4},
                                    {2, 6, 7, 3}, {0, 2, 3, 1}, {4, 5, 7, 6}};
    real3 corners[8];
    for (int i = 0; i < 8; i++) {
        corners[i] = (real3){i & 1 ? high.x : low.x, i & 2 ? high.y : low.y, i & 4 ? high.z : low.z};
    }
    for (int i = 0; i < 12; i++) {
        const int *face = faces[i / 2];
        add_triangle(corners[face[0]], corners[face[1 + i % 2]], corners[face[2 + i % 2]]);
    }
}

static void add_cube(double low, double high) {
    add_box((real3){low, low, low}, (real3){high, high, high});
}

static void add_octahedron(double radius) {
    for (int i = 0; i < 8; i++) {
        add_triangle((real3){i & 1 ? -radius : radius, 0, 0}, (real3){0, i & 2 ? -radius : radius, 0},
                     (real3){0, 0, i & 4 ? -radius : radius});
        flip(mesh.count - 1, count_bits(i) % 2);
    }
}

// A lumpy ring. Its vertices are moved to multiples of `grain`.
static void add_ring(int around, int across, double grain) {
    for (int i = 0; i < around * across; i++) {
        real3 corners[4];
        for (int j = 0; j < 4; j++) {
            double u = 6.2832 * ((i / across + j % 2) % around) / around,
                   v = 6.2832 * ((i + j / 2) % across) / across;
            double tube = 0.5 + 0.1 * sin(3 * u + 2 * v), reach = 1.25 + tube * cos(v);
            corners[j] = (real3){grain * round(reach * cos(u) / grain), grain * round(reach * sin(u) / grain),
                                 grain * round((tube * sin(v) + 0.6 * sin(2 * u)) / grain)};
        }
        add_triangle(corners[0], corners[1], corners[3]);
        add_triangle(corners[0], corners[3], corners[2]);
    }
}

// The sign is from the solid angles of the triangles.
static double mesh_distance(const void *context, real3 point) {
    (void)context;
    double nearest = 1e9, angle = 0;
    for (const idem_vec3 *corners = mesh.vertices; corners < mesh.vertices + 3 * mesh.count; corners += 3) {
        real3 a = minus(to_real(corners[0]), point), b = minus(to_real(corners[1]), point),
              c = minus(to_real(corners[2]), point);
        real3 normal = cross(minus(b, a), minus(c, a)), zero = {0};
        bool is_over =
            dot(cross(a, b), normal) > 0 && dot(cross(b, c), normal) > 0 && dot(cross(c, a), normal) > 0;
        nearest =
            fmin(nearest, is_over ? fabs(dot(a, normal)) / length(normal)
                                  : fmin(segment_distance(a, b, zero),
                                         fmin(segment_distance(b, c, zero), segment_distance(c, a, zero))));
        angle += atan2(dot(a, cross(b, c)), length(a) * length(b) * length(c) + dot(a, b) * length(c) +
                                                dot(b, c) * length(a) + dot(c, a) * length(b));
    }
    return fabs(angle) > 3 ? -nearest : nearest;
}

static idem_status bake(const void *def, const idem_allocator *allocator, idem_asset **field) {
    return idem_field_from_mesh(def, mesh.vertices, 3 * mesh.count, mesh.indices, mesh.count, allocator,
                                field, &error);
}

// Both empty the mesh.
static void check_bake(idem_field_def def, size_t stride) {
    idem_asset *field = NULL;
    SUCCEED(bake(&def, NULL, &field));
    compare_samples(field, mesh_distance, NULL, stride);
    idem_asset_release(field);
    mesh.count = 0;
}

static void check_refusal(const char *words) {
    idem_asset *field = NULL;
    idem_field_def def = cube_def(3, 1, 0.25);
    REFUSE(bake(&def, NULL, &field), words);
    mesh.count = 0;
}

Test(field_mesh, rows_through_faces_edges_and_vertices_keep_their_sign) {
    add_cube(0, 1);
    check_bake(idem_field_def_of(3, fixed(0.05)), 1);
    add_octahedron(1);
    check_bake(idem_field_def_of(3, fixed(0.125)), 1);
    add_ring(8, 4, 0.125);
    check_bake(idem_field_def_of(3, fixed(0.125)), 3);
}

// Their corners are samples, and they overlap.
Test(field_mesh, random_tetrahedra_on_the_lattice) {
    idem_random random = idem_random_seeded(1);
    for (int run = 0; run < (getenv("IDEM_SOAK") ? 3000 : 40); run++) {
        while (mesh.count < 12) {
            real3 c[4];
            for (int i = 0; i < 4; i++) {
                c[i] = point_within(&random, 3, 5);
                c[i] = (real3){round(c[i].x), round(c[i].y), round(c[i].z)};
            }
            if (dot(cross(minus(c[1], c[0]), minus(c[2], c[0])), minus(c[3], c[0])) > 0) {
                add_triangle(c[0], c[2], c[1]);
                for (int i = 0; i < 3; i++) {
                    add_triangle(c[i], c[(i + 1) % 3], c[3]);
                }
            }
        }
        check_bake(cube_def(3, 4, 1), 1);
    }
}

Test(field_mesh, shells_may_nest_touch_and_overlap) {
    add_cube(-1, 1);
    add_octahedron(0.75);
    flip(12, 8);
    add_cube(-0.125, 0.125);
    check_bake(cube_def(3, 1.25, 0.125), 1);
    add_cube(-1, 0);
    add_box((real3){0, 0, -1}, (real3){1, 1, 0});  // at an edge
    add_box((real3){-1, -1, 0}, (real3){0, 0, 1}); // at a face
    add_cube(-0.4, 0.6);
    check_bake(cube_def(3, 1.25, 0.125), 1);
}

Test(field_mesh, needles_specks_and_giants) {
    add_box((real3){-1, 0, 0}, (real3){1, 1e-7, 1e-7});
    add_cube(0.5, 0.5 + 1e-7);
    add_box((real3){-1, -1, -0.5}, (real3){1, 1, -0.499});
    check_bake(cube_def(3, 1.25, 0.125), 1);
    add_box((real3){-2000, -2000, -2000}, (real3){2000, 0.3, 2000});
    check_bake(cube_def(3, 1.25, 0.125), 1);
    add_ring(12, 6, 1e-9);
    idem_field_def def = cube_def(3, 1.2, 0.07); // it cuts the ring
    def.band = 4096;
    check_bake(def, 31);
}

Test(field_mesh, thirteen_thousand_triangles) {
    add_ring(130, 50, 1e-9);
    bool is_soak = getenv("IDEM_SOAK") != NULL;
    check_bake(cube_def(3, 1.9, 3.8 / (is_soak ? 127 : 31)), is_soak ? 997 : 307);
}

Test(field_mesh, defects_are_named_with_their_place) {
    check_refusal("degenerate: it has no triangles");
    add_cube(0, 1);
    mesh.count--;
    check_refusal("not closed: triangle 0 has an open edge from (0, 0, 1) to (0, 1, 1)");
    add_cube(0, 1);
    mesh.vertices[0].x++;
    check_refusal("open edge");
    add_cube(0, 1);
    add_triangle((real3){0}, (real3){0, 0, 1}, (real3){-1, -1, 0});
    check_refusal("not closed: 3 triangles");
    add_cube(0, 1);
    flip(11, 1);
    check_refusal("inconsistently wound: triangles 0 and 11 both run from");
    add_cube(0, 1);
    flip(0, 12);
    check_refusal("inside-out: the shell of triangle 0, at (0, 0, 1)");
    add_cube(0, 4);
    add_cube(5, 6);
    flip(12, 12);
    check_refusal("inside-out: the shell of triangle 12");
    add_cube(1, 2);
    add_cube(0, 4);
    flip(12, 12);
    check_refusal("inside-out: the shell of triangle 12");
    add_cube(0, 1);
    add_triangle((real3){1, 2, 3}, (real3){2, 3, 4}, (real3){4, 5, 6});
    check_refusal("degenerate: triangle 12, at (1, 2, 3), has no area");
    for (int i = 0; i < 2; i++) {
        add_triangle((real3){0.1, 0.2, 0.3}, (real3){1, 0.7, 0}, (real3){0, 3, 1});
    }
    flip(1, 1);
    check_refusal("encloses no volume");
    add_cube(0, 1);
    mesh.indices[7] = 36;
    check_refusal("indices[7] names vertex 36");
    add_cube(0, 1);
    mesh.vertices[5].z = INT64_MIN;
    check_refusal("vertices[5].z is");
    add_cube(-0x1p25, 0x1p25);
    check_refusal("reaches 16384 cells");
}

Test(field_mesh, running_out_of_memory_leaks_nothing) {
    add_octahedron(1);
    idem_field_def def = idem_field_def_of(3, fixed(0.15));
    starve(bake, &def);
}
