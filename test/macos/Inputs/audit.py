"""usage: audit.py DIST_DIR LIBSYSTEM_TBD"""

import hashlib
import os
import plistlib
import re
import struct
import subprocess
import sys
from pathlib import Path


def output(*command):
    return subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True).stdout


def check_signature(path, commands):
    """The kernel hashes each page before the signature, and compares it with the code directory."""
    data = path.read_bytes()
    start = int(re.search(r"LC_CODE_SIGNATURE.*?dataoff (\d+)", commands, re.DOTALL)[1])
    directory = data[start + struct.unpack_from(">I", data, start + 16)[0] :]
    magic, flags, hashes, limit, page_bits = struct.unpack_from(">I8xII12xI3xB", directory)
    assert (magic, flags & 2, limit) == (0xFADE0C02, 2, start), f"{path} is not signed ad hoc"
    pages = range(0, limit, 1 << page_bits)
    sums = b"".join(hashlib.sha256(data[:limit][at : at + pages.step]).digest() for at in pages)
    assert directory[hashes:].startswith(sums), f"{path} changed after it was signed"


def check_image(path, system_symbols):
    commands = output("llvm-otool", "-l", path)
    check_signature(path, commands)
    assert "minos 12.0" in commands
    for line in output("llvm-nm", "-um", path).splitlines():
        found = re.fullmatch(r" *\(undefined\) external (\S+) \(from (libSystem|libdwarf)\)", line)
        assert found and (found[2] == "libdwarf" or found[1] in system_symbols), f"{path}: {line}"
    assert b"llvm.dbg." not in path.read_bytes(), f"{path} holds the IR library"


dist = Path(sys.argv[1])
system_symbols = set(re.findall(r"[\w$]+", Path(sys.argv[2]).read_text()))
# delocate runs `otool -arch all -m FLAG FILE`. LLVM's has no -m, and does not need it.
Path("otool").write_text('#!/bin/sh\nexec llvm-otool "$4" "$5"\n')
Path("otool").chmod(0o755)
os.environ["PATH"] += os.pathsep + os.getcwd()

for mac in Path(os.environ["MAC_INSTALLED"]).iterdir():
    (wheel,) = dist.glob(f"*-macosx_12_0_{mac.name}.whl")
    (tarball,) = dist.glob(f"*-darwin-{mac.name}.tar.gz")
    unpacked = Path(mac.name)
    unpacked.mkdir()
    output("tar", "-xf", tarball, "--strip-components=1", "-C", unpacked)
    (libdwarf,) = unpacked.glob("lib/dsymkit/*")
    for path in [libdwarf, *unpacked.glob("bin/*")]:
        assert path.read_bytes() == (mac / path.relative_to(unpacked)).read_bytes()
        check_image(path, system_symbols)
    for program in unpacked.glob("bin/*"):
        assert (mac / f"share/zsh/site-functions/_{program.name}").exists()

    system, bundled = output("delocate-listdeps", "--all", wheel).split()
    assert system == "/usr/lib/libSystem.B.dylib"
    assert bundled.endswith(f"data/lib/dsymkit/{libdwarf.name}")

    toolchain = unpacked / "share/dsymkit/dsymkit.xctoolchain"
    assert (
        plistlib.loads((toolchain / "Info.plist").read_bytes())["CFBundleIdentifier"] == "dsymkit"
    )
    assert (toolchain / "usr/bin/dsymutil").samefile(unpacked / "bin/dsymkit-link")
