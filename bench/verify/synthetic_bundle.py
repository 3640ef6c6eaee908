"""Writes an Xcode archive with many small libraries, whose debug files are in one dSYM bundle."""

from pathlib import Path

from bench.build import Build, write
from bench.link.scaling import LD, compile_source
from bench.tools import output_of


def write_archive(count: int, folder: Path) -> Path:
    """The libraries are copies of one, each with a UUID of its own."""
    with Build(folder / "library") as build:
        built = compile_source(build, "one.c", ["int one(void) { return 1; }"])
        library = build.make("library", LD, [built], "-install_name", "library")
        dwarf = build.make("library.dwarf", ["dsymutil", "--flat"], [library])
    uuid = bytes.fromhex(output_of("llvm-dwarfdump", "--uuid", library).split()[1].replace("-", ""))
    archive = folder / f"{count}.xcarchive"
    for place, file in (("Products", library), ("dSYMs/All.dSYM/Contents/Resources/DWARF", dwarf)):
        original = file.read_bytes()
        for number in range(count):
            own = uuid[:12] + number.to_bytes(4, "big")
            write(archive / place / f"library{number}", original.replace(uuid, own))
    return archive
