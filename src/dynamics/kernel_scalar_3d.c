// The 3D kernel on scalar lanes.
#define DIM 3
#define KERNELS idm_kernels_scalar3

#include "core/lanes_scalar.h"

#include "dynamics/kernel.h"
