"""Runs two different links to one bundle at once, and kills some. usage: race.py BINARY"""

import random
import subprocess
import sys
import time
from pathlib import Path

VARIANTS = (["--toolchain", "first"], ["--toolchain", "second", "--no-odr"])
binary = sys.argv[1]
bundle = Path("race/raced.dSYM")


def start(flags):
    return subprocess.Popen(["dsymkit-link", binary, "-o", bundle, *flags])


def contents():
    return {path: path.read_bytes() for path in bundle.rglob("*") if path.is_file()}


whole = []
for flags in VARIANTS:
    assert start(flags).wait() == 0
    whole.append(contents())
assert whole[0] != whole[1]

generator = random.Random(1)
for _ in range(30):
    assert [link.wait() for link in list(map(start, VARIANTS))] == [0, 0]
    assert contents() in whole, "two links were mixed"

    link = start(generator.choice(VARIANTS))
    time.sleep(generator.random() / 100)
    link.kill()
    link.wait()
    assert contents() in whole, "a kill left parts of two links"
