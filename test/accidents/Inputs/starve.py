"""Runs a command under ever looser limits on its memory, until it succeeds. Each failure must be
an error that says so, and leave out/ as it was. usage: starve.py COMMAND...
"""

import re
import resource
import subprocess
import sys

from tree import scratch_in, snapshot


def run(megabytes, *command):
    def limit():
        resource.setrlimit(resource.RLIMIT_AS, (megabytes << 20, megabytes << 20))

    return subprocess.run(command, capture_output=True, text=True, preexec_fn=limit)


# Below this, the system cannot even load the program.
least = next(size for size in range(8, 500, 2) if run(size, sys.argv[1], "--help").returncode == 0)
earlier = snapshot("out")
for size in range(least, 2000, 3):
    result = run(size, *sys.argv[1:])
    if result.returncode == 0:
        break
    assert result.returncode == 1, (size, result)
    assert re.fullmatch(r"error: .+: (out of memory|Cannot allocate memory)\n", result.stderr), (
        result
    )
    assert snapshot("out") == earlier and not scratch_in("out"), size
assert size > least and result.returncode == 0 and "warning:" not in result.stderr, (size, result)
