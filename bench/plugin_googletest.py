"""The plugin on GoogleTest: what moves, what it costs, what it saves, and that tests still pass."""

import json
import re
import shlex
import subprocess
from collections import Counter
from collections.abc import Mapping, Sequence
from pathlib import Path

from measure import compare, print_table

SOURCES = Path("/usr/src/googletest")
LIBRARY = SOURCES / "googletest/src/gtest-all.cc"
COMPILE = ["clang++", "-std=c++17", "-O2", "-w"] + [
    f"-I{SOURCES / part / folder}"
    for part in ("googletest", "googlemock")
    for folder in ("", "include")
]
SUITES = {
    "gtest": [
        "googletest/test/gtest_all_test.cc",
        "googletest/test/googletest-death-test-test.cc",
        "googletest/test/googletest-printers-test.cc",
    ],
    "gmock": ["googlemock/test/gmock_all_test.cc", "googlemock/src/gmock-all.cc"],
}
STOCK_SPLITTER = ["-fsplit-machine-functions"]
STOCK_EH_SPLITTER = [*STOCK_SPLITTER, "-mllvm", "-mfs-split-ehcode"]


def output_of(*command: str | Path) -> str:
    return subprocess.run(command, check=True, capture_output=True, text=True).stdout


def sizes_of(path: Path) -> Counter[str]:
    """Bytes of code by kind of part, and bytes of unwind tables."""
    sizes: Counter[str] = Counter()
    for name, size in re.findall(r"^(\.\S+) +(\d+) ", output_of("llvm-size", "-A", path), re.M):
        sizes["." + name.split(".")[1]] += int(size)
    symbols = output_of("llvm-nm", "--print-size", "--radix=d", path)
    for size, kind in re.findall(r"^\d+ (\d+) t \S+\.(cold|eh)$", symbols, re.M):
        sizes[kind] += int(size)
    return sizes


def report_splitting(work: Path, plugin: Path) -> None:
    load = f"-fpass-plugin={plugin}"
    variants = {
        "stock": [],
        "`-fsplit-machine-functions`": STOCK_SPLITTER,
        "and `-mfs-split-ehcode`": STOCK_EH_SPLITTER,
        "plugin": [load],
        "stock, `-g`": ["-g"],
        "plugin, `-g`": ["-g", load],
    }
    objects = {name: work / f"library-{index}.o" for index, name in enumerate(variants)}
    costs = compare(
        {
            name: [*COMPILE, *variants[name], "-c", LIBRARY, "-o", objects[name]]
            for name in variants
        },
        runs=5,
    )
    stock = sizes_of(objects["stock"])
    rows = []
    for name, flags in variants.items():
        sizes = sizes_of(objects[name])
        baseline = costs["stock, `-g`" if "-g" in flags else "stock"]
        rows.append(
            [name, str(sizes[".text"])]
            + [f"{sizes[kind] / sizes['.text']:.1%}" for kind in ("cold", "eh")]
            + [f"{sizes[key] / stock[key] - 1:+.0%}" for key in (".eh_frame", ".gcc_except_table")]
            + [f"{costs[name].seconds / baseline.seconds:.3f}"]
        )
    header = ["Build", "Text", "`.cold`", "`.eh`", "`.eh_frame`", "Exception tables", "Time ratio"]
    print_table("gtest-all.cc at -O2", header, rows)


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
    lines.append(f"build main.o: compile {SOURCES}/googletest/src/gtest_main.cc{dependency}")
    for suite in suites:
        stems = [Path(each).stem for each in SUITES[suite]] + [LIBRARY.stem]
        stems += ["main"] if suite == "gtest" else []  # The mock tests bring their own.
        lines.append(f"build {suite}: link {' '.join(stem + '.o' for stem in stems)}")
    folder.mkdir(exist_ok=True)
    (folder / "build.ninja").write_text("\n".join(lines) + "\n")
    subprocess.run(["ninja", "--quiet", "-C", folder], check=True)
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


def under_valgrind(program: Path, tool: str, *flags: str) -> str:
    log = program.with_suffix(f".{tool}")
    valgrind = ["valgrind", f"--tool={tool}", f"--{tool}-out-file={log}", *flags]
    command = [*valgrind, str(program), "--gtest_filter=-*Death*"]  # Death tests fork.
    subprocess.run(command, cwd=program.parent, capture_output=True, check=False)
    return log.read_text()


def instruction_cache_misses(program: Path) -> int:
    caches = ["--cache-sim=yes", "--I1=32768,8,64", "--D1=32768,8,64", "--LL=8388608,16,64"]
    log = under_valgrind(program, "cachegrind", *caches)
    events, totals = (line.split() for line in re.findall(r"^(?:events|summary):(.*)", log, re.M))
    return int(totals[events.index("I1mr")])


def code_pages_touched(program: Path) -> int:
    plain = ["--dump-instr=yes", "--compress-pos=no", "--compress-strings=no"]
    pages = set()
    in_program = False
    for line in under_valgrind(program, "callgrind", *plain).splitlines():
        if line.startswith("ob="):
            in_program = line == f"ob={program}"
        elif in_program and line.startswith("0x"):
            pages.add(int(line.split()[0], 16) // 4096)
    return len(pages)


def report_locality(folders: Mapping[str, Path]) -> None:
    counts = {
        name: (instruction_cache_misses(folder / "gtest"), code_pages_touched(folder / "gtest"))
        for name, folder in folders.items()
    }
    rows = [
        [name]
        + [
            f"{own} ({own / stock - 1:+.1%})"
            for own, stock in zip(pair, counts["stock"], strict=True)
        ]
        for name, pair in counts.items()
    ]
    header = ["Build", "Instruction-cache misses", "Code pages touched"]
    print_table("One run of the gtest suite", header, rows)


def report_programs(work: Path, plugin: Path) -> None:
    load = [f"-fpass-plugin={plugin}"]
    load_in_link = ["-flto=thin", *load, f"-Wl,-mllvm,-load={plugin}"]
    suites = list(SUITES)
    stock = build(work / "stock", plugin, [], suites)
    split = build(work / "split", plugin, load, suites)
    stock_eh = build(work / "stock-eh", plugin, STOCK_EH_SPLITTER, ["gtest"])
    report_locality({"stock": stock, "`-mfs-split-ehcode`": stock_eh, "plugin": split})
    thin_stock = build(work / "thin-stock", plugin, ["-flto=thin"], suites)
    thin_split = build(work / "thin-split", plugin, load_in_link, suites)
    report_test_results({"plain": (stock, split), "ThinLTO": (thin_stock, thin_split)})
