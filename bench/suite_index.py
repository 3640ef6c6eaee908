"""dsymkit-index: what it leaves working, its speed beside its peers, and its growth."""

import re
import subprocess
from pathlib import Path

from index_programs import build_all, link_copies, link_type_units, write_type_units
from measure import Command, compare, print_table

NESTED_TYPE = (
    "testing::internal::TypeParameterizedTestSuiteRegistry::TypeParameterizedTestSuiteInfo"
)
FUNCTION = "testing::UnitTest::Run"
LLDB = ["lldb", "--no-lldbinit", "--batch"]
TIMED_PROGRAMS = ["gcc", "gcc-O2", "clang", "clang-plugin"]
COPIES = 20
TYPE_UNITS = (2_000, 20_000)


def ours(source: Path, target: Path, *flags: str) -> Command:
    complete = [] if "--no-index" in flags else ["--complete"]
    return ["dsymkit-index", "--quiet", "--threads=2", *complete, *flags, source, "-o", target]


def expect(command: Command, pattern: str = "") -> None:
    result = subprocess.run(command, capture_output=True, text=True, errors="replace", check=False)
    if result.returncode != 0 or not re.search(pattern, result.stdout):
        raise SystemExit(f"bench: {command} failed:\n{result.stdout[-999:]}{result.stderr[-999:]}")


def megabytes(path: Path) -> str:
    return f"{path.stat().st_size / 1e6:.2f} MB"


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


def report_programs(programs: dict[str, Path]) -> None:
    rows = []
    for name, program in programs.items():
        rows.append([name, megabytes(program)])
        for form in ("none", "zlib", "zstd"):
            result = program.with_suffix(f".{form}")
            expect(ours(program, result, f"--compress={form}"))
            check_consumers(name, result)
            if readelf_complaints(result) != readelf_complaints(program):
                raise SystemExit(f"bench: readelf has new complaints about {result}")
            rows[-1].append(megabytes(result))
    header = ["Build", "As linked", "Indexed", "With zlib", "With zstd"]
    print_table("GoogleTest, checked by its run, the verifier, lldb, gdb and readelf", header, rows)


def report_speed(programs: dict[str, Path], folder: Path) -> None:
    dwarfutil = ["llvm-dwarfutil", "-j", "2", "--no-garbage-collection"]
    in_place = ["sh", "-c", 'cp "$0" "$1" && gdb-add-index "$1"']
    rows = []
    for name, program in programs.items():
        commands: dict[str, Command] = {
            "ours": ours(program, folder / "ours"),
            "dwarfutil": [*dwarfutil, "--build-accelerator=DWARF", program, folder / "dwarfutil"],
            "gdb": [*in_place, program, folder / "gdb"],
        }
        own, *peers = compare(commands).values()
        cells = [f"{peer.seconds:.2f} s ({peer.seconds / own.seconds:.0f}x)" for peer in peers]
        memory = f"{own.megabytes / peers[0].megabytes:.2f}x"
        rows.append([name, megabytes(program), f"{own.seconds:.3f} s", *cells, memory])
    header = ["Build", "Size", "dsymkit-index", "llvm-dwarfutil", "gdb-add-index", "Memory"]
    print_table("Indexing on two threads, and memory against llvm-dwarfutil", header, rows)


def report_debugger(programs: dict[str, Path], folder: Path) -> None:
    stop = [*LLDB, "-o", f"breakpoint set --name {FUNCTION}", "-o", "run", "-o", "kill"]
    rows = []
    for name, program in programs.items():
        indexed = folder / "indexed"
        expect(ours(program, indexed))
        expect([*stop, indexed], "stop reason = breakpoint")
        before, after = compare({"before": [*stop, program], "after": [*stop, indexed]}).values()
        cells = [f"{cost.seconds:.2f} s, {cost.megabytes:.0f} MB" for cost in (before, after)]
        rows.append([name, *cells, f"{before.seconds / after.seconds:.2f}x"])
    print_table("lldb's time to a first breakpoint", ["Build", "Before", "After", "Speed"], rows)


def report_growth(folder: Path) -> None:
    jobs: dict[str, dict[int, Command]] = {}
    for count in TYPE_UNITS:
        plain, packed = write_type_units(folder, count), folder / f"packed-{count}.o"
        expect(ours(plain, packed, "--no-index", "--compress=zstd"))
        for linker in ("bfd", "lld"):
            linked = link_type_units(packed, linker)
            if linked.read_bytes() != link_type_units(plain, linker).read_bytes():
                raise SystemExit(f"bench: {linker} links {packed} and {plain} differently")
        objcopy = ["llvm-objcopy", "--compress-debug-sections=zstd"]
        commands: dict[str, Command] = {
            "Compress the object": ours(plain, packed, "--no-index", "--compress=zstd"),
            "The same with llvm-objcopy": [*objcopy, plain, folder / "objcopy.o"],
            "Index the linked library": ours(linked, folder / f"indexed-{count}"),
        }
        for job, command in commands.items():
            jobs.setdefault(job, {})[count] = command

    costs = compare({f"{job} {n}": jobs[job][n] for job in jobs for n in TYPE_UNITS}, runs=5)
    times = {job: [costs[f"{job} {n}"].seconds for n in TYPE_UNITS] for job in jobs}
    rows = [[job, f"{a:.3f} s", f"{b:.3f} s", f"{b / a:.1f}x"] for job, (a, b) in times.items()]
    own, peer, _ = times.values()
    speeds = [f"{theirs / mine:.1f}x" for mine, theirs in zip(own, peer, strict=True)]
    rows.insert(2, ["Speed against llvm-objcopy", *speeds, ""])
    header = ["Job", *(f"{count:,} units" for count in TYPE_UNITS), "Growth"]
    print_table("Type units, each with a function in its own section", header, rows)


def run(work: Path) -> None:
    folder = work / "index"
    folder.mkdir(exist_ok=True)
    programs = build_all(folder)
    report_programs(programs)
    timed = {name: programs[name] for name in TIMED_PROGRAMS}
    timed[f"clang, {COPIES} copies"] = link_copies(programs["clang"], COPIES)
    report_speed(timed, folder)
    report_debugger(timed, folder)
    report_growth(folder)
