// Volumes, centroids and inertias of solids.
#include "collision3d/solids.h"
#include "collision3d/space.h"

// value × over / under
static scaled share(scaled value, int over, int under) {
    return idm_scaled_div(scaled_times(value, FX_INT(over)), idm_scaled_from_fx(FX_INT(under)));
}

// Sets the diagonal of the inertia from the mean squares of the three coordinates.
static void set_moments(struct mass_properties *properties, scaled xx, scaled yy, scaled zz) {
    properties->inertia[0][0] = idm_scaled_add(yy, zz);
    properties->inertia[1][1] = idm_scaled_add(xx, zz);
    properties->inertia[2][2] = idm_scaled_add(xx, yy);
}

static void box_mass(idem_vec3 half, struct mass_properties *properties) {
    properties->volume = scaled_times(scaled_product(2 * half.x, 2 * half.y), 2 * half.z);
    properties->inner_radius = fx_min(fx_min(half.x, half.y), half.z);
    set_moments(properties, share(scaled_product(half.x, half.x), 1, 3),
                share(scaled_product(half.y, half.y), 1, 3), share(scaled_product(half.z, half.z), 1, 3));
}

static void cylinder_mass(idem_fx r, idem_fx h, struct mass_properties *properties) {
    scaled rr = scaled_product(r, r);
    properties->volume = scaled_times(scaled_times(rr, IDEM_FX_PI), 2 * h);
    properties->inner_radius = fx_min(r, h);
    set_moments(properties, share(rr, 1, 4), share(scaled_product(h, h), 1, 3), share(rr, 1, 4));
}

// The straight part and the two caps weigh as 3h to 2r. A ball has no straight part.
static void capsule_mass(idem_fx r, idem_fx h, struct mass_properties *properties) {
    scaled rr = scaled_product(r, r), hh = scaled_product(h, h), total = idm_scaled_from_fx(3 * h + 2 * r);
    scaled caps_yy = idm_scaled_add(idm_scaled_add(hh, share(scaled_product(h, r), 3, 4)), share(rr, 1, 5));
    scaled yy = idm_scaled_div(idm_scaled_add(scaled_times(hh, h), scaled_times(caps_yy, 2 * r)), total);
    scaled xx = idm_scaled_div(share(scaled_times(rr, 15 * h + 8 * r), 1, 20), total);
    properties->volume = share(idm_scaled_mul(scaled_times(rr, IDEM_FX_PI), total), 2, 3);
    properties->inner_radius = r;
    set_moments(properties, xx, yy, xx);
}

// Sums over the tetrahedra between an apex and the surface, each weighed by six times its volume.
struct moments {
    scaled weight;
    scaled first[3];     // 4 × the mean of each coordinate
    scaled second[3][3]; // 20 × the mean of each product, in the lower triangle
};

// The corners are relative to the apex.
static void add_tetrahedron(struct moments *sums, idem_vec3 a, idem_vec3 b, idem_vec3 c) {
    struct wide_vec3 area = area_vector(a, b, c);
    scaled weight = {0, 0};
    idem_vec3 along[3]; // one coordinate of all three corners
    idem_fx total[3];
    for (int i = 0; i < 3; i++) {
        weight = idm_scaled_add(weight, scaled_times(idm_scaled_from_wide(area.at[i], -64), vec3_at(a, i)));
        along[i] = (idem_vec3){vec3_at(a, i), vec3_at(b, i), vec3_at(c, i)};
        total[i] = along[i].x + along[i].y + along[i].z;
    }
    sums->weight = idm_scaled_add(sums->weight, weight);
    for (int i = 0; i < 3; i++) {
        sums->first[i] = idm_scaled_add(sums->first[i], scaled_times(weight, total[i]));
        for (int k = 0; k <= i; k++) {
            wide products = wide_add(vec3_dot_wide(along[i], along[k]), wide_mul(total[i], total[k]));
            sums->second[i][k] = idm_scaled_add(sums->second[i][k],
                                                idm_scaled_mul(weight, idm_scaled_from_wide(products, -64)));
        }
    }
}

static struct moments moments_about(const struct hull *hull, idem_vec3 apex) {
    struct moments sums = {0};
    for (int i = 0; i < hull->face_count; i++) {
        const uint8_t *corners = hull->corners + hull->faces[i].first;
        for (int k = 2; k < hull->faces[i].count; k++) {
            add_tetrahedron(&sums, vec3_sub(hull->vertices[corners[0]], apex),
                            vec3_sub(hull->vertices[corners[k - 1]], apex),
                            vec3_sub(hull->vertices[corners[k]], apex));
        }
    }
    return sums;
}

void idm_hull_mass(const struct hull *hull, struct mass_properties *properties) {
    struct moments sums = moments_about(hull, hull->vertices[0]);
    scaled mean[3], spread[3][3];
    for (int i = 0; i < 3; i++) {
        mean[i] = share(idm_scaled_div(sums.first[i], sums.weight), 1, 4);
        for (int k = 0; k <= i; k++) {
            scaled product = share(idm_scaled_div(sums.second[i][k], sums.weight), 1, 20);
            spread[i][k] = idm_scaled_sub(product, idm_scaled_mul(mean[i], mean[k]));
            properties->inertia[i][k] = properties->inertia[k][i] = scaled_times(spread[i][k], -FX_ONE);
        }
    }
    set_moments(properties, spread[0][0], spread[1][1], spread[2][2]);
    properties->volume = share(sums.weight, 1, 6);
    idem_vec3 offset = {idm_scaled_to_fx(mean[0]), idm_scaled_to_fx(mean[1]), idm_scaled_to_fx(mean[2])};
    properties->centroid = vec3_add(hull->vertices[0], offset);
    properties->inner_radius = IDEM_FX_MAX;
    for (int i = 0; i < hull->face_count; i++) {
        idem_fx depth = hull->faces[i].offset - vec3_dot(hull->faces[i].normal, properties->centroid);
        properties->inner_radius = fx_min(properties->inner_radius, depth);
    }
}

void idm_mass3(const struct geometry *geometry, struct mass_properties *properties) {
    *properties = (struct mass_properties){0};
    switch (geometry->kind) {
    case IDEM_HULL:
        *properties = ((const struct hull_asset *)geometry->asset->derived)->mass;
        break;
    case IDEM_BOX:
        box_mass(geometry->half_extents, properties);
        break;
    case IDEM_CYLINDER:
        cylinder_mass(geometry->radius, geometry->half_length, properties);
        break;
    default:
        CHECK(geometry->kind == IDEM_BALL || geometry->kind == IDEM_CAPSULE);
        capsule_mass(geometry->radius, geometry->half_length, properties);
    }
}
