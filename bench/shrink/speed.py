"""dsymkit-shrink's sizes, time and memory beside dwz's, and their growth."""

from dataclasses import dataclass
from pathlib import Path

from bench import programs
from bench.growth import measure_growth, report_growth, sizes_from
from bench.measure import compare, run_once
from bench.report import Report
from bench.tools import Command, dwarf_bytes, section_sizes, succeeds


@dataclass(frozen=True)
class Inputs:
    programs: dict[str, Path]
    copies: dict[str, dict[int, Path]]  # by kind of unit and count


def prepare(work: Path) -> Inputs:
    built = programs.build_for_timing(work)
    units = {
        "large C++ units": (built["GoogleTest, gcc -O0"], "sample6_unittest", 50),
        "small C units": (built["Lua, gcc -O2"], "lzio", 2_000),
    }
    copies = {
        name: {n: programs.link_copies(work, program, stem, n) for n in sizes_from(count)}
        for name, (program, stem, count) in units.items()
    }
    paths = {name: program.path for name, program in built.items()}
    count, many_units = max(copies["small C units"].items())
    return Inputs(paths | {f"{count:,} small units": many_units}, copies)


def shrink(source: Path, target: Path, *flags: str) -> Command:
    return ["dsymkit-shrink", "--quiet", *flags, source, "-o", target]


def sizes_of(path: Path) -> tuple[int, int]:
    """Of .debug_info, and of all the DWARF but the index."""
    sections = section_sizes(path)
    return sections[".debug_info"], dwarf_bytes(sections)


def beside_dwz(program: Path, scratch: Path) -> tuple[list[str], float | None]:
    """The cells of a row, and our speed over dwz's, unless dwz refuses the program."""
    info, whole = sizes_of(program)

    def shares(result: str) -> str:
        new_info, new_whole = sizes_of(scratch / result)
        return f"{new_info / info:.1%}, {new_whole / whole:.1%}"

    run_once(shrink(program, scratch / "bare", "--only-backtraces"))
    commands = {"ours": shrink(program, scratch / "ours")}
    dwz: Command = ["dwz", program, "-o", scratch / "dwz"]
    if succeeds(dwz):
        commands["dwz"] = dwz
    costs = compare(commands)
    ours, peer = costs["ours"], costs.get("dwz")
    cells = [f"{info / 1e6:.2f}, {whole / 1e6:.2f} MB", shares("ours")]
    cells += [shares("dwz") if peer else "Refused", shares("bare"), str(ours), str(peer or "")]
    return cells, peer.seconds / ours.seconds if peer else None


def measure(inputs: Inputs, scratch: Path, report: Report) -> None:
    results = {name: beside_dwz(path, scratch) for name, path in inputs.programs.items()}
    header = ["Program", "As linked", "Shrunk", "By dwz", "Only backtraces", "Our cost", "dwz's"]
    title = ".debug_info, and all DWARF but the index. Wall time and peak memory"
    report.table("programs", title, header, [[name, *row] for name, (row, _) in results.items()])
    report.extremes("speed", {name: speed for name, (_, speed) in results.items() if speed})

    dimensions = {
        name: measure_growth({n: shrink(file, scratch / f"{n}") for n, file in files.items()})
        for name, files in inputs.copies.items()
    }
    report_growth(report, dimensions)
