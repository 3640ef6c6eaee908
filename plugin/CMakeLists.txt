# The plugin runs inside clang, which has neither exceptions nor a sanitizer's run time.
add_compile_options(-fno-exceptions -fno-sanitize=all)
add_link_options(-fno-sanitize=all)
if(NOT LLVM_ENABLE_RTTI)
  add_compile_options(-fno-rtti)
endif()
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_CXX_VISIBILITY_PRESET hidden)
set(CMAKE_VISIBILITY_INLINES_HIDDEN ON)

# What needs no compiler around it, so that unit tests can link it.
add_library(dsymkit_plugin_core STATIC
  core/ClusterFile.cpp
  core/ColdBlocks.cpp
  core/Layout.cpp
  core/NameTable.cpp
  core/Regions.cpp
  core/Settings.cpp
  core/TextProfile.cpp)
target_include_directories(dsymkit_plugin_core PUBLIC ${PROJECT_SOURCE_DIR})
target_link_libraries(dsymkit_plugin_core PUBLIC dsymkit_llvm_headers)

# LLVM's symbols come from the process that loads the plugin.
add_library(DsymkitPlugin MODULE
  CodeGenHooks.cpp
  Plugin.cpp
  elf/FinishParts.cpp
  elf/MachineGraph.cpp
  elf/PartPrinter.cpp
  elf/SplitFunctions.cpp
  ir/NameIndex.cpp
  ir/Options.cpp
  ir/Record.cpp
  ir/Remarks.cpp
  ir/SampleNames.cpp
  ir/SplitPolicy.cpp
  macho/Candidates.cpp
  macho/OutlineRegions.cpp)
target_link_libraries(DsymkitPlugin PRIVATE dsymkit_plugin_core)
target_link_options(DsymkitPlugin PRIVATE $<$<PLATFORM_ID:Darwin>:LINKER:-undefined,dynamic_lookup>)
set_target_properties(DsymkitPlugin PROPERTIES PREFIX "" SUFFIX ".so")
