# The libraries that the tools link, built for macOS from the folder SOURCES into the SDK.

cmake_minimum_required(VERSION 3.20)
project(dsymkit_macos_libraries C CXX)
include(CMakePackageConfigHelpers)

set(CMAKE_CXX_STANDARD 17)
add_compile_options(-w)

# libdwarf gets its sections already decompressed, so it needs no library itself.
set(BUILD_SHARED ON CACHE BOOL "")
foreach(option IN ITEMS BUILD_NON_SHARED BUILD_DWARFDUMP ENABLE_DECOMPRESSION)
  set(${option} OFF CACHE BOOL "")
endforeach()
set(CMAKE_INSTALL_NAME_DIR @rpath)
set(CMAKE_BUILD_WITH_INSTALL_NAME_DIR ON)
add_subdirectory("${SOURCES}/libdwarf" libdwarf)

set(CMAKE_C_VISIBILITY_PRESET hidden)
set(CMAKE_CXX_VISIBILITY_PRESET hidden)

# usage: add_c_library(NAME PKG_CONFIG_NAME FOLDER SOURCES GLOB.. HEADERS FILE..)
function(add_c_library name package folder)
  cmake_parse_arguments(PARSE_ARGV 3 given "" "" "SOURCES;HEADERS")
  list(TRANSFORM given_SOURCES PREPEND "${folder}/")
  list(TRANSFORM given_HEADERS PREPEND "${folder}/")
  file(GLOB sources ${given_SOURCES})
  add_library(${name} STATIC ${sources})
  target_include_directories(${name} PUBLIC "${folder}")
  file(CONFIGURE OUTPUT ${package}.pc CONTENT "Name: ${package}\nDescription:\nVersion:
Libs: -L${CMAKE_INSTALL_PREFIX}/lib -l${name}\nCflags: -I${CMAKE_INSTALL_PREFIX}/include\n")
  install(TARGETS ${name})
  install(FILES ${given_HEADERS} TYPE INCLUDE)
  install(FILES "${PROJECT_BINARY_DIR}/${package}.pc" DESTINATION lib/pkgconfig)
endfunction()

add_c_library(z zlib "${SOURCES}/zlib" HEADERS zlib.h zconf.h
  SOURCES adler32.c compress.c crc32.c deflate.c inf*.c trees.c uncompr.c zutil.c)
# This zlib takes TARGET_OS_MAC for the Mac OS of the 1990s.
target_compile_options(z PRIVATE -fno-define-target-os-macros)
add_c_library(zstd libzstd "${SOURCES}/zstd/lib" HEADERS zstd.h zstd_errors.h
  SOURCES common/*.c compress/*.c decompress/*.c)
target_compile_definitions(zstd PRIVATE ZSTD_DISABLE_ASM ZSTD_MULTITHREAD)
# Debian's fixes to Expat do not compile with the header that Expat's own CMake files write.
add_c_library(expat expat "${SOURCES}/expat/expat/lib" HEADERS expat.h expat_external.h
  SOURCES xmlparse.c xmlrole.c xmltok.c)
file(CONFIGURE OUTPUT expat/expat_config.h CONTENT "")
target_include_directories(expat PRIVATE "${PROJECT_BINARY_DIR}/expat")
target_compile_definitions(expat PRIVATE BYTEORDER=1234 HAVE_ARC4RANDOM_BUF XML_CONTEXT_BYTES=1024
  XML_DTD=1 XML_GE=1 XML_NS=1)

# Boost keeps each library's headers apart.
file(GLOB boost_headers "${SOURCES}/boost/libs/*/include/boost"
  "${SOURCES}/boost/libs/numeric/*/include/boost")
file(COPY ${boost_headers} DESTINATION boost-include)
file(GLOB boost_sources "${SOURCES}/boost/libs/program_options/src/*.cpp")
add_library(boost_program_options STATIC ${boost_sources})
target_include_directories(boost_program_options PRIVATE "${PROJECT_BINARY_DIR}/boost-include")
target_compile_definitions(boost_program_options PRIVATE BOOST_NO_CXX98_FUNCTION_BASE=)
configure_file(BoostConfig.cmake.in BoostConfig.cmake @ONLY)
write_basic_package_version_file(BoostConfigVersion.cmake VERSION 1.74.0
  COMPATIBILITY AnyNewerVersion)
install(TARGETS boost_program_options)
install(FILES "${PROJECT_BINARY_DIR}/BoostConfig.cmake"
  "${PROJECT_BINARY_DIR}/BoostConfigVersion.cmake" DESTINATION lib/cmake/Boost)

include(LLVM.cmake)
