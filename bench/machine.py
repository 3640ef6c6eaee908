"""What a reader must know to repeat a measurement: the machine, the peers and the rounds."""

import functools
import os
import platform
import re
import shutil

from bench import measure
from bench.tools import DEPS, GDBS, output_of, version_of


def hardware() -> str:
    processor = dict(re.findall(r"(?m)^\s*(.+?): +(.+)$", output_of("env", "LC_ALL=C", "lscpu")))
    cores = f"{os.cpu_count()} {'virtual ' * ('Hypervisor vendor' in processor)}cores"
    memory = os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE") / 1e9
    system = platform.freedesktop_os_release()["PRETTY_NAME"]
    return f"{cores} ({processor['Model name']}, {platform.machine()}), {memory:.0f} GB, {system}"


def peers() -> str:
    versions = {
        "LLVM": version_of("dsymutil"),
        "dwz": version_of("dwz"),
        "gdb": " and ".join(map(version_of, GDBS)),
        "gcc": version_of("gcc"),
        "Rust": version_of(DEPS / "rust/bin/rustc"),
        "Go": version_of(DEPS / "go/bin/go", "version"),
    }
    if shutil.which("swiftc"):
        versions["Swift"] = version_of("swiftc")
    return ", ".join(f"{name} {version}" for name, version in versions.items())


@functools.cache
def describe_machine() -> dict[str, str]:
    rounds = (
        f"{measure.LEAST_ROUNDS} rounds, or of up to {measure.MOST_ROUNDS}"
        f" if those start within {measure.SECONDS_FOR_MORE} s"
    )
    return {"hardware": hardware(), "peers": peers(), "rounds": rounds}
