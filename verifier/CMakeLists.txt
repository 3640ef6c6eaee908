# Includes point one way:
#   support <- index (decodes tables) <------------------------------ check <- report <- cli
#   support <- input <- dwarf (reads DIEs) <- contents (checks them) <-'

find_package(libdwarf 2.1 REQUIRED)
find_package(Boost 1.74 REQUIRED CONFIG COMPONENTS program_options)

add_library(dsymkit_verify_index STATIC
  support/address_set.cpp
  support/cursor.cpp
  support/dwarf_names.cpp
  support/findings.cpp
  support/parallel.cpp
  support/text.cpp
  index/abbreviations.cpp
  index/apple_table.cpp
  index/debug_names.cpp
  index/entry_pool.cpp
  index/gdb_index.cpp
  index/hash_table.cpp)
target_include_directories(dsymkit_verify_index PUBLIC .)
# libdwarf is under the LGPL, and so stays a shared library that users can replace.
target_link_libraries(dsymkit_verify_index
  PUBLIC dsymkit_llvm_headers LLVMSupport libdwarf::dwarf Threads::Threads)

# The staging routine is compiled again here, so that the verifier builds without the linker.
set(dsym ../dsym)
add_library(dsymkit_verify_files STATIC
  files/files.cpp
  ${dsym}/support/Cleanup.cpp
  ${dsym}/support/Error.cpp
  ${dsym}/support/InputWatch.cpp
  ${dsym}/support/Platform.cpp
  ${dsym}/support/StagedFile.cpp)
target_include_directories(dsymkit_verify_files PRIVATE ${dsym})
target_link_libraries(dsymkit_verify_files PUBLIC dsymkit_llvm_headers LLVMSupport)

add_library(dsymkit_verify STATIC
  input/code_map.cpp
  input/container.cpp
  input/image.cpp
  input/search.cpp
  dwarf/abbreviation_table.cpp
  dwarf/debug_info.cpp
  dwarf/die_cursor.cpp
  dwarf/libdwarf_view.cpp
  dwarf/line_table.cpp
  dwarf/list_reader.cpp
  dwarf/liveness.cpp
  dwarf/reader.cpp
  dwarf/scan.cpp
  dwarf/unit.cpp
  dwarf/unit_source.cpp
  dwarf/unit_tables.cpp
  dwarf/value.cpp
  contents/address_map.cpp
  contents/contents.cpp
  contents/coverage.cpp
  contents/expressions.cpp
  contents/forbidden_paths.cpp
  contents/functions.cpp
  contents/references.cpp
  contents/scopes.cpp
  contents/unit_context.cpp
  contents/values.cpp
  check/binary_match.cpp
  check/completeness.cpp
  check/entries.cpp
  check/explain.cpp
  check/gdb_index.cpp
  check/name_match.cpp
  check/pairing.cpp
  check/parents.cpp
  check/qualified_hashes.cpp
  check/unit_map.cpp
  check/verify.cpp
  report/baseline.cpp
  report/json.cpp
  report/junit.cpp
  report/report.cpp
  report/text.cpp
  cli/driver.cpp
  cli/options.cpp)
target_link_libraries(dsymkit_verify
  PUBLIC dsymkit_verify_index
  PRIVATE dsymkit_verify_files LLVMObject Boost::program_options)

add_executable(dsymkit-verify cli/main.cpp)
target_link_libraries(dsymkit-verify PRIVATE dsymkit_verify)
# LLVM's package names libraries that we never call, and loading them slows every run.
target_link_options(dsymkit-verify PRIVATE
  "$<IF:$<PLATFORM_ID:Darwin>,LINKER:-dead_strip$<COMMA>-dead_strip_dylibs,LINKER:--gc-sections$<COMMA>--as-needed>")
