#!/usr/bin/env bash
# Cross-builds the tools for one kind of Mac in BUILD_DIR/macos/ARCH, and leaves a tarball and a wheel
# in BUILD_DIR/dist. Needs make_wheel.py's tools on PATH.
# usage: package.sh ARCH BUILD_DIR CACHE SOURCES ZIG_LIB_DIR LLVM_PREFIX
set -euo pipefail
arch=$1 build=$2 cache=$3 sources=$4 zig=$5 llvm=$6
here=$(cd "$(dirname "$0")" && pwd)
root=$here/../..
sdk=$cache/$arch/MacOSX.sdk
tree=$build/macos/$arch

"$here/build_sdk.sh" "$arch" "$cache" "$sources" "$zig" "$llvm"
# The completions are made from each program's --help, so the programs have to run here.
"$root/test/macos/loader/build.sh" "$arch" "$sdk" "$sources/llvm-project" "$llvm" "$tree/loader"

cmake -S "$root" -B "$tree" -G Ninja --log-level=WARNING --no-warn-unused-cli \
  --toolchain "$here/toolchain.cmake" -DMACOS_ARCH="$arch" -DMACOS_SDK="$sdk" -DHOST_LLVM="$llvm" \
  -DCMAKE_BUILD_TYPE=Release -DCMAKE_CROSSCOMPILING_EMULATOR="$tree/loader/run" \
  -DCMAKE_PREFIX_PATH="$sdk/usr/local" -DDSYMKIT_{WERROR,BUNDLE_LIBDWARF}=ON \
  -DDSYMKIT_BUILD_{PLUGIN,TESTS}=OFF
cmake --build "$tree" -j "$(getconf _NPROCESSORS_ONLN)"
python3 "$here/../make_wheel.py" "$tree" "$build/dist"
