"""The pass plugin, beside stock clang."""

import os
from pathlib import Path

from plugin_googletest import report_compile_time, report_programs, report_splitting
from plugin_scaling import report_scaling


def find_plugin() -> Path:
    """The plugin lies in the lib/ beside the bin/ that holds our tools."""
    for folder in os.get_exec_path():
        plugin = Path(folder).resolve().parent / "lib" / "DsymkitPlugin.so"
        if plugin.exists():
            return plugin
    raise SystemExit("bench: no lib/DsymkitPlugin.so beside a folder on PATH")


def run(work: Path) -> None:
    plugin = find_plugin()
    work /= "plugin"
    work.mkdir(exist_ok=True)
    report_splitting(work, plugin)
    report_compile_time(work, plugin)
    report_scaling(work, plugin)
    report_programs(work, plugin)
