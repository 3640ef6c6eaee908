"""Lua, yaml-cpp, SQLite and PostgreSQL as optimized bitcode, each with a job to do.

The optimizer runs once for each program, so that every build of it differs only in code generation.
"""

import os
import re
import shutil
import subprocess
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from bench.build import Build, write
from bench.packages import lua_sources, unpack_binaries, unpack_source, yaml_cpp
from bench.tools import Command, output_of


@dataclass(frozen=True)
class Workload:
    modules: list[Path]
    libraries: Command
    # Prepares the given empty folder, and returns the command that runs the given program in it.
    job: Callable[[Path, Path], Command]
    has_profile: bool = False


LUA_SCRIPT = """
local words, counts = {}, {}
for i = 1, 1500 do words[i] = string.format("%s%d", ("abc"):rep(i % 4), i * 7919 % 1000) end
table.sort(words)
for round = 1, 4 do
  local shape = setmetatable({}, {__index = function(_, key) return #key end})
  for word in table.concat(words, " "):gmatch("%w+") do
    counts[word] = (counts[word] or 0) + shape[word] + math.floor(#word / 2)
  end
  local step = coroutine.wrap(function() for i = 1, 300 do coroutine.yield(i) end end)
  for i = 1, 300 do assert(load("local t = {n = " .. step() .. "} return t.n * 2"))() end
  collectgarbage()
end
"""

YAML_RECORD = """
- name: &item{0} "item {0}"
  tags: [red, 'green', {{size: {0}.5, on: true}}]
  same: *item{0}
  text: |
    two lines
    of text
"""

YAML_LOOP = """
#include <cstdlib>
#include <yaml-cpp/yaml.h>
int main(int, char **arguments) {
  for (int left = std::atoi(arguments[1]); left > 0; --left) {
    try {
      YAML::Load(arguments[2]);
    } catch (const YAML::ParserException &) {
    }
  }
}
"""

SQL_ROUND = """
create table item{0} (id serial primary key, kind int, price numeric(9, 2), name text, doc jsonb, at timestamp)
create index on item{0} (kind, lower(name))
create index on item{0} using gin (doc)
insert into item{0} (kind, price, name, doc, at) select i % 5, i * 1.5, 'Item ' || i, jsonb_build_object('n', i), timestamp '2020-01-01' + i * interval '1 day' from generate_series(1, 30) i
analyze item{0}
select kind, sum(price), string_agg(name, ',' order by id) from item{0} group by rollup (kind) having count(*) > 1
select id, rank() over (partition by kind order by price desc), to_char(at, 'DD Mon') from item{0} where name ~ '[12]$'
select count(*) from item{0} a join item{0} b using (kind) where a.doc @> '{{"n": 3}}' and b.id in (select id from item{0} order by price limit 9)
with recursive n(i) as (values (1) union select i + 1 from n where i < 9) select array_agg(i), max(i)::float8 from n
select id from item{0} where to_tsvector('simple', name) @@ to_tsquery('simple', 'item & 7') except select 3
update item{0} set price = price * 2, doc = doc || '{{"m": 1}}' where kind = 2 returning id
insert into item{0} (id, kind) values (1, 9) on conflict (id) do update set kind = excluded.kind
create view cheap{0} as select * from item{0} where price < 20
select column_name, data_type from information_schema.columns where table_name = 'cheap{0}'
explain select * from cheap{0} order by at
delete from item{0} where id % 3 = 0
vacuum item{0}
drop table item{0} cascade
"""  # noqa: E501

AS_BITCODE = ["-O2", "-w", "-fPIE", "-emit-llvm"]


def lua(work: Path) -> Workload:
    compiler = [
        "clang",
        *AS_BITCODE,
        "-DLUA_USE_POSIX",
        "-Dluai_makeseed(L)=0",
        "-Dl_randomizePivot()=0",
    ]
    with Build(work / "plugin/Lua/bitcode") as build:
        modules = build.compile_each(compiler, lua_sources(work))
    return Workload(modules, ["-lm"], lambda _, program: [program, "-e", LUA_SCRIPT])


def yaml(work: Path) -> Workload:
    def job(folder: Path, program: Path) -> Command:
        (folder / "input.yaml").write_text("".join(map(YAML_RECORD.format, range(100))))
        return [program, "input.yaml"]

    flags, sources = yaml_cpp(work)
    with Build(work / "plugin/yaml-cpp/bitcode") as build:
        modules = build.compile_each(["clang++", *flags, *AS_BITCODE], sources)
    return Workload(modules, [], job)


