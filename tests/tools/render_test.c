// idem render, judged by its pixels against geometry.
#include "scene_kit.h"

#include "idem/drawing.h"
#include "idem/failure.h"

#include <png.h>
#include <stdlib.h>

KIT_SUITE(render);

typedef struct picture {
    int width, height;
    uint8_t pixels[1 << 17][3];
} picture;

static picture *load(const char *name) {
    static picture loaded[2];
    static int turn;
    picture *into = &loaded[turn ^= 1];
    png_image image = {.version = PNG_IMAGE_VERSION};
    cr_assert(png_image_begin_read_from_file(&image, scratch_path(name)), "%s", image.message);
    image.format = PNG_FORMAT_RGB;
    cr_assert(image.width * image.height <= LENGTH_OF(into->pixels) &&
              png_image_finish_read(&image, NULL, into->pixels, 0, NULL));
    into->width = (int)image.width;
    into->height = (int)image.height;
    return into;
}

// Of the pixels in which two pictures differ clearly, from the middle of the picture, with y up.
typedef struct blot {
    double area;
    point centre;
    region bounds;
} blot;

static blot compare(const char *name, const char *other_name) {
    const picture *a = load(name), *b = load(other_name);
    blot found = {.bounds = NO_REGION};
    for (int i = 0; i < a->width * a->height; i++) {
        int difference = 0, row = i / a->width;
        for (int k = 0; k < 3; k++)
            difference += abs(a->pixels[i][k] - b->pixels[i][k]);
        point at = {i % a->width + 0.5 - a->width / 2.0, a->height / 2.0 - row - 0.5, 0};
        if (difference > 30) {
            found.centre = along(found.centre, minus(at, found.centre), 1 / ++found.area);
            found.bounds = with_point(found.bounds, at);
        }
    }
    return found;
}

#define SIZE "--size", "120x90"

static void draw_the_sky(void) {
    kit_scene("empty.json", 2, "");
    KIT_SUCCEED("render", "empty.json", SIZE, "-o", "sky.png");
}

#define AT(keys, shape) "'bodies':[{'type':'static','position':<2,1,0>," keys "'shapes':[{" shape "}]}]"
#define STAIRS "'cell_size':2,'offset':<-2,-2,-0.1>,'size':<2,2,1>,'solid':[{'min':<0,0,0>,'size':<2,1,1>}]"
#define DISC "'type':'sdf','cell_size':0.25,'min':<-3,-3,-3>,'max':<3,3,3>,'field':{'type':'ball','radius':2}"

// At 10 pixels a metre. Outlines and smoothing add up to a pixel all round.
Test(render, flat_shapes_cover_their_area_in_their_place) {
    static const struct {
        const char *members;
        double area, perimeter, x, y;
    } cases[] = {
        {AT("", "'type':'ball','radius':2"), 4 * HALF_TURN, 12.6, 2, 1},
        {AT("'angle':1.5707963,", "'type':'capsule','radius':1,'half_length':1,'offset':[0,3],'angle':1"),
         4 + HALF_TURN, 10.3, -1, 1},
        {AT("'angle':0.5,", "'type':'box','half_extents':[2,1]"), 8, 12, 2, 1},
        {AT("", "'type':'hull','points':[[0,0],[3,0],[0,-3]]"), 4.5, 10.3, 3, 0},
        {AT("", "'type':'box','half_extents':[1000,1],'offset':[-1000,0]"), 16, 18, -2, 1}, // mostly unseen
        {AT("", "'type':'bitmask'," STAIRS), 6, 9.7, 2, 0}, // its corners are cut
        {AT("", DISC), 4 * HALF_TURN, 12.6, 2, 1},
    };
    draw_the_sky();
    for (size_t i = 0; i < LENGTH_OF(cases); i++) {
        kit_scene("a.json", 2, cases[i].members);
        KIT_SUCCEED("render", "a.json", SIZE, "--centre", "0,0", "--span", "12", "-o", "a.png");
        blot found = compare("a.png", "sky.png");
        double extra = (found.area - 100 * cases[i].area) / (10 * cases[i].perimeter);
        cr_expect(extra > 0 && extra < 1.1 &&
                      length_of(along(found.centre, (point){cases[i].x, cases[i].y, 0}, -10)) < 0.7,
                  "%s: %g pixels at (%g, %g)", cases[i].members, found.area, found.centre.x, found.centre.y);
    }
}

