"""Checks that each of GoogleTest's own tests has the same result with and without the plugin."""

import json
import subprocess
from pathlib import Path

from bench.build import Build
from bench.packages import GOOGLETEST
from bench.plugin.cost import COMPILE, LIBRARY, sizes_of
from bench.plugin.splitters import LINK_FLAGS, copy_plugin
from bench.report import Report
from bench.tools import require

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
Inputs = dict[str, tuple[Path, Path]]  # folders of programs, without and with the plugin


def build_suites(folder: Path, flags: list[str], depends: list[Path]) -> Path:
    """Builds each suite as folder/SUITE."""
    files = [LIBRARY, *(GOOGLETEST / file for suite in SUITES.values() for file in suite)]
    with Build(folder) as build:
        built = build.compile_each([*COMPILE, *flags], files, depends)
        objects = dict(zip(files, built, strict=True))
        for name, suite in SUITES.items():
            inputs = [*(objects[GOOGLETEST / file] for file in suite), objects[LIBRARY]]
            build.make(name, [*COMPILE, *flags, *LINK_FLAGS], inputs)
    return folder


def prepare(work: Path) -> Inputs:
    plugin = copy_plugin(work)
    load, load_in_link = f"-fpass-plugin={plugin}", f"-Wl,-mllvm,-load={plugin}"
    folder = work / "plugin/googletest"
    return {
        "plain": (
            build_suites(folder / "stock", [], []),
            build_suites(folder / "split", [load], [plugin]),
        ),
        "ThinLTO": (
            build_suites(folder / "thin-stock", ["-flto=thin"], []),
            build_suites(folder / "thin-split", ["-flto=thin", load, load_in_link], [plugin]),
        ),
    }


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


def measure(pairs: Inputs, _: Path, report: Report) -> None:
    rows = []
    for name, (stock, split) in pairs.items():
        for suite in SUITES:
            expected, actual = failures_by_test(stock / suite), failures_by_test(split / suite)
            differences = sorted(expected.items() ^ actual.items())
            require(not differences, f"{split / suite} differs from {stock / suite}: {differences}")
            sizes = sizes_of(split / suite)
            moved = (sizes["cold"] + sizes["eh"]) / sizes[".text"]
            failing = sum(map(bool, actual.values()))
            rows.append([f"{suite}, {name}", f"{moved:.1%}", str(len(actual)), str(failing)])
    header = ["Suite", "Text in parts", "Tests with the same result", "Of which fail"]
    report.table("tests", "GoogleTest's own tests, with and without the plugin", header, rows)
