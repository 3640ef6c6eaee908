"""dsymkit-verify beside llvm-dwarfdump --verify, on classic dsymutil's output."""

from pathlib import Path

from bench.build import Build
from bench.link import corpus
from bench.link.workload import Workload
from bench.measure import compare
from bench.report import Report
from bench.tools import THREADS

WORKLOADS = ["gtest-O0", "gtest-O2", "libcxx-ld64", "binutils", "rust-crates", "go-compiler"]
PEER = ["llvm-dwarfdump", "--verify", f"--verify-num-threads={THREADS}"]


def prepare(work: Path) -> dict[str, Path]:
    bundles = {}
    with Build(work / "verify") as build:
        for name, binary in corpus.build(work, WORKLOADS).items():
            load = Workload(binary, build.root)
            build.step(load.dwarf("classic"), [binary], load.command("classic"))
            bundles[name] = load.dsym("classic")
    return bundles


def measure(bundles: dict[str, Path], _: Path, report: Report) -> None:
    rows = []
    for name, bundle in bundles.items():
        # Either tool exits with 1 if it finds one of dsymutil's faults.
        ours, peer = compare(
            {"ours": ["dsymkit-verify", bundle], "peer": [*PEER, bundle]}, exit_codes=(0, 1)
        ).values()
        ratios = [f"{peer.seconds / ours.seconds:.1f}x", f"{ours.megabytes / peer.megabytes:.2f}"]
        rows.append([name, str(ours), str(peer), *ratios])
    header = ["Workload", "dsymkit-verify", "llvm-dwarfdump", "Speed", "Memory"]
    report.table("speed", "Wall time and peak memory", header, rows)
