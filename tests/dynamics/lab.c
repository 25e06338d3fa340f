// The kit's vectors, worlds and bodies.
#include "dynamics/lab.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

// ---- Vectors

vec vec_add(vec a, vec b) {
    return V(a.x + b.x, a.y + b.y, a.z + b.z);
}
vec vec_sub(vec a, vec b) {
    return V(a.x - b.x, a.y - b.y, a.z - b.z);
}
vec vec_scale(vec v, double factor) {
    return V(v.x * factor, v.y * factor, v.z * factor);
}
vec vec_cross(vec a, vec b) {
    return V(a.y * b.z - a.z * b.y, a.z * b.x - a.x * b.z, a.x * b.y - a.y * b.x);
}
double vec_dot(vec a, vec b) {
    return a.x * b.x + a.y * b.y + a.z * b.z;
}
double vec_length(vec v) {
    return sqrt(vec_dot(v, v));
}
double vec_distance(vec a, vec b) {
    return vec_length(vec_sub(a, b));
}

vec vec_turn(vec v, vec turn) {
    double angle = vec_length(turn);
    if (angle == 0) {
        return v;
    }
    vec axis = vec_scale(turn, 1 / angle);
    vec across = vec_cross(axis, v);
    return vec_add(
        v, vec_add(vec_scale(across, sin(angle)), vec_scale(vec_cross(axis, across), 1 - cos(angle))));
}

vec vec_of(idem_vec3 v) {
    return V(REAL(v.x), REAL(v.y), REAL(v.z));
}
static vec vec_of2(idem_vec2 v) {
    return V(REAL(v.x), REAL(v.y), 0);
}
idem_vec2 fixed2(vec v) {
    return (idem_vec2){FIXED(v.x), FIXED(v.y)};
}
idem_vec3 fixed3(vec v) {
    return (idem_vec3){FIXED(v.x), FIXED(v.y), FIXED(v.z)};
}

static idem_quat quat_of(vec turn) {
    double angle = vec_length(turn);
    idem_vec3 part = fixed3(vec_scale(turn, angle == 0 ? 0 : sin(angle / 2) / angle));
    return (idem_quat){part.x, part.y, part.z, FIXED(cos(angle / 2))};
}

static vec turn_of(idem_quat q) {
    vec part = vec_scale(V(REAL(q.x), REAL(q.y), REAL(q.z)), q.w < 0 ? -1 : 1);
    double sine = vec_length(part);
    return vec_scale(part, sine == 0 ? 0 : 2 * atan2(sine, fabs(REAL(q.w))) / sine);
}

idem_pose2 fixed_pose2(vec at, vec turn) {
    return (idem_pose2){fixed2(at), FIXED(turn.z)};
}
idem_pose3 fixed_pose3(vec at, vec turn) {
    return (idem_pose3){fixed3(at), quat_of(turn)};
}

static idem_vec3 fixed_in(const lab *t, vec v) {
    return fixed3(V(v.x, v.y, t->d == 2 ? 0 : v.z));
}

// ---- Worlds

void lab_test(int d, void (*body)(lab *t)) {
    lab t = {.d = d};
    RESET(&t);
    body(&t);
    lab_close(&t);
}

void lab_reset(lab *t, lab_settings settings) {
    lab_close(t);
    idem_world_def def = t->d == 2 ? idem_world_def_2d() : idem_world_def_3d();
    def.gravity = fixed_in(t, settings.gravity);
    def.tick_rate = settings.tick_rate;
    def.substeps = settings.substeps;
    def.units_per_metre = FIXED(settings.units_per_metre);
    def.sleep = settings.sleep;
    def.lanes = settings.lanes;
    idem_error error = {0};
    cr_assert_eq(idem_world_create(&def, &t->world, &error), IDEM_OK, "%s", error.message);
}

void lab_close(lab *t) {
    idem_world_destroy(t->world);
    free(t->log);
    *t = (lab){.d = t->d, .random = t->random};
}

