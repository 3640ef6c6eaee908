# With DSYMKIT_STATIC, a program's objects are linked a second time, into static/, and that is the
# one installed. The one in bin/ stays dynamic, for sanitizers, heap profilers and LD_PRELOAD.

if(NOT DSYMKIT_STATIC)
  return()
elseif(NOT CMAKE_SYSTEM_NAME STREQUAL "Linux" OR DSYMKIT_SANITIZE)
  message(FATAL_ERROR "DSYMKIT_STATIC is for Linux, and for a build without sanitizers.")
endif()

# LLVM's package names shared libraries by path. A static program links them by name.
get_target_property(libraries LLVMSupport INTERFACE_LINK_LIBRARIES)
list(TRANSFORM libraries REPLACE "^ZLIB::ZLIB$" z)
list(TRANSFORM libraries REPLACE "^zstd::.*" zstd)
set_target_properties(LLVMSupport PROPERTIES INTERFACE_LINK_LIBRARIES "${libraries}")

find_package(Boost 1.74 REQUIRED CONFIG COMPONENTS program_options)

function(dsymkit_add_static_twin program)
  add_executable(${program}-static $<TARGET_OBJECTS:${program}>)
  set_target_properties(${program}-static PROPERTIES OUTPUT_NAME ${program} LINKER_LANGUAGE CXX
    RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/static")
  get_target_property(libraries ${program} LINK_LIBRARIES)
  target_link_libraries(${program}-static PRIVATE ${libraries})
  # The linker strips it, because llvm-strip cannot once GNU ld has linked it statically.
  target_link_options(${program}-static PRIVATE -static -s
    # LLVM refers to these to expand a `~`, which we never ask of it. glibc's would load libraries.
    LINKER:--defsym=getpwnam_r=abort,--defsym=getpwuid_r=abort)
endfunction()
