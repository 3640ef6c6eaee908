"""Runs a command once for each system call that it makes, and has strace make that call go wrong.

The command writes under out/, which starts as a copy of old/ each time. Afterwards out/ must be
the whole old tree or the whole new one, and the exit status must say which.
usage: inject.py [--without-exchange] COMMAND...
"""

import os
import re
import shutil
import signal
import subprocess
import sys
from collections import Counter

from tree import scratch_in, snapshot

CHANGES_FILES = [
    *("write", "pwrite64", "ftruncate", "fallocate", "mkdir", "mkdirat", "mknodat", "flock"),
    *("rename", "renameat", "renameat2", "link", "linkat", "symlink", "symlinkat"),
    *("chmod", "fchmod", "fchmodat", "chown", "fchownat", "utimensat"),
]
REMOVES_FILES = ["unlinkat"]
ERRORS = {
    **dict.fromkeys(CHANGES_FILES + REMOVES_FILES, "ENOSPC"),
    **dict.fromkeys(["mmap", "mremap", "mprotect", "brk", "madvise", "getdents64"], "ENOMEM"),
    **dict.fromkeys(["openat", "pipe2", "dup", "fcntl"], "EMFILE"),
    **dict.fromkeys(["clone", "clone3"], "EAGAIN"),
    **dict.fromkeys(["read", "close", "fsync", "listxattr"], "EIO"),
}
CAUSES = "No space left|Cannot allocate memory|out of memory|Too many open|Resource temp|Input/out"

has_exchange = sys.argv[1] != "--without-exchange"
command = sys.argv[1:] if has_exchange else sys.argv[2:]
always = [] if has_exchange else ["--inject=renameat2:error=EINVAL"]
environment = os.environ | {"TMPDIR": os.path.abspath("tmp")}


def run(*flags):
    for folder in ("out", "tmp"):
        shutil.rmtree(folder, ignore_errors=True)
    shutil.copytree("old", "out", symlinks=True)
    os.mkdir("tmp")
    before = snapshot("out")
    # The question mark is for the older calls that arm64 Linux lacks.
    traced = "--trace=" + ",".join("?" + name for name in [*ERRORS, "rt_sigaction"])
    strace = ["strace", "-y", "-o", "trace", traced, *always, *flags]
    result = subprocess.run(
        strace + command, capture_output=True, text=True, env=environment, timeout=120
    )
    return result, before, snapshot("out")


def calls_in_trace():
    """As (name, how many of that name so far, line), without those of the dynamic loader."""
    counts = Counter()
    calls = []
    with open("trace") as trace:
        for line in trace:
            if name := re.match(r"\w+(?=\()", line):
                counts[name[0]] += 1
                calls.append((name[0], counts[name[0]], line.strip()))
    # The loader's last act is to make the relocated data read-only.
    first_own = next(i for i, call in enumerate(calls) if call[0] == "rt_sigaction")
    loaded = max(i for i, call in enumerate(calls[:first_own]) if call[0] == "mprotect")
    return [call for call in calls[loaded + 1 :] if call[0] in ERRORS]


clean, old, new = run()
assert clean.returncode == 0 and old != new, clean
calls = calls_in_trace()
outcomes = Counter()

for name, number, line in calls:
    if name == "renameat2" and not has_exchange:
        continue
    # Only closing a written file can fail. A pipe that strace kept open would never end.
    if name == "close" and ".dsymkit-" not in line:
        continue
    # brk has no error codes: it fails by returning too low an address.
    failure = "retval=0" if name == "brk" else f"error={ERRORS[name]}"
    result, _, left = run(f"--inject={name}:{failure}:when={number}")
    context = (line, result.returncode, result.stderr)
    assert result.returncode in (0, 1), context
    assert left == (new if result.returncode == 0 else old), context
    if result.returncode == 1:
        assert re.search(f"error: .*'.+'.*({CAUSES})|error: .+: out of memory", result.stderr), (
            context
        )
    assert "warning:" not in result.stderr, context
    # Nothing can be done about a failure of the very calls that clean up.
    if name not in ("unlinkat", "getdents64") and "O_NOFOLLOW" not in line:
        assert not scratch_in("out", "tmp"), context
    outcomes["failed" if result.returncode else "survived"] += 1

    if name not in CHANGES_FILES + REMOVES_FILES:
        continue
    # Without an exchange there is a moment at which only `kill -9` can end the process.
    for fatal in (signal.SIGTERM, signal.SIGKILL) if has_exchange else (signal.SIGTERM,):
        result, _, left = run(f"--inject={name}:signal={fatal.name}:when={number}")
        assert result.returncode == -fatal and left in (old, new), (line, result)
        assert fatal == signal.SIGKILL or not scratch_in("out", "tmp"), (line, result)
        outcomes["killed late" if left == new else "killed early"] += 1

print(dict(outcomes))
assert outcomes["failed"] >= 3 and outcomes["killed early"] and outcomes["killed late"], outcomes
