#!/usr/bin/env bash
# Shrinks the ELF file `before` to `after`, and makes the checks that every result must pass.
# usage: shrink.sh [FLAG..]
set -euxo pipefail
inputs=$(dirname "$0")

dsymkit-shrink -q --allow-growth -j2 --complete "$@" before -o after
dsymkit-verify --require-index --require-parents after
python3 "$inputs/shrink_frames.py" before after
PYTHONPATH=$inputs/../../index/Inputs python3 -c 'from elf_file import ElfFile
assert list(ElfFile("before").loaded()) == list(ElfFile("after").loaded())'

dsymkit-shrink -q --allow-growth -j1 --complete "$@" before -o again
cmp after again
dsymkit-shrink -q --allow-growth --complete --in-place "$@" again
cmp after again
