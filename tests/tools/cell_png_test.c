// PNG masks, in every form that libpng can write, and damaged.
#include "idem/cell_file.h"

#include <criterion/criterion.h>
#include <png.h>
#include <stdlib.h>
#include <string.h>

typedef struct form {
    int type, depth;
    bool has_key; // a tRNS chunk makes what is empty transparent
} form;

// It has no symmetry. y counts from the top.
static bool is_solid(int x, int y) {
    return (x * x + 3 * y + x * y) % 5 < 2;
}

static void append(png_structp png, png_bytep bytes, size_t size) {
    buffer_append(png_get_io_ptr(png), bytes, size);
}

// Samples lie just either side of a half. Where opacity decides, the solid pixels are the dark ones.
static void fill_row(uint8_t *out, form of, int channels, int width, int y) {
    bool has_alpha = of.type & PNG_COLOR_MASK_ALPHA;
    for (int i = 0; i < width * channels; i++) {
        bool is_alpha = has_alpha && i % channels == channels - 1;
        bool is_high = is_solid(i / channels, y) ^ ((has_alpha || of.has_key) && !is_alpha);
        unsigned sample = (1U << (of.depth - 1)) - !is_high;
        if (of.depth == 16)
            *out++ = (uint8_t)(sample >> 8);
        *out++ = (uint8_t)sample;
    }
}

static buffer make_png(form of, int interlace, int width, int height) {
    buffer bytes = {0};
    png_structp png = png_create_write_struct(PNG_LIBPNG_VER_STRING, NULL, NULL, NULL);
    png_infop info = png_create_info_struct(png);
    png_set_write_fn(png, &bytes, append, NULL);
    png_set_IHDR(png, info, width, height, of.depth, of.type, interlace, 0, 0);
    png_uint_16 half = (png_uint_16)(1U << (of.depth - 1));
    png_color palette[256] = {{0}};
    png_byte opacity[256];
    memset(opacity, 255, sizeof opacity);
    if (of.type == PNG_COLOR_TYPE_PALETTE) {
        palette[half - 1] = (png_color){255, 0, 255}; // dark to the eye, though its mean is light
        palette[half] = (png_color){0, 255, 0};
        opacity[half] = 127;
        png_set_PLTE(png, info, palette, 1 << of.depth);
    }
    if (of.has_key)
        png_set_tRNS(png, info, opacity, of.type == PNG_COLOR_TYPE_PALETTE ? half + 1 : 0,
                     &(png_color_16){0, half, half, half, half});
    png_set_gAMA(png, info, 1); // which must not count
    png_write_info(png, info);
    png_set_packing(png);
    uint8_t *row = calloc(width, 8);
    for (int pass = png_set_interlace_handling(png); pass > 0; pass--) {
        for (int y = 0; y < height; y++) {
            fill_row(row, of, png_get_channels(png, info), width, y);
            png_write_row(png, row);
        }
    }
    png_write_end(png, info);
    png_destroy_write_struct(&png, &info);
    free(row);
    return bytes;
}

static bool reads_right(const buffer *bytes, int width, int height, failure *problem) {
    cell_file mask;
    bool is_right = cells_from_png("a.png", bytes, &mask, problem) && mask.extent.x == width &&
                    mask.extent.y == height && mask.extent.z == 1;
    for (int i = 0; is_right && i < width * height; i++)
        is_right = (mask.bits[i / 8] >> i % 8 & 1) == is_solid(i % width, height - 1 - i / width);
    cell_file_free(&mask);
    return is_right;
}

Test(cell_png, every_type_depth_and_interlacing_gives_the_same_upright_mask) {
    static const int forms[][2] = {{0, 1}, {0, 2}, {0, 4}, {0, 8}, {0, 16}, {2, 8}, {2, 16}, {3, 1},
                                   {3, 2}, {3, 4}, {3, 8}, {4, 8}, {4, 16}, {6, 8}, {6, 16}};
    static const int sizes[][2] = {{19, 13}, {1, 9}, {3, 1}, {4, 5}}; // the small ones have empty passes
    for (size_t i = 0; i < LENGTH_OF(forms) * 16; i++) {
        form of = {forms[i / 16][0], forms[i / 16][1], false};
        of.has_key = i & 1 && !(of.type & PNG_COLOR_MASK_ALPHA);
        int interlace = i >> 1 & 1, width = sizes[i >> 2 & 3][0], height = sizes[i >> 2 & 3][1];
        buffer bytes = make_png(of, interlace, width, height);
        failure problem = {0};
        cr_expect(reads_right(&bytes, width, height, &problem),
                  "type %d, depth %d, key %d, interlace %d, width %d %s", of.type, of.depth, of.has_key,
                  interlace, width, problem.message);
        buffer_free(&bytes);
    }
}

Test(cell_png, every_cut_and_every_flipped_byte_is_refused_with_an_offset) {
    buffer bytes = make_png((form){3, 4, true}, PNG_INTERLACE_ADAM7, 19, 13);
    for (size_t at = 0; at < bytes.size; at++) {
        failure cut = {0}, flipped = {0};
        reads_right(&(buffer){bytes.bytes, at, at}, 19, 13, &cut);
        bytes.bytes[at] ^= 0x10;
        reads_right(&bytes, 19, 13, &flipped);
        bytes.bytes[at] ^= 0x10;
        cr_expect(strstr(cut.message, "a.png: offset ") && strstr(flipped.message, "a.png: offset "),
                  "at %zu: \"%s\", \"%s\"", at, cut.message, flipped.message);
    }
    buffer_free(&bytes);
}

Test(cell_png, the_widest_picture_loads_and_a_wider_one_is_named) {
    for (int extra = 0; extra < 2; extra++) {
        buffer bytes = make_png((form){0, 1, false}, PNG_INTERLACE_NONE, IDEM_BITMASK_MAX_SIDE + extra, 2);
        failure problem = {0};
        cr_expect_eq(reads_right(&bytes, IDEM_BITMASK_MAX_SIDE + extra, 2, &problem), !extra);
        cr_expect(!extra || strstr(problem.message, "16385 by 2"), "%s", problem.message);
        buffer_free(&bytes);
    }
}
