"""Prints each symbol that the first file's .gdb_index has and the second's lacks."""

import struct
import subprocess
import sys


def symbols_of(path):
    """Each name with its kind and whether it is static. Checks that its hash leads to it."""
    dump = ["llvm-objcopy", "--dump-section=.gdb_index=gdb_index.bin", path, "scratch.bin"]
    subprocess.run(dump, check=True)
    with open("gdb_index.bin", "rb") as file:
        index = file.read()
    version, *offsets = struct.unpack_from("<7I", index)
    table, pool = offsets[3], offsets[5 if version >= 9 else 4]
    slots = list(struct.iter_unpack("<II", index[table : offsets[4]]))
    symbols = set()
    for slot, (name_offset, units_offset) in enumerate(slots):
        if not name_offset:
            continue
        name = index[pool + name_offset : index.index(0, pool + name_offset)]
        hashed = 0
        for byte in name.lower():
            hashed = (hashed * 67 + byte - 113) % 2**32
        probe = hashed % len(slots)
        while probe != slot:
            assert slots[probe][0], f"{path}: a lookup of {name} ends at a free slot"
            probe = (probe + (hashed * 17 | 1)) % len(slots)
        [count] = struct.unpack_from("<I", index, pool + units_offset)
        for use in struct.unpack_from(f"<{count}I", index, pool + units_offset + 4):
            symbols.add((name.decode(), use >> 28 & 7, "static" if use >> 31 else "global"))
    assert symbols, f"{path}: the index is empty"
    return symbols


for symbol in sorted(symbols_of(sys.argv[1]) - symbols_of(sys.argv[2])):
    print(*symbol)
