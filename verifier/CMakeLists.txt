# Includes point one way:
#   support <- index (decodes tables) <--------- check <- report <- cli
#   support <- input <- dwarf (reads DIEs) <----'

find_package(libdwarf 2.1 REQUIRED)
find_package(Boost 1.74 REQUIRED CONFIG COMPONENTS program_options)

add_library(dsymkit_verify_index STATIC
  support/cursor.cpp
  support/dwarf_names.cpp
  support/findings.cpp
  support/parallel.cpp
  support/text.cpp
  index/abbreviations.cpp
  index/apple_table.cpp
  index/debug_names.cpp
  index/entry_pool.cpp
  index/hash_table.cpp)
target_include_directories(dsymkit_verify_index PUBLIC .)
# libdwarf is under the LGPL, and so stays a shared library that users can replace.
target_link_libraries(dsymkit_verify_index
  PUBLIC dsymkit_llvm_headers LLVMSupport libdwarf::dwarf Threads::Threads)

add_library(dsymkit_verify STATIC
  input/container.cpp
  input/image.cpp
  input/search.cpp
  dwarf/debug_info.cpp
  dwarf/liveness.cpp
  dwarf/reader.cpp
  dwarf/scan.cpp
  dwarf/unit.cpp
  dwarf/unit_source.cpp
  dwarf/workarounds.cpp
  check/binary_match.cpp
  check/completeness.cpp
  check/entries.cpp
  check/explain.cpp
  check/name_match.cpp
  check/parents.cpp
  check/qualified_hashes.cpp
  check/unit_map.cpp
  check/verify.cpp
  report/json.cpp
  report/junit.cpp
  report/report.cpp
  report/text.cpp
  cli/driver.cpp
  cli/options.cpp)
target_link_libraries(dsymkit_verify
  PUBLIC dsymkit_verify_index
  PRIVATE LLVMObject Boost::program_options)

add_executable(dsymkit-verify cli/main.cpp)
target_link_libraries(dsymkit-verify PRIVATE dsymkit_verify)
# LLVM's package names libraries that we never call, and loading them slows every run.
target_link_options(dsymkit-verify PRIVATE
  "$<IF:$<PLATFORM_ID:Darwin>,LINKER:-dead_strip$<COMMA>-dead_strip_dylibs,LINKER:--gc-sections$<COMMA>--as-needed>")
