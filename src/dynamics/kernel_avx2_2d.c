// The 2D kernel on AVX2 lanes.
#define DIM 2
#define KERNELS idm_kernels_avx2_2

#include "core/lanes_x86.h"
#include "dynamics/caches.h"
#include "dynamics/kernels.h"
#include "dynamics/records.h"

#if HAS_X86_LANES
#include "core/lanes_avx2.h"

#include "dynamics/kernel.h"
END_LANES
#endif
