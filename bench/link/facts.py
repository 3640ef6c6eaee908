"""Checks that dsymkit-link's speed costs no fact on the corpus."""

import filecmp
import subprocess
from pathlib import Path

from bench.link import corpus
from bench.link.workload import OURS, Workload
from bench.report import Report
from bench.tools import require, succeeds


def prepare(work: Path) -> dict[str, Path]:
    # dsymutil is no reference for Go: it gives address 0 to a function of cgo's assembly.
    return corpus.build(work, [name for name in corpus.WORKLOADS if name != "go-compiler"])


def check(load: Workload) -> list[bool]:
    ours, reference, flat = load.dsym(OURS), load.dsym("no-odr"), load.outputs / "flat"
    subprocess.run(load.command(OURS, "--werror", "-j2"), check=True)
    subprocess.run(["dsymutil", "--no-odr", load.binary, "-o", reference], check=True)
    return [
        succeeds(["compare-dsyms", reference, ours]),
        succeeds(["llvm-dwarfdump", "--verify", "--quiet", ours]),
        succeeds(["dsymkit-verify", "--require-index", "--require-parents", "--werror", ours]),
        all(
            succeeds(["dsymkit-link", threads, "--flat", load.binary, "-o", flat])
            and filecmp.cmp(flat, load.dwarf(OURS), shallow=False)
            for threads in ("-j1", "-j7")
        ),
    ]


def measure(binaries: dict[str, Path], scratch: Path, report: Report) -> None:
    results = {name: check(Workload(binary, scratch)) for name, binary in binaries.items()}
    report.table(
        "checks",
        "Correctness",
        ["Workload", "0 faults", "llvm-dwarfdump", "dsymkit-verify", "Same at -j1, 2, 7"],
        [[name, *("yes" if ok else "NO" for ok in checks)] for name, checks in results.items()],
    )
    require(all(map(all, results.values())), "dsymkit-link's output fails a check")
