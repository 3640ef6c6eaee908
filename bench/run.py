"""Measure dsymkit against its peers. Each suite is a module `suite_NAME.py` with `run(work)`."""

import argparse
import importlib
from pathlib import Path

HERE = Path(__file__).resolve().parent
SUITES = sorted(path.stem.removeprefix("suite_") for path in HERE.glob("suite_*.py"))


def main() -> None:
    parser = argparse.ArgumentParser(prog="./dev bench", description=__doc__)
    parser.add_argument("suites", nargs="*", metavar="SUITE", help=f"any of {', '.join(SUITES)}")
    parser.add_argument(
        "--work",
        type=Path,
        default=HERE.parent / "build" / "bench",
        help="folder for the corpus and the outputs, about 6 GB (default: build/bench)",
    )
    options = parser.parse_args()
    if unknown := set(options.suites) - set(SUITES):
        parser.error(f"no such suite: {', '.join(sorted(unknown))}")
    options.work.mkdir(parents=True, exist_ok=True)
    for suite in options.suites or SUITES:
        importlib.import_module(f"suite_{suite}").run(options.work.resolve())


if __name__ == "__main__":
    main()
