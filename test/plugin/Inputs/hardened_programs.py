"""Generated programs must print the same with and without the plugin, under each hardening flag.

usage: hardened_programs.py PLUGIN [--programs N] [--seed N] [--only REGEX]

A program is a chain of functions that keep many values live across unlikely branches, jump tables,
cleanups and throws. The programs of one batch share a source file and a set of flags.
"""

import argparse
import random
import re
import subprocess
import sys
from pathlib import Path

DRIVER = Path(__file__).with_name("hardened_driver.cpp")
STEPPED = "-DUNWIND_AT_EACH_STEP"
X86_64 = [
    STEPPED,
    f"{STEPPED} -fcf-protection=full -fno-omit-frame-pointer",
    f"{STEPPED} -fstack-protector-all -fstack-clash-protection -mstackrealign",
    "-mretpoline -mharden-sls=all",
    "-mfunction-return=thunk-extern -fzero-call-used-regs=used",
    "-mspeculative-load-hardening",
    "-mlvi-hardening",
    "-mseses",
    "-fsanitize=kcfi -fpatchable-function-entry=7,2",
    "-fsanitize=safe-stack -fno-asynchronous-unwind-tables",
    "-fxray-instrument -fxray-instruction-threshold=1 -DPATCH_SLEDS",
]
AARCH64 = [
    "-mbranch-protection=standard",
    "-mbranch-protection=bti -fomit-frame-pointer -mfix-cortex-a53-835769",
    "-mbranch-protection=bti+pac-ret+leaf+b-key",
    "-mbranch-protection=bti+pac-ret+pc -DNO_THROWS",
    "-mbranch-protection=standard -fno-asynchronous-unwind-tables",
    "-mbranch-protection=standard -mharden-sls=all",
    "-mbranch-protection=standard -mspeculative-load-hardening",
    "-mbranch-protection=standard -fsanitize=shadow-call-stack -ffixed-x18 -DNO_THROWS",
    "-mbranch-protection=standard -fsanitize=kcfi -fpatchable-function-entry=4,2",
    "-mbranch-protection=standard -fstack-protector-all -fstack-clash-protection",
    "-mbranch-protection=standard -faarch64-jump-table-hardening -fzero-call-used-regs=used",
]
SETUPS = [("x86_64", flags) for flags in X86_64] + [("aarch64", flags) for flags in AARCH64]
PROGRAMS_PER_BATCH = 23

PRELUDE = """
using Word = unsigned long;
extern volatile Word cells[64];
Word mix(Word), mixMany(Word, Word, Word, Word, Word, Word, Word, Word, Word, Word);
[[gnu::cold]] Word complain(Word);
void touch(volatile char *);
struct Guard { Word value; ~Guard(); };
#ifdef NO_THROWS
#define throw return
#endif
#define RARELY(condition) __builtin_expect(!!(condition), 0)
"""


class Function:
    def __init__(self, dice, callee):
        self.dice, self.callee = dice, callee
        self.values = dice.choice([3, 9, 14, 17, 22, 30])
        self.makes_calls = callee is not None

    def value(self):
        return f"v{self.dice.randrange(self.values)}"

    def condition(self):
        return f"({self.value()} >> {self.dice.randrange(20)} & 3) == 1"

    def arithmetic(self):
        operator = self.dice.choice("+^-")
        cell = f"cells[{self.dice.randrange(64)}]"
        return self.dice.choice(
            [
                f"{self.value()} {operator}= {self.value()} * {cell} + 1;",
                f"{cell} = {self.value()} {operator} {self.value()} >> 3;",
            ]
        )

    def block(self, depth):
        return " ".join(self.statement(depth) for _ in range(self.dice.randint(1, 3)))

    def statement(self, depth):
        kinds = ["arithmetic"]
        if depth:
            kinds += ["rare", "rare", "switch", "loop", "return"]
        if self.makes_calls:
            kinds += ["call", "call", "throw"] + ["guard", "catch", "array"] * bool(depth)
        kind, target = self.dice.choice(kinds), self.value()
        if kind == "arithmetic":
            return self.arithmetic()
        if kind == "call":
            many = ", ".join(self.value() for _ in range(10))
            calls = [f"{self.callee}({target})"] * 3 + [f"complain({target})", f"mixMany({many})"]
            return f"{target} += {self.dice.choice([*calls, f'indirect({target})'])};"
        if kind == "throw":
            return f"if ({self.condition()} && {self.condition()}) throw {target};"
        body = self.block(depth - 1)
        if kind == "switch":
            cases = " ".join(f"case {n}: {self.arithmetic()} break;" for n in range(5))
            return f"switch ({target} % 7) {{ {cases} [[unlikely]] case 5: {{ {body} }} }}"
        if kind == "array":
            size = self.dice.choice([f"{target} % 64 + 1", "40", "9000"])
            return f"{{ alignas(32) volatile char bytes[{size}]; touch(bytes); {body} }}"
        filler = self.arithmetic() + self.arithmetic()
        return {
            "rare": f"if (RARELY({self.condition()})) {{ {filler} {body} }}",
            "loop": f"for (Word n = {target} % 3; n; --n) {{ {body} }}",
            "return": f"if (RARELY({self.condition()})) {{ {body} return {target}; }}",
            "guard": f"{{ Guard guard{{{target}}}; {body} }}",
            "catch": f"try {{ {body} }} catch (Word thrown) {{ {target} ^= thrown; {filler} }}",
        }[kind]

    def text(self, name):
        numbers = range(self.values)
        # An exit before the first call lets the compiler move the prologue past it. Either side of
        # that exit may be the cold one.
        early = self.dice.choice(["", "RARELY(x % 5 == 0)", "!RARELY(x % 5 != 0)"])
        leave = "cells[1] = x; cells[2] = x * x; return cells[3];"
        return "\n  ".join(
            [
                f"[[gnu::noinline]] Word {name}(Word x) {{",
                f"if ({early}) {{ {leave} }}" * bool(early),
                "x = mix(x);" * self.makes_calls,
                *(f"Word v{n} = cells[{n}] + x;" for n in numbers),
                *(self.statement(2) for _ in range(self.dice.randint(3, 5))),
                *(f"cells[{n + 32}] = v{n};" for n in numbers),
                f"return {self.value()};\n}}\n",
            ]
        )


