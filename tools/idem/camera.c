// Aims the camera, and takes points to pixels and back.
#include "camera.h"

#define WIDTH_AT_UNIT_DEPTH 0.7 // a field of view of 39 degrees
#define WIDTH_FROM_AN_EYE 1.4   // 70 degrees, for a camera that stands among things
#define MARGIN 1.08
#define USUAL_HEIGHT 0.625 // over the width
#define USUAL_ANGLES ((point){30, 25, 0})

// The top of the highest thing under the subject, if that is near; otherwise the subject's own bottom.
static double floor_under(region subject, const sight *seen) {
    region below = subject;
    below.high.y = subject.low.y;
    below.low.y = subject.low.y - fmax(10 * seen->metre, diagonal_of(subject));
    region found = NO_REGION;
    const region *boxes = (const void *)seen->boxes.bytes;
    for (size_t i = 0; i < seen->boxes.size / sizeof *boxes; i++) {
        if (boxes[i].low.y < subject.low.y)
            found = joined(found, common_part(boxes[i], below));
    }
    return is_empty(found) ? subject.low.y : found.high.y;
}

// The subject, and its surroundings so far as they leave it large enough to see: not all of a vast floor.
static region region_to_show(const sight *sights, size_t count) {
    region setting = NO_REGION, subject = NO_REGION;
    for (size_t i = 0; i < count; i++) {
        setting = joined(setting, sights[i].setting);
        subject = joined(subject, sights[i].subject);
    }
    double metre = sights[0].metre;
    if (is_empty(setting))
        return grown((region){{0, 0, 0}, {0, 0, 0}}, metre);
    if (is_empty(subject) || diagonal_of(setting) < 3 * diagonal_of(subject))
        return grown(setting, metre / 1000);
    region near = grown(subject, diagonal_of(subject) / 4 + metre / 1000);
    near.low.y = floor_under(subject, &sights[0]) - diagonal_of(subject) / 16;
    return common_part(grown(setting, metre / 1000), near);
}

static frame axes_towards(point viewer) {
    point z = unit(viewer), x = unit(cross((point){0, 1, 0}, z));
    x = length_of(x) > 0 ? x : (point){1, 0, 0};
    return (frame){{0, 0, 0}, x, cross(z, x), z};
}

static frame axes_for(const camera_wish *wish, bool flat, point centre) {
    point angles = along((point){0}, wish->angle_count ? wish->angles : USUAL_ANGLES, HALF_TURN / 180);
    point viewer = {sin(angles.x) * cos(angles.y), sin(angles.y), cos(angles.x) * cos(angles.y)};
    if (wish->eye_count && length_of(minus(wish->eye, centre)) > 0)
        viewer = minus(wish->eye, centre);
    frame axes = axes_towards(flat ? (point){0, 0, 1} : viewer);
    axes.origin = centre;
    return axes;
}

static point corner_of(region box, unsigned bits) {
    return (point){(bits & 1 ? box.high : box.low).x, (bits & 2 ? box.high : box.low).y,
                   (bits & 4 ? box.high : box.low).z};
}

// The corners of the parts of bodies that are in the box. They fit closer than those of the box itself.
static buffer corners_in(region box, const sight *sights, size_t count) {
    buffer corners = {0};
    for (size_t i = 0; i < count; i++) {
        const region *boxes = (const void *)sights[i].boxes.bytes;
        for (size_t k = 0; k < sights[i].boxes.size / sizeof *boxes; k++) {
            region part = common_part(boxes[k], box);
            for (unsigned bits = 0; bits < 8 && !is_empty(part); bits++)
                buffer_append(&corners, (point[]){corner_of(part, bits)}, sizeof(point));
        }
    }
    if (corners.size == 0)
        buffer_append(&corners, (point[]){box.low, box.high}, 2 * sizeof(point));
    return corners;
}

// Where the picture's sides must cross the plane of the camera's origin, to hold the corners.
static region window_for(const camera *lens, const buffer *corners, double height_over_width) {
    double slope = lens->flat ? 0 : WIDTH_AT_UNIT_DEPTH / 2 / MARGIN;
    point low = NO_REGION.low, high = NO_REGION.high, spread = {slope, slope * height_over_width, 0};
    for (size_t i = 0; i < corners->size / sizeof(point); i++) {
        point seen = into_frame(&lens->axes, ((const point *)(const void *)corners->bytes)[i]);
        low = lowest(low, along(seen, spread, -seen.z));
        high = highest(high, along(seen, spread, seen.z));
    }
    return (region){{low.x, low.y, 0}, {high.x, high.y, 0}};
}

// Chooses what is not wished for of the size and the centre, and returns the span.
static double fit(camera *lens, const buffer *corners, const camera_wish *wish, int usual_width) {
    if (!wish->width) {
        region window = window_for(lens, corners, USUAL_HEIGHT);
        point size = minus(window.high, window.low);
        bool follows_world = lens->flat && wish->span == 0 && size.x > 0;
        lens->width = usual_width;
        lens->height = (int)(usual_width * (follows_world ? clamp(size.y / size.x, 0.4, 1) : USUAL_HEIGHT));
    }
    double height_over_width = (double)lens->height / lens->width;
    region window = window_for(lens, corners, height_over_width);
    point middle = wish->centre_count || wish->eye_count ? (point){0} : middle_of(window);
    lens->axes.origin = from_frame(&lens->axes, middle);
    point half = highest(minus(window.high, middle), minus(middle, window.low));
    return wish->span > 0 ? wish->span : fmax(2 * MARGIN * fmax(half.x, half.y / height_over_width), 1e-6);
}

camera camera_for(const sight *sights, size_t count, const camera_wish *wish, int usual_width) {
    region box = region_to_show(sights, count);
    camera lens = {wish->width, wish->height, .flat = idem_world_dimensions(sights[0].world) == 2};
    lens.axes = axes_for(wish, lens.flat, wish->centre_count ? wish->centre : middle_of(box));
    buffer corners = corners_in(box, sights, count);
    double span = fit(&lens, &corners, wish, usual_width);
    buffer_free(&corners);
    if (lens.flat) {
        lens.zoom = lens.width / span;
    } else if (wish->eye_count) {
        double distance = length_of(minus(wish->eye, lens.axes.origin));
        lens.zoom = lens.width / (wish->span > 0 && distance > 0 ? span / distance : WIDTH_FROM_AN_EYE);
        lens.axes.origin = wish->eye;
    } else {
        lens.zoom = lens.width / WIDTH_AT_UNIT_DEPTH;
        lens.axes.origin = along(lens.axes.origin, lens.axes.z, span / WIDTH_AT_UNIT_DEPTH);
    }
    return lens;
}

point camera_project(const camera *lens, point seen) {
    double nearness = lens->flat ? 1 : -1 / seen.z;
    return (point){lens->width / 2.0 + seen.x * lens->zoom * nearness,
                   lens->height / 2.0 - seen.y * lens->zoom * nearness, nearness};
}

point camera_unproject(const camera *lens, point pixel) {
    return from_frame(&lens->axes, (point){(pixel.x - lens->width / 2.0) / lens->zoom,
                                           (lens->height / 2.0 - pixel.y) / lens->zoom, lens->flat ? 0 : -1});
}
