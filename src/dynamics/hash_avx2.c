// XXH3 for AVX2: the same hashes, sooner.
#include "core/lanes_x86.h"
#include "dynamics/kernels.h"

#if HAS_X86_LANES
#include <immintrin.h>
#include <stdlib.h>
#include <string.h>

BEGIN_TARGET("avx2")
#define XXH_INLINE_ALL
#define XXH_VECTOR 2 // XXH_AVX2
#include <xxhash.h>

static uint64_t hash(const void *bytes, size_t size) {
    return XXH3_64bits(bytes, size);
}
END_TARGET

uint64_t idm_hash_bytes_avx2(const void *bytes, size_t size) {
    return hash(bytes, size);
}
#endif
