"""Stops a command once it has opened FILE, changes that file, and lets the command go on.

The command writes under out/. It must fail, name the file, and leave out/ as it was.
usage: disturb.py FILE COMMAND...
"""

import os
import shutil
import signal
import subprocess
import sys
from pathlib import Path

from tree import scratch_in, snapshot

victim = Path(sys.argv[1])
original = victim.read_bytes()
renamed = original.replace(b"field", b"wrong")
assert renamed != original


def overwrite(contents):
    with victim.open("r+b") as file:
        file.write(contents)


def overwrite_and_restore_time():
    before = victim.stat()
    overwrite(renamed)
    os.utime(victim, ns=(before.st_atime_ns, before.st_mtime_ns))


def replace():
    Path("replacement").write_bytes(renamed)
    os.replace("replacement", victim)


def run_with(change):
    victim.write_bytes(original)
    # With -D, the command stays our own child, and so we learn when it stops.
    strace = ["strace", "-D", "-o", os.devnull, "-P", victim.resolve()]
    strace += ["--inject=close:signal=STOP:when=1"]
    process = subprocess.Popen(strace + sys.argv[2:], stderr=subprocess.PIPE, errors="replace")
    assert os.WIFSTOPPED(os.waitpid(process.pid, os.WUNTRACED)[1])
    change()
    process.send_signal(signal.SIGCONT)
    return process.communicate()[1], process.returncode


CHANGES = {
    "other names": lambda: overwrite(renamed),
    "other names at the same time": overwrite_and_restore_time,
    "noise": lambda: overwrite(original[:2000] + b"\xff" * (len(original) - 2000)),
    "emptied": lambda: os.truncate(victim, 0),
    "halved": lambda: os.truncate(victim, len(original) // 2),
    "replaced": replace,
}
shutil.rmtree("out", ignore_errors=True)
shutil.copytree("old", "out")
earlier = snapshot("out")
for name, change in CHANGES.items():
    messages, status = run_with(change)
    assert status == 1, (name, status, messages)
    assert f"{victim.name}' changed while it was being read" in messages, (name, messages)
    assert snapshot("out") == earlier and not scratch_in("out"), name

# A build cache may link to an object at any time.
messages, status = run_with(lambda: os.link(victim, "cached"))
os.unlink("cached")
assert status == 0 and snapshot("out") != earlier, (status, messages)
