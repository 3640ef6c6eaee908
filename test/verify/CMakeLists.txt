dsymkit_add_unit_tests(verify DebugNamesTest.cpp IndexBuilder.cpp NameMatchTest.cpp)
target_link_libraries(verify-tests PRIVATE dsymkit_verify)
# The tests' own code is not worth the time that optimising it takes.
target_compile_options(verify-tests PRIVATE -O0)

# Compiled in every build, so that they cannot rot.
foreach(name IN ITEMS Index File)
  string(TOLOWER ${name} subject)
  add_library(dsymkit_verify_fuzz_${subject} OBJECT Fuzz${name}.cpp)
  target_link_libraries(dsymkit_verify_fuzz_${subject} PUBLIC dsymkit_verify)
  if(DSYMKIT_BUILD_FUZZERS)
    add_executable(verify-${subject}-fuzzer)
    target_link_libraries(verify-${subject}-fuzzer PRIVATE dsymkit_verify_fuzz_${subject})
    target_link_options(verify-${subject}-fuzzer PRIVATE -fsanitize=fuzzer)
  endif()
endforeach()
