"""Programs from a workload's bitcode, with no splitter, with clang's, or with the plugin."""

import random
import subprocess
from pathlib import Path

from plugin_packages import make_each
from plugin_workloads import Workload
from suite_plugin import find_plugin

LLC = "llc -O2 --relocation-model=pic --filetype=obj -o $out"


def generate_code(folder: Path, workload: Workload, splitter: str) -> list[Path]:
    """`splitter` is "stock", "clang" or "plugin"."""
    plugin = find_plugin()
    # Without a profile, clang's splitter moves nothing unless it is told to move exception code.
    exceptions = "" if workload.has_profile else "-mfs-split-ehcode"
    command = {
        "stock": f"{LLC} $in",
        "clang": f"{LLC} -split-machine-functions {exceptions} $in",
        "plugin": f"opt --load-pass-plugin={plugin} -passes='default<O0>' $in"
        f" | {LLC} --load={plugin}",
    }[splitter]
    outputs = {f"{module.stem}.o": module for module in workload.modules}
    return make_each(folder / splitter, command, outputs, [plugin] * (splitter == "plugin"))


def link(objects: list[Path], workload: Workload, order: int, *flags: str) -> Path:
    program = objects[0].with_name("program")
    shuffled = random.Random(order).sample(objects, len(objects))
    flags += ("-fuse-ld=lld", "-Wl,-z,keep-text-section-prefix", "-o", str(program))
    subprocess.run(["clang++", *shuffled, *workload.libraries, *flags], check=True)
    return program
