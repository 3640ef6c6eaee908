"""lldb's side of shrink_sessions.py."""

import json
import struct
from pathlib import Path
from typing import Any

import lldb

AT_RANDOM = 25
MOST_FRAMES = 5
MOST_MEMBERS = 6


def describe(value: lldb.SBValue) -> str:
    if value.GetError().Fail():
        return f"error: {value.GetError()}"
    kind = value.GetType().GetCanonicalType()
    return f"{kind.GetName()} = {value.GetValue()} {value.GetSummary()}"


def describe_with_members(path: str, value: lldb.SBValue, depth: int) -> list[tuple[str, str]]:
    answers = [(path, describe(value))]
    for number in range(value.GetNumChildren(MOST_MEMBERS) if depth else 0):
        member = value.GetChildAtIndex(number)
        answers += describe_with_members(f"{path}.{number}:{member.GetName()}", member, depth - 1)
    return answers


def place_of(frame: lldb.SBFrame) -> str:
    return f"{frame.GetPC():#x} {frame.GetFunctionName()} {frame.GetLineEntry()}"


def ask_at_stop(thread: lldb.SBThread, expressions: list[str]) -> list[tuple[str, str]]:
    answers = []
    for number in range(MOST_FRAMES):
        frame = thread.GetFrameAtIndex(number)
        answers.append((f"frame {number}", place_of(frame)))
        for position, value in enumerate(frame.GetVariables(True, True, False, True)):
            path = f"frame {number}, {position}: {value.GetName()}"
            answers += describe_with_members(path, value, 0 if number else 2)
    options = lldb.SBExpressionOptions()
    options.SetTimeoutInMicroSeconds(0)
    options.SetIgnoreBreakpoints(True)
    for expression in expressions:
        value = thread.GetFrameAtIndex(0).EvaluateExpression(expression, options)
        answers.append((expression, describe(value)))
    for number, step in enumerate((thread.StepInto, thread.StepOver, thread.StepInto)):
        step()
        answers.append((f"step {number}", place_of(thread.GetFrameAtIndex(0))))
    return answers


def locations_of(target: lldb.SBTarget, name: str) -> tuple[str, str]:
    stop = target.BreakpointCreateByName(name)
    addresses = sorted(place.GetAddress().GetFileAddress() for place in stop)
    target.BreakpointDelete(stop.GetID())
    return name, str(addresses)


def start(target: lldb.SBTarget, plan: dict[str, Any]) -> lldb.SBProcess:
    launch = lldb.SBLaunchInfo(plan["arguments"])
    launch.SetEnvironmentEntries(plan["environment"], False)
    launch.SetLaunchFlags(lldb.eLaunchFlagStopAtEntry | lldb.eLaunchFlagDisableASLR)
    error = lldb.SBError()
    process = target.Launch(launch, error)
    assert error.Success(), error
    vector = Path(f"/proc/{process.GetProcessID()}/auxv").read_bytes()
    # The stack's canary comes from there.
    process.WriteMemory(dict(struct.iter_unpack("QQ", vector))[AT_RANDOM], bytes(16), error)
    for address in plan["functions"]:
        place = target.GetModuleAtIndex(0).ResolveFileAddress(address)
        target.BreakpointCreateBySBAddress(place).SetOneShot(True)
    return process


def __lldb_init_module(debugger: lldb.SBDebugger, _: object) -> None:
    plan = json.loads(Path("plan.json").read_text())
    debugger.SetAsync(False)
    # lldb 22's formatter crashes on gcc's unique_ptr, in a file that is not shrunk too.
    debugger.HandleCommand("type category disable --language c++")
    # Whether a step within std:: leaves it differs from run to run of one file, so never leave.
    debugger.HandleCommand('settings set target.process.thread.step-avoid-regexp "^$"')
    target = debugger.CreateTarget("program")
    stops = [[locations_of(target, name) for name in plan["names"]]]
    process = start(target, plan)
    while len(stops) <= plan["stops"]:
        process.Continue()
        process.GetSelectedThread().StepOver()  # past the prologue
        if process.GetState() != lldb.eStateStopped:
            break
        stops.append(ask_at_stop(process.GetSelectedThread(), plan["expressions"]))
    process.Kill()
    Path("answers.json").write_text(json.dumps(stops))
