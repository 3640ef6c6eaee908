"""dsymkit-shrink: what one breakpoint and one variable cost a debugger, and the size beside dwz."""

import shutil
import subprocess
from dataclasses import dataclass
from pathlib import Path

from measure import Command, compare, print_table
from plugin_packages import compile_each, unpack_source
from shrink_programs import DEPS, debian_builds

RUST_PROGRAM = """
static mut LIMIT: usize = 3;
fn main() {
    let words: std::collections::HashSet<String> = std::env::args().collect();
    std::thread::spawn(move || assert!(words.len() < unsafe { LIMIT })).join().unwrap();
}
"""


@dataclass(frozen=True)
class Session:
    path: Path
    function: str
    variable: str
    language: str = "c++"


def poco(work: Path) -> Path:
    """A hundred units of POCO's Foundation, as a distribution compiles them."""
    source = unpack_source(work, "poco") / "Foundation"
    # A name with an underscore is that of a file for one system, which another includes. These two
    # need Windows and PCRE.
    skipped = ("EventLogChannel", "RegularExpression")
    files = sorted(source.glob("src/*.cpp"))
    units = [path for path in files if "_" not in path.stem and path.stem not in skipped][:100]
    compiler = ["g++", "-g", "-O2", "-w", "-fPIC", "-DPOCO_UNBUNDLED", f"-I{source}/include"]
    library = work / "shrink/poco/poco.so"
    objects = compile_each(library.parent, compiler, units)
    subprocess.run(["g++", "-shared", *objects, "-o", library], check=True)
    return library


def rust(work: Path) -> Path:
    source = work / "shrink/words.rs"
    source.write_text(RUST_PROGRAM)
    program = source.with_suffix("")
    rustc: Command = [DEPS / "rust/bin/rustc", "--edition=2021", "-g", "-Clinker=gcc"]
    subprocess.run([*rustc, source, "-o", program], check=True)
    return program


def sessions(work: Path) -> dict[str, Session]:
    debian = debian_builds(work)
    return {
        "libstdc++ debug": Session(
            debian["libstdc++ debug"].path, "std::locale::classic", "std::locale::_S_classic"
        ),
        "python3.11d": Session(debian["python3.11d"].path, "PyList_Append", "PyList_Type", "c"),
        "POCO, 100 units": Session(poco(work), "Poco::Logger::setLevel", "Poco::Logger::ROOT"),
        "Rust": Session(rust(work), "words::main", "words::LIMIT", "rust"),
    }


def debugger_command(debugger: str, session: Session, file: Path) -> Command:
    if debugger == "lldb":
        asked = ["-o", f"b {session.function}", "-o", f"target variable {session.variable}"]
        return ["lldb", "-b", "-x", file, *asked]
    gdb = "gdb" if debugger == "gdb 13" else DEPS / "gdb/bin/gdb"
    asked = ["-ex", f"break {session.function}", "-ex", f"print {session.variable}"]
    settings = ["-iex", "set auto-load off", "-iex", f"set language {session.language}"]
    return [gdb, "-batch", "-nx", *settings, *asked, file]


def info_size(file: Path) -> int:
    rows = subprocess.check_output(["llvm-size", "-A", file], text=True).splitlines()
    return next(int(row.split()[1]) for row in rows if row.startswith(".debug_info "))


def run(work: Path) -> None:
    costs, sizes = [], []
    folder = work / "shrink/startup"
    folder.mkdir(parents=True, exist_ok=True)
    before, after, by_dwz = folder / "before", folder / "after", folder / "dwz"
    for name, session in sessions(work).items():
        for index, flag in (("none", "--no-index"), ("both", "--gdb-index")):
            shutil.copyfile(session.path, before)
            if index == "both":
                subprocess.run(["dsymkit-index", "-q", flag, before], check=True)
            subprocess.run(["dsymkit-shrink", "-q", flag, session.path, "-o", after], check=True)
            row = [name, index]
            for debugger in ("gdb 13", "gdb 18", "lldb"):
                old, new = compare(
                    {
                        file.name: debugger_command(debugger, session, file)
                        for file in (before, after)
                    }
                ).values()
                time = new.processor_seconds / old.processor_seconds
                row.append(f"{time:.2f}, {new.megabytes / old.megabytes:.2f}")
            costs.append(row)
        subprocess.run(["dwz", session.path, "-o", by_dwz], check=True)
        sizes.append([name, *(f"{info_size(file) / 1e6:.2f}" for file in (before, by_dwz, after))])
    title = "Processor time and memory after shrinking, over those before"
    print_table(title, ["Program", "Indexes", "gdb 13", "gdb 18", "lldb"], costs)
    print_table(".debug_info in MB", ["Program", "As linked", "dwz", "dsymkit-shrink"], sizes)
