"""Cross-builds real Mach-O programs with debug info, on Linux, from packaged sources.

Debian supplies clang, lld, GoogleTest, binutils, Rust crates and the Clang and LLVM headers.
conda-forge supplies the macOS headers and libc++ (in zig), Apple's ld64, Rust and Go. All the
programs take about an hour on two cores, and 5 GB.
"""

import re
import shutil
import subprocess
import sys
from collections.abc import Callable, Iterable
from pathlib import Path

from macos_headers import LLVM, header_flags

from bench.build import Build, write
from bench.link.packaged_programs import binutils, go_compiler, rust_crates
from bench.packages import GOOGLETEST as GTEST

ENVS = {
    "zig": ["zig=0.15.2"],
    "ld64": ["ld64_osx-arm64=956.6"],
    "rust": ["rust=1.96.0", "rust-std-aarch64-apple-darwin=1.96.0"],
    "go": ["go-nocgo=1.26.3"],
}
RUST_PROGRAM = """
use std::collections::{BTreeMap, HashMap};
#[test]
fn counts_words() {
    let mut seen: HashMap<String, usize> = HashMap::new();
    for word in std::env::args() { *seen.entry(word).or_default() += 1; }
    let sorted: BTreeMap<_, _> = seen.into_iter().collect();
    assert!(std::thread::spawn(move || sorted.len()).join().unwrap() > 0);
}
"""


class Corpus(Build):
    """Each workload is built in the folder of its name."""

    shows_progress = True

    def env(self, name: str) -> Path:
        prefix = self.root / "env" / name
        if not (prefix / "bin").exists():
            conda = shutil.which("micromamba") or shutil.which("mamba") or shutil.which("conda")
            if not conda:
                sys.exit(f"please install micromamba or conda, which fetches {ENVS[name][0]}")
            create = [conda, "create", "-y", "-q", "-p", str(prefix), "--override-channels"]
            subprocess.run([*create, "-c", "conda-forge", *ENVS[name]], check=True)
        return prefix

    @property
    def zig(self) -> Path:
        return self.env("zig") / "lib/zig"

    def compiler(self, arch: str) -> list[str]:
        """clang, set up for macOS."""
        command = [f"{LLVM}/bin/clang", f"--target={arch}-apple-macos13", "-w"]
        return command + header_flags(self.zig, "macos")

    def compile(self, name: str, source: Path, flags: list[str], arch: str = "arm64") -> Path:
        out = self.root / name / "obj" / f"{source.stem}.o"
        return self.step(out, [source], [*self.compiler(arch), *flags, "-c", source, "-o", out])

    def link(
        self,
        name: str,
        inputs: list[Path],
        flags: list[str],
        arch: str = "arm64",
        linker: Path = LLVM / "bin/ld64.lld",
        depends: Iterable[Path] = (),
    ) -> None:
        out = self.root / name / name
        command: list[str | Path] = [
            linker,
            "-arch",
            arch,
            "-platform_version",
            "macos",
            "13.0",
            "13.0",
        ]
        command += ["-undefined", "dynamic_lookup", self.zig / "libc/darwin/libSystem.tbd"]
        self.step(out, [*inputs, *depends], [*command, *flags, *inputs, "-o", out])

    def system_libraries(self, name: str) -> Path:
        """A folder of the stubs that compiler drivers ask the linker for."""
        folder = self.root / name / "lib"
        folder.mkdir(exist_ok=True)
        for library in ("libSystem.tbd", "libc.tbd", "libm.tbd"):
            if not (folder / library).exists():
                (folder / library).symlink_to(self.zig / "libc/darwin/libSystem.tbd")
        return folder

    def rust_linking(self, name: str) -> list[str]:
        linker = [f"-Clinker={LLVM}/bin/ld64.lld", "-Clinker-flavor=ld64.lld"]
        return [*linker, f"-Clink-arg=-L{self.system_libraries(name)}"]

    def source(self, name: str, file: str, text: str) -> Path:
        return write(self.root / name / "src" / file, text)


def googletest(corpus: Corpus, name: str, flags: list[str], link: list[str], mock: bool) -> None:
    """GoogleTest, GoogleMock and their own test suites: template-heavy C++."""
    sources = [] if mock else [GTEST / "googlemock/src/gmock_main.cc"]  # mock tests bring a main
    for part, stem in (("googletest", "gtest"), ("googlemock", "gmock")):
        lists = [GTEST / part / f"src/{stem}-all.cc"]
        if mock or stem == "gtest":
            lists.append(GTEST / part / f"test/{stem}_all_test.cc")
        for unity in lists:
            sources += [
                GTEST / part / f for f in re.findall(r'#include "(\S+\.cc)"', unity.read_text())
            ]
        flags = [*flags, f"-I{GTEST / part}", f"-I{GTEST / part}/include"]
    corpus.link(name, [corpus.compile(name, s, ["-std=c++17", *flags]) for s in sources], link)


def googletest_lto(corpus: Corpus, name: str) -> None:
    """A release build: all the units are in the one object that full LTO makes."""
    link = ["-dead_strip", "-object_path_lto", str(corpus.root / name / "lto.o")]
    googletest(corpus, name, ["-O2", "-gdwarf-5", "-flto"], link, mock=False)


