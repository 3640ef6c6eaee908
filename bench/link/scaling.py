"""What ten times the input costs dsymkit-link, along each dimension that has been quadratic in some
linker. Inputs come from clang, and from ld64.lld or a YAML debug map."""

import json
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path

from bench.build import Build, write
from bench.growth import measure_growth, report_growth, sizes_from
from bench.link.workload import LINKERS, OURS
from bench.report import Report
from bench.tools import Command

CLANG = ["clang", "--target=arm64-apple-macos13", "-gdwarf-5", "-c"]
LD = ["ld64.lld", "-arch", "arm64", "-platform_version", "macos", "13", "13", "-dylib"]
Mapped = tuple[str, Sequence[str]]
Inputs = dict[str, dict[int, Command]]  # the linker's arguments, by dimension and size


def compile_source(build: Build, name: str, lines: Iterable[str], *flags: str) -> Path:
    source = write(build.root / name, "\n".join(lines) + "\n")
    return build.make(f"{source.stem}.o", CLANG, [source], *flags)


def object_bytes(build: Build, name: str, lines: Iterable[str], *flags: str) -> bytes:
    """For objects that are copied, since compiling thousands is slow."""
    built = compile_source(build, name, lines, *flags)
    build.run()
    return built.read_bytes()


def linked(build: Build, built: Path, *flags: str) -> Command:
    return [build.make("library.dylib", LD, [built], *flags)]


def mapped(build: Build, objects: Iterable[Mapped]) -> Command:
    """JSON is YAML too. Each object's symbols get addresses of their own."""
    entries = [
        {
            "filename": path,
            "symbols": [
                {"sym": name, "binAddr": (number * len(names) + i + 1) * 256, "size": 0}
                for i, name in enumerate(names)
            ],
        }
        for number, (path, names) in enumerate(objects)
    ]
    debug_map = json.dumps({"triple": "arm64-apple-darwin", "objects": entries})
    return ["-y", write(build.root / "map.yaml", debug_map)]


# A C++ unit of DWARF 4. After it come a function, a structure with its size and line, and a
# variable with its type and its location list.
ABBREVIATIONS = """.byte 1, 0x11, 1, 3, 8, 0x13, 0x0b, 0x11, 1, 0, 0
.byte 2, 0x2e, 1, 3, 8, 0x11, 1, 0x12, 6, 0, 0
.byte 3, 0x13, 1, 0x0b, 0x0b, 0x3b, 6, 0, 0
.byte 4, 0x34, 0, 0x49, 0x13, 2, 0x17, 0, 0, 0"""
FUNCTION = [".byte 2", '.asciz "f"', ".quad Lcode", ".long Lcode_end - Lcode"]


def unit_in_assembly(build: Build, dies: list[str], locations: list[str]) -> Path:
    def section(name: str) -> str:
        return f".section __DWARF,__debug_{name},regular,debug"

    lines = [".globl _f", "_f:", "Lcode:", f".space {4 * len(locations)}", "Lcode_end:"]
    lines += [section("abbrev"), ABBREVIATIONS, section("loc"), *locations, section("info")]
    lines += ["Lunit:", ".long Lend - Lunit - 4", ".short 4", ".long 0", ".byte 8"]
    lines += [".byte 1", '.asciz "a.cpp"', ".byte 4", ".quad Lcode", *dies, ".byte 0", "Lend:"]
    return compile_source(build, "unit.s", lines, "-g0")


def functions(count: int, same: bool = False) -> Iterable[str]:
    return (f"int f{i}(int x) {{ return x + {0 if same else i}; }}" for i in range(count))


def copies(build: Build, count: int) -> list[Path]:
    original = object_bytes(build, "one.cpp", ["struct S { int x; };", 'extern "C" void f(S) {}'])
    return [write(build.root / f"{i}.o", original) for i in range(count)]


def objects(build: Build, count: int) -> Command:
    return mapped(build, ((str(path), ["_f"]) for path in copies(build, count)))


def archive_members(build: Build, count: int) -> Command:
    members = copies(build, count)
    names = [path.name for path in members]
    archive = build.shell_step(
        "all.a", members, f"rm -f all.a && llvm-ar qcS --format=darwin all.a {' '.join(names)}"
    )
    return mapped(build, ((f"{archive}({name})", ["_f"]) for name in names))


