// Crowds of characters, bodies and rods on every kind of ground, among clutter. They reach the rare branches
// that the frozen scenes do not, and ask what no hash holds: moves' results, and the surfaces of terrain.
#include "digests.h"

enum { SIDE = 16, CLUTTER = 40, WALKERS = 32, BODIES = 10, ROD_POINTS = 12 };
enum ground { FACETS, GRID, FIELD };

struct yard {
    idem_world *world;
    bool is_3d;
    idem_random random;
    uint64_t digest;
};

// A call that changes the yard's world.
#define CHANGE(call) insist(call, #call, idem_world_error(yard->world))
#define CREATE(handle) CHANGE((handle).generation ? IDEM_OK : IDEM_INVALID)

static idem_fx draw(struct yard *yard, idem_fx least, idem_fx most) {
    return idem_random_fx(&yard->random, least, most);
}

static idem_vec3 draw_vector(struct yard *yard, idem_fx least, idem_fx most) {
    idem_vec3 v;
    v.x = draw(yard, least, most);
    v.y = draw(yard, least, most);
    v.z = yard->is_3d ? draw(yard, least, most) : 0;
    return v;
}

static idem_vec3 draw_place(struct yard *yard, idem_fx low, idem_fx high) {
    idem_vec3 place = draw_vector(yard, ONE, 7 * ONE);
    place.x *= yard->is_3d ? 1 : 4;
    place.y = draw(yard, low, high);
    return place;
}

// The first three kinds suit a character.
static idem_geometry draw_geometry(struct yard *yard, int kind, idem_fx most) {
    idem_vec3 size = draw_vector(yard, most / 4, most);
    idem_geometry box = yard->is_3d ? idem_box3(size) : idem_box2(idem_vec3_xy(size));
    idem_geometry kinds[] = {idem_capsule(size.x, size.y), box, idem_ball(size.x),
                             yard->is_3d ? idem_cylinder(size.x, size.y) : box};
    return kinds[kind % LENGTH_OF(kinds)];
}

static void add_body(struct yard *yard, idem_body_type type, idem_geometry geometry, idem_vec3 place,
                     idem_fx tilt) {
    idem_vec3 turn = draw_vector(yard, -tilt, tilt);
    if (yard->is_3d) {
        idem_body3_def body = idem_body3_def_of(type);
        body.position = place;
        body.rotation = idem_quat_from_rotation_vector(turn);
        idem_shape3_def shape = idem_shape3_def_of(geometry);
        CREATE(idem_shape3_create(yard->world, idem_body3_create(yard->world, &body), &shape));
    } else {
        idem_body2_def body = idem_body2_def_of(type);
        body.position = idem_vec3_xy(place);
        body.angle = turn.x;
        idem_shape2_def shape = idem_shape2_def_of(geometry);
        CREATE(idem_shape2_create(yard->world, idem_body2_create(yard->world, &body), &shape));
    }
}

// ---- Ground: hills about 1 m high, over 32 m in 2D and 8 by 8 in 3D

static idem_fx over_hills(void *context, idem_vec3 point) {
    (void)context;
    return point.y - ONE - idem_noise2(9, idem_vec2_of(point.x * 2 / 3, point.z * 2 / 3));
}

static idem_asset *make_facets(const struct yard *yard) {
    idem_fx heights[SIDE * SIDE];
    idem_vec2 points[SIDE * SIDE];
    for (int i = 0; i < SIDE * SIDE; i++) {
        heights[i] = -over_hills(NULL, idem_vec3_of(i % SIDE * ONE / 2, 0, i / SIDE * ONE / 2));
        points[i] = idem_vec2_of(i * ONE / 8, -over_hills(NULL, idem_vec3_of(i * ONE / 8, 0, 0)));
    }
    idem_asset *asset = NULL;
    INSIST(yard->is_3d
               ? idem_height_field_create(heights, SIDE, SIDE, IDEM_VEC2(0.5, 0.5), NULL, &asset, &error)
               : idem_chain_create(points, LENGTH_OF(points), false, NULL, &asset, &error));
    return asset;
}

