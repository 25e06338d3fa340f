// The 2D kernel on NEON's or WebAssembly's lanes.
#define DIM 2
#define KERNELS idm_kernels_native2

#include "core/lanes_native.h"
#include "dynamics/kernels.h"

#ifdef NATIVE_LANES
#include NATIVE_LANES_HEADER

#include "dynamics/kernel.h"
#endif
