#!/usr/bin/env bash
# Builds the example for macOS with the plugin, links, checks and shrinks its dSYM, and symbolizes
# an address in its cold code. Needs dsymkit's tools and LLVM's on PATH, but no Mac.
# usage: demo.sh BUILD_DIR [OUTPUT_DIR]
set -euo pipefail
examples=$(cd "$(dirname "$0")" && pwd)
build=$(cd "${1:?usage: demo.sh BUILD_DIR [OUTPUT_DIR]}" && pwd)
output=${2:-$build/demo}

step() { printf '\n# %s\n' "$1"; }
run() {
  echo "\$ $*"
  "$@"
}

mkdir -p "$output"
cd "$output"
cp "$examples"/*.cpp "$examples"/*.h .

step "Compile. The plugin moves the cold path out of Ledger::post."
run clang++ --target=arm64-apple-macos15 -std=c++20 -O2 -g -c ledger.cpp main.cpp \
  -fpass-plugin="$build/lib/DsymkitPlugin.so" -Rpass=dsymkit

step "Link the program. Its debug info stays in the objects."
run ld64.lld -arch arm64 -platform_version macos 15.0 15.0 -undefined dynamic_lookup \
  ledger.o main.o -o ledger

step "Link the debug info into ledger.dSYM, and check its index."
run dsymkit-link ledger
run dsymkit-verify ledger.dSYM

step "Make a copy for a crash reporter, with no types or variables."
run dsymkit-shrink --only-backtraces ledger.dSYM -o upload.dSYM

step "Symbolize the first address of the cold part."
address=0x$(llvm-nm ledger | awk '/\.cold\.1$/ { print $1; exit }')
run llvm-symbolizer --obj=upload.dSYM/Contents/Resources/DWARF/ledger --pretty-print --basenames \
  "$address"
