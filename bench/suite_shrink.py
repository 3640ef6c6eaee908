"""dsymkit-shrink: that its results are right, and their size, speed and growth beside its peers."""

import filecmp
import random
import re
import subprocess
import sys
from collections.abc import Callable
from pathlib import Path

from measure import Command, compare, median_ratio, medians, print_table, take_turns
from shrink_frames import (
    Frames,
    code_addresses,
    differences,
    gsym_frames,
    output_of,
    symbolizer_frames,
)
from shrink_programs import build_all, link_copies

LARGE = 20e6
SAMPLE = 5_000
SYMBOLIC = "symbolic==13.9.0"


def ours(source: Path, target: Path, *flags: str) -> Command:
    return ["dsymkit-shrink", "--quiet", "--threads=2", *flags, source, "-o", target]


def dwz(source: Path, target: Path) -> Command:
    return ["dwz", source, "-o", target]


def dwarfutil(source: Path, target: Path) -> Command:
    return ["llvm-dwarfutil", "-j", "2", source, target]


def succeeds(command: Command) -> bool:
    return subprocess.run(command, capture_output=True, check=False).returncode == 0


def require(condition: bool, problem: str) -> None:
    if not condition:
        raise SystemExit(f"bench: {problem}")


def dwarf_sizes(path: Path) -> tuple[int, int]:
    """Of .debug_info, and of all the DWARF but the index."""
    table = output_of("llvm-readelf", "--sections", "--wide", path)
    sizes = {m[1]: int(m[2], 16) for m in re.finditer(r"\.debug_(\w+) +\w+ +\w+ \w+ (\w+)", table)}
    return sizes["info"], sum(sizes.values()) - sizes.get("names", 0)


def report_sizes(programs: dict[str, Path], folder: Path) -> None:
    rows = []
    result = folder / "result"
    for name, program in programs.items():
        info, whole = dwarf_sizes(program)
        rows.append([name, f"{info / 1e6:.2f}, {whole / 1e6:.2f} MB"])
        for command in (
            ours(program, result),
            dwz(program, result),
            dwarfutil(program, result),
            ours(program, result, "--only-backtraces"),
        ):
            new = dwarf_sizes(result) if succeeds(command) else None
            rows[-1].append(f"{new[0] / info:.1%}, {new[1] / whole:.1%}" if new else "Refused")
    header = ["Program", "As linked", "dsymkit-shrink", "dwz", "llvm-dwarfutil", "Only backtraces"]
    print_table(".debug_info, and all DWARF but the index", header, rows)


def install_symbolic(folder: Path) -> Path:
    if not (folder / "bin/python").exists():
        subprocess.run([sys.executable, "-m", "venv", folder], check=True)
    subprocess.run([folder / "bin/pip", "install", "--quiet", SYMBOLIC], check=True)
    return folder / "bin/python"


def symbolic_frames(python: Path, path: Path, addresses: list[int]) -> Frames:
    script = Path(__file__).with_name("shrink_in_symbolic.py")
    frames = output_of(python, script, path, given="\n".join(map(hex, addresses))).splitlines()
    require(any(frame != "[]" for frame in frames), f"symbolic finds nothing in {path}")
    return dict(zip(addresses, map(hash, frames), strict=True))


def check_program(program: Path, folder: Path, python: Path) -> list[str]:
    """The number of code addresses, and for each reader how many differ in the two results."""
    small, bare, again = folder / "small", folder / "bare", folder / "again"
    for result, flags in ((small, []), (bare, ["--only-backtraces"])):
        require(succeeds(ours(program, result, *flags)), f"{program} is refused")
        require(succeeds(["dsymkit-verify", result]), f"{program}: the verifier finds a fault")
        require(succeeds(ours(result, again, *flags)), f"{program}: a second run fails")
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


def report_checks(programs: dict[str, Path], folder: Path) -> None:
    python = install_symbolic(folder / "symbolic")
    rows = [[name, *check_program(path, folder, python)] for name, path in programs.items()]
    header = ["Program", "Addresses", "llvm-symbolizer", "llvm-gsymutil", f"symbolic ({SAMPLE:,})"]
    print_table("Addresses whose frames differ: shrunk, and with only backtraces", header, rows)


def report_speed(programs: dict[str, Path], folder: Path) -> None:
    rows = []
    result = folder / "result"
    for name, program in programs.items():
        if program.stat().st_size < LARGE:
            continue
        commands = {
            "ours": ours(program, result),
            "bare": ours(program, result, "--only-backtraces"),
            "dwz": dwz(program, result),
            "dwarfutil": dwarfutil(program, result),
        }
        rounds = take_turns({key: each for key, each in commands.items() if succeeds(each)}, 3)
        costs = medians(rounds)
        rows.append([name, f"{program.stat().st_size / 1e6:.0f} MB"])
        for key in commands:
            cost = costs.get(key)
            cell = f"{cost.seconds:.2f} s, {cost.megabytes:.0f} MB" if cost else "Refused"
            is_peer = cost and key not in ("ours", "bare")
            rows[-1].append(
                cell + (f" ({median_ratio(rounds, key, 'ours'):.1f}x)" if is_peer else "")
            )
    header = ["Program", "File", "dsymkit-shrink", "Only backtraces", "dwz", "llvm-dwarfutil"]
    print_table("Time on two threads, and peak memory", header, rows)


def report_growth(units: dict[str, tuple[Path, int]], folder: Path) -> None:
    rows = []
    for name, (unit, count) in units.items():
        commands = {
            str(n): ours(link_copies(unit, n), folder / "result") for n in (count, 10 * count)
        }
        few, many = compare(commands).values()
        cells = [f"{cost.seconds:.2f} s, {cost.megabytes:.0f} MB" for cost in (few, many)]
        growth = f"{many.seconds / few.seconds:.1f}x, {many.megabytes / few.megabytes:.1f}x"
        rows.append([f"{count:,} {name}", *cells, growth])
    print_table("Copies of one unit", ["Units", "Cost", "Ten times as many", "Growth"], rows)


def run(work: Path) -> None:
    folder = work / "shrink"
    programs = {name: program.path for name, program in build_all(work).items()}
    report_sizes(programs, folder)
    [large] = programs["GoogleTest, gcc -O0"].parent.glob("*-sample6_unittest.o")
    [small] = programs["Lua, gcc -O2"].parent.glob("*-lzio.o")
    report_speed(programs | {"200 C++ units (synthetic)": link_copies(large, 200)}, folder)
    report_growth({"large, C++": (large, 50), "small, C": (small, 2_000)}, folder)
    report_checks(programs, folder)
