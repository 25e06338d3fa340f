// Debug drawing: the world as lines and points, handed to the caller.
#ifndef IDEM_DRAW_H
#define IDEM_DRAW_H

#include "types.h"

IDEM_BEGIN_C

// What a line or a point stands for, so that the caller can colour it.
typedef enum idem_draw_role {
    IDEM_DRAW_STATIC = 0,
    IDEM_DRAW_KINEMATIC = 1,
    IDEM_DRAW_AWAKE = 2,
    IDEM_DRAW_ASLEEP = 3,
    IDEM_DRAW_SENSOR = 4,
    IDEM_DRAW_BOUNDS = 5,
    IDEM_DRAW_CONTACT = 6,
    IDEM_DRAW_CENTRE = 7,
    IDEM_DRAW_JOINT = 8,
    IDEM_DRAW_ROD = 9, // these two have the null body
    IDEM_DRAW_PARTICLE = 10
} idem_draw_role;

// Either callback may be null. They must not change the world.
typedef struct idem_draw_def {
    uint32_t size;
    bool shapes;   // outlines, rods and particles (true)
    bool bounds;   // the boxes by which shapes are found (false)
    bool contacts; // points and normals (false)
    bool centres;  // of mass (false)
    bool joints;   // their anchors and axes (true)
    void (*line)(void *context, idem_vec3 from, idem_vec3 to, idem_draw_role role, idem_body body);
    void (*point)(void *context, idem_vec3 point, idem_draw_role role, idem_body body);
    void *context;
    uint64_t mask; // the layers to draw (all)
} idem_draw_def;

IDEM_API void idem_draw_def_init(idem_draw_def *def, size_t size);

static inline idem_draw_def idem_draw_def_default(void) {
    idem_draw_def def;
    idem_draw_def_init(&def, sizeof def);
    return def;
}

IDEM_API idem_status idem_world_draw(const idem_world *world, const idem_draw_def *def, idem_error *error);

IDEM_END_C
#endif
