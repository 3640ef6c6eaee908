#!/usr/bin/env bash
# Links, updates, shrinks, compares, sizes and verifies a program's dSYM, on Linux and on each Mac.
# usage: every_tool.sh PROGRAM
set -euo pipefail
program=$1 dsym=$1.dSYM
same() { "$(dirname "$0")/same.sh" "$program.$1" 0 "${@:2}"; }

same linked dsymkit-link -j4 --wrap=never --verify "$program" -o "out/$dsym"
linked=$program.linked/$dsym
same updated dsymkit-link -j4 --wrap=never --update "$linked" -o "out/$dsym"
same indexed dsymkit-index -j4 "$linked" -o "out/$dsym"
same shrunk dsymkit-shrink -j4 "$linked" -o "out/$dsym"
same backtraces dsymkit-shrink -j4 --only-backtraces "$linked" -o "out/$dsym"
same compared dsymkit-compare "$linked" "$program.shrunk/$dsym"
same sized dsymkit-size --format=json "$linked"
same verified dsymkit-verify -j4 --require-index --binary "$program" "$linked"
