"""Counts from valgrind, which do not vary with the machine's load."""

import re
import subprocess
from pathlib import Path

from bench.tools import Command

PAGE_BYTES = 4096
PLAIN_ADDRESSES = ["--dump-instr=yes", "--compress-pos=no", "--compress-strings=no"]


def log_of(folder: Path, command: Command, tool: str, *flags: str) -> str:
    log = folder / f"{tool}.out"
    valgrind = ["valgrind", f"--tool={tool}", f"--{tool}-out-file={log}", *flags]
    subprocess.run([*valgrind, *command], cwd=folder, capture_output=True, check=True)
    return log.read_text()


def totals_in(log: str) -> dict[str, int]:
    events, totals = re.findall(r"^(?:events|summary):(.*)", log, re.M)
    return dict(zip(events.split(), map(int, totals.split()), strict=True))


def instructions_of(folder: Path, command: Command) -> int:
    return totals_in(log_of(folder, command, "cachegrind", "--cache-sim=no"))["Ir"]


def instructions_inside(folder: Path, command: Command, *functions: str) -> int:
    """Instructions run in the functions that match the patterns, and in all that they call."""
    toggles = (f"--toggle-collect={pattern}" for pattern in functions)
    return totals_in(log_of(folder, command, "callgrind", *toggles))["Ir"]


def code_pages_in(log: str, program: str) -> int:
    """Pages of the program's own code that ran, without those of its shared libraries."""
    pages = set()
    in_program = False
    for line in log.splitlines():
        if line.startswith("ob="):
            in_program = line == f"ob={program}"
        elif in_program and line.startswith("0x"):
            pages.add(int(line.split()[0], 16) // PAGE_BYTES)
    return len(pages)
