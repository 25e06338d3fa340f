// MinGW's windows.h, for clang-cl: see prelude.h.
#pragma clang system_header

// clang's intrin.h has these.
#define __INTRINSIC_DEFINED___movsb
#define __INTRINSIC_DEFINED___movsd
#define __INTRINSIC_DEFINED___movsq
#define __INTRINSIC_DEFINED___movsw
#define __INTRINSIC_DEFINED___stosd
#define __INTRINSIC_DEFINED___stosq
#define __INTRINSIC_DEFINED___stosw
#include <intrin.h>

#define __GNUC__ 4
#include_next <windows.h>
#undef __GNUC__
