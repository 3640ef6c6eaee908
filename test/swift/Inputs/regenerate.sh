#!/usr/bin/env bash
# Makes compiled/ from zoo/, for the tests that run where there is no Swift compiler.
set -euo pipefail
cd "$(dirname "$0")"
toolchain=$(dirname "$(dirname "$(readlink -f "$(command -v swiftc)")")")

compile() {
  ../../../scripts/macho_swiftc.py --module Zoo --out "compiled/$1" zoo/*.swift -I zoo "${@:2}" \
    -file-compilation-dir /zoo -file-prefix-map "$PWD=/zoo" -file-prefix-map "$toolchain=/toolchain" \
    -prefix-serialized-debugging-options
}

rm -rf compiled
compile debug -Onone -dwarf-version=4
compile release -O -wmo -dwarf-version=5
rm compiled/*/*.{swiftdoc,swiftsourceinfo}
