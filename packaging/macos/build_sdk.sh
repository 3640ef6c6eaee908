#!/usr/bin/env bash
# Makes CACHE/ARCH/MacOSX.sdk, which stands in for Xcode's SDK and also holds every library that the
# tools link. A second run rebuilds only what has changed.
# usage: build_sdk.sh ARCH CACHE SOURCES ZIG_LIB_DIR LLVM_PREFIX
set -euo pipefail
arch=$1 cache=$2 sources=$3 zig=$4 llvm=$5
sdk=$cache/$arch/MacOSX.sdk

# The build trees refer to this copy, and so serve any checkout that shares the cache.
recipe=$cache/recipe
mkdir -p "$recipe"
cmake -E copy_if_different "$(dirname "$0")"/{toolchain.cmake,libraries/*} "$recipe"

# usage: configure NAME SOURCE_DIR PREFIX [CMAKE_ARG..]
configure() {
  [[ -e $cache/$arch/$1/build.ninja ]] ||
    cmake -S "$2" -B "$cache/$arch/$1" -G Ninja --log-level=ERROR -Wno-dev -Wno-deprecated \
      --toolchain "$recipe/toolchain.cmake" -DMACOS_ARCH="$arch" -DMACOS_SDK="$sdk" \
      -DHOST_LLVM="$llvm" -DCMAKE_BUILD_TYPE=Release -DCMAKE_INSTALL_PREFIX="$3" "${@:4}"
}
build() { ninja -k0 -C "$cache/$arch/$1" "${@:2}" | grep --line-buffered -v '^-- \|^\[[0-9/]*] Copying'; }

# zig ships the open-source headers of Darwin's C library, and the list of its symbols.
if [[ ! -e $sdk/usr/lib/libSystem.tbd ]]; then
  mkdir -p "$sdk/usr/lib"
  cp -RT "$zig/libc/include/any-darwin-any" "$sdk/usr/include"
  rm "$sdk"/usr/include/{zlib,zconf}.h
  for alias in c m pthread dl; do ln -sf libSystem.tbd "$sdk/usr/lib/lib$alias.tbd"; done
  cp "$zig/libc/darwin/libSystem.tbd" "$sdk/usr/lib"
fi

# macOS 12's own libc++ lacks parts of C++20, so the programs get a private one.
configure libcxx "$sources/llvm-project/runtimes" "$sdk/usr" \
  -DLLVM_ENABLE_RUNTIMES='libcxx;libcxxabi' -DCMAKE_TRY_COMPILE_TARGET_TYPE=STATIC_LIBRARY \
  -DLIBCXX{,ABI}_{ENABLE_SHARED=OFF,HERMETIC_STATIC_LIBRARY=ON,INCLUDE_TESTS=OFF} \
  -DLIBCXX_{ENABLE_STATIC_ABI_LIBRARY=ON,INCLUDE_BENCHMARKS=OFF,INSTALL_MODULES=OFF} \
  -DLIBCXXABI_USE_LLVM_UNWINDER=OFF -DLLVM_INCLUDE_TESTS=OFF -DLIBCXX{,ABI}_ADDITIONAL_COMPILE_FLAGS=-w
build libcxx install-cxx-headers install-cxxabi-headers install-cxx

configure libraries "$recipe" "$sdk/usr/local" -DSOURCES="$sources" \
  -DCMAKE_{C,CXX}_FLAGS_RELEASE='-O2 -DNDEBUG' -DCMAKE_POLICY_VERSION_MINIMUM=3.5 --no-warn-unused-cli
build libraries install
