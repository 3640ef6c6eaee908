"""usage: damage.py ROUNDS FILE..    Shrinks copies of each file with a few debug bytes changed."""

import random
import subprocess
import sys
from collections import Counter
from pathlib import Path

from elf_file import ElfFile

chance = random.Random(19)
statuses = Counter()
for path in sys.argv[2:]:
    sections = [s for s in ElfFile(path).sections if s.name.startswith(".debug_") and s.size]
    sections += 4 * [s for s in sections if s.name == ".debug_info"]
    for number in range(int(sys.argv[1])):
        damaged = bytearray(Path(path).read_bytes())
        section = chance.choice(sections)
        for _ in range(chance.randint(1, 3)):
            damaged[section.offset + chance.randrange(section.size)] = chance.randrange(256)
        Path("damaged").write_bytes(damaged)
        flags = ["--only-backtraces", "--in-place"] if number % 3 == 0 else ["--allow-growth"]
        command = ["dsymkit-shrink", "-q", *flags, "damaged"]
        done = subprocess.run(command, capture_output=True, timeout=60, check=False)
        statuses[done.returncode] += 1
        if done.returncode != 0:
            assert done.returncode == 1 and b"error: damaged: " in done.stderr, (path, number, done)
            assert Path("damaged").read_bytes() == damaged
assert statuses[0] and statuses[1], statuses
