"""Links seeded random programs, and compares each with `dsymutil --no-odr`.

Every fact and every type must agree, no type may have more copies than variants, and no
specification may lead to a later unit. Dropping repeats early must change no byte.
With --keep-going, it counts the programs that fail.

usage: generate.py FIRST_SEED COUNT [--keep-going]
"""

import subprocess
import sys
import tempfile
from pathlib import Path

from programs import Program

PLATFORM = ["-arch", "arm64", "-platform_version", "macos", "13", "13"]
DWARF = "Contents/Resources/DWARF/lib"


def check(seed, folder):
    def run(*command):
        subprocess.run(command, cwd=folder, check=True, capture_output=True, text=True)

    program = Program(seed)
    for name, text in program.files.items():
        (folder / name).write_text(text)
    run("clang", "--target=arm64-apple-macos13", "-w", "-c", *program.flags, *program.units)
    objects = [Path(unit).with_suffix(".o") for unit in program.units]
    run("ld64.lld", *PLATFORM, "-dylib", "-undefined", "dynamic_lookup", *objects, "-o", "lib")
    run("dsymkit-link", "--wrap=never", "--werror", "lib")
    run(
        "dsymkit-link",
        "--wrap=never",
        "--duplicate-threshold=0",
        "-j1",
        "lib",
        "-o",
        "repeats.dSYM",
    )
    run("cmp", f"lib.dSYM/{DWARF}", f"repeats.dSYM/{DWARF}")
    run("dsymkit-verify", "--require-index", "--require-parents", "--werror", "lib.dSYM")
    run("dsymutil", "--no-odr", "lib", "-o", "reference.dSYM")
    if not program.has_module:
        return run("compare-dsyms", "--copies", "reference.dSYM", "lib.dSYM")
    # dsymutil merges a module's types by name even so, which hides their variants.
    run("compare-dsyms", "reference.dSYM", "lib.dSYM")
    run("dsymkit-link", "--wrap=never", "--no-odr", "--flat", "lib")
    run("dsym-types", "--copies", "lib.dwarf", f"lib.dSYM/{DWARF}")


first, count = map(int, sys.argv[1:3])
failures = 0
for seed in range(first, first + count):
    with tempfile.TemporaryDirectory(dir=".") as scratch:
        try:
            check(seed, Path(scratch).resolve())
        except subprocess.CalledProcessError as error:
            failures += 1
            print(f"seed {seed}: {error}\n{error.stdout}{error.stderr}", flush=True)
            if "--keep-going" not in sys.argv:
                sys.exit(1)
print(f"{count - failures} programs agree" + f", and {failures} do not" * (failures > 0))
sys.exit(failures > 0)
