"""The plugin on GoogleTest: what moves, what it costs, and that tests still pass."""

import json
import os
import re
import shlex
import subprocess
from collections import Counter
from collections.abc import Mapping, Sequence
from pathlib import Path

from measure import Command, compare, print_table
from plugin_valgrind import instructions_of

SOURCES = Path("/usr/src/googletest")
LIBRARY = SOURCES / "googletest/src/gtest-all.cc"
COMPILE = ["clang++", "-std=c++17", "-O2", "-w"] + [
    f"-I{SOURCES / part / folder}"
    for part in ("googletest", "googlemock")
    for folder in ("", "include")
]
GTEST = "gtest_all_test"  # One of its tests checks the program's name.
SUITES = {
    GTEST: [
        "googletest/test/gtest_all_test.cc",
        "googletest/test/googletest-death-test-test.cc",
        "googletest/test/googletest-printers-test.cc",
        "googletest/src/gtest_main.cc",
    ],
    "gmock_all_test": ["googlemock/test/gmock_all_test.cc", "googlemock/src/gmock-all.cc"],
}
STOCK_EH_SPLITTER = ["-fsplit-machine-functions", "-mllvm", "-mfs-split-ehcode"]


def output_of(*command: str | Path) -> str:
    return subprocess.run(command, check=True, capture_output=True, text=True).stdout


def sizes_of(path: Path) -> Counter[str]:
    """Bytes of code by kind of part, and bytes of unwind tables."""
    sizes: Counter[str] = Counter()
    for name, size in re.findall(r"^(\.\S+) +(\d+) ", output_of("llvm-size", "-A", path), re.M):
        sizes["." + name.split(".")[1]] += int(size)
    symbols = output_of("llvm-nm", "--print-size", "--radix=d", path)
    for size, kind in re.findall(r"^\d+ (\d+) [tW] \S+\.(cold|eh)$", symbols, re.M):
        sizes[kind] += int(size)
    return sizes


def report_splitting(work: Path, plugin: Path) -> None:
    variants = {
        "stock": [],
        "`-mfs-split-ehcode`": STOCK_EH_SPLITTER,
        "plugin": [f"-fpass-plugin={plugin}"],
    }
    output = work / "library.o"
    counts = {}
    for name, flags in variants.items():
        instructions = instructions_of(work, [*COMPILE, *flags, "-c", LIBRARY, "-o", output])
        counts[name] = sizes_of(output) + Counter(instructions=instructions)
    growing = (".eh_frame", ".gcc_except_table", "instructions")
    rows = [
        [name, str(count[".text"])]
        + [f"{count[kind] / count['.text']:.1%}" for kind in ("cold", "eh")]
        + [f"{count[key] / counts['stock'][key] - 1:+.1%}" for key in growing]
        for name, count in counts.items()
    ]
    header = ["Build", "Text bytes", "`.cold`", "`.eh`", "`.eh_frame`", "Exception tables"]
    print_table("gtest-all.cc at -O2", [*header, "Compiler's instructions"], rows)


def report_compile_time(work: Path, plugin: Path) -> None:
    stock: Command = [*COMPILE, "-c", LIBRARY, "-o", work / "library.o"]
    costs = compare({"stock": stock, "plugin": [*stock, f"-fpass-plugin={plugin}"]}, runs=5)
    rows = [
        [name, f"{cost.seconds:.2f} s", f"{cost.seconds / costs['stock'].seconds:.3f}"]
        for name, cost in costs.items()
    ]
    print_table("Compiling gtest-all.cc, median of five", ["Build", "Time", "Ratio"], rows)


def build(folder: Path, plugin: Path, flags: Sequence[str], suites: Sequence[str]) -> Path:
    """Build each suite as folder/SUITE, with ninja, so that a second run builds nothing."""
    dependency = f" | {plugin}" if any(str(plugin) in flag for flag in flags) else ""
    link = "-fuse-ld=lld -Wl,-z,keep-text-section-prefix"
    lines = [
        f"rule compile\n  command = {shlex.join([*COMPILE, *flags])} -c $in -o $out",
        f"rule link\n  command = {shlex.join([*COMPILE, *flags])} {link} $in -o $out",
    ]
    for source in [LIBRARY, *(SOURCES / each for suite in suites for each in SUITES[suite])]:
        lines.append(f"build {source.stem}.o: compile {source}{dependency}")
    for suite in suites:
        stems = [Path(each).stem for each in SUITES[suite]] + [LIBRARY.stem]
        lines.append(f"build {suite}: link {' '.join(stem + '.o' for stem in stems)}")
    folder.mkdir(exist_ok=True)
    (folder / "build.ninja").write_text("\n".join(lines) + "\n")
    subprocess.run(["ninja", "--quiet", f"-j{os.cpu_count()}", "-C", folder], check=True)
    return folder


def failures_by_test(program: Path) -> dict[str, int]:
    report = program.with_suffix(".json")
    report.unlink(missing_ok=True)
    command = [str(program), f"--gtest_output=json:{report}"]
    subprocess.run(command, cwd=program.parent, capture_output=True, check=False)
    return {
        f"{suite['name']}.{test['name']}": len(test.get("failures", []))
        for suite in json.loads(report.read_text())["testsuites"]
        for test in suite["testsuite"]
        if test["status"] == "RUN"
    }


def report_test_results(pairs: Mapping[str, tuple[Path, Path]]) -> None:
    rows = []
    for name, (stock, split) in pairs.items():
        for suite in SUITES:
            expected, actual = failures_by_test(stock / suite), failures_by_test(split / suite)
            if differences := sorted(expected.items() ^ actual.items()):
                raise SystemExit(f"{split / suite} differs from {stock / suite}: {differences}")
            sizes = sizes_of(split / suite)
            moved = (sizes["cold"] + sizes["eh"]) / sizes[".text"]
            failing = sum(map(bool, actual.values()))
            rows.append([f"{suite}, {name}", f"{moved:.1%}", str(len(actual)), str(failing)])
    header = ["Suite", "Text in parts", "Tests with the same result", "Of which fail"]
    print_table("GoogleTest's own tests, with and without the plugin", header, rows)


def report_programs(work: Path, plugin: Path) -> None:
    load = [f"-fpass-plugin={plugin}"]
    load_in_link = ["-flto=thin", *load, f"-Wl,-mllvm,-load={plugin}"]
    suites = list(SUITES)
    stock = build(work / "stock", plugin, [], suites)
    split = build(work / "split", plugin, load, suites)
    thin_stock = build(work / "thin-stock", plugin, ["-flto=thin"], suites)
    thin_split = build(work / "thin-split", plugin, load_in_link, suites)
    report_test_results({"plain": (stock, split), "ThinLTO": (thin_stock, thin_split)})
