"""The inputs of dsymkit-index: GoogleTest built in each way that matters, and type units."""

import shlex
import subprocess
from pathlib import Path

from plugin_googletest import SOURCES
from suite_plugin import find_plugin

GTEST = SOURCES / "googletest"
UNITS = [
    GTEST / "src/gtest-all.cc",
    GTEST / "src/gtest_main.cc",
    GTEST / "samples/sample6_unittest.cc",
]


def variants() -> dict[str, list[str]]:
    plugin = f"-fpass-plugin={find_plugin()}"
    clang = ["clang++", "-fuse-ld=lld", "-Wno-unused-command-line-argument"]
    return {
        "gcc": ["g++"],
        "gcc-type-units": ["g++", "-fdebug-types-section"],
        "gcc-split": ["g++", "-gsplit-dwarf"],
        "gcc-O2": ["g++", "-O2"],
        "clang": clang,
        "clang-type-units": [*clang, "-fdebug-types-section"],
        "clang-split": [*clang, "-gsplit-dwarf"],
        "clang-plugin": [*clang, "-O2", plugin],
    }


def build(folder: Path, compiler: list[str]) -> Path:
    """Build folder/gtest with ninja, so that a second run builds nothing."""
    command = shlex.join([*compiler, "-std=c++17", "-g", f"-I{GTEST}", f"-I{GTEST}/include"])
    lines = [
        f"rule compile\n  command = {command} -ffunction-sections -c $in -o $out",
        f"rule link\n  command = {command} -Wl,--gc-sections,--build-id $in -o $out",
        *(f"build {unit.stem}.o: compile {unit}" for unit in UNITS),
        f"build gtest: link {' '.join(unit.stem + '.o' for unit in UNITS)}",
    ]
    folder.mkdir(exist_ok=True)
    (folder / "build.ninja").write_text("\n".join(lines) + "\n")
    subprocess.run(["ninja", "--quiet", "-C", folder], check=True)
    return folder / "gtest"


def build_all(folder: Path) -> dict[str, Path]:
    return {name: build(folder / name, compiler) for name, compiler in variants().items()}


def link_copies(program: Path, copies: int) -> Path:
    """A large program for little compile time: the same one, with its largest unit repeated."""
    objects = [program.with_name(unit.stem + ".o") for unit in UNITS]
    target = program.with_name("copies")
    link = ["clang++", "-fuse-ld=lld", "-Wl,--allow-multiple-definition"]
    subprocess.run([*link, *objects, *[objects[0]] * (copies - 1), "-o", target], check=True)
    return target


def write_type_units(folder: Path, count: int) -> Path:
    target = folder / f"types-{count}.o"
    if not target.exists():
        text = "".join(
            f"struct Record{n} {{ int key, first, second; long total; char *label; }};\n"
            f"int keyOf{n}(Record{n} *record) {{ return record->key; }}\n"
            for n in range(count)
        )
        flags = ["-xc++", "-g", "-fPIC", "-fdebug-types-section", "-ffunction-sections", "-c"]
        subprocess.run(["clang++", *flags, "-", "-o", target], input=text, text=True, check=True)
    return target


def link_type_units(source: Path, linker: str) -> Path:
    target = source.with_suffix(f".{linker}.so")
    subprocess.run([f"ld.{linker}", "-shared", source, "-o", target], check=True)
    return target
