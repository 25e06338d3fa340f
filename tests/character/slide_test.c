// The slide core against a stub: a point among half-spaces, and a square among upright blocks.
#include "dynamics/lab.h"

#define SKIN 0.01
#define HALF 0.25

typedef struct stub {
    vec normals[4]; // of planes through the origin
    int count, sweeps;
    double block_x,
        block_top; // unless its top is 0, a block from there on, which only rays and the square meet
} stub;

static void offer(const idem_slide_cast *cast, double fraction, vec normal, vec point, int id,
                  idem_slide_hit *hit) {
    double closing = -vec_dot(normal, vec_of(cast->displacement));
    double best = hit->id ? REAL(hit->fraction) : 2;
    if (fraction < best ||
        (fraction == best && closing > -vec_dot(vec_of(hit->normal), vec_of(cast->displacement)))) {
        *hit = (idem_slide_hit){FIXED(fraction), fixed3(normal), fixed3(point), (uint64_t)id + 1, 0};
    }
}

// The fraction at which a gap closes, or more than 1.
static double time_to(double gap, double closing) {
    return closing < 1e-8 || gap - closing > -1e-8 || gap < -1e-4 ? 2 : gap < 1e-6 ? 0 : gap / closing;
}

static void sweep_block(const stub *world, const idem_slide_cast *cast, idem_slide_hit *hit) {
    vec from = vec_of(cast->from);
    vec way = vec_of(cast->displacement);
    double reach = cast->is_ray ? 0 : HALF + SKIN;
    double front = time_to(world->block_x - reach - from.x, way.x);
    if (front <= 1 && from.y + front * way.y < world->block_top + reach - 1e-6) {
        offer(cast, front, V(-1, 0, 0), V(world->block_x, fmax(from.y - reach, 0), from.z), 8, hit);
    }
    double top = time_to(from.y - reach - world->block_top, -way.y);
    if (top <= 1 && from.x + top * way.x > world->block_x - reach + 1e-6) {
        offer(cast, top, V(0, 1, 0), V(fmax(from.x, world->block_x), world->block_top, from.z), 8, hit);
    }
}

static bool sweep_stub(void *context, const idem_slide_cast *cast, idem_slide_hit *hit) {
    stub *world = context;
    world->sweeps++;
    double reach = cast->is_ray ? 0 : HALF + REAL(cast->skin);
    for (int i = 0; i < world->count; i++) {
        vec normal = vec_scale(world->normals[i], 1 / vec_length(world->normals[i]));
        double time = time_to(vec_dot(normal, vec_of(cast->from)) - reach,
                              -vec_dot(normal, vec_of(cast->displacement)));
        vec at = vec_add(vec_of(cast->from), vec_scale(vec_of(cast->displacement), time));
        if (time <= 1) {
            offer(cast, time, normal, vec_sub(at, vec_scale(normal, reach)), i, hit);
        }
    }
    if (world->block_top > 0) {
        sweep_block(world, cast, hit);
    }
    return hit->id != 0;
}

typedef struct puck {
    stub world;
    idem_slide_def def;
    idem_slide_memory memory;
    idem_slide_result result;
} puck;

#define PLANES(...) ((stub){{__VA_ARGS__}, LENGTH_OF(((vec[]){__VA_ARGS__}))})
#define ON_FLOOR (HALF + SKIN)

static puck puck_at(stub world, vec at) {
    puck made = {world, idem_slide_def_default()};
    made.def.sweep = sweep_stub;
    made.def.half_height = made.def.radius = FIXED(HALF);
    made.def.position = fixed3(at);
    return made;
}

static vec push(puck *p, vec way) {
    idem_error error = {0};
    p->def.context = &p->world;
    p->def.displacement = p->def.velocity = fixed3(way);
    cr_assert_eq(idem_slide(&p->def, &p->memory, &p->result, &error), IDEM_OK, "%s", error.message);
    p->def.position = p->result.position;
    return vec_of(p->result.position);
}

Test(slide, keeps_the_skin_at_any_angle_and_goes_on_along_the_plane) {
    for (int degrees = 2; degrees <= 90; degrees += 11) {
        puck p = puck_at(PLANES({0, 0, 1}), V(0, 0, 0.3));
        vec way = V(3 * cos(degrees * DEGREES), 0, -3 * sin(degrees * DEGREES));
        NEAR_VEC(push(&p, way), V(way.x, 0, ON_FLOOR), 1e-6);
        NEAR_VEC(vec_of(p.result.velocity), V(way.x, 0, 0), 1e-6);
        cr_assert(p.result.on_wall && !p.result.on_floor && p.result.collision_count == 1);
    }
}

Test(slide, follows_a_crease_and_rests_in_it_to_the_bit) {
    puck p = puck_at(PLANES({-0.2, 0, 1}, {-0.2, 0, -1}), V(-4, 0, 0.1));
    double x = -ON_FLOOR * sqrt(1.04) / 0.2;
    NEAR_VEC(push(&p, V(5, 1, 0)), V(x, 1, 0), 1e-6);
    cr_assert(p.result.collision_count == 2 && p.result.collisions[0].hit.id == 2);
    idem_vec3 rest = p.result.position;
    p.def.rules.max_slides = 1;
    for (int i = 0; i < 20; i++) {
        push(&p, V(0.1 + i, 0, 0.01 * i));
        cr_assert(memcmp(&rest, &p.result.position, sizeof rest) == 0 && p.result.blocked);
    }
    NEAR_VEC(push(&p, V(1, 2, 0)), V(x, 3, 0), 1e-6); // one slide is enough, for it remembers both planes
    p.world.count = 0;
    NEAR_VEC(push(&p, V(1, 0, 0)), V(x + 1, 3, 0), 1e-6); // but not once they are gone
}