def missing_objects(build: Build, count: int) -> Command:
    return mapped(build, ((f"{build.root}/{i}.o", ["_f"]) for i in range(count)))


def units_as_ir(count: int) -> list[str]:
    """Each function's type lies in the first unit."""
    units = ", ".join(f"!{10 + 2 * i}" for i in range(count))
    lines = [
        f"!llvm.dbg.cu = !{{{units}}}",
        "!llvm.module.flags = !{!0, !1}",
        '!0 = !{i32 2, !"Debug Info Version", i32 3}',
        '!1 = !{i32 7, !"Dwarf Version", i32 5}',
        '!2 = !DIFile(filename: "a.c", directory: "/")',
        '!3 = !DISubroutineType(types: !{!DIBasicType(name: "int", size: 32)})',
    ]
    for i in range(count):
        unit, function = 10 + 2 * i, 11 + 2 * i
        lines += [
            f"!{unit} = distinct !DICompileUnit(language: DW_LANG_C, file: !2,"
            " emissionKind: FullDebug)",
            f'!{function} = distinct !DISubprogram(name: "f{i}", file: !2, type: !3,'
            f" unit: !{unit}, spFlags: DISPFlagDefinition)",
            f"define void @f{i}() !dbg !{function}"
            f" {{ ret void, !dbg !DILocation(line: 1, scope: !{function}) }}",
        ]
    return lines


def units_in_one_object(build: Build, count: int) -> Command:
    """As LTO leaves them."""
    return linked(build, compile_source(build, "units.ll", units_as_ir(count), "-w"))


def units_with_one_line_table(build: Build, count: int) -> Command:
    """An assembler makes one table for all the units."""
    source = write(build.root / "units.ll", "\n".join(units_as_ir(count)))
    assembly = build.make("units.s", CLANG, [source], "-w", "-S")
    return linked(build, build.make("units.o", CLANG, [assembly], "-g0"))


def functions_in_one_unit(build: Build, count: int) -> Command:
    return linked(build, compile_source(build, "functions.c", functions(count)))


def index_entries(build: Build, count: int) -> Command:
    lines = (f"namespace n{i} {{ struct S{i} {{}} v{i}; }}" for i in range(count))
    return linked(build, compile_source(build, "entries.cpp", lines))


def entries_under_one_name(build: Build, count: int) -> Command:
    lines = (f"namespace n{i} {{ struct S {{}} v; }}" for i in range(count))
    return linked(build, compile_source(build, "name.cpp", lines))


def members_of_one_class(build: Build, count: int) -> Command:
    members = (f"int m{i}; void f{i}();" for i in range(count))
    return linked(build, compile_source(build, "class.cpp", ["struct S {", *members, "} s;"]))


def symbols_folded_to_one_address(build: Build, count: int) -> Command:
    built = compile_source(build, "folded.c", functions(count, same=True))
    return linked(build, built, "--icf=all", "--keep-icf-stabs")


def line_sequences_in_reverse_order(build: Build, count: int) -> Command:
    order = write(build.root / "order.txt", "".join(f"_f{i}\n" for i in reversed(range(count))))
    return linked(
        build, compile_source(build, "lines.c", functions(count)), "-order_file", str(order)
    )


def variants_of_one_name(build: Build, count: int) -> Command:
    """Each `S` has a member of another name."""
    lines = ["struct S { int m0000000; };", "struct User { struct S *s; } data;"]
    original = object_bytes(build, "variant.c", lines)
    for i in range(count):
        write(build.root / f"{i}.o", original.replace(b"m0000000", b"m%07d" % i))
    return mapped(build, ((f"{build.root}/{i}.o", ["_data"]) for i in range(count)))


def chain_that_ends_in_a_conflict(build: Build, count: int) -> Command:
    """`Hub` refers to every link of the chain, and so is affected by each round of splitting."""
    chain = [f"struct S{i} {{ struct S{i - 1} *next; }} v{i};" for i in range(1, count)]
    hub = ["struct Hub {", *(f"struct S{i} *m{i};" for i in range(count)), "} hub;"]
    built = [
        compile_source(
            build,
            f"{leaf}.c",
            ['#line 1 "chain.c"', f"struct S0 {{ {leaf} x; }} v0;", *chain, *hub],
        )
        for leaf in ("int", "float")
    ]
    return mapped(build, ((str(path), ["_hub"]) for path in built))


