#!/usr/bin/env bash
# Builds a copy of the example project for macOS, and fails unless it gets a dSYM that holds the
# plugin's cold part and passes its verify test. Needs LLVM's tools on PATH.
# usage: try_example.sh NEW_DIR [CMAKE_ARG..]
set -euo pipefail
cp -R "$(dirname "$0")/../../../examples/cmake-project" "$1"
cd "$1"
shift
cmake -S . -B build -G Ninja -DCMAKE_TOOLCHAIN_FILE=macos-without-sdk.cmake "$@"
cmake --build build
ctest --test-dir build --output-on-failure --no-tests=error
llvm-dwarfdump --find=main.cold.1 build/average.dSYM | grep DW_TAG_subprogram
