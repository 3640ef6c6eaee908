"""dsymkit-size beside dsymkit-verify, which also reads every DIE."""

from pathlib import Path

from bench.link import corpus
from bench.link.workload import OURS, Workload
from bench.measure import compare, run_once
from bench.report import Report
from bench.tools import file_megabytes

WORKLOADS = ["gtest-O0", "gtest-O2", "rust-crates", "go-compiler"]
TOOLS = ["dsymkit-size", "dsymkit-verify"]


def prepare(work: Path) -> dict[str, Path]:
    return corpus.build(work, WORKLOADS)


def measure(binaries: dict[str, Path], scratch: Path, report: Report) -> None:
    rows = []
    for name, binary in binaries.items():
        load = Workload(binary, scratch)
        run_once(load.command(OURS))
        costs = compare({tool: [tool, load.dsym(OURS)] for tool in TOOLS})
        rows.append([name, file_megabytes(load.dwarf(OURS)), *map(str, costs.values())])
    report.table("speed", "Wall time and peak memory", ["Workload", "dSYM", *TOOLS], rows)
