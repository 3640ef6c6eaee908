dsymkit_add_unit_tests(link PrefixMapTest.cpp PropertiesTest.cpp SelectionTest.cpp)
target_link_libraries(link-tests PRIVATE dsymkit_index dsymkit_types)
target_compile_options(link-tests PRIVATE -O0)

foreach(name IN ITEMS Object DebugMap)
  # Always compiled, so that the targets cannot rot.
  add_library(link_fuzz_${name} OBJECT Fuzz${name}.cpp)
  target_link_libraries(link_fuzz_${name} PUBLIC dsymkit_link)
  if(DSYMKIT_BUILD_FUZZERS)
    add_executable(Fuzz${name})
    target_link_libraries(Fuzz${name} PRIVATE link_fuzz_${name})
    target_link_options(Fuzz${name} PRIVATE -fsanitize=fuzzer)
  endif()
endforeach()
