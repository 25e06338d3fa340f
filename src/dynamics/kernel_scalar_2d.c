// The 2D kernel on scalar lanes.
#define DIM 2
#define KERNELS idm_kernels_scalar2
#define SOLVE_IMPACTS idm_solve_impacts2

#include "core/lanes_scalar.h"

#include "dynamics/kernel.h"
#include "dynamics/kernel_impacts.h"
