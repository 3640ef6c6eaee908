"""Real programs from Debian's packages, which are unpacked in the work folder and not installed."""

import shlex
import subprocess
from collections.abc import Mapping, Sequence
from pathlib import Path

from measure import Command


def unpack_source(work: Path, package: str) -> Path:
    """The upstream source of a package, from the archive that apt already uses."""
    folder = work / "packages" / package
    if not (folder / "source").exists():
        (folder / "lists/partial").mkdir(parents=True, exist_ok=True)
        keys = "/usr/share/keyrings/debian-archive-keyring.gpg"
        form = f"deb-src [signed-by={keys}] $(REPO_URI) $(RELEASE) main"
        targets = ["apt-get", "indextargets", "--format", form, "Origin: Debian", "Label: Debian"]
        lines = subprocess.run(targets, check=True, capture_output=True, text=True).stdout
        (folder / "sources.list").write_text("".join(sorted(set(lines.splitlines(True)))))
        settings = {"Etc::SourceList": "sources.list", "Etc::SourceParts": "none"}
        settings |= {"State::Lists": "lists", "Cache": "."}
        apt = ["apt-get", "-qq", *(f"-oDir::{key}={folder / to}" for key, to in settings.items())]
        subprocess.run([*apt, "update"], check=True)
        subprocess.run([*apt, "source", "--download-only", package], cwd=folder, check=True)
        (folder / "source").mkdir()
        [archive] = (path for path in folder.glob("*.orig.tar.*") if path.suffix != ".asc")
        subprocess.run(
            ["tar", "xf", archive, "--strip-components=1", "-C", folder / "source"], check=True
        )
    return folder / "source"


def unpack_binaries(work: Path, *packages: str) -> Path:
    """The files that the packages would install, in one tree."""
    folder = work / "packages" / packages[0]
    if not (folder / "root").exists():
        folder.mkdir(parents=True, exist_ok=True)
        subprocess.run(["apt-get", "-qq", "download", *packages], cwd=folder, check=True)
        for archive in folder.glob("*.deb"):
            subprocess.run(["dpkg-deb", "--extract", archive, folder / "root"], check=True)
    return folder / "root"


def make_each(
    folder: Path, command: str, outputs: Mapping[str, Path], depends: Command = ()
) -> list[Path]:
    """Run `command`, with ninja's $in and $out, for each output that is older than its input."""
    folder.mkdir(parents=True, exist_ok=True)
    others = " ".join(map(str, depends))
    lines = [f"rule make\n  command = {command}"]
    lines += [f"build {name}: make {source} | {others}" for name, source in outputs.items()]
    (folder / "build.ninja").write_text("\n".join(lines) + "\n")
    subprocess.run(["ninja", "--quiet", "-j2", "-C", folder], check=True)
    return [folder / name for name in outputs]


def compile_each(
    folder: Path, command: Sequence[str], sources: Sequence[Path], depends: Command = ()
) -> list[Path]:
    outputs = {f"{number}-{source.stem}.o": source for number, source in enumerate(sources)}
    return make_each(folder, f"{shlex.join(command)} -c $in -o $out", outputs, depends)


def yaml_cpp(work: Path) -> tuple[list[str], list[Path]]:
    """The flags and sources of yaml-cpp's `parse`, which reads a document and prints it again."""
    source = unpack_source(work, "yaml-cpp")
    flags = ["-std=c++17", "-O2", "-w", f"-I{source}/include"]
    return flags, [*sorted(source.glob("src/*.cpp")), source / "util/parse.cpp"]
