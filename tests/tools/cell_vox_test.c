// MagicaVoxel files: models, scene graphs and damage.
#include "idem/cell_file.h"

#include <criterion/criterion.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

// Each item of a chunk's text is a word, such as 7; or a string, such as '1 2 3'.
static void add_word(buffer *out, uint32_t word) {
    buffer_append(out, (uint8_t[]){word, word >> 8, word >> 16, word >> 24}, 4);
}

static const char *add_items(buffer *out, const char *text) {
    while (*(text += strspn(text, " ")) && *text != ';') {
        char *end = NULL;
        if (*text == '\'') {
            end = strchr(text + 1, '\'') + 1;
            add_word(out, end - text - 2);
            buffer_append(out, text + 1, end - text - 2);
        } else {
            add_word(out, (uint32_t)strtoll(text, &end, 0));
        }
        text = end;
    }
    return text + (*text == ';');
}

// Chunks are their four letters and their items, with semicolons after them. A voxel is 0xCCZZYYXX.
static buffer make_vox(uint32_t version, const char *chunks) {
    buffer children = {0}, file = {0};
    while (*chunks) {
        buffer content = {0};
        buffer_append(&children, chunks, 4);
        chunks = add_items(&content, chunks + 4);
        add_word(&children, content.size);
        add_word(&children, 0);
        buffer_append(&children, content.bytes, content.size);
        buffer_free(&content);
    }
    buffer_add(&file, "VOX ");
    add_word(&file, version);
    buffer_add(&file, "MAIN");
    add_word(&file, 0);
    add_word(&file, children.size);
    buffer_append(&file, children.bytes, children.size);
    buffer_free(&children);
    return file;
}

// The size, then each solid cell by rising index with its colour; or the message.
static const char *describe(const buffer *bytes) {
    static char text[sizeof(failure)];
    uint8_t own_colours[256];
    for (int i = 0; i < 256; i++)
        own_colours[i] = (uint8_t)i;
    cell_file grid;
    failure problem = {0};
    bool loaded = cells_from_vox("a.vox", bytes, own_colours, &grid, &problem);
    idem_cell size = grid.extent;
    int length =
        loaded ? sprintf(text, "%dx%dx%d", size.x, size.y, size.z) : sprintf(text, "%s", problem.message);
    for (int i = 0; loaded && i < (int)cell_count(size) && length < 1000; i++) {
        if (grid.cells[i])
            length += sprintf(text + length, " %d,%d,%d=%d", i % size.x, i / size.x % size.y,
                              i / size.x / size.y, grid.cells[i]);
    }
    cell_file_free(&grid);
    return text;
}

static void expect_vox(uint32_t version, const char *chunks, const char *words) {
    buffer bytes = make_vox(version, chunks);
    const char *found = describe(&bytes);
    cr_expect(strstr(found, "a.vox: offset ") ? strstr(found, words) != NULL : strcmp(found, words) == 0,
              "%s gave \"%s\", not \"%s\"", chunks, found, words);
    buffer_free(&bytes);
}

#define MODEL "SIZE 2 3 5;XYZI 1 0x07040001;"
#define DOT "SIZE 1 1 1;XYZI 1 0x09000000;"
#define ROOT(count_and_children) "nTRN 0 0 1 -1 -1 1 0;nGRP 1 0 " count_and_children ";"
#define SHAPES "nSHP 20 0 1 0 0;nSHP 21 0 1 1 0;"
#define TWO_MODELS MODEL DOT SHAPES ROOT("2 2 3") "nTRN 2 0 20 -1 0 1 0;"

Test(cell_vox, models_stand_upright_where_the_graph_puts_them) {
    static const char *const cases[][2] = {
        {MODEL, "2x5x3 1,4,2=7"},
        {"NEWS 1 2 3;" MODEL "RGBA 0 0;MATL 1 1 '_t' 'x';", "2x5x3 1,4,2=7"},
        {"PACK 2;" MODEL DOT, "2x5x3 1,4,2=7"}, // frames of an animation
        // The first model's corner is at (-1, -1, -2).
        {TWO_MODELS "nTRN 3 0 21 -1 0 1 1 '_t' '4 -3 -2';", "6x5x5 1,4,2=7 5,0,4=9"},
        {TWO_MODELS "nTRN 3 0 21 -1 0 1 1 '_t' '0 -1 2';", "2x5x3 1,4,2=9"}, // the later one wins
        {TWO_MODELS "nTRN 3 1 '_hidden' '1' 21 -1 0 1 1 '_t' '9 9 9';", "2x5x3 1,4,2=7"},
        {TWO_MODELS "nTRN 3 0 21 -1 5 1 1 '_t' '9 9 9';LAYR 5 1 '_hidden' '1' -1;", "2x5x3 1,4,2=7"},
        // A quarter turn about z, of a group: the dot's centre goes from (3.5, 0.5, 0.5) to (-0.5, 3.5, 1.5).
        {TWO_MODELS
         "nTRN 3 0 4 -1 0 1 2 '_r' '17' '_t' '0 0 1';nGRP 4 0 1 5;nTRN 5 0 21 -1 0 1 1 '_t' '3 0 0';",
         "2x5x5 0,3,0=9 1,4,4=7"},
    };
    for (size_t i = 0; i < 2 * LENGTH_OF(cases); i++)
        expect_vox(i % 2 ? 200 : 150, cases[i / 2][0], cases[i / 2][1]);
}

