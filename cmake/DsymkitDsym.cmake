# dsymkit_add_dsym(<target> [OUTPUT <path>] [OPTIONS <flag>...])
#   Links the target's dSYM after each link of the target. Does nothing on other than Apple platforms.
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

  add_custom_command(TARGET ${target} POST_BUILD
    COMMAND "$<TARGET_FILE:dsymkit::link>" "$<TARGET_FILE:${target}>" -o "${dsym}" ${arg_OPTIONS}
    VERBATIM)
  set_property(TARGET ${target} PROPERTY DSYMKIT_DSYM "${dsym}")
  string(REPLACE ";" "\\;" dsym_as_list_item "${dsym}")
  set_property(TARGET ${target} APPEND PROPERTY
    ADDITIONAL_CLEAN_FILES "${dsym_as_list_item}" "${lto_object}")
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
    get_property(input TARGET ${target} PROPERTY DSYMKIT_DSYM)
    if(NOT input)
      message(FATAL_ERROR "dsymkit_add_verify_test: call dsymkit_add_dsym(${target}) first.")
    endif()
  endif()
  # Without --require-index, a build that lost its debug info or its index would pass.
  add_test(NAME "${arg_NAME}" COMMAND "$<TARGET_FILE:dsymkit::verify>"
    --require-index ${belongs_to_target} ${arg_OPTIONS} -- "${input}")
endfunction()

# Reads the caller's parsed arguments, of which `keyword` is the one that takes a single value.
function(_dsymkit_check_call function target keyword)
  if(DEFINED arg_UNPARSED_ARGUMENTS)
    list(JOIN arg_UNPARSED_ARGUMENTS " " words)
    message(FATAL_ERROR "${function}: unexpected '${words}'. Flags go after OPTIONS.")
  elseif(keyword IN_LIST arg_KEYWORDS_MISSING_VALUES)
    message(FATAL_ERROR "${function}: ${keyword} needs a value.")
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