Test(render, rods_and_particles_show_where_they_are) {
    static const char *const scenes[] = {
        "'rods':[{'points':[<1,1,0>,<3,1,0>]}]",
        "'gravity':<0,0,0>,'swarms':[{'name':'s'}],"
        "'actions':[{'tick':0,'do':'emit','swarm':'s','position':<2,1,0>,'lifetime':9}]"};
    draw_the_sky();
    for (int i = 0; i < 4; i++) {
        kit_scene("a.json", 2 + i / 2, scenes[i % 2]);
        if (i < 2)
            KIT_SUCCEED("render", "a.json", SIZE, "--tick", "1", "--centre", "0,0", "--span", "12", "-o",
                        "a.png");
        else
            KIT_SUCCEED("render", "a.json", SIZE, "--tick", "1", "--eye", "0,0,20", "--centre", "0,0,0",
                        "--span", "12", "-o", "a.png");
        blot found = compare("a.png", "sky.png");
        cr_expect(found.area > 4 && length_of(minus(found.centre, (point){20, 10, 0})) < 0.7,
                  "case %d: %g pixels at (%g, %g)", i, found.area, found.centre.x, found.centre.y);
    }
}

// From 20 m away, a ball of radius 2 spans the angle asin(0.1), and 12 m there are 120 pixels.
Test(render, rays_show_a_ball_in_perspective) {
    static const char *const scenes[] = {AT("", "'type':'ball','radius':2"), AT("", DISC)};
    draw_the_sky();
    for (size_t i = 0; i < LENGTH_OF(scenes); i++) {
        kit_scene("a.json", 3, scenes[i]);
        KIT_SUCCEED("render", "a.json", SIZE, "--eye", "2,1,20", "--centre", "2,1,0", "--span", "12", "-o",
                    "a.png");
        blot found = compare("a.png", "sky.png");
        cr_expect_float_eq(sqrt(found.area / HALF_TURN), 200 * tan(asin(0.1)), 0.6, "%g pixels", found.area);
        cr_expect_lt(length_of(found.centre), 0.5);
    }
}

Test(render, angles_turn_the_camera_about_the_centre) {
    static const struct {
        const char *angles;
        int right, up;
    } views[] = {{"0,0", 1, 0}, {"180,0", -1, 0}, {"90,0", 0, 0}, {"90,90", 0, -1}};
    draw_the_sky();
    kit_scene("a.json", 3,
              AT("", "'type':'voxels','cell_size':1,'offset':[-0.5,-0.5,-0.5],'pattern':[['#']]"));
    for (size_t i = 0; i < LENGTH_OF(views); i++) {
        KIT_SUCCEED("render", "a.json", SIZE, "--centre", "0,1,0", "--span", "12", "--angles",
                    views[i].angles, "-o", "a.png");
        blot found = compare("a.png", "sky.png");
        cr_expect(found.area > 80 &&
                      length_of(along(found.centre, (point){views[i].right, views[i].up, 0}, -20)) < 1.5,
                  "%s: at (%g, %g)", views[i].angles, found.centre.x, found.centre.y);
    }
}

Test(render, the_camera_finds_a_small_thing_far_away_and_ignores_what_fell_off) {
    draw_the_sky();
    IN_BOTH_DIMENSIONS(d) {
        kit_scene("a.json", d,
                  "'bodies':[{'type':'static','position':<900000,7,-5000>,'shapes':[" KIT_CUBE "]},"
                  "{'position':<900000,-500,-5000>,'shapes':[" KIT_CUBE "]}]");
        KIT_SUCCEED("render", "a.json", SIZE, "-o", "a.png");
        region seen = compare("a.png", "sky.png").bounds;
        cr_expect(seen.high.y - seen.low.y > 70 && seen.high.y < 44 && seen.low.y > -44 &&
                      fabs(middle_of(seen).x) < 3,
                  "%dD: from %g to %g", d, seen.low.y, seen.high.y);
    }
}

Test(render, a_vast_floor_does_not_shrink_what_falls_to_it) {
    draw_the_sky();
    kit_scene(
        "a.json", 2,
        "'bodies':[{'type':'static','position':[0,-50],'shapes':[{'type':'box','half_extents':[900,50]}]},"
        "{'position':[7,2.5],'shapes':[" KIT_CUBE "]}]");
    KIT_SUCCEED("render", "a.json", SIZE, "-o", "a.png");
    blot found = compare("a.png", "sky.png"); // 3 m and a little of the floor fill the height
    cr_expect(found.bounds.high.y > 35 && found.bounds.high.y < 44 && found.bounds.low.y < -44 &&
                  found.area < 2500,
              "%g pixels from %g to %g", found.area, found.bounds.low.y, found.bounds.high.y);
}

