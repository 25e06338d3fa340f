// The 3D kernel on scalar lanes.
#define DIM 3
#define KERNELS idm_kernels_scalar3
#define SOLVE_IMPACTS idm_solve_impacts3

#include "core/lanes_scalar.h"

#include "dynamics/kernel.h"
#include "dynamics/kernel_impacts.h"
