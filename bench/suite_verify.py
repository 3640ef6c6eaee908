"""dsymkit-verify: its speed beside llvm-dwarfdump, its growth, and its false alarms."""

import json
import subprocess
from dataclasses import replace
from pathlib import Path

import corpus
from measure import Command, compare, print_table
from synthetic_index import Shape, write_object

LINKERS = {
    "classic": ["dsymutil", "--linker", "classic"],
    "parallel": ["dsymutil", "--linker", "parallel"],
    "dsymkit-link": ["dsymkit-link"],
}
# The dimension, the field of Shape that grows tenfold, and the shape to start from.
GROWTH = [
    ("entries in one unit", "chains", Shape(units=1, chains=50_000, depth=4)),
    ("units", "units", Shape(units=5_000, chains=2, depth=4)),
    ("depth of a parent chain", "depth", Shape(units=1, chains=1, depth=200_000)),
]


def ours(path: Path) -> Command:
    return ["dsymkit-verify", "--threads=2", path]


def peer(path: Path) -> Command:
    return ["llvm-dwarfdump", "--verify", "--debug-names", "--verify-num-threads=2", path]


def link(binary: Path, linker: str, folder: Path) -> Path:
    bundle = folder / f"{binary.name}.{linker}.dSYM"
    subprocess.run([*LINKERS[linker], binary, "-o", bundle], check=True, capture_output=True)
    return bundle


def count_alarms(bundle: Path) -> str:
    command: Command = ["dsymkit-verify", "--require-index", "--format=json", bundle]
    report = json.loads(subprocess.run(command, stdout=subprocess.PIPE, check=False).stdout)
    alarms = report["errors"] + report["warnings"] + report["unreadable"]
    return f"{alarms} in {report['inputs'][0]['checked']['entries']:,} entries"


def report_alarms(bundles: dict[str, dict[str, Path]]) -> None:
    rows = [[name, *map(count_alarms, linked.values())] for name, linked in bundles.items()]
    print_table("Errors and warnings on the corpus", ["Workload", *LINKERS], rows)


def report_speed(bundles: dict[str, Path]) -> None:
    rows = []
    for name, bundle in bundles.items():
        costs = compare({"ours": ours(bundle), "peer": peer(bundle)}, runs=5, exit_codes=(0, 1))
        cells = [f"{cost.seconds:.2f} s, {cost.megabytes:.0f} MB" for cost in costs.values()]
        speed = costs["peer"].seconds / costs["ours"].seconds
        memory = costs["ours"].megabytes / costs["peer"].megabytes
        rows.append([name, *cells, f"{speed:.2f}x", f"{memory:.2f}x"])
    header = ["Workload", "dsymkit-verify", "llvm-dwarfdump", "Speed", "Memory"]
    print_table("Verifying classic dsymutil's .debug_names on two threads", header, rows)


def report_growth(folder: Path) -> None:
    rows = []
    for dimension, field, shape in GROWTH:
        start = getattr(shape, field)
        files = {size: folder / f"{field}-{size}.o" for size in (start, 10 * start)}
        for size, path in files.items():
            if not path.exists():
                write_object(replace(shape, **{field: size}), path)
        small, large = compare({p.name: ours(p) for p in files.values()}, runs=7).values()
        entries = f"{shape.units * shape.chains * shape.depth:,}"
        times = [f"{cost.seconds:.3f} s" for cost in (small, large)]
        rows.append([dimension, entries, *times, f"{large.seconds / small.seconds:.1f}x"])
    header = ["Ten times the", "Entries before", "Before", "After", "Growth"]
    print_table("Growth of dsymkit-verify's time", header, rows)


def run(work: Path) -> None:
    folder = work / "verify"
    folder.mkdir(exist_ok=True)
    bundles = {
        name: {linker: link(binary, linker, folder) for linker in LINKERS}
        for name, binary in corpus.build(work, list(corpus.WORKLOADS)).items()
    }
    report_alarms(bundles)
    # The other workloads are DWARF 4, and so have Apple tables, or are too small to time.
    report_speed(
        {name: bundles[name]["classic"] for name in ("clang-headers", "gtest-O0", "gtest-O2")}
    )
    report_growth(folder)
