// Lists of bodies and contacts, and debug drawing.
#include "dynamics/lab.h"
#include "dynamics/pairs.h"

TestInBoth(listing, bodies_and_shapes_come_by_rising_index) {
    idem_body made[5], listed[6] = {0};
    EACH (i, made) {
        made[i] = DYNAMIC(t, BALL(0.5), .at = {2.0 * i}, .disabled = i == 3);
    }
    idem_shape later = lab_attach(t, made[4], BALL(0.1));
    OK(idem_body_destroy(t->world, made[1]));
    idem_shape reusing = lab_attach(t, made[4], BALL(0.1));
    size_t count = 0;
    OK(idem_world_bodies(t->world, listed, 3, &count, NULL));
    cr_expect_eq(count, 4);
    cr_expect_arr_eq(listed, ((idem_body[]){made[0], made[2], made[3], {0}}), 4 * sizeof *listed);
    idem_shape shapes[3];
    OK(idem_body_shapes(t->world, made[4], shapes, 3, &count, NULL));
    cr_expect(count == 3 && idem_shape_equal(shapes[0], reusing) && idem_shape_equal(shapes[2], later));
    cr_expect(idem_body_equal(idem_shape_body(t->world, later), made[4]));
    cr_expect_eq(idem_body_shapes(t->world, made[1], shapes, 3, &count, NULL), IDEM_STALE_HANDLE);
    cr_expect_eq(idem_world_bodies(t->world, NULL, 3, &count, NULL), IDEM_INVALID);
    cr_expect_eq(idem_zone_occupants(t->world, 0, listed, 3, &count, NULL), IDEM_INVALID);
    cr_expect_eq(idem_sensor_occupants(t->world, later, listed, 3, &count, NULL), IDEM_INVALID);
}

static double total_force(const idem_contact *contact) {
    double total = 0;
    for (uint32_t i = 0; i < contact->point_count; i++) {
        total += REAL(contact->forces[i]);
    }
    return total;
}

TestInBoth(listing, contacts_bear_the_weight_above_them) {
    const double cases[][3] = {{1, 60, 1}, {0.01, 30, 1}, {1e6, 120, 1}, {5, 60, 50}};
    EACH (i, cases) {
        double mass = cases[i][0], m = cases[i][2], weight = 10 * m * mass;
        RESET(t, .tick_rate = cases[i][1], .units_per_metre = m, .gravity = {0, -10 * m});
        lab_note("case %zu", i);
        idem_body floor = STATIC(t, BOX(9 * m, m, 9 * m, .material = 3), .at = {0, -m});
        idem_body low = DYNAMIC(t, CUBE(0.5 * m, .density = 2 * mass / pow(m, t->d)), .at = {0, 0.5 * m});
        idem_body high = DYNAMIC(t, CUBE(0.5 * m, .density = mass / pow(m, t->d)), .at = {0, 1.5 * m});
        lab_run(t, 2 * cases[i][1]);
        idem_contact contacts[2];
        size_t count = 0;
        OK(idem_body_contacts(t->world, low, contacts, 2, &count, NULL));
        cr_assert_eq(count, 2);
        cr_expect_eq(contacts[0].b.material, 3);
        EACH (k, contacts) {
            const idem_contact *contact = &contacts[k];
            cr_expect(idem_body_equal(contact->a.body, low) &&
                      idem_body_equal(contact->b.body, k ? high : floor));
            NEAR_VEC(vec_of(contact->normal), V(0, k ? 1 : -1), 1e-3);
            NEAR(total_force(contact) / weight, k ? 1 : 3, 0.02);
            cr_assert_eq(contact->point_count, 2 * (t->d - 1));
            for (uint32_t p = 0; p < contact->point_count; p++) {
                NEAR(fabs(REAL(contact->points[p].x)) / m, 0.5, 0.005);
                NEAR(REAL(contact->points[p].y) / m, k, 0.005);
                NEAR(REAL(contact->separations[p]) / m, -0.0025, 0.0025);
            }
        }
        OK(idem_body_contacts(t->world, low, contacts, 1, &count, NULL));
        cr_expect(count == 2 && idem_body_equal(contacts[0].b.body, floor));
    }
}

TestInBoth(listing, a_beam_shares_its_weight_by_the_lever_rule) {
    STATIC(t, CAPSULE(0.1, 2, .turn = {PI / 2}), .at = {-1, t->d == 2 ? -2.1 : -0.1});
    STATIC(t, CAPSULE(0.1, 2, .turn = {PI / 2}), .at = {3, t->d == 2 ? -2.1 : -0.1});
    idem_body beam = DYNAMIC(t, BOX(4, 0.25, 0.5), .at = {0, 0.25});
    lab_run(t, 120);
    idem_contact contacts[2];
    size_t count = 0;
    OK(idem_body_contacts(t->world, beam, contacts, 2, &count, NULL));
    cr_assert_eq(count, 2);
    NEAR(total_force(&contacts[0]), 30, 0.5);
    NEAR(total_force(&contacts[1]), 10, 0.5);
}

TestInBoth(listing, contact_points_stay_on_a_rolling_ball) {
    FLOOR(t);
    idem_body ball = DYNAMIC(t, BALL(0.5), .at = {0, 0.5}, .velocity = {6}, .spin = {0, 0, -12});
    lab_run(t, 20);
    idem_contact contact;
    size_t count = 0;
    OK(idem_body_contacts(t->world, ball, &contact, 1, &count, NULL));
    cr_assert_eq(count, 1);
    NEAR_VEC(vec_of(contact.points[0]), V(lab_position(t, ball).x), 0.005);
    OK(lab_set_pose(t, ball, V(0, 30), V(0)));
    lab_run(t, 1);
    OK(idem_body_contacts(t->world, ball, &contact, 1, &count, NULL));
    cr_expect_eq(count, 0);
}

