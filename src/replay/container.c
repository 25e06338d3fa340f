// The header of every file, and the bounds on its zstd frames.
#include "replay/container.h"

#include "core/arguments.h"
#include "core/error.h"
#include "core/revision.h"
#include "core/store.h"
#include "replay/zstd_frame.h"

#include <inttypes.h>

// Where the header keeps what.
enum { AT_SIGNATURE = 8, AT_KIND = 12, AT_FORMAT_VERSION = 16, AT_REVISION = 20, AT_CHECKSUM = 24 };

#define FREE_UNPACKED_BYTES (UINT64_C(64) << 20)

void idm_header_write(unsigned char header[IDEM_FILE_HEADER_SIZE], idem_file_kind kind, uint32_t revision) {
    static const unsigned char signature[] = {'I', 'D', 'E', 'M'};
    store_skippable_head(header, FRAME_HEADER, IDEM_FILE_HEADER_SIZE - SKIPPABLE_HEAD_SIZE);
    memcpy(header + AT_SIGNATURE, signature, sizeof signature);
    store_u32(header + AT_KIND, (uint32_t)kind);
    store_u32(header + AT_FORMAT_VERSION, IDEM_FORMAT_VERSION);
    store_u32(header + AT_REVISION, revision);
    store_u64(header + AT_CHECKSUM, idm_hash_bytes(header, AT_CHECKSUM));
}

static idem_status check_header(const unsigned char *bytes, size_t size, idem_error *error) {
    if (size == 0) {
        return FAIL(error, IDEM_DAMAGED, "the file is empty");
    }
    TRY(require_array(bytes, "bytes", size, "size", 1, error));
    unsigned char model[IDEM_FILE_HEADER_SIZE];
    idm_header_write(model, IDEM_FILE_SNAPSHOT, 0);
    if (memcmp(bytes, model, size < AT_KIND ? size : AT_KIND) != 0) {
        return FAIL(error, IDEM_DAMAGED, "the file does not begin as an Idem snapshot or recording does");
    }
    if (size < IDEM_FILE_HEADER_SIZE) {
        return FAIL(error, IDEM_DAMAGED, "the file is cut short in its header, after %zu bytes", size);
    }
    if (load_u64(bytes + AT_CHECKSUM) != idm_hash_bytes(bytes, AT_CHECKSUM)) {
        return FAIL(error, IDEM_DAMAGED, "the file's header does not match its checksum");
    }
    return IDEM_OK;
}

idem_status idem_file_identify(const void *bytes, size_t size, idem_file_info *info, idem_error *error) {
    TRY(require(info, "info", error));
    const unsigned char *header = bytes;
    TRY(check_header(header, size, error));
    uint32_t kind = load_u32(header + AT_KIND);
    if (kind < IDEM_FILE_SNAPSHOT || kind > IDEM_FILE_RUN) {
        return FAIL(error, IDEM_UNSUPPORTED, "the file is of kind %" PRIu32 ", which this build lacks", kind);
    }
    *info = (idem_file_info){(idem_file_kind)kind, load_u32(header + AT_FORMAT_VERSION),
                             load_u32(header + AT_REVISION)};
    return IDEM_OK;
}

static const char *kind_name(idem_file_kind kind) {
    static const char *const names[] = {"snapshot", "delta", "recording of commands", "run of inputs"};
    return names[kind - IDEM_FILE_SNAPSHOT];
}

idem_status idm_header_read(struct span file, idem_file_kind kind, uint32_t *revision, idem_error *error) {
    idem_file_info info;
    TRY(idem_file_identify(file.data, file.size, &info, error));
    if (info.format_version != IDEM_FORMAT_VERSION) {
        return FAIL(error, IDEM_UNSUPPORTED, "the file has format version %" PRIu32 "; this build reads %d",
                    info.format_version, IDEM_FORMAT_VERSION);
    }
    if (info.revision < 1 || info.revision > NEWEST_REVISION) {
        return FAIL(error, IDEM_UNSUPPORTED, "the file has revision %" PRIu32 "; this build's newest is %d",
                    info.revision, NEWEST_REVISION);
    }
    if (info.kind != kind) {
        return FAIL(error, IDEM_INVALID, "the file is a %s, not a %s", kind_name(info.kind), kind_name(kind));
    }
    *revision = info.revision;
    return IDEM_OK;
}

