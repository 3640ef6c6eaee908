"""Damages one attribute at random in each of many objects, links each with dsymkit-link and with
dsymutil, and counts the functions and lines that only dsymutil keeps.

usage: damage_attributes.py COUNT
"""

import random
import re
import resource
import subprocess
import sys
from pathlib import Path

from damage import find_section

CLANG = ["clang", "--target=arm64-apple-macos13", "-nostdlibinc", "-c", "-O2"]
LD = ["ld64.lld", "-arch", "arm64", "-platform_version", "macos", "13", "13", "-dylib"]
SIZES = {"data1": 1, "data2": 2, "data4": 4, "strx1": 1, "addr": 8}
SIZES |= {"ref4": 4, "strp": 4, "sec_offset": 4}


def output(*command):
    return subprocess.run(command, check=True, capture_output=True, errors="replace").stdout


def attribute_bytes(dump):
    """For each attribute that takes room, where it starts and how many bytes it has at least."""
    spans = []
    for die in re.finditer(r"^0x(\w{8}): +DW_TAG.*\n((?:  .*\n)*)", dump, re.MULTILINE):
        position = int(die[1], 16) + 1
        for form, value in re.findall(r"DW_AT_\w+ \[DW_FORM_(\w+)\]\s+(.*)", die[2]):
            if form in ("flag_present", "implicit_const"):
                continue
            spans.append((position, SIZES.get(form, 1)))
            # The dump does not say how long these are, so what follows them is not found.
            if form not in SIZES and not re.search(r"indexed \((0x|000000)[0-7]?\w\)", value):
                break
            position += SIZES.get(form, 1)
    return spans


def facts(file):
    dump = subprocess.run(
        ["llvm-dwarfdump", "--debug-info", "--debug-line", file],
        capture_output=True,
        errors="replace",
    ).stdout
    functions = re.findall(r"DW_TAG_subprogram\n(?:  .*\n)*?\s+DW_AT_low_pc\s+\((0x\w+)\)", dump)
    rows = re.findall(r"^(0x\w{16}) +(\d+) +(\d+) (?!.*end_sequence)", dump, re.MULTILINE)
    return set(functions), set(rows)


def limit_resources():
    """Some damage sends dsymutil into a loop that takes all the memory there is."""
    resource.setrlimit(resource.RLIMIT_AS, (1 << 30, 1 << 30))
    resource.setrlimit(resource.RLIMIT_CPU, (5, 5))
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))


def build(version):
    name = f"dwarf{version}"
    output(*CLANG, f"-gdwarf-{version}", Path(__file__).with_name("account.cpp"), "-o", f"{name}.o")
    output(*LD, "-undefined", "dynamic_lookup", f"{name}.o", "-o", name)
    output("dsymutil", "-f", name, "-o", "sound")
    spans = attribute_bytes(output("llvm-dwarfdump", "-v", "--debug-info", f"{name}.o"))
    return name, Path(f"{name}.o").read_bytes(), spans, facts("sound")


programs = [build(4), build(5)]
lost = [0, 0]
survived = 0
for seed in range(int(sys.argv[1])):
    generator = random.Random(seed)
    name, original, spans, sound = generator.choice(programs)
    data = bytearray(original)
    position, size = generator.choice(spans)
    at = find_section(data, "__debug_info")[0] + position + generator.randrange(size)
    data[at] ^= generator.randrange(1, 256)
    Path(f"{name}.o").write_bytes(data)
    flags = ["-f", "--no-object-timestamp", name, "-o"]
    output("dsymkit-link", "--wrap=never", *flags, "ours")
    theirs = ["dsymutil", "--reproducer=Off", "-j1", *flags, "theirs"]
    if subprocess.run(theirs, capture_output=True, preexec_fn=limit_resources).returncode:
        continue
    survived += 1
    # What the damage made up is no loss.
    for kind, (right, theirs, ours) in enumerate(
        zip(sound, facts("theirs"), facts("ours"), strict=True)
    ):
        if missing := (right & theirs) - ours:
            print(f"seed {seed}: {name} at {position:#x} lacks {sorted(missing)[:3]}")
            lost[kind] += len(missing)
print(
    f"{lost[0]} functions and {lost[1]} lines lost in the {survived} links that dsymutil survived"
)
