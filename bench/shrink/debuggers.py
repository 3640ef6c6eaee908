"""dsymkit-shrink: whether real programs give gdb and lldb the same answers afterwards."""

import subprocess
from pathlib import Path

from shrink_sessions import compare_sessions

from bench.programs import Program
from bench.report import Report
from bench.tools import gdb_name

STOPS = 40


def measure(programs: dict[str, Program], scratch: Path, report: Report) -> None:
    rows, changes = [], []
    small = scratch / "small"
    for name, program in programs.items():
        if program.arguments is None:
            continue
        subprocess.run(["dsymkit-shrink", "--quiet", program.path, "-o", small], check=True)
        for label, debugger in ((gdb_name(program.gdb), str(program.gdb)), ("lldb", "lldb")):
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
            rows.append([name, label, *(f"{count:,}" for count in counts)])
            changes += [f"{name}, {debugger}, {change}" for change in result.changed[:3]]
    header = ["Program", "Debugger", "Stops", "Answers", "Gained", "Unsteady", "Changed"]
    report.table("answers", "Answers before and after shrinking", header, rows)
    print("", *changes, sep="\n\n")
