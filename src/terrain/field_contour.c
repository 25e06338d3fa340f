// A fixed 2D field against convex shapes: its zero contour, as segments that know their neighbours.
#include "collision2d/measure.h"
#include "collision2d/segment.h"
#include "terrain/field_surface.h"

#define MAX_EMPTY_SEGMENTS 4 // in a row, as the contour turns round a corner of the lattice

// The contour's way through one cell.
struct stride {
    struct field_cell cell;
    int in, out; // sides
};

static void step(const struct sdf *field, struct stride *stride, bool forwards) {
    int side = forwards ? stride->out : stride->in;
    stride->cell.at[(side + 1) % 2] += side == 1 || side == 2 ? 1 : -1;
    idm_field_read_cell(field, &stride->cell);
    int shared = (side + 2) % 4;
    stride->in = shared;
    for (int i = 0; i < 4 && !forwards; i++) {
        stride->in = field_cell_exit(&stride->cell, i) == shared ? i : stride->in;
    }
    stride->out = field_cell_exit(&stride->cell, stride->in);
}

// The next point of the contour that is unlike an end of the stride, or `otherwise` for a mere speck.
static idem_vec2 ghost_of(const struct sdf *field, struct stride stride, bool forwards, idem_vec2 end,
                          idem_vec2 otherwise) {
    for (int i = 0; i <= MAX_EMPTY_SEGMENTS; i++) {
        step(field, &stride, forwards);
        idem_vec2 point =
            vec3_xy(field_side_crossing(field, &stride.cell, forwards ? stride.out : stride.in));
        if (!vec2_equal(point, end)) {
            return point;
        }
    }
    return otherwise;
}

struct contour_meeting {
    const struct sdf *field;
    struct polygon polygon;
    struct manifold_set *set;
};

static void meet_cell(void *context, const struct field_cell *cell) {
    const struct contour_meeting *meeting = context;
    const struct sdf *field = meeting->field;
    uint64_t next_feature = field_cell_feature(field, cell->at);
    for (int side = 0; side < 4; side++) {
        int way_out = field_cell_exit(cell, side);
        if (way_out < 0) {
            continue;
        }
        uint64_t feature = next_feature++;
        idem_vec2 from = vec3_xy(field_side_crossing(field, cell, side));
        idem_vec2 to = vec3_xy(field_side_crossing(field, cell, way_out));
        if (vec2_equal(from, to) || polygon_gap(&meeting->polygon, from, left_normal(from, to)) >
                                        meeting->polygon.radius + meeting->set->margin) {
            continue;
        }
        struct stride stride = {*cell, side, way_out};
        struct segment segment = idm_segment(ghost_of(field, stride, false, from, to), from, to,
                                             ghost_of(field, stride, true, to, from), feature);
        idm_collide_segment(&segment, &meeting->polygon, meeting->set);
    }
}

void idm_field2_collide(const struct geometry *terrain, const struct geometry *convex,
                        const struct pose *pose, struct manifold_set *set) {
    const struct sdf *field = field_of(terrain->asset);
    struct place place = place_of(pose);
    if (vec2_largest(place.position) > FAR_APART) {
        return;
    }
    if (convex->kind == IDEM_BALL) {
        idm_field_collide_ball(field, pose->position, convex->radius, 0, set);
        return;
    }
    struct polygon_room room;
    struct contour_meeting meeting = {field, idm_polygon(convex, &place, &room), set};
    const struct polygon *polygon = &meeting.polygon;
    struct bounds bounds =
        idm_points2_bounds(polygon->corners, polygon->count, polygon->radius + set->margin);
    field_visit_cells(field, idm_field_cells_in(field, bounds), meet_cell, &meeting);
}
