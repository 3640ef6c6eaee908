"""dsymkit-index's sizes and speed beside its peers', and what debuggers gain from it."""

from pathlib import Path

from bench import programs
from bench.measure import compare, format_seconds, run_once
from bench.report import Report
from bench.sessions import Session, debugger_names
from bench.tools import THREADS, Command, file_megabytes

DWARFUTIL = ["llvm-dwarfutil", "-j", str(THREADS), "--no-garbage-collection"]
GDB_ADD_INDEX = ["sh", "-c", 'cp "$0" "$1" && gdb-add-index "$1"']


def prepare(work: Path) -> dict[str, Session]:
    builds = [("gcc", "-O0"), ("gcc", "-O2"), ("clang", "-O0")]
    return {
        f"GoogleTest, {' '.join(each)}": Session(
            programs.googletest(work, *each).path,
            "testing::UnitTest::Run",
            "testing::internal::g_help_flag",
        )
        for each in builds
    } | {"python3.11d": programs.python(work)}


def index(source: Path, target: Path, *flags: str) -> Command:
    return ["dsymkit-index", "--quiet", *flags, source, "-o", target]


def speed(ours: Command, peer: Command) -> str:
    own, theirs = compare({"ours": ours, "peer": peer}).values()
    return f"{format_seconds(own.seconds)}, {theirs.seconds / own.seconds:.1f}x"


def measure(sessions: dict[str, Session], scratch: Path, report: Report) -> None:
    costs, starts = [], []
    ours, peer, indexed, packed = (scratch / name for name in ("ours", "peer", "indexed", "packed"))
    for name, session in sessions.items():
        program = session.path
        run_once(index(program, indexed, "--gdb-index"))
        run_once(index(program, packed, "--gdb-index", "--compress=zlib"))
        names = speed(
            index(program, ours, "--complete"),
            [*DWARFUTIL, "--build-accelerator=DWARF", program, peer],
        )
        gdb = speed(
            index(program, ours, "--no-index", "--gdb-index"), [*GDB_ADD_INDEX, program, peer]
        )
        costs.append([name, *map(file_megabytes, (program, indexed, packed)), names, gdb])
        starts.append([name, *session.changes(program, indexed)])
    header = ["Program", "As linked", "Both indexes", "With zlib", "`.debug_names`", "`.gdb_index`"]
    title = "Sizes. Wall time, and speed against llvm-dwarfutil and gdb-add-index"
    report.table("programs", title, header, costs)
    title = "Processor time and memory with both indexes, over those with none"
    report.table("debuggers", title, ["Program", *debugger_names()], starts)
