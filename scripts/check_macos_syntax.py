"""Compile the sources for arm64 macOS, without generating code."""

import argparse
import json
import os
import re
import shlex
import subprocess
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from macos_headers import LLVM, header_flags

ROOT = Path(__file__).resolve().parent.parent
PORTABLE_HEADERS = ("boost", "expat*.h", "zconf.h", "zlib.h", "zstd*.h")


def compiler(zig: Path, folder: Path) -> list[str]:
    """clang with Darwin's headers and our libraries', and none of the Linux ones beside them."""
    for pattern in PORTABLE_HEADERS:
        for header in Path("/usr/include").glob(pattern):
            (folder / header.name).symlink_to(header)
    command = [f"{LLVM}/bin/clang++", "--target=arm64-apple-macos12", "-std=c++20"]
    command += ["-Wall", "-Wextra", "-Werror", *header_flags(zig)]
    return [*command, f"-isystem{LLVM}/include", f"-isystem{folder}"]


def precompile_common_headers(command: list[str], folder: Path) -> list[str]:
    """They take most of the time, as in the real build."""
    names = re.findall(r"<[\w/.]+>", (ROOT / "cmake/PrecompiledHeaders.cmake").read_text())
    header = folder / "common.h"
    header.write_text("".join(f"#include {name}\n" for name in names))
    options = ["-xc++-header", "-fpch-instantiate-templates", str(header), "-o", f"{header}.pch"]
    subprocess.run([*command, *options], check=True)
    return ["-include-pch", f"{header}.pch"]


def read_sources(build: Path) -> dict[str, list[str]]:
    """Each of the product's sources, with those of its flags that hold on every system."""
    sources = {}
    for entry in json.loads((build / "compile_commands.json").read_text()):
        path = Path(entry["file"]).resolve()
        if not path.is_relative_to(build) and not path.is_relative_to(ROOT / "test"):
            words = shlex.split(entry["command"].replace("-isystem ", "-isystem"))
            kept = ("-I", "-isystem", "-DDSYMKIT", "-DBOOST", "-fno-access-control")
            sources[str(path)] = [word for word in words if word.startswith(kept)]
    return sources


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("build", type=Path, help="a build tree for Linux")
    parser.add_argument("zig", type=Path, help="zig's lib folder, which has the macOS headers")
    options = parser.parse_args()
    sources = read_sources(options.build.resolve())

    with tempfile.TemporaryDirectory() as folder, ThreadPoolExecutor(os.cpu_count()) as pool:
        command = compiler(options.zig, Path(folder))
        command += [*precompile_common_headers(command, Path(folder)), "-fsyntax-only"]
        runs = pool.map(subprocess.call, ([*command, *sources[path], path] for path in sources))
        compiled = sum(status == 0 for status in runs)
    print(f"{compiled} of {len(sources)} files compile for arm64 macOS")
    sys.exit(not sources or compiled != len(sources))


if __name__ == "__main__":
    main()
