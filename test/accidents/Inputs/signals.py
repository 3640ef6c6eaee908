"""Signals a link while the dsymutil that it wraps is at work. usage: signals.py BINARY"""

import os
import select
import signal
import subprocess
import sys

from tree import scratch_in, snapshot

os.mkdir("tmp")
os.mkfifo("go")


def start(ignored=None):
    """Returns once the stand-in for dsymutil waits for a line in `go`."""

    def prepare():
        for number in (signal.SIGHUP, signal.SIGINT, signal.SIGCHLD):
            signal.signal(number, signal.SIG_IGN if number == ignored else signal.SIG_DFL)

    command = ["dsymkit-link", "--wrap=always", "--dsymutil=./stand-in", sys.argv[1]]
    link = subprocess.Popen(
        [*command, "-o", "out/a.dSYM", "--toolchain", f"ignoring {ignored}"],
        stdout=subprocess.PIPE,
        env=os.environ | {"TMPDIR": os.path.abspath("tmp")},
        preexec_fn=prepare,
        start_new_session=True,
    )
    assert link.stdout.readline() == b"started\n"
    return link


for number in (signal.SIGHUP, signal.SIGINT, signal.SIGCHLD):
    link = start(ignored=number)
    os.killpg(link.pid, number)
    with open("go", "w") as go:
        go.write("\n")
    assert link.wait() == 0, number
    assert f"ignoring {number}".encode() in snapshot("out")["out/a.dSYM/Contents/Info.plist"][1]

earlier = snapshot("out")
for number in (signal.SIGHUP, signal.SIGINT, signal.SIGTERM, signal.SIGKILL):
    link = start()
    link.send_signal(number)
    assert link.wait() == -number
    # The stand-in and its child share this pipe, which therefore ends only when both do.
    assert select.select([link.stdout], [], [], 60)[0], f"{number} left dsymutil running"
    assert snapshot("out") == earlier
    assert number == signal.SIGKILL or not scratch_in("out", "tmp"), number
