// Comes first in every file that clang-cl compiles. MinGW's headers need GNU's macros, which Idem must not
// see.
#pragma clang system_header

#define __MINGW32__ 1
#define __MINGW64__ 1
#define __GNUC__ 4
#define __GNUC_MINOR__ 2
#define __GNUC_STDC_INLINE__ 1
#define __USE_MINGW_ANSI_STDIO 1
#define __CRT__NO_INLINE 1
#pragma push_macro("_MSC_VER")
#undef _MSC_VER

#include <inttypes.h>
#include <malloc.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#pragma pop_macro("_MSC_VER")
#undef __GNUC__
#undef __MINGW32__
#undef __MINGW64__
#undef __SIZEOF_INT128__
