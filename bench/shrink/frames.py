"""Checks that shrinking real programs changes no type, and no frame in three symbolizers."""

import filecmp
import random
import sys
from collections.abc import Callable
from pathlib import Path

from shrink_frames import (
    Frames,
    code_addresses,
    differences,
    gsym_frames,
    output_of,
    symbolizer_frames,
)

from bench import programs
from bench.build import Build
from bench.report import Report
from bench.shrink.speed import shrink
from bench.tools import require, succeeds

SAMPLE = 5_000
SYMBOLIC = "symbolic==13.9.0"
Inputs = tuple[dict[str, programs.Program], Path]  # The path is of a Python with Sentry's library.


def prepare(work: Path) -> Inputs:
    with Build(work / "symbolic") as build:
        install = f"python3 -m venv . && bin/pip install --quiet {SYMBOLIC} && touch installed"
        build.shell_step("installed", [], install)
    return programs.build_for_checks(work), build.root / "bin/python"


def symbolic_frames(python: Path, path: Path, addresses: list[int]) -> Frames:
    script = Path(__file__).with_name("in_symbolic.py")
    frames = output_of(python, script, path, given="\n".join(map(hex, addresses))).splitlines()
    require(any(frame != "[]" for frame in frames), f"symbolic finds nothing in {path}")
    return dict(zip(addresses, map(hash, frames), strict=True))


def check_program(program: Path, folder: Path, python: Path) -> list[str]:
    """The number of code addresses, and for each reader how many differ in the two results."""
    small, bare, again = folder / "small", folder / "bare", folder / "again"
    for result, flags in ((small, []), (bare, ["--only-backtraces"])):
        require(succeeds(shrink(program, result, *flags)), f"{program} is refused")
        require(succeeds(["dsymkit-verify", result]), f"{program}: the verifier finds a fault")
        require(succeeds(shrink(result, again, *flags)), f"{program}: a second run fails")
        require(filecmp.cmp(result, again, shallow=False), f"{program}: a second run changes it")
    require(succeeds(["dsym-types", program, small]), f"{program}: a type differs")

    addresses = code_addresses(program)
    sample = random.Random(19).sample(addresses, SAMPLE)
    cells = [f"{len(addresses):,}"]
    readers: list[Callable[[Path], Frames]] = [
        lambda path: symbolizer_frames(path, addresses),
        gsym_frames,
        lambda path: symbolic_frames(python, path, sample),
    ]
    for read in readers:
        before = read(program)
        found = [differences(before, read(result)) for result in (small, bare)]
        if any(found):
            print(f"{program} differs at", found[0][:5], found[1][:5], file=sys.stderr)
        cells.append(", ".join(str(len(each)) for each in found))
    return cells


def measure(inputs: Inputs, scratch: Path, report: Report) -> None:
    built, python = inputs
    rows = [[name, *check_program(each.path, scratch, python)] for name, each in built.items()]
    header = ["Program", "Addresses", "llvm-symbolizer", "llvm-gsymutil", f"symbolic ({SAMPLE:,})"]
    title = "Addresses whose frames differ: shrunk, and with only backtraces"
    report.table("frames", title, header, rows)
    require(all(cell == "0, 0" for row in rows for cell in row[2:]), "shrinking changes a frame")
