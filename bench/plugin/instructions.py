"""The plugin's cost in instructions, which vary neither with the machine's load nor its cache."""

from pathlib import Path

from bench.plugin import cost, scaling
from bench.plugin.splitters import copy_plugin
from bench.plugin.valgrind import instructions_inside, instructions_of
from bench.report import Report

PASSES = ("dsymkit::plugin::*::runOn*", "dsymkit::plugin::requestNameIndex*")
Inputs = tuple[scaling.Inputs, Path]  # The path is the plugin's.


def prepare(work: Path) -> Inputs:
    return scaling.generate(work, scaling.ONE_FUNCTION), copy_plugin(work)


def measure(inputs: Inputs, scratch: Path, report: Report) -> None:
    dimensions, plugin = inputs
    counts = {
        name: instructions_of(scratch, cost.compile_library(flags, scratch / "library.o"))
        for name, flags in cost.splitter_flags(plugin).items()
    }
    rows = [[name, f"{count / counts['stock'] - 1:+.1%}"] for name, count in counts.items()]
    report.table("compile", "Compiling gtest-all.cc", ["Splitter", "Instructions"], rows)

    rows = []
    for name, jobs in dimensions.items():
        small, large = (instructions_inside(j.folder, j.command, *PASSES) for j in jobs.values())
        rows.append([name, f"{min(jobs):,}", f"{large / small:.1f}x"])
    header = ["Dimension", "From", "The plugin's instructions"]
    report.table("growth", "Ten times the input", header, rows)
