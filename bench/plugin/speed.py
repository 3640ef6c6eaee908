"""Run time with the plugin and with clang's own splitter, for ordinary work and for throws."""

import math
import statistics
from collections.abc import Mapping, Sequence
from pathlib import Path

from bench.measure import run_once
from bench.plugin.splitters import Builds, generate_code
from bench.plugin.valgrind import log_of, totals_in
from bench.plugin.workloads import LUA_SCRIPT, lua, sqlite_with_profile, yaml_in_a_loop
from bench.report import Report
from bench.tools import Command, section_sizes

SPLITTERS = ["stock", "clang", "plugin"]
LAYOUTS = 30
STUDENTS_T = 2.045  # For a 95% interval from 30 layouts.
TURNS = 3
SIMULATED_LAYOUTS = 5
HEADER = ["Work", "Clang's splitter (95% interval)", "The plugin (95% interval)"]
TITLE = "Processor time against no splitter"


def link_layout(builds: Builds, splitter: str, seed: int, scratch: Path) -> Path:
    """Where code happens to lie can outweigh a splitter, so each seed places it anew."""
    return builds.link(splitter, seed, scratch, f"-Wl,--randomize-section-padding={seed + 1}")


def change(layouts: Sequence[Mapping[str, float]], splitter: str) -> str:
    """The geometric mean of each layout's ratio, and its 95% interval."""
    logs = [math.log(seconds[splitter] / seconds["stock"]) for seconds in layouts]
    margin = STUDENTS_T * statistics.stdev(logs) / math.sqrt(len(logs))
    mean, low, high = (math.expm1(statistics.mean(logs) + step) for step in (0, -margin, margin))
    return f"{mean:+.1%} ({low:+.1%} to {high:+.1%})"


def least_seconds(programs: Mapping[str, Path], arguments: Command) -> dict[str, float]:
    """Other work on the machine only adds time, so short runs take turns and the least counts."""
    turns = [
        {name: run_once([path, *arguments]).processor_seconds for name, path in programs.items()}
        for _ in range(TURNS)
    ]
    return {name: min(turn[name] for turn in turns) for name in programs}


def time_jobs(builds: Builds, jobs: Mapping[str, Command], scratch: Path) -> list[list[str]]:
    layouts: dict[str, list[dict[str, float]]] = {job: [] for job in jobs}
    for seed in range(LAYOUTS):
        first = seed % len(SPLITTERS)
        order = SPLITTERS[first:] + SPLITTERS[:first]
        programs = {name: link_layout(builds, name, seed, scratch) for name in order}
        for job, arguments in jobs.items():
            layouts[job].append(least_seconds(programs, arguments))
    return [[job, change(layouts[job], "clang"), change(layouts[job], "plugin")] for job in jobs]


def prepare(work: Path) -> tuple[Builds, Builds]:
    return (
        generate_code(work, "Lua", lua(work), SPLITTERS),
        generate_code(work, "yaml-cpp-loop", yaml_in_a_loop(work), SPLITTERS),
    )


def measure(inputs: tuple[Builds, Builds], scratch: Path, report: Report) -> None:
    interpreter, parser = inputs
    rows = time_jobs(interpreter, {"Lua": ["-e", f"for _ = 1, 4 do {LUA_SCRIPT} end"]}, scratch)
    documents = {
        "yaml-cpp, valid input": ["1500", "{a: [b, {c: [d, e]}]}"],
        "yaml-cpp, a throw for each input": ["1500", "{a: [b, {c: [d, *e]}]}"],
    }
    report.table("time", TITLE, HEADER, rows + time_jobs(parser, documents, scratch))
    report.figures |= {"layouts": str(LAYOUTS), "turns": str(TURNS)}


def prepare_profile(work: Path) -> Builds:
    return generate_code(work, "SQLite", sqlite_with_profile(work), SPLITTERS)


def measure_profile(sqlite: Builds, scratch: Path, report: Report) -> None:
    job = {"SQLite with a profile": ["--memdb", "--size", "2"]}
    report.table("time", TITLE, HEADER, time_jobs(sqlite, job, scratch))
    rows = []
    for splitter in SPLITTERS:
        sections = section_sizes(sqlite.link(splitter, 0, scratch))
        misses = []
        for seed in range(SIMULATED_LAYOUTS):
            command = sqlite.workload.job(scratch, link_layout(sqlite, splitter, seed, scratch))
            log = log_of(scratch, command, "cachegrind", "--cache-sim=yes", "--I1=32768,8,64")
            misses.append(totals_in(log)["I1mr"] // 1000)
        spread = f"{statistics.mean(misses):.0f}k ({min(misses)}k to {max(misses)}k)"
        hot = sections[".text"] + sections[".text.hot"]
        rows.append([splitter, f"{hot / 1000:.0f} KB", spread])
    header = ["Splitter", "Hot text", "Instruction-cache misses"]
    report.table("misses", f"SQLite with a profile, in {SIMULATED_LAYOUTS} layouts", header, rows)
