dsymkit_add_unit_tests(verify debug_names_test.cpp index_builder.cpp name_match_test.cpp)
target_link_libraries(verify-tests PRIVATE dsymkit_verify)
# The tests' own code is not worth the time that optimising it takes.
target_compile_options(verify-tests PRIVATE -O0)

# Compiled in every build, so that it cannot rot.
add_library(dsymkit_verify_fuzz OBJECT fuzz_index.cpp)
target_link_libraries(dsymkit_verify_fuzz PUBLIC dsymkit_verify_index)
if(DSYMKIT_BUILD_FUZZERS)
  add_executable(verify-index-fuzzer)
  target_link_libraries(verify-index-fuzzer PRIVATE dsymkit_verify_fuzz)
  target_link_options(verify-index-fuzzer PRIVATE -fsanitize=fuzzer)
endif()
