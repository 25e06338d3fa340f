// The targets of the files that a scene may name, meshes and voxels, and of scenes themselves.
#include "fuzz.h"
#include "idem/cell_file.h"
#include "idem/guard.h"
#include "idem/json_exact.h"
#include "idem/mesh_file.h"
#include "idem/stage.h"
#include "idem/trace.h"
#include "idem/walks.h"

// Drops a ball on a shape. It takes over the asset, which may be null.
static void try_out(idem_asset *asset, idem_body_type type) {
    if (!asset) {
        return;
    }
    idem_world_def def = idem_world_def_3d();
    idem_world *world;
    EXPECT_OK(idem_world_create(&def, &world, NULL));
    idem_body3_def body = idem_body3_def_of(type), ball = idem_body3_def_of(IDEM_DYNAMIC);
    idem_shape3_def shape = idem_shape3_def_of(idem_asset_geometry(asset));
    idem_shape3_create(world, idem_body3_create(world, &body), &shape);
    shape.geometry = idem_ball(IDEM_FX(0.5));
    idem_shape3_create(world, idem_body3_create(world, &ball), &shape);
    exercise(world);
    idem_world_destroy(world);
    idem_asset_release(asset);
}

// ---- mesh: a file that is read both as OBJ and as STL

static void build_from(const struct mesh_file *mesh, size_t choice) {
    idem_asset *asset = NULL;
    idem_error error = {0};
    idem_field_def def = idem_field_def_of(3, IDEM_FX(0.5));
    def.max = IDEM_VEC3(1.5, 1.5, 1.5);
    def.min = IDEM_VEC3(-0.5, -0.5, -0.5);
    accepted(choice % 3 == 0   ? idem_hull3_create(mesh->vertices, mesh->vertex_count, NULL, &asset, &error)
             : choice % 3 == 1 ? idem_mesh_create(mesh->vertices, mesh->vertex_count, mesh->indices,
                                                  mesh->triangle_count, NULL, &asset, &error)
                               : idem_field_from_mesh(&def, mesh->vertices, mesh->vertex_count, mesh->indices,
                                                      mesh->triangle_count, NULL, &asset, &error),
             &error);
    try_out(asset, choice % 3 == 0 ? IDEM_DYNAMIC : IDEM_STATIC);
}

static void read_mesh(struct bytes input) {
    static const char *const names[] = {"mesh.obj", "mesh.stl"};
    for (size_t i = 0; i < LENGTH_OF(names); i++) {
        struct mesh_file mesh;
        idem_error error = {0};
        if (!mesh_file_read(scratch_file(names[i], input), &mesh, &error)) {
            EXPECT(error.message[0] && !mesh.vertices && !mesh.indices, error.message);
            continue;
        }
        for (size_t k = 0; k < 3 * mesh.triangle_count; k++) {
            EXPECT(mesh.indices[k] < mesh.vertex_count, "");
        }
        build_from(&mesh, input.size);
        mesh_file_free(&mesh);
    }
}

const struct fuzz_target mesh_target = {"mesh", read_mesh, mutate_text, NULL, false};

// ---- vox: the chunks within the main one, as entries whose bodies begin with their four letters

static struct bytes vox_file_of(struct bytes chunks) {
    struct bytes file = copy_of(lend_text("VOX "));
    append_number(&file, 200, 4);
    append(&file, lend_text("MAIN"));
    append_number(&file, 0, 4);
    size_t start = file.size;
    for (struct piece piece; take_piece(&chunks, &piece) && piece.body.size >= 4;) {
        append(&file, lend(piece.body.data, 4));
        append_number(&file, piece.body.size - 4, 8);
        append(&file, bytes_from(piece.body, 4));
    }
    append(&file, chunks);
    struct bytes size = {0};
    append_number(&size, file.size - start, 4);
    replace_bytes(&file, start, 0, size);
    free(size.data);
    return file;
}

