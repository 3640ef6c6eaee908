"""How every suite builds its inputs: as steps for ninja, so that a second run builds nothing."""

import os
import re
import shlex
import subprocess
from collections.abc import Iterable, Sequence
from pathlib import Path

from bench.tools import Command, require


def write(path: Path, contents: str | bytes) -> Path:
    """A file that has these contents already keeps its time, so nothing is rebuilt from it."""
    data = contents.encode() if isinstance(contents, str) else contents
    if not path.exists() or path.read_bytes() != data:
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(data)
    return path


def shell_line(command: Command) -> str:
    return shlex.join(map(str, command))


def ninja_paths(paths: Iterable[str | Path]) -> str:
    return " ".join(re.sub(r"([$ :])", r"$\1", str(path)) for path in paths)


class Build:
    """Collects steps, and runs them in `root` when its `with` block ends."""

    shows_progress = False

    def __init__(self, root: Path) -> None:
        self.root = root
        self.steps = ["rule run\n  command = $cmd\n  description = $out\n"]

    def __enter__(self) -> "Build":
        return self

    def __exit__(self, error: object, *_: object) -> None:
        if error is None:
            self.run()

    def step(
        self, out: str | Path, inputs: Iterable[Path], command: Command, also: Iterable[Path] = ()
    ) -> Path:
        """`command` writes `out`, and the files in `also`."""
        return self.shell_step(out, inputs, shell_line(command), also)

    def shell_step(
        self, out: str | Path, inputs: Iterable[Path], line: str, also: Iterable[Path] = ()
    ) -> Path:
        edge = f"build {ninja_paths([self.root / out, *also])}: run {ninja_paths(inputs)}"
        self.steps.append(f"{edge}\n  cmd = {line.replace('$', '$$')}\n")
        return self.root / out

    def make(self, out: str, tool: Command, inputs: Sequence[Path], *flags: str | Path) -> Path:
        """For a compiler or a linker: `tool inputs flags -o out`."""
        return self.step(out, inputs, [*tool, *inputs, *flags, "-o", self.root / out])

    def compile_each(
        self, compiler: Command, sources: Sequence[Path], depends: Sequence[Path] = ()
    ) -> list[Path]:
        objects = {f"{number}-{source.stem}.o": source for number, source in enumerate(sources)}
        return [
            self.step(out, [source, *depends], [*compiler, "-c", source, "-o", out])
            for out, source in objects.items()
        ]

    def run(self) -> None:
        write(self.root / "build.ninja", "\n".join(self.steps))
        output = None if self.shows_progress else subprocess.PIPE
        ninja = ["ninja", f"-j{os.cpu_count()}"]
        done = subprocess.run(ninja, cwd=self.root, stdout=output, errors="replace", check=False)
        require(done.returncode == 0, f"the build in {self.root} failed\n{done.stdout or ''}")
