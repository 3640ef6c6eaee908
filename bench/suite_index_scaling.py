"""What ten times the files costs: refused files in a folder, and binaries in one bundle."""

import os
import shutil
import statistics
import subprocess
from collections.abc import Callable
from pathlib import Path

from measure import Command, print_table

COUNTS = (100, 1000)
RUNS = 3
SOURCE = "struct point { int x, y; } origin; int f(void) { return origin.x; }\n"


def processor_seconds(command: Command) -> float:
    """Not wall time, which for so many small files is the disk's."""
    child = subprocess.Popen(command, stdout=subprocess.DEVNULL)
    _, status, usage = os.wait4(child.pid, 0)
    if status != 0:
        raise SystemExit(f"bench: {command[0]} failed")
    return usage.ru_utime + usage.ru_stime


def build_inputs(folder: Path) -> tuple[Path, Path]:
    """An ELF library with split DWARF, which the shrinker refuses, and a Mach-O library."""
    (folder / "a.c").write_text(SOURCE)
    for line in (
        "clang -g -gsplit-dwarf -fPIC -c a.c -o elf.o",
        "ld.lld -shared elf.o -o split.so",
        "clang --target=arm64-apple-macos13 -g -c a.c -o macho.o",
        "ld64.lld -arch arm64 -platform_version macos 13 13 -dylib macho.o -o library",
    ):
        subprocess.run(line.split(), cwd=folder, check=True)
    return folder / "split.so", folder / "library"


def copies(original: Path, count: int) -> Path:
    folder = original.with_name(f"{original.stem}-{count}")
    folder.mkdir()
    for number in range(count):
        shutil.copy(original, folder / f"lib{number}")
    return folder


def run(work: Path) -> None:
    folder = work / "index-scaling"
    shutil.rmtree(folder, ignore_errors=True)
    folder.mkdir()
    split, library = build_inputs(folder)
    refused = {count: copies(split, count) for count in COUNTS}
    binaries = {count: sorted(copies(library, count).iterdir()) for count in COUNTS}
    bundles = {count: folder / f"{count}.dSYM" for count in COUNTS}
    link = ["dsymkit-link", "-j1"]
    shrink = ["dsymkit-shrink", "--quiet", "--threads=1"]
    jobs: dict[str, Callable[[int], Command]] = {
        "Pass over refused files in a folder": lambda n: [*shrink, refused[n]],
        "Link binaries into one bundle": lambda n: [*link, *binaries[n], "-o", bundles[n]],
        "Shrink that bundle": lambda n: [*shrink, bundles[n], "-o", folder / f"small-{n}.dSYM"],
    }
    rows = []
    for name, command in jobs.items():
        rounds = [[processor_seconds(command(count)) for count in COUNTS] for _ in range(RUNS)]
        few, many = map(statistics.median, zip(*rounds, strict=True))
        rows.append([name, f"{few:.3f} s", f"{many:.3f} s", f"{many / few:.1f}x"])
    header = ["Job", *(f"{count:,} files" for count in COUNTS), "Growth"]
    print_table("Processor time on one thread, the median of three runs", header, rows)
