"""usage: shrink_frames.py BEFORE AFTER    Fails unless every code address has the same frames."""

import re
import subprocess
import sys
import tempfile
from pathlib import Path


def output_of(*command: str | Path, given: str = "") -> str:
    done = subprocess.run(command, input=given.encode(), capture_output=True, check=True)
    return done.stdout.decode(errors="replace")


def code_addresses(path: Path) -> list[int]:
    """Of an ELF file, or of the Mach-O file in a dSYM."""
    if path.read_bytes().startswith(b"\x7fELF"):
        pattern = r"BITS +(?P<start>\w+) \w+ (?P<size>\w+) \w+ +\w*X"
        table = output_of("llvm-readelf", "--sections", "--wide", path)
    else:
        pattern = r"__text +(?P<size>\w+) (?P<start>\w+)"
        table = output_of("llvm-objdump", "--section-headers", path)
    sections = [(int(m["start"], 16), int(m["size"], 16)) for m in re.finditer(pattern, table)]
    return [address for start, size in sections for address in range(start, start + size)]


def symbolizer_frames(path: Path, addresses: list[int]) -> list[str]:
    command = ("llvm-symbolizer", "--no-debuginfod", "--no-demangle", "--verbose", f"--obj={path}")
    frames = output_of(*command, given="\n".join(map(hex, addresses))).split("\n\n")[:-1]
    assert len(frames) == len(addresses)
    return frames


def gsym_frames(path: Path, addresses: list[int]) -> list[str]:
    with tempfile.NamedTemporaryFile() as gsym:
        output_of("llvm-gsymutil", "--quiet", "--num-threads=1", "--convert", path, "-o", gsym.name)
        lookups = "".join(f"{address:#x} {gsym.name}\n" for address in addresses)
        text = output_of("llvm-gsymutil", "--addresses-from-stdin", given=lookups)
    frames = re.split(r"^(?=0x\w{16}: )", text, flags=re.MULTILINE)[1:]
    assert len(frames) == len(addresses)
    return frames


def differences(addresses: list[int], before: list[str], after: list[str]) -> list[str]:
    return [
        f"{address:#x}:\n{old}\nbecame\n{new}"
        for address, old, new in zip(addresses, before, after, strict=True)
        if old != new
    ]


def main() -> None:
    before, after = map(Path, sys.argv[1:])
    addresses = code_addresses(before)
    assert addresses, "the file has no code"
    for frames in (symbolizer_frames, gsym_frames):
        if found := differences(addresses, frames(before, addresses), frames(after, addresses)):
            sys.exit(f"{frames.__name__}: {len(found)} of {len(addresses)} differ, at {found[0]}")


if __name__ == "__main__":
    main()
