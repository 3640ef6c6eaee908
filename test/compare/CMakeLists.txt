# The facts come from LLVM's DWARF reader, which shares nothing with ours.
add_executable(dsym-facts Facts.cpp)
target_link_libraries(dsym-facts PRIVATE dsymkit_llvm_headers LLVMDebugInfoDWARF)
add_executable(dsym-types Types.cpp Variants.cpp)
target_link_libraries(dsym-types PRIVATE dsymkit_llvm_headers LLVMDebugInfoDWARF)
configure_file(compare_dsyms.py ${CMAKE_RUNTIME_OUTPUT_DIRECTORY}/compare-dsyms COPYONLY)
