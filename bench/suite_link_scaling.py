"""What ten times the input costs dsymkit-link, along each dimension that has been quadratic in some
linker. Inputs come from clang, and from ld64.lld or a YAML debug map."""

import json
import shutil
import subprocess
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path

from measure import Command, compare, print_table

LD = ["ld64.lld", "-arch", "arm64", "-platform_version", "macos", "13", "13", "-dylib"]
LINK = ["dsymkit-link", "--wrap=never"]
Mapped = tuple[str, Sequence[str]]


def compile_source(folder: Path, name: str, lines: Iterable[str], *flags: str) -> Path:
    source = folder / name
    source.write_text("\n".join(lines) + "\n")
    clang = ["clang", "--target=arm64-apple-macos13", "-gdwarf-5", "-c"]
    subprocess.run([*clang, *flags, source, "-o", source.with_suffix(".o")], check=True)
    return source.with_suffix(".o")


def linked(built: Path, *flags: str) -> Command:
    binary = built.with_suffix(".dylib")
    subprocess.run([*LD, *flags, built, "-o", binary], check=True)
    return [binary]


def mapped(folder: Path, objects: Iterable[Mapped]) -> Command:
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
    (folder / "map.yaml").write_text(
        json.dumps({"triple": "arm64-apple-darwin", "objects": entries})
    )
    return ["-y", folder / "map.yaml"]


# A C++ unit of DWARF 4. After it come a function, a structure with its size and line, and a
# variable with its type and its location list.
ABBREVIATIONS = """.byte 1, 0x11, 1, 3, 8, 0x13, 0x0b, 0x11, 1, 0, 0
.byte 2, 0x2e, 1, 3, 8, 0x11, 1, 0x12, 6, 0, 0
.byte 3, 0x13, 1, 0x0b, 0x0b, 0x3b, 6, 0, 0
.byte 4, 0x34, 0, 0x49, 0x13, 2, 0x17, 0, 0, 0"""
FUNCTION = [".byte 2", '.asciz "f"', ".quad Lcode", ".long Lcode_end - Lcode"]


def unit_in_assembly(folder: Path, dies: list[str], locations: list[str]) -> Path:
    def section(name: str) -> str:
        return f".section __DWARF,__debug_{name},regular,debug"

    lines = [".globl _f", "_f:", "Lcode:", f".space {4 * len(locations)}", "Lcode_end:"]
    lines += [section("abbrev"), ABBREVIATIONS, section("loc"), *locations, section("info")]
    lines += ["Lunit:", ".long Lend - Lunit - 4", ".short 4", ".long 0", ".byte 8"]
    lines += [".byte 1", '.asciz "a.cpp"', ".byte 4", ".quad Lcode", *dies, ".byte 0", "Lend:"]
    return compile_source(folder, "unit.s", lines, "-g0")


def functions(count: int, same: bool = False) -> Iterable[str]:
    return (f"int f{i}(int x) {{ return x + {0 if same else i}; }}" for i in range(count))


def copies(folder: Path, count: int) -> list[Path]:
    original = compile_source(
        folder, "one.cpp", ["struct S { int x; };", 'extern "C" void f(S) {}']
    )
    return [Path(shutil.copy(original, folder / f"{i}.o")) for i in range(count)]


def objects(folder: Path, count: int) -> Command:
    return mapped(folder, ((str(path), ["_f"]) for path in copies(folder, count)))


def archive_members(folder: Path, count: int) -> Command:
    names = [path.name for path in copies(folder, count)]
    subprocess.run(["llvm-ar", "qcS", "--format=darwin", "all.a", *names], cwd=folder, check=True)
    return mapped(folder, ((f"{folder}/all.a({name})", ["_f"]) for name in names))


def missing_objects(folder: Path, count: int) -> Command:
    return mapped(folder, ((f"{folder}/{i}.o", ["_f"]) for i in range(count)))


def units_in_one_object(folder: Path, count: int) -> Command:
    """As LTO leaves them. Each function's type lies in the first unit."""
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
    return linked(compile_source(folder, "units.ll", lines, "-w"))


def units_with_one_line_table(folder: Path, count: int) -> Command:
    """An assembler makes one table for all the units."""
    units_in_one_object(folder, count)
    assembly = compile_source(folder, "text.ll", [(folder / "units.ll").read_text()], "-w", "-S")
    return linked(compile_source(folder, "units.s", [assembly.read_text()], "-g0"))


def functions_in_one_unit(folder: Path, count: int) -> Command:
    return linked(compile_source(folder, "functions.c", functions(count)))


def index_entries(folder: Path, count: int) -> Command:
    lines = (f"namespace n{i} {{ struct S{i} {{}} v{i}; }}" for i in range(count))
    return linked(compile_source(folder, "entries.cpp", lines))


def entries_under_one_name(folder: Path, count: int) -> Command:
    lines = (f"namespace n{i} {{ struct S {{}} v; }}" for i in range(count))
    return linked(compile_source(folder, "name.cpp", lines))


def members_of_one_class(folder: Path, count: int) -> Command:
    members = (f"int m{i}; void f{i}();" for i in range(count))
    return linked(compile_source(folder, "class.cpp", ["struct S {", *members, "} s;"]))


