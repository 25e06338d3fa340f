// What holds a body bears its whole load, calmly.
#include "dynamics/rig.h"

#define LINKS 10

// The chain is nudged to swing at about 0.2 rad/s.
static void hang_load(lab *t, lab_shape link, double pitch, double load) {
    RESET(t, .sleep = false);
    idem_body links[LINKS];
    idem_joint joints[LINKS];
    EACH (i, links) {
        double depth = (i + 0.5) * pitch;
        link.density = i == LINKS - 1 ? load : 1;
        links[i] = DYNAMIC(t, link, .at = {0, -depth}, .velocity = {0.2 * depth, 0, 0.1 * depth});
        joints[i] = JOINT(t, BALL, i ? links[i - 1] : WORLD, links[i], .at = {0, -pitch * i});
    }
    double fastest = 0;
    for (int tick = 0; tick < 200; tick++) {
        lab_run(t, 1);
        EACH (i, links) {
            fastest = fmax(fastest, vec_length(lab_spin(t, links[i])));
        }
    }
    lab_note("pitch %g, load %g", pitch, load);
    NEAR(fastest, 0, 1);
    NEAR(rig_gap(t, joints[LINKS / 2]), 0, 0.0003 * load);
}

TestInBoth(loads, a_chain_does_not_flutter_under_a_great_weight) {
    const double loads[] = {100, 200, 400};
    EACH (i, loads) {
        hang_load(t, BALL(0.075, .mask = 0), 0.2, loads[i]);
        hang_load(t, CAPSULE(0.01, 0.04, .mask = 0), 0.1, loads[i]);
    }
}

static const double dampings[] = {0.5, 6, 100};

TestInBoth(loads, damping_leaves_a_hanging_body_its_weight_and_a_held_one_its_torque) {
    EACH (i, dampings) {
        RESET(t, .sleep = false);
        idem_body box = DYNAMIC(t, CUBE(0.5), .linear_damping = dampings[i], .angular_damping = dampings[i]);
        idem_joint weld = JOINT(t, WELD, WORLD, box, .at = {0, 0});
        for (int tick = 0; tick < 60; tick++) {
            OK(lab_torque(t, box, V(0, 0, 3)));
            lab_run(t, 1);
        }
        lab_note("damping %g", dampings[i]);
        NEAR(REAL(rig_measure(t, weld).force.y) / lab_mass(t, box), 10, 0.01);
        NEAR(REAL(rig_measure(t, weld).torque.z), -3, 0.003);
    }
}

TestInBoth(loads, damping_leaves_a_resting_body_its_weight) {
    EACH (i, dampings) {
        RESET(t, .sleep = false);
        idem_body pan = DYNAMIC(t, BOX(1, 0.25, 1));
        idem_joint scales = JOINT(t, WELD, WORLD, pan, .at = {0, 0});
        idem_body box = DYNAMIC(t, CUBE(0.5), .at = {0, 0.75}, .linear_damping = dampings[i]);
        lab_run(t, 60);
        lab_note("damping %g", dampings[i]);
        NEAR((REAL(rig_measure(t, scales).force.y) - 10 * lab_mass(t, pan)) / lab_mass(t, box), 10, 0.01);
    }
}

TestInBoth(loads, a_damped_body_slides_at_its_terminal_speed) {
    const double slope = 0.8, friction = 0.4;
    RAMP(t, slope, .friction = friction);
    idem_body box = DYNAMIC(t, CUBE(0.5, .friction = friction), .at = {-0.5 * sin(slope), 0.5 * cos(slope)},
                            .turn = {0, 0, slope}, .linear_damping = 6);
    lab_run(t, 120);
    NEAR(vec_length(lab_velocity(t, box)), 10 * (sin(slope) - friction * cos(slope)) / 6, 0.002);
}
