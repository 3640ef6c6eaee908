"""The inputs of dsymkit-shrink: Lua, GoogleTest, Rust crates, gofmt, and Debian's builds."""

import os
import subprocess
from dataclasses import dataclass
from pathlib import Path

from index_programs import GTEST
from measure import Command
from packaged_programs import CARGO_MANIFEST, CRATES, CRATES_PROGRAM
from plugin_packages import compile_each, unpack_binaries, unpack_source

DEPS = Path(__file__).resolve().parent.parent / ".deps"
LUA_SCRIPT = """
local words = {}
for word in ("the quick brown fox"):gmatch("%a+") do words[#words + 1] = word:upper() end
table.sort(words, function(a, b) return #a < #b end)
local next_word = coroutine.wrap(function() for _, w in ipairs(words) do coroutine.yield(w) end end)
print(string.format("%s %5.2f", next_word(), math.pi), pcall(error, setmetatable({}, {})))
collectgarbage()
""".replace("\n", " ")
LUA_EXPRESSIONS = ("lua_gettop(L)", "L->l_G->mainthread", "sizeof(struct Table)", "(int)TM_ADD")
GTEST_EXPRESSIONS = (
    "this->size()",
    "this->name()",
    "this->empty()",
    "testing::UnitTest::GetInstance()->total_test_count()",
    "sizeof(testing::internal::UnitTestImpl)",
    "(int)testing::TestPartResult::kSkip",
)
SAMPLES = ["sample1", "sample2", *(f"sample{n}_unittest" for n in (1, 2, 3, 6))]
# Each compiler with the linker that it is most often used with.
TOOLCHAINS = {"gcc": ("gcc", "g++", "bfd"), "clang": ("clang", "clang++", "lld")}


@dataclass(frozen=True)
class Program:
    path: Path
    arguments: tuple[str, ...] | None = None  # None if it cannot be run
    expressions: tuple[str, ...] = ()  # what a debugger is asked at each stop
    gdb: str = "gdb"


def build(folder: Path, compiler: list[str], linker: str, sources: list[Path]) -> Path:
    objects = compile_each(folder, [*compiler, "-g", "-w", "-ffunction-sections"], sources)
    link = [*compiler, f"-fuse-ld={linker}", "-Wl,--gc-sections,--build-id"]
    subprocess.run([*link, *objects, "-lm", "-o", folder / "program"], check=True)
    return folder / "program"


def rust_crates(folder: Path) -> Program:
    (folder / "src").mkdir(parents=True, exist_ok=True)
    if not (folder / "Cargo.toml").exists():
        (folder / "src/main.rs").write_text(CRATES_PROGRAM)
        (folder / "Cargo.toml").write_text(CARGO_MANIFEST.replace('"unpacked"', '"off"'))
    cargo = ["cargo", "build", "--quiet", "--offline"]
    cargo += ["--config", "source.crates-io.replace-with='debian'"]
    cargo += ["--config", f"source.debian.directory='{CRATES}'"]
    subprocess.run(cargo, cwd=folder, check=True)
    arguments = ("I[a-z]+", "fn f(a: u8) -> u8 { a + 1 }", '{"a": [1, 2.5]}')
    gdb = f"{DEPS}/gdb/bin/gdb"  # gdb 13 crashes on this program as it is linked
    return Program(folder / "target/debug/rust-crates", arguments, ("self.len()", "*self"), gdb)


def gofmt(folder: Path) -> Program:
    go = DEPS / "go/bin/go"
    command: Command = [go, "build", "-ldflags=-compressdwarf=false", "-o", folder / "gofmt"]
    subprocess.run([*command, "cmd/gofmt"], env=os.environ | {"CGO_ENABLED": "0"}, check=True)
    return Program(folder / "gofmt")


def debian_builds(work: Path) -> dict[str, Program]:
    root = unpack_binaries(work, "libc6-dbg", "libstdc++6-12-dbg")
    libc = max(root.glob("usr/lib/debug/.build-id/*/*"), key=lambda path: path.stat().st_size)
    [libstdcxx] = root.glob("usr/lib/*/debug/libstdc++.so.6.0.*[0-9]")
    plain = root / "libc.debug"  # dwz takes no compressed file
    subprocess.run(["objcopy", "--decompress-debug-sections", libc, plain], check=True)
    python = unpack_binaries(work, "python3.11-dbg") / "usr/bin/python3.11d"
    paths = {"libc6-dbg": plain, "libstdc++ debug": libstdcxx, "python3.11d": python}
    return {name: Program(path) for name, path in paths.items()}


def link_copies(unit: Path, copies: int) -> Path:
    """A large file for no compile time: one object, linked many times."""
    target = unit.with_suffix(f".{copies}.linked")
    listing = target.with_suffix(".list")
    listing.write_text(f"{unit.name}\n" * copies)
    link = ["ld.lld", "--allow-multiple-definition", "--unresolved-symbols=ignore-all", "-e0"]
    subprocess.run([*link, f"@{listing}", "-o", target], cwd=unit.parent, check=True)
    return target


def build_all(work: Path) -> dict[str, Program]:
    lua_source = unpack_source(work, "lua5.4") / "src"
    lua = [path for path in sorted(lua_source.glob("*.c")) if path.stem != "luac"]
    gtest = [GTEST / f"samples/{name}.cc" for name in SAMPLES]
    gtest += [GTEST / "src/gtest-all.cc", GTEST / "src/gtest_main.cc"]
    programs = {}
    for name, (cc, cxx, linker) in TOOLCHAINS.items():
        for level in ("-O0", "-O2"):
            path = build(work / f"shrink/lua-{name}{level}", [cc, level], linker, lua)
            programs[f"Lua, {name} {level}"] = Program(path, ("-e", LUA_SCRIPT), LUA_EXPRESSIONS)
            compiler = [cxx, level, f"-I{GTEST}", f"-I{GTEST}/include"]
            path = build(work / f"shrink/gtest-{name}{level}", compiler, linker, gtest)
            programs[f"GoogleTest, {name} {level}"] = Program(
                path, ("--gtest_print_time=0",), GTEST_EXPRESSIONS
            )
    path = build(work / "shrink/lua-dwarf4", ["clang", "-O2", "-gdwarf-4"], "lld", lua)
    programs["Lua, clang -O2, DWARF 4"] = Program(path)
    programs["Rust crates"] = rust_crates(work / "shrink/rust")
    programs["gofmt"] = gofmt(work / "shrink")
    return programs | debian_builds(work)
