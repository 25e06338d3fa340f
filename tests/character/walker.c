// Characters for the lab.
#include "character/walker.h"

idem_character_def walker_def(const lab *t) {
    return idem_character_def_of(t->world, idem_ball(IDEM_FX_ONE));
}

walker walker_add(lab *t, lab_shape shape, vec feet, const idem_character_def *def) {
    walker who = {.half_height = shape.half.y + shape.radius + shape.half_length};
    idem_character_def made = def ? *def : walker_def(t);
    made.geometry = lab_geometry(t, shape);
    made.position = fixed3(V(feet.x, feet.y + who.half_height + SKIN, t->d == 2 ? 0 : feet.z));
    who.body = idem_character_create(t->world, &made);
    cr_assert_not(idem_body_is_null(who.body), "%s", idem_world_error(t->world)->message);
    return who;
}

vec walker_feet(const lab *t, const walker *who) {
    return vec_sub(lab_position(t, who->body), V(0, who->half_height + SKIN, 0));
}

idem_character_state walker_move(lab *t, walker *who, vec velocity) {
    idem_move move = idem_move_at(fixed3(V(velocity.x, velocity.y, t->d == 2 ? 0 : velocity.z)));
    if (idem_character_move(t->world, who->body, &move, &who->last) != IDEM_OK) {
        cr_assert_fail("%s", idem_world_error(t->world)->message);
    }
    return who->last.state;
}

idem_character_state walker_walk(lab *t, walker *who, vec velocity, double jump) {
    double fall = who->last.state.on_floor ? 0 : REAL(who->last.state.velocity.y);
    return walker_move(t, who, V(velocity.x, jump != 0 ? jump : fall - 10.0 / 60, velocity.z));
}

walk_summary walker_run(lab *t, walker *who, vec velocity, int ticks) {
    walk_summary summary = {.highest = -INFINITY};
    for (int tick = 0; tick < ticks; tick++) {
        idem_character_state state = walker_walk(t, who, velocity, 0);
        lab_run(t, 1);
        summary.in_air += !state.on_floor;
        summary.on_wall += state.on_wall;
        summary.blocked += state.blocked;
        summary.embedded += state.embedded;
        summary.landings += state.landed;
        summary.highest = fmax(summary.highest, REAL(state.position.y) - who->half_height - SKIN);
    }
    return summary;
}

idem_body walker_block(lab *t, double left, double bottom, double right, double top) {
    return STATIC(t, BOX((right - left) / 2, (top - bottom) / 2, 50),
                  .at = {(left + right) / 2, (bottom + top) / 2});
}

size_t walker_events(const lab *t, idem_event_type type, idem_body a, idem_body b) {
    size_t count = 0;
    for (size_t i = 0; i < t->log_count; i++) {
        const idem_event *event = &t->log[i];
        count += event->type == type &&
                 ((idem_body_equal(event->a.body, a) && idem_body_equal(event->b.body, b)) ||
                  (idem_body_equal(event->a.body, b) && idem_body_equal(event->b.body, a)));
    }
    return count;
}