def yaml_in_a_loop(work: Path) -> Workload:
    """The program takes a count and a document, and parses the document that many times."""
    flags, _ = yaml_cpp(work)
    with Build(work / "plugin/yaml-cpp-loop/bitcode") as build:
        source = write(build.root / "loop.cpp", YAML_LOOP)
        main = build.compile_each(["clang++", *flags, *AS_BITCODE], [source])
    *library, _ = yaml(work).modules
    return Workload([*library, *main], [], lambda _, program: [program, "1", "[a]"])


def sqlite_with_profile(work: Path) -> Workload:
    """SQLite's own benchmark, trained on a larger database than its job makes."""
    source = unpack_source(work, "sqlite3")
    folder = work / "plugin/SQLite/bitcode"
    sources = [folder / "sqlite3.c", source / "test/speedtest1.c"]
    flags = [f"-I{folder}", "-DSQLITE_THREADSAFE=0", "-DSQLITE_OMIT_LOAD_EXTENSION"]
    with Build(folder) as build:
        makefile = build.step("Makefile", [], [source / "configure", "--quiet", "--disable-tcl"])
        build.step("sqlite3.c", [makefile], ["make", "-s", "sqlite3.c"])
        instrumenting = ["clang", "-O2", "-w", *flags, "-fprofile-generate=raw"]
        training = build.make("training", instrumenting, sources)
        train = "./training --memdb --size 10 >/dev/null && llvm-profdata merge raw -o profile"
        profile = build.shell_step("profile", [training], f"rm -rf raw && {train}")
        compiler = ["clang", *AS_BITCODE, *flags, f"-fprofile-use={profile}"]
        modules = build.compile_each(compiler, sources, [profile])
    return Workload(
        modules, [], lambda _, program: [program, "--memdb", "--size", "2"], has_profile=True
    )


def postgresql(work: Path) -> Workload:
    """Debian ships the server as bitcode, for its JIT. The few files that it lacks are compiled."""
    root = unpack_binaries(work, "postgresql-server-dev-15", "postgresql-15")
    source = unpack_source(work, "postgresql-15") / "src"
    home = root / "usr/lib/postgresql/15"
    folder = work / "plugin/PostgreSQL/bitcode"
    rest = [f"timezone/{name}.c" for name in ("localtime", "pgtz", "strftime")]
    # The libraries that come with it hold these too, but as compiled for clients.
    common = "archive controldata_utils exec file_utils jsonapi link-canary pgfnames"
    common += " psprintf rmtree stringinfo unicode_norm"
    rest += [*(f"common/{name}.c" for name in common.split()), "port/pqsignal.c"]
    flags = [
        f"-I{root}/usr/include/postgresql/15/server",
        "-D_GNU_SOURCE",
        '-DSYSTEMTZDIR="/usr/share/zoneinfo"',
    ]
    probes = re.findall(r"probe (\w+)\(", (source / "backend/utils/probes.d").read_text())
    semaphores = "".join(f"short postgresql_{name}_semaphore;\n" for name in probes)
    sources = [*(source / name for name in rest), write(folder / "semaphores.c", semaphores)]
    with Build(folder) as build:
        modules = build.compile_each(["clang", *AS_BITCODE, *flags], sources)
        for directory in sorted((home / "lib/bitcode/postgres").iterdir()):
            files = sorted(directory.rglob("*.bc"))
            modules.append(build.make(f"{directory.name}.bc", ["llvm-link"], files))

    # The server does not run as root. In single-user mode it opens no socket.
    user = ["setpriv", "--reuid=nobody", "--regid=nogroup", "--clear-groups"] * (os.geteuid() == 0)
    cluster = work / "plugin/PostgreSQL/cluster"
    if not cluster.exists():
        cluster.mkdir()
        if user:
            shutil.chown(cluster, "nobody")
        initdb: Command = [*user, home / "bin/initdb", "--no-sync", "--no-locale", "-D", cluster]
        subprocess.run(initdb, cwd=cluster, check=True, stdout=subprocess.DEVNULL)

    def job(scratch: Path, program: Path) -> Command:
        subprocess.run(["cp", "-a", cluster, scratch / "data"], check=True)
        (scratch / "stdin").write_text("".join(map(SQL_ROUND.format, range(3))))
        # It finds its data files by where it is installed.
        installed = shutil.copy(program, home / "bin/measured")
        settings = ["-F", "-c", "jit=off", "-c", "exit_on_error=on", "-B", "1000"]
        return [installed, "--single", *settings, "-D", scratch / "data", "postgres"]

    needed = output_of("llvm-readelf", "--needed-libs", home / "bin/postgres")
    shared = [f"-l:{name}" for name in needed.split() if ".so" in name]
    return Workload(
        modules, [home / "lib/libpgcommon_shlib.a", home / "lib/libpgport_shlib.a", *shared], job
    )


WORKLOADS = {"Lua": lua, "yaml-cpp": yaml, "PostgreSQL": postgresql}
