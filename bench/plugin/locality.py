"""What the plugin does to the instruction cache and TLB of three real programs."""

import os
import statistics
import subprocess
import tempfile
from pathlib import Path

from bench.plugin.splitters import Builds, generate_code
from bench.plugin.valgrind import PAGE_BYTES, PLAIN_ADDRESSES, code_pages_in, totals_in
from bench.plugin.workloads import WORKLOADS, Workload
from bench.report import Report

SPLITTERS = ["stock", "plugin"]
LINK_ORDERS = 5
# Cachegrind's instruction cache, as a level-1 cache and as a TLB of 64 pages.
CACHES = {"cache": "32768,8,64", "TLB": f"{64 * PAGE_BYTES},8,{PAGE_BYTES}"}


def simulate(workload: Workload, program: Path, tool: str, *flags: str) -> tuple[str, str]:
    """Valgrind's log of one run, and the path of the program that ran."""
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        folder.chmod(0o777)
        (folder / "stdin").touch()
        command = workload.job(folder, program)
        valgrind = ["valgrind", f"--tool={tool}", f"--{tool}-out-file=log", "--vgdb=no", *flags]
        with (folder / "stdin").open() as stdin:
            subprocess.run(
                [*valgrind, *command],
                cwd=folder,
                stdin=stdin,
                capture_output=True,
                check=True,
                user="nobody" if os.geteuid() == 0 else None,
            )
        return (folder / "log").read_text(), str(command[0])


def count_misses(builds: Builds, splitter: str, scratch: Path) -> dict[str, list[int]]:
    """The misses of each link order, and the code pages that the last touches."""
    workload = builds.workload
    counts: dict[str, list[int]] = {name: [] for name in CACHES}
    for order in range(LINK_ORDERS):
        program = builds.link(splitter, order, scratch)
        for name, cache in CACHES.items():
            log, _ = simulate(workload, program, "cachegrind", "--cache-sim=yes", f"--I1={cache}")
            counts[name].append(totals_in(log)["I1mr"])
    counts["pages"] = [code_pages_in(*simulate(workload, program, "callgrind", *PLAIN_ADDRESSES))]
    return counts


def change(stock: list[int], split: list[int]) -> str:
    each = [after / before - 1 for before, after in zip(stock, split, strict=True)]
    overall = statistics.mean(split) / statistics.mean(stock) - 1
    return f"{overall:+.1%} ({min(each):+.1%} to {max(each):+.1%})"


def prepare(work: Path) -> dict[str, Builds]:
    return {
        name: generate_code(work, name, make(work), SPLITTERS) for name, make in WORKLOADS.items()
    }


def measure(programs: dict[str, Builds], scratch: Path, report: Report) -> None:
    rows = []
    for name, builds in programs.items():
        stock, split = (count_misses(builds, splitter, scratch) for splitter in SPLITTERS)
        pages = " to ".join(
            f"{each['pages'][0] * PAGE_BYTES // 1024:,} KB" for each in (stock, split)
        )
        rows.append([name, pages, *(change(stock[cache], split[cache]) for cache in CACHES)])
    header = ["Program", "Code pages touched", "Instruction-cache misses", "Instruction-TLB misses"]
    report.table(
        "misses",
        f"With the plugin: the mean of {LINK_ORDERS} link orders, and the range",
        header,
        rows,
    )
