"""Copy a linked 64-bit little-endian ELF or thin Mach-O file, planting one fault in its index.

The fault overwrites one field, so nothing moves, and the choice of field is deterministic.
"""

import argparse
import os
import sys
from pathlib import Path

import apple_types
import debug_names
from fields import find_sections

TABLES = {kind: table for table in (debug_names, apple_types) for kind in table.FAULTS}

parser = argparse.ArgumentParser(
    prog="mutate",
    description=__doc__,
    epilog="\n".join(f"{kind:22}{table.FAULTS[kind][0]}" for kind, table in TABLES.items()),
    formatter_class=argparse.RawDescriptionHelpFormatter,
)
parser.add_argument("--name", type=os.fsencode, help="choose among the entries of this name only")
parser.add_argument("kind", choices=TABLES, metavar="KIND")
parser.add_argument("input", type=Path)
parser.add_argument("output", type=Path)
args = parser.parse_args()

data = args.input.read_bytes()
for target, value in TABLES[args.kind].patches(data, find_sections(data), args.kind, args.name):
    if value >= 0 and value != target.value and target.holds(value):
        end = target.pos + target.size
        args.output.write_bytes(data[: target.pos] + target.encode(value) + data[end:])
        break
else:
    sys.exit(f"{args.input}: no entry can take {args.kind}")
