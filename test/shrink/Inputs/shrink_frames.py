"""usage: shrink_frames.py BEFORE AFTER    Fails unless every code address has the same frames."""

import re
import subprocess
import sys
import tempfile
from collections.abc import Sequence
from pathlib import Path

Frames = dict[int, int]  # a hash of the answer, by address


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


def symbolizer_frames(path: Path, addresses: Sequence[int]) -> Frames:
    command = ["llvm-symbolizer", "--no-debuginfod", "--no-demangle", f"--obj={path}"]
    with tempfile.TemporaryFile("w+") as questions:
        questions.writelines(f"{address:#x}\n" for address in addresses)
        questions.seek(0)
        with subprocess.Popen(command, stdin=questions, stdout=subprocess.PIPE) as symbolizer:
            assert symbolizer.stdout
            hashes: list[int] = []
            rest = b""
            while block := symbolizer.stdout.read(1 << 20):
                *answers, rest = (rest + block).split(b"\n\n")
                hashes += map(hash, answers)
    return dict(zip(addresses, hashes, strict=True))


def gsym_frames(path: Path) -> Frames:
    """All the lines and inlined calls that llvm-gsymutil has of each function."""
    with tempfile.NamedTemporaryFile() as gsym:
        output_of("llvm-gsymutil", "--quiet", "--num-threads=1", "--convert", path, "-o", gsym.name)
        functions = re.split(r"(?m)^FunctionInfo @ \w+: \[", output_of("llvm-gsymutil", gsym.name))
    assert functions[1:], f"llvm-gsymutil finds nothing in {path}"
    return {int(text.split(maxsplit=1)[0], 16): hash(text) for text in functions[1:]}


def differences(before: Frames, after: Frames) -> list[str]:
    return [hex(address) for address in before | after if before.get(address) != after.get(address)]


def main() -> None:
    before, after = map(Path, sys.argv[1:])
    addresses = code_addresses(before)
    assert addresses, "the file has no code"
    if found := differences(*(symbolizer_frames(path, addresses) for path in (before, after))):
        sys.exit(f"llvm-symbolizer's frames differ at {found[:10]}")
    if found := differences(gsym_frames(before), gsym_frames(after)):
        sys.exit(f"llvm-gsymutil's functions differ at {found[:10]}")


if __name__ == "__main__":
    main()
