// The tolerances and constants that follow from a world's settings.
#ifndef IDEM_DYNAMICS_TUNING_H
#define IDEM_DYNAMICS_TUNING_H

#include "idem/types.h"

struct tuning {
    idem_fx units_per_metre;
};

#endif
