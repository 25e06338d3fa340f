// What husks rule out, against the true distance along the way.
#include "dynamics/husk.h"
#include "dynamics/lab.h"
#include "dynamics/motion.h"

static lab_shape any_shape(lab *t, int kind, double size) {
    vec half = vec_scale(vec_add(V(0.6, 0.6, 0.6), lab_random_vec(t, 0.5)), size);
    const lab_shape shapes[] = {BALL(half.x), CAPSULE(half.x, half.y), BOX(half.x, half.y, half.z),
                                HULL(half.x, half.y, half.z), CYLINDER(half.x, half.y)};
    return shapes[kind % (t->d + 2)];
}

static struct geometry inner(idem_geometry of) {
    return (struct geometry){(int)of.kind, of.radius, of.half_length, of.half_extents, of.asset, NULL};
}

static struct part any_facet(lab *t, double size, idem_vec3 corners[3]) {
    for (int i = 0; i < 3; i++) {
        corners[i] = fixed3(lab_random_vec(t, 2 * size));
    }
    vec other = t->d == 2 ? V(0, 0, -1) : vec_of(vec3_sub(corners[2], corners[0]));
    vec normal = vec_cross(vec_of(vec3_sub(corners[1], corners[0])), other);
    return (struct part){.geometry = {.kind = GEOMETRY_FACET, .corners = corners},
                         .normal = fixed3(vec_scale(normal, 1 / vec_length(normal)))};
}

struct course {
    struct part part;
    struct geometry mover;
    struct pose start;
    idem_vec3 shift;
};

static idem_fx distance_at(const lab *t, const struct course *course, idem_fx fraction) {
    struct pose pose = course->start;
    pose.position = vec3_add(pose.position, vec3_scale(course->shift, fraction));
    return t->world->geometry
        ->separation(&course->part.geometry, &course->mover, &pose, t->world->tuning.slop)
        .distance;
}

// The distance between convex things is convex along a line.
static idem_fx least_distance(const lab *t, const struct course *course, idem_fx until) {
    idem_fx from = 0;
    while (until - from > 2) {
        idem_fx third = (until - from) / 3;
        if (distance_at(t, course, from + third) < distance_at(t, course, until - third)) {
            until -= third;
        } else {
            from += third;
        }
    }
    return distance_at(t, course, from);
}

TestInBoth(husk, rules_out_most_misses_and_never_a_touch) {
    int misses = 0, ruled_out = 0, advanced = 0;
    for (int round = 0; round < 600; round++) {
        double size = (const double[]){0.05, 1, 2000}[round / 7 % 3];
        idem_geometry mover = lab_geometry(t, any_shape(t, round, size));
        idem_geometry fixed = lab_geometry(t, any_shape(t, round / 11, size));
        idem_vec3 corners[3];
        vec shift = lab_random_vec(t, round % 13 == 0 ? 0 : 8 * size), turn = lab_random_turn(t);
        struct placement from = {fixed3(vec_add(lab_random_vec(t, 3 * size), vec_scale(shift, -0.6))),
                                 FIXED(turn.z), fixed_pose3(V(0), turn).rotation};
        struct course course = {round / 5 % 2 ? any_facet(t, size, corners)
                                              : (struct part){.geometry = inner(fixed)},
                                inner(mover), pose_of_placement(t->d, &from), fixed3(shift)};
        struct husk husk = idm_husk_of(t->world, &course.mover);
        struct moving_husk moving;
        idm_move_husk(&moving, t->world, &husk, &course.start, course.shift, FIXED(1e-4));
        idem_fx limit = FIXED(lab_random(t, 0.3, 1)), earliest = 0;
        bool may_meet = idm_husk_may_meet(t->world, &moving, &course.part, limit, &earliest);
        if (!may_meet || earliest > 0) {
            cr_assert_gt(least_distance(t, &course, may_meet ? earliest : limit), 0, "round %d", round);
        }
        if (t->d == 2 && may_meet && earliest > 0 && mover.kind != IDEM_HULL && fixed.kind != IDEM_HULL) {
            // In the plane, it goes all the way to the touch.
            cr_assert_lt(distance_at(t, &course, earliest), FIXED(1e-4 + 1e-6 * size), "round %d", round);
        }
        misses += least_distance(t, &course, limit) > 0;
        ruled_out += !may_meet;
        advanced += may_meet && earliest > 0;
        idem_asset_release(mover.asset);
        idem_asset_release(fixed.asset);
    }
    cr_expect(ruled_out > 0.75 * misses && advanced > 60, "%d of %d; %d advanced", ruled_out, misses,
              advanced);
}

// The triangle is so large that its corners play no part.
TestInBoth(husk, goes_all_the_way_to_a_face_or_an_edge) {
    const idem_vec3 corners[3] = {fixed3(V(-50, 0, 0)), fixed3(V(0, 0, t->d == 3 ? 50 : 0)),
                                  fixed3(V(50, 0, 0))};
    int met = 0;
    for (int round = 0; round < 300; round++) {
        vec above = vec_add(V(0, 5, 0), lab_random_vec(t, 2)), turn = lab_random_turn(t);
        struct placement from = {fixed3(above), FIXED(turn.z), fixed_pose3(V(0), turn).rotation};
        struct course course = {{{.kind = GEOMETRY_FACET, .corners = corners}, 0, {0, FX_ONE, 0}},
                                inner(lab_geometry(t, any_shape(t, round % 3, 1))),
                                pose_of_placement(t->d, &from),
                                fixed3(vec_scale(vec_add(lab_random_vec(t, 1), vec_scale(above, -1)), 2))};
        struct husk husk = idm_husk_of(t->world, &course.mover);
        struct moving_husk moving;
        idm_move_husk(&moving, t->world, &husk, &course.start, course.shift, FIXED(1e-4));
        idem_fx earliest = 0;
        if (idm_husk_may_meet(t->world, &moving, &course.part, FX_ONE, &earliest)) {
            idem_fx left = distance_at(t, &course, earliest);
            cr_assert(left > 0 && left < FIXED(1e-4), "round %d: %g", round, idem_fx_to_double(left));
            met++;
        } else {
            cr_assert_gt(least_distance(t, &course, FX_ONE), 0, "round %d", round);
        }
    }
    cr_expect_gt(met, 200);
}
