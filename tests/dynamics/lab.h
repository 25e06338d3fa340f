// A kit on the public API, in doubles, with which one test body runs in both dimensions.
//
// Vectors are given in 3D and lose their z in 2D, where a spin or a turn keeps only its z. The kit asserts
// that its calls succeed, but for the commands that return a status.
#ifndef IDEM_TESTS_LAB_H
#define IDEM_TESTS_LAB_H

#include <criterion/criterion.h>
#include <math.h>

#include "idem.h"

// The macros below give defaults, which their arguments override.
#pragma GCC diagnostic ignored "-Woverride-init"
#pragma GCC diagnostic ignored "-Wmissing-field-initializers"

#define PI 3.14159265358979323846
#define DEGREES (PI / 180)
#define LENGTH_OF(array) (sizeof(array) / sizeof *(array))
#define EACH(index, array) for (size_t index = 0; index < LENGTH_OF(array); index++)
#define OK(call) cr_assert_eq(call, IDEM_OK, "%s was refused", #call)
#define NEAR(value, wanted, tolerance) lab_expect_near(value, wanted, tolerance, #value, __LINE__)
#define NEAR_VEC(value, wanted, tolerance) lab_expect_near_vec(value, wanted, tolerance, #value, __LINE__)

// Defines the tests name_2d and name_3d, whose body has a world with the default settings in `t`.
#define TestInBoth(suite, name) \
    static void suite##_##name(lab *t); \
    Test(suite, name##_2d) { \
        lab_test(2, suite##_##name); \
    } \
    Test(suite, name##_3d) { \
        lab_test(3, suite##_##name); \
    } \
    static void suite##_##name(lab *t)

// ---- Vectors

typedef struct vec {
    double x, y, z;
} vec;

#define V(...) ((vec){__VA_ARGS__})

vec vec_add(vec a, vec b);
vec vec_sub(vec a, vec b);
vec vec_scale(vec v, double factor);
vec vec_cross(vec a, vec b);
double vec_dot(vec a, vec b);
double vec_length(vec v);
double vec_distance(vec a, vec b);
vec vec_turn(vec v, vec turn); // a turn is an axis times an angle
vec vec_of(idem_vec3 v);
idem_vec2 fixed2(vec v);
idem_vec3 fixed3(vec v);
idem_pose2 fixed_pose2(vec at, vec turn);
idem_pose3 fixed_pose3(vec at, vec turn);

#define FIXED(value) idem_fx_from_double(value)
#define REAL(value) idem_fx_to_double(value)

// ---- Worlds

typedef struct lab {
    int d;
    idem_world *world;
    idem_event *log; // every event of the steps that lab_run took in this world
    size_t log_count;
    uint64_t random;
} lab;

typedef struct lab_settings {
    vec gravity;
    uint32_t tick_rate, substeps;
    double units_per_metre;
    bool sleep;
    idem_lanes lanes;
} lab_settings;

// Replaces the world with an empty one: RESET(t, .sleep = false).
#define RESET(t, ...) \
    lab_reset(t, (lab_settings){.gravity = {0, -10, 0}, \
                                .tick_rate = 60, \
                                .substeps = 4, \
                                .units_per_metre = 1, \
                                .sleep = true, \
                                __VA_ARGS__})
#define WEIGHTLESS .gravity = {0, 0, 0}

void lab_test(int d, void (*body)(lab *t));
void lab_reset(lab *t, lab_settings settings); // also opens a lab that has only its `d`
void lab_close(lab *t);
void lab_run(lab *t, int ticks);
size_t lab_count(const lab *t, idem_event_type type);                     // in the log
idem_event lab_event(const lab *t, idem_event_type type, size_t ordinal); // from 0; it must be there
double lab_random(lab *t, double low, double high);
vec lab_random_vec(lab *t, double extent); // within ±extent along each axis of the dimension
vec lab_random_turn(lab *t);

// Words that a failed NEAR adds to its message, until the next note.
void lab_note(const char *format, ...);
const char *lab_noted(void);
void lab_expect_near(double value, double wanted, double tolerance, const char *what, int line);
void lab_expect_near_vec(vec value, vec wanted, double tolerance, const char *what, int line);

// ---- Shapes and bodies

typedef struct lab_shape {
    idem_geometry_kind kind; // 0 is no shape; a hull is the box `half`, unless it has an asset
    double radius, half_length;
    vec half;
    const idem_asset *asset; // lab_attach releases it
    vec offset, turn;
    double density, friction, restitution, rolling_resistance;
    uint64_t material, layers, mask, zone, owner;
    vec surface_velocity, one_way;
    bool sensor;
} lab_shape;

#define SHAPE(...) \
    ((lab_shape){.density = 1, .friction = 0.6, .layers = 1, .mask = IDEM_ALL_LAYERS, __VA_ARGS__})
#define BALL(r, ...) SHAPE(.kind = IDEM_BALL, .radius = (r), __VA_ARGS__)
#define BOX(x, y, z, ...) SHAPE(.kind = IDEM_BOX, .half = {x, y, z}, __VA_ARGS__)
#define CUBE(half, ...) BOX(half, half, half, __VA_ARGS__)
#define HULL(x, y, z, ...) SHAPE(.kind = IDEM_HULL, .half = {x, y, z}, __VA_ARGS__)
#define CAPSULE(r, h, ...) SHAPE(.kind = IDEM_CAPSULE, .radius = (r), .half_length = (h), __VA_ARGS__)
#define CYLINDER(r, h, ...) SHAPE(.kind = IDEM_CYLINDER, .radius = (r), .half_length = (h), __VA_ARGS__)
#define ASSET(made, ...) SHAPE(.kind = IDEM_HULL, .asset = (made), __VA_ARGS__) // of any kind

// Level ground at y = 0, centred on the origin, of `cells` a side: a chain in 2D, and in 3D a mesh.
const idem_asset *lab_sheet(const lab *t, int cells, double cell_size);
// The same as a height field, which starts at the origin.
const idem_asset *lab_field(int cells, double cell_size);

typedef struct lab_body {
    idem_body_type type;
    vec at, turn, velocity, spin;
    double linear_damping, angular_damping, gravity_scale;
    uint32_t locks;
    bool bullet, asleep, sleepless, disabled, no_gyroscope;
    uint64_t owner;
} lab_body;

// DYNAMIC(t, BALL(0.5), .at = {0, 3})
#define BODY(t, shape, ...) lab_add(t, shape, (lab_body){.gravity_scale = 1, __VA_ARGS__})
#define DYNAMIC(t, shape, ...) BODY(t, shape, .type = IDEM_DYNAMIC, __VA_ARGS__)
#define KINEMATIC(t, shape, ...) BODY(t, shape, .type = IDEM_KINEMATIC, __VA_ARGS__)
#define STATIC(t, shape, ...) BODY(t, shape, .type = IDEM_STATIC, __VA_ARGS__)
#define FLOOR(t, ...) STATIC(t, BOX(100, 1, 100, __VA_ARGS__), .at = {0, -1, 0}) // its top is at y = 0

// Its top passes through the origin and rises towards +x.
#define RAMP(t, angle, ...) \
    STATIC(t, BOX(100, 1, 10, __VA_ARGS__), .at = {sin(angle), -cos(angle), 0}, .turn = {0, 0, angle})

idem_body lab_add(lab *t, lab_shape shape, lab_body body);
idem_shape lab_attach(lab *t, idem_body body, lab_shape shape);
idem_geometry lab_geometry(const lab *t, lab_shape shape); // the caller releases its asset

// ---- Reading

lab_body lab_read(const lab *t, idem_body body);
vec lab_position(const lab *t, idem_body body);
vec lab_velocity(const lab *t, idem_body body);
vec lab_spin(const lab *t, idem_body body);
bool lab_awake(const lab *t, idem_body body);
double lab_mass(const lab *t, idem_body body);
vec lab_centre(const lab *t, idem_body body);           // of mass, in the world
vec lab_angular_momentum(const lab *t, idem_body body); // about that centre
double lab_kinetic_energy(const lab *t, idem_body body);
idem_shape lab_shape_of(const lab *t, idem_body body); // its first

// ---- Commands. A null point is the centre of mass.

idem_status lab_set_pose(lab *t, idem_body body, vec at, vec turn);
idem_status lab_set_target(lab *t, idem_body body, vec at, vec turn);
idem_status lab_set_velocity(lab *t, idem_body body, vec velocity);
idem_status lab_set_spin(lab *t, idem_body body, vec spin);
idem_status lab_impulse(lab *t, idem_body body, vec impulse, const vec *point);
idem_status lab_force(lab *t, idem_body body, vec force, const vec *point);
idem_status lab_angular_impulse(lab *t, idem_body body, vec impulse);
idem_status lab_torque(lab *t, idem_body body, vec torque);
idem_status lab_set_gravity(lab *t, vec gravity);
idem_status lab_set_surface_velocity(lab *t, idem_shape shape, vec velocity);
idem_status lab_set_one_way(lab *t, idem_shape shape, vec side);

// ---- Queries. The query may be null, and lists return their whole count.

idem_hit lab_ray(const lab *t, vec from, vec to, const idem_query *query);
bool lab_ray_any(const lab *t, vec from, vec to, const idem_query *query);
size_t lab_ray_all(const lab *t, vec from, vec to, const idem_query *query, idem_hit *hits, size_t capacity);
idem_hit lab_sweep(const lab *t, lab_shape shape, vec from, vec to, const idem_query *query);
size_t lab_overlap(const lab *t, lab_shape shape, vec at, const idem_query *query, idem_hit *hits,
                   size_t capacity);
size_t lab_shapes_at(const lab *t, vec point, const idem_query *query, idem_hit *hits, size_t capacity);
idem_hit lab_closest(const lab *t, vec point, double within, const idem_query *query);

#endif
