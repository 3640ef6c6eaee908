"""How the plugin's own time grows with each dimension of its input."""

import json
import statistics
import subprocess
from collections.abc import Callable
from functools import partial
from pathlib import Path

from measure import Command, print_table
from plugin_valgrind import instructions_inside

MACOS = "--target=arm64-apple-macos15"
PRELUDE = "int work(int); struct Guard { ~Guard(); };\n"
COLD_BRANCH = "if (work(x)) [[unlikely]] { work(work(work(work(work(work(x + %d)))))); }\n"

# Writes an input of the given size into a folder, and returns the command that traces its build.
Generator = Callable[[Path, Path, int], Command]


def functions(first: int, count: int) -> str:
    return PRELUDE + "".join(
        f"int f{n}(int x) {{ Guard guard; {COLD_BRANCH % n} return work(x); }}\n"
        for n in range(first, first + count)
    )


def clang(plugin: Path) -> list[str]:
    return ["clang++", "-std=c++20", "-O2", "-g", "-fPIC", f"-fpass-plugin={plugin}", "-c"]


def compile_text(folder: Path, plugin: Path, text: str, *flags: str) -> Command:
    (folder / "input.cpp").write_text(text)
    return [*clang(plugin), *flags, "-ftime-trace=trace.json", "input.cpp"]


def many_functions(folder: Path, plugin: Path, size: int, flags: tuple[str, ...] = ()) -> Command:
    return compile_text(folder, plugin, functions(0, size), *flags)


def many_branches(folder: Path, plugin: Path, size: int, flags: tuple[str, ...] = ()) -> Command:
    body = "".join(COLD_BRANCH % n for n in range(size))
    return compile_text(folder, plugin, f"{PRELUDE}void f(int x) {{ {body} }}", *flags)


def many_clusters(folder: Path, plugin: Path, size: int) -> Command:
    entries = "".join(f"f other{n}\nc 0 2\nc 1\n" for n in range(size))
    (folder / "clusters").write_text("v1\n" + entries)
    return compile_text(folder, plugin, functions(0, 10), "-mllvm", "-dsymkit-clusters=clusters")


def many_modules(folder: Path, plugin: Path, size: int, lto: str) -> Command:
    for module in range(size):
        (folder / f"{module}.cpp").write_text(functions(5 * module, 5))
        # Each has its own options, so that no two records are equal.
        options = ["-mllvm", f"-dsymkit-cold-count={module}", f"-flto={lto}"]
        subprocess.run([*clang(plugin), *options, f"{module}.cpp"], cwd=folder, check=True)
    flags = ["-shared", "--threads=1", "--time-trace=trace.json", "-mllvm", f"-load={plugin}"]
    return ["ld.lld", *flags, *(f"{module}.o" for module in range(size))]


def many_profile_names(folder: Path, plugin: Path, size: int, form: tuple[str, ...]) -> Command:
    (folder / "samples").write_text(
        "".join(
            f"_Z6caller{n}v:20:1\n 1: 10 _Z6target{n}v:10\n 2: _Z7inlinee{n}v:10\n  1: 10\n"
            for n in range(size // 3)
        )
    )
    convert = ["llvm-profdata", "merge", "--sample", *form, "samples", "-o", "profile"]
    subprocess.run(convert, cwd=folder, check=True)
    return compile_text(folder, plugin, functions(0, 10), "-fprofile-sample-use=profile")


Dimension = tuple[str, int, Generator]

# A function this large outgrows the processor's cache, so these are also counted in instructions.
ONE_FUNCTION: list[Dimension] = [
    ("Branches in a function, ELF", 100, many_branches),
    ("Branches in a function, Mach-O", 100, partial(many_branches, flags=(MACOS,))),
]
DIMENSIONS: list[Dimension] = [
    ("Functions, ELF", 200, many_functions),
    ("Functions, Mach-O", 200, partial(many_functions, flags=(MACOS,))),
    ("Modules, full LTO", 30, partial(many_modules, lto="full")),
    ("Modules, ThinLTO", 30, partial(many_modules, lto="thin")),
    ("Profile names, text", 30_000, partial(many_profile_names, form=("--text",))),
    ("Profile names, binary", 30_000, partial(many_profile_names, form=("--extbinary",))),
    ("Profile names, MD5", 30_000, partial(many_profile_names, form=("--extbinary", "--use-md5"))),
    ("Functions in the cluster file", 10_000, many_clusters),
    *ONE_FUNCTION,
]


def own_milliseconds(folder: Path, command: Command) -> float:
    subprocess.run(command, cwd=folder, check=True)
    events = json.loads((folder / "trace.json").read_text())["traceEvents"]
    (microseconds,) = (event["dur"] for event in events if event["name"] == "Total Dsymkit")
    return float(microseconds) / 1000


def own_million_instructions(folder: Path, command: Command) -> float:
    passes = ("dsymkit::plugin::*::runOn*", "dsymkit::plugin::requestNameIndex*")
    return instructions_inside(folder, command, *passes) / 1e6


def measure_growth(
    work: Path,
    plugin: Path,
    dimension: Dimension,
    cost: Callable[[Path, Command], float],
    runs: int,
) -> list[str]:
    name, size, generate = dimension
    commands = {}
    for each in (size, 10 * size):
        folder = work / f"scaling-{each}"
        folder.mkdir(exist_ok=True)
        commands[folder] = generate(folder, plugin, each)
    rounds = [[cost(*job) for job in commands.items()] for _ in range(runs)]
    small, large = map(statistics.median, zip(*rounds, strict=True))
    # The machine's speed drifts, so each run is compared with its neighbour in time.
    ratio = statistics.median(after / before for before, after in rounds)
    return [name, str(size), f"{small:.1f}", f"{large:.1f}", f"{ratio:.1f}"]


def report_scaling(work: Path, plugin: Path) -> None:
    header = ["Input", "N", "At N", "At 10 N", "Ratio"]
    rows = [measure_growth(work, plugin, each, own_milliseconds, 15) for each in DIMENSIONS]
    print_table("The plugin's own milliseconds, median of 15", header, rows)
    rows = [
        measure_growth(work, plugin, each, own_million_instructions, 1) for each in ONE_FUNCTION
    ]
    print_table("The plugin's own instructions, in millions", header, rows)
