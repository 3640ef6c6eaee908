"""What one breakpoint and one variable cost a debugger, before and after shrinking."""

import shutil
import subprocess
from pathlib import Path

from bench import programs
from bench.build import Build, write
from bench.report import Report
from bench.sessions import Session, debugger_names
from bench.tools import DEPS, Command

RUST_PROGRAM = """
static mut LIMIT: usize = 3;
fn main() {
    let words: std::collections::HashSet<String> = std::env::args().collect();
    std::thread::spawn(move || assert!(words.len() < unsafe { LIMIT })).join().unwrap();
}
"""


def rust(work: Path) -> Path:
    rustc: Command = [DEPS / "rust/bin/rustc", "--edition=2021", "-g", "-Clinker=gcc"]
    with Build(work / "elf/words") as build:
        return build.make("words", rustc, [write(build.root / "words.rs", RUST_PROGRAM)])


def prepare(work: Path) -> dict[str, Session]:
    return {
        "libstdc++ debug": programs.libstdcxx(work),
        "python3.11d": programs.python(work),
        "POCO": Session(programs.poco(work), "Poco::Logger::setLevel", "Poco::Logger::ROOT"),
        "Rust": Session(rust(work), "words::main", "words::LIMIT", "rust"),
    }


def measure(sessions: dict[str, Session], scratch: Path, report: Report) -> None:
    rows = []
    before, after = scratch / "before", scratch / "after"
    for name, session in sessions.items():
        for indexes, flag in (("none", "--no-index"), ("both", "--gdb-index")):
            shutil.copyfile(session.path, before)
            if indexes == "both":
                subprocess.run(["dsymkit-index", "-q", flag, before], check=True)
            subprocess.run(["dsymkit-shrink", "-q", flag, session.path, "-o", after], check=True)
            rows.append([name, indexes, *session.changes(before, after)])
    title = "Processor time and memory after shrinking, over those before"
    report.table("debuggers", title, ["Program", "Indexes", *debugger_names()], rows)
