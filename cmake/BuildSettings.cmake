# Compiler settings and the LLVM package, shared by all the parts.

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
set(CMAKE_LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib)

add_compile_options(-Wall -Wextra $<$<BOOL:${DSYMKIT_WERROR}>:-Werror>)
add_compile_definitions(DSYMKIT_VERSION="${PROJECT_VERSION}")

if(DSYMKIT_SANITIZE)
  add_compile_options(-fsanitize=${DSYMKIT_SANITIZE} -fno-sanitize-recover=all -gline-tables-only)
  add_link_options(-fsanitize=${DSYMKIT_SANITIZE})
endif()
if(DSYMKIT_BUILD_FUZZERS)
  add_compile_options(-fsanitize=fuzzer-no-link)
endif()

# LLVM's package accepts only its exact minor version, so ask for any and check it here.
find_package(LLVM REQUIRED CONFIG
  HINTS /usr/lib/llvm-22 /opt/homebrew/opt/llvm@22 /usr/local/opt/llvm@22
    /opt/homebrew/opt/llvm /usr/local/opt/llvm)
if(LLVM_VERSION_MAJOR LESS 21 OR
    (LLVM_VERSION_MAJOR LESS 22 AND (DSYMKIT_BUILD_LINKER OR DSYMKIT_BUILD_VERIFIER)))
  message(FATAL_ERROR "dsymkit needs LLVM 22 or later, or 21 for the plugin alone, but ${LLVM_DIR} "
    "holds ${LLVM_PACKAGE_VERSION}. Set LLVM_DIR.")
endif()

add_library(dsymkit_llvm_headers INTERFACE)
target_include_directories(dsymkit_llvm_headers SYSTEM INTERFACE ${LLVM_INCLUDE_DIRS})

# LLVM's package names libraries that we never call. The static constructors of its IR and assembler
# would bring 1.5 MB into each program. Only functions that the linker discards refer to them.
function(dsymkit_drop_dependencies library pattern)
  get_target_property(dependencies ${library} INTERFACE_LINK_LIBRARIES)
  list(FILTER dependencies EXCLUDE REGEX "${pattern}")
  set_target_properties(${library} PROPERTIES INTERFACE_LINK_LIBRARIES "${dependencies}")
endfunction()
dsymkit_drop_dependencies(LLVMSupport "libz3")
dsymkit_drop_dependencies(LLVMObject "^LLVM(BitReader|Core|IRReader|MC|MCParser|TextAPI)$")
if(APPLE)
  target_link_options(LLVMSupport INTERFACE LINKER:-dead_strip,-dead_strip_dylibs)
else()
  include(CheckLinkerFlag)
  check_linker_flag(CXX -static-libstdc++ DSYMKIT_HAS_STATIC_LIBSTDCXX)
  target_link_options(LLVMSupport INTERFACE LINKER:--gc-sections,--as-needed
    "$<$<BOOL:${DSYMKIT_HAS_STATIC_LIBSTDCXX}>:-static-libstdc++;-static-libgcc>")
endif()

find_package(Threads REQUIRED)
list(APPEND CMAKE_MODULE_PATH "${CMAKE_CURRENT_LIST_DIR}")

# Defines dsymkit_<name> for a pkg-config package. It links by name, as in -lz, so that the same
# target serves a static program.
function(dsymkit_find_library name package)
  find_package(PkgConfig REQUIRED)
  pkg_check_modules(${name} REQUIRED ${package})
  add_library(dsymkit_${name} INTERFACE)
  target_include_directories(dsymkit_${name} SYSTEM INTERFACE ${${name}_INCLUDE_DIRS})
  target_link_libraries(dsymkit_${name} INTERFACE ${${name}_LDFLAGS})
endfunction()

# A package must not need one exact version of Boost on the user's machine.
set(Boost_USE_STATIC_LIBS ON)
# Boost 1.74 does not know that libc++ has dropped std::unary_function.
add_compile_definitions(BOOST_NO_CXX98_FUNCTION_BASE=)
