# Includes point one way:
#   plumbing <- support <- index (decodes tables) <----------------------- check <- report <- tools
#   plumbing <- support <- input <- dwarf (reads DIEs) <- contents (checks them) <-'

find_package(libdwarf 0.11.1 REQUIRED)
find_package(Boost 1.74 REQUIRED CONFIG COMPONENTS program_options)

# plumbing/ is all that the verifier takes from dsym/, whose headers no other folder sees. The
# sources are compiled again here, so that the verifier builds without the linker.
set(dsym ../dsym)
add_library(dsymkit_verify_plumbing STATIC
  plumbing/Files.cpp
  plumbing/Parallel.cpp
  ${dsym}/fs/Cleanup.cpp
  ${dsym}/support/Error.cpp
  ${dsym}/fs/HardLinks.cpp
  ${dsym}/fs/InputWatch.cpp
  ${dsym}/support/Platform.cpp
  ${dsym}/fs/StagedFile.cpp
  ${dsym}/fs/SystemCalls.cpp
  ${dsym}/support/Workers.cpp)
target_include_directories(dsymkit_verify_plumbing PRIVATE ${dsym} .)
target_link_libraries(dsymkit_verify_plumbing
  PUBLIC dsymkit_llvm_headers LLVMSupport Threads::Threads)

add_library(dsymkit_verify_index STATIC
  support/AddressSet.cpp
  support/Cursor.cpp
  support/DwarfNames.cpp
  support/Findings.cpp
  support/Progress.cpp
  support/Text.cpp
  index/Abbreviations.cpp
  index/AppleTable.cpp
  index/DebugNames.cpp
  index/EntryPool.cpp
  index/GdbIndex.cpp
  index/HashTable.cpp)
target_include_directories(dsymkit_verify_index PUBLIC .)
# libdwarf is under the LGPL, and so stays a shared library that users can replace.
target_link_libraries(dsymkit_verify_index PUBLIC dsymkit_verify_plumbing libdwarf::dwarf)

add_library(dsymkit_verify STATIC
  input/CodeMap.cpp
  input/Container.cpp
  input/Image.cpp
  input/Relocations.cpp
  input/Search.cpp
  dwarf/AbbreviationTable.cpp
  dwarf/DebugInfo.cpp
  dwarf/DieCursor.cpp
  dwarf/LibdwarfView.cpp
  dwarf/LineTable.cpp
  dwarf/ListReader.cpp
  dwarf/Liveness.cpp
  dwarf/Reader.cpp
  dwarf/Scan.cpp
  dwarf/Unit.cpp
  dwarf/UnitSource.cpp
  dwarf/UnitTables.cpp
  dwarf/Value.cpp
  contents/AddressMap.cpp
  contents/Contents.cpp
  contents/Coverage.cpp
  contents/Expressions.cpp
  contents/ForbiddenPaths.cpp
  contents/Functions.cpp
  contents/References.cpp
  contents/Scopes.cpp
  contents/UnitContext.cpp
  contents/Values.cpp
  check/BinaryMatch.cpp
  check/Completeness.cpp
  check/Entries.cpp
  check/Explain.cpp
  check/GdbIndex.cpp
  check/NameMatch.cpp
  check/Pairing.cpp
  check/Parents.cpp
  check/QualifiedHashes.cpp
  check/UnitMap.cpp
  check/Verify.cpp
  report/Baseline.cpp
  report/Json.cpp
  report/Junit.cpp
  report/Report.cpp
  report/Rows.cpp
  report/Text.cpp
  tools/SliceChecker.cpp
  tools/VerifyJob.cpp
  tools/VerifyOptions.cpp)
target_link_libraries(dsymkit_verify
  PUBLIC dsymkit_verify_index
  PRIVATE LLVMObject Boost::program_options)

add_executable(dsymkit-verify tools/VerifyMain.cpp)
target_link_libraries(dsymkit-verify PRIVATE dsymkit_verify)

dsymkit_precompile_headers(dsymkit_verify_index <filesystem> <unordered_set>
  USERS dsymkit_verify_plumbing dsymkit_verify dsymkit-verify)
