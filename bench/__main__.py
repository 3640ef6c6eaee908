"""Measure dsymkit against its peers.

With no SUITE, this runs the measuring suites, and writes docs/performance.md and its chart. A named
suite only prints its tables. Each suite also stores them in the work folder.
"""

import argparse
import sys
import time
import traceback
from pathlib import Path

from bench import ROOT
from bench.machine import describe_machine
from bench.page import PAGE, write_page
from bench.report import Report
from bench.suites import MEASURING, ON_REQUEST

SUITES = MEASURING | ON_REQUEST


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(
        prog="./dev bench",
        description=__doc__,
        epilog=f"Measuring suites: {', '.join(MEASURING)}."
        f" Only when named: {', '.join(ON_REQUEST)}.",
    )
    parser.add_argument("suites", nargs="*", metavar="SUITE")
    parser.add_argument(
        "--work",
        type=Path,
        default=ROOT / "build/bench",
        help="folder for the inputs, outputs and tables, about 10 GB (default: build/bench)",
    )
    part = parser.add_mutually_exclusive_group()
    part.add_argument("--inputs-only", action="store_true", help="build the inputs, and stop")
    part.add_argument("--page-only", action="store_true", help="write the page from stored tables")
    options = parser.parse_args()
    if unknown := set(options.suites) - set(SUITES):
        parser.error(f"no such suite: {', '.join(sorted(unknown))}")
    if options.page_only and options.suites:
        parser.error("--page-only takes no suite")
    return options


def run_suites(names: list[str], work: Path, is_inputs_only: bool) -> list[str]:
    """Returns the suites that failed. A failure does not stop the others."""
    failed = []
    for name in names:
        print(f"\n## {name}", flush=True)
        start = time.monotonic()
        try:
            inputs = SUITES[name].prepare(work)
            if not is_inputs_only:
                scratch = work / "outputs" / name
                scratch.mkdir(parents=True, exist_ok=True)
                report = Report(describe_machine())
                SUITES[name].measure(inputs, scratch, report)
                report.store(stored(work, name))
        except Exception:
            traceback.print_exc()
            failed.append(name)
        print(f"\n{name} took {time.monotonic() - start:.0f} s", flush=True)
    return failed


def stored(work: Path, suite: str) -> Path:
    return work / "tables" / f"{suite}.json"


def main() -> None:
    options = parse_arguments()
    work: Path = options.work.resolve()
    is_whole_run = not (options.suites or options.inputs_only or options.page_only)
    if is_whole_run:
        # If a suite fails, a table of an earlier run must not stand in for it.
        for name in MEASURING:
            stored(work, name).unlink(missing_ok=True)
    names = [] if options.page_only else options.suites or list(MEASURING)
    if failed := run_suites(names, work, options.inputs_only):
        advice = ". Run those by name, and then ./dev bench --page-only" if is_whole_run else ""
        sys.exit(f"bench: these suites failed: {' '.join(failed)}{advice}")
    if is_whole_run or options.page_only:
        if missing := [name for name in MEASURING if not stored(work, name).exists()]:
            sys.exit(f"bench: {work} has no tables of these suites: {' '.join(missing)}")
        write_page({name: Report.load(stored(work, name)) for name in MEASURING})
        print(f"\nWrote {PAGE}")


if __name__ == "__main__":
    main()
