# dsymkit_add_index(<target> [OPTIONS <flag>...])
#   Runs dsymkit-index after each link of the target. Does nothing on Apple's platforms, where the
#   dSYM has the index.
#
# dsymkit_shrink(<target> [OPTIONS <flag>...])
#   Likewise for dsymkit-shrink, which also writes the index.
#
# dsymkit_split(<target> [DEBUG_DIR <folder>] [OPTIONS <flag>...])
#   Shrinks, and moves the debug info to <target's file>.debug, or under <folder>/.build-id.

include_guard(GLOBAL)
include("${CMAKE_CURRENT_LIST_DIR}/DsymkitDsym.cmake")

# Reads the caller's parsed arguments. Passing them on would split one that holds a semicolon.
function(_dsymkit_rewrite_after_link caller tool target)
  _dsymkit_check_call(${caller} "${target}")
  if(APPLE)
    return()
  endif()
  _dsymkit_use_tool(${caller} ${target} ${tool})
  # A configuration without -g must still build.
  add_custom_command(TARGET ${target} POST_BUILD
    COMMAND "$<TARGET_FILE:dsymkit::${tool}>" --allow-no-debug-info ${arg_OPTIONS} --
      "$<TARGET_FILE:${target}>"
    VERBATIM)
endfunction()

# A link can be done again, so its result is never the only copy of the debug info.
macro(_dsymkit_allow_in_place)
  if(NOT ";${arg_OPTIONS}" MATCHES ";(-o|--output|--in-place)")
    list(APPEND arg_OPTIONS --in-place)
  endif()
endmacro()

function(dsymkit_add_index target)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "" OPTIONS)
  _dsymkit_rewrite_after_link(dsymkit_add_index index "${target}")
endfunction()

function(dsymkit_shrink target)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "" OPTIONS)
  _dsymkit_allow_in_place()
  _dsymkit_rewrite_after_link(dsymkit_shrink shrink "${target}")
endfunction()

function(dsymkit_split target)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" DEBUG_DIR OPTIONS)
  _dsymkit_allow_in_place()
  list(APPEND arg_OPTIONS --split)
  if(DEFINED arg_DEBUG_DIR)
    cmake_path(ABSOLUTE_PATH arg_DEBUG_DIR BASE_DIRECTORY "${CMAKE_CURRENT_BINARY_DIR}")
    list(APPEND arg_OPTIONS "--debug-dir=${arg_DEBUG_DIR}")
  endif()
  _dsymkit_rewrite_after_link(dsymkit_split shrink "${target}")
  if(DEFINED arg_DEBUG_DIR AND NOT APPLE)
    # It comes first, so that the target's own choice of a build id wins.
    target_link_options(${target} BEFORE PRIVATE LINKER:--build-id)
  endif()
endfunction()
