#!/usr/bin/env bash
# Tries our dSYM with Xcode's own tools: its clang and linker, lldb on the running program, and atos.
# usage: check_on_mac.sh BIN_DIR
set -euo pipefail
examples=$(cd "$(dirname "$0")/../examples" && pwd)
bin=$(cd "${1:?usage: check_on_mac.sh BIN_DIR}" && pwd)
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cd "$work"

# usage: expect TEXT PATTERN..
expect() {
  local text=$1 pattern
  shift
  echo "$text"
  for pattern; do
    if ! grep -Eq "$pattern" <<<"$text"; then
      echo "check_on_mac: error: that output lacks '$pattern'" >&2
      exit 1
    fi
  done
}

for version in 4 5; do
  rm -rf ledger.dSYM
  xcrun clang++ -std=c++20 "-gdwarf-$version" -c "$examples/ledger.cpp" "$examples/main.cpp"
  xcrun clang++ ledger.o main.o -o ledger
  "$bin/dsymkit-link" --wrap=never --werror --verify --compare ledger
  # The second link replaces the bundle, which takes calls that only macOS has.
  "$bin/dsymkit-link" --wrap=never --werror ledger
  "$bin/dsymkit-shrink" ledger.dSYM
  "$bin/dsymkit-verify" --require-index --binary ledger ledger.dSYM
  # Without the objects, the dSYM is all that the tools can read.
  rm ledger.o main.o

  session=$(xcrun lldb --no-lldbinit --batch ledger -o 'breakpoint set --name bank::Ledger::post' \
    -o run -o 'frame variable *this entry entry.cents' -o 'thread backtrace' -o kill)
  expect "$session" 'entry.cents = 250000' 'post.* at ledger.cpp:[1-9]' 'main at main.cpp:[1-9]'

  address=0x$(xcrun nm ledger | awk '$3 == "_main" { print $1 }')
  expect "$(xcrun atos -o ledger.dSYM/Contents/Resources/DWARF/ledger "$address")" \
    '^main \(in ledger\) \(main.cpp:[1-9]'
done
echo "check_on_mac: passed"