Test(slide, stops_when_it_is_out_of_slides) {
    puck p = puck_at(PLANES({-0.2, 0, 1}, {-0.2, 0, -1}), V(-4, 0, 0.1));
    p.def.rules.max_slides = 1;
    cr_assert_lt(push(&p, V(5, 1, 0)).y, 0.6);
}

Test(slide, tells_floor_from_wall_and_ceiling_about_any_up) {
    const vec ups[] = {{0, 1, 0}, {0, 0, -2}, {1, 1, 0}};
    const int angles[][2] = {
        {0, IDEM_FLOOR}, {45, IDEM_FLOOR}, {46, IDEM_WALL}, {134, IDEM_WALL}, {135, IDEM_CEILING}};
    EACH (u, ups) {
        EACH (a, angles) {
            vec axis = vec_cross(ups[u], V(1, 2, 3));
            vec normal = vec_turn(ups[u], vec_scale(axis, angles[a][0] * DEGREES / vec_length(axis)));
            puck p = puck_at(PLANES(normal), normal);
            p.def.rules.up = fixed3(ups[u]);
            push(&p, vec_scale(normal, -1));
            cr_assert_eq(p.result.collisions[0].surface, (uint32_t)angles[a][1]);
            cr_assert_eq(p.result.on_floor, angles[a][1] == IDEM_FLOOR);
            cr_assert_eq(p.result.on_ceiling, angles[a][1] == IDEM_CEILING);
        }
    }
}

Test(slide, does_not_creep_on_a_slope_and_keeps_its_heading) {
    puck p = puck_at(PLANES({-0.8, 1, 0}), V(0, 1, 0));
    vec landed = push(&p, V(0, -5, 0));
    NEAR(landed.x, 0, 0);
    NEAR_VEC(push(&p, V(0, -1, 0)), landed, 0);
    cr_assert(p.result.on_floor && !p.result.blocked && vec_length(vec_of(p.result.velocity)) == 0);
    vec gone = vec_sub(push(&p, V(0.1, -0.01, 0.1)), landed);
    NEAR(gone.z, gone.x, 1e-8);
    NEAR(gone.x, 0.1 * 2 / 2.64, 1e-6); // the nearest point of the line (1, 0.8, 1)
}

Test(slide, steep_surfaces_are_upright_unless_told_otherwise) {
    for (int upright = 0; upright < 2; upright++) {
        puck p = puck_at(PLANES({0, 1, 0}, {-2, 1, 0}), V(-1, 0.3, 0));
        p.def.rules.upright_walls = upright;
        p.def.rules.snap_distance = 0;
        push(&p, V(0, -1, 0));
        cr_assert_eq(push(&p, V(3, 0, 0)).y > ON_FLOOR + 1e-6, !upright);
    }
}

Test(slide, can_keep_its_velocity_against_walls_alone) {
    puck p = puck_at(PLANES({0, 1, 0}, {-1, 0, 0}), V(-1, 1, 0));
    p.def.rules.keep_wall_velocity = true;
    NEAR_VEC(push(&p, V(2, -3, 1)), V(-ON_FLOOR, ON_FLOOR, 1), 1e-6);
    NEAR_VEC(vec_of(p.result.velocity), V(2, 0, 1), 1e-6);
}

Test(slide, steps_onto_a_low_block_only) {
    const double cases[][3] = {
        {0.29, 0.3, 0.29}, {0.31, 0.3, 0}, {0.1, 0, 0}}; // its top, the step height, the rise
    EACH (i, cases) {
        puck p = puck_at((stub){{{0, 1, 0}}, 1, 0, 1, cases[i][0]}, V(0, 0.3, 0));
        p.def.rules.step_height = FIXED(cases[i][1]);
        push(&p, V(0, -1, 0));
        NEAR_VEC(push(&p, V(2, -0.01, 0)), V(cases[i][2] > 0 ? 2 : 1 - ON_FLOOR, ON_FLOOR + cases[i][2], 0),
                 1e-6);
        cr_assert(p.result.on_floor && p.result.stepped == (cases[i][2] > 0) &&
                  p.result.on_wall != p.result.stepped);
    }
}

static bool sweep_nonsense(void *context, const idem_slide_cast *cast, idem_slide_hit *hit) {
    (void)cast;
    *hit = *(const idem_slide_hit *)context;
    return true;
}

static void expect_refusal(const puck *p, const char *words) {
    puck copy = *p;
    idem_error error = {0};
    cr_assert_eq(idem_slide(&copy.def, &copy.memory, &copy.result, &error), IDEM_INVALID);
    cr_assert(strstr(error.message, words), "%s", error.message);
    cr_assert_eq(memcmp(&copy.memory, &p->memory, sizeof p->memory), 0);
}

Test(slide, refuses_what_is_out_of_range) {
    idem_slide_hit hit = {.fraction = -1, .normal = {0, IDEM_FX_ONE, 0}};
    puck p = puck_at(PLANES({0, 1, 0}), V(0, 1, 0));
    p.def.sweep = sweep_nonsense;
    p.def.context = &hit;
    expect_refusal(&p, "fraction");
    hit = (idem_slide_hit){.normal = {IDEM_FX_MAX, 0, 0}};
    expect_refusal(&p, "normal");
    p.memory.plane_count = 9;
    expect_refusal(&p, "memory");
    p.def.displacement.x = INT64_MIN;
    expect_refusal(&p, "displacement");
    p.def.sweep = NULL;
    expect_refusal(&p, "sweep");
    p.def.rules.max_slides = 13;
    expect_refusal(&p, "max_slides");
}
