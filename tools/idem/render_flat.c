// Pictures of 2D worlds: each shape is filled and outlined, and terrain by its own contour.
#include "render.h"

#include <stdlib.h>

enum { CHAIN_DEPTH = 9 }; // pixels of shading on a chain's solid side

typedef struct tracing {
    const camera *lens;
    const figure *shape;
    buffer ends; // of the shape's edges, two points each, in pixels
} tracing;

static point pixel_of(const tracing *work, point local) {
    return camera_project(work->lens, into_frame(&work->lens->axes, from_frame(&work->shape->place, local)));
}

static point point_of_flat(idem_vec2 v) {
    return point_of(idem_vec3_from_xy(v));
}

// ---- Edges

static void add_edge(tracing *work, point from, point to) {
    point ends[2] = {pixel_of(work, from), pixel_of(work, to)};
    buffer_append(&work->ends, ends, sizeof ends);
}

static void trace_path(tracing *work, const idem_vec2 *points, size_t count, bool loop) {
    for (size_t i = 0; i + !loop < count; i++)
        add_edge(work, point_of_flat(points[i]), point_of_flat(points[(i + 1) % count]));
}

// A ball is a capsule with no straight part.
static void trace_capsule(tracing *work, double radius, double half_length) {
    int steps = (int)clamp(4 * sqrt(radius * work->lens->zoom), 6, 4096); // in each half
    point last = {radius, -half_length, 0};
    for (int i = 0; i <= 2 * steps + 1; i++) {
        double side = i <= steps ? 1 : -1, angle = HALF_TURN * (i % (steps + 1)) / steps;
        point next = {side * radius * cos(angle), side * (radius * sin(angle) + half_length), 0};
        next = i == 2 * steps + 1 ? (point){radius, -half_length, 0} : next;
        add_edge(work, last, next);
        last = next;
    }
}

static bool trace_bitmask(tracing *work, const idem_asset *grid, idem_error *error) {
    enum { MOST_SEGMENTS = 4 * IDEM_BITMASK_CHUNK_SIDE * IDEM_BITMASK_CHUNK_SIDE * 2 };
    idem_contour_segment *segments = reallocate(NULL, MOST_SEGMENTS, sizeof *segments);
    idem_cell chunks = idem_grid_chunks(grid);
    bool is_sound = true;
    for (int32_t i = 0; is_sound && i < chunks.x * chunks.y; i++) {
        size_t count = 0;
        is_sound = idem_bitmask_chunk_contour(grid, (idem_cell){i % chunks.x, i / chunks.x, 0}, segments,
                                              MOST_SEGMENTS, &count, error) == IDEM_OK;
        for (size_t k = 0; k < count && k < MOST_SEGMENTS; k++)
            add_edge(work, point_of_flat(segments[k].from), point_of_flat(segments[k].to));
    }
    free(segments);
    return is_sound;
}

static void add_facet(void *work, const idem_vec3 *corners, int count) {
    add_edge(work, point_of(corners[0]), point_of(corners[count - 1]));
}

static bool trace_field(tracing *work, const idem_asset *field, idem_error *error) {
    idem_field_info info = {0};
    bool is_sound = idem_field_read(field, &info, error) == IDEM_OK;
    for (uint32_t chunk = 0; is_sound && chunk < info.chunk_count; chunk++)
        is_sound = idem_field_chunk_surface(field, chunk, add_facet, work, error) == IDEM_OK;
    return is_sound;
}

static bool trace(tracing *work, idem_error *error) {
    const idem_geometry *form = &work->shape->geometry;
    buffer_clear(&work->ends);
    if (form->kind == IDEM_BITMASK)
        return trace_bitmask(work, form->asset, error);
    if (form->kind == IDEM_FIELD)
        return trace_field(work, form->asset, error);
    if (form->kind == IDEM_BALL || form->kind == IDEM_CAPSULE) {
        trace_capsule(work, idem_fx_to_double(form->radius), idem_fx_to_double(form->half_length));
    } else if (form->kind == IDEM_BOX) {
        idem_fx x = form->half_extents.x, y = form->half_extents.y;
        trace_path(work, (idem_vec2[]){{x, y}, {-x, y}, {-x, -y}, {x, -y}}, 4, true);
    } else {
        size_t count = 0;
        const idem_vec2 *points = idem_asset2_points(form->asset, &count);
        trace_path(work, points, count, form->kind == IDEM_HULL || idem_chain_is_loop(form->asset));
    }
    return true;
}

// ---- Filling

