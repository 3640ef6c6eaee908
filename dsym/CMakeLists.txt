dsymkit_find_library(expat expat)
dsymkit_find_library(zlib zlib)
dsymkit_find_library(zstd libzstd)

# Each folder is a library, and links only those that it may include.
function(dsymkit_add_layer name)
  file(GLOB sources CONFIGURE_DEPENDS ${name}/*.cpp)
  add_library(dsymkit_${name} STATIC ${sources})
  target_link_libraries(dsymkit_${name} PUBLIC ${ARGN})
endfunction()

dsymkit_add_layer(support dsymkit_llvm_headers LLVMSupport Threads::Threads)
dsymkit_add_layer(fs dsymkit_support)
dsymkit_add_layer(dwarf dsymkit_support LLVMBinaryFormat)
dsymkit_add_layer(strings dsymkit_dwarf)
dsymkit_add_layer(index dsymkit_strings)
dsymkit_add_layer(macho dsymkit_dwarf dsymkit_fs LLVMObject)
dsymkit_add_layer(bundle dsymkit_macho dsymkit_expat LLVMRemarks)
dsymkit_add_layer(source dsymkit_dwarf)
dsymkit_add_layer(input dsymkit_bundle dsymkit_source LLVMBitstreamReader)
dsymkit_add_layer(live dsymkit_source)
dsymkit_add_layer(types dsymkit_live)
dsymkit_add_layer(emit dsymkit_types dsymkit_index)
dsymkit_add_layer(link dsymkit_emit dsymkit_input)
dsymkit_add_layer(elf dsymkit_fs LLVMObject dsymkit_zlib dsymkit_zstd)
dsymkit_add_layer(reindex dsymkit_index dsymkit_macho dsymkit_elf)
dsymkit_add_layer(shrink dsymkit_link dsymkit_reindex)
dsymkit_add_layer(size dsymkit_macho dsymkit_elf)
dsymkit_add_layer(driver dsymkit_shrink dsymkit_size)

target_include_directories(dsymkit_support PUBLIC ${CMAKE_CURRENT_SOURCE_DIR})
# Assertions stay on in every build, because a wrong dSYM is worse than none. So the tests run the
# very programs that are shipped.
target_compile_options(dsymkit_support PUBLIC -UNDEBUG)
# Hot loops write a field and soon read it back, which stalls if the two differ in width. And their
# inner loops run a few times, too few to gain from unrolling.
target_compile_options(dsymkit_support PUBLIC -fno-tree-slp-vectorize -fno-unroll-loops)
if(CMAKE_SYSTEM_PROCESSOR MATCHES "x86_64|AMD64")
  # Every DIE lookup counts bits, and every x86-64 since 2008 has the instruction.
  target_compile_options(dsymkit_support PUBLIC -mpopcnt)
endif()
# LLVM's package names libraries that we never call, and each would be loaded at every start.
if(NOT APPLE)
  include(CheckLinkerFlag)
  check_linker_flag(CXX -static-libstdc++ DSYMKIT_HAS_STATIC_LIBSTDCXX)
  target_link_options(dsymkit_support INTERFACE LINKER:--gc-sections,--as-needed
    $<$<BOOL:${DSYMKIT_HAS_STATIC_LIBSTDCXX}>:-static-libstdc++>)
endif()

# The treemap's page is compiled into dsymkit-size.
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS size/Treemap.html)
file(READ size/Treemap.html treemap_text)
file(CONFIGURE OUTPUT size/Treemap.inc CONTENT "R\"page(@treemap_text@)page\"\n" @ONLY)
target_include_directories(dsymkit_size PRIVATE ${CMAKE_CURRENT_BINARY_DIR}/size)

add_library(dsymkit_cli STATIC cli/CommandLine.cpp cli/Flags.cpp)
target_link_libraries(dsymkit_cli PUBLIC dsymkit_driver)
foreach(tool IN ITEMS Link Index Shrink Size)
  string(TOLOWER dsymkit-${tool} program)
  add_executable(${program} cli/${tool}Main.cpp)
  target_link_libraries(${program} PRIVATE dsymkit_cli)
endforeach()

# `clang -B` and rustc look for a program of this name.
file(MAKE_DIRECTORY ${PROJECT_BINARY_DIR}/libexec/dsymkit)
file(CREATE_LINK ../../bin/dsymkit-link ${PROJECT_BINARY_DIR}/libexec/dsymkit/dsymutil SYMBOLIC)

get_directory_property(targets BUILDSYSTEM_TARGETS)
list(REMOVE_ITEM targets dsymkit_support)
dsymkit_precompile_headers(dsymkit_support <llvm/BinaryFormat/Dwarf.h> <llvm/BinaryFormat/MachO.h>
  USERS ${targets})
