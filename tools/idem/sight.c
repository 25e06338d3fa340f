// Gathers what there is to see in a world, and finds the part that is worth looking at.
#include "sight.h"

#include "either.h"

#include <stdlib.h>

typedef struct survey {
    sight *seen;
    idem_body *bodies;
    size_t body_count;
    region *bounds; // of each body's outlines, by its index
} survey;

// ---- Figures

static frame frame_of(idem_vec3 position, idem_quat turn, idem_fx angle, bool flat) {
    double half_angle = idem_fx_to_double(angle) / 2, w = flat ? cos(half_angle) : idem_fx_to_double(turn.w);
    point axis = flat ? (point){0, 0, sin(half_angle)} : point_of((idem_vec3){turn.x, turn.y, turn.z});
    point axes[3] = {{1, 0, 0}, {0, 1, 0}, {0, 0, 1}};
    for (int i = 0; i < 3; i++)
        axes[i] = along(axes[i], cross(axis, along(cross(axis, axes[i]), axes[i], w)), 2);
    return (frame){point_of(position), axes[0], axes[1], axes[2]};
}

static frame place_of(const either_body *body, const either_shape *shape, bool flat) {
    frame outer = frame_of(body->def.position, body->def.rotation, body->angle, flat);
    frame inner = frame_of(shape->def.offset, shape->def.rotation, shape->angle, flat);
    point origin = from_frame(&outer, inner.origin);
    outer.origin = (point){0};
    return (frame){origin, from_frame(&outer, inner.x), from_frame(&outer, inner.y),
                   from_frame(&outer, inner.z)};
}

static idem_draw_role role_of(const idem_body3_def *body) {
    if (body->type == IDEM_DYNAMIC)
        return body->awake ? IDEM_DRAW_AWAKE : IDEM_DRAW_ASLEEP;
    return body->type == IDEM_STATIC ? IDEM_DRAW_STATIC : IDEM_DRAW_KINEMATIC;
}

static void add_figures(sight *seen, idem_body handle, buffer *figures) {
    either_body body = either_body_read(seen->world, handle);
    size_t count = 0;
    idem_shape *shapes = shapes_of(seen->world, handle, &count);
    for (size_t i = 0; body.def.enabled && i < count; i++) {
        either_shape shape = either_shape_read(seen->world, shapes[i]);
        idem_draw_role role = shape.def.sensor ? IDEM_DRAW_SENSOR : role_of(&body.def);
        while (!figures->bytes || figures->size / sizeof(figure) <= shapes[i].index)
            buffer_append(figures, &(figure){.role = role}, sizeof(figure));
        seen->figures = (void *)figures->bytes;
        seen->figure_count = figures->size / sizeof(figure);
        seen->figures[shapes[i].index] =
            (figure){shape.def.geometry, place_of(&body, &shape, is_flat(seen->world)), role,
                     body_colour(handle, role)};
    }
    free(shapes);
}

// ---- Marks

static void add_mark(sight *seen, mark new_mark) {
    buffer_append(&seen->marks, &new_mark, sizeof new_mark);
    if (new_mark.role == IDEM_DRAW_BOUNDS || new_mark.role == IDEM_DRAW_CONTACT ||
        new_mark.role == IDEM_DRAW_CENTRE || new_mark.role == IDEM_DRAW_SENSOR ||
        new_mark.role == IDEM_DRAW_PARTICLE)
        return;
    seen->subject = with_point(with_point(seen->subject, new_mark.from), new_mark.to);
}

static void take_line(void *seen, idem_vec3 from, idem_vec3 to, idem_draw_role role, idem_body body) {
    (void)body;
    add_mark(seen, (mark){point_of(from), point_of(to), role, false});
}

static void take_point(void *seen, idem_vec3 at, idem_draw_role role, idem_body body) {
    (void)body;
    add_mark(seen, (mark){point_of(at), point_of(at), role, true});
}

// Rays pass through sensors, so in 3D those show as their outlines.
static void take_outline(void *context, idem_vec3 from, idem_vec3 to, idem_draw_role role, idem_body body) {
    const survey *work = context;
    if (role == IDEM_DRAW_ROD)
        take_line(work->seen, from, to, role, body);
    if (role > IDEM_DRAW_SENSOR || !idem_body_exists(work->seen->world, body))
        return;
    work->bounds[body.index] = with_point(with_point(work->bounds[body.index], point_of(from)), point_of(to));
    if (role == IDEM_DRAW_SENSOR && !is_flat(work->seen->world))
        take_line(work->seen, from, to, role, body);
}

