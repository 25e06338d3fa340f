// A picture in memory, and smooth painting on it. Pixel (0, 0) covers the unit square at the top left.
//
// Painting has two steps: add an area or some lines to the canvas's stencil, then paint through it.
#ifndef IDEM_TOOL_CANVAS_H
#define IDEM_TOOL_CANVAS_H

#include "drawing.h"
#include "failure.h"

typedef struct canvas {
    int width, height;
    colour *pixels;
    float *nearness;              // of each pixel's surface, as a line's z; all 0 in 2D
    float *stencil;               // rows of width + 2
    int left, top, right, bottom; // the stencil is 0 beyond these pixels
} canvas;

canvas canvas_create(int width, int height);
void canvas_free(canvas *sheet);

static inline size_t pixel_index(const canvas *sheet, int x, int y) {
    return (size_t)y * (size_t)sheet->width + (size_t)x;
}

// An area is given by the edges of closed loops, in any order, and then closed.
void stencil_edge(canvas *sheet, point from, point to);
void stencil_close(canvas *sheet);

// A line with round ends. It is faint where the surface is nearer than its z, which is 1 / depth.
void stencil_line(canvas *sheet, point from, point to, double radius);

// Digits, spaces and the letters of "tick", `height` pixels tall from the top left corner.
void stencil_text(canvas *sheet, point corner, double height, const char *text);

// These clear the stencil.
typedef colour pattern(const void *context, point pixel);
void paint_pattern(canvas *sheet, pattern *colour_at, const void *context, double opacity);
void paint(canvas *sheet, colour plain, double opacity);

// Cuts the range of t, along from + t × direction, down to what is in the box. False if nothing is left.
bool clip_to_region(region box, point from, point direction, double range[2]);

#endif
