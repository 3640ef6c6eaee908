"""Stops a command once it has opened FILE, changes that file, and lets the command go on.

The command writes under out/. If the bytes change, it must fail, name the file, and leave out/ as
it was. After any other change it must write what it writes undisturbed.
usage: disturb.py [--in-place | --sampled | --unread] FILE COMMAND...
"""

import os
import shutil
import signal
import subprocess
import sys
import time
from pathlib import Path

from tree import scratch_in, snapshot

mode = sys.argv.pop(1) if sys.argv[1].startswith("--") else None
victim = Path(sys.argv[1])
original = victim.read_bytes()
renamed = original.replace(b"field", b"wrong")
assert renamed != original
# Earlier than any read, so that a write always moves the time.
BUILT = int(victim.stat().st_mtime) - 1


def overwrite(contents):
    with victim.open("r+b") as file:
        file.write(contents)


def overwrite_and_restore_time():
    before = victim.stat()
    overwrite(renamed)
    os.utime(victim, ns=(before.st_atime_ns, before.st_mtime_ns))


def overwrite_at_time_of_read():
    read = victim.stat().st_atime_ns
    overwrite(renamed)
    os.utime(victim, ns=(read, read))


def touch_in_a_later_tick():
    time.sleep(0.02)
    victim.touch()


def replace(contents):
    Path("replacement").write_bytes(contents)
    shutil.copymode(victim, "replacement")
    os.replace("replacement", victim)


def reset():
    victim.write_bytes(original)
    os.utime(victim, (0, BUILT))
    shutil.rmtree("out", ignore_errors=True)
    shutil.copytree("old", "out")


def run_with(change):
    reset()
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
    "other names in the tick of the read": overwrite_at_time_of_read,
    "noise": lambda: overwrite(original[:200] + b"\xff" * (len(original) - 200)),
    "emptied": lambda: os.truncate(victim, 0),
    "halved": lambda: os.truncate(victim, len(original) // 2),
}
HARMLESS = {
    "linked by a build cache": lambda: (os.link(victim, "cached"), os.unlink("cached")),
    "given the mode that it has": lambda: victim.chmod(victim.stat().st_mode),
    "touched": touch_in_a_later_tick,
}
if mode == "--in-place":
    CHANGES["replaced"] = lambda: replace(renamed)
else:
    HARMLESS["replaced"] = lambda: replace(original)
if mode == "--sampled":
    del CHANGES["other names at the same time"]
else:
    HARMLESS["written with the same bytes"] = lambda: overwrite(original)
if mode == "--unread":
    CHANGES, HARMLESS = {}, HARMLESS | CHANGES

reset()
earlier = snapshot("out")
subprocess.run(sys.argv[2:], check=True)
undisturbed = snapshot("out")
rewritten = victim.read_bytes()
assert undisturbed != earlier or rewritten != original

for name, change in CHANGES.items():
    messages, status = run_with(change)
    assert status == 1, (name, status, messages)
    assert f"{victim.name}' changed while it was being read" in messages, (name, messages)
    assert snapshot("out") == earlier and not scratch_in("."), name
    assert name != "replaced" or victim.read_bytes() == renamed

for name, change in HARMLESS.items():
    messages, status = run_with(change)
    assert status == 0 and snapshot("out") == undisturbed, (name, status, messages)
    assert mode != "--in-place" or victim.read_bytes() == rewritten, name
victim.write_bytes(original)
