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
target_include_directories(dsymkit_plugin_core PUBLIC ${CMAKE_CURRENT_SOURCE_DIR})
target_link_libraries(dsymkit_plugin_core PUBLIC dsymkit_llvm_headers)

# LLVM's symbols come from the process that loads the plugin.
add_library(dsymkit_plugin_passes OBJECT
  CodeGenHooks.cpp
  Plugin.cpp
  elf/AArch64.cpp
  elf/FinishParts.cpp
  elf/IndexPadding.cpp
  elf/MachineGraph.cpp
  elf/PartPrinter.cpp
  elf/PartSymbols.cpp
  elf/SplitFunctions.cpp
  ir/MissedHookWarning.cpp
  ir/NameIndex.cpp
  ir/Options.cpp
  ir/Record.cpp
  ir/Remarks.cpp
  ir/SampleNames.cpp
  ir/SplitPolicy.cpp
  macho/Candidates.cpp
  macho/OutlineRegions.cpp)
target_link_libraries(dsymkit_plugin_passes PUBLIC dsymkit_plugin_core)
set_source_files_properties(elf/IndexPadding.cpp PROPERTIES
  COMPILE_OPTIONS -fno-access-control SKIP_PRECOMPILE_HEADERS ON)

add_library(DsymkitPlugin MODULE)
set_target_properties(DsymkitPlugin PROPERTIES PREFIX "" SUFFIX ".so")
if(APPLE)
  target_link_libraries(DsymkitPlugin PRIVATE dsymkit_plugin_passes)
  target_link_options(DsymkitPlugin PRIVATE LINKER:-undefined,dynamic_lookup)
else()
  # With weak references to LLVM, the plugin loads into any clang, and HostCheck.cpp gets its say.
  set(objects $<TARGET_OBJECTS:dsymkit_plugin_passes> $<TARGET_OBJECTS:dsymkit_plugin_core>)
  set(objects "$<FILTER:${objects},EXCLUDE,[.][gp]ch$>") # CMake lists precompiled headers too
  add_custom_command(OUTPUT weakened.o
    COMMAND ${CMAKE_LINKER} -r "${objects}" -o joined.o
    COMMAND ${CMAKE_OBJCOPY} --wildcard --weaken-symbol=*4llvm* joined.o weakened.o
    DEPENDS dsymkit_plugin_passes dsymkit_plugin_core "${objects}"
    COMMAND_EXPAND_LISTS VERBATIM)
  target_sources(DsymkitPlugin PRIVATE HostCheck.cpp weakened.o)
  target_link_libraries(DsymkitPlugin PRIVATE dsymkit_llvm_headers ${CMAKE_DL_LIBS})
endif()

# The configuration files, and what they load beside the plugin. They find all by relative paths.
if(NOT EXISTS "${LLVM_INCLUDE_DIR}/clang/Lex/Pragma.h")
  message(FATAL_ERROR "The plugin needs clang's headers in ${LLVM_INCLUDE_DIR}. "
    "On Debian, install libclang-${LLVM_VERSION_MAJOR}-dev.")
endif()
set(built "${CMAKE_LIBRARY_OUTPUT_DIRECTORY}")
add_library(dsymkit_track_inputs MODULE config/TrackInputs.cpp)
set_target_properties(dsymkit_track_inputs PROPERTIES
  PREFIX "" OUTPUT_NAME track-inputs SUFFIX .module LIBRARY_OUTPUT_DIRECTORY "${built}/dsymkit"
  CXX_VISIBILITY_PRESET default) # A hidden copy of clang's list of pragmas would be a second list.
target_link_libraries(dsymkit_track_inputs PRIVATE dsymkit_llvm_headers)
target_link_options(dsymkit_track_inputs PRIVATE
  "$<$<PLATFORM_ID:Darwin>:LINKER:-undefined,dynamic_lookup>")
add_dependencies(DsymkitPlugin dsymkit_track_inputs)
configure_file(config/track-inputs.h "${built}/dsymkit/track-inputs.h" COPYONLY)

# Unlike --load-pass-plugin, -load is part of the ThinLTO cache's key. mold accepts --plugin-opt.
function(dsymkit_add_configuration name format link_flags)
  configure_file(config/dsymkit.cfg.in "${built}/${name}" @ONLY)
  install(FILES "${built}/${name}" DESTINATION "${CMAKE_INSTALL_LIBDIR}")
endfunction()
set(CMAKE_INSTALL_LIBDIR lib CACHE STRING "Where the plugin and the CMake package go")
set(load "-load=<CFGDIR>/DsymkitPlugin.so")
dsymkit_add_configuration(dsymkit.cfg ELF
  "$-Wl,-z,keep-text-section-prefix\n$-Xlinker $--plugin-opt=${load}")
dsymkit_add_configuration(dsymkit-macho.cfg Mach-O "$-Xlinker $-mllvm $-Xlinker $${load}")
install(TARGETS dsymkit_track_inputs LIBRARY DESTINATION "${CMAKE_INSTALL_LIBDIR}/dsymkit")
install(FILES config/track-inputs.h DESTINATION "${CMAKE_INSTALL_LIBDIR}/dsymkit")

dsymkit_precompile_headers(dsymkit_plugin_core)
dsymkit_precompile_headers(dsymkit_plugin_passes <llvm/CodeGen/MachineFunction.h>
  <llvm/CodeGen/TargetInstrInfo.h> <llvm/IR/DebugInfoMetadata.h> <llvm/IR/Module.h>
  <llvm/Target/TargetMachine.h>)
