"""Writes an Xcode archive with many small libraries, whose debug files are in one dSYM bundle."""

import subprocess
import tempfile
from pathlib import Path

RECIPE = """
echo 'int one(void) { return 1; }' > one.c
clang --target=arm64-apple-macos13 -g -c one.c
ld64.lld -dylib -arch arm64 -platform_version macos 13 13 one.o -o library
dsymutil --flat library
llvm-dwarfdump --uuid library
"""


def write_archive(count: int, archive: Path) -> None:
    """The libraries are copies of one, each with a UUID of its own."""
    with tempfile.TemporaryDirectory() as scratch:
        listing = subprocess.check_output(["bash", "-ec", RECIPE], cwd=scratch, text=True)
        originals = {
            archive / "Products": Path(scratch, "library").read_bytes(),
            archive / "dSYMs/All.dSYM/Contents/Resources/DWARF": Path(
                scratch, "library.dwarf"
            ).read_bytes(),
        }
    uuid = bytes.fromhex(listing.split()[1].replace("-", ""))
    for folder, original in originals.items():
        folder.mkdir(parents=True)
        for number in range(count):
            own = uuid[:12] + number.to_bytes(4, "big")
            (folder / f"library{number}").write_bytes(original.replace(uuid, own))
