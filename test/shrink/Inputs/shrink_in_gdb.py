"""gdb's side of shrink_sessions.py."""

import json
import shlex
import struct
from pathlib import Path
from typing import Any

import gdb

AT_RANDOM, AT_ENTRY = 25, 9
MOST_MEMBERS = 6


class FirstCall(gdb.Breakpoint):
    """Stops once, but not in a call that a question makes."""

    is_armed = False
    was_hit = False

    def stop(self) -> bool:
        stops = FirstCall.is_armed and not self.was_hit
        self.was_hit |= stops
        return stops


def ask(command: str) -> tuple[str, str]:
    try:
        return command, gdb.execute(command, to_string=True)
    except (gdb.error, UnicodeError) as error:
        return command, f"error: {error}"


def locations_of(name: str) -> tuple[str, str]:
    try:
        places = gdb.decode_line(name)[1]
    except gdb.error as error:
        return name, f"error: {error}"
    # gdb also matches a lambda in the function, but only if the two hash to one bucket.
    places = [place for place in places if ")::" not in ask(f"info symbol {place.pc}")[1]]
    symbol = gdb.lookup_global_symbol(name)
    file = symbol and Path(symbol.symtab.filename).name
    return name, f"{file} {sorted({(place.pc, place.line) for place in places})}"


def members_of(variable: gdb.Symbol) -> list[str]:
    kind = variable.type.strip_typedefs()
    name = variable.name
    if kind.code in (gdb.TYPE_CODE_PTR, gdb.TYPE_CODE_REF):
        name = f"(*{name})" if kind.code == gdb.TYPE_CODE_PTR else name
        kind = kind.target().strip_typedefs()
    if kind.code not in (gdb.TYPE_CODE_STRUCT, gdb.TYPE_CODE_UNION):
        return []
    fields = [f.name for f in kind.fields() if f.name and hasattr(f, "bitpos")]
    return [name, *(f"{name}.{field}" for field in fields[:MOST_MEMBERS])]


def ask_at_stop(expressions: list[str]) -> list[tuple[str, str]]:
    try:
        variables = [s for s in gdb.selected_frame().block() if s.is_argument or s.is_variable]
    except RuntimeError:  # The code has no debug info.
        variables = []
    members = [member for variable in variables for member in members_of(variable)]
    values = dict.fromkeys(members + expressions)
    answers = [ask("bt full 5"), *(ask(f"output {value}") for value in values)]
    for number, command in enumerate(("step", "next", "step")):
        ask(command)
        answers.append((f"{command} {number}", ask("frame")[1] + ask("output $pc")[1]))
    return [*answers, ("bt full, after the steps", ask("bt full 2")[1])]


def start(plan: dict[str, Any]) -> list[FirstCall]:
    for setting in plan["environment"]:
        gdb.execute(f"set environment {setting}")
    gdb.execute(f"starti {shlex.join(plan['arguments'])} >/dev/null")
    process = gdb.selected_inferior()
    vector = dict(struct.iter_unpack("QQ", Path(f"/proc/{process.pid}/auxv").read_bytes()))
    process.write_memory(vector[AT_RANDOM], bytes(16))  # The stack's canary comes from there.
    shift = vector[AT_ENTRY] - struct.unpack_from("Q", Path("program").read_bytes(), 24)[0]
    return [FirstCall(f"*{address + shift}", internal=True) for address in plan["functions"]]


def main() -> None:
    plan = json.loads(Path("plan.json").read_text())
    for setting in (
        "width 0",
        "unwindonsignal on",
        "print elements 40",
        "auto-load off",
        "breakpoint always-inserted on",
    ):
        ask(f"set {setting}")
    gdb.execute("file program")
    stops = [[locations_of(name) for name in plan["names"]]]
    breakpoints = start(plan)
    while len(stops) <= plan["stops"]:
        FirstCall.is_armed = True
        ask("continue")
        FirstCall.is_armed = False
        for done in [stop for stop in breakpoints if stop.was_hit]:
            breakpoints.remove(done)
            done.delete()
        ask("next")  # past the prologue
        if not gdb.selected_inferior().pid:
            break
        stops.append(ask_at_stop(plan["expressions"]))
    Path("answers.json").write_text(json.dumps(stops))


main()
