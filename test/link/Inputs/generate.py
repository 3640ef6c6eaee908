"""Links seeded random C++ programs, and compares each with `dsymutil --no-odr`.

All units of a program include one header, but each sets the macros in it for itself. So types of
one name, place and size often differ. Each program is then checked for what a comparison by names
cannot see: every variable's type must have the same whole structure as in the reference.

usage: generate.py FIRST_SEED COUNT
"""

import random
import subprocess
import sys
from pathlib import Path

SCALARS = ["int", "unsigned", "float", "long", "double", "char", "KNOB0", "KNOB1"]
PRELUDE = """
template <typename T> struct Box { T item; template <typename U> int with(U) { return 1; } };
template <typename T, int N> struct Array { typedef T Item; Item items[N]; enum { size = N }; };
template <typename... T> struct Pack { static constexpr int count = sizeof...(T); };
// Completes the target. A mere declaration would gain members from whichever unit defines it.
template <typename T> using To = decltype(void(sizeof(T)), (T *)nullptr);
"""


class Program:
    def __init__(self, seed):
        self.random = random.Random(seed)
        self.types = list(SCALARS)
        self.names = 0

    def name(self, prefix):
        self.names += 1
        return f"{prefix}{self.names}"

    def type(self, depth=0):
        inner = self.random.choice(self.types) if depth > 1 else self.type(depth + 1)
        forms = ["{}"] * 6 + ["To<{}>", "Box<{}>", "Array<{}, 2>", "Array<{}, 3>::Item", "Pack<{}>"]
        return self.random.choice(forms).format(inner)

    def members(self, depth=0):
        members = []
        for _ in range(self.random.randint(1, 3)):
            name, roll = self.name("m"), self.random.randrange(8)
            if roll == 0 and depth < 2:
                keyword = self.random.choice(["struct", "union"])
                members.append(f"{keyword} {{ {self.members(depth + 1)} }} {name};")
            elif roll == 1:
                members.append(f"unsigned {name} : WIDTH;")
            else:
                members.append(f"{self.type()} {name};")
        return " ".join(members)

    def definition(self):
        name = self.name("T")
        forms = [
            (name, "struct {0} {{ {1} {0} *next; int use() {{ return 0; }} }};"),
            (name, "typedef struct {{ {1} }} {0};"),
            (name, "namespace {{ struct {0} {{ {1} }}; }}"),
            (f"n::{name}", "namespace n {{ union {0} {{ {1} }}; }}"),
            (f"{name}::Inner", "struct {0} {{ struct Inner {{ {1} }}; }};"),
            (name, "enum {0} {{ {0}a = WIDTH, {0}b }};"),
            (name, "typedef {2} {0};"),
            (f"decltype({name}())", "inline auto {0}() {{ struct R {{ {1} }}; return R(); }}"),
        ]
        spelling, form = self.random.choice(forms)
        text = form.format(name, self.members(), self.type())
        self.types.append(spelling)
        return text

    def unit(self, number, header_types):
        self.types = list(header_types)
        pick = self.random.choice
        lines = [
            f"#define KNOB0 {pick(['int', 'int', 'float'])}",
            f"#define KNOB1 {pick(['long', 'long', 'long', 'double'])}",
            f"#define WIDTH {pick([1, 1, 1, 2])}",
            '#include "shared.h"',
        ]
        # Units number their own types alike, so those share names too.
        self.names = 1000
        lines += [self.definition() for _ in range(self.random.randint(0, 3))]
        for index in range(self.random.randint(1, 5)):
            name = f"{number}_{index}"
            lines.append(f"__attribute__((used)) {self.type()} global{name};")
            lines.append(
                f"int function{name}(To<{self.type()}> in) {{ struct Result {{ {self.members()} }};"
                f" Box<{pick(['Result', self.type()])}> box{{}}; auto f = [&] {{ return !in; }};"
                f" return box.with(f) + box.with(in) + f(); }}"
            )
        return "\n".join(lines) + "\n"


def run(*command):
    return subprocess.run(command, check=True, capture_output=True, text=True).stdout


def check(seed):
    program = Program(seed)
    header = [program.definition() for _ in range(program.random.randint(2, 8))]
    Path("shared.h").write_text(PRELUDE + "\n".join(header) + "\n")
    header_types = list(program.types)
    units = [f"unit{number}" for number in range(program.random.randint(2, 4))]
    for number, unit in enumerate(units):
        Path(f"{unit}.cpp").write_text(program.unit(number, header_types))
    choices = (["-gdwarf-4", "-gdwarf-5"], ["-O0", "-O2"], ["-g", "-gsimple-template-names"])
    flags = [program.random.choice(choice) for choice in choices]
    run("clang", "--target=arm64-apple-macos13", "-w", "-c", *flags, *(f"{u}.cpp" for u in units))
    platform = ["-arch", "arm64", "-platform_version", "macos", "13", "13"]
    objects = [f"{unit}.o" for unit in units]
    run("ld64.lld", *platform, "-dylib", "-undefined", "dynamic_lookup", *objects, "-o", "lib")
    run(Path(__file__).with_name("link.sh"), "--compare", "lib")
    reference, ours = (
        sorted(run("dsym-facts", "--structure", f"{dsym}/Contents/Resources/DWARF/lib").split("\n"))
        for dsym in ("lib.reference.dSYM", "lib.dSYM")
    )
    if ours != reference or len(reference) < len(units):
        sys.exit(f"seed {seed}: structures differ: {set(ours) ^ set(reference)}")


first, count = map(int, sys.argv[1:])
for seed in range(first, first + count):
    try:
        check(seed)
    except subprocess.CalledProcessError as error:
        sys.exit(f"seed {seed}: {error}\n{error.stderr}")
print(f"{count} programs agree")
