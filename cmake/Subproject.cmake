# What FetchContent and add_subdirectory get: the targets and functions of find_package(dsymkit).
#
# The tools run during the parent's build, so they must not take its flags, build type or target
# platform. They get a build tree of their own, which is configured now and built as one target.

set(DSYMKIT_CMAKE_ARGS "" CACHE STRING "Arguments for configuring dsymkit, such as -DLLVM_DIR=...")

set(host_build "${CMAKE_CURRENT_BINARY_DIR}/host")
set(generator -G "Unix Makefiles")
if(CMAKE_GENERATOR MATCHES "Ninja")
  set(generator -G Ninja "-DCMAKE_MAKE_PROGRAM=${CMAKE_MAKE_PROGRAM}")
endif()
set(parent_environment CC CXX CFLAGS CXXFLAGS LDFLAGS CMAKE_TOOLCHAIN_FILE SDKROOT
  IPHONEOS_DEPLOYMENT_TARGET)
list(TRANSFORM parent_environment PREPEND --unset=)
set(host_cmake "${CMAKE_COMMAND}" -E env ${parent_environment} "${CMAKE_COMMAND}")

message(STATUS "Configuring dsymkit for this machine")
execute_process(
  COMMAND ${host_cmake} -S "${CMAKE_CURRENT_SOURCE_DIR}" -B "${host_build}" ${generator}
    -DCMAKE_BUILD_TYPE=Release -DDSYMKIT_BUILD_TESTS=OFF
    -DDSYMKIT_BUILD_LINKER=${DSYMKIT_BUILD_LINKER}
    -DDSYMKIT_BUILD_VERIFIER=${DSYMKIT_BUILD_VERIFIER}
    -DDSYMKIT_BUILD_PLUGIN=${DSYMKIT_BUILD_PLUGIN}
    ${DSYMKIT_CMAKE_ARGS}
  RESULT_VARIABLE failed OUTPUT_QUIET)
if(failed)
  message(FATAL_ERROR "dsymkit could not be configured, for the reason above. "
    "Pass it settings, such as -Dlibdwarf_ROOT=DIR, in DSYMKIT_CMAKE_ARGS.")
endif()

include("${host_build}/lib/cmake/dsymkit/dsymkitConfig.cmake")
get_directory_property(tools IMPORTED_TARGETS)
set(tool_files "")
foreach(tool IN LISTS tools)
  get_target_property(file ${tool} LOCATION)
  list(APPEND tool_files "${file}")
endforeach()

cmake_host_system_information(RESULT cores QUERY NUMBER_OF_LOGICAL_CORES)
add_custom_target(dsymkit ALL
  COMMAND ${host_cmake} --build "${host_build}" --parallel ${cores}
  BYPRODUCTS ${tool_files} USES_TERMINAL VERBATIM)
foreach(tool IN LISTS tools)
  set_target_properties(${tool} PROPERTIES IMPORTED_GLOBAL ON)
  add_dependencies(${tool} dsymkit)
endforeach()
