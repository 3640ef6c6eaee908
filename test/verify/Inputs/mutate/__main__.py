"""Copy a linked 64-bit little-endian ELF or thin Mach-O file, planting one fault.

The fault overwrites one field, so nothing moves, and the choice of field is deterministic.
"""

import argparse
import os
import sys
from pathlib import Path

import apple_types
import contents
import debug_names
import gdb_index
from fields import find_sections, plant

MODULES = (debug_names, apple_types, gdb_index, contents)
TABLES = {kind: table for table in MODULES for kind in table.FAULTS}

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
damaged = plant(data, TABLES[args.kind].patches(data, find_sections(data), args.kind, args.name))
if not damaged:
    sys.exit(f"{args.input}: nothing can take {args.kind}")
args.output.write_bytes(damaged)
