// Which x86 lane sets this build has, and how a file turns one on without a compiler flag.
#ifndef IDEM_CORE_LANES_X86_H
#define IDEM_CORE_LANES_X86_H

#if defined(__x86_64__) && defined(__GNUC__)
#define HAS_X86_LANES 1
#else
#define HAS_X86_LANES 0
#endif

#define PRAGMA(words) _Pragma(#words)
#ifdef __clang__
#define BEGIN_TARGET(features) \
    PRAGMA(clang attribute push(__attribute__((target(features))), apply_to = function))
#define END_TARGET PRAGMA(clang attribute pop)
#else
#define BEGIN_TARGET(features) PRAGMA(GCC push_options) PRAGMA(GCC target(features))
#define END_TARGET PRAGMA(GCC pop_options)
#endif

#endif
