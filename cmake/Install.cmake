# The installed tree. Its files find each other by relative paths, so it can be moved.

# The plugin's path is written into build flags, so it is the same on every system.
set(CMAKE_INSTALL_LIBDIR lib CACHE STRING "Where the plugin and the CMake package go")
include(GNUInstallDirs)
include(CMakePackageConfigHelpers)

# Sets `result` to the path from one installed folder to another.
function(dsymkit_install_relative_path result from to)
  cmake_path(ABSOLUTE_PATH from BASE_DIRECTORY "${CMAKE_INSTALL_PREFIX}")
  cmake_path(ABSOLUTE_PATH to BASE_DIRECTORY "${CMAKE_INSTALL_PREFIX}")
  cmake_path(RELATIVE_PATH to BASE_DIRECTORY "${from}")
  set(${result} "${to}" PARENT_SCOPE)
endfunction()

# Installs the target or its static twin, which the CMake package offers as dsymkit::<component>.
function(dsymkit_install_component component target)
  set_target_properties(${target} PROPERTIES EXPORT_NAME ${component})
  set_property(GLOBAL APPEND PROPERTY DSYMKIT_BUILT_TARGETS ${target})
  if(TARGET ${target}-static)
    set(target ${target}-static)
    set_target_properties(${target} PROPERTIES EXPORT_NAME ${component})
  endif()
  install(TARGETS ${target} EXPORT dsymkit LIBRARY DESTINATION "${CMAKE_INSTALL_LIBDIR}")
  set_property(GLOBAL APPEND PROPERTY DSYMKIT_COMPONENTS ${component})
endfunction()

function(dsymkit_install_completions program)
  set(stem "${PROJECT_BINARY_DIR}/completions/${program}")
  set(sources "${PROJECT_SOURCE_DIR}/completions")
  add_custom_command(OUTPUT "${stem}.bash" "${stem}.zsh" "${stem}.fish"
    COMMAND "${CMAKE_COMMAND}" "-DPROGRAM=$<TARGET_FILE:${program}>" "-DSTEM=${stem}"
      "-DEMULATOR=${CMAKE_CROSSCOMPILING_EMULATOR}" -P "${sources}/Generate.cmake"
    DEPENDS ${program} "${sources}/Generate.cmake"
      "${sources}/bash.in" "${sources}/zsh.in" "${sources}/fish.in"
    VERBATIM)
  add_custom_target(${program}-completions ALL DEPENDS "${stem}.bash")
  set(share "${CMAKE_INSTALL_DATADIR}")
  install(FILES "${stem}.bash" DESTINATION "${share}/bash-completion/completions" RENAME ${program})
  install(FILES "${stem}.zsh" DESTINATION "${share}/zsh/site-functions" RENAME _${program})
  install(FILES "${stem}.fish" DESTINATION "${share}/fish/vendor_completions.d")
endfunction()

function(dsymkit_install_program component)
  set(program dsymkit-${component})
  dsymkit_install_component(${component} ${program})
  install(DIRECTORY docs/man/ DESTINATION "${CMAKE_INSTALL_MANDIR}/man1"
    FILES_MATCHING PATTERN ${program}.1)
  # Completions come from the program's --help, so it has to run here.
  if(NOT CMAKE_CROSSCOMPILING OR CMAKE_CROSSCOMPILING_EMULATOR)
    dsymkit_install_completions(${program})
  endif()
endfunction()

function(dsymkit_install_dsymutil_link folder)
  string(MAKE_C_IDENTIFIER "${folder}" link)
  set(link "${PROJECT_BINARY_DIR}/CMakeFiles/${link}")
  dsymkit_install_relative_path(bin "${folder}" "${CMAKE_INSTALL_BINDIR}")
  file(CREATE_LINK "${bin}/dsymkit-link" "${link}" SYMBOLIC)
  install(FILES "${link}" DESTINATION "${folder}" RENAME dsymutil)
endfunction()

