#!/usr/bin/env python3
"""Compile a Swift module to Mach-O objects with a Linux toolchain, for the tests and benchmarks.

That toolchain has a whole standard library only for Linux. So swiftc writes LLVM IR for Linux, this
script gives it Apple's triple and section names, and the toolchain's own clang compiles it. The
objects cannot run, but their debug info and reflection metadata are what swiftc made.

Writes OUT/MODULE.swiftmodule, and OUT/FILE.o for each source or, with -wmo, OUT/MODULE.o.
Options that this script does not know go to swiftc.
"""

import argparse
import re
import shutil
import subprocess
import sys
from pathlib import Path

SECTIONS = {
    ".rodata": "__TEXT,__const",
    ".data.rel.ro": "__DATA,__const",
    ".swift1_autolink_entries": "__TEXT,__const",
    "swift5_protocols": "__TEXT,__swift5_protos",
    "swift5_protocol_conformances": "__TEXT,__swift5_proto",
    "swift5_type_metadata": "__TEXT,__swift5_types",
    "llvm.metadata": "llvm.metadata",
}


def section_for(name: str) -> str:
    return SECTIONS.get(name, f"__TEXT,__{name.lstrip('.')[:14]}")


def without_skeletons(ir: str) -> str:
    """The clang modules that they name are ELF files."""
    skeletons = set(re.findall(r"^(!\d+) = .*DICompileUnit.*splitDebugFilename", ir, re.MULTILINE))

    def keep_others(units: re.Match[str]) -> str:
        kept = (unit for unit in units[1].split(", ") if unit not in skeletons)
        return f"!llvm.dbg.cu = !{{{', '.join(kept)}}}"

    return re.sub(r"^!llvm.dbg.cu = !\{(.*)\}", keep_others, ir, flags=re.MULTILINE)


def for_mach_o(ir: str) -> str:
    ir = re.sub(
        r"^(target (datalayout|triple) = .*|\$.* = comdat \w+)$", "", ir, flags=re.MULTILINE
    )
    ir = re.sub(r' "(target-cpu|target-features|tune-cpu)"="[^"]*"', "", ir)
    ir = re.sub(r',? comdat(\(\$("[^"]*"|[^)]*)\))?(?=,| [{!ap]|$)', "", ir, flags=re.MULTILINE)
    ir = re.sub(r'^(define|@\S+ =|@"[^"]*" =)( \w+)? protected ', r"\1\2 ", ir, flags=re.MULTILINE)
    ir = re.sub(r' section "([^"]*)"', lambda found: f' section "{section_for(found[1])}"', ir)
    return without_skeletons(ir)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, allow_abbrev=False)
    parser.add_argument("--module", required=True)
    parser.add_argument("--out", type=Path, default=Path())
    parser.add_argument("--arch", default="arm64")
    options, flags = parser.parse_known_args()
    swiftc = shutil.which("swiftc") or sys.exit("please put swiftc on PATH")
    out: Path = options.out
    out.mkdir(parents=True, exist_ok=True)

    module = out / f"{options.module}.swiftmodule"
    common = ["-g", "-parse-as-library", "-module-name", options.module, "-I", str(out), *flags]
    emit_module = ["-emit-module", "-emit-module-path", str(module)]
    if "-wmo" in flags:
        ir_files = [module.with_suffix(".ll")]
        command = [swiftc, *common, *emit_module, "-emit-ir", "-o", str(ir_files[0])]
    else:
        # The driver cannot write IR file by file, so this is the frontend job of its batch mode.
        quickly = ["-Xfrontend", "-experimental-skip-non-inlinable-function-bodies-without-types"]
        subprocess.run([swiftc, *common, *emit_module, "-wmo", *quickly], check=True)
        command, ir_files = [swiftc, "-frontend", "-emit-ir"], []
        for word in common:
            if word.endswith(".swift"):
                ir_files.append(out / f"{Path(word).stem}.ll")
                command += ["-o", str(ir_files[-1]), "-primary-file"]
            command.append(word)
    subprocess.run(command, check=True)

    # swiftc has run the optimizer already, so the level only picks the code generator.
    clang = [str(Path(swiftc).resolve().with_name("clang")), "-O2" if "-O" in flags else "-O0"]
    clang += [f"--target={options.arch}-apple-macos13", "-w", "-Xclang", "-disable-llvm-passes"]
    for ir in ir_files:
        compile_ir = [*clang, "-c", "-x", "ir", "-", "-o", str(ir.with_suffix(".o"))]
        subprocess.run(compile_ir, input=for_mach_o(ir.read_text()), text=True, check=True)
        ir.unlink()


if __name__ == "__main__":
    main()
