#!/usr/bin/env bash
# Links BINARY.dSYM on our engine, and fails on any warning from it or from either verifier.
# With --compare, it must also hold the facts that dsymutil finds without sharing types.
# usage: link.sh [--compare] BINARY [FLAG..]
set -euo pipefail
compare=false
if [[ $1 == --compare ]]; then
  compare=true
  shift
fi
dsymkit-link --wrap=never --werror "$@"
dsymkit-verify --require-index --require-parents --werror "$1.dSYM" >&2
llvm-dwarfdump --verify "$1.dSYM" >&2
if $compare; then
  dsymutil --no-odr "$@" -o "$1.reference.dSYM"
  compare-dsyms "$1.reference.dSYM" "$1.dSYM" >&2
fi