def googletest_unity(corpus: Corpus, name: str) -> None:
    """One giant unit, as unity builds and Swift's whole-module builds make."""
    files = ["src/gtest-all.cc", "test/gtest_all_test.cc", "src/gtest_main.cc"]
    source = corpus.source(name, "unity.cc", "".join(f'#include "{file}"\n' for file in files))
    flags = ["-std=c++17", "-O0", "-gdwarf-4", f"-I{GTEST}/googletest"]
    corpus.link(name, [corpus.compile(name, source, [*flags, f"{flags[-1]}/include"])], [])


def libcxx(corpus: Corpus, name: str, flags: list[str], arch: str) -> list[Path]:
    src = corpus.zig / "libcxx/src"
    stems = [
        "algorithm",
        "any",
        "chrono",
        "condition_variable",
        "future",
        "hash",
        "ios",
        "iostream",
        "locale",
        "memory",
        "memory_resource",
        "mutex",
        "ostream",
        "random",
        "regex",
        "shared_mutex",
        "string",
        "strstream",
        "system_error",
        "thread",
        "valarray",
        "variant",
        "vector",
    ]
    flags = ["-std=c++23", "-D_LIBCPP_BUILDING_LIBRARY", f"-I{src}", *flags]
    return [corpus.compile(name, src / f"{stem}.cpp", flags, arch) for stem in stems]


def libcxx_ld64(corpus: Corpus, name: str) -> None:
    """DWARF 4, from a static archive, linked by Apple's own linker."""
    objects = libcxx(corpus, name, ["-O2", "-gdwarf-4"], "arm64")
    archive = corpus.root / name / "libcxx.a"
    corpus.step(
        archive,
        objects,
        [LLVM / "bin/llvm-libtool-darwin", "-static", "-U", "-o", archive, *objects],
    )
    ld64 = corpus.env("ld64") / "bin/arm64-apple-darwin20.0.0-ld"
    corpus.link(name, [archive], ["-dylib", "-all_load"], linker=ld64)


def libcxx_lto(corpus: Corpus, name: str) -> None:
    """x86-64, full LTO: many units in one object, with references between them."""
    objects = libcxx(corpus, name, ["-O2", "-gdwarf-5", "-flto"], "x86_64")
    corpus.link(
        name, objects, ["-dylib", "-object_path_lto", str(corpus.root / name / "lto.o")], "x86_64"
    )


def clang_headers(corpus: Corpus, name: str) -> None:
    """Every inline function of over 100 Clang and LLVM headers: a large debug build's types."""
    include = corpus.root / name / "include"
    include.mkdir(parents=True, exist_ok=True)
    for top in ("clang", "clang-c", "llvm", "llvm-c"):
        if not (include / top).exists():
            (include / top).symlink_to(LLVM / "include" / top)
    headers: list[Path] = []
    for folder in (
        "clang/Sema",
        "clang/Analysis/Analyses",
        "clang/StaticAnalyzer/Core/PathSensitive",
        "llvm/CodeGen",
        "llvm/Transforms/Utils",
        "llvm/ExecutionEngine/Orc",
    ):
        headers += sorted(
            (include / folder).glob("*.h"), key=lambda h: (-h.stat().st_size, h.name)
        )[:20]
    flags = ["-std=c++17", "-O0", "-gdwarf-5", "-femit-all-decls", f"-I{include}"]
    sources = [
        corpus.source(
            name, f"{h.parent.name}_{h.stem}.cpp", f"#include <{h.relative_to(include)}>\n"
        )
        for h in headers
    ]
    corpus.link(name, [corpus.compile(name, s, flags) for s in sources], ["-dylib"])


def rust(corpus: Corpus, name: str) -> None:
    """A test harness with the standard library's own debug info, read from .rlib archives."""
    source, out = corpus.source(name, "words.rs", RUST_PROGRAM), corpus.root / name / name
    corpus.step(
        out,
        [source],
        [
            corpus.env("rust") / "bin/rustc",
            "--edition=2021",
            "--test",
            "-g",
            "--target=aarch64-apple-darwin",
            "-Csplit-debuginfo=unpacked",
            *corpus.rust_linking(name),
            source,
            "-o",
            out,
        ],
    )


WORKLOADS: dict[str, Callable[[Corpus, str], None]] = {
    "gtest-O0": lambda c, n: googletest(c, n, ["-O0", "-gdwarf-5"], ["-dead_strip"], mock=True),
    "gtest-O2": lambda c, n: googletest(
        c, n, ["-O2", "-gdwarf-5"], ["-dead_strip", "--icf=all"], mock=False
    ),
    "gtest-lto": googletest_lto,
    "gtest-unity": googletest_unity,
    "go-compiler": go_compiler,
    "libcxx-ld64": libcxx_ld64,
    "libcxx-lto": libcxx_lto,
    "rust": rust,
    "rust-crates": rust_crates,
    "binutils": binutils,
    "clang-headers": clang_headers,
}


def build(work: Path, names: Iterable[str] = WORKLOADS) -> dict[str, Path]:
    """Build what is missing of these workloads, and return each one's binary."""
    corpus = Corpus(work / "corpus")
    for name in names:
        (corpus.root / name).mkdir(parents=True, exist_ok=True)
        WORKLOADS[name](corpus, name)
    corpus.run()
    return {name: corpus.root / name / name for name in names}
