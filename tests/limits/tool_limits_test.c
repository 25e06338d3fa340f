// The tool's limits, with its memory and processor time capped by the system.
#define _XOPEN_SOURCE 700
#include "idem/buffer.h"
#include "limits/bombs.h"
#include "limits/cap.h"
#include "tools/dig_kit.h"

#include <png.h>
#include <string.h>
#include <unistd.h>

static void open_capped(void) {
    dig_kit_open();
    cap_seconds(20);
    cap_address_space(1024 * MIB);
}

TestSuite(tool_limits, .init = open_capped, .fini = kit_close);

Test(tool_limits, every_command_refuses_a_file_of_gigabytes) {
    save_tape("snapshot", state_bomb(IDEM_FILE_SNAPSHOT, 2000 * MIB, true));
    save_tape("recording", frame_bomb(IDEM_FILE_RECORDING, 2000 * MIB, 1, true));
    save_tape("run", frame_bomb(IDEM_FILE_RUN, 2000 * MIB, 1, true));
    scratch_write_text("text", "");
    const char *const commands[][10] = {{"run", "snapshot"},
                                        {"bench", "snapshot"},
                                        {"info", "snapshot"},
                                        {"info", "run"},
                                        {"dump", "recording"},
                                        {"diff", "snapshot", "recording"},
                                        {"render", "recording", "-o", "out"},
                                        {"verify", "recording"},
                                        {"verify", "run", ON_ONE, "--max-memory", "1024"},
                                        {"export", "run"},
                                        {"trim", "run", ON_ONE, "-o", "out"},
                                        {"branch", "run", "text", ON_ONE, "-o", "out"},
                                        {"log", "run", ON_ONE, "-o", "out"}};
    for (size_t i = 0; i < LENGTH_OF(commands); i++)
        kit_failed(run_tool(commands[i]), 6, "limits.bytes is 1073741824");
    cr_expect(!scratch_has("out"));
    verdict_line(RUN_TOOL("verify", "recording", "--json"), 6, "over_limit");
}

// The file is sparse, and takes no room on the disk.
Test(tool_limits, a_file_too_large_for_memory_is_refused_before_it_is_read) {
    scratch_write_text("huge.obj", "");
    cr_assert_eq(truncate(scratch_path("huge.obj"), 1024 * MIB + 1), 0);
    kit_scene("mesh.json", 3, "'bodies':[{'type':'static','shapes':[{'type':'mesh','file':'huge.obj'}]}]");
    kit_failed(RUN_TOOL("run", "huge.obj", "--max-memory", "64"), 2, "huge.obj: it is larger than 1 GiB");
    kit_failed(RUN_TOOL("run", "mesh.json", "--max-memory", "64"), 2, "huge.obj: it is larger than 1 GiB");
}

Test(tool_limits, runs_are_remade_within_limits) {
    save_run("run", (struct dig_plan){.ticks = 20});
    scratch_write_text("text", "1 0100\n");
    const char *const limits[][3] = {{"--max-ticks", "19", "limits.ticks is 19"},
                                     {"--max", "joints=9,bodies=1", "limits.bodies is 1"}};
    for (size_t i = 0; i < LENGTH_OF(limits); i++) {
        const char *option = limits[i][0], *value = limits[i][1], *words = limits[i][2];
        kit_failed(RUN_TOOL("trim", "run", ON_ONE, "-o", "out", option, value), 6, words);
        kit_failed(RUN_TOOL("branch", "run", "text", ON_ONE, "-o", "out", option, value), 6, words);
        kit_failed(RUN_TOOL("log", "run", ON_ONE, "-o", "out", option, value), 6, words);
        verdict_line(RUN_TOOL("verify", "run", ON_ONE, option, value), 6, "over_limit");
    }
    cr_expect(!scratch_has("out"));
    KIT_SUCCEED("trim", "run", ON_ONE, "-o", "out", "--max-ticks", "20", "--max", "bodies=1000");
    kit_failed(RUN_TOOL("info", "run", "--max", "boddies=1"), 2, "no limit \"boddies\"");
    kit_failed(RUN_TOOL("info", "run", "--max", "bodies=4294967296"), 2, "from 1 to 4294967295");
    kit_failed(RUN_TOOL("info", "run", "--max", "bodies=1,"), 2, "NAME=N");
}

static void write_crowd(int dimensions, int count) {
    buffer text = {0};
    buffer_add(&text, "'bodies':[");
    for (int i = 0; i < count; i++)
        buffer_format(&text, "%s{'shapes':[{'type':'ball','radius':1}]}", i > 0 ? "," : "");
    buffer_add(&text, "]");
    kit_scene("crowd.json", dimensions, buffer_string(&text));
    buffer_free(&text);
}

