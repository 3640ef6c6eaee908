# dsymkit_add_dsym(<target> [OUTPUT <path>] [OPTIONS <flag>...])
#   Links the target's dSYM after each link of the target, and again if it has been deleted.
#   Does nothing on other than Apple platforms.
#
# dsymkit_install_dsym(<target> [DESTINATION <dir>] [COMPONENT <name>] [CONFIGURATIONS <config>...])
#   Installs that dSYM. Does nothing on other than Apple platforms.
#
# dsymkit_add_verify_test(<target> [NAME <name>] [OPTIONS <flag>...])
#   Adds a test of the debug info in the target's dSYM, or on other platforms in the target itself.

include_guard(GLOBAL)

function(dsymkit_add_dsym target)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" OUTPUT OPTIONS)
  _dsymkit_check_call(dsymkit_add_dsym "${target}" OUTPUT)
  if(NOT APPLE)
    return()
  endif()
  _dsymkit_use_tool(dsymkit_add_dsym ${target} link)

  get_property(is_app TARGET ${target} PROPERTY MACOSX_BUNDLE)
  get_property(is_framework TARGET ${target} PROPERTY FRAMEWORK)
  get_property(is_bundle TARGET ${target} PROPERTY BUNDLE)
  if(DEFINED arg_OUTPUT)
    set(dsym "${arg_OUTPUT}")
    if(NOT dsym MATCHES "^(/|\\$<)")
      set(dsym "${CMAKE_CURRENT_BINARY_DIR}/${dsym}")
    endif()
  elseif(is_app OR is_framework OR is_bundle)
    set(dsym "$<TARGET_BUNDLE_DIR:${target}>.dSYM")
  else()
    set(dsym "$<TARGET_FILE:${target}>.dSYM")
  endif()

  # With LTO the debug info is in an object that the linker deletes, unless it is given a path.
  set(lto_object "${CMAKE_CURRENT_BINARY_DIR}/${target}-$<CONFIG>.lto")
  target_link_options(${target} PRIVATE "SHELL:-Xlinker -object_path_lto -Xlinker \"${lto_object}\"")

  set(linker "$<TARGET_FILE:dsymkit::link>" "$<TARGET_FILE:${target}>")
  add_custom_command(TARGET ${target} POST_BUILD
    COMMAND ${linker} -o "${dsym}" ${arg_OPTIONS} VERBATIM)

  # An OUTPUT cannot be spelled with the target's path. So the output is a symbolic link to the
  # dSYM's file: build tools follow it, and take it for missing once that file is gone.
  set(is_flat OFF)
  set(dwarf "${dsym}/Contents/Resources/DWARF/$<TARGET_FILE_NAME:${target}>")
  if(arg_OPTIONS MATCHES "(^|;)--?(f|flat)(;|$)")
    set(is_flat ON)
    set(dwarf "${dsym}")
  endif()
  set(marker "${CMAKE_CURRENT_BINARY_DIR}/.${target}-$<CONFIG>.dsymkit")
  add_custom_command(OUTPUT "${marker}"
    COMMAND "${CMAKE_COMMAND}" -E create_symlink "${dwarf}" "${marker}"
    COMMAND sh -c [[test -e "$0" || exec "$@"]] "${marker}" ${linker} -o "${dsym}" ${arg_OPTIONS}
    COMMENT "Making sure that ${target} has its dSYM" VERBATIM)
  add_custom_target(${target}.dsymkit ALL DEPENDS "${marker}")
  add_dependencies(${target}.dsymkit ${target})
  # Deferred, since the caller may yet take the target out of the default build.
  cmake_language(EVAL CODE "cmake_language(DEFER CALL _dsymkit_follow_exclusion ${target})")

  set_property(TARGET ${target} PROPERTY DSYMKIT_DSYM "${dsym}")
  set_property(TARGET ${target} PROPERTY DSYMKIT_DSYM_IS_FLAT ${is_flat})
  string(REPLACE ";" "\\;" dsym_as_list_item "${dsym}")
  set_property(TARGET ${target} APPEND PROPERTY
    ADDITIONAL_CLEAN_FILES "${dsym_as_list_item}" "${lto_object}")
endfunction()

