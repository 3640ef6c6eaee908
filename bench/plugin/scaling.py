"""How the plugin's own time grows with each dimension of its input."""

import json
import statistics
import subprocess
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from bench.build import Build, write
from bench.growth import report_extremes, sizes_from
from bench.measure import take_turns
from bench.plugin.splitters import copy_plugin
from bench.report import Report
from bench.tools import Command

MACOS = "--target=arm64-apple-macos15"
PRELUDE = "int work(int); struct Guard { ~Guard(); };\n"
COLD_BRANCH = "if (work(x)) [[unlikely]] { work(work(work(work(work(work(x + %d)))))); }\n"

# Makes an input of the given size, and returns the command that traces the plugin on it.
Generator = Callable[[Build, Path, int], Command]


def functions(first: int, count: int) -> str:
    return PRELUDE + "".join(
        f"int f{n}(int x) {{ Guard guard; {COLD_BRANCH % n} return work(x); }}\n"
        for n in range(first, first + count)
    )


def clang(plugin: Path) -> list[str]:
    return ["clang++", "-std=c++20", "-O2", "-g", "-fPIC", f"-fpass-plugin={plugin}", "-c"]


def compile_text(build: Build, plugin: Path, text: str, *flags: str) -> Command:
    write(build.root / "input.cpp", text)
    return [*clang(plugin), *flags, "-ftime-trace=trace.json", "input.cpp"]


def many_functions(build: Build, plugin: Path, size: int, flags: tuple[str, ...] = ()) -> Command:
    return compile_text(build, plugin, functions(0, size), *flags)


def many_branches(build: Build, plugin: Path, size: int, flags: tuple[str, ...] = ()) -> Command:
    body = "".join(COLD_BRANCH % n for n in range(size))
    return compile_text(build, plugin, f"{PRELUDE}void f(int x) {{ {body} }}", *flags)


def many_clusters(build: Build, plugin: Path, size: int) -> Command:
    entries = "".join(f"f other{n}\nc 0 2\nc 1\n" for n in range(size))
    write(build.root / "clusters", "v1\n" + entries)
    return compile_text(build, plugin, functions(0, 10), "-mllvm", "-dsymkit-clusters=clusters")


def many_modules(build: Build, plugin: Path, size: int, lto: str) -> Command:
    for module in range(size):
        source = write(build.root / f"{module}.cpp", functions(5 * module, 5))
        # Each has its own options, so that no two records are equal.
        options = ["-mllvm", f"-dsymkit-cold-count={module}", f"-flto={lto}"]
        build.step(f"{module}.o", [source, plugin], [*clang(plugin), *options, source.name])
    flags = ["-shared", "--threads=1", "--time-trace=trace.json", "-mllvm", f"-load={plugin}"]
    return ["ld.lld", *flags, *(f"{module}.o" for module in range(size))]


def many_profile_names(build: Build, plugin: Path, size: int, form: tuple[str, ...]) -> Command:
    samples = write(
        build.root / "samples",
        "".join(
            f"_Z6caller{n}v:20:1\n 1: 10 _Z6target{n}v:10\n 2: _Z7inlinee{n}v:10\n  1: 10\n"
            for n in range(size // 3)
        ),
    )
    build.make("profile", ["llvm-profdata", "merge", "--sample", *form], [samples])
    return compile_text(build, plugin, functions(0, 10), "-fprofile-sample-use=profile")


Dimension = tuple[str, int, Generator]

# A large function can outgrow the processor's cache, so instructions.py counts these too.
ONE_FUNCTION: list[Dimension] = [
    ("branches in a function, ELF", 100, many_branches),
    ("branches in a function, Mach-O", 100, partial(many_branches, flags=(MACOS,))),
]
DIMENSIONS: list[Dimension] = [
    ("functions, ELF", 100, many_functions),
    ("functions, Mach-O", 100, partial(many_functions, flags=(MACOS,))),
    ("modules, full LTO", 30, partial(many_modules, lto="full")),
    ("modules, ThinLTO", 30, partial(many_modules, lto="thin")),
    ("profile names, text", 30_000, partial(many_profile_names, form=("--text",))),
    ("profile names, binary", 30_000, partial(many_profile_names, form=("--extbinary",))),
    ("profile names, MD5", 30_000, partial(many_profile_names, form=("--extbinary", "--use-md5"))),
    ("functions in the cluster file", 10_000, many_clusters),
    *ONE_FUNCTION,
]


@dataclass(frozen=True)
class Job:
    folder: Path
    command: Command


Inputs = dict[str, dict[int, Job]]  # by dimension and size


def generate(work: Path, dimensions: list[Dimension]) -> Inputs:
    plugin = copy_plugin(work)
    inputs: Inputs = {}
    for name, start, make in dimensions:
        inputs[name] = {}
        for size in sizes_from(start):
            folder = "-".join([*name.replace(",", "").split(), str(size)])
            with Build(work / "plugin/scaling" / folder) as build:
                inputs[name][size] = Job(build.root, make(build, plugin, size))
    return inputs


def prepare(work: Path) -> Inputs:
    return generate(work, DIMENSIONS)


def milliseconds_in(trace: Path, name: str) -> float:
    events = json.loads(trace.read_text())["traceEvents"]
    (microseconds,) = (event["dur"] for event in events if event["name"] == f"Total {name}")
    return float(microseconds) / 1000


def own_milliseconds(job: Job) -> float:
    subprocess.run(job.command, cwd=job.folder, check=True)
    return milliseconds_in(job.folder / "trace.json", "Dsymkit")


def measure(inputs: Inputs, _: Path, report: Report) -> None:
    rows, ratios = [], {}
    for name, jobs in inputs.items():
        times = take_turns({size: partial(own_milliseconds, job) for size, job in jobs.items()})
        small, large = map(statistics.median, times.values())
        ratios[name] = large / small
        rows.append(
            [name, f"{min(jobs):,}", f"{small:.1f}", f"{large:.1f}", f"{ratios[name]:.1f}x"]
        )
    header = ["Dimension", "From", "The smaller", "The larger", "Growth"]
    report.table("growth", "The plugin's own milliseconds", header, rows)
    report_extremes(report, ratios)
