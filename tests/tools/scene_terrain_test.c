// Terrain in scenes: its keys, its actions and their results.
#include "scene_kit.h"

#include "idem/buffer.h"

#include <math.h>
#include <png.h>

KIT_SUITE(scene_terrain);

#define GROUND(shape) "'bodies':[{'name':'g','type':'static','shapes':[{'cell_size':1," shape "}]}]"
#define GRID(keys) GROUND("'type':'%s'," keys)
#define BLOCK GRID("'size':<8,8,8>,'solid':[{'min':<0,0,0>,'size':<8,4,8>}]")
#define FIELD(keys) GROUND("'type':'sdf'," keys)
#define BOUNDS "'min':<-4,-4,-4>,'max':<4,4,4>,"
#define ACT(keys) "{'tick':0,'body':'g','do':" keys "}"
#define ACTIONS(list) ",'actions':[" list "]"

// Puts in the grid's type, and a tick to run.
static const char *members_of(int dimensions, const char *text) {
    static char members[2048];
    const char *hole = strstr(text, "%s");
    int length = hole ? (int)(hole - text) : (int)strlen(text);
    (void)snprintf(members, sizeof members, "'ticks':1,%.*s%s%s", length, text,
                   !hole             ? ""
                   : dimensions == 2 ? "bitmask"
                                     : "voxels",
                   hole ? hole + 2 : "");
    return members;
}

typedef struct expectation {
    const char *members, *path; // in the trace's line 1
    double values[2];           // in 2D and 3D; NAN leaves one out
} expectation;

static void expect_all(const expectation *cases, size_t count, double tolerance) {
    for (size_t i = 0; i < count; i++) {
        IN_BOTH_DIMENSIONS(d) {
            if (isnan(cases[i].values[d - 2]))
                continue;
            double found =
                kit_number(kit_at(kit_trace(d, members_of(d, cases[i].members)), "1"), cases[i].path);
            cr_expect(fabs(found - cases[i].values[d - 2]) <= tolerance, "%s is %g in %dD: %s", cases[i].path,
                      found, d, cases[i].members);
        }
    }
}

#define CUBE_BRUSH "'shape':{'type':'box','half_extents':<1,1,1>}"
#define TWO_MATERIALS(second) \
    GRID("'size':<8,8,8>,'materials':[{},{" second "}],'solid':[{'min':<0,0,0>,'size':<8,3,8>}," \
         "{'min':<0,5,0>,'size':<2,1,2>,'material':2},{'min':<4,5,0>,'size':<3,1,1>}]")

Test(scene_terrain, grids_have_their_cells_and_edits_count_theirs) {
    static const expectation cases[] = {
        {BLOCK, "bodies.g.solid_cells", {32, 256}},
        {GRID("'pattern':['#..','###']") ACTIONS(ACT("'read_cells','min':[0,1],'size':[3,1]")),
         "results.0.materials.0",
         {1, NAN}},
        {GRID("'materials':[{},{}],'pattern':[['..','##'],['.2','..']]")
             ACTIONS(ACT("'read_cells','min':[1,1,1],'size':[1,1,1]")),
         "results.0.materials.0",
         {NAN, 2}},
        {BLOCK ACTIONS(ACT("'carve','position':<4,4,4>," CUBE_BRUSH)), "results.0.cells", {2, 4}},
        {TWO_MATERIALS("") ACTIONS(ACT("'fill','material':2,'position':<4,3,4>," CUBE_BRUSH)),
         "results.0.by_material.2",
         {2, 4}},
        {TWO_MATERIALS("'indestructible':true") ACTIONS(ACT("'carve','position':<1,5,1>," CUBE_BRUSH)),
         "results.0.cells",
         {0, 0}},
        {BLOCK ACTIONS(ACT("'carve','position':[4,4],'angle':3.14159265,'shape':{'type':'polygon','points':[["
                           "0,0],[3.1,0],[0,3.1]]}")),
         "results.0.cells",
         {6, NAN}},
        {BLOCK ACTIONS(ACT("'set_cell','cell':<1,6,1>,'material':1")), "bodies.g.solid_cells", {33, 257}},
        {BLOCK ACTIONS(ACT("'set_block','min':<-1,2,-1>,'size':<3,9,3>,'material':0")),
         "results.0.cells",
         {4, 8}},
        {BLOCK ACTIONS(ACT("'stamp','min':[0,3],'pattern':['##.','#..'],'material':1")),
         "results.0.cells",
         {2, NAN}},
        {BLOCK ACTIONS(ACT("'set_cells','min':[0,3,0],'pattern':[['##.','#..']]")),
         "results.0.cells",
         {NAN, 4}},
        {BLOCK ACTIONS("{'tick':0,'do':'ray','from':<2.5,9,1.5>,'to':<2.5,0,1.5>}"),
         "results.0.cell.1",
         {3, 3}},
    };
    expect_all(cases, LENGTH_OF(cases), 0);
}