// The contour reaches into empty cells at inner corners, and pixels reach past it, so neighbours count too.
static colour bitmask_colour(const tracing *work, point local) {
    static const double nudges[][2] = {{0, 0},   {0, -1}, {0, 1},  {-1, 0}, {1, 0},
                                       {-1, -1}, {1, -1}, {-1, 1}, {1, 1}};
    const idem_asset *grid = work->shape->geometry.asset;
    double side = idem_fx_to_double(idem_grid_cell_size(grid)), pixel = 1 / work->lens->zoom;
    double reach = fmax(side / 2, pixel);
    idem_cell cell = {0};
    for (size_t i = 0; i < LENGTH_OF(nudges); i++) {
        cell.x = (int32_t)floor(clamp((local.x + nudges[i][0] * reach) / side, -1, IDEM_BITMASK_MAX_SIDE));
        cell.y = (int32_t)floor(clamp((local.y + nudges[i][1] * reach) / side, -1, IDEM_BITMASK_MAX_SIDE));
        if (idem_grid_cell(grid, cell))
            break;
    }
    return cell_colour(grid, cell, side > 2 * pixel);
}

// Turf where the surface is near and faces up.
static colour field_colour(const tracing *work, point local) {
    idem_fx value = 0;
    idem_vec3 gradient = {0};
    idem_field_sample(work->shape->geometry.asset, vector_of(local), &value, &gradient, NULL);
    point slope = unit(point_of(gradient));
    double upness = slope.x * work->shape->place.x.y + slope.y * work->shape->place.y.y;
    double depth = -idem_fx_to_double(value) * work->lens->zoom;
    return mixed(ground_colour(upness), ground_colour(0), clamp(depth - work->lens->width / 160.0, 0, 1));
}

static colour fill_colour(const void *context, point pixel) {
    const tracing *work = context;
    const figure *shape = work->shape;
    point local = into_frame(&shape->place, camera_unproject(work->lens, pixel));
    if (shape->geometry.kind == IDEM_BITMASK)
        return bitmask_colour(work, local);
    if (shape->geometry.kind == IDEM_FIELD && shape->role == IDEM_DRAW_STATIC)
        return field_colour(work, local);
    if (shape->geometry.kind != IDEM_BALL)
        return shape->tint;
    return mixed(shape->tint, rgb(0xffffff),
                 0.3 * clamp(local.y * work->lens->zoom + 0.5, 0, 1)); // shows its turn
}

static void stencil_solid_side(canvas *sheet, point from, point to) {
    point run = unit(minus(to, from)), right = {-run.y, run.x, 0};
    stencil_line(sheet, along(from, right, CHAIN_DEPTH / 2.0), along(to, right, CHAIN_DEPTH / 2.0),
                 CHAIN_DEPTH / 2.0);
}

static void paint_figure(canvas *sheet, const tracing *work) {
    const figure *shape = work->shape;
    const point *ends = (const void *)work->ends.bytes;
    size_t count = work->ends.size / sizeof *ends;
    bool is_chain = shape->geometry.kind == IDEM_CHAIN, is_sensor = shape->role == IDEM_DRAW_SENSOR;
    for (size_t i = 0; i < count; i += 2)
        (is_chain ? stencil_solid_side : stencil_edge)(sheet, ends[i], ends[i + 1]);
    if (!is_chain)
        stencil_close(sheet);
    paint_pattern(sheet, fill_colour, work, is_sensor ? 0.25 : 1);
    for (size_t i = 0; i < count; i += 2)
        stencil_line(sheet, ends[i], ends[i + 1], fmax(sheet->width / 1500.0, 0.5));
    bool is_earthen = shape->geometry.kind == IDEM_BITMASK ||
                      (shape->geometry.kind == IDEM_FIELD && shape->role == IDEM_DRAW_STATIC);
    paint(sheet, is_sensor ? shape->tint : shaded(is_earthen ? ground_colour(0) : shape->tint, 0.45), 0.9);
}

bool render_flat(canvas *sheet, const sight *seen, const camera *lens, idem_error *error) {
    static const idem_draw_role back_to_front[] = {IDEM_DRAW_STATIC, IDEM_DRAW_ASLEEP, IDEM_DRAW_AWAKE,
                                                   IDEM_DRAW_KINEMATIC, IDEM_DRAW_SENSOR};
    for (int y = 0; y < sheet->height; y++) {
        for (int x = 0; x < sheet->width; x++)
            sheet->pixels[pixel_index(sheet, x, y)] = sky_colour(1 - (double)y / sheet->height);
    }
    tracing work = {.lens = lens};
    bool is_sound = true;
    for (size_t layer = 0; layer < LENGTH_OF(back_to_front); layer++) {
        for (size_t i = 0; is_sound && i < seen->figure_count; i++) {
            work.shape = &seen->figures[i];
            if (work.shape->geometry.kind == 0 || work.shape->role != back_to_front[layer])
                continue;
            is_sound = trace(&work, error);
            paint_figure(sheet, &work);
        }
    }
    buffer_free(&work.ends);
    return is_sound;
}
