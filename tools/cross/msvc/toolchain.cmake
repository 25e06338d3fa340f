# The toolchain of clang-cl, which is clang in MSVC's guise: its flags, macros, signed enums and layout, and no
# __GNUC__. Microsoft's headers and libraries are not free, so MinGW's stand in.
include("${CMAKE_CURRENT_LIST_DIR}/../mingw.cmake")

execute_process(COMMAND clang -print-prog-name=clang-cl OUTPUT_VARIABLE CMAKE_C_COMPILER OUTPUT_STRIP_TRAILING_WHITESPACE)
set(CMAKE_C_COMPILER_TARGET x86_64-pc-windows-msvc)
set(CMAKE_C_STANDARD_INCLUDE_DIRECTORIES "${CMAKE_CURRENT_LIST_DIR}")
add_compile_options(/Zl /GS- /FIprelude.h "/clang:-idirafter${CMAKE_FIND_ROOT_PATH}/include")

set(CMAKE_TRY_COMPILE_TARGET_TYPE STATIC_LIBRARY)
