"""Links after each of many seeded corruptions of an object, under a memory and a time limit.
A link must either warn, or keep all the code that the object still describes.

usage: corrupt.py BINARY OBJECT COUNT
"""

import random
import re
import resource
import subprocess
import sys
from collections import Counter
from pathlib import Path

from damage import find_section
from described_code import CodeCheck

binary, victim, count = sys.argv[1], Path(sys.argv[2]), int(sys.argv[3])
original = victim.read_bytes()
names = sorted(set(re.findall(rb"(__debug_\w{1,8})\0*__DWARF", original)))
areas = [(0, len(original)), *(find_section(original, name.decode()) for name in names)]
areas += [find_section(original, "__debug_info")] * 3


def limit_memory():
    resource.setrlimit(resource.RLIMIT_AS, (1 << 30, 1 << 30))


check = CodeCheck(binary)
outcomes = Counter()
for seed in range(count):
    generator = random.Random(seed)
    data = bytearray(original)
    start, size = generator.choice(areas)
    for _ in range(generator.randint(1, 4)):
        data[start + generator.randrange(size)] = generator.randrange(256)
    victim.write_bytes(data)
    link = subprocess.run(
        ["dsymkit-link", "--wrap=never", "--no-object-timestamp", "-j2", "-f", binary],
        preexec_fn=limit_memory,
        capture_output=True,
        timeout=20,
    )
    # The damage may spell a Swift unit, which is a refusal. Nothing else may stop the link.
    if link.returncode != 0 and b"needs dsymutil" not in link.stderr:
        sys.exit(f"seed {seed}: exit status {link.returncode}: {link.stderr}")
    if link.stderr and victim.name.encode() not in link.stderr:
        sys.exit(f"seed {seed}: the message does not name the object: {link.stderr}")
    if not link.stderr and (lost := check.lost_from(victim)):
        sys.exit(f"seed {seed}: lost without a warning: {lost}")
    outcomes["reported" if link.stderr else "linked"] += 1
victim.write_bytes(original)
print(f"{outcomes['reported']} reported, {outcomes['linked']} linked")
