"""Where the programs that the suites run are, and small questions to ask of them."""

import os
import re
import subprocess
from collections import Counter
from collections.abc import Sequence
from pathlib import Path

from bench import ROOT

Command = Sequence[str | Path]

DEPS = (ROOT / ".deps").resolve()  # what ./dev installs from conda-forge
GDBS = [Path("/usr/bin/gdb"), DEPS / "gdb/bin/gdb"]  # Debian's, and a current one
LLDB = ["lldb", "--no-lldbinit", "--batch"]
THREADS = os.cpu_count()  # for the peers that use one unless they are told


def output_of(*command: str | Path) -> str:
    done = subprocess.run(command, stdout=subprocess.PIPE, text=True, errors="replace", check=True)
    return done.stdout


def succeeds(command: Command) -> bool:
    return subprocess.run(command, capture_output=True, check=False).returncode == 0


def require(condition: object, problem: str) -> None:
    if not condition:
        raise RuntimeError(problem)


def version_of(program: str | Path, flag: str = "--version") -> str:
    printed = subprocess.check_output([program, flag], stderr=subprocess.STDOUT, text=True)
    return str(re.findall(r"\d+(?:\.\d+)+", printed)[0])


def gdb_name(gdb: Path) -> str:
    return f"gdb {version_of(gdb).partition('.')[0]}"


def sections_in(table: str) -> Counter[str]:
    """Bytes by section name, from the output of `llvm-size -A`."""
    sizes: Counter[str] = Counter()
    for name, size in re.findall(r"^(\S+) +(\d+) +\d+$", table, re.M):
        sizes[name] += int(size)
    return sizes


def section_sizes(path: Path) -> Counter[str]:
    return sections_in(output_of("llvm-size", "-A", path))


def dwarf_bytes(sections: Counter[str]) -> int:
    """Of all the DWARF but the index."""
    return sum(size for name, size in sections.items() if re.match(r"(\.|__)debug_(?!names)", name))


def megabytes(size: float) -> str:
    return f"{size / 1e6:.{2 if size < 1e7 else 1}f} MB"


def file_megabytes(path: Path) -> str:
    return megabytes(path.stat().st_size)
