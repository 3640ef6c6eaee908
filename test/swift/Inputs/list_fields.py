"""usage: list_fields.py PROGRAM DSYM_FILE

Prints the name and mangled type of each field in the dSYM's __swift5_fieldmd. Like a debugger, it
follows the relative pointers through one address space that both files share.
"""

import re
import struct
import subprocess
import sys
from pathlib import Path

SECTION = re.compile(r"sectname (\S+)\s+segname (\S+)\s+addr (\w+)\s+size (\w+)\s+offset (\d+)")
DESCRIPTOR_SIZE = 16

sections = {}
for file, wanted in zip(sys.argv[1:], ("__TEXT", "__DWARF"), strict=True):
    headers = subprocess.check_output(["llvm-objdump", "--macho", "-p", file], text=True)
    for name, segment, address, size, offset in SECTION.findall(headers):
        if segment == wanted:
            contents = Path(file).read_bytes()[int(offset) :][: int(size, 16)]
            sections[segment, name] = (int(address, 16), contents)


def bytes_from(address):
    (found,) = (
        data[address - at :] for at, data in sections.values() if 0 <= address - at < len(data)
    )
    return found


def text_behind(pointer):
    (distance,) = struct.unpack_from("<i", bytes_from(pointer))
    return ascii(bytes_from(pointer + distance).split(b"\0")[0])[2:-1] if distance else ""


position, contents = sections.get(("__DWARF", "__swift5_fieldmd"), (0, b""))
end = position + len(contents)
while position < end:
    record_size, count = struct.unpack_from("<HI", bytes_from(position), 10)
    position += DESCRIPTOR_SIZE
    for _ in range(count):
        print(f"{text_behind(position + 8)}: {text_behind(position + 4)}")
        position += record_size
