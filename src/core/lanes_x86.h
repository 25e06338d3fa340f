// Which x86 lane sets this build has, and how a file turns one on without a compiler flag.
#ifndef IDEM_CORE_LANES_X86_H
#define IDEM_CORE_LANES_X86_H

// Two compilers do need flags, so they have these lanes only if the build gives the flags and defines
// IDEM_WINDOWS_LANES, as CMakeLists.txt does. MSVC chooses instructions by the file. GCC for Windows spills
// vectors with aligned moves to a stack that it does not align.
#if defined(_MSC_VER) || (defined(_WIN32) && !defined(__clang__))
#if defined(IDEM_WINDOWS_LANES) && (defined(__x86_64__) || defined(_M_X64)) && !defined(_M_ARM64EC)
#define HAS_X86_LANES 1
#else
#define HAS_X86_LANES 0
#endif
#elif defined(__x86_64__) && defined(__GNUC__)
#define HAS_X86_LANES 1
#else
#define HAS_X86_LANES 0
#endif

#define PRAGMA(words) _Pragma(#words)
#if defined(_MSC_VER)
#define BEGIN_TARGET(features)
#define END_TARGET
#elif defined(__clang__)
#define BEGIN_TARGET(features) \
    PRAGMA(clang attribute push(__attribute__((target(features))), apply_to = function))
#define END_TARGET PRAGMA(clang attribute pop)
#else
#define BEGIN_TARGET(features) PRAGMA(GCC push_options) PRAGMA(GCC target(features))
#define END_TARGET PRAGMA(GCC pop_options)
#endif

#endif
