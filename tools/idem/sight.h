// What there is to see in a world at one tick: its shapes and their colours, and the library's other marks.
#ifndef IDEM_TOOL_SIGHT_H
#define IDEM_TOOL_SIGHT_H

#include "buffer.h"
#include "drawing.h"
#include "idem.h"

// A shape, as it is drawn.
typedef struct figure {
    idem_geometry geometry; // of kind 0 where no shape is to be seen
    frame place;
    idem_draw_role role;
    colour tint;
} figure;

// A line of idem_world_draw that is not the outline of a solid shape, or a point.
typedef struct mark {
    point from, to;
    idem_draw_role role;
    bool is_point;
} mark;

typedef struct sight {
    idem_world *world; // a fork of its own
    double metre;
    figure *figures; // by the shape's index
    size_t figure_count;
    buffer marks;
    buffer boxes;   // a region for each body in the setting, and one for the marks
    region whole;   // holds everything
    region setting; // the same, without what has fallen off the map
    region subject; // of that, what moves and all terrain
} sight;

// `extras` asks for bounds, contacts or centres. Free the sight whether or not this succeeds.
bool sight_take(sight *seen, const idem_world *world, idem_draw_def extras, idem_error *error);
void sight_free(sight *seen);

// ---- Colours (palette.c)

colour body_colour(idem_body body, idem_draw_role role);
colour mark_colour(idem_draw_role role);
colour sky_colour(double height); // 0 at the horizon, 1 overhead
colour cell_colour(const idem_asset *grid, idem_cell cell, bool with_grain);

// Of ground without materials: grass where it is level, and earth where it is steep.
colour ground_colour(double upness);

#endif