Test(scene_terrain, islands_follow_their_options) {
    static const expectation cases[] = {
        {TWO_MATERIALS("") ACTIONS(ACT("'detach_islands'")), "bodies.g.solid_cells", {24, 192}},
        {TWO_MATERIALS("") ACTIONS(ACT("'detach_islands','max_bodies':1")),
         "bodies.g.solid_cells",
         {27, 195}},
        {TWO_MATERIALS("") ACTIONS(ACT("'detach_islands','anchors':['left']")),
         "bodies.g.solid_cells",
         {26, 196}},
        {TWO_MATERIALS("'anchoring':true") ACTIONS(ACT("'detach_islands','anchors':[]")),
         "bodies.g.solid_cells",
         {2, 4}},
    };
    expect_all(cases, LENGTH_OF(cases), 0);
    json_t *line = kit_at(kit_trace(3, members_of(3, TWO_MATERIALS("'density':3")
                                                         ACTIONS(ACT("'detach_islands','min_cells':4")))),
                          "1");
    cr_expect_eq(json_array_size(kit_at(line, "results.0.pieces")), 1);
    cr_expect_float_eq(kit_number(json_object_get(kit_at(line, "bodies"), "g.0"), "mass"), 12, 1e-6);
}

#define VALUE_AT(point) ACTIONS(ACT("'sample_field','point':" point))
#define BALL(radius) "{'type':'ball','radius':" radius "}"

Test(scene_terrain, fields_come_from_each_source) {
    scratch_write_text("corner.obj",
                       "v 0 0 0\nv 9 0 0\nv 0 9 0\nv 0 0 9\nf 1 3 2\nf 1 2 4\nf 1 4 3\nf 2 3 4\n");
    static const expectation cases[] = {
        {FIELD(BOUNDS "'field':{'type':'ball','radius':1.5,'offset':<1,0,0>}") VALUE_AT("<-2,0,0>"),
         "results.0.value",
         {1.5, 1.5}},
        {FIELD(BOUNDS "'field':{'type':'half_space','normal':<0,2,0>,'offset':1}") VALUE_AT("<0,2.5,0>"),
         "results.0.value",
         {1.5, 1.5}},
        {FIELD(BOUNDS "'field':{'type':'half_space','normal':<0,1,0>,'offset':<3,-1,0>}") VALUE_AT("<0,1,0>"),
         "results.0.value",
         {2, 2}},
        {FIELD(BOUNDS "'field':{'type':'difference','of':[" BALL("3") "," BALL("2") "]}") VALUE_AT("<0,1,0>"),
         "results.0.value",
         {1, 1}},
        {FIELD(BOUNDS "'field':{'type':'intersection','of':[" BALL("3") "," BALL("2") "]}")
             VALUE_AT("<0,1,0>"),
         "results.0.value",
         {-1, -1}},
        {FIELD(BOUNDS "'band':2,'field':" BALL("0.5")) VALUE_AT("<3,0,0>"), "results.0.value", {2, 2}},
        {FIELD("'points':[[0,0],[6,0],[6,6],[0,6]]") VALUE_AT("[3,1]"), "results.0.value", {-1, NAN}},
        {FIELD("'min':[0,0],'samples':[[-1,-1],[1,2]]") VALUE_AT("[0.5,0.5]"),
         "results.0.value",
         {0.25, NAN}},
        {FIELD("'file':'corner.obj'") VALUE_AT("[2,-1,2]"), "results.0.value", {NAN, 1}},
        {FIELD(BOUNDS "'field':" BALL("3")) ACTIONS(
             ACT("'carve','position':<0,0,0>,'shape':" BALL("1")) "," ACT("'sample_field','point':<0,0,0>")),
         "results.1.value",
         {1, 1}},
    };
    expect_all(cases, LENGTH_OF(cases), 0.01);
}

