"""How every suite takes times and memory."""

import os
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Mapping, Sequence
from dataclasses import astuple, dataclass
from functools import partial
from typing import TypeVar

from bench.tools import Command

LEAST_ROUNDS = 3
# A run of milliseconds is noisy and cheap, so it gets more rounds.
SECONDS_FOR_MORE = 1
MOST_ROUNDS = 11

Key = TypeVar("Key")
Result = TypeVar("Result")


@dataclass(frozen=True)
class Cost:
    seconds: float
    megabytes: float  # peak resident set, mapped files included
    processor_seconds: float  # of all threads, in the kernel too

    def __str__(self) -> str:
        return f"{format_seconds(self.seconds)}, {self.megabytes:.0f} MB"


def format_seconds(seconds: float) -> str:
    return f"{seconds:.{3 if seconds < 1 else 2}f} s"


def run_once(command: Command, exit_codes: Sequence[int] = (0,)) -> Cost:
    # A child's own peak starts at this interpreter's size, so a small program does the forking.
    with tempfile.NamedTemporaryFile("r") as peak, tempfile.TemporaryFile() as output:
        timed = ["/usr/bin/time", "-q", "-f", "%M", "-o", peak.name, *command]
        start = time.perf_counter()
        process = subprocess.Popen(timed, stdin=subprocess.DEVNULL, stdout=output, stderr=output)
        _, waited, usage = os.wait4(process.pid, 0)
        seconds = time.perf_counter() - start
        status = process.returncode = os.waitstatus_to_exitcode(waited)
        if status not in exit_codes:
            output.seek(0)
            sys.stderr.buffer.write(output.read()[-2000:])
            raise subprocess.CalledProcessError(status, command)
        return Cost(seconds, int(peak.read()) * 1024 / 1e6, usage.ru_utime + usage.ru_stime)


def take_turns(jobs: Mapping[Key, Callable[[], Result]]) -> dict[Key, list[Result]]:
    """Each job's results. The jobs alternate after a warm-up, so that drift hits all alike."""
    for job in jobs.values():
        job()
    results: dict[Key, list[Result]] = {key: [] for key in jobs}
    end = time.monotonic() + SECONDS_FOR_MORE
    for done in range(MOST_ROUNDS):
        if done >= LEAST_ROUNDS and time.monotonic() > end:
            break
        for key, job in jobs.items():
            results[key].append(job())
    return results


def compare(commands: Mapping[Key, Command], exit_codes: Sequence[int] = (0,)) -> dict[Key, Cost]:
    """Each command's median cost."""
    jobs = {key: partial(run_once, command, exit_codes) for key, command in commands.items()}
    return {
        key: Cost(*map(statistics.median, zip(*map(astuple, costs), strict=True)))
        for key, costs in take_turns(jobs).items()
    }