def symbols_folded_to_one_address(folder: Path, count: int) -> Command:
    built = compile_source(folder, "folded.c", functions(count, same=True))
    return linked(built, "--icf=all", "--keep-icf-stabs")


def line_sequences_in_reverse_order(folder: Path, count: int) -> Command:
    order = folder / "order.txt"
    order.write_text("".join(f"_f{i}\n" for i in reversed(range(count))))
    return linked(compile_source(folder, "lines.c", functions(count)), "-order_file", str(order))


def variants_of_one_name(folder: Path, count: int) -> Command:
    """Each `S` has a member of another name. The copies are patched, as compiling them is slow."""
    lines = ["struct S { int m0000000; };", "struct User { struct S *s; } data;"]
    original = compile_source(folder, "variant.c", lines).read_bytes()
    for i in range(count):
        (folder / f"{i}.o").write_bytes(original.replace(b"m0000000", b"m%07d" % i))
    return mapped(folder, ((f"{folder}/{i}.o", ["_data"]) for i in range(count)))


def chain_that_ends_in_a_conflict(folder: Path, count: int) -> Command:
    """`Hub` refers to every link of the chain, and so is affected by each round of splitting."""
    chain = [f"struct S{i} {{ struct S{i - 1} *next; }} v{i};" for i in range(1, count)]
    hub = ["struct Hub {", *(f"struct S{i} *m{i};" for i in range(count)), "} hub;"]
    built = [
        compile_source(folder, "chain.c", [f"struct S0 {{ {leaf} x; }} v0;", *chain, *hub]).rename(
            folder / f"{leaf}.o"
        )
        for leaf in ("int", "float")
    ]
    return mapped(folder, ((str(path), ["_hub"]) for path in built))


def nested_unnamed_structures(folder: Path, count: int) -> Command:
    """Written as assembly, as no compiler nests so deep."""
    structure = [f".byte 3, 4\n.long {i}" for i in range(count)]
    dies = [*structure, f".space {count}", *FUNCTION, ".byte 4", ".long Ltype - Lunit", ".long 0"]
    return linked(unit_in_assembly(folder, ["Ltype:", *dies, ".byte 0"], [".quad 0, 0"]))


def variables_with_one_location_list(folder: Path, count: int) -> Command:
    """The list has as many entries as there are variables."""
    variable = [".byte 4", ".long Ltype - Lunit", ".long 0"]
    entries = [f".quad {4 * i}, {4 * i + 4}\n.short 1\n.byte {0x50 + i % 2}" for i in range(count)]
    dies = ["Ltype:", ".byte 3, 4\n.long 1\n.byte 0", *FUNCTION, *variable * count, ".byte 0"]
    return linked(unit_in_assembly(folder, dies, [*entries, ".quad 0, 0"]))


def functions_with_one_location_list(folder: Path, count: int) -> Command:
    """Each has one variable, and one entry of the list."""
    entries = [f".quad {4 * i}, {4 * i + 4}\n.short 1\n.byte {0x50 + i % 2}" for i in range(count)]
    dies = ["Ltype:", ".byte 3, 4\n.long 1\n.byte 0"]
    for i in range(count):
        dies += [".byte 2", f'.asciz "f{i}"', f".quad Lcode + {4 * i}", ".long 4"]
        dies += [".byte 4", ".long Ltype - Lunit", ".long 0", ".byte 0"]
    return linked(unit_in_assembly(folder, dies, [*entries, ".quad 0, 0"]))


def objects_with_the_same_types(folder: Path, count: int) -> Command:
    """Memory should hardly grow, as the output does not."""
    types = [f"struct T{i} {{ int a, b; T0 *p; long get(); }};" for i in range(4000)]
    members = [f"T{i} *m{i};" for i in range(4000)]
    lines = [*types, "struct All {", *members, "};", 'extern "C" void f(All *) {}']
    original = compile_source(folder, "types.cpp", lines, "-fstandalone-debug")
    paths = (shutil.copy(original, folder / f"{i}.o") for i in range(count))
    return mapped(folder, ((str(path), ["_f"]) for path in paths))


DIMENSIONS: dict[Callable[[Path, int], Command], int] = {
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


def run(work: Path) -> None:
    rows = []
    for make, count in DIMENSIONS.items():
        commands: dict[str, Command] = {}
        for size in (count, 10 * count):
            folder = work / "link-scaling" / f"{make.__name__}-{size}"
            shutil.rmtree(folder, ignore_errors=True)
            folder.mkdir(parents=True)
            commands[str(size)] = [*LINK, *make(folder, size), "-o", folder / "out.dSYM"]
        small, large = compare(commands, runs=7).values()
        rows.append(
            [
                make.__name__.replace("_", " "),
                f"{count:,} to {10 * count:,}",
                f"{large.seconds:.3f}",
                f"{large.seconds / small.seconds:.1f}x",
                f"{large.megabytes / small.megabytes:.1f}x",
            ]
        )
    print_table("Ten times the input", ["Dimension", "Sizes", "Larger, s", "Time", "Memory"], rows)