static void log_events(lab *t) {
    size_t count = 0;
    const idem_event *events = idem_world_events(t->world, &count);
    if (count == 0) {
        return;
    }
    idem_event *grown = realloc(t->log, (t->log_count + count) * sizeof *grown);
    if (!grown) {
        abort();
    }
    t->log = grown;
    for (size_t i = 0; i < count; i++) {
        t->log[t->log_count++] = events[i];
    }
}

void lab_run(lab *t, int ticks) {
    for (int tick = 0; tick < ticks; tick++) {
        cr_assert_eq(idem_world_step(t->world), IDEM_OK, "%s", idem_world_error(t->world)->message);
        log_events(t);
    }
}

size_t lab_count(const lab *t, idem_event_type type) {
    size_t count = 0;
    for (size_t i = 0; i < t->log_count; i++) {
        count += t->log[i].type == type;
    }
    return count;
}

idem_event lab_event(const lab *t, idem_event_type type, size_t ordinal) {
    for (size_t i = 0, seen = 0; i < t->log_count; i++) {
        if (t->log[i].type == type && seen++ == ordinal) {
            return t->log[i];
        }
    }
    cr_assert_fail("there is no event %zu of type %d (%s)", ordinal, type, lab_noted());
    return (idem_event){0};
}

double lab_random(lab *t, double low, double high) {
    t->random = t->random * UINT64_C(6364136223846793005) + UINT64_C(1442695040888963407);
    return low + (high - low) * ldexp((double)(t->random >> 11), -53);
}

vec lab_random_vec(lab *t, double extent) {
    vec v = {0};
    v.x = lab_random(t, -extent, extent);
    v.y = lab_random(t, -extent, extent);
    v.z = t->d == 2 ? 0 : lab_random(t, -extent, extent);
    return v;
}

vec lab_random_turn(lab *t) {
    return t->d == 2 ? V(0, 0, lab_random(t, -PI, PI)) : lab_random_vec(t, 2);
}

static char note[200];

void lab_note(const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    (void)vsnprintf(note, sizeof note, format, arguments);
    va_end(arguments);
}

const char *lab_noted(void) {
    return note;
}

void lab_expect_near(double value, double wanted, double tolerance, const char *what, int line) {
    cr_expect(fabs(value - wanted) <= tolerance, "line %d: %s is %.9g, not %.9g within %.2g (%s)", line, what,
              value, wanted, tolerance, note);
}

void lab_expect_near_vec(vec value, vec wanted, double tolerance, const char *what, int line) {
    cr_expect(vec_distance(value, wanted) <= tolerance,
              "line %d: %s is (%.7g, %.7g, %.7g), not (%.7g, %.7g, %.7g) within %.2g (%s)", line, what,
              value.x, value.y, value.z, wanted.x, wanted.y, wanted.z, tolerance, note);
}

// ---- Shapes and bodies

static const idem_asset *box_hull(const lab *t, vec half) {
    idem_vec2 flat[8];
    idem_vec3 solid[8];
    for (int i = 0; i < 8; i++) {
        vec corner = {i & 1 ? half.x : -half.x, i & 2 ? half.y : -half.y, i & 4 ? half.z : -half.z};
        flat[i] = fixed2(corner);
        solid[i] = fixed3(corner);
    }
    idem_asset *hull = NULL;
    OK(t->d == 2 ? idem_hull2_create(flat, 8, NULL, &hull, NULL)
                 : idem_hull3_create(solid, 8, NULL, &hull, NULL));
    return hull;
}

enum { MAX_CELLS = 100 };

static const idem_asset *level_chain(int cells, double cell_size) {
    idem_vec2 points[MAX_CELLS + 1];
    for (int i = 0; i <= cells; i++) {
        points[i] = fixed2(V((i - cells / 2.0) * cell_size, 0));
    }
    idem_asset *chain = NULL;
    OK(idem_chain_create(points, cells + 1, false, NULL, &chain, NULL));
    return chain;
}