Test(cell_vox, all_48_turns_and_mirrorings_follow_their_matrix) {
    static const int size[3] = {2, 3, 5}, voxel[3] = {1, 0, 3};
    for (int code = 0; code < 128; code++) {
        int columns[3] = {code & 3, code >> 2 & 3, 3 - (code & 3) - (code >> 2 & 3)}, sides[3], at[3];
        bool is_turn = columns[0] < 3 && columns[1] < 3 && columns[0] != columns[1];
        char chunks[128], wanted[64] = "not the code of a rotation";
        for (int row = 0; is_turn && row < 3; row++) {
            sides[row] = size[columns[row]];
            at[row] = code >> (4 + row) & 1 ? sides[row] - 1 - voxel[columns[row]] : voxel[columns[row]];
        }
        if (is_turn)
            sprintf(wanted, "%dx%dx%d %d,%d,%d=7", sides[0], sides[2], sides[1], at[0], at[2],
                    sides[1] - 1 - at[1]);
        sprintf(chunks, "SIZE 2 3 5;XYZI 1 0x07030001;nTRN 0 0 1 -1 -1 1 1 '_r' '%d';nSHP 1 0 1 0 0;", code);
        expect_vox(200, chunks, wanted);
    }
}

Test(cell_vox, mistakes_are_named_with_their_offset) {
    static const char *const cases[][2] = {
        {"NEWS 1;", "the file has no model"},
        {"SIZE 2 0 5;", "offset 36: a model's side"},
        {"XYZI 0;", "without a SIZE"},
        {"SIZE 2 3 5;XYZI 2 0x01000000 0x01000300;", "offset 64: the voxel (0, 3, 0) is outside"},
        {"SIZE 2 3 5;XYZI 0x7fffffff;", "offset 60: a chunk ends too soon"},
        {MODEL ROOT("1 7"), "no node 7"},
        {MODEL ROOT("1 0"), "has a loop"},
        {MODEL ROOT("0"), "shows no model"},
        {MODEL SHAPES ROOT("1 21"), "no model 1"},
        {MODEL SHAPES SHAPES ROOT("1 20"), "two nodes with the id 20"},
        {TWO_MODELS "nTRN 3 0 21 -1 0 1 1 '_t' '1 2';", "three whole numbers"},
        {TWO_MODELS "nTRN 3 0 21 -1 0 1 1 '_t' '0 3000 0';", "more than 2048 cells along y"},
        {TWO_MODELS "nTRN 3 0 21 -1 0 1 1 '_t' '2000 2000 2000';", "more than 1073741824 cells"},
    };
    for (size_t i = 0; i < LENGTH_OF(cases); i++)
        expect_vox(150, cases[i][0], cases[i][1]);
    expect_vox(300, MODEL, "offset 4: the version is 300");
}

Test(cell_vox, every_cut_is_refused_and_any_altered_byte_loads_or_is_refused) {
    buffer bytes = make_vox(200, TWO_MODELS "nTRN 3 0 21 -1 0 1 2 '_r' '17' '_t' '4 -3 -2';LAYR 0 0 -1;");
    for (size_t at = 0; at < bytes.size; at++) {
        char *cut = memcpy(malloc(at + 1), bytes.bytes, at); // so that a sanitizer sees a read past its end
        cr_expect(strstr(describe(&(buffer){cut, at, at}), "a.vox: offset "), "cut at %zu", at);
        free(cut);
        for (unsigned bit = 1; bit < 256; bit *= 2) {
            bytes.bytes[at] ^= (char)bit;
            const char *found = describe(&bytes);
            if (!strstr(found, "a.vox: offset ") && (found[0] < '1' || found[0] > '9'))
                cr_expect_fail("byte %zu gave \"%s\"", at, found);
            bytes.bytes[at] ^= (char)bit;
        }
    }
    buffer_free(&bytes);
}
