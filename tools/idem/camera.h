// Where a picture is seen from: straight on in 2D, and in perspective in 3D.
#ifndef IDEM_TOOL_CAMERA_H
#define IDEM_TOOL_CAMERA_H

#include "sight.h"

// What the user has set. All zero leaves everything to the camera.
typedef struct camera_wish {
    int width, height;
    int centre_count, eye_count, angle_count; // how many numbers were given
    point centre, eye;
    point angles; // in degrees: x around the vertical, from +z towards +x, and y above the level
    double span;  // the width that is seen at the centre
} camera_wish;

typedef struct camera {
    int width, height;
    bool flat;
    frame axes;  // x to the right, y up, and z towards the viewer
    double zoom; // pixels a unit; in 3D, at a depth of 1
} camera;

// One camera that shows all the sights. `usual_width` holds unless a size is wished for.
camera camera_for(const sight *sights, size_t count, const camera_wish *wish, int usual_width);

// From the camera's axes to pixels. In 3D, z must be negative, and becomes 1 / depth.
point camera_project(const camera *lens, point seen);

// In 2D, the point of the world at a pixel. In 3D, the point there at a depth of 1.
point camera_unproject(const camera *lens, point pixel);

#endif
