# Builds the library, as the target idem::idem, for add_subdirectory, FetchContent and find_package.
# docs/installing.md has the options. The tool and the tests are the Makefile's.
cmake_minimum_required(VERSION 3.21...3.31)

file(STRINGS include/idem/base.h idem_version REGEX "^#define IDEM_VERSION ")
string(REGEX MATCH "[0-9]+\\.[0-9]+\\.[0-9]+" idem_version "${idem_version}")
project(idem VERSION ${idem_version} DESCRIPTION "Deterministic fixed-point physics" LANGUAGES C)

option(IDEM_DOWNLOAD_DEPENDENCIES "Download zstd and xxHash if they are not installed" OFF)
option(IDEM_INSTALL "Add Idem to what cmake --install installs" ${PROJECT_IS_TOP_LEVEL})
if(PROJECT_IS_TOP_LEVEL AND NOT CMAKE_BUILD_TYPE AND NOT CMAKE_CONFIGURATION_TYPES)
    set(CMAKE_BUILD_TYPE Release CACHE STRING "The kind of build" FORCE)
endif()
if(CMAKE_CURRENT_SOURCE_DIR STREQUAL CMAKE_CURRENT_BINARY_DIR)
    message(FATAL_ERROR "A build here would overwrite Idem's Makefile: use cmake -B build/cmake")
endif()

file(GLOB_RECURSE idem_sources CONFIGURE_DEPENDS src/*.c)
add_library(idem ${idem_sources})
add_library(idem::idem ALIAS idem)
# Before the parent's folders, which may have a core/error.h of their own.
target_include_directories(idem BEFORE PUBLIC include PRIVATE src)
set_target_properties(idem PROPERTIES
    C_STANDARD 17 C_STANDARD_REQUIRED ON C_EXTENSIONS OFF C_VISIBILITY_PRESET hidden
    POSITION_INDEPENDENT_CODE ON # a game is often a shared library itself
    UNITY_BUILD OFF              # files reuse the names of static functions
    SOVERSION 0                  # whatever the version: no release breaks a program
    DEFINE_SYMBOL "" VERSION ${PROJECT_VERSION})

include(tools/package/compilers.cmake)
include(tools/package/dependencies.cmake)
if(IDEM_INSTALL)
    include(tools/package/install.cmake)
endif()
