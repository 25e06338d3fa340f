// A MagicaVoxel file as its chunks tell it, in its own axes, where z is up.
#ifndef IDEM_TOOL_VOX_H
#define IDEM_TOOL_VOX_H

#include "cell_file.h"
#include "core/endian.h"

typedef struct vox_model {
    size_t offset;
    int32_t size[3];
    const uint8_t *voxels; // x, y, z and colour of each; all are inside `size`
    uint32_t voxel_count;
} vox_model;

// Along axis i, a point goes to sign[i] × its coordinate axis[i], plus shift[i].
typedef struct vox_transform {
    int axis[3], sign[3];
    int64_t shift[3];
} vox_transform;

#define VOX_IDENTITY ((vox_transform){{0, 1, 2}, {1, 1, 1}, {0, 0, 0}})

// A transform, group or shape of the scene graph, or a layer.
typedef struct vox_node {
    uint32_t id;
    size_t offset;
    bool hidden, is_shape;
    uint32_t layer; // or UINT32_MAX
    vox_transform transform;
    const uint8_t *children; // 32-bit ids of nodes; of a shape, that of its model
    uint32_t child_count;
} vox_node;

// It points into the file's bytes.
typedef struct vox_file {
    const char *path;
    failure *problem;
    buffer models;        // of vox_model
    buffer nodes, layers; // of vox_node
} vox_file;

bool vox_read_chunks(vox_file *file, const buffer *bytes);

#endif
