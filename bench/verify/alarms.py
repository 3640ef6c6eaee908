"""Counts dsymkit-verify's errors and warnings on the corpus, as each linker links it."""

import json
import subprocess
from pathlib import Path

from bench.link.workload import LINKERS, Workload
from bench.report import Report
from bench.tools import Command


def count_alarms(load: Workload, linker: str) -> str:
    subprocess.run(load.command(linker), check=True, capture_output=True)
    command: Command = ["dsymkit-verify", "--require-index", "--format=json", load.dsym(linker)]
    found = json.loads(subprocess.run(command, stdout=subprocess.PIPE, check=False).stdout)
    alarms = found["errors"] + found["warnings"] + found["unreadable"]
    return f"{alarms} in {found['inputs'][0]['checked']['dies']:,} DIEs"


def measure(binaries: dict[str, Path], scratch: Path, report: Report) -> None:
    rows = [
        [name, *(count_alarms(Workload(binary, scratch), linker) for linker in LINKERS)]
        for name, binary in binaries.items()
    ]
    report.table("alarms", "Errors and warnings on the corpus", ["Workload", *LINKERS], rows)
