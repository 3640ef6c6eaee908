cmake_minimum_required(VERSION 3.20)

option(DSYMKIT_BUILD_LINKER "Build dsymkit-link and the other tools of dsym/" ON)
option(DSYMKIT_BUILD_VERIFIER "Build dsymkit-verify" ON)
option(DSYMKIT_BUILD_PLUGIN "Build the clang pass plugin" ON)

if(NOT CMAKE_SOURCE_DIR STREQUAL CMAKE_CURRENT_SOURCE_DIR)
  include(cmake/Subproject.cmake)
  return()
endif()

# CMake 4 no longer chooses an SDK, and only Apple's own clang finds one by itself.
if(CMAKE_HOST_APPLE AND NOT DEFINED ENV{SDKROOT})
  set(CMAKE_OSX_SYSROOT macosx CACHE STRING "The SDK to build against")
endif()

project(dsymkit VERSION 0.1.0 LANGUAGES C CXX
  DESCRIPTION "A fast dsymutil, an accelerator-table verifier and a function-splitting plugin")

option(DSYMKIT_BUILD_TESTS "Build the tests" ON)
option(DSYMKIT_BUILD_FUZZERS "Build the libFuzzer targets (needs clang)" OFF)
option(DSYMKIT_STATIC "Install all but the verifier and the plugin as static programs" OFF)
option(DSYMKIT_WERROR "Treat compiler warnings as errors" OFF)
set(DSYMKIT_SANITIZE "" CACHE STRING "Sanitizers to build with, such as address,undefined")

if(NOT CMAKE_BUILD_TYPE AND NOT CMAKE_CONFIGURATION_TYPES)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
endif()
if(NOT (DSYMKIT_BUILD_LINKER OR DSYMKIT_BUILD_VERIFIER OR DSYMKIT_BUILD_PLUGIN))
  message(FATAL_ERROR "Turn on one of DSYMKIT_BUILD_LINKER, _VERIFIER and _PLUGIN.")
endif()

include(cmake/BuildSettings.cmake)
include(cmake/PrecompiledHeaders.cmake)

if(DSYMKIT_BUILD_LINKER)
  add_subdirectory(dsym)
  add_subdirectory(compare)
endif()
if(DSYMKIT_BUILD_VERIFIER)
  add_subdirectory(verifier)
endif()
if(DSYMKIT_BUILD_PLUGIN)
  add_subdirectory(plugin)
endif()

include(cmake/StaticPrograms.cmake)
include(cmake/Install.cmake)
include(cmake/Packages.cmake)

if(DSYMKIT_BUILD_TESTS)
  add_subdirectory(test)
endif()