// An input that begins as a whole file does is taken as one.
static void read_vox(struct bytes input) {
    struct bytes file = input.size > 0 && input.data[0] == 'V' ? copy_of(input) : vox_file_of(input);
    uint8_t materials[256];
    memset(materials, 1, sizeof materials);
    // A few bytes may rightly ask for a grid of 2^30 cells, a byte each, until --max lowers that.
    guard_files(&(idem_limits){.cells = 1 << 26});
    cell_file grid;
    failure problem = {0};
    bool is_read = cells_from_vox("cells.vox", &(buffer){(char *)file.data, file.size, file.size},
                                  input.size % 2 ? materials : NULL, &grid, &problem);
    EXPECT(is_read == (problem.message[0] == '\0'), problem.message);
    if (is_read && cell_count(grid.extent) <= 1 << 12) {
        idem_grid_def def = idem_grid_def_of(IDEM_FX(0.5), grid.extent.x, grid.extent.y, grid.extent.z);
        def.bits = grid.bits;
        def.cells = grid.cells;
        idem_asset *asset = NULL;
        EXPECT_OK(idem_voxels_create(&def, NULL, &asset, NULL));
        try_out(asset, IDEM_STATIC);
    }
    cell_file_free(&grid);
    free(file.data);
}

const struct fuzz_target vox_target = {"vox", read_vox, mutate_entries, cross_entries, false};

// ---- Their seeds

static const char wedge_obj[] =
    "# a wedge\r\no wedge\nv 0 0 0\nv 1 0 0 1\nv 1 0 1\nv 0 0 1\nv 0 1 0\nv 0 1 \\\n1\n"
    "vn 0 1 0\nf 1 2 3 4\nf 1/1 5/1 2/1\nf 3//1 -1//1 4//1\nf 2 5 6 3\nf 1 4 6 5\n";

// Each word of the text after the four letters becomes a u32 if it is a number, and else a counted string, in
// which a comma stands for a space.
static void append_chunk(struct bytes *chunks, const char *text) {
    enum { ANY_KIND = 32 };
    struct bytes body = copy_of(lend(text, 4));
    for (text += 4; *text++ == ' '; text += strcspn(text, " ")) {
        bool is_string = *text == '"';
        size_t length = strcspn(text, " ") - is_string;
        append_number(&body, is_string ? length : strtoull(text, NULL, 0), 4);
        for (size_t i = 1; is_string && i <= length; i++) {
            append(&body, lend(text[i] == ',' ? " " : text + i, 1));
        }
    }
    append_piece(chunks, ANY_KIND, body);
    free(body.data);
}

static struct bytes vox_chunks(size_t count) {
    static const char *const texts[] = {"SIZE 2 3 2",
                                        "XYZI 2 0x01000000 0x02010201",
                                        "nTRN 0 0 1 0 0 1 0",
                                        "nGRP 1 0 2 2 3",
                                        "nTRN 2 1 \"_hidden \"0 3 0 1 1 2 \"_t \"3,-1,2 \"_r \"17",
                                        "nSHP 3 0 1 0 0",
                                        "LAYR 1 1 \"_hidden \"0 0"};
    struct bytes chunks = {0};
    for (size_t i = 0; i < count && i < LENGTH_OF(texts); i++) {
        append_chunk(&chunks, texts[i]);
    }
    return chunks;
}

static struct bytes binary_stl(void) {
    static const float corners[4][3] = {{0, 0, 0}, {1, 0, 0}, {0, 1, 0}, {0, 0, 1}};
    static const int faces[4][3] = {{0, 2, 1}, {0, 1, 3}, {0, 3, 2}, {1, 2, 3}};
    struct bytes file = copy_of(lend((char[80]){"solid"}, 80));
    append_number(&file, LENGTH_OF(faces), 4);
    for (size_t i = 0; i < LENGTH_OF(faces); i++) {
        append(&file, lend(corners[0], sizeof corners[0]));
        for (size_t k = 0; k < 3; k++) {
            append(&file, lend(corners[faces[i][k]], sizeof corners[0]));
        }
        append_number(&file, 0, 2);
    }
    return file;
}

// The size of an input chooses what is made of it, so each comes in three. It frees the seed.
static void add_in_three_sizes(const struct fuzz_target *target, struct bytes seed) {
    for (int i = 0; i < 3; i++) {
        add_seed(target, seed);
        append(&seed, lend_text("\n"));
    }
    free(seed.data);
}

static void seed_scenes_with_files(void) {
    static const char *const shapes[] = {
        "\"hull\",\"file\":\"wedge.obj\"", "\"mesh\",\"file\":\"wedge.obj\"",
        "\"sdf\",\"cell_size\":0.5,\"file\":\"wedge.obj\"",
        "\"voxels\",\"cell_size\":0.5,\"file\":\"cells.vox\",\"materials\":[{},{\"colours\":[2]}]"};
    for (size_t i = 0; i < LENGTH_OF(shapes); i++) {
        buffer text = {0};
        buffer_format(&text,
                      "{\"dimensions\":3,\"bodies\":[{\"type\":\"static\",\"shapes\":[{\"type\":%s}]}]}",
                      shapes[i]);
        add_seed(&scene_target, lend(text.bytes, text.size));
        buffer_free(&text);
    }
}

