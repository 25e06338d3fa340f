// Chooses the kernels for the processor.
#include "dynamics/kernels.h"

#include "core/lanes_native.h"
#include "core/lanes_x86.h"

#if HAS_X86_LANES && defined(_WIN32)
#include <windows.h>
// By number, since older headers lack the names. A Windows that does not know them answers no.
#define HAS_AVX2() IsProcessorFeaturePresent(40)
#define HAS_AVX512() IsProcessorFeaturePresent(41)
#else
#define HAS_AVX2() __builtin_cpu_supports("avx2")
#define HAS_AVX512() __builtin_cpu_supports("avx512f")
#endif

bool idem_lanes_available(idem_lanes lanes) {
#if HAS_X86_LANES
    if (lanes == IDEM_LANES_AVX2) {
        return HAS_AVX2() != 0;
    }
    if (lanes == IDEM_LANES_AVX512) {
#ifdef IDEM_EMULATE_AVX512
        return true;
#else
        return HAS_AVX512() != 0;
#endif
    }
#endif
#ifdef NATIVE_LANES
    if (lanes == NATIVE_LANES) {
        return true;
    }
#endif
    return lanes == IDEM_LANES_BEST || lanes == IDEM_LANES_SCALAR;
}

const char *idem_lanes_name(idem_lanes lanes) {
    static const char *const names[] = {"best", "scalar", "avx2", "avx512", "neon", "wasm"};
    return (size_t)lanes < COUNT_OF(names) ? names[lanes] : "unknown";
}

idem_lanes idm_lanes_resolve(idem_lanes lanes) {
    if (lanes != IDEM_LANES_BEST) {
        return lanes;
    }
    if (CHECKED_BUILD) {
        return IDEM_LANES_SCALAR; // only these notice an overflow
    }
    // No processor has two families, and within one the wider set comes later.
    idem_lanes best = IDEM_LANES_WASM;
    while (!idem_lanes_available(best)) {
        best--;
    }
    return best;
}

const struct kernels *idm_kernels_for(idem_lanes lanes, int dimensions) {
#if HAS_X86_LANES
    if (lanes == IDEM_LANES_AVX2) {
        return dimensions == 2 ? &idm_kernels_avx2_2 : &idm_kernels_avx2_3;
    }
    if (lanes == IDEM_LANES_AVX512) {
        return dimensions == 2 ? &idm_kernels_avx512_2 : &idm_kernels_avx512_3;
    }
#endif
#ifdef NATIVE_LANES
    if (lanes == NATIVE_LANES) {
        return dimensions == 2 ? &idm_kernels_native2 : &idm_kernels_native3;
    }
#endif
    (void)lanes;
    return dimensions == 2 ? &idm_kernels_scalar2 : &idm_kernels_scalar3;
}

hash_function *idm_hash_for(idem_lanes lanes) {
#if HAS_X86_LANES
    if (lanes != IDEM_LANES_SCALAR && idem_lanes_available(IDEM_LANES_AVX2)) {
        return idm_hash_bytes_avx2;
    }
#endif
    (void)lanes;
    return idm_hash_bytes;
}
