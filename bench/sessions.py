"""A debugger's start: it opens a file, sets one breakpoint and prints one variable."""

from dataclasses import dataclass
from pathlib import Path

from bench.measure import compare
from bench.tools import GDBS, LLDB, Command, gdb_name


@dataclass(frozen=True)
class Session:
    path: Path
    function: str
    variable: str
    language: str = "c++"

    def commands(self, file: Path) -> list[Command]:
        """In the order of `debugger_names`."""
        gdb = [
            "-batch",
            "-nx",
            "-iex",
            "set auto-load off",
            "-iex",
            f"set language {self.language}",
        ]
        gdb += ["-ex", f"break {self.function}", "-ex", f"print {self.variable}"]
        lldb = [*LLDB, "-o", f"b {self.function}", "-o", f"target variable {self.variable}"]
        debuggers = [*([str(each), *gdb] for each in GDBS), lldb]
        return [[*debugger, file] for debugger in debuggers]

    def changes(self, before: Path, after: Path) -> list[str]:
        """For each debugger, its processor time and memory on `after` over those on `before`."""
        cells = []
        for pair in zip(self.commands(before), self.commands(after), strict=True):
            old, new = compare(dict(enumerate(pair))).values()
            time = new.processor_seconds / old.processor_seconds
            cells.append(f"{time:.2f}, {new.megabytes / old.megabytes:.2f}")
        return cells


def debugger_names() -> list[str]:
    return [*map(gdb_name, GDBS), "lldb"]