void seed_files(void) {
    seed_scenes_with_files();
    add_in_three_sizes(&mesh_target, copy_of(lend_text(wedge_obj)));
    add_in_three_sizes(&mesh_target, binary_stl());
    add_seed(&mesh_target,
             lend_text("\xEF\xBB\xBFv 0 0 0\nv 2 0 0\nv 2 0 2\nv 1 0 0.5\nv 0 0 2\nf 5 4 3 2 1\n"));
    add_seed(&mesh_target, lend("\xFF\xFEv\0 \0"
                                "1\0 \0"
                                "2\0 \0"
                                "3\0\n\0",
                                18));
    add_seed(&mesh_target, lend_text("solid a\nfacet normal 0 1 0\nouter loop\nvertex 0 0 0\nvertex 0 0 1\n"
                                     "vertex 1 0 0\nendloop\nendfacet\nendsolid a\n"));
    struct bytes model = vox_chunks(2), graph = vox_chunks(SIZE_MAX), whole = vox_file_of(graph);
    add_seed(&vox_target, model);
    add_seed(&vox_target, graph);
    add_seed(&vox_target, whole);
    free(model.data);
    free(graph.data);
    free(whole.data);
}

// ---- scene: its text

enum { TICKS_PLAYED = 2, MOST_OBJECTS = 100 };

static void write_named_files(void) {
    static bool are_written;
    if (!are_written) {
        struct bytes chunks = vox_chunks(SIZE_MAX), vox = vox_file_of(chunks);
        scratch_file("wedge.obj", lend_text(wedge_obj));
        scratch_file("cells.vox", vox);
        free(chunks.data);
        free(vox.data);
        are_written = true;
    }
}

static void trace(idem_world *world, const name_book *names, const buffer *results) {
    buffer line = {0};
    failure problem = {0};
    put_trace_line(&line, world, names, results);
    json_t *parsed = exact_parse("the trace", line.bytes, line.size, &problem);
    EXPECT(parsed, problem.message);
    json_decref(parsed);
    buffer_free(&line);
}

void treat_as_the_tool_does(idem_world *world) {
    name_book names = {0};
    failure problem = {0};
    if (names_load(&names, world, "state", &problem)) {
        trace(world, &names, &(buffer){0});
    }
    move_characters(world, "state", &problem);
    names_free(&names);
}

static void play_scene(scene *loaded, failure *problem) {
    idem_world *world = scene_create_world(loaded, IDEM_LANES_BEST, problem);
    buffer results = {0};
    bool is_sound = world && scene_rehearse(loaded, world, TICKS_PLAYED, problem);
    for (int tick = 0; is_sound && tick < TICKS_PLAYED; tick++) {
        is_sound = scene_run_actions(loaded, world, &results, problem) &&
                   move_characters(world, loaded->path, problem) && idem_world_step(world) == IDEM_OK;
    }
    if (is_sound) {
        trace(world, &loaded->names, &results);
        exercise(world);
    }
    buffer_free(&results);
    idem_world_destroy(world);
}

static void read_scene(struct bytes text) {
    failure problem = {0};
    // Without these two, a scene can name no file outside the scratch folder.
    if (has_bytes(text, lend_text("/")) || has_bytes(text, lend_text("\\"))) {
        json_decref(exact_parse("scene.json", (const char *)text.data, text.size, &problem));
        return;
    }
    write_named_files();
    // A line of a scene may rightly ask for a million particles or a huge block, and seconds of work.
    guard_files(&(idem_limits){
        .particles = 4096, .rod_points = 4096, .cells = 1 << 20, .samples = 1 << 17, .bytes = 1 << 22});
    scene *loaded = scene_load(scratch_file("scene.json", text), &problem);
    EXPECT(loaded || problem.message[0], "");
    if (loaded) {
        // A scene may rightly ask for a million bodies, which would only cost time.
        loaded->def.max_bodies =
            loaded->def.max_bodies > MOST_OBJECTS ? MOST_OBJECTS : loaded->def.max_bodies;
        loaded->def.max_shapes =
            loaded->def.max_shapes > MOST_OBJECTS ? MOST_OBJECTS : loaded->def.max_shapes;
        play_scene(loaded, &problem);
    }
    scene_free(loaded);
}

const struct fuzz_target scene_target = {"scene", read_scene, mutate_text, cross_json, false};
