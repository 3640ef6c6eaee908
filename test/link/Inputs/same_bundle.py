"""usage: same_bundle.py BINARY [FLAG..]

Runs dsymutil, and checks that all but the DWARF in BINARY.dSYM agrees with its result: every other
file, and Swift's sections. The relocation maps hold offsets into different DWARF, so ours must list
every symbol that dsymutil's does, and each field that it lists must hold its symbol's address.
"""

import plistlib
import re
import shutil
import subprocess
import sys
from pathlib import Path

FIELD = re.compile(
    r"offset: (\w+), size: (\w+), addend: (\w+), symName: ['\"]?(.*?)['\"]?, (?:symObjAddr: \w+, )?"
    r"symBinAddr: (\w+)"
)
SECTION = re.compile(
    r"sectname (\S+)\s+segname __DWARF\s+addr (\w+)\s+size (\w+)\s+offset (\d+)\s+align \S+ \((\d+)"
)


def sections_of(file):
    """Each name's address, alignment and contents."""
    headers = subprocess.check_output(["llvm-objdump", "--macho", "-p", file], text=True)
    data = file.read_bytes()
    return {
        name: (int(address, 16), int(alignment), data[int(offset) :][: int(size, 16)])
        for name, address, size, offset, alignment in SECTION.findall(headers)
    }


def swift_sections(file):
    """Only the reflection sections depend on where they are."""
    return {
        name: section if name.startswith("__swift5") else section[1:]
        for name, section in sections_of(file).items()
        if name.startswith("__swift")
    }


def checked_symbols(relocation_map, dwarf_file):
    sections = sections_of(dwarf_file)
    lists = relocation_map.read_text().split("debug-addr-relocations:")
    symbols = set()
    for text, section in zip(lists, ("__debug_info", "__debug_addr"), strict=False):
        fields = FIELD.findall(text)
        offsets = [int(field[0], 16) for field in fields]
        assert offsets == sorted(set(offsets)), f"the offsets in {section} do not rise"
        for offset, size, addend, name, address in fields:
            found = sections[section][2][int(offset, 16) :][: int(size, 16)]
            expected = int(address, 16) + int(addend, 16)
            assert int.from_bytes(found, "little") == expected, f"{section}+{offset} is not {name}"
            symbols.add(int(address, 16))
    return symbols


def files_of(bundle):
    return sorted(path.relative_to(bundle) for path in bundle.rglob("*") if path.is_file())


binary = Path(sys.argv[1])
ours = binary.with_name(f"{binary.name}.dSYM")
theirs = Path("from-dsymutil") / ours.name
shutil.rmtree(theirs, ignore_errors=True)
subprocess.run(["dsymutil", *sys.argv[1:], "-o", theirs], check=True)
assert files_of(ours) == files_of(theirs), f"{files_of(ours)} are not {files_of(theirs)}"
dwarf = Path("Contents/Resources/DWARF") / binary.name
for file in files_of(ours):
    if file == dwarf:
        mine, wanted = swift_sections(ours / file), swift_sections(theirs / file)
        assert mine == wanted, f"{list(mine)} differ from {list(wanted)}"
    elif file.name == "Info.plist":
        mine, wanted = (plistlib.loads((bundle / file).read_bytes()) for bundle in (ours, theirs))
        assert mine == wanted, f"{mine} is not {wanted}"
    elif "Relocations" not in file.parts:
        assert (ours / file).read_bytes() == (theirs / file).read_bytes(), f"{file} differs"
    else:
        wanted = {int(field[4], 16) for field in FIELD.findall((theirs / file).read_text())}
        missing = wanted - checked_symbols(ours / file, ours / dwarf)
        assert not missing, f"{file} lacks the symbols at {list(map(hex, missing))}"
