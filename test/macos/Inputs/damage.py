"""Overwrite the second half of each Mach-O file's DIEs, and keep its modification time."""

import os
import struct
import sys
from pathlib import Path

for path in map(Path, sys.argv[1:]):
    data, status = bytearray(path.read_bytes()), path.stat()
    size, offset = struct.unpack_from("<QI", data, data.index(b"__debug_info\0") + 40)
    data[offset + size // 2 : offset + size] = b"\xfe" * (size - size // 2)
    path.write_bytes(data)
    os.utime(path, ns=(status.st_atime_ns, status.st_mtime_ns))