// Particles, and the points at which rods are held.
static void take_speck(void *context, idem_vec3 at, idem_draw_role role, idem_body body) {
    if (role == IDEM_DRAW_ROD || role == IDEM_DRAW_PARTICLE)
        take_point(((const survey *)context)->seen, at, role, body);
}

// ---- The subject

static bool has_terrain(const idem_world *world, idem_body body) {
    size_t count = 0;
    idem_shape *shapes = shapes_of(world, body, &count);
    bool found = false;
    for (size_t i = 0; i < count; i++)
        found = found || idem_shape_terrain(world, shapes[i]);
    free(shapes);
    return found;
}

static bool is_static(const idem_world *world, idem_body body) {
    return either_body_read(world, body).def.type == IDEM_STATIC;
}

// The map is what is static, all that is above it, and as much again to each side.
static region map_of(const survey *work) {
    region fixed = NO_REGION;
    for (size_t i = 0; i < work->body_count; i++) {
        if (is_static(work->seen->world, work->bodies[i]))
            fixed = joined(fixed, work->bounds[work->bodies[i].index]);
    }
    if (is_empty(fixed))
        return grown((region){{0, 0, 0}, {0, 0, 0}}, INFINITY);
    region map = grown(fixed, diagonal_of(fixed));
    map.low.y = fixed.low.y - fmax(diagonal_of(fixed) / 10, 10 * work->seen->metre);
    map.high.y = INFINITY;
    return map;
}

static void add_to_setting(sight *seen, region box) {
    seen->setting = joined(seen->setting, box);
    buffer_append(&seen->boxes, &box, sizeof box);
}

static void find_subject(const survey *work) {
    sight *seen = work->seen;
    region map = map_of(work);
    seen->whole = seen->subject; // so far, the marks
    add_to_setting(seen, seen->subject);
    for (size_t i = 0; i < work->body_count; i++) {
        idem_body body = work->bodies[i];
        region own = work->bounds[body.index];
        seen->whole = joined(seen->whole, own);
        bool is_on_map = !is_empty(common_part(own, map));
        if (is_static(seen->world, body) ? has_terrain(seen->world, body) : is_on_map)
            seen->subject = joined(seen->subject, own);
        if (is_on_map)
            add_to_setting(seen, own);
    }
}

static bool survey_bodies(survey *work, idem_error *error) {
    size_t slots = work->body_count ? (size_t)work->bodies[work->body_count - 1].index + 1 : 0;
    work->bounds = allocate_zeroed(slots, sizeof *work->bounds);
    buffer figures = {0}; // the sight keeps its bytes
    for (size_t i = 0; i < work->body_count; i++) {
        work->bounds[work->bodies[i].index] = NO_REGION;
        add_figures(work->seen, work->bodies[i], &figures);
    }
    idem_draw_def outlines = idem_draw_def_default();
    outlines.line = take_outline;
    outlines.point = take_speck;
    outlines.context = work;
    bool drawn = idem_world_draw(work->seen->world, &outlines, error) == IDEM_OK;
    find_subject(work);
    free(work->bounds);
    return drawn;
}

bool sight_take(sight *seen, const idem_world *world, idem_draw_def extras, idem_error *error) {
    *seen = (sight){.subject = NO_REGION, .setting = NO_REGION};
    survey work = {.seen = seen};
    extras.shapes = false;
    extras.line = take_line;
    extras.point = take_point;
    extras.context = seen;
    if (idem_world_fork(world, &seen->world, error) != IDEM_OK ||
        idem_world_draw(world, &extras, error) != IDEM_OK)
        return false;
    seen->metre = idem_fx_to_double(settings_of(world).units_per_metre);
    work.bodies = bodies_of(world, &work.body_count);
    bool taken = survey_bodies(&work, error);
    free(work.bodies);
    return taken;
}

void sight_free(sight *seen) {
    idem_world_destroy(seen->world);
    free(seen->figures);
    buffer_free(&seen->marks);
    buffer_free(&seen->boxes);
}
