"""dsymkit-link against dsymutil's two linkers, on the corpus."""

import shutil
import statistics
import subprocess
from collections.abc import Mapping
from functools import partial
from pathlib import Path

from bench.link import corpus, swift_app
from bench.link.chain import Event, read_trace
from bench.link.workload import LINKERS, OURS, PEERS, Workload
from bench.measure import compare, format_seconds, take_turns
from bench.report import Report
from bench.tools import LLDB, megabytes, require, section_sizes

DESCRIPTIONS = {
    "clang-headers": "Synthetic: every inline function of large Clang and LLVM headers, at `-O0`",
    "gtest-O0": "GoogleTest, GoogleMock and their tests, dead-stripped",
    "gtest-O2": "GoogleTest and its tests, with ICF",
    "gtest-lto": "GoogleTest and its tests, with full LTO",
    "gtest-unity": "GoogleTest and some tests as one unit, at `-O0`",
    "libcxx-ld64": "An archive of libc++, linked by Apple's ld64",
    "libcxx-lto": "libc++ for x86-64, with full LTO",
    "binutils": "libbfd with every target, in C at `-O0`",
    "rust": "A test harness and Rust's standard library",
    "rust-crates": "Cargo's debug build of regex, serde_json and syn",
    "go-compiler": "Go's compiler, through an external linker",
    swift_app.NAME: "Synthetic: renamed copies of generated Swift modules, and some C and C++",
}
# The large workloads, and those with one huge object.
TRACED = ["clang-headers", "gtest-O0", "gtest-O2", "gtest-lto", "libcxx-lto"]
TRACED += ["gtest-unity", "go-compiler"]
PREDICTED_CORES = 10
# lldb opens each dSYM for the first question. Only clang-headers has answers to the others.
FIRST_QUESTION = "breakpoint set -n main"
LARGE_QUESTIONS = ["image lookup -t clang::Sema", "breakpoint set -n getCanonicalType"]


def prepare_swift(work: Path) -> dict[str, Path]:
    require(shutil.which("swiftc"), "please put swiftc on PATH")
    return {swift_app.NAME: swift_app.build(work)}


def prepare(work: Path) -> dict[str, Path]:
    binaries = corpus.build(work)
    if shutil.which("swiftc"):
        binaries |= prepare_swift(work)
    else:
        print(f"{swift_app.NAME} is left out: swiftc is not on PATH.")
    return {name: binaries[name] for name in DESCRIPTIONS if name in binaries}


def against_better_peer(figures: Mapping[str, float]) -> float:
    return figures[OURS] / min(figures[peer] for peer in PEERS)


def time_lldb(load: Workload, question: str) -> str:
    """Its time on our dSYM, and the ratio to its time on classic's."""
    ours, classic = compare(
        {linker: [*LLDB, "-o", question, load.dwarf(linker)] for linker in (OURS, "classic")}
    ).values()
    return f"{format_seconds(ours.seconds)}, {ours.seconds / classic.seconds:.2f}"


def measure_linkers(binaries: dict[str, Path], scratch: Path, report: Report) -> None:
    inputs, rows, speeds = [], [], {}
    for name, binary in binaries.items():
        load = Workload(binary, scratch)
        objects = load.input_sizes()
        inputs.append(
            [name, DESCRIPTIONS[name], str(len(objects)), megabytes(sum(objects.values()))]
        )

        costs = compare({linker: load.command(linker) for linker in LINKERS})
        seconds = report.chart[name] = {linker: cost.seconds for linker, cost in costs.items()}
        memory = {linker: cost.megabytes for linker, cost in costs.items()}
        info = {linker: section_sizes(load.dwarf(linker))["__debug_info"] for linker in LINKERS}
        ours, classic = (load.dwarf(linker).stat().st_size for linker in (OURS, "classic"))
        speeds[name] = 1 / against_better_peer(seconds)
        rows.append(
            [
                name,
                *map(format_seconds, seconds.values()),
                f"{speeds[name]:.1f}x",
                f"{memory[OURS]:.0f} MB, {against_better_peer(memory):.2f}",
                f"{megabytes(info[OURS])}, {against_better_peer(info):.2f}",
                f"{megabytes(ours)}, {ours / classic:.2f}",
                time_lldb(load, FIRST_QUESTION),
            ]
        )
    report.table("workloads", "Workloads", ["Workload", "Is", "Objects", "DWARF"], inputs)
    header = ["Workload", "Ours", "Classic", "Parallel", "Speed", "Memory", "`__debug_info`"]
    title = "Wall time. Ratios are to the better peer, but the last two are to classic"
    report.table("linkers", title, [*header, "Mach-O file", "lldb"], rows)
    report.extremes("speed", speeds)
    report.figures["question"] = f"`{FIRST_QUESTION}`"


def one_thread_trace(load: Workload) -> Event:
    trace = load.outputs / "trace.json"
    subprocess.run(load.command(OURS, "-j1", f"--time-trace={trace}"), check=True)
    return read_trace(trace)


def measure_chains(loads: list[Workload], report: Report) -> None:
    rows = []
    for load in loads:
        [traces] = take_turns({OURS: partial(one_thread_trace, load)}).values()
        chain = statistics.median(trace.chain_share() for trace in traces)
        gain = statistics.median(
            trace.duration / trace.time_on(PREDICTED_CORES) for trace in traces
        )
        rows.append([load.name, f"{chain:.1%}", f"{gain:.1f}x"])
    header = ["Workload", "Longest chain", f"Predicted gain of {PREDICTED_CORES} cores"]
    report.table("chains", "More cores", header, rows)


def measure(binaries: dict[str, Path], scratch: Path, report: Report) -> None:
    loads = [Workload(binary, scratch) for binary in binaries.values()]
    measure_chains([load for load in loads if load.name in TRACED], report)
    measure_linkers(binaries, scratch, report)
    largest = Workload(binaries["clang-headers"], scratch)
    rows = [[f"`{question}`", time_lldb(largest, question)] for question in LARGE_QUESTIONS]
    report.table(
        "lldb", "lldb's time, and its ratio to classic's", ["On clang-headers", "lldb"], rows
    )