static void note_first_chunk(struct yard *yard, const idem_asset *grid) {
    idem_voxel_triangle triangles[256] = {0};
    idem_contour_segment segments[LENGTH_OF(triangles)] = {0};
    idem_cell chunk = {0};
    size_t room = LENGTH_OF(triangles), count = 0;
    INSIST(yard->is_3d ? idem_voxels_chunk_triangles(grid, chunk, triangles, room, &count, &error)
                       : idem_bitmask_chunk_contour(grid, chunk, segments, room, &count, &error));
    NOTE_ALL(&yard->digest, count, idem_grid_chunk_hash(grid, chunk));
    for (size_t i = 0; i < count && i < room; i++) {
        if (yard->is_3d) {
            NOTE_NUMBERS(&yard->digest, triangles[i].corners);
            note(&yard->digest, triangles[i].id);
        } else {
            NOTE_ALL(&yard->digest, XY(segments[i].from), XY(segments[i].to), segments[i].id);
        }
    }
}

static idem_asset *make_grid(struct yard *yard) {
    uint8_t cells[2 * SIDE * 8 * 2 * SIDE];
    int width = (yard->is_3d ? 2 : 8) * SIDE, depth = yard->is_3d ? 2 * SIDE : 1;
    for (int i = 0; i < width * 8 * depth; i++) {
        idem_vec3 at = {i % width * ONE / 4, i / width % 8 * ONE / 4, i / width / 8 * ONE / 4};
        cells[i] = over_hills(NULL, at) < 0;
    }
    idem_grid_def def = idem_grid_def_of(ONE / 4, width, 8, depth);
    def.cells = cells;
    idem_asset *grid = NULL;
    INSIST((yard->is_3d ? idem_voxels_create : idem_bitmask_create)(&def, NULL, &grid, &error));
    note_first_chunk(yard, grid);
    return grid;
}

static void note_facet(void *digest, const idem_vec3 *corners, int count) {
    note_numbers(digest, corners, count * sizeof *corners);
}

static idem_asset *make_field(struct yard *yard) {
    idem_field_def def = idem_field_def_of(yard->is_3d ? 3 : 2, ONE / 2);
    def.max = yard->is_3d ? IDEM_VEC3(8, 3, 8) : IDEM_VEC3(32, 3, 0);
    idem_asset *field = NULL;
    INSIST(idem_field_from_function(&def, over_hills, NULL, NULL, &field, &error));
    INSIST(idem_field_chunk_surface(field, 0, note_facet, &yard->digest, &error));
    for (int i = 0; i < SIDE; i++) {
        idem_fx value;
        idem_vec3 gradient;
        INSIST(idem_field_sample(field, draw_place(yard, -ONE, 4 * ONE), &value, &gradient, &error));
        NOTE_ALL(&yard->digest, value, XYZ(gradient));
    }
    return field;
}

static void open_yard(struct yard *yard, idem_world_def def, enum ground ground) {
    yard->is_3d = def.dimensions == 3;
    INSIST(idem_world_create(&def, &yard->world, &error));
    idem_asset *asset = ground == FACETS ? make_facets(yard)
                        : ground == GRID ? make_grid(yard)
                                         : make_field(yard);
    add_body(yard, IDEM_STATIC, idem_asset_geometry(asset), IDEM_VEC3(0, 0, 0), 0);
    idem_asset_release(asset);
    for (int i = 0; i < CLUTTER; i++) {
        idem_geometry geometry = draw_geometry(yard, i, ONE * 2 / 3);
        add_body(yard, IDEM_STATIC, geometry, draw_place(yard, ONE / 2, 2 * ONE), i % 3 * ONE / 2);
    }
}

// ---- Characters, many of which start inside something

