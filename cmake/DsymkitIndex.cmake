# dsymkit_add_index(<target> [OPTIONS <flag>...])
#   Runs dsymkit-index after each link of the target. Does nothing on Apple's platforms, where the
#   dSYM has the index.
#
# dsymkit_shrink(<target> [OPTIONS <flag>...])
#   Likewise for dsymkit-shrink, which also writes the index.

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

function(dsymkit_add_index target)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "" OPTIONS)
  _dsymkit_rewrite_after_link(dsymkit_add_index index "${target}")
endfunction()

function(dsymkit_shrink target)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "" OPTIONS)
  _dsymkit_rewrite_after_link(dsymkit_shrink shrink "${target}")
endfunction()
