"""Asks lldb the same questions of our dSYM and of both dsymutils', and counts worse answers.

The questions are a seeded sample of what a dSYM that shares nothing describes.
"""

import random
import re
import subprocess
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice
from pathlib import Path

from bench.link import corpus
from bench.link.workload import LINKERS, OURS, PEERS, Workload
from bench.report import Report
from bench.tools import LLDB, require

WORKLOADS = ["libcxx-ld64", "libcxx-lto", "binutils"]
QUESTIONS_OF_A_KIND = 40
MOST_LINES_READ = 2_000_000
CLASSES = {"structure_type", "class_type", "union_type"}
Answers = dict[str, str | None]


@dataclass
class Die:
    tag: str
    depth: int
    name: str = ""
    is_declaration: bool = False


def dies_with_scopes(file: Path) -> Iterator[tuple[Die, list[Die]]]:
    path: list[Die] = []
    with subprocess.Popen(
        ["llvm-dwarfdump", file], stdout=subprocess.PIPE, text=True, errors="replace"
    ) as dump:
        assert dump.stdout
        for line in islice(dump.stdout, MOST_LINES_READ):
            if start := re.match(r"0x\w+:( +)DW_TAG_(\w+)", line):
                if path:
                    yield path[-1], path[1:-1]
                path = [die for die in path if die.depth < len(start[1])]
                path.append(Die(start[2], len(start[1])))
            elif name := re.match(r'\s+DW_AT_name\s+\("(.*)"\)', line):
                path[-1].name = name[1]
            elif "DW_AT_declaration" in line:
                path[-1].is_declaration = True
        dump.kill()


def questions_about(file: Path) -> dict[str, list[str]]:
    found: dict[str, set[str]] = defaultdict(set)
    for die, scopes in dies_with_scopes(file):
        if not die.name or any(not s.name or s.tag == "subprogram" for s in scopes):
            continue
        scope = "::".join(s.name for s in scopes)
        name = f"{scope}::{die.name}" if scope else die.name
        is_member = bool(scopes) and scopes[-1].tag in CLASSES
        if die.tag == "subprogram":
            found["breakpoints"].add(f"breakpoint set -n '{name}'")
        elif die.is_declaration:
            continue
        elif die.tag == "member":
            found["members"].add(f"expr -- sizeof((({scope} *)0)->{die.name})")
        elif die.tag == "enumerator":
            found["nested names"].add(f"expr -- (long){name}")
        elif die.tag in {*CLASSES, "typedef", "enumeration_type"}:
            found["nested names" if is_member else "sizes"].add(f"expr -- sizeof({name})")
    generator = random.Random(0)
    return {
        kind: generator.sample(sorted(each), min(len(each), QUESTIONS_OF_A_KIND))
        for kind, each in sorted(found.items())
    }


def ask(file: Path, questions: list[str]) -> Answers:
    script = file.parents[4] / "questions.lldb"
    script.write_text("\n".join(questions) + "\n")
    source = f"command source --stop-on-error false {script}"
    lldb: list[str | Path] = [*LLDB, "-o", source, file]
    output = subprocess.run(lldb, capture_output=True, text=True, errors="replace", check=False)
    answers: Answers = {}
    for exchange in output.stdout.split("(lldb) "):
        question, _, reply = exchange.partition("\n")
        if value := re.search(r"\$\d+ = (.*)|: (\d+) locations", reply):
            answers[question] = value[1] or value[2]
        else:
            answers[question] = "1" if ": where = " in reply else None
    return answers


def is_worse(question: str, ours: str | None, peers: list[str]) -> bool:
    if question.startswith("breakpoint"):
        return int(ours or 0) < max(map(int, peers), default=0)
    return bool(peers) and ours not in peers


def examine(load: Workload) -> Iterator[list[str]]:
    subprocess.run(["dsymutil", "--no-odr", load.binary, "-o", load.dsym("no-odr")], check=True)
    kinds = questions_about(load.dwarf("no-odr"))
    answers = {}
    for linker in LINKERS:
        subprocess.run(load.command(linker), check=True)
        answers[linker] = ask(load.dwarf(linker), [q for each in kinds.values() for q in each])
    for kind, questions in kinds.items():
        worse = 0
        for question in questions:
            theirs = [answer for peer in PEERS if (answer := answers[peer][question])]
            if is_worse(question, answers[OURS][question], theirs):
                print(f"{load.name}: {question}: {answers[OURS][question]}, against {theirs}")
                worse += 1
        answered = (sum(bool(answers[linker][q]) for q in questions) for linker in LINKERS)
        yield [load.name, kind, *map(str, (len(questions), *answered, worse))]


def prepare(work: Path) -> dict[str, Path]:
    return corpus.build(work, WORKLOADS)


def measure(binaries: dict[str, Path], scratch: Path, report: Report) -> None:
    rows = [row for binary in binaries.values() for row in examine(Workload(binary, scratch))]
    header = ["Workload", "Kind", "Asked", *LINKERS, "Ours is worse"]
    report.table("answers", "Questions that lldb answers", header, rows)
    require(all(row[-1] == "0" for row in rows), "lldb answers a question worse with our dSYM")