def write_batch(path, seeds):
    text = PRELUDE + "Word (*volatile indirect)(Word) = mix;\n"
    for seed in seeds:
        dice, callee = random.Random(seed), None
        for level in range(3):
            text += Function(dice, callee).text(f"level{level}of{seed}")
            callee = f"level{level}of{seed}"
    entries = "".join(f"level2of{seed}, " for seed in seeds)
    path.write_text(f"{text}Word (*programs[])(Word) = {{{entries}nullptr}};\n")


def output_of(*command):
    result = subprocess.run(command, capture_output=True, text=True, check=False, timeout=120)
    return (
        result.stdout
        + result.stderr
        + f"exit status {result.returncode}\n" * bool(result.returncode)
    )


def build_and_run(arch, flags, *plugin):
    compile_ = ["clang++", f"--target={arch}-linux-gnu", "-std=c++20", "-O2", "-w", *flags.split()]
    subprocess.run([*compile_, *plugin, "-c", "batch.cpp"], check=True)
    # qemu enforces BTI only in a file that is marked for it, which Debian's start-up files are not.
    start = ["-nostartfiles", "-Wl,-z,bti-report=error"] if arch == "aarch64" else []
    link = ["-fuse-ld=lld", "-Wl,-z,keep-text-section-prefix", *start, "-o", "batch"]
    subprocess.run([*compile_, "driver.o", "batch.o", *link], check=True)
    qemu = ["qemu-aarch64", "-cpu", "max,pauth-impdef=on", "-L", "/usr/aarch64-linux-gnu"]
    return output_of(*(qemu if arch == "aarch64" else []), "./batch")


def check_batch(plugin, arch, flags, seeds):
    """The number of parts that the plugin made, or None if the outputs differ."""
    write_batch(Path("batch.cpp"), seeds)
    driver = ["clang++", f"--target={arch}-linux-gnu", "-O1", "-w", *flags.split(), "-c", DRIVER]
    subprocess.run([*driver, "-fno-xray-instrument", "-o", "driver.o"], check=True)
    expected = build_and_run(arch, flags)
    actual = build_and_run(arch, flags, f"-fpass-plugin={plugin}")
    if actual == expected and re.fullmatch(rf"([0-9a-f]+ \d+\n){{{len(seeds)}}}", expected):
        return len(re.findall(r"\.(cold|eh)$", output_of("llvm-nm", "batch"), re.M))
    print(f"FAILED: {arch} {flags}, seeds from {seeds[0]}")
    print(f"without the plugin:\n{expected[-300:]}with it:\n{actual[-300:]}")
    return None


def main():
    parser = argparse.ArgumentParser()
    parser.add_argument("plugin")
    parser.add_argument("--programs", type=int, default=2 * len(SETUPS))
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--only", default="")
    options = parser.parse_args()
    setups = [setup for setup in SETUPS if re.search(options.only, " ".join(setup))]
    size = min(PROGRAMS_PER_BATCH, -(-options.programs // len(setups)))
    seeds = range(options.seed, options.seed + options.programs)
    failed = False
    for number, start in enumerate(range(0, len(seeds), size)):
        arch, flags = setups[number % len(setups)]
        batch = seeds[start : start + size]
        parts = check_batch(options.plugin, arch, flags, batch)
        failed |= parts is None
        if parts is not None:
            print(f"{len(batch)} programs, {parts} parts: {arch} {flags}", flush=True)
    sys.exit(failed)


main()