static const idem_asset *level_mesh(int cells, double cell_size) {
    static idem_vec3 vertices[(MAX_CELLS + 1) * (MAX_CELLS + 1)];
    static uint32_t indices[6 * MAX_CELLS * MAX_CELLS];
    uint32_t side = cells > 0 ? cells + 1 : 1;
    size_t count = 0;
    for (uint32_t at = 0; at < side * side; at++) {
        uint32_t i = at % side, j = at / side;
        vertices[at] = fixed3(V((i - cells / 2.0) * cell_size, 0, (j - cells / 2.0) * cell_size));
        uint32_t corners[] = {at, at + side, at + 1, at + 1, at + side, at + side + 1};
        for (int k = 0; k < 6 && i + 1 < side && j + 1 < side; k++) {
            indices[count++] = corners[k];
        }
    }
    idem_asset *mesh = NULL;
    OK(idem_mesh_create(vertices, side * side, indices, count / 3, NULL, &mesh, NULL));
    return mesh;
}

const idem_asset *lab_sheet(const lab *t, int cells, double cell_size) {
    cr_assert_leq(cells, MAX_CELLS);
    return t->d == 2 ? level_chain(cells, cell_size) : level_mesh(cells, cell_size);
}

const idem_asset *lab_field(int cells, double cell_size) {
    static const idem_fx heights[(MAX_CELLS + 1) * (MAX_CELLS + 1)];
    cr_assert_leq(cells, MAX_CELLS);
    idem_asset *field = NULL;
    OK(idem_height_field_create(heights, cells + 1, cells + 1, fixed2(V(cell_size, cell_size)), NULL, &field,
                                NULL));
    return field;
}

idem_geometry lab_geometry(const lab *t, lab_shape shape) {
    if (shape.kind == IDEM_HULL) {
        return idem_asset_geometry(shape.asset ? shape.asset : box_hull(t, shape.half));
    }
    return (idem_geometry){shape.kind, FIXED(shape.radius), FIXED(shape.half_length), fixed_in(t, shape.half),
                           NULL};
}

#define DESCRIBE_SHAPE(def, shape, fixed) \
    def.sensor = shape.sensor; \
    def.offset = fixed(shape.offset); \
    def.density = FIXED(shape.density); \
    def.material = (idem_material){FIXED(shape.friction), FIXED(shape.restitution), \
                                   FIXED(shape.rolling_resistance), shape.material}; \
    def.filter = (idem_filter){shape.layers, shape.mask}; \
    def.surface_velocity = fixed(shape.surface_velocity); \
    def.one_way = fixed(shape.one_way); \
    def.zone = shape.zone; \
    def.owner = shape.owner

idem_shape lab_attach(lab *t, idem_body body, lab_shape shape) {
    idem_geometry geometry = lab_geometry(t, shape);
    idem_shape made;
    if (t->d == 2) {
        idem_shape2_def def = idem_shape2_def_of(geometry);
        DESCRIBE_SHAPE(def, shape, fixed2);
        def.angle = FIXED(shape.turn.z);
        made = idem_shape2_create(t->world, body, &def);
    } else {
        idem_shape3_def def = idem_shape3_def_of(geometry);
        DESCRIBE_SHAPE(def, shape, fixed3);
        def.rotation = quat_of(shape.turn);
        made = idem_shape3_create(t->world, body, &def);
    }
    idem_asset_release(geometry.asset);
    cr_assert(!idem_shape_is_null(made), "%s", idem_world_error(t->world)->message);
    return made;
}

#define DESCRIBE_BODY(def, body, fixed) \
    def.position = fixed(body.at); \
    def.velocity = fixed(body.velocity); \
    def.linear_damping = FIXED(body.linear_damping); \
    def.angular_damping = FIXED(body.angular_damping); \
    def.gravity_scale = FIXED(body.gravity_scale); \
    def.locks = body.locks; \
    def.bullet = body.bullet; \
    def.can_sleep = !body.sleepless; \
    def.awake = !body.asleep; \
    def.enabled = !body.disabled; \
    def.owner = body.owner

