// The public headers must compile after windows.h, which makes macros of words such as near, far and small.
#ifdef _WIN32
#include <windows.h>
#endif

#include "idem.h"
