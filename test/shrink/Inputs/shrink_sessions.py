"""Runs a program under a debugger before and after it is shrunk, and compares every answer.

usage: shrink_sessions.py gdb|lldb BEFORE AFTER [EXPRESSION..]

The debuggers load shrink_in_gdb.py and shrink_in_lldb.py, which read the plan and write the answers
as JSON. At each stop they ask for the frames with their variables, for those variables' members,
and for the plan's expressions, and then they step.
"""

import json
import os
import random
import re
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path

from shrink_frames import code_addresses, output_of

HERE = Path(__file__).resolve().parent
SEED = 19
# Two runs must compute the same values, so nothing may tell them the time or give them entropy.
STEADY_WORLD = """
#include <string.h>
long time(long *out) { return out ? *out = 1 : 1; }
long clock(void) { return 1; }
int getpid(void) { return 1; }
int gettimeofday(long *out, void *zone) { out[0] = out[1] = 1; return 0; }
int clock_gettime(int clock, long *out) { out[0] = out[1] = 1; return 0; }
long getrandom(void *out, size_t size, unsigned flags) { memset(out, 1, size); return size; }
"""
NO_ANSWER = re.compile(r"^error:|<incomplete type>|<No data fields>")

Session = list[list[tuple[str, str]]]


@dataclass
class Comparison:
    stops: int = 0
    answers: int = 0
    gained: int = 0  # answers that were errors or incomplete before
    unsteady: int = 0  # answers that differ between two runs of the original
    changed: list[str] = field(default_factory=list)


def choose_functions(program: Path, count: int) -> list[int]:
    table = subprocess.check_output(["llvm-nm", "--defined-only", program], text=True)
    functions = {int(m[1], 16): m[2] for m in re.finditer(r"(?m)^(\w+) [tTW] (\S+)$", table)}
    starts = sorted(address for address, name in functions.items() if name != "_start")
    return random.Random(SEED).sample(starts, min(count, len(starts)))


def choose_names(program: Path, count: int) -> list[str]:
    """Qualified names as a user types them, of inlined functions too."""
    addresses = random.Random(SEED).choices(code_addresses(program), k=count)
    symbolizer = ("llvm-symbolizer", "--no-demangle", f"--obj={program}")
    frames = output_of(*symbolizer, given="\n".join(map(hex, addresses))).split("\n\n")
    symbols = "\n".join(frame.partition("\n")[0] for frame in frames)
    names = output_of("llvm-cxxfilt", "--no-params", given=symbols).split("\n")
    return sorted(name for name in set(names) if re.fullmatch(r"[\w:~]+", name))


def record(debugger: str, program: Path, folder: Path) -> Session:
    """The questions and answers of each stop. The first has those from before the run."""
    shutil.copy(program, folder / "program")
    (folder / "answers.json").unlink(missing_ok=True)
    if "gdb" in Path(debugger).name:
        command = [debugger, "-nx", "-batch", "-x", f"{HERE}/shrink_in_gdb.py"]
    else:
        script = f"command script import '{HERE}/shrink_in_lldb.py'"
        command = [debugger, "--no-lldbinit", "--batch", "-o", script]
    environment = {"PATH": os.environ["PATH"], "PYTHONDONTWRITEBYTECODE": "1"}
    done = subprocess.run(
        command, cwd=folder, env=environment, capture_output=True, timeout=900, check=False
    )
    if not (folder / "answers.json").exists():
        sys.exit(f"{debugger} failed on {program}:\n{done.stderr[:3000].decode(errors='replace')}")
    stops: Session = json.loads((folder / "answers.json").read_text())
    return stops


def compare_sessions(
    debugger: str,
    before: Path,
    after: Path,
    arguments: Sequence[str] = (),
    expressions: Sequence[str] = (),
    stops: int = 20,
) -> Comparison:
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        compiler = ["gcc", "-shared", "-fPIC", "-xc", "-", "-o", f"{folder}/steady.so"]
        subprocess.run(compiler, input=STEADY_WORLD, text=True, check=True)
        plan = {
            "arguments": arguments,
            "expressions": expressions,
            "stops": stops,
            "names": choose_names(before, 4 * stops),
            "functions": choose_functions(before, 4 * stops),
            # malloc marks the chunks in its cache with a random number.
            "environment": ["LD_PRELOAD=./steady.so", "GLIBC_TUNABLES=glibc.malloc.tcache_count=0"],
        }
        (folder / "plan.json").write_text(json.dumps(plan))
        old, new = (record(debugger, path, folder) for path in (before, after))
        result = compare_answers(old, new, old)
        if result.changed:
            result = compare_answers(old, new, record(debugger, before, folder))
    return result


def compare_answers(old: Session, new: Session, control: Session) -> Comparison:
    """`control` is a second session of the original. Uninitialized variables may differ in it."""
    result = Comparison(stops=len(old) - 1)
    if not len(old) == len(new) == len(control):
        result.changed.append(f"{len(old)} and {len(control)} stops became {len(new)}")
    for number, (asked, *others) in enumerate(zip(old, new, control, strict=False)):
        answers, repeated = map(dict, others)
        for question, was in asked:
            now = answers.get(question, "error: there is no such member")
            result.answers += 1
            if was != repeated.get(question):
                result.unsteady += 1
            elif was != now and NO_ANSWER.search(was):
                result.gained += not NO_ANSWER.search(now)
            elif was != now:
                result.changed.append(f"stop {number}, {question}:\n{was}\nbecame\n{now}")
    return result


def main() -> None:
    debugger, before, after, *expressions = sys.argv[1:]
    result = compare_sessions(debugger, Path(before), Path(after), expressions=expressions)
    print(*result.changed[:5], f"{result.answers} answers at {result.stops} stops", sep="\n")
    sys.exit(bool(result.changed) or result.stops == 0)


if __name__ == "__main__":
    main()
