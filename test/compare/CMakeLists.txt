# The facts come from LLVM's DWARF reader, which shares nothing with ours.
add_executable(dsym-facts Facts.cpp)
target_link_libraries(dsym-facts PRIVATE dsymkit_llvm_headers LLVMDebugInfoDWARF)
configure_file(compare_dsyms.py ${CMAKE_RUNTIME_OUTPUT_DIRECTORY}/compare-dsyms COPYONLY)
