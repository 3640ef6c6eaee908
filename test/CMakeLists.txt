find_package(GTest REQUIRED)

# lit finds GoogleTest programs in this folder by their "-tests" suffix.
function(dsymkit_add_unit_tests name)
  add_executable(${name}-tests ${ARGN})
  target_link_libraries(${name}-tests PRIVATE GTest::gtest_main)
  dsymkit_precompile_headers(${name}-tests <gtest/gtest.h> <random>)
  set_target_properties(${name}-tests PROPERTIES
    RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/test/unit)
endfunction()

if(DSYMKIT_BUILD_LINKER)
  add_subdirectory(compare)
  add_subdirectory(link)
endif()
if(DSYMKIT_BUILD_VERIFIER)
  add_subdirectory(verify)
endif()
if(DSYMKIT_BUILD_PLUGIN)
  add_subdirectory(plugin)
endif()

configure_file(lit.site.cfg.py.in lit.site.cfg.py @ONLY)
configure_file(unit/lit.site.cfg.py.in unit/lit.site.cfg.py @ONLY)
