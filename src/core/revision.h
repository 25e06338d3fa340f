// The simulation revisions that this build runs: all from 1 to the newest.
#ifndef IDEM_CORE_REVISION_H
#define IDEM_CORE_REVISION_H

#include "idem/base.h"

// One build of the tests adds a revision with other results, to show that the earlier ones are unharmed.
#ifdef IDEM_TEST_REVISION
#define NEWEST_REVISION (IDEM_REVISION + 1)
#else
#define NEWEST_REVISION IDEM_REVISION
#endif

#endif
