#!/usr/bin/env python3
"""Compare what a debugger can learn from two single-architecture dSYMs, as bundles or flat files.

Make the reference with `dsymutil --no-odr`. Symbols, code, lines and ranges must be equal. Types
and names may be added, and 1 in 2,000 may be missing: only a dropped copy of a class used those.
Then dsym-types follows every type member by member, in both files side by side.
Prints a count and a few examples of each kind, and exits with 1 if the candidate falls short.
"""

import argparse
import subprocess
import sys
from collections import defaultdict
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

EXACT_KINDS = ("uuid", "symbol", "code", "line", "arange")
SHARED_KINDS = ("type", "name")
FACTS_PER_MISSING_ONE = 2000


def lines_of(*command):
    return subprocess.run(command, check=True, stdout=subprocess.PIPE).stdout.splitlines()


def dwarf_file(dsym):
    return min((dsym / "Contents/Resources/DWARF").iterdir()) if dsym.is_dir() else dsym


def facts_of(dsym):
    file = dwarf_file(dsym)
    facts = defaultdict(set)
    for line in lines_of("dsym-facts", file):
        facts[line.split(b" ", 1)[0].decode()].add(line)
    facts["symbol"] = set(lines_of("llvm-nm", "--quiet", file))
    facts["uuid"] = {
        b" ".join(line.split()[:3]) for line in lines_of("llvm-dwarfdump", "--uuid", file)
    }
    return facts


def count_faults(kind, reference, candidate):
    missing, added = reference - candidate, candidate - reference
    print(f"{kind:7} {len(reference):8} facts, {len(missing)} missing, {len(added)} added")
    if kind in SHARED_KINDS:
        added = set()
    for sign, facts in (("-", missing), ("+", added)):
        for fact in sorted(facts)[:3]:
            print(f"  {sign} {fact[:400].decode(errors='replace')}")
    if kind in SHARED_KINDS and len(missing) * FACTS_PER_MISSING_ONE <= len(reference):
        return 0
    return len(missing) + len(added)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("reference", type=Path)
    parser.add_argument("candidate", type=Path)
    parser.add_argument(
        "--copies", action="store_true", help="also fail on more copies of a type than variants"
    )
    options = parser.parse_args()
    with ThreadPoolExecutor() as pool:
        reference, candidate = pool.map(facts_of, (options.reference, options.candidate))
    if not reference["code"]:
        sys.exit(f"{options.reference} describes no code or data, so there is nothing to compare")
    faults = sum(
        count_faults(kind, reference[kind], candidate[kind]) for kind in EXACT_KINDS + SHARED_KINDS
    )
    print(f"{faults} faults in {sum(map(len, reference.values()))} facts", flush=True)
    files = map(dwarf_file, (options.reference, options.candidate))
    types = subprocess.run(["dsym-types", *["--copies"] * options.copies, *files], check=False)
    return faults != 0 or types.returncode != 0


if __name__ == "__main__":
    sys.exit(main())