// For each role, the number of lines and points, and the box round them.
struct canvas {
    int lines[8], points[8];
    vec low[8], high[8];
    idem_body bodies[8];
};

static void mark(struct canvas *canvas, idem_vec3 point, idem_draw_role role, idem_body body) {
    vec at = vec_of(point), *low = &canvas->low[role], *high = &canvas->high[role];
    if (idem_body_is_null(canvas->bodies[role])) {
        *low = *high = at;
    }
    *low = V(fmin(low->x, at.x), fmin(low->y, at.y), fmin(low->z, at.z));
    *high = V(fmax(high->x, at.x), fmax(high->y, at.y), fmax(high->z, at.z));
    canvas->bodies[role] = body;
}

static void draw_line(void *canvas, idem_vec3 from, idem_vec3 to, idem_draw_role role, idem_body body) {
    ((struct canvas *)canvas)->lines[role]++;
    mark(canvas, from, role, body);
    mark(canvas, to, role, body);
}

static void draw_point(void *canvas, idem_vec3 point, idem_draw_role role, idem_body body) {
    ((struct canvas *)canvas)->points[role]++;
    mark(canvas, point, role, body);
}

static struct canvas draw(const lab *t, bool extras, uint64_t mask) {
    struct canvas canvas = {0};
    idem_draw_def def = idem_draw_def_default();
    def.shapes = !extras;
    def.bounds = def.contacts = def.centres = extras;
    def.mask = mask;
    def.context = &canvas;
    OK(idem_world_draw(t->world, &def, NULL));
    def.line = draw_line;
    def.point = draw_point;
    OK(idem_world_draw(t->world, &def, NULL));
    return canvas;
}

TestInBoth(listing, outlines_are_drawn_in_place_by_role) {
    idem_body bodies[5];
    EACH (role, bodies) {
        bodies[role] = BODY(t, BOX(1, 2, 3, .offset = {1}, .sensor = role == IDEM_DRAW_SENSOR),
                            .type = role < 2 ? role : IDEM_DYNAMIC, .at = {10.0 * role},
                            .turn = {0, 0, PI / 2}, .asleep = role == IDEM_DRAW_ASLEEP);
    }
    DYNAMIC(t, CUBE(1), .disabled = true);
    DYNAMIC(t, CUBE(1, .layers = 2));
    uint64_t hash = idem_world_hash(t->world);
    struct canvas canvas = draw(t, false, 1);
    double depth = t->d == 2 ? 0 : 3;
    EACH (role, bodies) {
        cr_expect_eq(canvas.lines[role], t->d == 2 ? 4 : 12);
        cr_expect(idem_body_equal(canvas.bodies[role], bodies[role]));
        NEAR_VEC(canvas.low[role], V(10.0 * role - 2, 0, -depth), 1e-6);
        NEAR_VEC(canvas.high[role], V(10.0 * role + 2, 2, depth), 1e-6);
    }
    cr_expect_eq(canvas.lines[IDEM_DRAW_BOUNDS] + canvas.points[IDEM_DRAW_CENTRE], 0);
    cr_expect_eq(idem_world_hash(t->world), hash);
}

TestInBoth(listing, bounds_contacts_and_centres_are_drawn_on_request) {
    FLOOR(t, .layers = 2);
    DYNAMIC(t, CUBE(0.5, .offset = {2}), .at = {0, 0.5});
    lab_run(t, 10);
    struct canvas canvas = draw(t, true, 1);
    cr_expect_eq(canvas.lines[IDEM_DRAW_AWAKE], 0);
    cr_expect_eq(canvas.lines[IDEM_DRAW_BOUNDS], t->d == 2 ? 4 : 12);
    cr_expect(canvas.low[IDEM_DRAW_BOUNDS].x < 1.5 && canvas.high[IDEM_DRAW_BOUNDS].y > 1);
    NEAR(canvas.high[IDEM_DRAW_BOUNDS].x, 2.75, 0.25);
    cr_expect_eq(canvas.points[IDEM_DRAW_CONTACT], 2 * (t->d - 1));
    NEAR_VEC(canvas.low[IDEM_DRAW_CONTACT], V(1.5, 0, t->d == 2 ? 0 : -0.5), 0.005);
    cr_expect_eq(canvas.points[IDEM_DRAW_CENTRE], 1);
    NEAR_VEC(canvas.low[IDEM_DRAW_CENTRE], V(2, 0.5), 0.005);
    cr_expect_eq(draw(t, true, 4).points[IDEM_DRAW_CONTACT], 0);
}

// A loaded state may have a contact that touches before its events have said so.
TestInBoth(listing, every_contact_that_is_counted_is_written) {
    FLOOR(t);
    idem_body box = DYNAMIC(t, CUBE(0.5), .at = {0, 0.5});
    lab_run(t, 2);
    edit_pair(t->world, 0)->flags &= ~(uint32_t)PAIR_TOUCHING;
    idem_contact contact = {0};
    size_t count = 0;
    OK(idem_body_contacts(t->world, box, &contact, 1, &count, NULL));
    cr_expect(count == 1 && idem_body_equal(contact.a.body, box));
}