Test(tool_limits, a_crowd_on_one_spot_is_stopped_by_pairs_or_by_memory) {
    IN_BOTH_DIMENSIONS(d) {
        write_crowd(d, 2000);
        kit_failed(RUN_TOOL("run", "crowd.json", "--max", "bodies=5"), 6, "bodies[5]: limits.bodies is 5");
        kit_failed(RUN_TOOL("run", "crowd.json", "--max", "pairs=5000"), 6, "limits.pairs is 5000");
        kit_failed(RUN_TOOL("run", "crowd.json", "--max-memory", "32"), 6, "more than 32 MiB");
    }
}

Test(tool_limits, time_ends_a_command_and_leaves_no_output) {
    kit_scene("endless.json", 2, "'ticks':1000000000000");
    kit_failed(RUN_TOOL("run", "endless.json", "--save", "out", "--max-seconds", "1"), 6, "more than 1 s");
    cr_expect(!scratch_has("out"));
}

Test(tool_limits, deep_nesting_is_refused) {
    const char *const openings[] = {"[", "{\"a\":"};
    for (size_t i = 0; i < LENGTH_OF(openings); i++) {
        buffer text = {0};
        for (int depth = 0; depth < 200000; depth++)
            buffer_add(&text, openings[i]);
        scratch_write_text("deep.json", buffer_string(&text));
        kit_failed(RUN_TOOL("run", "deep.json"), 2, "depth");
        buffer_free(&text);
    }
}

static void write_terrain(int dimensions, const char *members) {
    buffer text = {0};
    buffer_format(&text, "'bodies':[{'type':'static','shapes':[{'cell_size':0.01,%s}]}]", members);
    kit_scene("terrain.json", dimensions, buffer_string(&text));
    buffer_free(&text);
}

Test(tool_limits, a_scene_that_asks_for_a_huge_grid_is_refused) {
    write_terrain(2, "'type':'bitmask','size':[1000000,1000000]");
    kit_failed(RUN_TOOL("run", "terrain.json"), 2, "at most 16384 cells");
    write_terrain(3, "'type':'voxels','size':[2048,2048,2048]");
    kit_failed(RUN_TOOL("run", "terrain.json"), 2, "above 1073741824");
    write_terrain(3, "'type':'voxels','size':[1024,1024,1024]");
    kit_failed(RUN_TOOL("run", "terrain.json", "--max", "cells=1000000"), 6, "limits.cells is 1000000");
}

static void add_to_buffer(png_structp png, png_bytep bytes, size_t size) {
    buffer_append(png_get_io_ptr(png), bytes, size);
}

// Only `rows` of them are there.
static void write_black_picture(uint32_t side, uint32_t rows) {
    static const uint8_t row[IDEM_BITMASK_MAX_SIDE / 8];
    buffer bytes = {0};
    png_structp png = png_create_write_struct(PNG_LIBPNG_VER_STRING, NULL, NULL, NULL);
    png_infop info = png_create_info_struct(png);
    png_set_write_fn(png, &bytes, add_to_buffer, NULL);
    png_set_IHDR(png, info, side, side, 1, PNG_COLOR_TYPE_GRAY, PNG_INTERLACE_NONE, 0, 0);
    png_write_info(png, info);
    for (uint32_t y = 0; y < rows; y++)
        png_write_row(png, row);
    png_write_chunk(png, (png_const_bytep) "IDAT", row, 0);
    png_destroy_write_struct(&png, &info);
    scratch_write("mask.png", bytes.bytes, bytes.size);
    buffer_free(&bytes);
}

Test(tool_limits, a_small_picture_of_a_huge_grid_is_refused_before_it_is_decoded) {
    write_terrain(2, "'type':'bitmask','file':'mask.png'");
    write_black_picture(1000000, 0);
    kit_failed(RUN_TOOL("run", "terrain.json"), 2, "at most 16384 a side");
    write_black_picture(IDEM_BITMASK_MAX_SIDE, 0);
    kit_failed(RUN_TOOL("run", "terrain.json"), 2, "too short for a picture");
    write_black_picture(4096, 4096);
    kit_failed(RUN_TOOL("run", "terrain.json", "--max", "cells=16777215"), 6, "more than --max cells");
}

Test(tool_limits, a_small_vox_file_of_a_huge_grid_is_refused_before_it_is_filled) {
    static const char model[] = "VOX \x96\0\0\0MAIN\0\0\0\0\x2C\0\0\0"
                                "SIZE\x0C\0\0\0\0\0\0\0\0\1\0\0\0\1\0\0\0\1\0\0"
                                "XYZI\x08\0\0\0\0\0\0\0\1\0\0\0\0\0\0\1";
    scratch_write("model.vox", model, sizeof model - 1);
    write_terrain(3, "'type':'voxels','file':'model.vox'");
    kit_failed(RUN_TOOL("run", "terrain.json", "--max", "cells=16777215"), 6, "more than --max cells");
    KIT_SUCCEED("run", "terrain.json", "--ticks", "0", "--max", "cells=16777216");
}
