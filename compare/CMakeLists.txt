# dsymkit-compare reads DWARF with LLVM, and so shares no decoding with the linker that it checks.
add_library(dsymkit_compare STATIC DebugFile.cpp Excuses.cpp FactCounts.cpp Facts.cpp Types.cpp)
target_include_directories(dsymkit_compare PUBLIC ${PROJECT_SOURCE_DIR})
target_link_libraries(dsymkit_compare PUBLIC dsymkit_macho LLVMDebugInfoDWARF)

add_executable(dsymkit-compare Main.cpp)
find_package(Boost 1.74 REQUIRED CONFIG COMPONENTS program_options)
target_link_libraries(dsymkit-compare PRIVATE dsymkit_compare Boost::program_options)

dsymkit_precompile_headers(dsymkit_compare <llvm/DebugInfo/DWARF/DWARFContext.h>
  USERS dsymkit-compare)
