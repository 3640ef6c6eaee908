# Builds for macOS on Linux, with LLVM's clang and linker. The caller sets MACOS_ARCH, HOST_LLVM,
# and MACOS_SDK, which is what build_sdk.sh makes.

set(CMAKE_SYSTEM_NAME Darwin)
set(CMAKE_SYSTEM_VERSION 21)
set(CMAKE_OSX_DEPLOYMENT_TARGET 12.0 CACHE STRING "The oldest macOS that runs the programs")
set(CMAKE_TRY_COMPILE_PLATFORM_VARIABLES MACOS_ARCH MACOS_SDK HOST_LLVM)
set(CMAKE_SYSTEM_PROCESSOR ${MACOS_ARCH})
set(CMAKE_OSX_ARCHITECTURES ${MACOS_ARCH} CACHE STRING "")
set(CMAKE_OSX_SYSROOT "${MACOS_SDK}" CACHE PATH "")

set(CMAKE_C_COMPILER "${HOST_LLVM}/bin/clang")
set(CMAKE_CXX_COMPILER "${HOST_LLVM}/bin/clang++")
foreach(language IN ITEMS C CXX ASM)
  set(CMAKE_${language}_COMPILER_TARGET ${MACOS_ARCH}-apple-macos${CMAKE_OSX_DEPLOYMENT_TARGET})
endforeach()
set(CMAKE_AR "${HOST_LLVM}/bin/llvm-ar" CACHE FILEPATH "")
set(CMAKE_RANLIB "${HOST_LLVM}/bin/llvm-ranlib" CACHE FILEPATH "")
# The linker strips, with -x, so nothing changes a program once it is signed.
set(CMAKE_STRIP "" CACHE FILEPATH "")
set(CMAKE_LIBTOOL "${HOST_LLVM}/bin/llvm-libtool-darwin" CACHE FILEPATH "")
set(CMAKE_INSTALL_NAME_TOOL "${HOST_LLVM}/bin/llvm-install-name-tool" CACHE FILEPATH "")

# A newer function would link, as a weak import, and then be null on an older macOS.
set(CMAKE_C_FLAGS_INIT -Werror=unguarded-availability-new)
# clang would prefer a libc++ that is installed beside itself.
set(CMAKE_CXX_FLAGS_INIT "${CMAKE_C_FLAGS_INIT} -Wno-unused-command-line-argument \
  -stdlib++-isystem \"${MACOS_SDK}/usr/include/c++/v1\"")

# Apple's linker makes chained fixups for macOS 12 too. lld signs only for arm64, unless it is asked.
set(CMAKE_SHARED_LINKER_FLAGS_INIT "-fuse-ld=lld -Wl,-fixup_chains,-adhoc_codesign,-x")
# With no exports, dyld has no weak symbols to merge with those of the system's libc++.
set(CMAKE_EXE_LINKER_FLAGS_INIT "${CMAKE_SHARED_LINKER_FLAGS_INIT},-no_exported_symbols")
# Nothing of the host's may be found.
set(CMAKE_FIND_ROOT_PATH "${MACOS_SDK}")
set(CMAKE_FIND_ROOT_PATH_MODE_PROGRAM NEVER)
foreach(kind IN ITEMS INCLUDE LIBRARY PACKAGE)
  set(CMAKE_FIND_ROOT_PATH_MODE_${kind} ONLY)
endforeach()
set(ENV{PKG_CONFIG_LIBDIR} "${MACOS_SDK}/usr/local/lib/pkgconfig")
set(ENV{PKG_CONFIG_PATH} "")
