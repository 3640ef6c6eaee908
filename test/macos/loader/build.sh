#!/usr/bin/env bash
# Builds the loader and its stand-in for libSystem. Then `OUT/run PROGRAM..` runs a Mac program.
# usage: build.sh ARCH SDK LLVM_SOURCES LLVM_PREFIX OUT
set -euo pipefail
arch=$1 sdk=$2 unwinder=$3/libunwind clang=$4/bin/clang
mkdir -p "$5"
out=$(cd "$5" && pwd)
cd "$(dirname "$0")"

processor=${arch/arm64/aarch64}
emulator=
[[ $processor == "$(uname -m)" ]] || emulator="qemu-$processor -L /usr/$processor-linux-gnu"
flags=(-O1 -fuse-ld=lld -Wall -Werror)
"$clang" --target="$processor-linux-gnu" "${flags[@]}" -rdynamic Loader.c -lm -o "$out/loader"

darwin=(--target="$arch-apple-macos12" -isysroot "$sdk" -D_FORTIFY_SOURCE=0 -fno-builtin)
# libSystem's unwinder is LLVM's.
[[ -e $out/libunwind.o ]] || (
  cd "$out"
  "$clang" "${darwin[@]}" -O2 -w -DNDEBUG -D_LIBUNWIND_IS_NATIVE_ONLY -fno-exceptions -fno-rtti \
    -funwind-tables -I"$unwinder/include" -c "$unwinder"/src/{Unwind{Level1*.c,Registers*.S},libunwind.cpp}
)
"$clang" "${darwin[@]}" "${flags[@]}" -dynamiclib -nostdlib -Wl,-fixup_chains,-undefined,dynamic_lookup \
  Constants.c Files.c Memory.c Process.c Signals.c Text.c Threads.c "$out"/*.o -o "$out/libSystem.dylib"

# shellcheck disable=SC2016 # the script expands them
printf '#!/bin/sh\nexec %s "${0%%/*}/loader" "$@"\n' "$emulator" >"$out/run"
chmod +x "$out/run"
