# A toolchain file for trying the example on Linux: it builds for macOS with clang and lld alone.
# Needs LLVM's tools on PATH.

set(CMAKE_SYSTEM_NAME Darwin)
set(CMAKE_SYSTEM_PROCESSOR arm64)
set(CMAKE_C_COMPILER clang)
set(CMAKE_C_COMPILER_TARGET arm64-apple-macos15)
set(CMAKE_INSTALL_NAME_TOOL llvm-install-name-tool CACHE STRING "")
foreach(kind IN ITEMS EXE SHARED MODULE)
  set(CMAKE_${kind}_LINKER_FLAGS_INIT "-fuse-ld=lld -nostdlib -Wl,-undefined,dynamic_lookup")
endforeach()
