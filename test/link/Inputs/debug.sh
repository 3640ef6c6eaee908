#!/usr/bin/env bash
# Runs lldb on BINARY with BINARY.dSYM, which lldb finds by itself only on a Mac.
# usage: debug.sh BINARY [LLDB_FLAG..]
exec lldb --no-lldbinit --batch -o "target create $1 --symfile $1.dSYM/Contents/Resources/DWARF/$1" "${@:2}"
