# dsymkit_enable_plugin(<target>)
#
# Compiles the target with the plugin, and adds the link flags that its linker needs to group the
# cold code and to split under LTO. A static or object library passes the link flags on to its users.
#
# Needs the target dsymkit::plugin and the variable DSYMKIT_LLVM_VERSION_MAJOR, and must lie in the
# package's folder, lib/cmake/dsymkit.

include_guard(GLOBAL)

# Sets `result` to the folder of the plugin and the files that go with it.
function(_dsymkit_library_folder result)
  get_filename_component(folder "${CMAKE_CURRENT_FUNCTION_LIST_DIR}/../.." ABSOLUTE)
  set(${result} "${folder}" PARENT_SCOPE)
endfunction()

function(dsymkit_enable_plugin target)
  if(ARGN OR NOT TARGET ${target})
    message(FATAL_ERROR "dsymkit_enable_plugin takes the name of one target, not: ${ARGV}")
  endif()
  if(NOT TARGET dsymkit::plugin)
    message(FATAL_ERROR "dsymkit_enable_plugin: this dsymkit was built without its plugin.")
  endif()

  get_property(sources TARGET ${target} PROPERTY SOURCES)
  set(link_language "")
  set(wrong_compilers "")
  foreach(language IN ITEMS C OBJC OBJCXX CXX)
    if(NOT CMAKE_${language}_COMPILER_LOADED)
      continue()
    endif()
    set(compiler "${CMAKE_${language}_COMPILER_ID} ${CMAKE_${language}_COMPILER_VERSION}")
    if(compiler MATCHES "^Clang ${DSYMKIT_LLVM_VERSION_MAJOR}\\.")
      set(link_language ${language})
    else()
      # project() enables C even where nothing is written in it.
      list(JOIN CMAKE_${language}_SOURCE_FILE_EXTENSIONS "|" extensions)
      string(REPLACE "+" "\\+" extensions "${extensions}")
      if(sources MATCHES "\\.(${extensions})(>|;|$)")
        string(APPEND wrong_compilers " The ${language} compiler is ${compiler}.")
      endif()
    endif()
  endforeach()
  if(wrong_compilers OR NOT link_language)
    message(FATAL_ERROR "dsymkit_enable_plugin(${target}): the plugin loads only into Clang "
      "${DSYMKIT_LLVM_VERSION_MAJOR}.${wrong_compilers}")
  endif()

  add_dependencies(${target} dsymkit::plugin)
  # These are the compile flags of dsymkit.cfg, which says what each is for.
  _dsymkit_library_folder(lib)
  set(flags "-fpass-plugin=${lib}/DsymkitPlugin.so" "-fplugin=${lib}/DsymkitPlugin.so"
    "-fplugin=${lib}/dsymkit/track-inputs.module"
    "SHELL:-Xclang -include -Xclang \"${lib}/dsymkit/track-inputs.h\"")
  target_compile_options(${target} PRIVATE "$<$<COMPILE_LANGUAGE:C,CXX,OBJC,OBJCXX>:${flags}>")
  # The target's choice of linker may follow this call.
  cmake_language(EVAL CODE
    "cmake_language(DEFER CALL _dsymkit_add_plugin_link_flags [[${target}]] ${link_language})")
endfunction()

