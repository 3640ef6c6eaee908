"""Run time with the plugin and with clang's own splitter, for ordinary work and for throws."""

import math
import re
import resource
import statistics
import subprocess
from collections.abc import Mapping, Sequence
from pathlib import Path

from measure import Command, print_table
from plugin_builds import generate_code, link
from plugin_googletest import output_of
from plugin_valgrind import log_of, totals_in
from plugin_workloads import LUA_SCRIPT, Workload, lua, sqlite_with_profile, yaml_in_a_loop

SPLITTERS = ["stock", "clang", "plugin"]
ROUNDS = 30
STUDENTS_T = 2.045  # For a 95% interval from 30 rounds.
TURNS = 5
SIMULATED_LAYOUTS = 5


def link_layout(objects: list[Path], workload: Workload, seed: int) -> Path:
    """Where code happens to lie can outweigh a splitter, so each seed places it anew."""
    return link(objects, workload, seed, f"-Wl,--randomize-section-padding={seed + 1}")


def processor_seconds(command: Command) -> float:
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    subprocess.run(command, check=True, stdout=subprocess.DEVNULL)
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    return after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime


def change(rounds: Sequence[Mapping[str, float]], splitter: str) -> str:
    """The geometric mean of each round's ratio, and its 95% interval."""
    logs = [math.log(seconds[splitter] / seconds["stock"]) for seconds in rounds]
    margin = STUDENTS_T * statistics.stdev(logs) / math.sqrt(len(logs))
    mean, low, high = (math.expm1(statistics.mean(logs) + step) for step in (0, -margin, margin))
    return f"{mean:+.1%} ({low:+.1%} to {high:+.1%})"


def least_seconds(programs: Mapping[str, Path], arguments: Command) -> dict[str, float]:
    """Other work on the machine only adds time, so short runs take turns and the least counts."""
    turns = [
        {name: processor_seconds([program, *arguments]) for name, program in programs.items()}
        for _ in range(TURNS)
    ]
    return {name: min(turn[name] for turn in turns) for name in programs}


def time_jobs(folder: Path, workload: Workload, jobs: Mapping[str, Command]) -> list[list[str]]:
    objects = {splitter: generate_code(folder, workload, splitter) for splitter in SPLITTERS}
    rounds: dict[str, list[dict[str, float]]] = {job: [] for job in jobs}
    for seed in range(ROUNDS):
        first = seed % len(SPLITTERS)
        order = SPLITTERS[first:] + SPLITTERS[:first]
        programs = {name: link_layout(objects[name], workload, seed) for name in order}
        for job, arguments in jobs.items():
            rounds[job].append(least_seconds(programs, arguments))
    return [[job, change(rounds[job], "clang"), change(rounds[job], "plugin")] for job in jobs]


def report_hot_text(folder: Path, workload: Workload) -> None:
    rows = []
    for splitter in SPLITTERS:
        objects = generate_code(folder, workload, splitter)
        sections = output_of("llvm-size", "-A", link(objects, workload, 0))
        hot = sum(map(int, re.findall(r"^\.text(?:\.hot)? +(\d+)", sections, re.M)))
        misses = []
        for seed in range(SIMULATED_LAYOUTS):
            job = workload.job(folder, link_layout(objects, workload, seed))
            log = log_of(folder, job, "cachegrind", "--cache-sim=yes", "--I1=32768,8,64")
            misses.append(totals_in(log)["I1mr"] // 1000)
        spread = f"{statistics.mean(misses):.0f}k ({min(misses)}k to {max(misses)}k)"
        rows.append([splitter, f"{hot / 1000:.0f} KB", spread])
    header = ["Splitter", "Hot text", "Instruction-cache misses"]
    print_table(f"SQLite with a profile, in {SIMULATED_LAYOUTS} layouts", header, rows)


def run(work: Path) -> None:
    folder, sqlite = work / "locality", sqlite_with_profile(work)
    script = f"for _ = 1, 4 do {LUA_SCRIPT} end"
    rows = time_jobs(folder / "Lua", lua(work), {"Lua": ["-e", script]})
    rows += time_jobs(
        folder / "yaml-cpp-loop",
        yaml_in_a_loop(work),
        {
            "yaml-cpp, valid input": ["1500", "{a: [b, {c: [d, e]}]}"],
            "yaml-cpp, a throw for each input": ["1500", "{a: [b, {c: [d, *e]}]}"],
        },
    )
    rows += time_jobs(
        folder / "SQLite", sqlite, {"SQLite with a profile": ["--memdb", "--size", "2"]}
    )
    title = f"Processor time against no splitter: the mean of {ROUNDS} rounds, and its 95% interval"
    print_table(title, ["Work", "Clang's splitter", "The plugin"], rows)
    report_hot_text(folder / "SQLite", sqlite)
