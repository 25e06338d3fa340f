// The colours of pictures.
#include "sight.h"

colour body_colour(idem_body body, idem_draw_role role) {
    static const uint32_t bright[] = {0xe8604c, 0xf2a93b, 0x3d8fd6, 0xf3d250, 0x9b6fd0, 0xe87fa8, 0x35b5a4};
    if (role == IDEM_DRAW_STATIC)
        return rgb(0x9aa3ad);
    if (role == IDEM_DRAW_KINEMATIC)
        return rgb(0x4f6d9a);
    if (role == IDEM_DRAW_SENSOR)
        return mark_colour(role);
    colour own = rgb(bright[body.index % LENGTH_OF(bright)]);
    return role == IDEM_DRAW_ASLEEP ? mixed(own, rgb(0xb8bcc4), 0.35) : own;
}

colour mark_colour(idem_draw_role role) {
    static const uint32_t later_roles[] = {0x27324a, 0x8a4b1f, 0x1668c9, 0x0f7d5c};
    switch (role) {
    case IDEM_DRAW_SENSOR:
        return rgb(0x14a3c7);
    case IDEM_DRAW_BOUNDS:
        return rgb(0xc23bd1);
    case IDEM_DRAW_CONTACT:
        return rgb(0xe0102f);
    case IDEM_DRAW_CENTRE:
        return rgb(0x101418);
    default:
        return rgb(later_roles[(unsigned)role % LENGTH_OF(later_roles)]);
    }
}

colour sky_colour(double height) {
    return mixed(rgb(0xf6f0e4), rgb(0xa6cdee), clamp(height, 0, 1));
}

// From -1 to 1.
static double grain_of(idem_cell cell) {
    uint32_t bits =
        (uint32_t)cell.x * 0x9e3779b1U + (uint32_t)cell.y * 0x85ebca77U + (uint32_t)cell.z * 0xc2b2ae3dU;
    bits = (bits ^ bits >> 15) * 0x2c1b3c6dU;
    return (double)(bits >> 29) / 3.5 - 1;
}

colour cell_colour(const idem_asset *grid, idem_cell cell, bool with_grain) {
    // Earth, grass, stone, sand, brick, bedrock, wood and snow.
    static const uint32_t materials[] = {0xa9805a, 0x74b050, 0xa5a7ab, 0xe2c88c,
                                         0xc0614a, 0x5a5d69, 0x7a5236, 0xeef3f7};
    uint8_t material = idem_grid_cell(grid, cell);
    colour plain = rgb(materials[material ? (material - 1U) % LENGTH_OF(materials) : 0]);
    return with_grain ? shaded(plain, 1 + 0.035 * grain_of(cell)) : plain;
}

colour ground_colour(double upness) {
    return mixed(rgb(0xa9805a), rgb(0x74b050), clamp((upness - 0.72) * 6, 0, 1));
}
