// Decides which of a 3D field's vertices bear on something, and gathers touches into manifolds.
#include "terrain/field_patches.h"

#include "core/scramble.h"

#define FACING FX_RATIO(3, 10)             // the least cosine between a vertex's gradient and what it bears
#define SAME_FACE (FX_ONE - FX_ONE / 2048) // the cosine of 1/32 radian

void idm_patches_begin(struct field_patches *patches, struct manifold_set *set) {
    patches->set = set;
    patches->pools.count = 0;
    patches->least = IDEM_FX_MAX;
    patches->plane_count = 0;
    patches->spare_count = 0;
}

void idm_patches_add(struct field_patches *patches, const struct field_touch *touch) {
    patches->least = fx_min(patches->least, touch->point.separation);
    idm_pools_add(&patches->pools, &(struct manifold){touch->normal, touch->feature, 0, 1, {touch->point}},
                  patches->set);
}

int idm_cell_vertices(const struct sdf *field, const struct field_cell *cell,
                      struct field_vertex vertices[3]) {
    int count = 0;
    for (int axis = 0; axis < 3; axis++) {
        if ((cell->corners[0] < 0) != (cell->corners[1 << axis] < 0)) {
            vertices[count++] =
                (struct field_vertex){idm_field_crossing(field, cell, 0, 1 << axis), cell, axis};
        }
    }
    return count;
}

// The cell's own gradient, unless the cell is in the ring.
static idem_vec3 rough_normal(const struct sdf *field, const struct field_vertex *vertex) {
    const struct field_cell *cell = vertex->cell;
    for (int i = 0; i < 3; i++) {
        int axis = (vertex->axis + i) % 3;
        if (cell->at[axis] < 0 || cell->at[axis] + 1 >= field->tree.size[axis]) {
            return i == 0 ? vec3_on_axis(axis, cell->at[axis] < 0 ? -FX_ONE : FX_ONE)
                          : idm_field_probe(field, vertex->point).normal;
        }
    }
    idem_vec3 low = field_sample_point(field, cell->at[0], cell->at[1], cell->at[2]);
    idem_fx along = field_to_cells(field, vec3_at(vec3_sub(vertex->point, low), vertex->axis));
    return idem_vec3_normalize(idm_cell_gradient(cell, vec3_on_axis(vertex->axis, fx_min(along, FX_ONE))));
}

// It looks a little way uphill, square to the direction.
enum vertex_role idm_point_role(const struct sdf *field, idem_vec3 point, idem_vec3 normal,
                                idem_vec3 direction) {
    idem_fx facing = vec3_dot(normal, direction);
    if (facing < FACING) {
        return VERTEX_AVERTED;
    }
    idem_vec3 uphill = vec3_sub(vec3_scale(direction, facing), normal);
    if (vec3_largest(uphill) <= FX_ONE / 1024) {
        return VERTEX_BEARS;
    }
    idem_vec3 beside = vec3_advance(point, idem_vec3_normalize(uphill), field->cell_size / 2 * 3);
    return idm_field_level(field, beside) >= -field->cell_size / 512 ? VERTEX_BEARS : VERTEX_SPARE;
}

enum vertex_role idm_vertex_role(const struct sdf *field, const struct field_vertex *vertex,
                                 idem_vec3 direction) {
    idem_vec3 normal = rough_normal(field, vertex);
    idem_fx facing = vec3_dot(normal, direction);
    if (facing < FACING && facing > -FACING) {
        // On a sharp brink the cell's gradient may be that of the wall below, so the space above is asked
        // too.
        normal = idm_field_probe(field, vec3_advance(vertex->point, direction, field->cell_size / 2)).normal;
    }
    return idm_point_role(field, vertex->point, normal, direction);
}

struct field_touch idm_vertex_touch(const struct sdf *field, const struct field_vertex *vertex,
                                    idem_vec3 direction, idem_fx separation) {
    uint64_t feature = field_cell_feature(field, vertex->cell->at);
    uint32_t id = (uint32_t)scramble(feature, (uint64_t)vertex->axis);
    return (struct field_touch){direction, {vertex->point, separation, id}, feature};
}

static const struct field_touch *bearing_face(const struct field_patches *patches,
                                              const struct field_touch *touch) {
    for (int i = 0; i < patches->plane_count; i++) {
        if (vec3_dot(patches->planes[i].normal, touch->normal) > SAME_FACE) {
            return &patches->planes[i];
        }
    }
    return NULL;
}

static void add_bearing(struct field_patches *patches, const struct field_touch *touch,
                        bool is_on_flat_face) {
    if (is_on_flat_face && patches->plane_count < MAX_BEARING_PLANES && !bearing_face(patches, touch)) {
        patches->planes[patches->plane_count++] = *touch;
    }
    idm_patches_add(patches, touch);
}

void idm_patches_add_vertex(struct field_patches *patches, const struct field_touch *touch,
                            enum vertex_role role, bool is_on_flat_face) {
    if (role == VERTEX_BEARS) {
        add_bearing(patches, touch, is_on_flat_face);
    } else if (role == VERTEX_SPARE) {
        int at = patches->spare_count;
        patches->spare_count += at < MAX_SPARES;
        for (; at > 0 && touch->point.separation < patches->spares[at - 1].point.separation; at--) {
            if (at < MAX_SPARES) {
                patches->spares[at] = patches->spares[at - 1];
            }
        }
        if (at < MAX_SPARES) {
            patches->spares[at] = *touch;
        }
    }
}

void idm_patches_end(struct field_patches *patches) {
    for (int i = 0; i < patches->spare_count; i++) {
        struct field_touch *spare = &patches->spares[i];
        const struct field_touch *face = bearing_face(patches, spare);
        spare->normal = face ? face->normal : spare->normal;
        if (face || fx_max(spare->point.separation, 0) + patches->set->slop < patches->least) {
            add_bearing(patches, spare, true);
        } else if (spare->point.separation < fx_min(patches->least, 0)) {
            // It is let in a little, and so is known before it bears. Otherwise it would come and go.
            spare->point.separation += patches->set->slop / 4;
            idm_patches_add(patches, spare);
        }
    }
    idm_pools_empty(&patches->pools, patches->set);
}
