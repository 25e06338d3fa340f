// Debug drawing.
#include "idem/draw.h"

#include "dynamics/broad_phase.h"
#include "dynamics/joints.h"
#include "dynamics/pairs.h"
#include "dynamics/particles.h"
#include "dynamics/rods.h"

#define NORMAL_LENGTH FX_RATIO(1, 5) // metres

void idem_draw_def_init(idem_draw_def *def, size_t size) {
    idem_draw_def defaults = {.shapes = true, .joints = true, .mask = IDEM_ALL_LAYERS};
    idm_def_write(def, size, &defaults, sizeof defaults);
}

struct pen {
    const idem_world *world;
    const idem_draw_def *def;
    struct pose pose;
    idem_draw_role role;
    idem_body body;
};

static void draw_line(const struct pen *pen, idem_vec3 from, idem_vec3 to, idem_draw_role role) {
    if (pen->def->line) {
        pen->def->line(pen->def->context, from, to, role, pen->body);
    }
}

static void draw_point(const struct pen *pen, idem_vec3 point, idem_draw_role role) {
    if (pen->def->point) {
        pen->def->point(pen->def->context, point, role, pen->body);
    }
}

static void draw_outline(void *context, idem_vec3 from, idem_vec3 to) {
    const struct pen *pen = context;
    int dimensions = pen->world->dimensions;
    draw_line(pen, pose_apply(dimensions, &pen->pose, from), pose_apply(dimensions, &pen->pose, to),
              pen->role);
}

static idem_draw_role role_of(const idem_world *world, const struct form *form) {
    const struct body *body = body_at(world, form->body);
    if (form->sensor) {
        return IDEM_DRAW_SENSOR;
    }
    if (body->type == IDEM_DYNAMIC) {
        return body->awake ? IDEM_DRAW_AWAKE : IDEM_DRAW_ASLEEP;
    }
    return body->type == IDEM_STATIC ? IDEM_DRAW_STATIC : IDEM_DRAW_KINEMATIC;
}

// The bits of `corner` say which end of each axis.
static idem_vec3 corner_of(const idem_world *world, const struct grid_box *box, unsigned corner) {
    idem_fx cell = INT64_C(1) << grid_shift(world);
    return (idem_vec3){(corner & 1 ? box->high : box->low)[0] * cell,
                       (corner & 2 ? box->high : box->low)[1] * cell,
                       (corner & 4 ? box->high : box->low)[2] * cell};
}

static void draw_box(const struct pen *pen, const struct grid_box *box) {
    unsigned corners = 1U << pen->world->dimensions;
    for (unsigned corner = 0; corner < corners; corner++) {
        for (unsigned axis = 1; axis < corners; axis *= 2) {
            if ((corner & axis) == 0) {
                draw_line(pen, corner_of(pen->world, box, corner), corner_of(pen->world, box, corner | axis),
                          IDEM_DRAW_BOUNDS);
            }
        }
    }
}

static void draw_contact(struct pen *pen, uint32_t contact) {
    const idem_world *world = pen->world;
    const uint32_t *shapes = pair_at(world, contact_at(world, contact)->pair)->shapes;
    uint64_t layers =
        shape_at(world, shapes[0])->spec.filter.layers | shape_at(world, shapes[1])->spec.filter.layers;
    if (!contact_is_touching(world, contact) || (layers & pen->def->mask) == 0) {
        return;
    }
    struct patch3 patch;
    struct load3 load;
    idm_read_contact(world, contact, &patch, &load);
    pen->body = body_handle(world, coupling_at(world, contact)->bodies[0]);
    idem_vec3 normal = vec3_scale(direction_from_lanes(patch.normal), metres(&world->tuning, NORMAL_LENGTH));
    for (int i = 0; i < patch.point_count; i++) {
        idem_vec3 point = idm_patch_point(world, contact, &patch, i);
        draw_point(pen, point, IDEM_DRAW_CONTACT);
        draw_line(pen, point, vec3_add(point, normal), IDEM_DRAW_CONTACT);
    }
}