function(dsymkit_install_libdwarf)
  find_package(libdwarf REQUIRED QUIET)
  cmake_path(GET libdwarf_LIBRARY PARENT_PATH found_in)
  # A Mach-O program records the path of Homebrew's libdwarf, and would not load a copy.
  set(system_lacks_it ON)
  if(CMAKE_HOST_APPLE OR found_in IN_LIST CMAKE_CXX_IMPLICIT_LINK_DIRECTORIES)
    set(system_lacks_it OFF)
  endif()
  option(DSYMKIT_BUNDLE_LIBDWARF "Install a copy of libdwarf for dsymkit-verify" ${system_lacks_it})
  if(NOT DSYMKIT_BUNDLE_LIBDWARF)
    set_target_properties(dsymkit-verify PROPERTIES INSTALL_RPATH_USE_LINK_PATH ON)
    return()
  endif()

  set(folder "${CMAKE_INSTALL_LIBDIR}/dsymkit")
  dsymkit_install_relative_path(from_bin "${CMAKE_INSTALL_BINDIR}" "${folder}")
  file(REAL_PATH "${libdwarf_LIBRARY}" library)
  if(APPLE)
    # The build tree gets a copy too, so that installing need not edit the signed program.
    configure_file("${library}" "${CMAKE_RUNTIME_OUTPUT_DIRECTORY}/${from_bin}/${libdwarf_SONAME}"
      COPYONLY)
    # CMake ignores INSTALL_RPATH unless the host is a Mac.
    target_link_options(dsymkit-verify PRIVATE "LINKER:-rpath,@loader_path/${from_bin}")
  else()
    set_property(TARGET dsymkit-verify APPEND PROPERTY INSTALL_RPATH "$ORIGIN/${from_bin}")
  endif()
  install(FILES "${library}" DESTINATION "${folder}" RENAME ${libdwarf_SONAME})
  set(notice "${PROJECT_BINARY_DIR}/CMakeFiles/libdwarf.txt")
  configure_file(cmake/licenses/libdwarf.txt.in "${notice}" @ONLY)
  install(FILES "${notice}" cmake/licenses/LGPL-2.1.txt
    DESTINATION "${CMAKE_INSTALL_DOCDIR}/licenses")
endfunction()

# The build tree gets the package too, which is how Subproject.cmake uses it.
function(dsymkit_install_cmake_package)
  set(built "${PROJECT_BINARY_DIR}/lib/cmake/dsymkit")
  set(installed "${CMAKE_INSTALL_LIBDIR}/cmake/dsymkit")
  get_property(components GLOBAL PROPERTY DSYMKIT_COMPONENTS)
  list(JOIN components ", " component_names)

  configure_file(cmake/dsymkitConfig.cmake.in "${built}/dsymkitConfig.cmake" @ONLY)
  configure_file(cmake/DsymkitDsym.cmake "${built}/" COPYONLY)
  configure_file(cmake/DsymkitIndex.cmake "${built}/" COPYONLY)
  configure_file(cmake/DsymkitPlugin.cmake "${built}/" COPYONLY)
  configure_file(cmake/cold-parts.ld "${built}/" COPYONLY)
  # The tools serve a project whatever its own target's pointer size is.
  write_basic_package_version_file("${built}/dsymkitConfigVersion.cmake"
    COMPATIBILITY SameMajorVersion ARCH_INDEPENDENT)
  get_property(targets GLOBAL PROPERTY DSYMKIT_BUILT_TARGETS)
  export(TARGETS ${targets} NAMESPACE dsymkit:: FILE "${built}/dsymkitTargets.cmake")

  install(DIRECTORY "${built}/" DESTINATION "${installed}" PATTERN dsymkitTargets.cmake EXCLUDE)
  install(EXPORT dsymkit NAMESPACE dsymkit:: FILE dsymkitTargets.cmake DESTINATION "${installed}")
endfunction()

if(DSYMKIT_BUILD_LINKER)
  foreach(tool IN ITEMS link index shrink compare size)
    if(DSYMKIT_STATIC)
      dsymkit_add_static_twin(dsymkit-${tool})
    endif()
    dsymkit_install_program(${tool})
  endforeach()
  dsymkit_install_dsymutil_link("${CMAKE_INSTALL_LIBEXECDIR}/dsymkit")
  if(APPLE)
    # Xcode runs the dsymutil of the first toolchain that its setting TOOLCHAINS names.
    set(toolchain "${CMAKE_INSTALL_DATADIR}/dsymkit/dsymkit.xctoolchain")
    install(FILES packaging/macos/Toolchain.plist DESTINATION "${toolchain}" RENAME Info.plist)
    dsymkit_install_dsymutil_link("${toolchain}/usr/bin")
  endif()
  if(DSYMKIT_STATIC OR (APPLE AND CMAKE_CROSSCOMPILING))
    install(FILES cmake/licenses/static-libraries.txt cmake/licenses/expat.txt
      cmake/licenses/zstd.txt cmake/licenses/LGPL-2.1.txt
      DESTINATION "${CMAKE_INSTALL_DOCDIR}/licenses")
  endif()
endif()
if(DSYMKIT_BUILD_VERIFIER)
  dsymkit_install_libdwarf()
  dsymkit_install_program(verify)
endif()
if(DSYMKIT_BUILD_PLUGIN)
  dsymkit_install_component(plugin DsymkitPlugin)
endif()
dsymkit_install_cmake_package()

install(FILES LICENSE README.md CHANGELOG.md TYPE DOC)
install(FILES cmake/licenses/LLVM.txt DESTINATION "${CMAKE_INSTALL_DOCDIR}/licenses")
# The pages link to each other, so they keep their places.
install(DIRECTORY docs examples TYPE DOC USE_SOURCE_PERMISSIONS)
