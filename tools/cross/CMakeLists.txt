# Builds the library for Windows as a game would, with add_subdirectory.
cmake_minimum_required(VERSION 3.21)
project(cross LANGUAGES C)

add_subdirectory(../.. idem)
separate_arguments(warnings UNIX_COMMAND "${WARNINGS}")
target_compile_options(idem PRIVATE ${warnings})

file(GLOB sources CONFIGURE_DEPENDS *.c ../../tests/frozen/*.c)
list(FILTER sources EXCLUDE REGEX "_test\\.c$")
add_executable(verify ${sources})
target_include_directories(verify PRIVATE ../../tests)
set_target_properties(verify PROPERTIES C_STANDARD 17 C_EXTENSIONS OFF)
target_compile_options(verify PRIVATE ${warnings})
target_link_libraries(verify PRIVATE idem::idem)
if(MSVC) # see msvc/toolchain.cmake
    set(CMAKE_C_LINK_EXECUTABLE "x86_64-w64-mingw32-gcc <OBJECTS> idem/idem.lib -o <TARGET> \
        -Wl,--stack,1048576,--defsym,__chkstk=___chkstk_ms")
endif()
