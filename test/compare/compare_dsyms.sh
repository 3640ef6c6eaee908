#!/usr/bin/env bash
# dsymkit-compare, and then the checks of sharing that only the tests make.
# usage: compare-dsyms [--copies] REFERENCE CANDIDATE
set -euo pipefail
dsymkit-compare "${@: -2}"
dsym-types "$@"
