// The one place that calls zstd, or with IDEM_HOST_ZSTD the two functions of idem/host.h in its stead.
#include "core/error.h"
#include "replay/zstd_frame.h"

#include <string.h>

#ifdef IDEM_HOST_ZSTD
#include "idem/host.h"

size_t idm_zstd_pack(struct span bytes, struct cuts *cuts, void *frame, size_t capacity,
                     const idem_allocator *allocator) {
    (void)cuts, (void)allocator;
    size_t size = idem_host_compress(bytes.data, bytes.size, frame, capacity);
    return size <= capacity ? size : 0;
}

idem_status idm_zstd_unpack(struct span frame, void *bytes, size_t size, const idem_allocator *allocator,
                            idem_error *error) {
    (void)allocator;
    return idem_host_decompress(frame.data, frame.size, bytes, size)
               ? IDEM_OK
               : FAIL(error, IDEM_DAMAGED, "a zstd frame does not unpack");
}
#else
#define ZSTD_STATIC_LINKING_ONLY // for contexts with an allocator
#include <zstd.h>

#define COMPRESSION_LEVEL 3
#define LEAST_MATCH_IN_PLANES 7 // shorter ones are mostly chance, and cost more than their bytes

// zstd does not say how large a block is when it frees it, so each begins with its size.
enum { SIZE_PREFIX = 16 };

static void *allocate_for_zstd(void *allocator, size_t size) {
    size_t whole = size + SIZE_PREFIX;
    unsigned char *block = whole > size ? idm_allocate(allocator, whole) : NULL;
    if (!block) {
        return NULL;
    }
    memcpy(block, &whole, sizeof whole);
    return block + SIZE_PREFIX;
}

static void release_for_zstd(void *allocator, void *memory) {
    if (memory) {
        unsigned char *block = (unsigned char *)memory - SIZE_PREFIX;
        size_t whole;
        memcpy(&whole, block, sizeof whole);
        idm_release(allocator, block, whole);
    }
}

static ZSTD_customMem zstd_memory(const idem_allocator *allocator) {
    return (ZSTD_customMem){allocate_for_zstd, release_for_zstd, (void *)allocator};
}

// Up to the last cut. Returns 0 if all went well.
static size_t pack_blocks(ZSTD_CCtx *context, struct cuts *cuts, ZSTD_inBuffer *in, ZSTD_outBuffer *out) {
    size_t left = 0;
    for (size_t cut; cuts && left == 0 && (cut = cuts->next(cuts)) != 0;) {
        in->size = cut;
        left = ZSTD_compressStream2(context, out, in, ZSTD_e_flush);
    }
    return left;
}

size_t idm_zstd_pack(struct span bytes, struct cuts *cuts, void *frame, size_t capacity,
                     const idem_allocator *allocator) {
    ZSTD_CCtx *context = ZSTD_createCCtx_advanced(zstd_memory(allocator));
    if (!context) {
        return 0;
    }
    ZSTD_CCtx_setParameter(context, ZSTD_c_compressionLevel, COMPRESSION_LEVEL);
    ZSTD_CCtx_setParameter(context, ZSTD_c_minMatch, cuts ? LEAST_MATCH_IN_PLANES : 0);
    ZSTD_CCtx_setParameter(context, ZSTD_c_checksumFlag, 1);
    ZSTD_CCtx_setPledgedSrcSize(context, bytes.size);
    ZSTD_inBuffer in = {bytes.data, 0, 0};
    ZSTD_outBuffer out = {frame, capacity, 0};
    size_t left = pack_blocks(context, cuts, &in, &out);
    in.size = bytes.size;
    left = left != 0 ? left : ZSTD_compressStream2(context, &out, &in, ZSTD_e_end);
    ZSTD_freeCCtx(context);
    return left == 0 ? out.pos : 0;
}

idem_status idm_zstd_unpack(struct span frame, void *bytes, size_t size, const idem_allocator *allocator,
                            idem_error *error) {
    ZSTD_DCtx *context = ZSTD_createDCtx_advanced(zstd_memory(allocator));
    if (!context) {
        return FAIL_MEMORY(error);
    }
    size_t result = ZSTD_decompressDCtx(context, bytes, size, frame.data, frame.size);
    ZSTD_freeDCtx(context);
    return result == size
               ? IDEM_OK
               : FAIL(error, IDEM_DAMAGED, "a zstd frame does not unpack: %s", ZSTD_getErrorName(result));
}
#endif
