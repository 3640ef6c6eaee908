"""The ELF programs that the shrinker and the indexer are tried on."""

import os
from dataclasses import dataclass
from pathlib import Path

from bench import packages
from bench.build import Build, write
from bench.sessions import Session
from bench.tools import DEPS, GDBS, Command

GTEST = packages.GOOGLETEST / "googletest"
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
    gdb: Path = GDBS[0]


def compile_and_link(folder: Path, compiler: list[str], linker: str, sources: list[Path]) -> Path:
    with Build(folder) as build:
        objects = build.compile_each([*compiler, "-g", "-w", "-ffunction-sections"], sources)
        link = [*compiler, f"-fuse-ld={linker}", "-Wl,--gc-sections,--build-id"]
        return build.make("program", link, objects, "-lm")


def lua(work: Path, toolchain: str, *flags: str) -> Program:
    cc, _, linker = TOOLCHAINS[toolchain]
    folder = work / f"elf/lua-{toolchain}{''.join(flags)}"
    path = compile_and_link(folder, [cc, *flags], linker, packages.lua_sources(work))
    return Program(path, ("-e", LUA_SCRIPT), LUA_EXPRESSIONS)


def googletest(work: Path, toolchain: str, level: str) -> Program:
    _, cxx, linker = TOOLCHAINS[toolchain]
    sources = [GTEST / f"samples/{name}.cc" for name in SAMPLES]
    sources += [GTEST / "src/gtest-all.cc", GTEST / "src/gtest_main.cc"]
    compiler = [cxx, level, f"-I{GTEST}", f"-I{GTEST}/include"]
    path = compile_and_link(work / f"elf/gtest-{toolchain}{level}", compiler, linker, sources)
    return Program(path, ("--gtest_print_time=0",), GTEST_EXPRESSIONS)


def poco(work: Path) -> Path:
    """A hundred units of POCO's Foundation, as a distribution compiles them."""
    source = packages.unpack_source(work, "poco") / "Foundation"
    # A name with an underscore is that of a file for one system, which another includes. These two
    # need Windows and PCRE.
    skipped = ("EventLogChannel", "RegularExpression")
    files = sorted(source.glob("src/*.cpp"))
    units = [path for path in files if "_" not in path.stem and path.stem not in skipped][:100]
    compiler = ["g++", "-g", "-O2", "-w", "-fPIC", "-DPOCO_UNBUNDLED", f"-I{source}/include"]
    with Build(work / "elf/poco") as build:
        return build.make("poco.so", ["g++", "-shared"], build.compile_each(compiler, units))


def rust_crates(work: Path) -> Program:
    tools = DEPS / "rust/bin"
    cargo: Command = ["env", f"PATH={tools}{os.pathsep}/usr/bin", "cargo", "build", "--quiet"]
    flags = ["--offline", *packages.DEBIAN_CRATES, *packages.CARGO_LINKS_WITH_GCC]
    with Build(work / "elf/rust-crates") as build:
        sources = [
            write(build.root / "src/main.rs", packages.CRATES_PROGRAM),
            write(build.root / "Cargo.toml", packages.CARGO_MANIFEST.replace("unpacked", "off")),
        ]
        path = build.step("target/debug/rust-crates", sources, [*cargo, *flags])
    arguments = ("I[a-z]+", "fn f(a: u8) -> u8 { a + 1 }", '{"a": [1, 2.5]}')
    # gdb 13 crashes on this program as it is linked.
    return Program(path, arguments, ("self.len()", "*self"), GDBS[-1])


def gofmt(work: Path) -> Path:
    go: Command = ["env", "CGO_ENABLED=0", DEPS / "go/bin/go", "build", "-o", "gofmt"]
    with Build(work / "elf/gofmt") as build:
        return build.step("gofmt", [], [*go, "-ldflags=-compressdwarf=false", "cmd/gofmt"])


def debian_libraries(work: Path) -> Path:
    return packages.unpack_binaries(work, "libc6-dbg", "libstdc++6-12-dbg")


def libc(work: Path) -> Path:
    files = debian_libraries(work).glob("usr/lib/debug/.build-id/*/*")
    largest = max(files, key=lambda path: path.stat().st_size)
    with Build(work / "elf/libc") as build:  # dwz takes no compressed file
        command: Command = ["objcopy", "--decompress-debug-sections", largest, "libc.debug"]
        return build.step("libc.debug", [largest], command)


def libstdcxx(work: Path) -> Session:
    [path] = debian_libraries(work).glob("usr/lib/*/debug/libstdc++.so.6.0.*[0-9]")
    return Session(path, "std::locale::classic", "std::locale::_S_classic")


def python(work: Path) -> Session:
    path = packages.unpack_binaries(work, "python3.11-dbg") / "usr/bin/python3.11d"
    return Session(path, "PyList_Append", "PyList_Type", "c")


def link_copies(work: Path, program: Program, stem: str, copies: int) -> Path:
    """A large file for no compile time: one of the program's objects, linked many times."""
    [unit] = program.path.parent.glob(f"*-{stem}.o")
    link = ["ld.lld", "--allow-multiple-definition", "--unresolved-symbols=ignore-all", "-e0"]
    with Build(work / f"elf/{stem}-{copies}") as build:
        listing = write(build.root / "objects", f'"{unit}"\n' * copies)
        return build.step("program", [unit, listing], [*link, f"@{listing}", "-o", "program"])


def build_for_timing(work: Path) -> dict[str, Program]:
    return {
        "Lua, gcc -O2": lua(work, "gcc", "-O2"),
        "Lua, clang -O2, DWARF 4": lua(work, "clang", "-O2", "-gdwarf-4"),
        "GoogleTest, gcc -O0": googletest(work, "gcc", "-O0"),
        "GoogleTest, gcc -O2": googletest(work, "gcc", "-O2"),
        "GoogleTest, clang -O0": googletest(work, "clang", "-O0"),
        "POCO": Program(poco(work)),
        "Rust crates": rust_crates(work),
        "gofmt": Program(gofmt(work)),
        "libc6-dbg": Program(libc(work)),
        "libstdc++ debug": Program(libstdcxx(work).path),
        "python3.11d": Program(python(work).path),
    }


def build_for_checks(work: Path) -> dict[str, Program]:
    """Those, and the other pairs of a compiler and a level."""
    return build_for_timing(work) | {
        "Lua, gcc -O0": lua(work, "gcc", "-O0"),
        "Lua, clang -O0": lua(work, "clang", "-O0"),
        "Lua, clang -O2": lua(work, "clang", "-O2"),
        "GoogleTest, clang -O2": googletest(work, "clang", "-O2"),
    }
