"""The workloads that have a build system of their own: binutils, Rust crates and Go's compiler."""

import os
import shlex
import subprocess
from pathlib import Path
from typing import TYPE_CHECKING

from bench.build import shell_line, write
from bench.packages import CARGO_LINKS_WITH_GCC, CARGO_MANIFEST, CRATES_PROGRAM, DEBIAN_CRATES
from bench.tools import Command

if TYPE_CHECKING:
    from bench.link.corpus import Corpus

BINUTILS = Path("/usr/src/binutils")
GO_DRIVER = """#!/bin/sh
# Go would have this name a dsymutil and a strip, and run them. We need the debug map.
case $* in *--print-prog-name*) exec echo /bin/true ;; esac
for word; do
  shift
  case $word in -framework | CoreFoundation | -lresolv | -lpthread) continue ;; esac
  set -- "$@" "$word"
done
exec {compiler} -fuse-ld=lld -Wl,-undefined,dynamic_lookup "$@"
"""


def binutils(corpus: "Corpus", name: str) -> None:
    """libbfd with every target, as a debug build in DWARF 4: hundreds of C files."""
    folder = corpus.root / name
    source, configured = folder / "source", folder / "bfd"
    if not (configured / "commands").exists():
        for empty in (source, configured):
            empty.mkdir(exist_ok=True)
        archive = max(BINUTILS.glob("binutils-*.tar.xz"))
        if not (source / "bfd").exists():
            subprocess.run(["tar", "xf", archive, "--strip-components=1"], cwd=source, check=True)
        linking = (
            f"-fuse-ld=lld -L{corpus.system_libraries(name)} -Wl,-platform_version,macos,13,13"
        )
        configure = [f"{source}/bfd/configure", "--quiet", "--host=aarch64-apple-darwin"]
        configure += ["--enable-targets=all", "--disable-nls", "--without-zstd"]
        configure += ["--disable-dependency-tracking", "CFLAGS=", f"LDFLAGS={linking}"]
        compiler = shlex.join(corpus.compiler("arm64"))
        if not (configured / "Makefile").exists():
            subprocess.run([*configure, f"CC={compiler}"], cwd=configured, check=True)
        # make writes the headers, and a stand-in for libtool lists what it would compile.
        listing = configured / "listing"
        listing.unlink(missing_ok=True)
        make = ["make", "-s", f"LIBTOOL=printf '%s\\n' >>{listing}", "V=1"]
        headers = ["bfd.h", "ofiles", *make_variable(configured, "BUILT_SOURCES").split()]
        subprocess.run([*make, *headers], cwd=configured, check=True)
        objects = (configured / "ofiles").read_text().split()
        common = make_variable(configured, "libbfd_la_OBJECTS").split()
        subprocess.run([*make, *common, *objects], cwd=configured, check=True)
        listing.rename(configured / "commands")

    objects_built = []
    for command in (configured / "commands").read_text().split("--mode=compile\n")[1:]:
        words = command.splitlines()
        file = configured / next(word for word in words if word.endswith(".c"))
        flags = ["-O0", "-gdwarf-4", *(word for word in words if word.startswith("-D"))]
        flags += [f"-I{configured / word[2:]}" for word in words if word.startswith("-I")]
        objects_built.append(corpus.compile(name, file, flags))
    corpus.link(name, objects_built, ["-dylib"])


def make_variable(folder: Path, variable: str) -> str:
    rule = f"--eval=show: ; @echo $({variable})"
    return subprocess.check_output(["make", "-s", rule, "show"], cwd=folder, text=True)


def rust_crates(corpus: "Corpus", name: str) -> None:
    """Cargo's debug build of a program that uses regex, serde_json and syn."""
    folder = corpus.root / name
    main = corpus.source(name, "main.rs", CRATES_PROGRAM)
    manifest = write(folder / "Cargo.toml", CARGO_MANIFEST)
    tools, target = corpus.env("rust") / "bin", "aarch64-apple-darwin"
    flags = corpus.rust_linking(name)
    cargo: list[str | Path] = [
        tools / "cargo",
        "build",
        "--quiet",
        "--offline",
        f"--target={target}",
    ]
    cargo += [f"--manifest-path={manifest}", *DEBIAN_CRATES]
    cargo += ["--config", f"target.{target}.rustflags={flags}", *CARGO_LINKS_WITH_GCC]
    copy: Command = ["cp", folder / "target" / target / "debug" / name, folder / name]
    script = " && ".join(map(shell_line, (cargo, copy)))
    path = f"PATH={tools}{os.pathsep}/usr/bin"
    corpus.step(folder / name, [main], ["env", path, "sh", "-c", script])


def go_compiler(corpus: "Corpus", name: str) -> None:
    """Go's own compiler, through an external linker, as for every Go program that uses cgo."""
    folder = corpus.root / name
    compiler = shlex.join([*corpus.compiler("arm64"), f"-L{corpus.system_libraries(name)}"])
    driver = corpus.source(name, "cc", GO_DRIVER.format(compiler=compiler))
    driver.chmod(0o755)
    (folder / "objects").mkdir(exist_ok=True)
    settings = ["GOOS=darwin", "GOARCH=arm64", "CGO_ENABLED=1", "GOTOOLCHAIN=local"]
    settings += [f"CC={driver}", f"GOCACHE={folder}/cache"]
    linking = f"-ldflags=-linkmode=external -tmpdir={folder}/objects"
    go: Command = [
        corpus.env("go") / "bin/go",
        "build",
        linking,
        "-o",
        folder / name,
        "cmd/compile",
    ]
    corpus.step(folder / name, [driver], ["env", *settings, *go])
