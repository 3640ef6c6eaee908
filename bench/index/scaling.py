"""What ten times the type units, or the files of a folder or a bundle, cost."""

from dataclasses import dataclass
from pathlib import Path

from bench.build import Build, write
from bench.growth import measure_growth, report_growth, sizes_from
from bench.index.speed import index
from bench.link.scaling import LD, compile_source
from bench.report import Report

TYPE_UNITS = 2_000
FILES = 100
SOURCE = "struct point { int x, y; } origin; int f(void) { return origin.x; }\n"


@dataclass(frozen=True)
class Inputs:
    """Each is by count."""

    type_units: dict[int, tuple[Path, Path]]
    split_libraries: dict[int, Path]  # folders of ELF files that the shrinker refuses
    macho_libraries: dict[int, Path]


def type_units(work: Path, count: int) -> tuple[Path, Path]:
    """An object in which each type unit has a function in its own section, and its library."""
    text = "".join(
        f"struct Record{n} {{ int key, first, second; long total; char *label; }};\n"
        f"int keyOf{n}(Record{n} *record) {{ return record->key; }}\n"
        for n in range(count)
    )
    compiler = ["clang++", "-g", "-fPIC", "-fdebug-types-section", "-ffunction-sections", "-c"]
    with Build(work / f"index/scaling/types-{count}") as build:
        built = build.make("types.o", compiler, [write(build.root / "types.cpp", text)])
        return built, build.make("types.so", ["ld.lld", "-shared"], [built])


def copies(original: Path) -> dict[int, Path]:
    contents = original.read_bytes()
    folders = {count: original.with_name(f"{original.stem}-{count}") for count in sizes_from(FILES)}
    for count, folder in folders.items():
        for number in range(count):
            write(folder / f"lib{number}", contents)
    return folders


def prepare(work: Path) -> Inputs:
    with Build(work / "index/scaling/files") as build:
        compiler = ["clang", "-g", "-gsplit-dwarf", "-fPIC", "-c"]
        elf = build.make("elf.o", compiler, [write(build.root / "elf.c", SOURCE)])
        split = build.make("split.so", ["ld.lld", "-shared"], [elf])
        macho = build.make("macho.dylib", LD, [compile_source(build, "macho.c", [SOURCE])])
    units = {count: type_units(work, count) for count in sizes_from(TYPE_UNITS)}
    return Inputs(units, copies(split), copies(macho))


def measure(inputs: Inputs, scratch: Path, report: Report) -> None:
    result = scratch / "result"
    bundles = {count: scratch / f"{count}.dSYM" for count in inputs.macho_libraries}
    shrink = ["dsymkit-shrink", "--quiet"]
    dimensions = {
        "type units to compress": measure_growth(
            {
                count: index(built, result, "--no-index", "--compress=zstd")
                for count, (built, _) in inputs.type_units.items()
            }
        ),
        "type units to index": measure_growth(
            {count: index(library, result) for count, (_, library) in inputs.type_units.items()}
        ),
        "refused files in a folder": measure_growth(
            {count: [*shrink, folder] for count, folder in inputs.split_libraries.items()}
        ),
        "binaries to link into one bundle": measure_growth(
            {
                count: ["dsymkit-link", *sorted(folder.iterdir()), "-o", bundles[count]]
                for count, folder in inputs.macho_libraries.items()
            }
        ),
        "binaries to shrink in one bundle": measure_growth(
            {
                count: [*shrink, bundle, "-o", scratch / f"small-{bundle.name}"]
                for count, bundle in bundles.items()
            }
        ),
    }
    report_growth(report, dimensions)
