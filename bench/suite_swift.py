"""dsymkit-link against dsymutil's two linkers, on an app that is mostly Swift."""

import shutil
import subprocess
from pathlib import Path

import swift_app
from measure import compare, print_table
from suite_link import LINKERS, Workload, row


def swift_dwarf_megabytes(binary: Path) -> float:
    """In the Swift objects, without their indexes, which no linker reads."""
    objects = sorted((binary.parent / "swift").glob("*.o"))
    table = subprocess.check_output(["llvm-size", "-A", *objects], text=True)
    sections = (line.split() for line in table.splitlines() if line.startswith("__debug_"))
    return sum(int(size) for name, size, _ in sections if name != "__debug_names") / 1e6


def bundle_megabytes(bundle: Path) -> float:
    return sum(file.stat().st_size for file in bundle.rglob("*") if file.is_file()) / 1e6


def run(work: Path) -> None:
    if not shutil.which("swiftc"):
        print("\nThe suite 'swift' is skipped: swiftc is not on PATH.")
        return
    load = Workload(swift_app.NAME, swift_app.build(work), work / "link")
    costs = compare({linker: load.command(linker) for linker in LINKERS}, load.runs())
    print_table(
        f"An app with {swift_dwarf_megabytes(load.binary):.1f} MB of Swift DWARF",
        ["Measure", *LINKERS, "Against the better peer"],
        [
            row("Wall time, s", {k: cost.seconds for k, cost in costs.items()}, 3, is_speed=True),
            row("Peak memory, MB", {k: cost.megabytes for k, cost in costs.items()}, 0),
            row("The dSYM's file, MB", {k: load.dwarf(k).stat().st_size / 1e6 for k in LINKERS}, 2),
            row("The whole bundle, MB", {k: bundle_megabytes(load.dsym(k)) for k in LINKERS}, 2),
            row("__debug_info, MB", {k: load.info_megabytes(k) for k in LINKERS}, 2),
        ],
    )
