// Pictures of 3D worlds, by the library's rays: one for each pixel, one to the sun, and more along edges.
#include "render.h"

#include "either.h"

#include <stdlib.h>
#include <string.h>

enum { NEIGHBOURS = 20 }; // that are asked whether they hide a pixel's sky

#define EDGE_CONTRAST 0.09

typedef struct tracer {
    const sight *seen;
    const camera *lens;
    region bounds; // rays are cut to it
    point sun;
    idem_error *error;
    bool has_failed;
} tracer;

typedef struct surface {
    point position, normal;
    double depth; // 0 for the sky
} surface;

// ---- Rays

static bool cut_ray(const tracer *work, point from, point direction, idem_vec3 ends[2]) {
    double range[2] = {0, INFINITY};
    if (work->has_failed || !clip_to_region(work->bounds, from, direction, range))
        return false;
    ends[0] = vector_of(along(from, direction, range[0]));
    ends[1] = vector_of(along(from, direction, range[1]));
    return true;
}

static bool finds(tracer *work, point from, point direction, idem_hit *hit) {
    idem_vec3 ends[2];
    if (!cut_ray(work, from, direction, ends))
        return false;
    work->has_failed =
        idem_ray3_closest(work->seen->world, ends[0], ends[1], NULL, hit, work->error) != IDEM_OK;
    return !work->has_failed && !idem_body_is_null(hit->body);
}

static bool is_in_shadow(tracer *work, const surface *at) {
    idem_vec3 ends[2];
    bool blocked = false;
    if (cut_ray(work, along(at->position, at->normal, at->depth / work->lens->zoom / 2), work->sun, ends))
        work->has_failed =
            idem_ray3_any(work->seen->world, ends[0], ends[1], NULL, &blocked, work->error) != IDEM_OK;
    return blocked;
}

// ---- Shading

static bool is_dark_square(point p, double side) {
    return fmod(floor(p.x / side) + floor(p.y / side) + floor(p.z / side), 2) != 0;
}

static colour own_colour(const tracer *work, const idem_hit *hit, const surface *at) {
    const figure *shape = &work->seen->figures[hit->shape.index];
    const idem_geometry *form = &shape->geometry;
    double pixel = at->depth / work->lens->zoom, metre = work->seen->metre;
    if (form->kind == IDEM_VOXELS)
        return cell_colour(form->asset, cell_of_index(form->asset, hit->cell),
                           idem_fx_to_double(idem_grid_cell_size(form->asset)) > 2 * pixel);
    if (shape->role == IDEM_DRAW_STATIC && (form->kind == IDEM_FIELD || form->kind == IDEM_HEIGHT_FIELD))
        return ground_colour(at->normal.y);
    point local = into_frame(&shape->place, along(at->position, at->normal, -metre / 500));
    if (shape->role == IDEM_DRAW_STATIC) // squares of a metre give the scale, and fade before they flicker
        return shaded(shape->tint, 1.1 - (is_dark_square(local, metre) - 0.5) *
                                             clamp(metre / pixel / 200 - 0.02, 0, 0.06));
    return form->kind == IDEM_BALL && local.x * local.y > 0 ? mixed(shape->tint, rgb(0xffffff), 0.35)
                                                            : shape->tint;
}

static colour lit(tracer *work, colour own, const surface *at) {
    double sunlight = fmax(dot(at->normal, work->sun), 0);
    sunlight = sunlight > 0 && is_in_shadow(work, at) ? 0 : sunlight;
    double skylight = 0.3 + 0.1 * at->normal.y + 0.1 * dot(at->normal, work->lens->axes.z);
    // Light adds up in linear terms, and a square root is near enough to sRGB's curve.
    return (colour){own.red * (float)sqrt(skylight * 0.9 + sunlight * 0.92),
                    own.green * (float)sqrt(skylight + sunlight * 0.82),
                    own.blue * (float)sqrt(skylight * 1.25 + sunlight * 0.62)};
}

static colour sample(tracer *work, point pixel, surface *at) {
    const frame *axes = &work->lens->axes;
    idem_hit hit;
    *at = (surface){.depth = 0};
    if (!finds(work, axes->origin, minus(camera_unproject(work->lens, pixel), axes->origin), &hit))
        return sky_colour(1 - pixel.y / work->lens->height);
    *at = (surface){point_of(hit.point), point_of(hit.normal), 0};
    at->depth = fmax(-into_frame(axes, at->position).z, 1e-9);
    return lit(work, own_colour(work, &hit, at), at);
}

// ---- Edges

