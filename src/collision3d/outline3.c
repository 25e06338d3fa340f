// Solids as lines, for debug drawing.
#include "collision3d/solids.h"
#include "collision3d/space.h"
#include "collision3d/surface.h"

#define CIRCLE_STEPS 24

struct pen {
    line_visitor *visit;
    void *context;
};

// Starts at centre + from, and turns towards centre + towards.
static void draw_arc(struct pen pen, idem_vec3 centre, idem_vec3 from, idem_vec3 towards, int steps) {
    idem_vec3 last = vec3_add(centre, from);
    for (int i = 1; i <= steps; i++) {
        idem_fx angle = 2 * IDEM_FX_PI * i / CIRCLE_STEPS;
        idem_vec3 spoke =
            vec3_add(vec3_scale(from, idem_fx_cos(angle)), vec3_scale(towards, idem_fx_sin(angle)));
        pen.visit(pen.context, last, vec3_add(centre, spoke));
        last = vec3_add(centre, spoke);
    }
}

static void draw_round(struct pen pen, const struct geometry *geometry) {
    idem_vec3 x = vec3_on_axis(0, geometry->radius), z = vec3_on_axis(2, geometry->radius);
    idem_vec3 top = vec3_on_axis(1, geometry->half_length), bottom = vec3_negate(top);
    draw_arc(pen, top, x, z, CIRCLE_STEPS);
    if (geometry->half_length > 0) {
        draw_arc(pen, bottom, x, z, CIRCLE_STEPS);
    }
    const idem_vec3 spokes[] = {x, z, vec3_negate(x), vec3_negate(z)};
    for (size_t i = 0; i < COUNT_OF(spokes); i++) {
        if (geometry->half_length > 0) {
            pen.visit(pen.context, vec3_add(bottom, spokes[i]), vec3_add(top, spokes[i]));
        }
        if (geometry->kind != IDEM_CYLINDER) {
            draw_arc(pen, top, spokes[i], vec3_on_axis(1, geometry->radius), CIRCLE_STEPS / 4);
            draw_arc(pen, bottom, spokes[i], vec3_on_axis(1, -geometry->radius), CIRCLE_STEPS / 4);
        }
    }
}

static void draw_polyhedron(struct pen pen, const struct geometry *geometry) {
    struct box_hull storage;
    const struct hull *hull = idm_polyhedron(geometry, &storage);
    for (int i = 0; i < hull->edge_count; i++) {
        const uint8_t *ends = hull->edges[i].vertices;
        pen.visit(pen.context, hull->vertices[ends[0]], hull->vertices[ends[1]]);
    }
}

// Of two triangles that share an edge, the first draws it.
static void draw_surface(struct pen pen, const struct surface *surface) {
    for (uint32_t index = 0; index < surface->triangle_count; index++) {
        struct triangle triangle = surface_triangle(surface, index);
        for (int i = 0; i < 3 && !vec3_is_zero(triangle.normal); i++) {
            if (surface->type->neighbour(surface, index, i) > index) {
                pen.visit(pen.context, triangle.corners[i], triangle.corners[(i + 1) % 3]);
            }
        }
    }
}

void idm_outline3(const struct geometry *geometry, line_visitor *visit, void *context) {
    struct pen pen = {visit, context};
    if (geometry_is_compound(geometry)) {
        draw_surface(pen, surface_of(geometry->asset));
    } else if (geometry->kind == IDEM_BOX || geometry->kind == IDEM_HULL) {
        draw_polyhedron(pen, geometry);
    } else if (geometry->kind == GEOMETRY_FACET) {
        for (int i = 0; i < 3; i++) {
            visit(context, geometry->corners[i], geometry->corners[(i + 1) % 3]);
        }
    } else {
        draw_round(pen, geometry);
    }
}
