// Rods and particles as state: what is refused on loading, and what is drawn.
#include "dynamics/rope_kit.h"

#include "dynamics/rods.h"
#include "replay/validate.h"

TestInBoth(rods, refuse_runs_of_points_that_do_not_add_up) {
    for (int damage = 0; damage < 5; damage++) {
        RESET(t);
        rope_between(t, idem_rod_def_default(), V(0), V(1), 3);
        rope_between(t, idem_rod_def_default(), V(2), V(3), 3);
        OK(idm_world_validate(t->world, NULL));
        if (damage < 3)
            edit_rod(t->world, 1)->first = (uint32_t)damage * 2; // shared, astride, and past the end
        else if (damage == 3)
            edit_rod(t->world, 1)->count = 2;
        else
            edit_rod_link(t->world, 1)->hold = IDEM_ROD_TIED;
        cr_expect_eq(idm_world_validate(t->world, NULL), IDEM_DAMAGED, "damage %d", damage);
    }
}

static void count_point(void *context, idem_vec3 point, idem_draw_role role, idem_body body) {
    (void)point, (void)body;
    ((int *)context)[role == IDEM_DRAW_PARTICLE]++;
}

static void count_line(void *context, idem_vec3 from, idem_vec3 to, idem_draw_role role, idem_body body) {
    (void)from, (void)to, (void)body;
    ((int *)context)[2] += role == IDEM_DRAW_ROD;
}

TestInBoth(rods, are_drawn_with_their_pins_and_so_are_particles) {
    OK(rope_pin(t, rope_between(t, idem_rod_def_default(), V(0), V(1), 5), 0, V(0)));
    idem_swarm_def swarm = idem_swarm_def_default();
    idem_particle particle = {.radius = FIXED(0.01), .lifetime = FIXED(1)};
    OK(idem_swarm_emit(t->world, idem_swarm_create(t->world, &swarm), (idem_particle[]){particle, particle},
                       2));
    int counts[3] = {0};
    idem_draw_def def = idem_draw_def_default();
    def.line = count_line;
    def.point = count_point;
    def.context = counts;
    OK(idem_world_draw(t->world, &def, NULL));
    cr_expect(counts[0] == 1 && counts[1] == 2 && counts[2] == 4);
}
