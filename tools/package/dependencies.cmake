# Gives the target idem its threads, zstd and xxHash. Sets idem_needs to those that a static library's user links.

set(idem_needs "")
if(NOT WIN32)
    find_package(Threads REQUIRED)
    target_link_libraries(idem PRIVATE Threads::Threads)
    list(APPEND idem_needs threads)
endif()

# Sets `folder` to where the sources are. Their own CMake files are left out: they add targets and options.
function(idem_download name url sha256 folder)
    string(TOUPPER ${name} upper)
    if(NOT IDEM_DOWNLOAD_DEPENDENCIES AND NOT FETCHCONTENT_SOURCE_DIR_${upper})
        message(FATAL_ERROR "Idem needs ${name}, which was not found. Install it (apt-get install lib${name}-dev, "
                            "vcpkg install ${name}), or set IDEM_DOWNLOAD_DEPENDENCIES to ON.")
    endif()
    include(FetchContent)
    FetchContent_Declare(${name} URL ${url} URL_HASH SHA256=${sha256} SOURCE_SUBDIR none)
    FetchContent_MakeAvailable(${name})
    set(${folder} "${${name}_SOURCE_DIR}" PARENT_SCOPE)
endfunction()

find_path(XXHASH_INCLUDE_DIR xxhash.h)
set(xxhash_folder "${XXHASH_INCLUDE_DIR}")
if(NOT XXHASH_INCLUDE_DIR)
    idem_download(xxhash https://github.com/Cyan4973/xxHash/archive/refs/tags/v0.8.3.tar.gz
                  aae608dfe8213dfd05d909a57718ef82f30722c392344583d3f39050c7f29a80 xxhash_folder)
endif()
target_include_directories(idem SYSTEM PRIVATE "${xxhash_folder}")

find_path(ZSTD_INCLUDE_DIR zstd.h)
find_library(ZSTD_LIBRARY NAMES zstd zstd_static)
if(ZSTD_INCLUDE_DIR AND ZSTD_LIBRARY)
    target_include_directories(idem SYSTEM PRIVATE "${ZSTD_INCLUDE_DIR}")
    target_link_libraries(idem PRIVATE "${ZSTD_LIBRARY}")
    list(APPEND idem_needs zstd)
else()
    # It is compiled into the library, so there is nothing more to link or to ship.
    idem_download(zstd https://github.com/facebook/zstd/releases/download/v1.5.7/zstd-1.5.7.tar.gz
                  eb33e51f49a15e023950cd7825ca74a4a2b43db8354825ac24fc1b7ee09e6fa3 zstd_folder)
    set(zstd_lib "${zstd_folder}/lib")
    file(GLOB zstd_sources "${zstd_lib}/common/*.c" "${zstd_lib}/compress/*.c" "${zstd_lib}/decompress/*.c")
    add_library(idem_zstd OBJECT ${zstd_sources})
    set_target_properties(idem_zstd PROPERTIES POSITION_INDEPENDENT_CODE ON UNITY_BUILD OFF)
    target_compile_definitions(idem_zstd PRIVATE ZSTD_DISABLE_ASM)
    target_compile_options(idem_zstd PRIVATE -w)
    target_sources(idem PRIVATE $<TARGET_OBJECTS:idem_zstd>)
    target_include_directories(idem SYSTEM PRIVATE "${zstd_lib}")
endif()
