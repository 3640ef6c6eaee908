"""What ten times the input costs, for each tool's scaling suite."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from bench.measure import Cost, compare, format_seconds
from bench.report import Report
from bench.tools import Command


@dataclass(frozen=True)
class Growth:
    size: int  # of the smaller input
    small: Cost
    large: Cost

    @property
    def time(self) -> float:
        return self.large.processor_seconds / self.small.processor_seconds


def sizes_from(size: int) -> tuple[int, int]:
    return size, 10 * size


def measure_growth(commands: Mapping[int, Command], exit_codes: Sequence[int] = (0,)) -> Growth:
    """Takes a command for each of `sizes_from`."""
    return Growth(min(commands), *compare(commands, exit_codes).values())


def report_extremes(report: Report, times: Mapping[str, float]) -> None:
    report.figures["dimensions"] = str(len(times))
    report.extremes("growth", times)


def report_growth(report: Report, dimensions: Mapping[str, Growth]) -> None:
    rows = [
        [
            name,
            f"{growth.size:,}",
            f"{format_seconds(growth.large.processor_seconds)}, {growth.large.megabytes:.0f} MB",
            f"{growth.time:.1f}x",
            f"{growth.large.megabytes / growth.small.megabytes:.1f}x",
        ]
        for name, growth in dimensions.items()
    ]
    header = ["Dimension", "From", "The larger", "Processor time", "Memory"]
    report.table("growth", "Ten times the input", header, rows)
    report_extremes(report, {name: growth.time for name, growth in dimensions.items()})
