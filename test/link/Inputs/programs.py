"""Seeded random programs in which types of one name, place and size often differ.

All units of a program include one header, but each sets the macros in it for itself, and sees the
definitions of only some of the types that the header declares.
"""

import random

SCALARS = ["int", "unsigned", "float", "long", "double", "char", "KNOB0", "KNOB1"]
KNOBS = {
    "KNOB0": ["int", "int", "float"],
    "KNOB1": ["long", "long", "long", "double"],
    "WIDTH": [1, 1, 1, 2],
    "UNDERLYING": ["short", "short", "short", "long"],
    "EXTRA": ["", "", "", "virtual void extra();"],
}
CXX_PRELUDE = """
template <typename T> struct Box { T item; template <typename U> int with(U) { return 1; } };
template <typename T, int N> struct Array { typedef T Item; Item items[N]; enum { size = N }; };
template <typename... T> struct Pack { static constexpr int count = sizeof...(T); };
template <typename T> using To = T *;
"""


class Program:
    """`files` maps each file's name to its text. `units` are to be compiled with `flags`."""

    def __init__(self, seed):
        self.random = random.Random(seed)
        self.pick = self.random.choice
        self.is_c = self.random.random() < 0.35
        self.has_module = self.random.random() < 0.25
        self.types = list(SCALARS)
        self.names = 0
        # Any type may point to these, which makes cycles, and hides conflicts behind declarations.
        self.opaque = [self.name("N") for _ in range(self.random.randint(1, 4))]
        self.files = {}
        self.flags = [self.pick(["-gdwarf-4", "-gdwarf-5"]), self.pick(["-O0", "-O2"])]
        # A module spells names in full, which the comparison of facts cannot match to simple ones.
        simple_names = [] if self.has_module else ["-gsimple-template-names"]
        self.flags += self.pick([[], [], simple_names, ["-fno-standalone-debug"]])
        if self.has_module:
            self.add_module()
        self.add_header()
        self.units = [f"unit{n}.{'c' if self.is_c else 'cpp'}" for n in range(self.pick([2, 3, 4]))]
        shared_types = list(self.types)
        for number, unit in enumerate(self.units):
            self.types = list(shared_types)
            self.files[unit] = self.unit(number)

    def name(self, prefix):
        self.names += 1
        return f"{prefix}{self.names}"

    def type(self, depth=0):
        if self.opaque and self.random.random() < 0.15:
            return f"__typeof__(struct {self.pick(self.opaque)} *)"
        inner = self.pick(self.types) if depth > 1 else self.type(depth + 1)
        if self.is_c:
            forms = ["__typeof__({} *)", "__typeof__({0} (*)({0}, int))"]
        else:
            forms = ["To<{}>", "Box<{}>", "Array<{}, 2>", "Array<{}, 3>::Item", "Pack<{}>"]
            forms += ["To<{0}({0}, int)>"]
        return self.pick(["{}"] * 7 + forms).format(inner)

    def members(self, depth=0):
        members = []
        for _ in range(self.random.randint(1, 3)):
            name, roll = self.name("m"), self.random.randrange(8)
            if roll == 0 and depth < 2:
                members.append(f"struct {{ {self.members(depth + 1)} }} {name};")
            elif roll == 1:
                members.append(f"unsigned {name} : WIDTH;")
            else:
                members.append(f"{self.type()} {name};")
        return " ".join(members)

    def definition(self, may_be_local=True):
        """Each form is how the type is spelled, and its definition."""
        forms = [
            ("struct {0}", "struct {0} {{ {1} struct {0} *next; }};"),
            ("{0}", "typedef struct {{ {1} }} {0};"),
            ("{0}", "typedef union {{ int whole; KNOB0 part; }} *{0};"),
            ("enum {0}", "enum {0} {{ {0}a = WIDTH, {0}b }};"),
            ("{0}", "typedef enum {{ {0}a = WIDTH }} {0};"),
            ("{0}", "typedef {2} {0};"),
        ]
        if not self.is_c:
            forms += [
                ("{0}", "struct {0} {{ {1} int use() {{ return 0; }} }};"),
                ("n::{0}", "namespace n {{ struct {0} {{ {1} }}; }}"),
                ("{0}::Inner", "struct {0} {{ struct Inner {{ {1} }}; }};"),
                ("{0}", "enum class {0} : UNDERLYING;"),
                ("{0}", "struct {0} {{ EXTRA virtual int run({2}) {{ return 0; }} }};"),
                ("{0}", "struct {0} {{ static const int limit = WIDTH; {1} }};"),
            ]
        if not self.is_c and may_be_local:
            forms += [
                ("{0}", "namespace {{ struct {0} {{ {1} }}; }}"),
                ("decltype({0}())", "inline auto {0}() {{ struct R {{ {1} }}; return R(); }}"),
            ]
        spelling, form = self.pick(forms)
        name = self.name("T")
        text = form.format(name, self.members(), self.type())
        self.types.append(spelling.format(name))
        return text

    def knobs(self):
        return [f"#undef {k}\n#define {k} {self.pick(values)}" for k, values in KNOBS.items()]

    def add_module(self):
        opaque, self.opaque = self.opaque, []
        lines = [*self.knobs(), "" if self.is_c else CXX_PRELUDE]
        lines += [self.definition(may_be_local=False) for _ in range(self.random.randint(2, 5))]
        self.opaque = opaque
        self.common_knobs = self.knobs()
        self.files["module.h"] = "\n".join(lines) + "\n"
        self.files["module.modulemap"] = 'module M { header "module.h" export * }\n'
        self.flags += ["-gmodules", "-fmodules", "-fmodules-cache-path=cache"]

    def add_header(self):
        lines = ["" if self.is_c or self.has_module else CXX_PRELUDE]
        lines += [f"struct {name};" for name in self.opaque]
        lines += [self.definition(not self.has_module) for _ in range(self.random.randint(2, 8))]
        for name in self.opaque:
            lines += [f"#ifdef SEES_{name}", f"struct {name} {{ {self.members()} }};", "#endif"]
        self.files["shared.h"] = "\n".join(lines) + "\n"

    def unit(self, number):
        # In units that import a module, dsymutil merges by name even under --no-odr. So it is a
        # sound reference for them only if they agree on the header, and name nothing else alike.
        knobs = self.common_knobs if self.has_module else self.knobs()
        lines = ['#include "module.h"' if self.has_module else "", *knobs]
        lines += [f"#define SEES_{name}" for name in self.opaque if self.random.random() < 0.6]
        lines.append('#include "shared.h"')
        # Units number their own types alike, so those share names too.
        self.names = 1000 * (number + 1 if self.has_module else 1)
        lines += [self.definition() for _ in range(self.random.randint(0, 3))]
        for index in range(self.random.randint(1, 5)):
            name = f"{number}_{index}"
            lines.append(f"__attribute__((used)) {self.type()} global{name};")
            body = f"struct Result {{ {self.members()} }}; "
            if self.is_c:
                body += "struct Result result; return !in + sizeof result;"
            else:
                body += f"Box<{self.pick(['Result', self.type()])}> box{{}};"
                body += "auto f = [&] { return !in; }; return box.with(f) + box.with(in) + f();"
            lines.append(f"int function{name}({self.type()} *in) {{ {body} }}")
        return "\n".join(lines) + "\n"
