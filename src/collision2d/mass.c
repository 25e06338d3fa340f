// The areas, centroids and inertias of convex 2D geometry.
#include "collision2d/assets.h"
#include "collision2d/measure.h"

static scaled from_products(wide products) {
    return idm_scaled_from_wide(products, -64);
}

static scaled divided(scaled a, int by) {
    return idm_scaled_div(a, idm_scaled_from_fx(FX_INT(by)));
}

// Sums over the triangles that fan out from the first corner.
void idm_polygon_mass(const idem_vec2 *corners, const idem_vec2 *normals, int count,
                      struct mass_properties *properties) {
    scaled twice_area = {0, 0};
    scaled moment_x = {0, 0};
    scaled moment_y = {0, 0};
    scaled second_moment = {0, 0};
    for (int i = 2; i < count; i++) {
        idem_vec2 p = vec2_sub(corners[i - 1], corners[0]);
        idem_vec2 q = vec2_sub(corners[i], corners[0]);
        scaled weight = from_products(vec2_cross_wide(p, q));
        scaled spread = from_products(wide_add(vec2_dot_wide(p, vec2_add(p, q)), vec2_dot_wide(q, q)));
        twice_area = idm_scaled_add(twice_area, weight);
        moment_x = idm_scaled_add(moment_x, scaled_times(weight, p.x + q.x));
        moment_y = idm_scaled_add(moment_y, scaled_times(weight, p.y + q.y));
        second_moment = idm_scaled_add(second_moment, idm_scaled_mul(weight, spread));
    }
    scaled x = divided(idm_scaled_div(moment_x, twice_area), 3);
    scaled y = divided(idm_scaled_div(moment_y, twice_area), 3);
    scaled about_corner = divided(idm_scaled_div(second_moment, twice_area), 6);
    idem_vec2 centroid = vec2_add(corners[0], (idem_vec2){idm_scaled_to_fx(x), idm_scaled_to_fx(y)});

    idem_fx inner_radius = IDEM_FX_MAX;
    for (int i = 0; i < count; i++) {
        inner_radius = fx_min(inner_radius, vec2_dot(vec2_sub(corners[i], centroid), normals[i]));
    }
    *properties = (struct mass_properties){.volume = divided(twice_area, 2),
                                           .centroid = vec3_from2(centroid),
                                           .inner_radius = fx_max(inner_radius, 0)};
    properties->inertia[2][2] =
        idm_scaled_sub(about_corner, idm_scaled_add(idm_scaled_mul(x, x), idm_scaled_mul(y, y)));
}

// A rectangle, with half a disc on each end if it is a capsule's.
static void block_mass(struct block block, struct mass_properties *properties) {
    idem_vec2 half = {block.half.x + block.radius, block.half.y};
    scaled rectangle = scaled_product(2 * half.x, 2 * half.y);
    scaled radius_squared = scaled_product(block.radius, block.radius);
    scaled disc = scaled_times(radius_squared, IDEM_FX_PI);

    scaled of_rectangle = idm_scaled_mul(rectangle, divided(from_products(vec2_dot_wide(half, half)), 3));
    scaled of_disc =
        idm_scaled_mul(disc, idm_scaled_add(divided(radius_squared, 2), scaled_product(half.y, half.y)));
    // Each half's centroid lies 4r / 3π beyond its end of the rectangle.
    scaled of_offset =
        divided(idm_scaled_mul(radius_squared, scaled_product(2 * block.radius, 4 * half.y)), 3);

    scaled area = idm_scaled_add(rectangle, disc);
    *properties = (struct mass_properties){.volume = area,
                                           .inner_radius = fx_min(block.half.x, block.half.y) + block.radius};
    properties->inertia[2][2] =
        idm_scaled_div(idm_scaled_add(of_rectangle, idm_scaled_add(of_disc, of_offset)), area);
}

void idm_mass2(const struct geometry *geometry, struct mass_properties *properties) {
    if (geometry->kind == IDEM_HULL) {
        *properties = hull2_of(geometry)->mass;
    } else {
        block_mass(block_of(geometry), properties);
    }
}
