"""usage: damage.py FILE    Damages each debug section in seeded ways. The rows must add up."""

import json
import random
import re
import subprocess
import sys
from pathlib import Path

from adds_up import output_of, rows_of

path = Path(sys.argv[1])
total = sum(rows_of(path).values())
headers = output_of("llvm-readobj", "--sections", path)
pattern = r"Name: [._]+(?:debug|apple)_.*?(Offset|Size): (\w+).*?(?:Offset|Size): (\w+)"
chooser = random.Random(1)
warned = 0
for first, *numbers in re.findall(pattern, headers, re.S):
    offset, size = (int(number, 0) for number in numbers[:: 1 if first == "Offset" else -1])
    for by in ("entity", "file", "unit") * 2:
        data = bytearray(path.read_bytes())
        for _ in range(3):
            data[offset + chooser.randrange(size)] = chooser.choice((0, 1, 0x7F, 0xFF))
        Path("damaged").write_bytes(data)
        command = ["dsymkit-size", "--format=json", f"--by={by}", "damaged"]
        result = subprocess.run(command, capture_output=True, check=True, timeout=60)
        report = json.loads(result.stdout)
        assert sum(row["bytes"] for row in report["rows"]) == total
        assert bool(report["damage"]) == bool(result.stderr)
        warned += bool(report["damage"])
assert warned