static bool differ(colour a, colour b) {
    return fabsf(a.red - b.red) + fabsf(a.green - b.green) + fabsf(a.blue - b.blue) > EDGE_CONTRAST;
}

static bool is_on_edge(const canvas *sheet, const colour *first_pass, int x, int y) {
    const colour *own = &first_pass[pixel_index(sheet, x, y)];
    return (x > 0 && differ(*own, own[-1])) || (x + 1 < sheet->width && differ(*own, own[1])) ||
           (y > 0 && differ(*own, own[-sheet->width])) ||
           (y + 1 < sheet->height && differ(*own, own[sheet->width]));
}

static void smooth_edges(tracer *work, canvas *sheet) {
    static const point places[] = {{0.3, 0.1, 0}, {0.9, 0.3, 0}, {0.7, 0.9, 0}, {0.1, 0.7, 0}};
    size_t count = pixel_index(sheet, 0, sheet->height);
    colour *first_pass =
        memcpy(reallocate(NULL, count, sizeof(colour)), sheet->pixels, count * sizeof(colour));
    for (int y = 0; y < sheet->height; y++) {
        for (int x = 0; x < sheet->width; x++) {
            if (!is_on_edge(sheet, first_pass, x, y))
                continue;
            colour *mean = &sheet->pixels[pixel_index(sheet, x, y)];
            surface unused;
            for (int i = 0; i < (int)LENGTH_OF(places); i++)
                *mean =
                    mixed(*mean, sample(work, along(places[i], (point){x, y, 0}, 1), &unused), 1.0 / (i + 2));
        }
    }
    free(first_pass);
}

// ---- Hollows, which are judged from the surfaces that the picture shows

static double hidden_share(const canvas *sheet, const surface *surfaces, const point *spiral, double zoom,
                           int x, int y) {
    const surface *own = &surfaces[pixel_index(sheet, x, y)];
    double reach = sheet->width / 60.0, near = 3 * reach * own->depth / zoom, hidden = 0;
    for (int i = 0; own->depth > 0 && i < NEIGHBOURS; i++) {
        const surface *other =
            &surfaces[pixel_index(sheet, (int)clamp(x + 0.5 + spiral[i].x * reach, 0, sheet->width - 1),
                                  (int)clamp(y + 0.5 + spiral[i].y * reach, 0, sheet->height - 1))];
        point offset = minus(other->position, own->position);
        double distance = length_of(offset);
        if (other->depth > 0 && distance > 0 && distance < near)
            hidden += clamp(dot(offset, own->normal) / distance - 0.1, 0, 1) * (1 - distance / near);
    }
    return hidden / NEIGHBOURS;
}

static void darken_hollows(canvas *sheet, const surface *surfaces, double zoom) {
    point spiral[NEIGHBOURS];
    for (int i = 0; i < NEIGHBOURS; i++) // by the golden angle
        spiral[i] = along((point){0}, (point){cos(i * 2.39996), sin(i * 2.39996), 0}, (i + 1.0) / NEIGHBOURS);
    for (int y = 0; y < sheet->height; y++) {
        for (int x = 0; x < sheet->width; x++) {
            colour *pixel = &sheet->pixels[pixel_index(sheet, x, y)];
            *pixel = shaded(*pixel, 1 - 0.8 * hidden_share(sheet, surfaces, spiral, zoom, x, y));
        }
    }
}

bool render_rays(canvas *sheet, const sight *seen, const camera *lens, idem_error *error) {
    // The sun is high, over the viewer's left shoulder.
    point sun =
        along(along((point){0, 1, 0}, lens->axes.x, -0.75), cross(lens->axes.x, (point){0, 1, 0}), 0.4);
    tracer work = {seen, lens, seen->whole, unit(sun), error, false};
    if (!is_empty(seen->whole)) // outlines cut across curves
        work.bounds = grown(seen->whole, fmin(diagonal_of(seen->whole) / 8, 1000 * seen->metre));
    surface *surfaces = allocate_zeroed(pixel_index(sheet, 0, sheet->height), sizeof *surfaces);
    for (int y = 0; y < sheet->height; y++) {
        for (int x = 0; x < sheet->width; x++) {
            size_t i = pixel_index(sheet, x, y);
            sheet->pixels[i] = sample(&work, (point){x + 0.5, y + 0.5, 0}, &surfaces[i]);
            sheet->nearness[i] = surfaces[i].depth > 0 ? (float)(1 / surfaces[i].depth) : 0;
        }
    }
    smooth_edges(&work, sheet);
    darken_hollows(sheet, surfaces, lens->zoom);
    free(surfaces);
    return !work.has_failed;
}
