"""usage: plant_all.py [--table] FILE...

Plants each fault outside the index in each file, and requires exit status 1 and the fault's id.
--crash-reports must fail if llvm-symbolizer's frames change, and pass for the faults listed here.
--table also asks llvm-dwarfdump --verify, and prints what it says of each fault.
"""

import json
import subprocess
import sys
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parent / "mutate"))

import contents  # noqa: E402
from fields import find_sections, plant  # noqa: E402

DEBUGGER_ONLY = {"location-list", "location-range", "expression", "call-site-address"}


def frames_of(name, addresses):
    command = ["llvm-symbolizer", f"--obj={name}"]
    return subprocess.run(command, input=addresses, capture_output=True, check=False).stdout


def addresses_of(name):
    symbols = subprocess.check_output(["llvm-nm", "--defined-only", name]).splitlines()
    starts = [int(line.split()[0], 16) for line in symbols if b" T " in line]
    return "".join(f"{start + i:#x}\n" for start in starts for i in range(64)).encode()


wants_table = sys.argv[1] == "--table"
names = sys.argv[1 + wants_table :]
files = [Path(name).read_bytes() for name in names]
addresses = [addresses_of(name) for name in names]
frames = list(map(frames_of, names, addresses))
assert all(b"first.c:" in text for text in frames)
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
        command = ["dsymkit-verify", "--crash-reports", name]
        fails = subprocess.run(command, capture_output=True, check=False).returncode
        if fails and found <= DEBUGGER_ONLY:
            failures.append(f"{name}: --crash-reports fails for {found}")
        if not fails and frames_of(name, addresses[number]) != frames[number]:
            failures.append(f"{name}: --crash-reports passes, but frames have changed")
        if wants_table:
            command = ["llvm-dwarfdump", "--verify", name]
            status = subprocess.run(command, capture_output=True, check=False).returncode
            peer.append({0: "no", 1: "yes"}.get(status, "crashes"))
    if wants_table:
        print(f"| {description} | `{expected}` | {' | '.join(peer)} |")
sys.exit("\n".join(failures) or None)
