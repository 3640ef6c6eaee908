"""dsymkit-size: its processor time and memory beside dsymkit-verify's."""

import resource
import statistics
import subprocess
from pathlib import Path

import corpus
from measure import Command, print_table, run_once

WORKLOADS = ["clang-headers", "go-compiler", "gtest-O2", "rust"]


def processor_cost(command: Command) -> tuple[float, float]:
    """Processor seconds and peak megabytes."""
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    megabytes = run_once(command, exit_codes=(0, 1)).megabytes
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    return after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime, megabytes


def compare_on(bundle: Path) -> list[str]:
    tools = ("dsymkit-size", "dsymkit-verify")
    rounds = [[processor_cost([tool, bundle]) for tool in tools] for _ in range(3)]
    costs = [sorted(runs)[1] for runs in zip(*rounds, strict=True)]
    size = sum(file.stat().st_size for file in bundle.glob("Contents/Resources/DWARF/*"))
    return [
        bundle.stem,
        f"{size / 1e6:.0f} MB",
        *(f"{seconds:.2f} s, {megabytes:.0f} MB" for seconds, megabytes in costs),
        f"{statistics.median(ours[0] / peer[0] for ours, peer in rounds):.2f}x",
    ]


def run(work: Path) -> None:
    rows = []
    for name, binary in corpus.build(work, WORKLOADS).items():
        bundle = work / "size" / f"{name}.dSYM"
        bundle.parent.mkdir(exist_ok=True)
        subprocess.run(["dsymkit-link", binary, "-o", bundle], check=True, capture_output=True)
        rows.append(compare_on(bundle))
    header = ["Workload", "dSYM", "dsymkit-size", "dsymkit-verify", "Time"]
    print_table("Processor time of dsymkit-size", header, rows)