Test(render, a_scene_its_snapshot_and_its_recording_look_the_same) {
    IN_BOTH_DIMENSIONS(d) {
        kit_eventful(d);
        KIT_SUCCEED("run", "scene.json", "--record", "r");
        KIT_SUCCEED("run", "scene.json", "--ticks", "25", "--save", "s");
        KIT_SUCCEED("render", "scene.json", SIZE, "--tick", "25", "-o", "a.png");
        KIT_SUCCEED("render", "s", SIZE, "--output", "b.png");
        cr_expect_eq(compare("a.png", "b.png").area, 0);
        const tool_result *piped = KIT_SUCCEED("render", "r", SIZE, "--tick=25", "-o", "-");
        scratch_write("b.png", piped->out, piped->out_size);
        cr_expect_eq(compare("a.png", "b.png").area, 0);
        KIT_SUCCEED("render", "r", SIZE, "-o", "b.png");
        cr_expect_gt(compare("a.png", "b.png").area, 20, "the end looks like tick 25");
        kit_failed(RUN_TOOL("render", "r", "--tick", "61", "-o", "c.png"), 2, "61");
        kit_failed(RUN_TOOL("render", "s", "--tick", "3", "-o", "c.png"), 2, "starts at tick 25");
        kit_failed(RUN_TOOL("render", "s", "--sheet", "3", "-o", "c.png"), 2, "needs a --tick");
    }
}

Test(render, marks_are_drawn_where_the_library_puts_them) {
    IN_BOTH_DIMENSIONS(d) {
        kit_scene("a.json", d, "'bodies':[{'position':<2,1,0>,'shapes':[" KIT_CUBE "]}]");
        const char *centre = d == 2 ? "0,0" : "0,0,0", *angles = d == 2 ? NULL : "--angles=0,0";
        KIT_SUCCEED("render", "a.json", SIZE, "--span=12", "--centre", centre, "-o", "a.png", angles);
        KIT_SUCCEED("render", "a.json", SIZE, "--span=12", "--centre", centre, "-o", "b.png",
                    "--show=centres", angles);
        blot found = compare("a.png", "b.png");
        cr_expect(found.area > 4 && length_of(minus(found.centre, (point){20, 10, 0})) < 0.7, "%dD", d);
    }
}

// Below its label.
static bool frame_matches(const picture *sheet, int left, int top, const picture *single) {
    for (int y = 20; y < single->height; y++) {
        if (memcmp(sheet->pixels[(top + y) * sheet->width + left], single->pixels[y * single->width],
                   3 * (size_t)single->width) != 0)
            return false;
    }
    return true;
}

Test(render, a_sheet_has_its_ticks_in_rows) {
    kit_eventful(2);
#define VIEW SIZE, "--centre", "1,1", "--span", "6"
    KIT_SUCCEED("render", "scene.json", VIEW, "--sheet", "4", "--columns", "3", "-o", "a.png");
    KIT_SUCCEED("render", "scene.json", VIEW, "--tick", "0,20,40,60", "--columns", "3", "-o", "b.png");
    cr_expect_eq(compare("a.png", "b.png").area, 0);
    KIT_SUCCEED("render", "scene.json", VIEW, "--tick", "60", "-o", "b.png");
    const picture *sheet = load("a.png"), *last = load("b.png");
    cr_assert(sheet->width == 3 * 120 + 8 && sheet->height == 2 * 90 + 4);
    cr_expect(frame_matches(sheet, 0, 94, last) && !frame_matches(sheet, 0, 0, last));
}

Test(render, wrong_options_are_named_and_write_nothing) {
    static const char *const cases[][2] = {
        {"--tick=5,5", "rising"},
        {"--tick=1,", "--tick takes"},
        {"--tick=-1", "--tick takes"},
        {"--size=800", "--size takes"},
        {"--size=9x99", "--size takes"},
        {"--span=0", "--span takes"},
        {"--span=nan", "--span takes"},
        {"--centre=1", "--centre takes"},
        {"--centre=1,2,3", "2 numbers"},
        {"--angles=0,91", "from -90"},
        {"--angles=0,9", "only for 3D"},
        {"--eye=1,2,3,4", "--eye takes"},
        {"--show=bounds,x", "--show takes"},
        {"--sheet=101", "2 to 100"},
    };
    kit_eventful(2);
    for (size_t i = 0; i < LENGTH_OF(cases); i++)
        kit_failed(RUN_TOOL("render", "scene.json", "-o", "a.png", cases[i][0]), 2, cases[i][1]);
    kit_failed(RUN_TOOL("render", "scene.json"), 2, "-o FILE");
    kit_failed(RUN_TOOL("render", "scene.json", "-o", "scene.json"), 2, "would overwrite an input");
    kit_failed(RUN_TOOL("render", "scene.json", "-o", "absent/a.png"), 2, "absent/a.png");
    kit_failed(RUN_TOOL("render", "scene.json", "-o", "a.png", "--sheet=20", "--size=4096x4096"), 2,
               "smaller --size");
    cr_expect_not(scratch_has("a.png"));
}
