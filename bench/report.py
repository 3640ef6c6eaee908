"""What a suite found. It is printed at once, and stored for the page."""

import json
from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass, field
from pathlib import Path

Table = list[list[str]]  # The first row is the header.


def markdown(table: Table, is_aligned: bool = False) -> str:
    header, *rows = table
    widths = [max(map(len, column)) * is_aligned for column in zip(*table, strict=True)]
    return "\n".join(
        f"| {' | '.join(cell.ljust(width) for cell, width in zip(row, widths, strict=True))} |"
        for row in (header, ["-" * max(width, 3) for width in widths], *rows)
    )


@dataclass
class Report:
    machine: dict[str, str]
    # The page's template names each of these as ${SUITE.KEY}.
    tables: dict[str, Table] = field(default_factory=dict)
    figures: dict[str, str] = field(default_factory=dict)
    chart: dict[str, dict[str, float]] = field(default_factory=dict)

    def table(self, key: str, title: str, header: Sequence[str], rows: Table) -> None:
        self.tables[key] = [list(header), *rows]
        print(f"\n### {title}\n\n{markdown(self.tables[key], is_aligned=True)}", flush=True)

    def extremes(self, key: str, ratios: Mapping[str, float]) -> None:
        """Adds the figures `least_KEY` and `most_KEY`, each with the name of its case."""
        for end, choose in (("least", min), ("most", max)):
            name = choose(ratios, key=ratios.__getitem__)
            self.figures[f"{end}_{key}"] = f"{ratios[name]:.1f}x ({name})"

    def store(self, path: Path) -> None:
        path.parent.mkdir(exist_ok=True)
        path.write_text(json.dumps(asdict(self), indent=1) + "\n")

    @staticmethod
    def load(path: Path) -> "Report":
        return Report(**json.loads(path.read_text()))
