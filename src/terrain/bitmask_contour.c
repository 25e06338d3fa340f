// The geometry of bitmasks: the marching-squares contour of their cells' centres.
//
// Its vertices are the middles of open sides. Each of its segments crosses one square of four centres.
#include "collision2d/measure.h"
#include "collision2d/segment.h"
#include "terrain/grid_geometry.h"
#include "terrain/march.h"

#define HALF_ROOT_2 INT64_C(3037000500)

// In quarters of a cell, which is exact.
struct quarters {
    int32_t x, y;
};

static struct quarters middle_of(const struct cell_side *side) {
    int32_t at[2] = {4 * side->cell[0] + 2, 4 * side->cell[1] + 2};
    at[side->face / 2] += 2 * face_sign(side->face);
    return (struct quarters){at[0], at[1]};
}

static idem_vec2 position_of(const struct grid *grid, struct quarters at) {
    return (idem_vec2){at.x * grid->cell_size / 4, at.y * grid->cell_size / 4};
}

static int sign_of(int32_t value) {
    return (value > 0) - (value < 0);
}

static idem_vec2 normal_between(struct quarters from, struct quarters to) {
    idem_fx length = from.x != to.x && from.y != to.y ? HALF_ROOT_2 : FX_ONE;
    return (idem_vec2){sign_of(from.y - to.y) * length, sign_of(to.x - from.x) * length};
}

// The face towards which the contour runs on from the middle of a face.
static int onward_face(int face) {
    static const int onward[4] = {3, 2, 0, 1};
    return onward[face];
}

// The next open side along the contour, or the one before. It turns round its own cell wherever it can, which
// keeps diagonal neighbours apart.
static struct cell_side follow(const struct window *window, struct cell_side side, bool forwards) {
    int towards = onward_face(side.face) ^ !forwards;
    struct cell_side ahead = side_moved(side, towards);
    if (!window_has(window, ahead)) {
        side.face = towards;
        return side;
    }
    struct cell_side across = side_moved(ahead, side.face);
    across.face = towards ^ 1;
    return window_has(window, across) ? across : ahead;
}

struct side_facet idm_contour_facet(const struct window *window, const struct cell_side *side, int half) {
    struct cell_side neighbour = follow(window, *side, half == 1);
    struct quarters own = middle_of(side);
    struct quarters other = middle_of(&neighbour);
    struct quarters between = {(own.x + other.x) / 2, (own.y + other.y) / 2};
    struct quarters from = half == 1 ? own : between;
    struct quarters to = half == 1 ? between : own;
    return (struct side_facet){
        {vec3_from2(position_of(window->grid, from)), vec3_from2(position_of(window->grid, to))},
        vec3_from2(normal_between(from, to))};
}

int idm_contour_half(const struct grid *grid, const struct cell_side *side, idem_vec3 point) {
    int onward = onward_face(side->face);
    idem_vec3 offset = vec3_sub(point, vec3_from2(position_of(grid, middle_of(side))));
    return face_sign(onward) * vec3_at(offset, onward / 2) > 0;
}

// ---- Points and rays ----

// Square (x, y) has the centre of that cell at its top right.
static idem_fx square_offset(const struct grid *grid) {
    return grid->cell_size - grid->cell_size / 2;
}

// The sides of a square's corners that look at the next corner, counter-clockwise from the bottom left.
static struct cell_side square_corner(const int32_t square[2], int corner) {
    static const struct cell_side corners[4] = {
        {{-1, -1, 0}, 1}, {{0, -1, 0}, 3}, {{0, 0, 0}, 0}, {{-1, 0, 0}, 2}};
    struct cell_side side = corners[corner & 3];
    side.cell[0] += square[0];
    side.cell[1] += square[1];
    return side;
}

