# Most of the time that a file takes to compile, or to go through clang-tidy, is spent on the same
# few library headers. CMAKE_DISABLE_PRECOMPILE_HEADERS=ON builds without this.

set(DSYMKIT_COMMON_HEADERS
  <algorithm> <array> <atomic> <deque> <functional> <map> <memory> <mutex> <numeric> <optional>
  <ranges> <set> <span> <string> <unordered_map> <vector>
  <llvm/ADT/DenseMap.h> <llvm/ADT/STLExtras.h> <llvm/ADT/SmallString.h> <llvm/ADT/StringExtras.h>
  <llvm/ADT/StringMap.h> <llvm/Support/Error.h> <llvm/Support/FileSystem.h>
  <llvm/Support/FormatVariadic.h> <llvm/Support/Path.h> <llvm/Support/TimeProfiler.h>)

# Precompiles the common headers and any that follow, once for `target` and its `USERS`, which must
# have the same compiler options.
function(dsymkit_precompile_headers target)
  cmake_parse_arguments(PARSE_ARGV 1 given "" "" USERS)
  target_precompile_headers(${target} PRIVATE ${DSYMKIT_COMMON_HEADERS} ${given_UNPARSED_ARGUMENTS})
  # A compiler cache can keep the result only if it has no time in it.
  target_compile_options(${target} PRIVATE
    "$<$<CXX_COMPILER_ID:Clang,AppleClang>:SHELL:-Xclang -fno-pch-timestamp>")
  foreach(user IN LISTS given_USERS)
    get_target_property(type ${user} TYPE)
    if(NOT type STREQUAL INTERFACE_LIBRARY)
      target_precompile_headers(${user} REUSE_FROM ${target})
    endif()
  endforeach()
endfunction()
