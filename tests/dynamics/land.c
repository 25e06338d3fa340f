// Makes and edits terrain for the lab.
#include "dynamics/land.h"

const idem_asset *land_make_grid(const lab *t, land_grid grid) {
    idem_grid_def def = idem_grid_def_of(FIXED(grid.cell), grid.extent.x, grid.extent.y, grid.extent.z);
    def.loose = grid.loose;
    def.blocks = grid.blocks;
    def.materials = grid.materials;
    EACH (i, grid.blocks) {
        def.block_count += grid.blocks[i].size.x > 0;
        grid.blocks[i].min.z *= t->d == 3;
    }
    EACH (i, grid.materials) {
        def.material_count += grid.materials[i].density > 0;
    }
    idem_asset *made;
    idem_error error;
    cr_assert_eq((t->d == 2 ? idem_bitmask_create : idem_voxels_create)(&def, NULL, &made, &error), IDEM_OK,
                 "%s", error.message);
    return made;
}

static const idem_asset *make_field(const lab *t, idem_field_node solid, double cell, vec min, vec max,
                                    bool loose) {
    idem_field_def def = idem_field_def_of(t->d, FIXED(cell));
    def.min = fixed3(V(min.x, min.y, t->d == 3 ? min.z : 0));
    def.max = fixed3(V(max.x, max.y, t->d == 3 ? max.z : 0));
    def.loose = loose;
    idem_asset *made;
    idem_error error;
    cr_assert_eq(idem_field_create(&def, &solid, NULL, &made, &error), IDEM_OK, "%s", error.message);
    return made;
}

const idem_asset *land_plain_field(const lab *t) {
    idem_field_node ground = {.kind = IDEM_FIELD_HALF_SPACE, .position.y = FIXED(3), .normal.y = FIXED(1)};
    return make_field(t, ground, 0.25, V(0, 0, 0), V(40, 8, 8), false);
}

const idem_asset *land_loose_field(const lab *t, lab_shape solid, double cell) {
    idem_field_node node = {.kind = IDEM_FIELD_PRIMITIVE, .geometry = lab_geometry(t, solid)};
    double spare = solid.radius + 2 * cell;
    vec half = vec_add(solid.half, V(spare, spare, spare));
    return make_field(t, node, cell, vec_scale(half, -1), half, true);
}

const idem_asset *land_rock(const lab *t, double radius) {
    return land_loose_field(t, BALL(radius), radius / 8);
}

idem_status land_try_brush(lab *t, idem_body ground, lab_shape brush, vec at, int material,
                           idem_edit_result *result) {
    idem_shape shape = lab_shape_of(t, ground);
    idem_geometry form = lab_geometry(t, brush);
    if (t->d == 2) {
        idem_pose2 pose = fixed_pose2(at, brush.turn);
        return material ? idem_terrain2_fill(t->world, shape, &form, pose, material, result)
                        : idem_terrain2_carve(t->world, shape, &form, pose, result);
    }
    idem_pose3 pose = fixed_pose3(at, brush.turn);
    return material ? idem_terrain3_fill(t->world, shape, &form, pose, material, result)
                    : idem_terrain3_carve(t->world, shape, &form, pose, result);
}

uint64_t land_brush(lab *t, idem_body ground, lab_shape brush, vec at, int material) {
    idem_edit_result result;
    cr_assert_eq(land_try_brush(t, ground, brush, at, material, &result), IDEM_OK, "%s",
                 idem_world_error(t->world)->message);
    return result.cells;
}

size_t land_detach(lab *t, idem_body ground, idem_body *pieces, size_t capacity) {
    size_t count;
    cr_assert_eq(idem_terrain_detach(t->world, lab_shape_of(t, ground), NULL, pieces, capacity, &count),
                 IDEM_OK, "%s", idem_world_error(t->world)->message);
    return count;
}

uint64_t land_solid_cells(const lab *t, idem_body ground) {
    return idem_grid_solid_cells(idem_shape_terrain(t->world, lab_shape_of(t, ground)));
}