idem_body lab_add(lab *t, lab_shape shape, lab_body body) {
    idem_body made;
    if (t->d == 2) {
        idem_body2_def def = idem_body2_def_of(body.type);
        DESCRIBE_BODY(def, body, fixed2);
        def.angle = FIXED(body.turn.z);
        def.angular_velocity = FIXED(body.spin.z);
        made = idem_body2_create(t->world, &def);
    } else {
        idem_body3_def def = idem_body3_def_of(body.type);
        DESCRIBE_BODY(def, body, fixed3);
        def.rotation = quat_of(body.turn);
        def.angular_velocity = fixed3(body.spin);
        def.gyroscopic = !body.no_gyroscope;
        made = idem_body3_create(t->world, &def);
    }
    cr_assert(!idem_body_is_null(made), "%s", idem_world_error(t->world)->message);
    if (shape.kind) {
        lab_attach(t, made, shape);
    }
    return made;
}

// ---- Reading

#define BODY_OF(def, real, ...) \
    (lab_body) { \
        .type = def.type, .at = real(def.position), .velocity = real(def.velocity), \
        .linear_damping = REAL(def.linear_damping), .angular_damping = REAL(def.angular_damping), \
        .gravity_scale = REAL(def.gravity_scale), .locks = def.locks, .bullet = def.bullet, \
        .asleep = !def.awake, .sleepless = !def.can_sleep, .disabled = !def.enabled, .owner = def.owner, \
        __VA_ARGS__ \
    }

lab_body lab_read(const lab *t, idem_body body) {
    if (t->d == 2) {
        idem_body2_def def = idem_body2_def_of(IDEM_STATIC);
        OK(idem_body2_read(t->world, body, &def, NULL));
        return BODY_OF(def, vec_of2, .turn = {0, 0, REAL(def.angle)},
                       .spin = {0, 0, REAL(def.angular_velocity)});
    }
    idem_body3_def def = idem_body3_def_of(IDEM_STATIC);
    OK(idem_body3_read(t->world, body, &def, NULL));
    return BODY_OF(def, vec_of, .turn = turn_of(def.rotation), .spin = vec_of(def.angular_velocity),
                   .no_gyroscope = !def.gyroscopic);
}

vec lab_position(const lab *t, idem_body body) {
    return lab_read(t, body).at;
}
vec lab_velocity(const lab *t, idem_body body) {
    return lab_read(t, body).velocity;
}
vec lab_spin(const lab *t, idem_body body) {
    return lab_read(t, body).spin;
}
bool lab_awake(const lab *t, idem_body body) {
    return !lab_read(t, body).asleep;
}

static idem_mass3 mass_of(const lab *t, idem_body body) {
    if (t->d == 2) {
        idem_mass2 flat;
        OK(idem_body2_read_mass(t->world, body, &flat, NULL));
        return (idem_mass3){
            flat.mass, {flat.centre.x, flat.centre.y, 0}, {0, 0, flat.gyration}, IDEM_QUAT_IDENTITY};
    }
    idem_mass3 mass;
    OK(idem_body3_read_mass(t->world, body, &mass, NULL));
    return mass;
}

double lab_mass(const lab *t, idem_body body) {
    return REAL(mass_of(t, body).mass);
}

vec lab_centre(const lab *t, idem_body body) {
    lab_body now = lab_read(t, body);
    return vec_add(now.at, vec_turn(vec_of(mass_of(t, body).centre), now.turn));
}

vec lab_angular_momentum(const lab *t, idem_body body) {
    lab_body now = lab_read(t, body);
    idem_mass3 mass = mass_of(t, body);
    vec axes = turn_of(mass.axes), k = vec_of(mass.gyration);
    vec spin = vec_turn(vec_turn(now.spin, vec_scale(now.turn, -1)), vec_scale(axes, -1));
    vec own = {spin.x * k.x * k.x, spin.y * k.y * k.y, spin.z * k.z * k.z};
    return vec_scale(vec_turn(vec_turn(own, axes), now.turn), REAL(mass.mass));
}

double lab_kinetic_energy(const lab *t, idem_body body) {
    lab_body now = lab_read(t, body);
    return (lab_mass(t, body) * vec_dot(now.velocity, now.velocity) +
            vec_dot(now.spin, lab_angular_momentum(t, body))) /
           2;
}

idem_shape lab_shape_of(const lab *t, idem_body body) {
    idem_shape shape = {0};
    size_t count = 0;
    OK(idem_body_shapes(t->world, body, &shape, 1, &count, NULL));
    return shape;
}
