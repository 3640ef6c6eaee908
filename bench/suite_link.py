"""dsymkit-link against dsymutil's two linkers, on the corpus."""

import shlex
import statistics
import subprocess
from dataclasses import dataclass, replace
from pathlib import Path

import corpus
from link_chain import Event, read_trace
from link_chart import draw_chart
from measure import Command, Cost, compare, median_ratio, medians, print_table, take_turns

LARGE = ["clang-headers", "gtest-O0", "gtest-O2"]
HUGE_TASKS = ["gtest-lto", "gtest-unity", "go-compiler"]
WORKLOADS = [*LARGE, *HUGE_TASKS, "libcxx-ld64", "libcxx-lto", "binutils", "rust", "rust-crates"]
OURS = "dsymkit-link"
PEERS = {"classic": ["dsymutil"], "parallel": ["dsymutil", "--linker", "parallel"]}
LINKERS = {OURS: ["dsymkit-link", "--wrap=never"], **PEERS}


@dataclass(frozen=True)
class Workload:
    name: str
    binary: Path
    outputs: Path

    def dsym(self, linker: str) -> Path:
        return self.outputs / f"{self.name}.{linker}.dSYM"

    def dwarf(self, linker: str) -> Path:
        return self.dsym(linker) / "Contents/Resources/DWARF" / self.name

    def command(self, linker: str, *flags: str) -> Command:
        return [*LINKERS[linker], *flags, self.binary, "-o", self.dsym(linker)]

    def info_megabytes(self, linker: str) -> float:
        sizes = subprocess.check_output(["llvm-size", "-A", self.dwarf(linker)], text=True).split()
        return int(sizes[sizes.index("__debug_info") + 1]) / 1e6

    def file_megabytes(self, linker: str) -> float:
        return self.dwarf(linker).stat().st_size / 1e6

    def runs(self) -> int:
        return {"clang-headers": 5, "gtest-O0": 7}.get(self.name, 11)


def workloads(work: Path, names: list[str]) -> list[Workload]:
    return [Workload(*built, work / "link") for built in corpus.build(work, names).items()]


def row(name: str, figures: dict[str, float], digits: int, is_speed: bool = False) -> list[str]:
    share = figures[OURS] / min(figures[peer] for peer in PEERS)
    ratio = f"{1 / share:.1f}x faster" if is_speed else f"{share:.2f}"
    return [name, *(f"{figure:.{digits}f}" for figure in figures.values()), ratio]


def against_peers(loads: list[Workload], chart: Path) -> None:
    costs: dict[str, dict[str, Cost]] = {
        load.name: compare({linker: load.command(linker) for linker in LINKERS}, load.runs())
        for load in loads
    }
    seconds = {name: {k: cost.seconds for k, cost in each.items()} for name, each in costs.items()}
    memory = {name: {k: cost.megabytes for k, cost in each.items()} for name, each in costs.items()}
    sizes = {load.name: {k: load.info_megabytes(k) for k in LINKERS} for load in loads}
    header = ["Workload", *LINKERS, "Against the better peer"]
    print_table("Wall time, s", header, [row(*item, 3, True) for item in seconds.items()])
    print_table("Peak memory, MB", header, [row(*item, 0) for item in memory.items()])
    print_table("__debug_info, MB", header, [row(*item, 2) for item in sizes.items()])
    files = {load.name: {k: load.file_megabytes(k) for k in LINKERS} for load in loads}
    print_table("The dSYM's Mach-O file, MB", header, [row(*item, 2) for item in files.items()])
    chart.write_text(draw_chart(seconds))
    print(f"\nThe chart is {chart}")


def one_thread_trace(load: Workload) -> Event:
    trace = load.outputs / "trace.json"
    subprocess.run(load.command(OURS, "-j1", f"--time-trace={trace}"), check=True)
    return read_trace(trace)


def across_cores(loads: list[Workload]) -> None:
    rows = []
    for load in loads:
        traces = [one_thread_trace(load) for _ in range(3)]
        chain = statistics.median(trace.chain_share() for trace in traces)
        gain = statistics.median(trace.duration / trace.time_on(16) for trace in traces)
        rows.append([load.name, f"{chain:.1%}", f"{gain:.1f}x"])
    print_table("More cores", ["Workload", "Longest chain", "Predicted gain of 16 cores"], rows)


def two_links_at_once(load: Workload) -> Command:
    """They share nothing but the machine, so they show how much its second core can give."""
    links = (replace(load, outputs=load.outputs / side).command(OURS, "-j1") for side in "ab")
    return ["sh", "-c", " & ".join(shlex.join(map(str, link)) for link in links) + " && wait $!"]


def across_threads(loads: list[Workload]) -> None:
    rows = []
    for load in loads:
        commands = {j: load.command(OURS, j) for j in ("-j1", "-j2")}
        rounds = take_turns({**commands, "pair": two_links_at_once(load)}, 3 * load.runs())
        one, two, _ = (cost.seconds for cost in medians(rounds).values())
        gains = [
            f"{median_ratio(rounds, '-j1', '-j2'):.2f}x",
            f"{2 * median_ratio(rounds, '-j1', 'pair'):.2f}x",
        ]
        rows.append([load.name, f"{one:.3f}", f"{two:.3f}", *gains])
    header = ["Workload", "One, s", "Two, s", "Gain", "Gain of two processes"]
    print_table("Threads", header, rows)


def in_lldb(load: Workload) -> None:
    lldb = ["lldb", "--no-lldbinit", "--batch", "-o"]
    rows = []
    for question in ("image lookup -t clang::Sema", "breakpoint set -n getCanonicalType"):
        commands = {k: [*lldb, question, str(load.dwarf(k))] for k in (OURS, "classic")}
        rounds = take_turns(commands, runs=21)
        ours, classic = (cost.seconds for cost in medians(rounds).values())
        ratio = median_ratio(rounds, OURS, "classic")
        rows.append([f"`{question}`", f"{ours:.2f}", f"{classic:.2f}", f"{ratio:.2f}"])
    print_table(f"lldb on {load.name}, s", ["Command", OURS, "classic", "Ratio"], rows)


def run(work: Path) -> None:
    loads = workloads(work, WORKLOADS)
    against_peers(loads, work / "link" / "speed.svg")
    across_threads([load for load in loads if load.name in LARGE])
    across_cores([load for load in loads if load.name in (*LARGE, *HUGE_TASKS)])
    in_lldb(loads[0])
