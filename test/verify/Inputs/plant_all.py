"""usage: plant_all.py [--table] FILE...

Plants each fault outside the index in each file, and requires exit status 1 and the fault's id.
--table also asks llvm-dwarfdump --verify, and prints the table in docs/verifier-measurements.md.
"""

import json
import subprocess
import sys
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parent / "mutate"))

import contents  # noqa: E402
from fields import find_sections, plant  # noqa: E402

wants_table = sys.argv[1] == "--table"
files = [Path(name).read_bytes() for name in sys.argv[1 + wants_table :]]
failures = []
for kind, (description, expected, _) in contents.FAULTS.items():
    peer = []
    for number, data in enumerate(files):
        name = f"{kind}.{number}"
        damaged = plant(data, contents.patches(data, find_sections(data), kind, None))
        assert damaged, f"nothing can take {name}"
        Path(name).write_bytes(damaged)
        command = ["dsymkit-verify", "--werror", "--format=json", name]
        result = subprocess.run(command, capture_output=True, check=False)
        found = {finding["id"] for finding in json.loads(result.stdout)["inputs"][0]["findings"]}
        if result.returncode != 1 or expected not in found:
            failures.append(f"{name}: expected {expected}, found {found}")
        if wants_table:
            command = ["llvm-dwarfdump", "--verify", name]
            status = subprocess.run(command, capture_output=True, check=False).returncode
            peer.append({0: "no", 1: "yes"}.get(status, "crashes"))
    if wants_table:
        print(f"| {description} | `{expected}` | {' | '.join(peer)} |")
sys.exit("\n".join(failures) or None)
