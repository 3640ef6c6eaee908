"""Checks that dsymkit-link's speed costs no fact on the corpus."""

import filecmp
import subprocess
import sys
from pathlib import Path

from measure import Command, print_table
from suite_link import OURS, WORKLOADS, Workload, workloads


def passes(command: Command) -> bool:
    return subprocess.run(command, stdout=subprocess.DEVNULL, check=False).returncode == 0


def check(load: Workload) -> list[bool]:
    ours, reference, flat = load.dsym(OURS), load.dsym("no-odr"), load.outputs / "flat"
    subprocess.run(load.command(OURS, "--werror", "-j2"), check=True)
    subprocess.run(["dsymutil", "--no-odr", load.binary, "-o", reference], check=True)
    return [
        passes(["compare-dsyms", reference, ours]),
        passes(["llvm-dwarfdump", "--verify", "--quiet", ours]),
        passes(["dsymkit-verify", "--require-index", "--require-parents", "--werror", ours]),
        all(
            passes(["dsymkit-link", threads, "--flat", load.binary, "-o", flat])
            and filecmp.cmp(flat, load.dwarf(OURS), shallow=False)
            for threads in ("-j1", "-j7")
        ),
    ]


def run(work: Path) -> None:
    # dsymutil is no reference for Go: it gives address 0 to a function of cgo's assembly.
    names = [name for name in WORKLOADS if name != "go-compiler"]
    results = {load.name: check(load) for load in workloads(work, names)}
    print_table(
        "Correctness",
        ["Workload", "0 faults", "llvm-dwarfdump", "dsymkit-verify", "Same at -j1, 2, 7"],
        [[name, *("yes" if ok else "NO" for ok in checks)] for name, checks in results.items()],
    )
    if not all(map(all, results.values())):
        sys.exit("dsymkit-link's output fails a check")
