// idem render: a picture of one tick, or a sheet of several, as a PNG file.
#include "commands.h"

#include "output.h"
#include "render.h"
#include "render_options.h"
#include "timeline.h"

#include <inttypes.h>
#include <png.h>
#include <stdlib.h>
#include <string.h>

enum { PICTURE_WIDTH = 960, SHEET_WIDTH = 1440, NARROWEST_FRAME = 240, GAP = 4, MOST_PIXELS = 1 << 27 };

typedef struct shoot {
    const command_line *given;
    failure *problem;
    render_options options;
    timeline line;
    sight sights[MOST_FRAMES];
    size_t sight_count;
} shoot;

// ---- The ticks

// Evenly, and fewer if there are not so many ticks.
static bool spread_ticks(shoot *work) {
    render_options *options = &work->options;
    uint64_t first = work->line.first_tick,
             last = options->tick_count ? options->ticks[0] : work->line.last_tick;
    if (last <= first)
        return fail(work->problem, EXIT_BAD_INPUT,
                    "%s: --sheet needs a --tick to end at, after tick %" PRIu64, work->line.file.path, first);
    uint64_t steps = work->given->sheet - 1 < last - first ? work->given->sheet - 1 : last - first;
    for (options->tick_count = 0; options->tick_count <= steps; options->tick_count++)
        options->ticks[options->tick_count] = first + (last - first) * options->tick_count / steps;
    return true;
}

static bool take_sight(shoot *work) {
    idem_error error;
    return sight_take(&work->sights[work->sight_count++], timeline_world(&work->line), work->options.extras,
                      &error) ||
           fail_library(work->problem, work->line.file.path, &error);
}

static bool take_sights(shoot *work) {
    if (work->given->sheet && !spread_ticks(work))
        return false;
    if (work->options.tick_count == 0)
        return timeline_seek_usual(&work->line, work->problem) && take_sight(work);
    for (size_t i = 0; i < work->options.tick_count; i++) {
        if (!timeline_seek(&work->line, work->options.ticks[i], work->problem) || !take_sight(work))
            return false;
    }
    return true;
}

// ---- The picture

static void label(canvas *sheet, uint64_t tick) {
    char text[32];
    (void)snprintf(text, sizeof text, "tick %" PRIu64, tick);
    double height = fmax(sheet->width / 48.0, 8);
    stencil_text(sheet, (point){height, height, 0}, height, text);
    paint(sheet, rgb(0x27324a), 1);
}

static void copy_frame(const canvas *sheet, uint8_t *corner, size_t row_size) {
    for (int y = 0; y < sheet->height; y++) {
        uint8_t *out = corner + (size_t)y * row_size;
        for (int x = 0; x < sheet->width; x++) {
            colour pixel = sheet->pixels[pixel_index(sheet, x, y)];
            const float parts[3] = {pixel.red, pixel.green, pixel.blue};
            for (int i = 0; i < 3; i++)
                *out++ = (uint8_t)lround(clamp(parts[i], 0, 1) * 255);
        }
    }
}

static bool draw_frame(shoot *work, const sight *seen, const camera *lens, uint8_t *corner, size_t row_size) {
    canvas sheet = canvas_create(lens->width, lens->height);
    idem_error error;
    bool drawn = (lens->flat ? render_flat : render_rays)(&sheet, seen, lens, &error);
    render_marks(&sheet, seen, lens);
    if (work->sight_count > 1)
        label(&sheet, idem_world_tick(seen->world));
    copy_frame(&sheet, corner, row_size);
    canvas_free(&sheet);
    return drawn || fail_library(work->problem, work->line.file.path, &error);
}

static bool write_png(const char *path, png_image *image, const uint8_t *pixels, failure *problem) {
    png_alloc_size_t size = PNG_IMAGE_PNG_SIZE_MAX(*image);
    void *bytes = reallocate(NULL, size, 1);
    bool written =
        png_image_write_to_memory(image, bytes, &size, 0, pixels, 0, NULL)
            ? write_whole(path, bytes, size, problem)
            : fail(problem, EXIT_BAD_INPUT, "%s: cannot make the picture: %s", path, image->message);
    free(bytes);
    return written;
}

static bool draw(shoot *work) {
    size_t count = work->sight_count, columns = work->given->columns ? (size_t)work->given->columns
                                                : count == 3         ? 3
                                                                     : (size_t)ceil(sqrt((double)count));
    columns = columns < count ? columns : count;
    int usual_width = (int)clamp((double)SHEET_WIDTH / (double)columns, NARROWEST_FRAME, PICTURE_WIDTH);
    camera lens = camera_for(work->sights, count, &work->options.camera, usual_width);
    size_t across = (size_t)lens.width + GAP, down = (size_t)lens.height + GAP;
    size_t width = columns * across - GAP, height = (count + columns - 1) / columns * down - GAP;
    if ((uint64_t)width * height > MOST_PIXELS)
        return fail(work->problem, EXIT_BAD_INPUT,
                    "the sheet would be %zu by %zu pixels; give a smaller --size", width, height);
    uint8_t *pixels = memset(reallocate(NULL, width * height, 3), 0xff, width * height * 3);
    bool drawn = true;
    for (size_t i = 0; drawn && i < count; i++)
        drawn = draw_frame(work, &work->sights[i], &lens,
                           pixels + 3 * (i / columns * down * width + i % columns * across), 3 * width);
    png_image image = {.version = PNG_IMAGE_VERSION,
                       .width = (png_uint_32)width,
                       .height = (png_uint_32)height,
                       .format = PNG_FORMAT_RGB};
    drawn = drawn && write_png(work->given->output, &image, pixels, work->problem);
    free(pixels);
    return drawn;
}

static bool check_output(const shoot *work) {
    const char *path = work->given->output;
    return timeline_spares_inputs(&work->line, path, "-o", work->problem) &&
           check_writable(path, work->problem);
}

int command_render(const command_line *given) {
    failure problem = {0};
    shoot work = {.given = given, .problem = &problem};
    if (!render_options_read(given, &work.options, &problem))
        return failure_report(&problem);
    if (timeline_open(&work.line, given->files[0], IDEM_LANES_BEST, 1, &problem) &&
        render_options_suit(&work.options, idem_world_dimensions(timeline_world(&work.line)), &problem) &&
        check_output(&work) && take_sights(&work) && draw(&work) && !given->picture.ticks)
        timeline_require_finished(&work.line, &problem);
    for (size_t i = 0; i < work.sight_count; i++)
        sight_free(&work.sights[i]);
    timeline_close(&work.line);
    return failure_report(&problem);
}
