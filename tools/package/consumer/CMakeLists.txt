# A user's project. It takes Idem from the git URL REPOSITORY, or else finds an installed one; either way of VERSION.
cmake_minimum_required(VERSION 3.21)
project(game LANGUAGES C CXX)

# Idem inherits these, and must still build and give the same results.
include_directories(include)
add_compile_options(-ffast-math -funsigned-char -Wall -Wextra -Wpedantic -Werror)
set(CMAKE_C_STANDARD 99)
set(CMAKE_DEBUG_POSTFIX -debug)

if(REPOSITORY)
    include(FetchContent)
    FetchContent_Declare(idem GIT_REPOSITORY "${REPOSITORY}" GIT_TAG v${VERSION})
    FetchContent_MakeAvailable(idem)
else()
    find_package(idem ${VERSION} REQUIRED)
endif()

add_executable(game-c game.c)
add_executable(game-cpp game.cpp)
add_executable(replay replay.c)
target_link_libraries(game-c PRIVATE idem::idem)
target_link_libraries(game-cpp PRIVATE idem::idem)
target_link_libraries(replay PRIVATE idem::idem)
