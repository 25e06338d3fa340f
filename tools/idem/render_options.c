// Reads the lists that idem render takes: ticks, a size, points, angles and extras.
#include "render_options.h"

#include "scene.h"
#include "words.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { LONGEST_ITEM = 63, SMALLEST_SIDE = 16, LARGEST_SIDE = 4096 };

#define FURTHEST 2e9

typedef struct list {
    char items[MOST_FRAMES][LONGEST_ITEM + 1];
    size_t count; // 0 if there are too many, or one is too long
} list;

static list split(const char *text, const char *separators) {
    list parts = {.count = 0};
    for (;; text++) {
        text += strspn(text, " ");
        size_t length = strcspn(text, separators);
        if (parts.count == MOST_FRAMES || length > LONGEST_ITEM)
            return (list){.count = 0};
        memcpy(parts.items[parts.count++], text, length);
        text += length;
        if (!*text)
            return parts;
    }
}

static bool refuse_text(failure *problem, const char *rule, const char *text) {
    return fail(problem, EXIT_BAD_INPUT, "%s, not \"%s\"", rule, text);
}

static bool read_ticks(const char *text, render_options *options, failure *problem) {
    list parts = split(text, ",");
    bool is_sound = parts.count > 0;
    for (size_t i = 0; is_sound && i < parts.count; i++)
        is_sound = parse_whole(parts.items[i], &options->ticks[i]) && options->ticks[i] <= MOST_TICKS &&
                   (i == 0 || options->ticks[i] > options->ticks[i - 1]);
    options->tick_count = parts.count;
    return is_sound ||
           refuse_text(problem, "--tick takes a whole number, or up to 100 rising ones such as 0,60,120",
                       text);
}

static bool read_size(const char *text, camera_wish *wish, failure *problem) {
    list parts = split(text, "xX");
    uint64_t sides[2] = {0, 0};
    bool is_sound = parts.count == 2;
    for (size_t i = 0; is_sound && i < 2; i++)
        is_sound =
            parse_whole(parts.items[i], &sides[i]) && sides[i] >= SMALLEST_SIDE && sides[i] <= LARGEST_SIDE;
    wish->width = is_sound ? (int)sides[0] : 0;
    wish->height = is_sound ? (int)sides[1] : 0;
    return is_sound ||
           refuse_text(problem, "--size takes a width and a height from 16 to 4096, such as 800x600", text);
}

// Returns how many numbers the text has: 0 if it is null, has more than three, or has anything else.
static int read_numbers(const char *text, point *into) {
    list parts = split(text ? text : "", ",");
    double values[3] = {0, 0, 0};
    for (size_t i = 0; i < parts.count; i++) {
        char *end = NULL;
        double value = strtod(parts.items[i], &end);
        if (i == 3 || end == parts.items[i] || *end || !(fabs(value) <= FURTHEST))
            return 0;
        values[i] = value;
    }
    *into = (point){values[0], values[1], values[2]};
    return (int)parts.count;
}

static bool read_camera(const picture_texts *texts, camera_wish *wish, failure *problem) {
    point span = {0};
    wish->centre_count = read_numbers(texts->centre, &wish->centre);
    wish->eye_count = read_numbers(texts->eye, &wish->eye);
    wish->angle_count = read_numbers(texts->angles, &wish->angles);
    if (texts->centre && wish->centre_count < 2)
        return refuse_text(problem, "--centre takes a point, such as 4,1.5 or 4,1.5,0", texts->centre);
    if (texts->eye && wish->eye_count != 3)
        return refuse_text(problem, "--eye takes a point, such as 4,1.5,10", texts->eye);
    if (texts->angles && (wish->angle_count != 2 || fabs(wish->angles.y) > 90))
        return refuse_text(problem, "--angles takes degrees around, and from -90 to 90 above, such as 30,25",
                           texts->angles);
    if (texts->span && (read_numbers(texts->span, &span) != 1 || span.x < 1e-6))
        return refuse_text(problem, "--span takes a length from 0.000001 to 2e9", texts->span);
    wish->span = span.x;
    return !texts->eye || !texts->angles || fail(problem, EXIT_BAD_INPUT, "give --eye or --angles, not both");
}

static bool read_extras(const char *text, idem_draw_def *def, failure *problem) {
    static const char *const names[] = {"contacts", "bounds", "centres"};
    bool *const flags[] = {&def->contacts, &def->bounds, &def->centres};
    list parts = split(text, ",");
    size_t known = 0;
    for (size_t i = 0; i < parts.count; i++) {
        for (size_t k = 0; k < LENGTH_OF(names); k++) {
            bool matches = strcmp(parts.items[i], names[k]) == 0;
            *flags[k] |= matches;
            known += matches;
        }
    }
    return (known > 0 && known == parts.count) ||
           refuse_text(problem, "--show takes a list of contacts, bounds and centres", text);
}

bool render_options_read(const command_line *given, render_options *options, failure *problem) {
    const picture_texts *texts = &given->picture;
    *options = (render_options){.extras = idem_draw_def_default()};
    if (!given->output)
        return fail(problem, EXIT_BAD_INPUT, "render needs a file to write: -o FILE.png");
    return (!texts->ticks || read_ticks(texts->ticks, options, problem)) &&
           (!texts->size || read_size(texts->size, &options->camera, problem)) &&
           (!texts->show || read_extras(texts->show, &options->extras, problem)) &&
           read_camera(texts, &options->camera, problem) &&
           (!given->sheet || options->tick_count < 2 ||
            fail(problem, EXIT_BAD_INPUT, "with --sheet, --tick takes only the last tick"));
}

bool render_options_suit(const render_options *options, uint32_t dimensions, failure *problem) {
    const camera_wish *wish = &options->camera;
    if (dimensions == 2 && (wish->eye_count || wish->angle_count))
        return fail(problem, EXIT_BAD_INPUT, "%s is only for 3D worlds",
                    wish->eye_count ? "--eye" : "--angles");
    return wish->centre_count == 0 || wish->centre_count == (int)dimensions ||
           fail(problem, EXIT_BAD_INPUT, "--centre takes %u numbers for a %uD world", dimensions, dimensions);
}
