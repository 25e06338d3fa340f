// Invariants that the checked build (IDEM_CHECKED) stops at. Other builds do not evaluate them.
#ifndef IDEM_CORE_CHECK_H
#define IDEM_CORE_CHECK_H

#ifdef IDEM_CHECKED
#include <assert.h>
#define CHECKED_BUILD 1
#define CHECK(condition) assert(condition)
#else
#define CHECKED_BUILD 0
#define CHECK(condition) ((void)sizeof(!(condition)))
#endif

#define COUNT_OF(array) (sizeof(array) / sizeof((array)[0]))

// For the small functions of hot loops.
#if defined(__GNUC__) && defined(__OPTIMIZE__) && !defined(IDEM_CHECKED)
#define ALWAYS_INLINE static inline __attribute__((always_inline))
#else
#define ALWAYS_INLINE static inline
#endif

#endif
