// Mass, centre and inertia against their closed forms.
#include "dynamics/lab.h"
#include "property/twins.h"

// A solid in its own frame: its volume, and its principal inertias for each kilogram.
struct solid {
    double volume;
    vec inertia;
};

static struct solid flat_solid(lab_shape s) {
    double r = s.radius, h = s.half_length;
    if (r == 0) {
        return (struct solid){4 * s.half.x * s.half.y,
                              {0, 0, (s.half.x * s.half.x + s.half.y * s.half.y) / 3}};
    }
    double disc = PI * r * r, middle = 4 * r * h;
    double moment = disc * (r * r / 2 + h * h + 8 * r * h / (3 * PI)) + middle * (r * r + h * h) / 3;
    return (struct solid){disc + middle, {0, 0, moment / (disc + middle)}};
}

static struct solid spatial_solid(lab_shape s) {
    double r = s.radius, h = s.half_length;
    if (r == 0) {
        vec q = {s.half.x * s.half.x / 3, s.half.y * s.half.y / 3, s.half.z * s.half.z / 3};
        return (struct solid){8 * s.half.x * s.half.y * s.half.z, {q.y + q.z, q.x + q.z, q.x + q.y}};
    }
    double ball = s.kind == IDEM_CYLINDER ? 0 : 4 * PI * r * r * r / 3, tube = 2 * PI * r * r * h;
    double across =
        (ball * (0.4 * r * r + h * h + 0.75 * r * h) + tube * (r * r / 4 + h * h / 3)) / (ball + tube);
    return (struct solid){ball + tube, {across, (0.4 * ball + tube / 2) * r * r / (ball + tube), across}};
}

static struct solid solid_of(const lab *t, lab_shape shape) {
    return t->d == 2 ? flat_solid(shape) : spatial_solid(shape);
}

static double inertia_about(vec principal, vec axis) {
    return principal.x * axis.x * axis.x + principal.y * axis.y * axis.y + principal.z * axis.z * axis.z;
}

static idem_mass3 mass_of(const lab *t, idem_body body) {
    idem_mass3 mass;
    OK(twin_read_mass(t->d, t->world, body, &mass, NULL));
    return mass;
}

static double inertia_found(const idem_mass3 *mass, vec axis) {
    vec g = vec_of(mass->gyration);
    return inertia_about(V(g.x * g.x, g.y * g.y, g.z * g.z),
                         vec_of(idem_quat_apply(idem_quat_inverse(mass->axes), fixed3(axis))));
}

// The inertias about these six axes fix the whole tensor. 2D has only the first.
static const vec axes[] = {{0, 0, 1}, {1, 0, 0}, {0, 1, 0}, {0.6, 0.8, 0}, {0, 0.6, 0.8}, {0.8, 0, 0.6}};

static void expect_mass_of_shapes(const lab *t, idem_body body, const lab_shape *shapes, size_t count,
                                  double size) {
    double total = 0;
    vec moment = {0};
    for (size_t i = 0; i < count; i++) {
        double part = solid_of(t, shapes[i]).volume * shapes[i].density;
        total += part;
        moment = vec_add(moment, vec_scale(shapes[i].offset, part));
    }
    vec centre = vec_scale(moment, 1 / total);
    idem_mass3 found = mass_of(t, body);
    NEAR(REAL(found.mass), total, 1e-6 * total + 1e-9);
    NEAR_VEC(vec_of(found.centre), centre, 1e-6 * size);
    for (size_t axis = 0; axis < (t->d == 2 ? 1 : LENGTH_OF(axes)); axis++) {
        double inertia = 0;
        for (size_t i = 0; i < count; i++) {
            struct solid solid = solid_of(t, shapes[i]);
            vec arm = vec_cross(vec_sub(shapes[i].offset, centre), axes[axis]);
            double own = inertia_about(solid.inertia, vec_turn(axes[axis], vec_scale(shapes[i].turn, -1)));
            inertia += solid.volume * shapes[i].density * (own + vec_dot(arm, arm)) / total;
        }
        NEAR(inertia_found(&found, axes[axis]), inertia, 1e-6 * inertia);
    }
}

