"""Overwrites 12 bytes of a section. usage: damage.py OBJECT OUTPUT SECTION OFFSET"""

import struct
import sys
from pathlib import Path


def find_section(data, name):
    """Where a section of a 64-bit Mach-O object starts, and its size."""
    size, start = struct.unpack_from("<QI", data, data.index(name.encode().ljust(16, b"\0")) + 40)
    return start, size


if __name__ == "__main__":
    data = bytearray(Path(sys.argv[1]).read_bytes())
    start, size = find_section(data, sys.argv[3])
    at = start + int(sys.argv[4]) % size
    # To a line program this is a new address, and then an endless number.
    data[at : at + 12] = b"\0" + b"\xff" * 11
    Path(sys.argv[2]).write_bytes(data)
