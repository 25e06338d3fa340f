// A PNG picture as a mask. Samples are taken as they are stored: no gamma or colour profile applies.
#include "cell_file.h"

#include "guard.h"

#include <png.h>
#include <stdlib.h>
#include <string.h>

enum { SIGNATURE_SIZE = 8, SIDES_OFFSET = 16, PIXEL_SIZE = 8, HALF = 32768, FULL = 65535 };
enum { BEST_DEFLATE_RATIO = 1032 };

typedef struct mask_reader {
    const char *path;
    const buffer *bytes;
    size_t offset;
    failure *problem;
    uint32_t width, height;
    uint8_t *row; // of red, green, blue and alpha, in 16 bits each

    // Which of the two masks counts is known only after the last pixel.
    uint8_t *light, *opaque;
    bool has_transparency;
} mask_reader;

static void on_error(png_structp png, png_const_charp message) {
    const mask_reader *from = png_get_error_ptr(png);
    fail_at_offset(from->problem, from->path, from->offset, "the picture is damaged: %s", message);
    png_longjmp(png, 1);
}

static void on_warning(png_structp png, png_const_charp message) {
    (void)png;
    (void)message;
}

static void supply_bytes(png_structp png, png_bytep out, size_t size) {
    mask_reader *from = png_get_io_ptr(png);
    if (size > from->bytes->size - from->offset) {
        from->offset = from->bytes->size;
        png_error(png, "the file ends too soon");
    }
    memcpy(out, from->bytes->bytes + from->offset, size);
    from->offset += size;
}

static bool check_size(const mask_reader *from, size_t stored_row_size) {
    if (from->width > IDEM_BITMASK_MAX_SIDE || from->height > IDEM_BITMASK_MAX_SIDE)
        return fail_at_offset(from->problem, from->path, SIDES_OFFSET,
                              "the picture is %u by %u, but a bitmask is at most %d a side", from->width,
                              from->height, IDEM_BITMASK_MAX_SIDE);
    if (are_too_many_cells((uint64_t)from->width * from->height))
        return fail(from->problem, EXIT_OVER_LIMIT,
                    "%s: the picture is %u by %u, which is more than --max cells", from->path, from->width,
                    from->height);
    return (uint64_t)stored_row_size * from->height / BEST_DEFLATE_RATIO <= from->bytes->size ||
           fail_at_offset(from->problem, from->path, SIDES_OFFSET,
                          "the file is too short for a picture of %u by %u", from->width, from->height);
}

static void take_pixel(mask_reader *from, const uint8_t *pixel, uint32_t column, uint32_t row) {
    uint32_t red = png_get_uint_16(pixel), green = png_get_uint_16(pixel + 2);
    uint32_t blue = png_get_uint_16(pixel + 4), alpha = png_get_uint_16(pixel + 6);
    size_t cell = (size_t)(from->height - 1 - row) * from->width + column;
    if (2126 * red + 7152 * green + 722 * blue >= 10000 * HALF) // the luma of Rec. 709
        set_bit(from->light, cell);
    if (alpha >= HALF)
        set_bit(from->opaque, cell);
    from->has_transparency |= alpha != FULL;
}

// Each pass of an interlaced picture is a small picture of its own, so one row at a time is enough memory.
static void take_passes(mask_reader *from, png_structp png) {
    for (uint32_t pass = 0; pass < PNG_INTERLACE_ADAM7_PASSES; pass++) {
        uint32_t first = PNG_PASS_START_COL(pass), stride = 1U << PNG_PASS_COL_SHIFT(pass);
        for (uint32_t row = PNG_PASS_START_ROW(pass); first < from->width && row < from->height;
             row += 1U << PNG_PASS_ROW_SHIFT(pass)) {
            png_read_row(png, from->row, NULL);
            const uint8_t *pixel = from->row;
            for (uint32_t column = first; column < from->width; column += stride, pixel += PIXEL_SIZE)
                take_pixel(from, pixel, column, row);
        }
    }
}

static void take_rows(mask_reader *from, png_structp png) {
    for (uint32_t row = 0; row < from->height; row++) {
        png_read_row(png, from->row, NULL);
        for (uint32_t column = 0; column < from->width; column++)
            take_pixel(from, from->row + (size_t)column * PIXEL_SIZE, column, row);
    }
}

static bool decode(mask_reader *from, png_structp png, png_infop info) {
    if (setjmp(png_jmpbuf(png)))
        return false;
    png_set_read_fn(png, from, supply_bytes);
    png_set_user_limits(png, PNG_UINT_31_MAX, PNG_UINT_31_MAX);         // check_size says more
    png_set_crc_action(png, PNG_CRC_ERROR_QUIT, PNG_CRC_ERROR_QUIT);    // a lost tRNS would change the mask
    png_set_keep_unknown_chunks(png, PNG_HANDLE_CHUNK_NEVER, NULL, -1); // skips all that holds no pixels
    png_read_info(png, info);
    from->width = png_get_image_width(png, info);
    from->height = png_get_image_height(png, info);
    if (!check_size(from, png_get_rowbytes(png, info)))
        return false;
    png_set_expand_16(png);
    png_set_gray_to_rgb(png);
    png_set_add_alpha(png, FULL, PNG_FILLER_AFTER);
    png_read_update_info(png, info);
    from->row = allocate_zeroed(from->width, PIXEL_SIZE);
    from->light = allocate_zeroed((size_t)from->width * from->height / 8 + 1, 1);
    from->opaque = allocate_zeroed((size_t)from->width * from->height / 8 + 1, 1);
    if (png_get_interlace_type(png, info) == PNG_INTERLACE_ADAM7)
        take_passes(from, png);
    else
        take_rows(from, png);
    png_read_end(png, NULL);
    return true;
}

bool cells_from_png(const char *path, const buffer *bytes, cell_file *grid, failure *problem) {
    *grid = (cell_file){.bits = NULL};
    if (bytes->size < SIGNATURE_SIZE || png_sig_cmp((png_const_bytep)bytes->bytes, 0, SIGNATURE_SIZE) != 0)
        return fail_at_offset(problem, path, 0, "this is not a PNG file");
    mask_reader from = {.path = path, .bytes = bytes, .problem = problem};
    png_structp png = must_have(png_create_read_struct(PNG_LIBPNG_VER_STRING, &from, on_error, on_warning));
    png_infop info = must_have(png_create_info_struct(png));
    bool decoded = decode(&from, png, info);
    png_destroy_read_struct(&png, &info, NULL);
    grid->extent = (idem_cell){(int32_t)from.width, (int32_t)from.height, 1};
    grid->bits = from.has_transparency ? from.opaque : from.light;
    free(from.has_transparency ? from.light : from.opaque);
    free(from.row);
    return decoded;
}
