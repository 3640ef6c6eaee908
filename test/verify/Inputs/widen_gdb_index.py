"""usage: widen_gdb_index.py TABLE SYMBOLS

Rewrites a .gdb_index as version 9, and lists in it each variable that llvm-nm has printed.
"""

import re
import struct
import sys
from pathlib import Path

table, symbols = map(Path, sys.argv[1:])
old = table.read_bytes()
version = old[0]
starts = struct.unpack_from("<6I" if version == 9 else "<5I", old, 4)
parts = [old[start:end] for start, end in zip(starts, [*starts[1:], len(old)], strict=True)]
if version != 9:
    parts.insert(4, bytes(8))  # the shortcuts, which name no main function
addresses = {int(text, 16) for text in re.findall(r"(\w+) [BbDd] ", symbols.read_text())}
assert addresses
parts[2] += b"".join(struct.pack("<QQI", address, address + 1, 0) for address in addresses)
starts = [28 + sum(map(len, parts[:count])) for count in range(6)]
table.write_bytes(struct.pack("<7I", 9, *starts) + b"".join(parts))
