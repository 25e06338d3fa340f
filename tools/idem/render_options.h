// The options of idem render, read from their text.
#ifndef IDEM_TOOL_RENDER_OPTIONS_H
#define IDEM_TOOL_RENDER_OPTIONS_H

#include "camera.h"
#include "commands.h"

typedef struct render_options {
    uint64_t ticks[MOST_FRAMES]; // rising
    size_t tick_count;
    camera_wish camera;
    idem_draw_def extras;
} render_options;

bool render_options_read(const command_line *given, render_options *options, failure *problem);

// The checks that need the file's dimensions.
bool render_options_suit(const render_options *options, uint32_t dimensions, failure *problem);

#endif