// A bit for each solid corner, and the same again above them. `chunk` holds the top right one.
static uint32_t square_corners(const struct grid *grid, struct chunk_block chunk, const int32_t square[2]) {
    int32_t x = square[0], y = square[1];
    int32_t within = chunk_side(2) - 1;
    uint64_t rows[2];
    if ((x & within) != 0 && (y & within) != 0) {
        rows[0] = chunk_row(2, chunk, y - 1, 0) >> ((x & within) - 1);
        rows[1] = chunk_row(2, chunk, y, 0) >> ((x & within) - 1);
    } else {
        idm_chunks_rows(&grid->tree, &(struct cell_box){{x - 1, y - 1, 0}, {x + 1, y + 1, 1}}, rows);
    }
    return (uint32_t)((rows[0] & 3) | (rows[1] & 2) << 1 | (rows[1] & 1) << 3) * 0x11;
}

struct square_segment {
    struct cell_side start, end;
    idem_vec2 from, to;
};

// Returns how many there are. Each cuts off a run of solid corners.
static int square_segments(const struct grid *grid, const int32_t square[2], uint32_t solid,
                           struct square_segment segments[2]) {
    int count = 0;
    for (uint32_t starts = ~solid & solid >> 1 & 15; starts != 0; starts &= starts - 1) {
        uint32_t empty = lowest_bit(starts);
        struct square_segment *segment = &segments[count++];
        struct cell_side outside = square_corner(square, (int)empty);
        segment->start = side_moved(outside, outside.face);
        segment->start.face ^= 1;
        segment->end = square_corner(square, (int)(empty + lowest_bit(~(solid >> (empty + 1)))));
        segment->from = position_of(grid, middle_of(&segment->start));
        segment->to = position_of(grid, middle_of(&segment->end));
    }
    return count;
}

// Positive on the open side.
static wide height_over(const struct square_segment *segment, idem_vec2 point) {
    return vec2_cross_wide(vec2_sub(segment->to, segment->from), vec2_sub(point, segment->from));
}

static bool contains(const struct geometry *terrain, idem_vec3 point) {
    const struct grid *grid = grid_of(terrain->asset);
    idem_vec3 high = idm_grid_extent(terrain).high;
    if (point.x < 0 || point.y < 0 || point.x > high.x || point.y > high.y) {
        return false;
    }
    int32_t square[2] = {(int32_t)((point.x + square_offset(grid)) / grid->cell_size),
                         (int32_t)((point.y + square_offset(grid)) / grid->cell_size)};
    uint32_t solid = square_corners(grid, chunks_find(&grid->tree, square[0], square[1], 0, NULL), square);
    struct square_segment segments[2];
    for (int i = square_segments(grid, square, solid, segments); i-- > 0;) {
        if (wide_sign(height_over(&segments[i], vec3_xy(point))) <= 0) {
            return true;
        }
    }
    return solid == 0xFF;
}

static bool hit_segment(const struct grid *grid, const struct square_segment *segment, idem_vec2 origin,
                        idem_vec2 way, struct ray_hit *hit) {
    idem_vec2 along = vec2_sub(segment->to, segment->from);
    wide fall = vec2_cross_wide(way, along);
    wide height = height_over(segment, origin);
    wide progress = vec2_cross_wide(way, vec2_sub(origin, segment->from));
    if (wide_sign(fall) <= 0 || wide_sign(height) < 0 || wide_less(fall, height) || wide_sign(progress) < 0 ||
        wide_less(fall, progress)) {
        return false;
    }
    int64_t share = idm_wide_ratio(progress, fall, SHARE_BITS);
    bool is_first_half = share < WHOLE_SHARE / 2;
    *hit = (struct ray_hit){
        idm_wide_ratio(height, fall, 32), vec3_from2(vec2_add(segment->from, vec2_share(along, share))),
        vec3_from2(normal_between(middle_of(&segment->start), middle_of(&segment->end))),
        side_feature(grid, is_first_half ? &segment->start : &segment->end, is_first_half)};
    return true;
}

