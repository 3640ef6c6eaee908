#!/usr/bin/env bash
# Runs a tool's Linux build, and then each of its Mac builds under the loader. All must end with
# STATUS, print the same, and write the same bytes into out/. Linux's results are left in RESULTS.
# usage: same.sh RESULTS STATUS TOOL [ARGUMENT..]
set -euo pipefail
results=$1 expected=$2 tool=$3
shift 3

run() {
  local status=0
  mkdir out
  "$@" >out/stdout 2>out/stderr || status=$?
  ((status == expected)) && return
  cat out/stdout out/stderr
  echo "same: exit status $status from $*"
  return 1
}

run "$tool" "$@"
mv out "$results"
for mac in "$MAC_INSTALLED"/*; do
  run "$MAC_BUILT/${mac##*/}/loader/run" "$mac/bin/$tool" "$@"
  diff -r "$results" out || { echo "same: $mac/bin/$tool $* differs from Linux" && exit 1; }
  rm -r out
done
