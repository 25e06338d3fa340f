// Blasts and their shields.
#include "dynamics/lab.h"

static idem_blast_def blast_at(vec centre, double radius, double impulse) {
    idem_blast_def def = idem_blast_def_default();
    def.centre = fixed3(centre);
    def.radius = FIXED(radius);
    def.impulse = FIXED(impulse);
    return def;
}

static void blast(lab *t, idem_blast_def def) {
    OK(idem_world_blast(t->world, &def));
}

TestInBoth(blast, the_impulse_falls_in_a_line_from_the_centre) {
    idem_body balls[30];
    EACH (i, balls) {
        balls[i] = DYNAMIC(t, BALL(0.5, .density = 1 + i), .at = lab_random_vec(t, 5), .asleep = true);
    }
    blast(t, blast_at(V(0.5, -1), 5, -12));
    EACH (i, balls) {
        vec away = vec_sub(lab_position(t, balls[i]), V(0.5, -1));
        double impulse = -12 * fmax(0, 1 - fmax(vec_length(away) - 0.5, 0) / 5);
        NEAR_VEC(lab_velocity(t, balls[i]),
                 vec_scale(away, impulse / lab_mass(t, balls[i]) / vec_length(away)), 1e-4);
        NEAR_VEC(lab_spin(t, balls[i]), V(0), 1e-3);
        cr_expect_eq(lab_awake(t, balls[i]), impulse != 0);
    }
}

TestInBoth(blast, a_body_gets_one_impulse_at_its_nearest_point) {
    idem_body body = DYNAMIC(t, CUBE(0.5, .offset = {0, 1}), .at = {2.5});
    lab_attach(t, body, CUBE(0.5, .offset = {0, -1}));
    blast(t, blast_at(V(0, 1.25), 8, 4));
    NEAR_VEC(lab_velocity(t, body), V(1.5), 1e-5);
    NEAR_VEC(lab_angular_momentum(t, body), V(0, 0, -3 * 1.25), 1e-3);
}

TestInBoth(blast, it_keeps_to_its_mask_and_its_top_speed) {
    idem_body light = DYNAMIC(t, CUBE(0.5, .density = 0.001), .at = {1.5});
    idem_body heavy = DYNAMIC(t, CUBE(0.5, .density = 100), .at = {-1.5});
    idem_body spared[] = {DYNAMIC(t, CUBE(0.5, .layers = 2), .at = {0, 2}),
                          KINEMATIC(t, CUBE(0.5), .at = {0, -2}),
                          DYNAMIC(t, CUBE(0.5, .sensor = true), .at = {2, 2}),
                          DYNAMIC(t, CUBE(0.5), .at = {-2, 2}, .disabled = true)};
    idem_blast_def def = blast_at(V(0), 10, 100);
    def.mask = 1;
    def.max_speed = FIXED(20);
    blast(t, def);
    NEAR_VEC(lab_velocity(t, light), V(20), 1e-4);
    NEAR_VEC(lab_velocity(t, heavy), V(-0.9), 1e-6);
    EACH (i, spared) {
        NEAR_VEC(lab_velocity(t, spared[i]), V(0), 0);
    }
}

TestInBoth(blast, walls_shield_even_from_a_blast_on_their_face) {
    const double distances[] = {2, 0.003, 0, -0.001};
    for (int i = 0; i < 4 * 5; i++) {
        RESET(t);
        lab_note("case %d", i);
        int wall = i / 4;
        BODY(t, BOX(0.01, 3, 3, .layers = wall == 3 ? 2 : 1, .sensor = wall == 4),
             .type = wall < 3 ? wall : IDEM_STATIC, .at = {0.01});
        idem_body behind = DYNAMIC(t, CUBE(0.5), .at = {0.52});
        idem_body before = DYNAMIC(t, CUBE(0.5), .at = {-3});
        idem_blast_def def = blast_at(V(-distances[i % 4]), 5, 1);
        def.shield_mask = 1;
        blast(t, def);
        NEAR(lab_velocity(t, behind).x > 0, wall > IDEM_KINEMATIC, 0);
        cr_expect_lt(lab_velocity(t, before).x, 0);
    }
}

TestInBoth(blast, the_ground_shields_nothing_that_lies_on_it) {
    for (int i = 0; i < 6; i++) {
        RESET(t);
        if (i % 2) {
            STATIC(t, ASSET(lab_sheet(t, 10, 2)));
        }
        for (int tile = -8; tile < 8 && i % 2 == 0; tile++) {
            STATIC(t, BOX(0.5, 0.5, 5), .at = {tile + 0.5, -0.5});
        }
        idem_body things[] = {DYNAMIC(t, CUBE(0.5), .at = {3, 0.5}), DYNAMIC(t, BALL(0.05), .at = {-2, 0.05}),
                              DYNAMIC(t, BOX(1, 0.02, 1), .at = {-5, 0.02})};
        lab_run(t, 60);
        blast(t, blast_at(V(0.2, i < 2 ? 0 : i < 4 ? 0.001 : 1), 8, 1e-3));
        EACH (k, things) {
            cr_expect(lab_awake(t, things[k]), "thing %zu in case %d", k, i);
        }
    }
}
