"""What the plugin moves in GoogleTest's library, and what it costs in size and compile time."""

import re
import subprocess
from collections import Counter
from pathlib import Path

from bench.build import Build
from bench.packages import GOOGLETEST
from bench.plugin.scaling import milliseconds_in
from bench.plugin.splitters import copy_plugin
from bench.report import Report
from bench.tools import Command, output_of, section_sizes

LIBRARY = GOOGLETEST / "googletest/src/gtest-all.cc"
COMPILE = ["clang++", "-std=c++17", "-O2", "-w"] + [
    f"-I{GOOGLETEST / part / folder}"
    for part in ("googletest", "googlemock")
    for folder in ("", "include")
]
CLANG_SPLITTER = ["-fsplit-machine-functions", "-mllvm", "-mfs-split-ehcode"]
Inputs = tuple[dict[str, Path], Path]  # the library by splitter, and the plugin


def splitter_flags(plugin: Path) -> dict[str, list[str]]:
    return {"stock": [], "clang": CLANG_SPLITTER, "plugin": [f"-fpass-plugin={plugin}"]}


def compile_library(flags: list[str], output: Path) -> Command:
    return [*COMPILE, *flags, "-c", LIBRARY, "-o", output]


def prepare(work: Path) -> Inputs:
    plugin = copy_plugin(work)
    objects = {}
    with Build(work / "plugin/gtest-all") as build:
        for name, flags in splitter_flags(plugin).items():
            output, depends = build.root / f"{name}.o", [plugin] * (name == "plugin")
            objects[name] = build.step(output, [LIBRARY, *depends], compile_library(flags, output))
    return objects, plugin


def sizes_of(path: Path) -> Counter[str]:
    """Bytes of code by kind of part, and bytes of unwind tables."""
    sizes: Counter[str] = Counter()
    for name, size in section_sizes(path).items():
        sizes["." + name.removeprefix(".").partition(".")[0]] += size
    symbols = output_of("llvm-nm", "--print-size", "--radix=d", path)
    for size, kind in re.findall(r"^\d+ (\d+) [tW] \S+\.(cold|eh)$", symbols, re.M):
        sizes[kind] += int(size)
    return sizes


def measure(inputs: Inputs, scratch: Path, report: Report) -> None:
    objects, plugin = inputs
    stock = sizes_of(objects["stock"])
    rows = []
    for splitter, label in (("clang", "Clang's"), ("plugin", "The plugin")):
        sizes = sizes_of(objects[splitter])
        moved = [f"{sizes[part] / sizes['.text']:.1%}" for part in ("cold", "eh")]
        growing = (".text", ".eh_frame", ".gcc_except_table")
        rows.append([label, *moved, *(f"{sizes[key] / stock[key] - 1:+.1%}" for key in growing)])
    header = ["Splitter", "In `.cold`", "In `.eh`", "Text", "`.eh_frame`", "Exception tables"]
    report.table("sizes", "gtest-all.cc at -O2, against no splitter", header, rows)

    # The plugin's time is less than the noise in the difference of two compiles.
    trace = scratch / "trace.json"
    flags = [*splitter_flags(plugin)["plugin"], f"-ftime-trace={trace}"]
    subprocess.run(compile_library(flags, scratch / "library.o"), check=True)
    share = milliseconds_in(trace, "Dsymkit") / milliseconds_in(trace, "ExecuteCompiler")
    report.figures["compile_share"] = f"{share:.1%}"
    print(f"\nThe plugin's passes take {share:.1%} of the compile")