static idem_body add_walker(struct yard *yard, int number) {
    idem_character_def def = idem_character_def_of(yard->world, draw_geometry(yard, number % 3, ONE / 2));
    def.position = draw_place(yard, ONE / 2, 3 * ONE);
    def.rules.step_height = draw(yard, 0, ONE * 2 / 3);
    def.rules.roll_height = number & 1 ? ONE / 3 : 0;
    def.rules.seam_distance = number & 2 ? ONE / 5 : 0;
    def.rules.upright_walls = number & 4;
    def.rules.slope_limit = number % 5 == 0 ? ONE * 3 / 2 : draw(yard, ONE / 4, ONE);
    idem_body walker = idem_character_create(yard->world, &def);
    CREATE(walker);
    return walker;
}

static void walk(struct yard *yard, idem_body walker, idem_vec3 velocity) {
    idem_move move = idem_move_at(velocity);
    idem_move_result result;
    CHANGE(idem_character_move(yard->world, walker, &move, &result));
    const idem_character_state *state = &result.state;
    NOTE_ALL(&yard->digest, XYZ(state->velocity), state->on_floor, state->on_wall, state->on_ceiling,
             state->blocked, state->embedded, state->crushed, state->landed, state->stepped,
             XYZ(state->floor_velocity), result.touched_count, result.support_count);
    for (const idem_collision *c = result.collisions; c < result.collisions + result.collision_count; c++) {
        NOTE_ALL(&yard->digest, c->surface, c->b.shape.index, c->b.feature, c->b.cell, XYZ(c->position),
                 XYZ(c->point), XYZ(c->normal), c->speed);
    }
}

static void play_characters(struct yard *yard) {
    for (int i = 0; i < WALKERS; i++) {
        idem_body walker = add_walker(yard, i);
        for (int leg = 0; leg < 8; leg++) {
            idem_vec3 velocity = draw_vector(yard, -(4 + 4 * leg) * ONE, (4 + 4 * leg) * ONE);
            velocity.y = leg % 4 == 0 ? -20 * ONE : -ONE;
            for (int tick = 0; tick < 5; tick++) {
                walk(yard, walker, velocity);
            }
            CHANGE(idem_world_step(yard->world));
        }
    }
}

// ---- Bodies and a rod, which fall

static idem_fx outside_lump(void *context, idem_vec3 point) {
    (void)context;
    return idem_vec3_length(point) - ONE * 3 / 4 - idem_noise3(6, idem_vec3_scale(point, 2 * ONE)) / 5;
}

static void add_lump(struct yard *yard) {
    idem_field_def def = idem_field_def_of(yard->is_3d ? 3 : 2, yard->is_3d ? ONE / 3 : ONE / 8);
    def.max = idem_vec3_of(ONE, ONE, yard->is_3d ? ONE : 0);
    def.min = idem_vec3_negate(def.max);
    def.loose = true;
    idem_asset *lump = NULL;
    INSIST(idem_field_from_function(&def, outside_lump, NULL, NULL, &lump, &error));
    add_body(yard, IDEM_DYNAMIC, idem_asset_geometry(lump), draw_place(yard, 3 * ONE, 4 * ONE), ONE);
    idem_asset_release(lump);
}

// Nearly square to each other, where the choice between faces and edges is finest.
static void add_wall(struct yard *yard) {
    idem_geometry box = yard->is_3d ? idem_box3(IDEM_VEC3(0.5, 0.25, 0.5)) : idem_box2(IDEM_VEC2(0.5, 0.25));
    for (int i = 0; i < 16; i++) {
        idem_vec3 place = {-(2 + i / 4) * ONE, i % 4 * ONE / 2, 0};
        add_body(yard, i % 4 == 0 ? IDEM_STATIC : IDEM_DYNAMIC, box, place, ONE / 48);
    }
}

static void play_bodies(struct yard *yard) {
    add_lump(yard);
    add_wall(yard);
    for (int i = 0; i < BODIES; i++) {
        idem_geometry geometry = draw_geometry(yard, i, ONE / 2);
        add_body(yard, IDEM_DYNAMIC, geometry, draw_place(yard, ONE, 3 * ONE), ONE);
    }
    idem_vec3 points[ROD_POINTS];
    idem_vec2 flat[ROD_POINTS];
    for (int i = 0; i < ROD_POINTS; i++) {
        points[i] = idem_vec3_of(2 * ONE + i * ONE / 3, 3 * ONE, yard->is_3d ? 4 * ONE : 0);
        flat[i] = idem_vec3_xy(points[i]);
    }
    idem_rod_def rod = idem_rod_def_default();
    CREATE(yard->is_3d ? idem_rod3_create(yard->world, &rod, points, ROD_POINTS)
                       : idem_rod2_create(yard->world, &rod, flat, ROD_POINTS));
    for (int tick = 0; tick < 40; tick++) {
        CHANGE(idem_world_step(yard->world));
    }
}

