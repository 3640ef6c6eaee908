"""usage: adds_up.py FILE...

Checks that the sections agree with llvm-size, that every grouping has the same total, which for a
dSYM is the size of its file, and that little of the DWARF is left without a user.
"""

import json
import subprocess
import sys
from pathlib import Path

GROUPINGS = ("entity", "namespace", "file", "unit", "section")
# Of these, only a header or a few strings may have no user.
CHARGED = ("info", "line", "str", "loc", "loclists", "rnglists", "str_offs", "str_offsets")


def output_of(*command):
    result = subprocess.run(command, capture_output=True, text=True, check=True)
    assert not result.stderr, result.stderr
    return result.stdout


def rows_of(path, by="entity"):
    report = json.loads(output_of("dsymkit-size", "--format=json", f"--by={by}", path))
    assert report["schemaVersion"] == 1
    assert report["bytes"] == sum(row["bytes"] for row in report["rows"])
    return {row["name"]: row["bytes"] for row in report["rows"]}


def check(path):
    file = next(path.glob("Contents/Resources/DWARF/*")) if path.is_dir() else path
    expected = {}
    for line in output_of("llvm-size", "-A", "--arch=all", file).splitlines():
        if line.startswith((".debug_", "__debug_", "__apple_", "__zdebug_")):
            name, size, _ = line.split()
            expected[name] = expected.get(name, 0) + int(size)
    rows = {by: rows_of(path, by) for by in GROUPINGS}
    assert expected
    for name, size in expected.items():
        assert rows["section"].get(name, 0) == size, name
        if name.partition("debug_")[2] in CHARGED:
            assert rows["entity"].get(f"[{name}]", 0) <= 64 + size / 10, name
    totals = {sum(grouping.values()) for grouping in rows.values()}
    assert len(totals) == 1, totals
    if path.suffix in (".dSYM", ".debug"):
        assert totals == {file.stat().st_size}


if __name__ == "__main__":
    for argument in sys.argv[1:]:
        check(Path(argument))
