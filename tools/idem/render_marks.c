// The lines and points that idem_world_draw gives beyond shapes.
#include "render.h"

static void stencil_mark(canvas *sheet, const sight *seen, const camera *lens, const mark *line) {
    point from = into_frame(&lens->axes, line->from), run = minus(into_frame(&lens->axes, line->to), from);
    region ahead = {{-INFINITY, -INFINITY, -INFINITY}, {INFINITY, INFINITY, -seen->metre / 1000}};
    double range[2] = {0, 1};
    if (!lens->flat && !clip_to_region(ahead, from, run, range))
        return;
    bool is_fine = line->role == IDEM_DRAW_BOUNDS || line->role == IDEM_DRAW_SENSOR;
    double radius = line->is_point ? 2.4 : is_fine ? 0.5 : 0.9;
    stencil_line(sheet, camera_project(lens, along(from, run, range[0])),
                 camera_project(lens, along(from, run, range[1])), radius * fmax(lens->width / 960.0, 0.75));
}

void render_marks(canvas *sheet, const sight *seen, const camera *lens) {
    const mark *marks = (const void *)seen->marks.bytes;
    size_t count = seen->marks.size / sizeof *marks;
    for (size_t i = 0; i < count; i++) {
        stencil_mark(sheet, seen, lens, &marks[i]);
        if (i + 1 == count || marks[i + 1].role != marks[i].role)
            paint(sheet, mark_colour(marks[i].role), 1);
    }
}
