"""The sources and programs that the suites take from Debian's packages."""

import subprocess
from pathlib import Path

GOOGLETEST = Path("/usr/src/googletest")
DEBIAN_CRATES = ["--config", "source.crates-io.replace-with='debian'"]
DEBIAN_CRATES += ["--config", "source.debian.directory='/usr/share/cargo/registry'"]
CARGO_LINKS_WITH_GCC = ["--config", "target.'cfg(target_os = \"linux\")'.linker='gcc'"]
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


def unpack_source(work: Path, package: str) -> Path:
    """The upstream source of a package, from the archive that apt already uses."""
    folder = work / "packages" / package
    if not (folder / "source").exists():
        (folder / "lists/partial").mkdir(parents=True, exist_ok=True)
        keys = "/usr/share/keyrings/debian-archive-keyring.gpg"
        form = f"deb-src [signed-by={keys}] $(REPO_URI) $(RELEASE) main"
        targets = ["apt-get", "indextargets", "--format", form, "Origin: Debian", "Label: Debian"]
        lines = subprocess.run(targets, check=True, capture_output=True, text=True).stdout
        (folder / "sources.list").write_text("".join(sorted(set(lines.splitlines(True)))))
        settings = {"Etc::SourceList": "sources.list", "Etc::SourceParts": "none"}
        settings |= {"State::Lists": "lists", "Cache": "."}
        apt = ["apt-get", "-qq", *(f"-oDir::{key}={folder / to}" for key, to in settings.items())]
        subprocess.run([*apt, "update"], check=True)
        subprocess.run([*apt, "source", "--download-only", package], cwd=folder, check=True)
        (folder / "source").mkdir()
        [archive] = (path for path in folder.glob("*.orig.tar.*") if path.suffix != ".asc")
        subprocess.run(
            ["tar", "xf", archive, "--strip-components=1", "-C", folder / "source"], check=True
        )
    return folder / "source"


def unpack_binaries(work: Path, *packages: str) -> Path:
    """The files that the packages would install, in one tree."""
    folder = work / "packages" / packages[0]
    if not (folder / "root").exists():
        folder.mkdir(parents=True, exist_ok=True)
        subprocess.run(["apt-get", "-qq", "download", *packages], cwd=folder, check=True)
        for archive in folder.glob("*.deb"):
            subprocess.run(["dpkg-deb", "--extract", archive, folder / "root"], check=True)
    return folder / "root"


def lua_sources(work: Path) -> list[Path]:
    """Of the interpreter."""
    return [
        path
        for path in sorted(unpack_source(work, "lua5.4").glob("src/*.c"))
        if path.stem != "luac"
    ]


def yaml_cpp(work: Path) -> tuple[list[str], list[Path]]:
    """The flags and sources of yaml-cpp's `parse`, which reads a document and prints it again."""
    source = unpack_source(work, "yaml-cpp")
    flags = ["-std=c++17", "-O2", "-w", f"-I{source}/include"]
    return flags, [*sorted(source.glob("src/*.cpp")), source / "util/parse.cpp"]
