"""What three debuggers find in yaml-cpp, with and without the plugin and dsymkit-index."""

import random
import re
import subprocess
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path

from bench.build import Build
from bench.packages import yaml_cpp
from bench.plugin.splitters import copy_plugin
from bench.report import Report
from bench.tools import GDBS, LLDB, Command, gdb_name

QUERIES_OF_EACH_KIND = 300
SCOPES = ("namespace", "class_type", "structure_type", "union_type")
Inputs = tuple[dict[str, Path], list[Path]]  # the builds by compiler, and their sources


@dataclass(frozen=True)
class Queries:
    functions: list[str]
    lines: list[str]
    types: list[str]

    def all(self) -> list[str]:
        return self.functions + self.lines + self.types


def transcript_of(command: Command) -> str:
    """With the errors, since a query may fail."""
    return subprocess.run(
        command,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
        errors="replace",
        check=False,
    ).stdout


def names_in(program: Path) -> tuple[set[str], set[str]]:
    """The qualified names of the functions that have code, and of the types that are defined."""
    dump = transcript_of(["llvm-dwarfdump", "--debug-info", program])
    with_code = set(re.findall(r'DW_AT_abstract_origin\t\(\w+ "(_Z\w+)"', dump))
    with_code.update(
        transcript_of(["llvm-nm", "--defined-only", "--format=just-symbols", program]).split()
    )
    functions, types = set(), set()
    scopes: list[str | None] = []
    for indent, tag, text in re.findall(r"^0x\w+: ( *)DW_TAG_(\w+)\n((?: .*\n)*)", dump, re.M):
        del scopes[len(indent) // 2 :]
        name = re.search(r'DW_AT_name\t\("(.*)"\)', text)
        if name and None not in scopes:
            qualified = "::".join(filter(None, [*scopes, name[1]]))
            linkage = re.search(r'DW_AT_linkage_name\t\("(.*)"\)', text)
            if tag == "subprogram" and linkage and linkage[1] in with_code:
                functions.add(qualified)
            elif tag in (*SCOPES[1:], "typedef", "enumeration_type") and "_declaration" not in text:
                types.add(qualified)
        scopes.append("" if not scopes else name[1] if name and tag in SCOPES else None)
    return functions, types


def draw_queries(program: Path, sources: Sequence[Path]) -> Queries:
    dice = random.Random(0)

    def draw(names: set[str]) -> list[str]:
        # Half come from the program's own code, which the standard library's would outnumber.
        own = sorted(name for name in names if name.startswith("YAML::"))
        chosen = dice.sample(own, min(len(own), QUERIES_OF_EACH_KIND // 2))
        return chosen + dice.sample(sorted(names - set(chosen)), QUERIES_OF_EACH_KIND - len(chosen))

    lines = [
        f"{source.name}:{number}"
        for source in sources
        for number, text in enumerate(source.read_text().splitlines(), 1)
        if text.startswith("  ") and text.endswith(";")
    ]
    functions, types = names_in(program)
    return Queries(draw(functions), dice.sample(lines, QUERIES_OF_EACH_KIND), draw(types))


def count_found(answer: str) -> int:
    """A breakpoint's locations, or 1 for a type that was found."""
    if several := re.search(r"(\d+) locations", answer):
        return int(several[1])
    return bool(
        re.search(r"Breakpoint \d+( at|: where)|match(es)? found|^\$\d+ = \d", answer, re.M)
    )


def ask_gdb(gdb: Path) -> Callable[[Path, Queries], list[int]]:
    def ask(program: Path, queries: Queries) -> list[int]:
        # Types go first: gdb asks its index only about units that no breakpoint has made it read.
        commands = [f"print sizeof({name})" for name in queries.types]
        commands += [f"break {place}" for place in queries.functions + queries.lines]
        flags = [
            word
            for each in commands
            for word in ("-ex", r"echo (next)\n", "-ex", each, "-ex", "delete")
        ]
        counts = list(
            map(
                count_found,
                transcript_of([gdb, "-nx", "-batch", program, *flags]).split("(next)")[1:],
            )
        )
        return counts[len(queries.types) :] + counts[: len(queries.types)]

    return ask


def ask_lldb(program: Path, queries: Queries) -> list[int]:
    commands = [f'breakpoint set --name "{name}"' for name in queries.functions]
    commands += [
        "breakpoint set --file {} --line {}".format(*line.split(":")) for line in queries.lines
    ]
    commands += [f'image lookup --type "{name}"' for name in queries.types]
    script = program.with_suffix(".lldb")
    script.write_text("\n".join(commands) + "\n")
    source = f"command source --stop-on-error false {script}"
    answers = transcript_of([*LLDB, program, "-o", source]).split("(lldb) ")
    return list(map(count_found, answers[-len(commands) :]))


def prepare(work: Path) -> Inputs:
    plugin = copy_plugin(work)
    flags, sources = yaml_cpp(work)
    compilers = {
        "clang++": ["clang++"],
        "g++": ["g++"],
        "plugin": ["clang++", f"-fpass-plugin={plugin}"],
    }
    programs = {}
    for name, compiler in compilers.items():
        with Build(work / "index" / f"yaml-cpp-{name}") as build:
            depends = [plugin] * (name == "plugin")
            objects = build.compile_each([*compiler, *flags, "-g"], sources, depends)
            programs[name] = build.make("parse", compiler[:1], objects)
    return programs, sources


def indexed(program: Path, *flags: str) -> Path:
    result = program.with_name("parse" + "".join(flags))
    subprocess.run(["dsymkit-index", "--quiet", *flags, program, "-o", result], check=True)
    return result


def row(queries: Queries, counts: list[int], stock: list[int]) -> list[str]:
    size = QUERIES_OF_EACH_KIND
    totals = [f"{sum(counts[start : start + size]):,}" for start in range(0, 3 * size, size)]
    fewer = [
        query
        for query, now, before in zip(queries.all(), counts, stock, strict=True)
        if now < before
    ]
    print(*(f"fewer: {query}\n" for query in fewer[:5]), sep="", end="")
    return [*totals, str(len(fewer))]


def measure(inputs: Inputs, _: Path, report: Report) -> None:
    programs, sources = inputs
    debuggers = {gdb_name(gdb): ask_gdb(gdb) for gdb in GDBS} | {"lldb": ask_lldb}
    rows = []
    for compiler in ("clang++", "g++"):
        stock = programs[compiler]
        variants = {"stock": stock, "`--gdb-index`": indexed(stock, "--gdb-index")}
        if compiler == "clang++":
            variants["plugin"] = programs["plugin"]
        queries = draw_queries(stock, sources)
        for debugger, ask in debuggers.items():
            only_lldb = {"`--complete`": indexed(stock, "--complete")} if debugger == "lldb" else {}
            counts = {
                name: ask(program, queries) for name, program in (variants | only_lldb).items()
            }
            rows += [
                [compiler, debugger, name, *row(queries, each, counts["stock"])]
                for name, each in counts.items()
            ]
    header = ["Compiler", "Debugger", "Build", "By name", "By line", "Types", "Queries with fewer"]
    report.table("found", f"Found for {QUERIES_OF_EACH_KIND} queries of each kind", header, rows)
