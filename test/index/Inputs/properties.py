"""usage: properties.py PROPERTY [FILE...]    Seeded random tests, run in the current folder."""

import os
import random
import subprocess
import sys
from pathlib import Path

import preserved
from elf_file import ElfFile


def run(*command):
    subprocess.run(command, check=True, timeout=120)


def index(source, target, *flags):
    run("dsymkit-index", "--quiet", source, "-o", target, *flags)
    return Path(target).read_bytes()


def random_scope(rng, prefix, depth):
    """Declarations with few distinct names, so that names repeat under different parents."""
    text = ""
    for name in rng.sample(["a", "A", "b", "Ab", "ab", "été", "long_enough_name"], 3):
        unique = f"{prefix}{rng.getrandbits(32)}"
        kind = rng.choice(["namespace", "struct", "function"] if depth else ["struct", "function"])
        if kind == "namespace":
            inner = random_scope(rng, prefix, depth - 1)
            text += f"namespace {rng.choice([f'n{name}', f'n{name}', unique])} {{ {inner} }}\n"
        elif kind == "struct":
            text += f"struct {unique} {{ struct {name} {{ enum E {{ e }} e1; }} m; }} v{unique};\n"
        else:
            local = f"struct {name} {{ T t; }}; static {name} s; return s.t += t;"
            text += f"template <class T> T t{unique}(T t) {{ {local} }}\n"
            text += f"int f{unique}(int x) {{ return t{unique}(x); }}\n"
    return text


def programs(rng):
    """Any program gets a right index, whatever the thread count, and a second run keeps it."""
    for _ in range(10):
        for unit in "xy":
            Path(f"{unit}.cpp").write_text(random_scope(rng, unit, 3), encoding="utf-8")
        choices = [
            ["g++", "clang++"],
            ["-O0", "-O2"],
            ["-gdwarf-5", "-gdwarf-4", "-gsplit-dwarf", "-fdebug-types-section"],
            ["-gz=none", "-gz=zlib"],
        ]
        run(*map(rng.choice, choices), "-g", "-shared", "-fPIC", "x.cpp", "y.cpp", "-o", "lib")
        flag = f"--compress={rng.choice(['none', 'zlib', 'zstd'])}"
        first = index("lib", "once", flag, "--complete", "--gdb-index", "-j1")
        assert first == index("lib", "threaded", flag, "--complete", "--gdb-index", "-j7")
        # glibc then fills what is freed, which shows any later use of it.
        os.environ["GLIBC_TUNABLES"] = "glibc.malloc.tcache_count=0:glibc.malloc.perturb=165"
        assert first == index("lib", "perturbed", flag, "--complete", "--gdb-index", "-j1")
        del os.environ["GLIBC_TUNABLES"]
        assert first == index("once", "twice", flag, "--complete", "--gdb-index")
        preserved.check("lib", "once")
        run("dsymkit-verify", "--require-index", "--require-parents", "--werror", "once")


def shards(rng):
    """Sections of any size come back whole, around the 2 MiB at which they are cut too.

    They shrink so far that GNU objcopy reads them only because the file is padded.
    """
    sizes = [0, 1, 24, 25, 100, (2 << 20) - 1, 2 << 20, (2 << 20) + 1, (4 << 20) + 77]
    assembly = ""
    for size in sizes:
        block = rng.randbytes(rng.randrange(1, 20_000))
        Path(f"{size}.bin").write_bytes((block * (size // len(block) + 1))[:size])
        assembly += f'.section .debug_s{size}\n.p2align {rng.randrange(5)}\n.incbin "{size}.bin"\n'
    Path("data.s").write_text(assembly)
    run("clang", "-c", "data.s")
    for form in ("zlib", "zstd"):
        flags = ["--no-index", f"--compress={form}"]
        packed = index("data.o", "packed.o", *flags, "-j1")
        assert packed == index("data.o", "threaded.o", *flags, "-j5") and len(packed) < 1 << 20
        preserved.check("data.o", "packed.o")
        run("objcopy", "--decompress-debug-sections", "packed.o", "gnu.o")
        index("packed.o", "plain.o", "--no-index", "--compress=none")
        assert ElfFile("plain.o").sections == ElfFile("data.o").sections
        preserved.check("data.o", "plain.o")


def damage(rng, program, *victims):
    """A damaged file is indexed, or refused by name and left alone. Nothing else happens."""
    outcomes = set()
    for victim in map(Path, victims):
        intact, intact_program = victim.read_bytes(), Path(program).read_bytes()
        regions = [(0, min(len(intact), 2048)), (0, len(intact))]
        if intact.startswith(b"\x7fELF"):
            file = ElfFile(victim)
            regions = [(0, file.header_size), (file.table_at, len(intact) - file.table_at)] * 2
            regions += [(s.offset, s.size) for s in file.sections if ".debug" in s.name and s.size]
        for _ in range(120):
            data = bytearray(intact)
            start, size = rng.choice(regions)
            for _ in range(rng.choice([1, 2, 8])):
                data[start + rng.randrange(size)] = rng.choice([0, 1, 0xFF, rng.randrange(256)])
            victim.write_bytes(data if rng.random() < 0.95 else data[: rng.randrange(len(data))])
            given = Path(program).read_bytes()
            result = subprocess.run(["dsymkit-index", program], capture_output=True, timeout=60)
            outcomes.add(result.returncode)
            if result.returncode != 0:
                assert result.returncode == 1, result
                assert result.stderr.startswith(f"error: {program}: ".encode()), result
                assert Path(program).read_bytes() == given
            Path(program).write_bytes(intact_program)
        victim.write_bytes(intact)
    assert outcomes == {0, 1} and not list(Path().glob(".dsymkit-*"))


if __name__ == "__main__":
    test = {"programs": programs, "shards": shards, "damage": damage}[sys.argv[1]]
    test(random.Random(1), *sys.argv[2:])
