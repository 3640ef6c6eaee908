add_executable(dsym-types Sharing.cpp Variants.cpp)
target_link_libraries(dsym-types PRIVATE dsymkit_compare)
target_precompile_headers(dsym-types REUSE_FROM dsymkit_compare)
configure_file(compare_dsyms.sh ${CMAKE_RUNTIME_OUTPUT_DIRECTORY}/compare-dsyms COPYONLY)
