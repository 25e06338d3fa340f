// Smooth areas, lines and figures on a picture.
#include "canvas.h"

#include <stdlib.h>
#include <string.h>

enum { SCANS_A_PIXEL = 8 };

#define HIDDEN_OPACITY 0.35
#define DEPTH_TOLERANCE 1.01 // so that a line on a surface counts as before it

static void forget_bounds(canvas *sheet) {
    sheet->left = sheet->width;
    sheet->top = sheet->height;
    sheet->right = sheet->bottom = -1;
}

canvas canvas_create(int width, int height) {
    size_t count = (size_t)width * (size_t)height;
    canvas sheet = {.width = width, .height = height};
    sheet.pixels = allocate_zeroed(count, sizeof(colour));
    sheet.nearness = allocate_zeroed(count, sizeof(float));
    sheet.stencil = allocate_zeroed(count + 2 * (size_t)height, sizeof(float));
    forget_bounds(&sheet);
    return sheet;
}

void canvas_free(canvas *sheet) {
    free(sheet->pixels);
    free(sheet->nearness);
    free(sheet->stencil);
}

static float *stencil_at(const canvas *sheet, int x, int y) {
    return &sheet->stencil[(size_t)y * ((size_t)sheet->width + 2) + (size_t)x];
}

static float *touch(canvas *sheet, int x, int y) {
    sheet->left = x < sheet->left ? x : sheet->left;
    sheet->right = x > sheet->right ? x : sheet->right;
    sheet->top = y < sheet->top ? y : sheet->top;
    sheet->bottom = y > sheet->bottom ? y : sheet->bottom;
    return stencil_at(sheet, x, y);
}

// ---- Areas. An edge leaves a step in each row that it crosses, and closing sums them from the left.

static int first_scan_from(const canvas *sheet, double y) {
    return (int)ceil(clamp(y, 0, sheet->height) * SCANS_A_PIXEL - 0.5);
}

void stencil_edge(canvas *sheet, point from, point to) {
    double step = (to.y > from.y ? 1.0 : -1.0) / SCANS_A_PIXEL;
    int end = first_scan_from(sheet, fmax(from.y, to.y));
    for (int scan = first_scan_from(sheet, fmin(from.y, to.y)); scan < end; scan++) {
        double share = ((scan + 0.5) / SCANS_A_PIXEL - from.y) / (to.y - from.y);
        double x = clamp(from.x + (to.x - from.x) * share, 0, sheet->width);
        int column = (int)x;
        *touch(sheet, column, scan / SCANS_A_PIXEL) += (float)(step * (column + 1 - x));
        *touch(sheet, column + 1, scan / SCANS_A_PIXEL) += (float)(step * (x - column));
    }
}

void stencil_close(canvas *sheet) {
    for (int y = sheet->top; y <= sheet->bottom; y++) {
        double winding = 0;
        for (int x = sheet->left; x <= sheet->right; x++) {
            winding += *stencil_at(sheet, x, y);
            *stencil_at(sheet, x, y) = (float)clamp(fabs(winding), 0, 1);
        }
    }
}

// ---- Lines

bool clip_to_region(region box, point from, point direction, double range[2]) {
    point below = minus(box.low, from), above = minus(box.high, from);
    const double slabs[3][3] = {
        {below.x, above.x, direction.x}, {below.y, above.y, direction.y}, {below.z, above.z, direction.z}};
    for (int axis = 0; axis < 3; axis++) {
        double low = slabs[axis][0], high = slabs[axis][1], speed = slabs[axis][2];
        if (low > high || (speed == 0 && (low > 0 || high < 0)))
            return false;
        if (speed != 0) {
            range[0] = fmax(range[0], (speed > 0 ? low : high) / speed);
            range[1] = fmin(range[1], (speed > 0 ? high : low) / speed);
        }
    }
    return range[0] <= range[1];
}

