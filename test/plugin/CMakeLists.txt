dsymkit_add_unit_tests(plugin
  ClusterFileTest.cpp
  ColdBlocksTest.cpp
  LayoutTest.cpp
  NameTableTest.cpp
  RegionsTest.cpp
  SettingsTest.cpp)
target_link_libraries(plugin-tests PRIVATE dsymkit_plugin_core LLVMSupport)
# Optimizing GoogleTest's macros takes longer than these tests run.
target_compile_options(plugin-tests PRIVATE -O0)
