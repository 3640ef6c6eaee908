"""Make a build tree's tarball, and a wheel of the same files. Needs wheel and auditwheel on PATH.

The wheel holds no Python. Its whole tree is `data`, which an installer copies to the environment's
prefix, so bin/ finds lib/ by the same relative path as in the tarball.
"""

import argparse
import os
import re
import shutil
import subprocess
import sys
import tempfile
import zipfile
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
GLIBC = re.compile(r"(ld-linux.*|lib(c|dl|m|pthread|rt))\.so")


def run(*command: object) -> str:
    result = subprocess.run([str(word) for word in command], capture_output=True, text=True)
    if result.returncode != 0:
        sys.exit(f"{result.stdout}{result.stderr}make_wheel: error: {command[0]} failed")
    return result.stdout


def read_settings(build: Path) -> dict[str, str]:
    return dict(re.findall(r"^(\w+):\w+=(.*)", (build / "CMakeCache.txt").read_text(), re.M))


def replace_links(tree: Path) -> None:
    """A wheel cannot hold a symbolic link, so each becomes a script that runs its target."""
    for link in [path for path in tree.rglob("*") if path.is_symlink()]:
        target = os.readlink(link)
        link.unlink()
        link.write_text(f'#!/bin/sh\nexec "${{0%/*}}/{target}" "$@"\n')
        link.chmod(0o755)


def bundle_libraries(tree: Path) -> None:
    """Put what the verifier loads beside its libdwarf, except for glibc."""
    loaded = run("ldd", tree / "bin/dsymkit-verify")
    for name, path in re.findall(r"(\S+) => (.+) \(0x", loaded):
        copy = tree / "lib/dsymkit" / name
        if not GLIBC.match(name) and not copy.exists():
            shutil.copy(path, copy)


def write_metadata(folder: Path, settings: dict[str, str], platform: str) -> None:
    folder.mkdir()
    (folder / "WHEEL").write_text(
        "Wheel-Version: 1.0\nGenerator: dsymkit\nRoot-Is-Purelib: false\n"
        f"Tag: py3-none-{platform}\n"
    )
    (folder / "METADATA").write_text(
        f"Metadata-Version: 2.1\nName: dsymkit\nVersion: {settings['CMAKE_PROJECT_VERSION']}\n"
        f"Summary: {settings['CMAKE_PROJECT_DESCRIPTION']}\n"
        "License: Apache-2.0 WITH LLVM-exception\nDescription-Content-Type: text/markdown\n\n"
        + (ROOT / "README.md").read_text("utf-8"),
        "utf-8",
    )


def audit_for_linux(wheel: Path) -> Path:
    """Have auditwheel give the wheel the tag of the oldest glibc that runs it."""
    run("auditwheel", "repair", "--wheel-dir", wheel.parent / "audited", wheel)
    (audited,) = (wheel.parent / "audited").iterdir()
    # auditwheel would put a library where programs that are installed as data do not find it.
    if grafted := [name for name in zipfile.ZipFile(audited).namelist() if ".libs/" in name]:
        sys.exit(f"make_wheel: error: the programs need more libraries: {' '.join(grafted)}")
    return audited


def make_wheel(tarball: Path, settings: dict[str, str], work: Path) -> Path:
    name = f"dsymkit-{settings['CMAKE_PROJECT_VERSION']}"
    tree = work / name / f"{name}.data/data"
    tree.mkdir(parents=True)
    run("tar", "-xf", tarball, "--strip-components=1", "-C", tree)
    replace_links(tree)
    # This one is a copy, since uv and pipx link to it from elsewhere.
    shutil.copy(tree / "bin/dsymkit-link", tree / "bin/dsymutil")

    if arch := settings.get("MACOS_ARCH"):
        oldest = settings["CMAKE_OSX_DEPLOYMENT_TARGET"].replace(".", "_")
        platform = f"macosx_{oldest}_{arch}"
    else:
        bundle_libraries(tree)
        platform = f"linux_{os.uname().machine}"
    write_metadata(work / name / f"{name}.dist-info", settings, platform)
    run("wheel", "pack", work / name, "--dest-dir", work)
    wheel = work / f"{name}-py3-none-{platform}.whl"
    return wheel if arch else audit_for_linux(wheel)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("build", type=Path, help="a build tree that is up to date")
    parser.add_argument("dist", type=Path, help="where the two files go")
    options = parser.parse_args()
    settings = read_settings(options.build)
    is_static = settings["DSYMKIT_STATIC"] == settings.get("DSYMKIT_BUNDLE_LIBDWARF") == "ON"
    if not is_static and "MACOS_ARCH" not in settings:
        sys.exit(
            "make_wheel: error: a wheel needs Linux, DSYMKIT_STATIC and DSYMKIT_BUNDLE_LIBDWARF, "
            "or the cross build for macOS"
        )

    options.dist.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory() as work:
        run("cpack", "--config", options.build / "CPackConfig.cmake", "-G", "TGZ", "-B", work)
        (tarball,) = Path(work).glob("*.tar.gz")
        for package in (make_wheel(tarball, settings, Path(work)), tarball):
            print(shutil.copy(package, options.dist))


if __name__ == "__main__":
    main()