// Each ground has other rates, up to those at which contacts stop stiffening.
static uint64_t play_everywhere(idem_world_def def, void (*play)(struct yard *yard)) {
    static const uint32_t tick_rates[] = {60, 20, 30}, substeps[] = {32, 2, 4};
    struct yard yard = {.random = idem_random_seeded(11)};
    for (enum ground ground = FACETS; ground <= FIELD; ground++) {
        def.tick_rate = tick_rates[ground];
        def.substeps = substeps[ground];
        open_yard(&yard, def, ground);
        play(&yard);
        note(&yard.digest, idem_world_hash(yard.world));
        idem_world_destroy(yard.world);
    }
    return yard.digest;
}

Test(frozen_yards, characters) {
    expect_digest("2D characters", 0x2e96c0e27f102446, play_everywhere(idem_world_def_2d(), play_characters));
    expect_digest("3D characters", 0x1acee27fd65bc292, play_everywhere(idem_world_def_3d(), play_characters));
}

Test(frozen_yards, bodies) {
    expect_digest("2D bodies", 0xba6efacd6e0d1c2d, play_everywhere(idem_world_def_2d(), play_bodies));
    expect_digest("3D bodies", 0xf3a07b3005a2cf9d, play_everywhere(idem_world_def_3d(), play_bodies));
}

static void add_chain(struct yard *yard, const idem_vec2 *points, size_t count, idem_vec3 place) {
    idem_asset *chain = NULL;
    INSIST(idem_chain_create(points, count, false, NULL, &chain, &error));
    add_body(yard, IDEM_STATIC, idem_asset_geometry(chain), place, 0);
    idem_asset_release(chain);
}

static void walk_from(struct yard *yard, idem_geometry geometry, idem_vec3 place) {
    idem_character_def def = idem_character_def_of(yard->world, geometry);
    def.position = place;
    def.rules.slope_limit = ONE * 3 / 2;
    idem_body walker = idem_character_create(yard->world, &def);
    for (int tick = 0; tick < 12; tick++) {
        walk(yard, walker, IDEM_VEC3(3, -1, 0));
    }
}

// Chance seldom builds these: ever sharper wedges to be pushed out of, and steps with ever steeper ground
// beyond.
Test(frozen_yards, wedges_and_steep_treads) {
    idem_world_def def = idem_world_def_2d();
    struct yard yard = {0};
    INSIST(idem_world_create(&def, &yard.world, &error));
    for (int i = 4; i < 20; i++) {
        idem_fx x = 10 * i * ONE, gradient = i * ONE / 4;
        idem_vec2 wedge[] = {{-ONE, i * ONE}, {0, 0}, {ONE, i * ONE}};
        add_chain(&yard, wedge, LENGTH_OF(wedge), idem_vec3_of(x, 10 * ONE, 0));
        walk_from(&yard, idem_ball(ONE / 2), idem_vec3_of(x, 10 * ONE + i * ONE * 12 / 25, 0));
        idem_vec2 step[] = {{-2 * ONE, 0}, {0, 0}, {0, ONE / 5}, {ONE, ONE / 5 + gradient}};
        add_chain(&yard, step, LENGTH_OF(step), idem_vec3_of(x, 0, 0));
        walk_from(&yard, idem_box2(IDEM_VEC2(0.25, 0.5)), idem_vec3_of(x - ONE / 2, ONE * 51 / 100, 0));
    }
    expect_digest("wedges and treads", 0x7167e35435ef67a8, yard.digest);
    idem_world_destroy(yard.world);
}
