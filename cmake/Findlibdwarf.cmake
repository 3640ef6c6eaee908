# Finds the shared libdwarf by its files, since only a build with CMake installs a CMake package.
# Homebrew's has a pkg-config file, and keeps its headers in include/libdwarf-2.
# Defines libdwarf::dwarf, libdwarf_VERSION and libdwarf_SONAME.

find_package(PkgConfig QUIET)
pkg_check_modules(libdwarf_pc QUIET libdwarf)
if(libdwarf_DIR) # a CMake package, in PREFIX/lib/cmake/libdwarf
  list(PREPEND libdwarf_pc_INCLUDE_DIRS "${libdwarf_DIR}/../../../include")
  list(PREPEND libdwarf_pc_LIBRARY_DIRS "${libdwarf_DIR}/../..")
endif()
find_path(libdwarf_INCLUDE_DIR libdwarf.h HINTS ${libdwarf_pc_INCLUDE_DIRS} PATH_SUFFIXES libdwarf-2)
find_library(libdwarf_LIBRARY dwarf HINTS ${libdwarf_pc_LIBRARY_DIRS})

set(libdwarf_VERSION "")
if(libdwarf_INCLUDE_DIR)
  file(STRINGS "${libdwarf_INCLUDE_DIR}/libdwarf.h" libdwarf_version_line
    REGEX "define DW_LIBDWARF_VERSION \"")
  string(REGEX MATCH "([0-9]+)[0-9.]+" libdwarf_VERSION "${libdwarf_version_line}")
  if(APPLE)
    set(libdwarf_SONAME libdwarf.${CMAKE_MATCH_1}.dylib)
  else()
    set(libdwarf_SONAME libdwarf.so.${CMAKE_MATCH_1})
  endif()
endif()

include(FindPackageHandleStandardArgs)
find_package_handle_standard_args(libdwarf VERSION_VAR libdwarf_VERSION
  REQUIRED_VARS libdwarf_LIBRARY libdwarf_INCLUDE_DIR libdwarf_VERSION
  REASON_FAILURE_MESSAGE "Set libdwarf_ROOT to its prefix, in a new build folder.")

if(libdwarf_FOUND AND NOT TARGET libdwarf::dwarf)
  add_library(libdwarf::dwarf UNKNOWN IMPORTED)
  set_target_properties(libdwarf::dwarf PROPERTIES
    IMPORTED_LOCATION "${libdwarf_LIBRARY}" INTERFACE_INCLUDE_DIRECTORIES "${libdwarf_INCLUDE_DIR}")
endif()
