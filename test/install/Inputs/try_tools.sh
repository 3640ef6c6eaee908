#!/usr/bin/env bash
# With the programs in BIN_DIR, links a Swift program's dSYM, indexes and shrinks an ELF program,
# and verifies each result. With CHROOT, all but the verifier run with NEW_DIR as their root.
# Needs LLVM's tools on PATH.
# usage: try_tools.sh BIN_DIR NEW_DIR [CHROOT..]
set -euo pipefail
root=$(cd "$(dirname "$0")/../../.." && pwd)
bin=$(cd "$1" && pwd)
mkdir "$2"
cd "$2"
shift 2
chroot=("$@")

run() {
  if ((${#chroot[@]})); then
    cp "$bin/$1" .
    "${chroot[@]}" . "/$1" "${@:2}"
  else
    "$bin/$1" "${@:2}"
  fi
}
verify() { "$bin/dsymkit-verify" --require-index --werror "$@"; }

cp "$root"/test/swift/Inputs/compiled/release/* .
clang --target=arm64-apple-macos13 -g -c "$root/test/swift/Inputs/zoo/scales.c"
# The debug map's paths are relative, and so lead to the objects from any root.
ld64.lld -arch arm64 -platform_version macos 13 13 -undefined dynamic_lookup \
  -oso_prefix . ./*.o -add_ast_path Zoo.swiftmodule -o zoo
run dsymkit-link --wrap=never --werror zoo
verify --binary zoo zoo.dSYM
dsymutil --no-odr zoo -o reference.dSYM
run dsymkit-compare reference.dSYM zoo.dSYM
llvm-objdump --section-headers zoo.dSYM/Contents/Resources/DWARF/zoo | grep __swift_ast

clang++ -std=c++20 -g -fuse-ld=lld "$root"/examples/{ledger,main}.cpp -o ledger
run dsymkit-index --compress zstd ledger -o indexed
run dsymkit-shrink --allow-growth ledger -o shrunk
verify indexed shrunk
run dsymkit-size ledger | grep Ledger
./shrunk
# Both units define the class, and one copy is left.
copies() { llvm-dwarfdump --name Ledger "$1" | grep -c DW_AT_byte_size; }
test "$(copies ledger) $(copies shrunk)" = "2 1"
