# usage: cmake -DPROGRAM=PATH -DSTEM=PATH [-DEMULATOR=PATH] -P Generate.cmake
# Writes STEM.bash, STEM.zsh and STEM.fish from the program's --help, so that they cannot go stale.
#
# An option's line is `  -o, --out VALUE  summary`. A summary that is, or ends in, `a, b or c` gives
# the choices. Otherwise a VALUE of PATH or FILE completes to files, and DIR to folders.

cmake_minimum_required(VERSION 3.20)

function(read_option_lines result)
  execute_process(COMMAND ${EMULATOR} "${PROGRAM}" --help OUTPUT_VARIABLE help
    COMMAND_ERROR_IS_FATAL ANY)
  string(REGEX REPLACE "\n    +" "  " help "${help}")
  string(REGEX REPLACE " \\[ (--[a-z-]+) \\]" ", \\1" help "${help}")
  # Defaults, asides and second clauses are too long for a menu.
  string(REGEX REPLACE " \\([^)]*\\)|;[^\n]*|[][]" "" help "${help}")
  string(REGEX MATCHALL "\n  -[^\n]*" lines "${help}")
  set(${result} "${lines}" PARENT_SCOPE)
endfunction()

# Sets `flags`, `value`, `summary` and `choices`.
macro(parse_option_line)
  string(REGEX MATCH "^\n  (-[^ ,]+)(, (-[^ ]+))?( ([A-Z=]+))? +(.*)" _ "${line}")
  set(flags ${CMAKE_MATCH_1} ${CMAKE_MATCH_3})
  set(value "${CMAKE_MATCH_5}")
  set(summary "${CMAKE_MATCH_6}")
  set(choices "")
  if(NOT value STREQUAL "" AND summary MATCHES "(^|: )(([A-Za-z0-9]+, )*[A-Za-z0-9]+ or [A-Za-z0-9]+)$")
    string(REGEX REPLACE ", | or " " " choices "${CMAKE_MATCH_2}")
  endif()
endmacro()

cmake_path(GET STEM FILENAME name)
read_option_lines(lines)
foreach(line IN LISTS lines)
  parse_option_line()
  string(REPLACE "'" "'\\''" summary "${summary}")
  if(choices)
    set(zsh_value ":${value}:(${choices})")
    set(fish_value " -x -a '${choices}'")
  elseif(value MATCHES "^(PATH|FILE)$")
    set(zsh_value ":${value}:_files")
    set(fish_value " -r")
  elseif(value STREQUAL "DIR")
    set(zsh_value ":${value}:_files -/")
    set(fish_value " -x -a '(__fish_complete_directories)'")
  elseif(NOT value STREQUAL "")
    set(zsh_value ":${value}: ")
    set(fish_value " -x")
  else()
    set(zsh_value "")
    set(fish_value "")
  endif()

  foreach(flag IN LISTS flags)
    string(APPEND bash_flags " ${flag}")
    if(choices)
      string(APPEND bash_choices "  ${flag}) words='${choices}' ;;\n")
    endif()
    string(REGEX REPLACE "^-(.)$" "-s \\1" fish_flag "${flag}")
    string(REGEX REPLACE "^--" "-l " fish_flag "${fish_flag}")
    string(APPEND fish_options "complete -c ${name} ${fish_flag}${fish_value} -d '${summary}'\n")
    if(NOT value STREQUAL "" AND flag MATCHES "^--")
      string(APPEND flag "=")
    endif()
    string(APPEND zsh_options "  '*${flag}[${summary}]${zsh_value}' \\\n")
  endforeach()
endforeach()

foreach(shell IN ITEMS bash zsh fish)
  configure_file("${CMAKE_CURRENT_LIST_DIR}/${shell}.in" "${STEM}.${shell}" @ONLY)
  file(TOUCH "${STEM}.${shell}")
endforeach()