// From each moving body's centre to its anchor, from one anchor to the other, and the axes that matter.
static void draw_joint(struct pen *pen, uint32_t joint) {
    const idem_world *world = pen->world;
    const struct joint *record = joint_at(world, joint);
    const struct pose frames[2] = {idm_joint_frame(world, joint, 0), idm_joint_frame(world, joint, 1)};
    for (int side = 0; side < 2; side++) {
        draw_point(pen, frames[side].position, IDEM_DRAW_JOINT);
        if (is_live_dynamic(world, record->bodies[side])) {
            draw_line(pen, body_pose(world, record->bodies[side]).position, frames[side].position,
                      IDEM_DRAW_JOINT);
        }
    }
    draw_line(pen, frames[0].position, frames[1].position, IDEM_DRAW_JOINT);
    uint32_t kind = record->spec.kind;
    idem_fx length = metres(&world->tuning, NORMAL_LENGTH);
    bool turns = world->dimensions == 3 &&
                 (kind == IDEM_JOINT_HINGE || kind == IDEM_JOINT_WHEEL || kind == IDEM_JOINT_BALL);
    if (turns || kind == IDEM_JOINT_SLIDER || kind == IDEM_JOINT_WHEEL) {
        idem_vec3 axis = turns ? (idem_vec3){0, 0, length} : (idem_vec3){length, 0, 0};
        draw_line(pen, frames[0].position, pose_apply(world->dimensions, &frames[0], axis), IDEM_DRAW_JOINT);
    }
}

// A joint is drawn with its body b, if any shape of that is, or it has none.
static bool shows_joint(const struct pen *pen, uint32_t body) {
    uint64_t layers = body_links_at(pen->world, body)->first_shape == NO_INDEX ? IDEM_ALL_LAYERS : 0;
    FOR_EACH_SHAPE (shape, pen->world, body) {
        layers |= shape_at(pen->world, shape)->spec.filter.layers;
    }
    return pen->def->joints && body_at(pen->world, body)->enabled && (layers & pen->def->mask) != 0;
}

static void draw_body(struct pen *pen, uint32_t body) {
    const idem_world *world = pen->world;
    pen->body = body_handle(world, body);
    bool is_shown = false;
    FOR_EACH_SHAPE (shape, world, body) {
        if ((shape_at(world, shape)->spec.filter.layers & pen->def->mask) == 0) {
            continue;
        }
        is_shown = true;
        pen->pose = shape_pose(world, shape);
        pen->role = role_of(world, form_at(world, shape));
        if (pen->def->shapes) {
            world->geometry->outline(&form_at(world, shape)->geometry, draw_outline, pen);
        }
        if (pen->def->bounds) {
            draw_box(pen, fat_box_at(world, shape));
        }
    }
    if (is_shown && pen->def->centres && is_dynamic(world, body)) {
        draw_point(pen, body_pose(world, body).position, IDEM_DRAW_CENTRE);
    }
}

idem_status idem_world_draw(const idem_world *world, const idem_draw_def *given, idem_error *error) {
    TRY(require_sound(world, error));
    idem_draw_def def = idem_draw_def_default();
    TRY(idm_def_read(&def, sizeof def, sizeof def, given, "def", error));
    struct pen pen = {.world = world, .def = &def};
    FOR_EACH_BIT (body, table_of(world, CACHE_USED_BODIES)) {
        if (body_at(world, body)->enabled) {
            draw_body(&pen, body);
        }
    }
    FOR_EACH_BIT (joint, table_of(world, CACHE_USED_JOINTS)) {
        pen.body = body_handle(world, joint_at(world, joint)->bodies[1]);
        if (shows_joint(&pen, pen.body.index)) {
            draw_joint(&pen, joint);
        }
    }
    if (def.shapes) {
        idm_draw_rods(world, &def);
        idm_draw_particles(world, &def);
    }
    if (def.contacts) {
        FOR_EACH_BIT (contact, table_of(world, CACHE_USED_CONTACTS)) {
            draw_contact(&pen, contact);
        }
    }
    return IDEM_OK;
}
