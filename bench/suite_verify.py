"""dsymkit-verify: its speed beside llvm-dwarfdump, its growth, and its false alarms."""

import json
import subprocess
from dataclasses import replace
from pathlib import Path

import corpus
import synthetic_bundle
import synthetic_contents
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
Contents = synthetic_contents.Shape
# The fields that grow tenfold together, and the shape to start from.
CONTENTS_GROWTH = [
    (["units"], Contents(units=10_000)),
    (["abbreviations"], Contents(abbreviations=200_000)),
    (["ranges"], Contents(ranges=200_000)),
    (["call_sites"], Contents(call_sites=500_000)),
    (["findings"], Contents(findings=30_000)),
    (["units", "abbreviations"], Contents(units=10_000, abbreviations=10_000)),
    (["ranges", "call_sites"], Contents(ranges=100_000, call_sites=100_000)),
    (["ranges", "blocks"], Contents(ranges=100_000, blocks=100_000)),
    (["ranges", "findings"], Contents(ranges=30_000, findings=30_000)),
]


def ours(path: Path, *flags: str) -> Command:
    return ["dsymkit-verify", "--threads=2", *flags, path]


def peer(path: Path, *flags: str) -> Command:
    return ["llvm-dwarfdump", "--verify", "--verify-num-threads=2", *flags, path]


def link(binary: Path, linker: str, folder: Path) -> Path:
    bundle = folder / f"{binary.name}.{linker}.dSYM"
    subprocess.run([*LINKERS[linker], binary, "-o", bundle], check=True, capture_output=True)
    return bundle


def count_alarms(bundle: Path) -> str:
    command: Command = ["dsymkit-verify", "--require-index", "--format=json", bundle]
    report = json.loads(subprocess.run(command, stdout=subprocess.PIPE, check=False).stdout)
    alarms = report["errors"] + report["warnings"] + report["unreadable"]
    return f"{alarms} in {report['inputs'][0]['checked']['dies']:,} DIEs"


def report_alarms(bundles: dict[str, dict[str, Path]]) -> None:
    rows = [[name, *map(count_alarms, linked.values())] for name, linked in bundles.items()]
    print_table("Errors and warnings on the corpus", ["Workload", *LINKERS], rows)


def report_speed(bundles: dict[str, Path], is_index_only: bool) -> None:
    our_flags, peer_flags = (["--index-only"], ["--debug-names"]) if is_index_only else ([], [])
    rows = []
    for name, bundle in bundles.items():
        commands = {"ours": ours(bundle, *our_flags), "peer": peer(bundle, *peer_flags)}
        costs = compare(commands, runs=3, exit_codes=(0, 1))
        cells = [f"{cost.seconds:.2f} s, {cost.megabytes:.0f} MB" for cost in costs.values()]
        speed = costs["peer"].seconds / costs["ours"].seconds
        memory = costs["ours"].megabytes / costs["peer"].megabytes
        rows.append([name, *cells, f"{speed:.2f}x", f"{memory:.2f}x"])
    header = ["Workload", "dsymkit-verify", "llvm-dwarfdump", "Speed", "Memory"]
    subject = "index" if is_index_only else "whole dSYM"
    print_table(f"Verifying classic dsymutil's {subject} on two threads", header, rows)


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


def report_contents_growth(folder: Path) -> None:
    rows = []
    for fields, shape in CONTENTS_GROWTH:
        commands = {}
        for factor in (1, 10):
            path = folder / f"{'-'.join(fields)}-{factor}"
            if not path.exists():
                grown = {field: factor * getattr(shape, field) for field in fields}
                synthetic_contents.write_program(replace(shape, **grown), path)
            commands[path.name] = ours(path, "--max-errors=0", "--format=sarif", "-o/dev/null")
        status = 1 if shape.findings else 0
        small, large = compare(commands, runs=3, exit_codes=(status,)).values()
        times = [f"{cost.seconds:.3f} s" for cost in (small, large)]
        dimension = " and ".join(fields).replace("_", " ")
        start = f"{getattr(shape, fields[0]):,}"
        rows.append([dimension, start, *times, f"{large.seconds / small.seconds:.1f}x"])
    header = ["Ten times the", "From", "Before", "After", "Growth"]
    print_table("Growth of the checks of contents", header, rows)


def report_bundle_growth(folder: Path) -> None:
    archives = {count: folder / f"{count}.xcarchive" for count in (1_000, 10_000)}
    for count, path in archives.items():
        if not path.exists():
            synthetic_bundle.write_archive(count, path)
    rows = []
    for flags in ([], ["--crash-reports", "--forbid-path=/nowhere/"]):
        small, large = compare({p.name: ours(p, *flags) for p in archives.values()}).values()
        times = [f"{cost.seconds:.3f} s" for cost in (small, large)]
        rows.append([" ".join(flags) or "None", *times, f"{large.seconds / small.seconds:.1f}x"])
    header = ["Flags", "1,000 binaries", "10,000 binaries", "Growth"]
    print_table("Growth with the binaries in one bundle", header, rows)


def run(work: Path) -> None:
    folder = work / "verify"
    folder.mkdir(exist_ok=True)
    bundles = {
        name: {linker: link(binary, linker, folder) for linker in LINKERS}
        for name, binary in corpus.build(work, list(corpus.WORKLOADS)).items()
    }
    report_alarms(bundles)
    # The other workloads are DWARF 4, and so have Apple tables, or are too small to time.
    timed = {name: bundles[name]["classic"] for name in ("clang-headers", "gtest-O0", "gtest-O2")}
    for is_index_only in (False, True):
        report_speed(timed, is_index_only)
    report_growth(folder)
    report_contents_growth(folder)
    report_bundle_growth(folder)
