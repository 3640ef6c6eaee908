"""Plants a template, a long name and an inlined function, and sizes them with llvm-dwarfdump."""

import json
import re
from pathlib import Path

from adds_up import output_of

INSTANCES, CALLS = 40, 60
LONG_NAME = "long_" + "n" * 20_000
HOT_LINE = 2
SOURCE = [
    "volatile int sink;",
    "inline __attribute__((always_inline)) void hot() { sink = 1; sink = 2; }",
    "namespace shop { template <int Width> struct Big {",
    *(f"int field_{i};" for i in range(100)),
    "}; }",
    *(f"shop::Big<{i}> big_{i};" for i in range(INSTANCES)),
    f"typedef int {LONG_NAME}; {LONG_NAME} user;",
    "int main() {",
    *(f"hot(); sink = {i};" for i in range(CALLS)),
    "}",
]


def size_of_dies(is_planted):
    """The bytes of the chosen DIEs, of those below them, and of their strings."""
    dump = output_of("llvm-dwarfdump", "--debug-info", "-v", "app")
    dies = re.findall(r"^0x(\w+):( +)(\S.*\n(?:.+\n)*)", dump + "\n", re.M)
    total, strings, planted_depth = 0, set(), None
    for (offset, indent, text), (end, _, _) in zip(dies, dies[1:], strict=False):
        if planted_depth is None or len(indent) <= planted_depth:
            planted_depth = len(indent) if is_planted(text) else None
        if planted_depth is not None:
            total += int(end, 16) - int(offset, 16)
            strings.update(re.findall(r'DW_FORM_strp.* = "(.*)"', text))
    return total + sum(len(string) + 1 for string in strings)


def size_of_line_rows(line):
    """The bytes of the operations that lead up to each row of this line."""
    dump = output_of("llvm-dwarfdump", "--debug-line", "-v", "app")
    total, start, has_row = 0, None, None
    for offset, row_line in re.findall(r"^0x(\w{8}): |^ +0x\w{16} +(\d+)", dump, re.M):
        if row_line:
            has_row = int(row_line)
        elif start is None or has_row is not None:
            total += int(offset, 16) - start if has_row == line else 0
            start, has_row = int(offset, 16), None
    return total


Path("app.cpp").write_text("\n".join(SOURCE))
output_of("clang++", "-gdwarf-4", "-O1", "-fuse-ld=lld", "app.cpp", "-o", "app")
report = json.loads(output_of("dsymkit-size", "--format=json", "app"))
rows = {row.pop("name"): row for row in report["rows"]}

big = size_of_dies(lambda die: die.startswith("DW_TAG_structure_type"))
assert rows["shop::Big"] == {"bytes": big, "count": INSTANCES, "copies": INSTANCES}, big
long = size_of_dies(lambda die: die.startswith("DW_TAG_typedef"))
assert long > len(LONG_NAME) and rows[LONG_NAME] == {"bytes": long}, long
hot = size_of_dies(lambda die: "_Z3hotv" in die) + size_of_line_rows(HOT_LINE)
assert rows["hot"] == {"bytes": hot, "count": 1, "copies": CALLS}, (hot, rows["hot"])