static void stencil_short_line(canvas *sheet, point from, point to, double radius) {
    region box = grown(with_point((region){from, from}, to), radius + 0.5);
    point run = minus(to, from), flat_run = {run.x, run.y, 0};
    double squared_length = fmax(dot(flat_run, flat_run), 1e-12);
    for (int y = (int)fmax(box.low.y, 0); y < box.high.y && y < sheet->height; y++) {
        for (int x = (int)fmax(box.low.x, 0); x < box.high.x && x < sheet->width; x++) {
            point offset = minus((point){x + 0.5, y + 0.5, from.z}, from);
            double share = clamp(dot(offset, flat_run) / squared_length, 0, 1);
            double cover = clamp(radius + 0.5 - length_of(along(offset, flat_run, -share)), 0, 1);
            if (sheet->nearness[pixel_index(sheet, x, y)] > (from.z + run.z * share) * DEPTH_TOLERANCE)
                cover *= HIDDEN_OPACITY;
            if (cover > *stencil_at(sheet, x, y))
                *touch(sheet, x, y) = (float)cover;
        }
    }
}

// In pieces, so that a diagonal does not cost the area of its box.
void stencil_line(canvas *sheet, point from, point to, double radius) {
    region seen = grown((region){{0, 0, -INFINITY}, {sheet->width, sheet->height, INFINITY}}, radius + 1);
    point run = minus(to, from);
    double range[2] = {0, 1};
    if (!clip_to_region(seen, from, run, range))
        return;
    int pieces = 1 + (int)(hypot(run.x, run.y) * (range[1] - range[0]) / 16);
    double step = (range[1] - range[0]) / pieces;
    for (int i = 0; i < pieces; i++)
        stencil_short_line(sheet, along(from, run, range[0] + step * i),
                           along(from, run, range[0] + step * (i + 1)), radius);
}

// ---- Text

// Each is a path through digit pairs, x from 0 to 4 and y from 0 down to 8. A space lifts the pen.
static const char letters[] = "0123456789tick";
static const char *const glyphs[sizeof letters] = {
    "103042463818060210",         "122028",         "01103041430848",
    "01103041433424344547381807", "38300646",       "40000313334447381807",
    "3020020718384745341405",     "004018",         "1403011030414334140507183847453414",
    "1828464130100103143443",     "11172838 0333",  "2328 2020",
    "4333130407183848",           "0008 3306 1548", ""};

void stencil_text(canvas *sheet, point corner, double height, const char *text) {
    frame place = {{corner.x, corner.y, 1e30}, {height / 8, 0, 0}, {0, height / 8, 0}, {0, 0, 0}};
    for (; *text; text++) {
        const char *letter = strchr(letters, *text);
        for (const char *at = letter ? glyphs[letter - letters] : ""; *at && at[2]; at += 2) {
            at += at[2] == ' ' ? 3 : 0;
            stencil_line(sheet, from_frame(&place, (point){at[0] - '0', at[1] - '0', 0}),
                         from_frame(&place, (point){at[2] - '0', at[3] - '0', 0}), height / 15);
        }
        place.origin.x += height * 0.8;
    }
}

// ---- Painting

void paint_pattern(canvas *sheet, pattern *colour_at, const void *context, double opacity) {
    for (int y = sheet->top; y <= sheet->bottom; y++) {
        for (int x = sheet->left; x <= sheet->right; x++) {
            float cover = *stencil_at(sheet, x, y);
            *stencil_at(sheet, x, y) = 0;
            if (cover < 0.002F || x >= sheet->width)
                continue;
            colour *pixel = &sheet->pixels[pixel_index(sheet, x, y)];
            *pixel = mixed(*pixel, colour_at(context, (point){x + 0.5, y + 0.5, 0}), cover * opacity);
        }
    }
    forget_bounds(sheet);
}

static colour plain_colour(const void *context, point pixel) {
    (void)pixel;
    return *(const colour *)context;
}

void paint(canvas *sheet, colour plain, double opacity) {
    paint_pattern(sheet, plain_colour, &plain, opacity);
}
