"""Checks that GoogleTest, built in each way that matters, still works in every reader once it is
indexed and compressed, and that a compressed object links to the same bytes."""

import re
import subprocess
from pathlib import Path

from bench.build import Build
from bench.index.scaling import type_units
from bench.plugin.splitters import copy_plugin
from bench.programs import GTEST
from bench.report import Report
from bench.tools import LLDB, Command, file_megabytes, require

UNITS = [
    GTEST / "src/gtest-all.cc",
    GTEST / "src/gtest_main.cc",
    GTEST / "samples/sample6_unittest.cc",
]
NESTED_TYPE = (
    "testing::internal::TypeParameterizedTestSuiteRegistry::TypeParameterizedTestSuiteInfo"
)
FUNCTION = "testing::UnitTest::Run"
Inputs = tuple[dict[str, Path], Path]  # the programs, and an object with type units


def variants(plugin: Path) -> dict[str, list[str]]:
    clang = ["clang++", "-fuse-ld=lld", "-Wno-unused-command-line-argument"]
    return {
        "gcc": ["g++"],
        "gcc-type-units": ["g++", "-fdebug-types-section"],
        "gcc-split": ["g++", "-gsplit-dwarf"],
        "gcc-O2": ["g++", "-O2"],
        "clang": clang,
        "clang-type-units": [*clang, "-fdebug-types-section"],
        "clang-split": [*clang, "-gsplit-dwarf"],
        "clang-plugin": [*clang, "-O2", f"-fpass-plugin={plugin}"],
    }


def prepare(work: Path) -> Inputs:
    plugin = copy_plugin(work)
    flags = ["-std=c++17", "-g", "-ffunction-sections", f"-I{GTEST}", f"-I{GTEST}/include"]
    programs = {}
    for name, compiler in variants(plugin).items():
        with Build(work / "index" / name) as build:
            objects = build.compile_each([*compiler, *flags], UNITS, [plugin] * ("plugin" in name))
            programs[name] = build.make("gtest", compiler, objects, "-Wl,--gc-sections,--build-id")
    return programs, type_units(work, 2_000)[0]


def expect(command: Command, pattern: str = "") -> None:
    result = subprocess.run(command, capture_output=True, text=True, errors="replace", check=False)
    problem = f"{command} failed:\n{result.stdout[-999:]}{result.stderr[-999:]}"
    require(result.returncode == 0 and re.search(pattern, result.stdout), problem)


def check_consumers(name: str, program: Path) -> None:
    # With or without an index, lldb finds the types in gcc's type units only by their last name.
    query = NESTED_TYPE.split("::")[-1] if name == "gcc-type-units" else NESTED_TYPE
    expect([program], r"PASSED.* \d+ tests")
    expect(["dsymkit-verify", "--require-index", "--require-parents", "--werror", program])
    expect([*LLDB, program, "-o", f"image lookup -t {query}"], f'qualified = "{NESTED_TYPE}"')
    expect([*LLDB, program, "-o", f"image lookup -F {FUNCTION}"], r"Run\(\) at gtest.cc:\d+")
    gdb = ["gdb", "-nx", "-batch", "-ex", f"info line {FUNCTION}", "-ex", f"ptype {NESTED_TYPE}"]
    expect([*gdb, program], r"(?s)Line \d+ of .*gtest.cc.*instantiated;")


def readelf_complaints(program: Path) -> bytes:
    command: Command = ["readelf", "--debug-dump", "--dwarf-depth=1", program]
    return subprocess.run(command, capture_output=True, check=False).stderr


def check_object(plain: Path, scratch: Path) -> None:
    packed = scratch / plain.name
    expect(["dsymkit-index", "--no-index", "--compress=zstd", plain, "-o", packed])
    for linker in ("ld.bfd", "ld.lld"):
        libraries = set()
        for source in (plain, packed):
            expect([linker, "-shared", source, "-o", scratch / "types.so"])
            libraries.add((scratch / "types.so").read_bytes())
        require(len(libraries) == 1, f"{linker} links {packed} and {plain} differently")


def measure(inputs: Inputs, scratch: Path, report: Report) -> None:
    programs, plain_object = inputs
    rows = []
    for name, program in programs.items():
        rows.append([name, file_megabytes(program)])
        for form in ("none", "zlib", "zstd"):
            result = program.with_suffix(f".{form}")  # beside its .dwo files
            expect(["dsymkit-index", "--complete", f"--compress={form}", program, "-o", result])
            check_consumers(name, result)
            is_as_before = readelf_complaints(result) == readelf_complaints(program)
            require(is_as_before, f"readelf has new complaints about {result}")
            rows[-1].append(file_megabytes(result))
    header = ["Build", "As linked", "Indexed", "With zlib", "With zstd"]
    title = "GoogleTest, checked by its run, the verifier, lldb, gdb and readelf"
    report.table("sizes", title, header, rows)
    check_object(plain_object, scratch)