static bool ray(const struct geometry *terrain, idem_vec3 origin, idem_vec3 translation,
                struct ray_hit *hit) {
    const struct grid *grid = grid_of(terrain->asset);
    struct march march;
    for (bool goes_on = idm_march_begin(&march, grid, 1, square_offset(grid), origin, translation);
         goes_on;) {
        int level;
        struct chunk_block block = chunks_find(&grid->tree, march.cell[0], march.cell[1], 0, &level);
        if (!block.asset) {
            // The squares on a block's low sides have corners in other blocks.
            struct cell_box squares = block_around(2, level, march.cell);
            if (march.cell[0] >= ++squares.low[0] && march.cell[1] >= ++squares.low[1]) {
                goes_on = idm_march_leave(&march, &squares);
                continue;
            }
        }
        struct square_segment segments[2];
        for (int i = square_segments(grid, march.cell, square_corners(grid, block, march.cell), segments);
             i-- > 0;) {
            if (hit_segment(grid, &segments[i], vec3_xy(origin), vec3_xy(translation), hit)) {
                return true;
            }
        }
        goes_on = idm_march_leave(&march, NULL);
    }
    return false;
}

// ---- Contacts ----

struct contour_meeting {
    struct polygon polygon;
    struct manifold_set *set;
};

static bool is_in_window(const struct window *window, const struct cell_side *side) {
    const struct cell_box *box = &window->box;
    return side->cell[0] >= box->low[0] && side->cell[0] < box->high[0] && side->cell[1] >= box->low[1] &&
           side->cell[1] < box->high[1];
}

static bool are_in_line(struct quarters a, struct quarters b, struct quarters c) {
    return (b.x - a.x) * (c.y - b.y) == (b.y - a.y) * (c.x - b.x);
}

// The same for every run along one line, so that points keep their ids as a body slides.
static uint64_t line_key(struct quarters from, struct quarters to) {
    int x = sign_of(to.x - from.x), y = sign_of(to.y - from.y);
    return (uint32_t)((x * from.y - y * from.x) * 9 + 3 * x + y);
}

// A straight run of the contour is met as one segment, from its first side in the window.
static void meet_run(void *context, const struct window *window, const struct cell_side *side) {
    const struct contour_meeting *meeting = context;
    const struct grid *grid = window->grid;
    struct cell_side previous = follow(window, *side, false);
    struct cell_side end = follow(window, *side, true);
    struct quarters before = middle_of(&previous), from = middle_of(side), to = middle_of(&end);
    if (is_in_window(window, &previous) && are_in_line(before, from, to)) {
        return;
    }
    struct cell_side next = follow(window, end, true);
    while (is_in_window(window, &end) && are_in_line(from, to, middle_of(&next))) {
        end = next;
        next = follow(window, end, true);
    }
    to = middle_of(&end);
    struct quarters after = middle_of(&next);
    struct segment segment = {position_of(grid, from),
                              position_of(grid, to),
                              normal_between(from, to),
                              {position_of(grid, before), normal_between(before, from)},
                              {position_of(grid, after), normal_between(to, after)},
                              line_key(from, to)};
    idm_collide_segment(&segment, &meeting->polygon, meeting->set);
}

static void meet_window(void *context, const struct window *window) {
    idm_visit_window_sides(window, meet_run, context);
}

static void collide(const struct geometry *terrain, const struct geometry *convex,
                    const struct pose *convex_in_terrain, struct manifold_set *set) {
    const struct grid *grid = grid_of(terrain->asset);
    struct place place = place_of(convex_in_terrain);
    if (vec2_largest(place.position) > FAR_APART) {
        return;
    }
    struct polygon_room room;
    struct contour_meeting meeting = {idm_polygon(convex, &place, &room), set};
    // A segment runs on for half a cell beyond the cell that it starts at.
    idem_fx reach = meeting.polygon.radius + set->margin + grid->cell_size / 4 + 1;
    struct bounds bounds = idm_points2_bounds(meeting.polygon.corners, meeting.polygon.count, reach);
    idm_visit_windows(grid, &bounds, meet_window, &meeting);
    idm_grid_label_contacts(grid, set);
}

const struct terrain_functions idm_bitmask_terrain = {SHARED_GRID_FUNCTIONS, .contains = contains, .ray = ray,
                                                      .collide = collide};
