"""Rewrites each file again and again, and fails if its CRC-32 ever changes."""

import random
import subprocess
import sys
import zlib
from pathlib import Path

STEPS = [
    *(["dsymkit-index", f"--compress={form}"] for form in ("zlib", "zstd", "none")),
    ["dsymkit-index", "--gdb-index"],
    ["dsymkit-shrink"],
]
chance = random.Random(1)
for path in map(Path, sys.argv[1:]):
    versions = {path.read_bytes()}
    for step in chance.sample(STEPS, len(STEPS)):
        subprocess.run([*step, "--quiet", path], check=True)
        versions.add(path.read_bytes())
    assert len(versions) > 3 and len(set(map(zlib.crc32, versions))) == 1, path