function(dsymkit_install_dsym target)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "DESTINATION;COMPONENT" CONFIGURATIONS)
  _dsymkit_check_call(dsymkit_install_dsym "${target}" DESTINATION COMPONENT)
  if(NOT APPLE)
    return()
  endif()
  _dsymkit_get_dsym(dsym dsymkit_install_dsym ${target})

  get_property(type TARGET ${target} PROPERTY TYPE)
  if(DEFINED arg_DESTINATION)
    set(rule DESTINATION "${arg_DESTINATION}")
  elseif(type STREQUAL "EXECUTABLE")
    set(rule TYPE BIN)
  else()
    set(rule TYPE LIB)
  endif()
  foreach(keyword IN ITEMS COMPONENT CONFIGURATIONS)
    if(DEFINED arg_${keyword})
      list(APPEND rule ${keyword} ${arg_${keyword}})
    endif()
  endforeach()
  get_property(is_flat TARGET ${target} PROPERTY DSYMKIT_DSYM_IS_FLAT)
  if(is_flat)
    install(FILES "${dsym}" ${rule})
  else()
    # With a slash at the end, only the folder's contents would be copied.
    string(REGEX REPLACE "/+$" "" dsym "${dsym}")
    install(DIRECTORY "${dsym}" ${rule})
  endif()
endfunction()

function(dsymkit_add_verify_test target)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" NAME OPTIONS)
  _dsymkit_check_call(dsymkit_add_verify_test "${target}" NAME)
  _dsymkit_use_tool(dsymkit_add_verify_test ${target} verify)
  if(NOT DEFINED arg_NAME)
    set(arg_NAME ${target}.verify)
  endif()

  set(input "$<TARGET_FILE:${target}>")
  set(belongs_to_target "")
  if(APPLE)
    set(belongs_to_target "--binary=${input}")
    _dsymkit_get_dsym(input dsymkit_add_verify_test ${target})
  endif()
  # Without --require-index, a build that lost its debug info or its index would pass.
  add_test(NAME "${arg_NAME}" COMMAND "$<TARGET_FILE:dsymkit::verify>"
    --require-index ${belongs_to_target} ${arg_OPTIONS} -- "${input}")
endfunction()

function(_dsymkit_get_dsym result function target)
  get_property(dsym TARGET ${target} PROPERTY DSYMKIT_DSYM)
  if(NOT dsym)
    message(FATAL_ERROR "${function}: call dsymkit_add_dsym(${target}) first.")
  endif()
  set(${result} "${dsym}" PARENT_SCOPE)
endfunction()

function(_dsymkit_follow_exclusion target)
  get_property(exclusion TARGET ${target} PROPERTY EXCLUDE_FROM_ALL)
  if(NOT "${exclusion}" STREQUAL "")
    set_property(TARGET ${target}.dsymkit PROPERTY EXCLUDE_FROM_ALL "${exclusion}")
  endif()
endfunction()

# Reads the caller's parsed arguments. After `target` come the keywords that take a single value.
function(_dsymkit_check_call function target)
  foreach(keyword IN LISTS ARGN)
    if(keyword IN_LIST arg_KEYWORDS_MISSING_VALUES)
      message(FATAL_ERROR "${function}: ${keyword} needs a value.")
    endif()
  endforeach()
  if(DEFINED arg_UNPARSED_ARGUMENTS)
    list(JOIN arg_UNPARSED_ARGUMENTS " " words)
    message(FATAL_ERROR "${function}: unexpected '${words}'. A tool's flags go after OPTIONS.")
  elseif(NOT TARGET "${target}")
    message(FATAL_ERROR "${function}: '${target}' is not a target.")
  endif()
  get_property(type TARGET ${target} PROPERTY TYPE)
  if(NOT type MATCHES "^(EXECUTABLE|SHARED_LIBRARY|MODULE_LIBRARY)$")
    message(FATAL_ERROR "${function}: '${target}' is not a program, shared library or module.")
  endif()
endfunction()

function(_dsymkit_use_tool function target tool)
  if(NOT TARGET dsymkit::${tool})
    message(FATAL_ERROR "${function}: this dsymkit was built without dsymkit-${tool}.")
  endif()
  add_dependencies(${target} dsymkit::${tool})
endfunction()