Test(scene_terrain, files_are_found_beside_the_scene) {
    png_image image = {.version = PNG_IMAGE_VERSION, .width = 3, .height = 1, .format = PNG_FORMAT_GRAY};
    cr_assert(png_image_write_to_file(&image, scratch_path("a.png"), 0, (uint8_t[]){255, 0, 200}, 0, NULL));
    static const char vox[] =
        "VOX \x96\0\0\0MAIN\0\0\0\0\x30\0\0\0SIZE\x0c\0\0\0\0\0\0\0\2\0\0\0\1\0\0\0\1\0\0\0"
        "XYZI\x0c\0\0\0\0\0\0\0\2\0\0\0\0\0\0\5\1\0\0\6";
    scratch_write("a.vox", vox, sizeof vox - 1);
    static const expectation cases[] = {
        {GRID("'file':'a.png'"), "bodies.g.solid_cells", {2, NAN}},
        {GRID("'file':'a.vox','materials':[{},{'colours':[6]}]")
             ACTIONS(ACT("'read_cells','min':[0,0,0],'size':[2,1,1]")),
         "results.0.materials.1",
         {NAN, 2}},
    };
    expect_all(cases, LENGTH_OF(cases), 0);
    kit_scene("scene.json", 2, members_of(2, GRID("'file':'a.png'")));
    kit_failed(RUN_TOOL("render", "scene.json", "-o", "a.png"), 2, "would overwrite an input");
}

Test(scene_terrain, mistakes_are_named_with_their_place) {
    scratch_write_text("wrong", "hello, world");
    static const char *const cases[][2] = {
        {GRID("'file':'wrong'"), "shapes[0].file: wrong: offset 0: this is not a"},
        {GRID("'file':'absent'"), "shapes[0].file: absent"},
        {GRID("'size':<4,4,4>,'file':'wrong'"), "give one of"},
        {GRID("'size':<4,1.5,4>"), "size[1]: expected a whole number of cells"},
        {GRID("'size':<4,20000,4>"), "shapes[0].size[1]"},
        {GRID("'size':<4,4,4>,'solid':[{'min':<0,0,0>,'size':<1,1,1>,'material':2}]"), "solid[0].material"},
        {GRID("'size':<4,4,4>,'materials':[{'frictoin':1}]"), "materials[0].frictoin"},
        {GRID("'size':<4,4,4>,'materials':[{'density':0}]"), "materials[0].density"},
        {FIELD("'field':" BALL("1")), "\"min\""},
        {FIELD(BOUNDS "'field':{'type':'union','of':[]}"), "field.of: the list is empty"},
        {FIELD(BOUNDS "'field':{'type':'union','of':[" BALL("-1") "]}"), "radius"},
        {BLOCK ACTIONS(ACT("'carve','position':<0,0,0>,'shape':" BALL("-1"))), "radius"},
        {BLOCK ACTIONS(ACT("'fill','material':2,'position':<0,0,0>," CUBE_BRUSH)), "actions[0].material"},
        {BLOCK ACTIONS(ACT("'detach_islands','anchors':['botom']")), "did you mean \"bottom\""},
        {BLOCK VALUE_AT("<0,0,0>"), "actions[0]"},
        {"'bodies':[{'name':'g','shapes':[" KIT_CUBE "]}]" ACTIONS(ACT("'detach_islands'")),
         "has no bitmask"},
    };
    for (size_t i = 0; i < LENGTH_OF(cases); i++) {
        IN_BOTH_DIMENSIONS(d) {
            kit_scene("scene.json", d, members_of(d, cases[i][0]));
            kit_failed(RUN_TOOL("run", "scene.json"), 2, cases[i][1]);
        }
    }
}

Test(scene_terrain, the_demo_collapses_and_its_recording_verifies) {
    const char *hash =
        KIT_HASH("run", project_path("examples/scenes/demo.json"), "--record", "r", "--save", "s");
    cr_expect_str_eq(KIT_HASH("verify", "r"), hash);
    KIT_SUCCEED("run", "s", "--trace", "t");
    json_t *bodies = kit_at(kit_lines(scratch_read("t", NULL)), "0.bodies");
    cr_expect_not_null(json_object_get(bodies, "land.2"), "fewer than three pieces fell");
    KIT_SUCCEED("run", project_path("examples/scenes/keep.json"), "--ticks", "45");
    KIT_SUCCEED("run", project_path("examples/scenes/hills.json"), "--ticks", "35");
}
