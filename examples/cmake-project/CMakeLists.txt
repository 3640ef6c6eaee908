# A project that uses dsymkit. Copy this folder anywhere; docs/installing.md has the commands.
cmake_minimum_required(VERSION 3.20)
project(average LANGUAGES C)

set(DSYMKIT_GIT_URL "" CACHE STRING "Build dsymkit from this repository, and not an installed one")
set(DSYMKIT_GIT_TAG main CACHE STRING "The branch, tag or commit to build")
if(DSYMKIT_GIT_URL)
  include(FetchContent)
  FetchContent_Declare(dsymkit GIT_REPOSITORY "${DSYMKIT_GIT_URL}" GIT_TAG "${DSYMKIT_GIT_TAG}")
  FetchContent_MakeAvailable(dsymkit)
else()
  find_package(dsymkit 0.1 REQUIRED)
endif()

enable_testing()

add_executable(average average.c)
target_compile_options(average PRIVATE -O2 -g)

# Apple's clang cannot load the plugin. The other calls do not need it.
if(NOT CMAKE_C_COMPILER_ID STREQUAL "AppleClang")
  dsymkit_enable_plugin(average)
endif()
dsymkit_add_dsym(average)
dsymkit_add_verify_test(average)

install(TARGETS average)
dsymkit_install_dsym(average)
