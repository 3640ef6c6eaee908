"""The workloads that have a build system of their own: binutils, Rust crates and Go's compiler."""

import os
import shlex
import subprocess
from pathlib import Path
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from corpus import Corpus

BINUTILS = Path("/usr/src/binutils")
CRATES = "/usr/share/cargo/registry"
CARGO_MANIFEST = """
[package]
name = "rust-crates"
version = "1.0.0"
edition = "2021"

[dependencies]
regex = { version = "1", default-features = false, features = ["std", "unicode"] }
serde_json = "1"
syn = { version = "1", features = ["full", "extra-traits"] }

[profile.dev]
incremental = false
split-debuginfo = "unpacked"
"""
CRATES_PROGRAM = """
fn main() {
    let arguments: Vec<String> = std::env::args().collect();
    let pattern = regex::Regex::new(&arguments[1]).unwrap();
    let tree = format!("{:?}", syn::parse_file(&arguments[2]).unwrap());
    let mut report: serde_json::Value = serde_json::from_str(&arguments[3]).unwrap();
    report["found"] = pattern.find_iter(&tree).map(|found| found.as_str()).collect();
    println!("{report:#}");
}
"""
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
    manifest = folder / "Cargo.toml"
    manifest.write_text(CARGO_MANIFEST)
    tools, target = corpus.env("rust") / "bin", "aarch64-apple-darwin"
    flags = corpus.rust_linking(name)
    cargo = [tools / "cargo", "build", "--quiet", "--offline", f"--target={target}"]
    cargo += [f"--manifest-path={manifest}", "--config", "source.crates-io.replace-with='debian'"]
    cargo += ["--config", f"source.debian.directory='{CRATES}'"]
    cargo += ["--config", f"target.{target}.rustflags={flags}"]
    cargo += ["--config", "target.'cfg(target_os = \"linux\")'.linker='gcc'"]
    copy = ["cp", folder / "target" / target / "debug" / name, folder / name]
    script = " && ".join(shlex.join(map(str, command)) for command in (cargo, copy))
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
    go = [corpus.env("go") / "bin/go", "build", linking, "-o", folder / name, "cmd/compile"]
    corpus.step(folder / name, [driver], ["env", *settings, *go])
