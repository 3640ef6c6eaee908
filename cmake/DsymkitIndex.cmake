# dsymkit_add_index(<target> [OPTIONS <flag>...])
#   Runs dsymkit-index after each link of the target. Does nothing on Apple's platforms, where the
#   dSYM has the index.

include_guard(GLOBAL)
include("${CMAKE_CURRENT_LIST_DIR}/DsymkitDsym.cmake")

function(dsymkit_add_index target)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "" OPTIONS)
  _dsymkit_check_call(dsymkit_add_index "${target}" "")
  if(APPLE)
    return()
  endif()
  _dsymkit_use_tool(dsymkit_add_index ${target} index)
  # A configuration without -g must still build.
  add_custom_command(TARGET ${target} POST_BUILD
    COMMAND "$<TARGET_FILE:dsymkit::index>" --allow-no-debug-info ${arg_OPTIONS} --
      "$<TARGET_FILE:${target}>"
    VERBATIM)
endfunction()