static lab_shape any_shape(lab *t, size_t kind, double size) {
    double a = lab_random(t, 0.3, 1) * size, b = lab_random(t, 0.3, 1) * size,
           c = lab_random(t, 0.3, 1) * size;
    const lab_shape kinds[] = {BALL(a), CAPSULE(a, b), BOX(a, b, c), HULL(a, b, c), CYLINDER(a, b)};
    lab_shape shape = kinds[kind % (t->d == 2 ? 4 : 5)];
    shape.density = lab_random(t, 0.5, 20);
    shape.offset = lab_random_vec(t, 3 * size);
    shape.turn = lab_random_turn(t);
    return shape;
}

TestInBoth(mass, follows_turned_shapes_as_they_are_added_changed_and_removed) {
    const double sizes[] = {0.04, 1, 60};
    for (size_t round = 0; round < 30; round++) {
        double size = sizes[round % LENGTH_OF(sizes)];
        lab_note("round %zu", round);
        idem_body body = DYNAMIC(t, (lab_shape){0}, .at = lab_random_vec(t, 1e5), .turn = lab_random_turn(t));
        lab_shape shapes[4];
        idem_shape handles[4];
        EACH (i, shapes) {
            shapes[i] = any_shape(t, round / 3 + i, size);
            handles[i] = lab_attach(t, body, shapes[i]);
            expect_mass_of_shapes(t, body, shapes, i + 1, size);
        }
        lab_attach(t, body, BALL(size, .sensor = true));
        shapes[2].density = 7;
        OK(idem_shape_set_density(t->world, handles[2], FIXED(7)));
        OK(idem_shape_destroy(t->world, handles[0]));
        expect_mass_of_shapes(t, body, shapes + 1, 3, size);
        OK(twin_set_mass(t->d, t->world, body,
                         &(idem_mass3){FIXED(1), {0}, IDEM_VEC3(1, 1, 1), IDEM_QUAT_IDENTITY}));
        OK(idem_body_set_type(t->world, body, IDEM_STATIC));
        OK(twin_set_mass(t->d, t->world, body, NULL));
        OK(idem_body_set_type(t->world, body, IDEM_DYNAMIC));
        expect_mass_of_shapes(t, body, shapes + 1, 3, size);
    }
}

TestInBoth(mass, is_at_least_a_milligram) {
    NEAR(lab_mass(t, DYNAMIC(t, BALL(0.005, .density = 1e-6))), 1e-6, 1e-9);
    NEAR(lab_mass(t, DYNAMIC(t, BALL(1, .density = 0))), 1e-6, 1e-9);
    NEAR(lab_mass(t, DYNAMIC(t, (lab_shape){0})), 1e-6, 1e-9);
}

Test(mass, a_full_tensor_gives_its_principal_axes) {
    const idem_vec3 rows[3] = {IDEM_VEC3(4, -1, 0.5), IDEM_VEC3(-1, 3, 0.25), IDEM_VEC3(0.5, 0.25, 5)};
    idem_mass3 mass = {0};
    OK(idem_mass3_set_inertia(&mass, rows, NULL));
    EACH (i, axes) {
        vec a = axes[i];
        vec image = {vec_dot(vec_of(rows[0]), a), vec_dot(vec_of(rows[1]), a), vec_dot(vec_of(rows[2]), a)};
        NEAR(inertia_found(&mass, a), vec_dot(image, a), 1e-7);
    }
}

Test(mass, a_tensor_that_no_body_has_is_refused) {
    const idem_vec3 skewed[3] = {IDEM_VEC3(1, 0.5, 0), IDEM_VEC3(0, 1, 0), IDEM_VEC3(0, 0, 1)};
    const idem_vec3 indefinite[3] = {IDEM_VEC3(1, 2, 0), IDEM_VEC3(2, 1, 0), IDEM_VEC3(0, 0, 1)};
    const idem_vec3 extreme[3] = {{1, INT64_MIN, 0}, {INT64_MIN, 1, 0}, {0, 0, 1}};
    const idem_vec3 *const tensors[] = {skewed, indefinite, extreme};
    for (int i = 0; i < 3; i++) {
        idem_mass3 mass = {0};
        idem_error error;
        cr_assert_eq(idem_mass3_set_inertia(&mass, tensors[i], &error), IDEM_INVALID);
        cr_assert_str_eq(error.message, i == 0 ? "rows are not symmetric" : "rows are not positive definite");
        cr_assert_eq(mass.gyration.x | mass.axes.w, 0);
    }
}
