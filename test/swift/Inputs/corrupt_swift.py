"""usage: corrupt_swift.py BINARY OBJECT MODULE COUNT

Links after each of many seeded corruptions of what only Swift has: the headers and relocations of
an object's reflection sections, and the blocks that open a module.
"""

import random
import struct
import subprocess
import sys
from pathlib import Path

from described_code import CodeCheck

SECTION_HEADER_SIZE, RELOCATIONS_FIELD, RELOCATION_SIZE = 80, 56, 8
MODULE_OPENING_SIZE = 2048

binary, object_file, module = map(Path, sys.argv[1:4])
originals = {file: file.read_bytes() for file in (object_file, module)}
header = originals[object_file].index(b"__swift5_fieldmd")
start, count = struct.unpack_from("<II", originals[object_file], header + RELOCATIONS_FIELD)
areas = [
    (object_file, header, SECTION_HEADER_SIZE),
    (object_file, start, count * RELOCATION_SIZE),
    (module, 0, MODULE_OPENING_SIZE),
]

check = CodeCheck(binary)
reported = 0
for seed in range(int(sys.argv[4])):
    generator = random.Random(seed)
    victim, start, size = areas[seed % len(areas)]
    data = bytearray(originals[victim])
    for _ in range(generator.randint(1, 8)):
        data[start + generator.randrange(size)] = generator.randrange(256)
    victim.write_bytes(data)
    command = ["dsymkit-link", "--wrap=never", "--no-object-timestamp", "-f", binary]
    link = subprocess.run([*command, "--no-swiftmodule-timestamp"], capture_output=True, timeout=20)
    if link.returncode == 0 and not link.stderr and (lost := check.lost_from(object_file)):
        sys.exit(f"seed {seed}: lost without a warning: {lost}")
    victim.write_bytes(originals[victim])
    if link.returncode != 0 or (link.stderr and victim.name.encode() not in link.stderr):
        sys.exit(f"seed {seed}: exit status {link.returncode}: {link.stderr}")
    reported += bool(link.stderr)
print(f"{reported} reported")
