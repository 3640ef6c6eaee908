"""What ten times the input costs dsymkit-verify, for each thing that it walks."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TypeVar

from bench.growth import measure_growth, report_growth, sizes_from
from bench.report import Report
from bench.verify import synthetic_bundle, synthetic_contents, synthetic_index

Index, Contents = synthetic_index.Shape, synthetic_contents.Shape
Shape = TypeVar("Shape", synthetic_index.Shape, synthetic_contents.Shape)

# The dimension, the field that grows tenfold, and the shape to start from.
INDEX_GROWTH = [
    ("index entries of one unit", "chains", Index(units=1, chains=25_000, depth=4)),
    ("indexed units", "units", Index(units=5_000, chains=2, depth=4)),
    ("depth of parents", "depth", Index(units=1, chains=1, depth=100_000)),
]
# The fields that grow tenfold together, and the shape to start from.
CONTENTS_GROWTH = [
    (["units"], Contents(units=10_000)),
    (["abbreviations"], Contents(abbreviations=200_000)),
    (["ranges"], Contents(ranges=200_000)),
    (["call_sites"], Contents(call_sites=500_000)),
    (["findings"], Contents(findings=10_000)),
    (["units", "abbreviations"], Contents(units=10_000, abbreviations=10_000)),
    (["ranges", "call_sites"], Contents(ranges=100_000, call_sites=100_000)),
    (["ranges", "blocks"], Contents(ranges=100_000, blocks=100_000)),
    (["ranges", "findings"], Contents(ranges=10_000, findings=10_000)),
]
BINARIES = 1_000


@dataclass(frozen=True)
class Dimension:
    files: dict[int, Path]  # by size
    flags: tuple[str, ...] = ()
    exit_code: int = 0


def generate(
    folder: Path, shape: Shape, fields: list[str], write: Callable[[Shape, Path], None]
) -> dict[int, Path]:
    """Generating takes seconds, so a file that is there is kept. Its path holds its shape."""
    files = {}
    for size in sizes_from(getattr(shape, fields[0])):
        grown = replace(shape, **dict.fromkeys(fields, size))
        path = files[size] = folder / "-".join(map(str, vars(grown).values())) / "file"
        if not path.exists():
            write(grown, path)
    return files


def prepare(work: Path) -> dict[str, Dimension]:
    folder = work / "verify/scaling"
    dimensions = {
        name: Dimension(generate(folder, shape, [field], synthetic_index.write_object))
        for name, field, shape in INDEX_GROWTH
    }
    for fields, contents in CONTENTS_GROWTH:
        dimensions[" and ".join(fields).replace("_", " ")] = Dimension(
            generate(folder, contents, fields, synthetic_contents.write_program),
            ("--max-errors=0", "--format=sarif", "-o/dev/null"),
            exit_code=1 if contents.findings else 0,
        )
    archives = {
        count: synthetic_bundle.write_archive(count, folder) for count in sizes_from(BINARIES)
    }
    return dimensions | {
        "binaries": Dimension(archives),
        "binaries of a release": Dimension(
            archives, ("--crash-reports", "--forbid-path=/nowhere/")
        ),
    }


def measure(dimensions: dict[str, Dimension], _: Path, report: Report) -> None:
    growths = {
        name: measure_growth(
            {size: ["dsymkit-verify", *each.flags, file] for size, file in each.files.items()},
            [each.exit_code],
        )
        for name, each in dimensions.items()
    }
    report_growth(report, growths)
