"""Interrupt each Mac's dsymkit-link while its output is staged, and then let one run replace it."""

import os
import signal
import subprocess
import sys
from pathlib import Path


def snapshot():
    return {path: path.is_file() and path.read_bytes() for path in Path("kept").rglob("*")}


# A job in the background starts with the signal ignored, and so would the linker.
signal.signal(signal.SIGINT, signal.SIG_DFL)
program = sys.argv[1]
output = ["-o", f"kept/{program}.dSYM"]
for mac in Path(os.environ["MAC_INSTALLED"]).iterdir():
    link = [f"{os.environ['MAC_BUILT']}/{mac.name}/loader/run", mac / "bin/dsymkit-link", "-j4"]
    subprocess.run(["dsymkit-link", "--no-odr", program, *output], check=True)
    old = snapshot()

    # strace sends the signal at the first write to the staged file.
    inject = ["strace", "-fo", "trace", "--inject=pwrite64:signal=INT:when=1"]
    status = subprocess.run([*inject, *link, program, *output]).returncode
    assert status == -signal.SIGINT, f"{mac.name} ended with {status}"
    assert ".dsymkit-" in Path("trace").read_text(), "nothing was staged"
    assert snapshot() == old, f"{mac.name} left {sorted(snapshot())}"

    subprocess.run([*link, program, *output], check=True)
    assert snapshot() != old and snapshot().keys() == old.keys()
