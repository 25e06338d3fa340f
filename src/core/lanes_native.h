// The lanes that every processor of a target has, and that therefore need no choice at run time.
#ifndef IDEM_CORE_LANES_NATIVE_H
#define IDEM_CORE_LANES_NATIVE_H

#if (defined(__aarch64__) && defined(__ARM_NEON) && !defined(__ARM_BIG_ENDIAN)) || defined(_M_ARM64)
#define NATIVE_LANES IDEM_LANES_NEON
#define NATIVE_LANES_HEADER "core/lanes_neon.h"
#elif defined(__wasm_simd128__)
#define NATIVE_LANES IDEM_LANES_WASM
#define NATIVE_LANES_HEADER "core/lanes_wasm.h"
#endif

#endif
