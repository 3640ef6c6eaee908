"""Check the linker for data races, and hold its instruction count under a bound."""

import argparse
import filecmp
import os
import re
import subprocess
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from macos_headers import LLVM, header_flags

GOOGLETEST = Path("/usr/src/googletest/googletest")
SOURCES = ["gtest-filepath", "gtest-matchers", "gtest-port", "gtest-printers", "gtest-test-part"]
PROGRAMS = {
    "optimized": ["-O1", "-gdwarf-5"],
    "unoptimized": ["-O0", "-gdwarf-4"],
    "lto": ["-O1", "-gdwarf-5", "-flto"],
}
# The second set takes the paths of huge programs.
LINK_FLAGS = [[], ["--shard-size=512", "--duplicate-threshold=0"]]
# For each byte of the objects of "optimized". It is a twentieth above the count on x86-64.
MOST_INSTRUCTIONS = 60.0


def build(name: str, zig: Path, folder: Path) -> list[Path]:
    """Make the library `name` in `folder`, and return its objects."""
    command: list[str | Path] = [LLVM / "bin/clang++", "--target=arm64-apple-macos13", "-c", "-w"]
    command += [*PROGRAMS[name], *header_flags(zig), f"-I{GOOGLETEST}", f"-I{GOOGLETEST}/include"]
    objects = [folder / f"{name}-{source}.o" for source in SOURCES]
    for source, output in zip(SOURCES, objects, strict=True):
        subprocess.run([*command, GOOGLETEST / f"src/{source}.cc", "-o", output], check=True)
    command = [LLVM / "bin/ld64.lld", "-arch", "arm64", "-platform_version", "macos", "13", "13"]
    command += ["-dylib", "-undefined", "dynamic_lookup", "-object_path_lto", folder / f"{name}.o"]
    subprocess.run([*command, *objects, "-o", folder / name], check=True)
    return objects


def link(linker: Path, program: Path, output: Path, *flags: str) -> list[str | Path]:
    return [linker, "--wrap=never", "--werror", "--flat", *flags, program, "-o", output]


def check_threads(linker: Path, sanitized: Path, folder: Path) -> None:
    expected, found = folder / "expected", folder / "found"
    for name in PROGRAMS:
        for flags in LINK_FLAGS:
            subprocess.run(link(linker, folder / name, expected, "-j1", *flags), check=True)
            for threads in ("-j2", "-j3", "-j10"):
                # ThreadSanitizer makes the run fail if it finds a race.
                subprocess.run(link(sanitized, folder / name, found, threads, *flags), check=True)
                if not filecmp.cmp(expected, found, shallow=False):
                    sys.exit(f"{name} has other bytes with {threads} {' '.join(flags)}")
    print("no data race, and the same bytes for 1, 2, 3 and 10 threads")


def check_instructions(linker: Path, program: Path, objects: list[Path]) -> None:
    counts = program.with_name("counts")
    valgrind = ["valgrind", "-q", "--tool=callgrind", f"--callgrind-out-file={counts}"]
    subprocess.run([*valgrind, *link(linker, program, counts.with_name("out"), "-j1")], check=True)
    [total] = re.findall(r"^summary: (\d+)", counts.read_text(), re.MULTILINE)
    share = int(total) / sum(path.stat().st_size for path in objects)
    print(f"{share:.1f} instructions for each input byte; the bound is {MOST_INSTRUCTIONS}")
    if share > MOST_INSTRUCTIONS:
        sys.exit("the link has become slower")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("linker", type=Path, help="an optimized dsymkit-link")
    parser.add_argument("sanitized", type=Path, help="one that has ThreadSanitizer")
    parser.add_argument("zig", type=Path, help="zig's lib folder, which has the macOS headers")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch, ThreadPoolExecutor(os.cpu_count()) as pool:
        folder = Path(scratch)
        builds = {name: pool.submit(build, name, options.zig, folder) for name in PROGRAMS}
        objects = {name: future.result() for name, future in builds.items()}
        check_threads(options.linker, options.sanitized, folder)
        check_instructions(options.linker, folder / "optimized", objects["optimized"])


if __name__ == "__main__":
    main()