def nested_unnamed_structures(build: Build, count: int) -> Command:
    """Written as assembly, as no compiler nests so deep."""
    structure = [f".byte 3, 4\n.long {i}" for i in range(count)]
    dies = [*structure, f".space {count}", *FUNCTION, ".byte 4", ".long Ltype - Lunit", ".long 0"]
    return linked(build, unit_in_assembly(build, ["Ltype:", *dies, ".byte 0"], [".quad 0, 0"]))


def variables_with_one_location_list(build: Build, count: int) -> Command:
    """The list has as many entries as there are variables."""
    variable = [".byte 4", ".long Ltype - Lunit", ".long 0"]
    entries = [f".quad {4 * i}, {4 * i + 4}\n.short 1\n.byte {0x50 + i % 2}" for i in range(count)]
    dies = ["Ltype:", ".byte 3, 4\n.long 1\n.byte 0", *FUNCTION, *variable * count, ".byte 0"]
    return linked(build, unit_in_assembly(build, dies, [*entries, ".quad 0, 0"]))


def functions_with_one_location_list(build: Build, count: int) -> Command:
    """Each has one variable, and one entry of the list."""
    entries = [f".quad {4 * i}, {4 * i + 4}\n.short 1\n.byte {0x50 + i % 2}" for i in range(count)]
    dies = ["Ltype:", ".byte 3, 4\n.long 1\n.byte 0"]
    for i in range(count):
        dies += [".byte 2", f'.asciz "f{i}"', f".quad Lcode + {4 * i}", ".long 4"]
        dies += [".byte 4", ".long Ltype - Lunit", ".long 0", ".byte 0"]
    return linked(build, unit_in_assembly(build, dies, [*entries, ".quad 0, 0"]))


def objects_with_the_same_types(build: Build, count: int) -> Command:
    """Memory should hardly grow, as the output does not."""
    types = [f"struct T{i} {{ int a, b; T0 *p; long get(); }};" for i in range(4000)]
    members = [f"T{i} *m{i};" for i in range(4000)]
    lines = [*types, "struct All {", *members, "};", 'extern "C" void f(All *) {}']
    original = object_bytes(build, "types.cpp", lines, "-fstandalone-debug")
    paths = (write(build.root / f"{i}.o", original) for i in range(count))
    return mapped(build, ((str(path), ["_f"]) for path in paths))


DIMENSIONS: dict[Callable[[Build, int], Command], int] = {
    objects: 1000,
    archive_members: 1000,
    units_in_one_object: 1000,
    units_with_one_line_table: 1000,
    functions_in_one_unit: 10000,
    index_entries: 10000,
    entries_under_one_name: 10000,
    members_of_one_class: 5000,
    symbols_folded_to_one_address: 10000,
    line_sequences_in_reverse_order: 10000,
    missing_objects: 2000,
    variants_of_one_name: 1000,
    chain_that_ends_in_a_conflict: 5000,
    nested_unnamed_structures: 10000,
    variables_with_one_location_list: 10000,
    functions_with_one_location_list: 10000,
    objects_with_the_same_types: 60,
}


def prepare(work: Path) -> Inputs:
    inputs: Inputs = {}
    for make, count in DIMENSIONS.items():
        arguments = inputs[make.__name__.replace("_", " ")] = {}
        for size in sizes_from(count):
            with Build(work / "link/scaling" / f"{make.__name__}-{size}") as build:
                arguments[size] = make(build, size)
    return inputs


def measure(inputs: Inputs, scratch: Path, report: Report) -> None:
    def link(name: str, size: int) -> Command:
        bundle = scratch / f"{name.replace(' ', '_')}-{size}.dSYM"
        return [*LINKERS[OURS], *inputs[name][size], "-o", bundle]

    dimensions = {
        name: measure_growth({size: link(name, size) for size in sizes})
        for name, sizes in inputs.items()
    }
    report_growth(report, dimensions)
