"""Timing, memory and tables, shared by the benchmark suites."""

import os
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

Command = Sequence[str | Path]


@dataclass(frozen=True)
class Cost:
    seconds: float
    megabytes: float  # peak resident set, mapped files included
    processor_seconds: float = 0  # of all threads, in the kernel too


def run_once(command: Command, exit_codes: Sequence[int] = (0,)) -> Cost:
    # A child's own peak starts at this interpreter's size, so a small program does the forking.
    with tempfile.NamedTemporaryFile("r") as peak, tempfile.TemporaryFile() as output:
        timed = ["/usr/bin/time", "-q", "-f", "%M", "-o", peak.name, *command]
        start = time.perf_counter()
        process = subprocess.Popen(timed, stdout=output, stderr=output)
        _, waited, usage = os.wait4(process.pid, 0)
        seconds = time.perf_counter() - start
        status = process.returncode = os.waitstatus_to_exitcode(waited)
        if status not in exit_codes:
            output.seek(0)
            sys.stderr.buffer.write(output.read()[-2000:])
            raise subprocess.CalledProcessError(status, command)
        return Cost(seconds, int(peak.read()) * 1024 / 1e6, usage.ru_utime + usage.ru_stime)


def take_turns(
    commands: Mapping[str, Command], runs: int, exit_codes: Sequence[int] = (0,)
) -> list[dict[str, Cost]]:
    """The costs of each round. Runs alternate after a warm-up, so drift hits all alike."""
    return [
        {name: run_once(command, exit_codes) for name, command in commands.items()}
        for _ in range(runs + 1)
    ][1:]


def median_ratio(rounds: Sequence[Mapping[str, Cost]], above: str, below: str) -> float:
    """Of times within a round, which drift moves less than it moves a ratio of medians."""
    return statistics.median(costs[above].seconds / costs[below].seconds for costs in rounds)


def compare(
    commands: Mapping[str, Command], runs: int = 3, exit_codes: Sequence[int] = (0,)
) -> dict[str, Cost]:
    """Each command's median cost."""
    return medians(take_turns(commands, runs, exit_codes))


def medians(rounds: Sequence[Mapping[str, Cost]]) -> dict[str, Cost]:
    return {
        name: Cost(
            statistics.median(costs[name].seconds for costs in rounds),
            statistics.median(costs[name].megabytes for costs in rounds),
            statistics.median(costs[name].processor_seconds for costs in rounds),
        )
        for name in rounds[0]
    }


def print_table(title: str, header: Sequence[str], rows: Sequence[Sequence[str]]) -> None:
    """Print a Markdown table, ready for the docs."""
    widths = [max(map(len, column)) for column in zip(header, *rows, strict=True)]
    print(f"\n### {title}\n")
    for row in (header, ["-" * width for width in widths], *rows):
        cells = (cell.ljust(width) for cell, width in zip(row, widths, strict=True))
        print(f"| {' | '.join(cells)} |", flush=True)
