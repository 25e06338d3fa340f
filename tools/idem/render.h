// Draws a sight on a canvas of the camera's size. These fail only if the library refuses a call.
#ifndef IDEM_TOOL_RENDER_H
#define IDEM_TOOL_RENDER_H

#include "camera.h"
#include "canvas.h"

bool render_flat(canvas *sheet, const sight *seen, const camera *lens, idem_error *error);
bool render_rays(canvas *sheet, const sight *seen, const camera *lens, idem_error *error);

// Over either of those.
void render_marks(canvas *sheet, const sight *seen, const camera *lens);

#endif
