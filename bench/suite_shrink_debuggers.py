"""dsymkit-shrink: whether real programs give gdb and lldb the same answers afterwards."""

import subprocess
from pathlib import Path

from measure import print_table
from shrink_programs import build_all
from shrink_sessions import compare_sessions

STOPS = 40


def run(work: Path) -> None:
    rows, changes = [], []
    small = work / "shrink/debugged"
    for name, program in build_all(work).items():
        if program.arguments is None:
            continue
        subprocess.run(["dsymkit-shrink", "--quiet", program.path, "-o", small], check=True)
        for debugger in (program.gdb, "lldb"):
            result = compare_sessions(
                debugger, program.path, small, program.arguments, program.expressions, STOPS
            )
            counts = (
                result.stops,
                result.answers,
                result.gained,
                result.unsteady,
                len(result.changed),
            )
            rows.append([name, Path(debugger).name, *(f"{count:,}" for count in counts)])
            changes += [f"{name}, {debugger}, {change}" for change in result.changed[:3]]
    header = ["Program", "Debugger", "Stops", "Answers", "Gained", "Unsteady", "Changed"]
    print_table("Answers before and after shrinking", header, rows)
    print("", *changes, sep="\n\n")
