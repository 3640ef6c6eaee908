"""Programs from a workload's bitcode, with no splitter, with clang's, or with the plugin."""

import os
import random
import subprocess
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from bench.build import Build, shell_line, write
from bench.plugin.workloads import Workload

LLC = ["llc", "-O2", "--relocation-model=pic", "--filetype=obj"]
LINK_FLAGS = ["-fuse-ld=lld", "-Wl,-z,keep-text-section-prefix"]


def copy_plugin(work: Path) -> Path:
    """What is built with the copy stays up to date until the plugin's bytes change."""
    for folder in os.get_exec_path():
        plugin = Path(folder).resolve().parent / "lib/DsymkitPlugin.so"
        if plugin.exists():
            return write(work / "plugin" / plugin.name, plugin.read_bytes())
    raise RuntimeError("there is no lib/DsymkitPlugin.so beside a folder on PATH")


@dataclass(frozen=True)
class Builds:
    workload: Workload
    objects: dict[str, list[Path]]  # by splitter

    def link(self, splitter: str, order: int, folder: Path, *flags: str) -> Path:
        objects, program = self.objects[splitter], folder / splitter
        inputs = [*random.Random(order).sample(objects, len(objects)), *self.workload.libraries]
        subprocess.run(["clang++", *inputs, *flags, *LINK_FLAGS, "-o", program], check=True)
        return program


def generate_code(work: Path, name: str, workload: Workload, splitters: Sequence[str]) -> Builds:
    """A splitter is "stock", "clang" or "plugin"."""
    plugin = copy_plugin(work)
    # Without a profile, clang's splitter moves nothing unless it is told to move exception code.
    clang = ["-split-machine-functions", *([] if workload.has_profile else ["-mfs-split-ehcode"])]

    def add_step(build: Build, splitter: str, module: Path) -> Path:
        out = f"{splitter}/{module.stem}.o"
        if splitter != "plugin":
            return build.make(out, [*LLC, *(clang if splitter == "clang" else [])], [module])
        opt = shell_line(["opt", f"--load-pass-plugin={plugin}", "-passes=default<O0>", module])
        llc = shell_line([*LLC, f"--load={plugin}", "-o", out])
        return build.shell_step(out, [module, plugin], f"{opt} | {llc}")

    with Build(work / "plugin" / name) as build:
        objects = {
            splitter: [add_step(build, splitter, module) for module in workload.modules]
            for splitter in splitters
        }
    return Builds(workload, objects)
