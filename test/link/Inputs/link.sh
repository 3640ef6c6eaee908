#!/usr/bin/env bash
# Links BINARY.dSYM on our engine, and fails on any warning from it or from either verifier.
# With --compare, it must also hold the facts that dsymutil finds without sharing types, and
# so must a link that takes the paths of huge programs.
# usage: link.sh [--compare] BINARY [FLAG..]
set -euo pipefail
compare=false
if [[ $1 == --compare ]]; then
  compare=true
  shift
fi
verify() {
  dsymkit-verify --require-index --require-parents --werror "$1" >&2
  llvm-dwarfdump --verify "$1" >&2
}
dsymkit-link --wrap=never --werror "$@"
verify "$1.dSYM"
if $compare; then
  dsymutil --no-odr "$@" -o "$1.reference.dSYM"
  compare-dsyms "$1.reference.dSYM" "$1.dSYM" >&2
  dsymkit-link --wrap=never --werror --shard-size=8 --duplicate-threshold=0 "$@" -o "$1.split.dSYM"
  verify "$1.split.dSYM"
  compare-dsyms "$1.reference.dSYM" "$1.split.dSYM" >&2
fi