# Sets `result` to what the target's linker prints for --version.
function(_dsymkit_linker_version result target language)
  string(TOUPPER "${CMAKE_BUILD_TYPE}" config)
  get_property(type TARGET ${target} PROPERTY TYPE)
  string(REGEX MATCH "^(SHARED|MODULE)" kind ${type})
  if(NOT kind)
    set(kind EXE)
  endif()
  separate_arguments(flags NATIVE_COMMAND "${CMAKE_${language}_FLAGS} \
    ${CMAKE_${kind}_LINKER_FLAGS} ${CMAKE_${kind}_LINKER_FLAGS_${config}}")
  get_property(options TARGET ${target} PROPERTY LINK_OPTIONS)
  get_property(linker_type TARGET ${target} PROPERTY LINKER_TYPE)
  list(APPEND flags ${options} ${CMAKE_${language}_USING_LINKER_${linker_type}})
  list(FILTER flags INCLUDE REGEX "^(-fuse-ld=|--ld-path=|--target=)")
  if(CMAKE_${language}_COMPILER_TARGET)
    list(PREPEND flags --target=${CMAKE_${language}_COMPILER_TARGET})
  endif()
  execute_process(COMMAND ${CMAKE_${language}_COMPILER} ${flags} -Wl,--version
    OUTPUT_VARIABLE version ERROR_QUIET)
  set(${result} "${version}" PARENT_SCOPE)
endfunction()

# GNU ld groups the parts only by a script. That would stop another linker, so a library does not
# pass it on. And it could break the layout of a target that has a script of its own.
function(_dsymkit_add_cold_parts_script target)
  string(TOUPPER "${CMAKE_BUILD_TYPE}" config)
  set(flags "")
  foreach(kind IN ITEMS EXE SHARED MODULE)
    string(APPEND flags " ${CMAKE_${kind}_LINKER_FLAGS} ${CMAKE_${kind}_LINKER_FLAGS_${config}}")
  endforeach()
  foreach(property IN ITEMS LINK_OPTIONS LINK_FLAGS LINK_LIBRARIES)
    get_property(value TARGET ${target} PROPERTY ${property})
    string(APPEND flags " ${value}")
  endforeach()
  if(NOT flags MATCHES "[ ;,:](-T|--script)")
    set(script "${CMAKE_CURRENT_FUNCTION_LIST_DIR}/cold-parts.ld")
    target_link_options(${target} BEFORE PRIVATE "SHELL:-T \"${script}\"")
  endif()
endfunction()

function(_dsymkit_add_plugin_link_flags target language)
  get_property(type TARGET ${target} PROPERTY TYPE)
  set(scope PRIVATE)
  if(type MATCHES "^(STATIC|OBJECT)_LIBRARY$")
    set(scope INTERFACE)
  endif()
  _dsymkit_linker_version(linker ${target} ${language})

  if(linker MATCHES "LLD |^mold " AND NOT APPLE)
    target_link_options(${target} ${scope} "$<BUILD_INTERFACE:LINKER:-z,keep-text-section-prefix>")
  elseif(linker MATCHES "^GNU ld " AND scope STREQUAL PRIVATE)
    _dsymkit_add_cold_parts_script(${target})
  endif()

  # Unlike --load-pass-plugin, this way to load the plugin is part of the ThinLTO cache's key.
  if(linker MATCHES "LLD ${DSYMKIT_LLVM_VERSION_MAJOR}\\.")
    _dsymkit_library_folder(lib)
    target_link_options(${target} ${scope}
      "$<BUILD_INTERFACE:SHELL:-Xlinker -mllvm -Xlinker \"-load=${lib}/DsymkitPlugin.so\">")
    return()
  endif()
  string(TOUPPER "${CMAKE_BUILD_TYPE}" config)
  get_property(lto TARGET ${target} PROPERTY INTERPROCEDURAL_OPTIMIZATION)
  get_property(lto_in_config TARGET ${target} PROPERTY INTERPROCEDURAL_OPTIMIZATION_${config})
  get_property(options TARGET ${target} PROPERTY COMPILE_OPTIONS)
  if(lto OR lto_in_config OR
      "${options} ${CMAKE_${language}_FLAGS} ${CMAKE_${language}_FLAGS_${config}}" MATCHES "-flto")
    message(WARNING "dsymkit_enable_plugin(${target}): with LTO, only lld "
      "${DSYMKIT_LLVM_VERSION_MAJOR} can split functions. Link with -fuse-ld=lld.")
  endif()
endfunction()
