"""Compile the sources for arm64 macOS, without generating code. Needs bench/ on PYTHONPATH."""

import argparse
import os
import subprocess
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from corpus import LLVM, Corpus

ROOT = Path(__file__).resolve().parent.parent
PARTS = ("dsym", "compare", "verifier", "plugin")
PORTABLE_HEADERS = (
    "boost",
    "expat.h",
    "expat_external.h",
    "zlib.h",
    "zconf.h",
    "zstd.h",
    "zstd_errors.h",
)


def link_library_headers(folder: Path, libdwarf: Path) -> None:
    """Offer our libraries' headers, and none of the Linux ones beside them."""
    for name in PORTABLE_HEADERS:
        (folder / name).symlink_to(Path("/usr/include", name))
    for name in ("llvm", "llvm-c"):
        (folder / name).symlink_to(LLVM / "include" / name)
    for name in ("dwarf.h", "libdwarf.h"):
        (folder / name).symlink_to(libdwarf / name)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", type=Path, help="where the macOS headers are, or will be put")
    parser.add_argument("libdwarf", type=Path, help="the folder of libdwarf.h")
    options = parser.parse_args()
    compiler = Corpus(options.corpus.resolve()).compiler("arm64")
    sources = [(part, path) for part in PARTS for path in sorted((ROOT / part).rglob("*.cpp"))]

    with tempfile.TemporaryDirectory() as headers, ThreadPoolExecutor(os.cpu_count()) as pool:
        link_library_headers(Path(headers), options.libdwarf.resolve())
        flags = ["-std=c++20", "-fsyntax-only", '-DDSYMKIT_VERSION="0"', "-isystem", headers]
        flags.append("-DBOOST_NO_CXX98_FUNCTION_BASE=")  # as in cmake/BuildSettings.cmake

        def compiles(source: tuple[str, Path]) -> bool:
            part, path = source
            includes = [f"-I{ROOT / folder}" for folder in (".", part, "dsym")]
            command = [*compiler, *flags, *includes, str(path)]
            return subprocess.run(command, check=False).returncode == 0

        compiled = sum(pool.map(compiles, sources))
    print(f"{compiled} of {len(sources)} files compile for arm64 macOS")
    sys.exit(compiled != len(sources))


if __name__ == "__main__":
    main()
