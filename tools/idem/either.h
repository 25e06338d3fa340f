// The library's 2D and 3D definitions in one form, so that scenes and traces are written once for both.
//
// That form is the 3D one, with an angle beside it. In 2D, vectors have z = 0 and a spin is along z.
#ifndef IDEM_TOOL_EITHER_H
#define IDEM_TOOL_EITHER_H

#include "idem.h"

typedef struct either_pose {
    idem_vec3 position;
    idem_fx angle;
    idem_quat rotation;
} either_pose;

typedef struct either_body {
    idem_body3_def def;
    idem_fx angle;
} either_body;

typedef struct either_shape {
    idem_shape3_def def;
    idem_fx angle;
} either_shape;

extern const char *const body_type_names[3]; // by idem_body_type

static inline bool is_flat(const idem_world *world) {
    return idem_world_dimensions(world) == 2;
}

static inline idem_vec2 xy(idem_vec3 v) {
    return (idem_vec2){v.x, v.y};
}

static inline idem_pose2 pose2_of(either_pose pose) {
    return (idem_pose2){xy(pose.position), pose.angle};
}

static inline idem_pose3 pose3_of(either_pose pose) {
    return (idem_pose3){pose.position, pose.rotation};
}

// Of a grid, as hits and contacts give it.
static inline idem_cell cell_of_index(const idem_asset *grid, uint64_t index) {
    uint64_t columns = (uint64_t)idem_grid_extent(grid).x, rows = (uint64_t)idem_grid_extent(grid).y;
    return (idem_cell){(int32_t)(index % columns), (int32_t)(index / columns % rows),
                       (int32_t)(index / columns / rows)};
}

idem_body either_body_create(idem_world *world, const either_body *body);
idem_shape either_shape_create(idem_world *world, idem_body body, const either_shape *shape);

// The handle must exist.
either_body either_body_read(const idem_world *world, idem_body handle);
either_shape either_shape_read(const idem_world *world, idem_shape handle);
either_pose pose_of_body(const idem_world *world, idem_body handle);

idem_world_def settings_of(const idem_world *world);

// The caller frees these lists.
idem_body *bodies_of(const idem_world *world, size_t *count);
idem_shape *shapes_of(const idem_world *world, idem_body body, size_t *count);

// In 2D the radius of gyration is gyration.z.
idem_mass3 either_mass_read(const idem_world *world, idem_body body);
idem_status either_mass_set(idem_world *world, idem_body body, const idem_mass3 *mass);

#endif