// The fewest packed bytes that may unpack to `size`.
static uint64_t least_packed_size(uint64_t size) {
    return size <= FREE_UNPACKED_BYTES ? 0 : (size - FREE_UNPACKED_BYTES - 1) / MAX_PACKING_RATIO + 1;
}

static bool make_room(struct buffer *buffer, const idem_allocator *allocator, uint64_t more) {
    return more <= SIZE_MAX - buffer->size &&
           idm_buffer_reserve(buffer, allocator, buffer->size + (size_t)more);
}

static size_t pad(unsigned char *frame, size_t size, size_t least) {
    if (size >= least) {
        return size;
    }
    store_skippable_head(frame + size, FRAME_PADDING, (uint32_t)(least - size));
    memset(frame + size + SKIPPABLE_HEAD_SIZE, 0, least - size);
    return least + SKIPPABLE_HEAD_SIZE;
}

idem_status idm_compress(struct span bytes, struct buffer *packed, const idem_allocator *allocator,
                         idem_error *error) {
    return idm_compress_in_blocks(bytes, NULL, packed, allocator, error);
}

idem_status idm_compress_in_blocks(struct span bytes, struct cuts *cuts, struct buffer *packed,
                                   const idem_allocator *allocator, idem_error *error) {
    size_t bound = bytes.size + bytes.size / 128 + 128; // what zstd needs for bytes that it cannot pack
    if (bound < bytes.size || !make_room(packed, allocator, bound)) {
        return FAIL_MEMORY(error);
    }
    unsigned char *frame = packed->data + packed->size;
    size_t size = idm_zstd_pack(bytes, cuts, frame, bound, allocator);
    if (size == 0) { // with room for the worst case, nothing else can go wrong
        return FAIL_MEMORY(error);
    }
    packed->size += pad(frame, size, (size_t)least_packed_size(bytes.size));
    return IDEM_OK;
}

static bool is_padding(const unsigned char *at, size_t size) {
    return size == 0 || (size >= SKIPPABLE_HEAD_SIZE && load_u32(at) == SKIPPABLE_MAGIC + FRAME_PADDING &&
                         load_u32(at + 4) == size - SKIPPABLE_HEAD_SIZE);
}

// Finds the sizes of the frame and of its content, and checks them before any memory is spent on them.
static idem_status measure_frame(struct span packed, size_t *frame_size, uint64_t *size, idem_error *error) {
    if (packed.size < 4 || load_u32(packed.data) != ZSTD_FRAME_MAGIC) {
        return FAIL(error, IDEM_DAMAGED, "a zstd frame is missing");
    }
    if (!idm_zstd_measure(packed, frame_size, size)) {
        return FAIL(error, IDEM_DAMAGED, "a zstd frame is cut short, malformed or of no stated size");
    }
    if (!is_padding(packed.data + *frame_size, packed.size - *frame_size)) {
        return FAIL(error, IDEM_DAMAGED, "stray bytes follow a zstd frame");
    }
    if (packed.size < least_packed_size(*size)) {
        return FAIL(error, IDEM_DAMAGED,
                    "%zu bytes claim to unpack to %" PRIu64 ", more than the format allows", packed.size,
                    *size);
    }
    return IDEM_OK;
}

idem_status idm_limit_bytes(uint64_t size, uint64_t most, idem_error *error) {
    return size <= most
               ? IDEM_OK
               : FAIL(error, IDEM_LIMIT, "limits.bytes is %" PRIu64 ", and it unpacks to %" PRIu64 " or more",
                      most, size);
}

idem_status idm_decompress(struct span packed, uint64_t most, struct buffer *bytes,
                           const idem_allocator *allocator, idem_error *error) {
    size_t frame_size;
    uint64_t size;
    TRY(measure_frame(packed, &frame_size, &size, error));
    TRY(idm_limit_bytes(size, most, error));
    if (!make_room(bytes, allocator, size > 0 ? size : 1)) {
        return FAIL_MEMORY(error);
    }
    TRY(idm_zstd_unpack((struct span){packed.data, frame_size}, bytes->data + bytes->size, (size_t)size,
                        allocator, error));
    bytes->size += (size_t)size;
    return IDEM_OK;
}
