"""Compare a tool's system calls on Linux with those of the Mac build that needs no emulator.

The Mac's count includes the loader's own calls.
"""

import os
import re
import subprocess
import sys
from collections import Counter
from pathlib import Path


def trace(*command):
    subprocess.run(["strace", "-fo", "trace", *command], check=True)
    return re.findall(r"^\d+ +(\w+\(.*)", Path("trace").read_text(), re.MULTILINE)


tool, *arguments = sys.argv[1:]
arch = os.uname().machine.replace("aarch64", "arm64")
loader = f"{os.environ['MAC_BUILT']}/{arch}/loader/loader"
linux = trace(tool, *arguments, "-o", "linux.dSYM")
mac = trace(
    loader, f"{os.environ['MAC_INSTALLED']}/{arch}/bin/{tool}", *arguments, "-o", "mac.dSYM"
)
print(f"{len(mac)} calls on the Mac, {len(linux)} on Linux: {len(mac) / len(linux):.2f} times")
assert len(mac) <= 1.5 * len(linux)
opened = Counter(re.findall(r'^openat\(\w+, "(.*\.o)"', "\n".join(mac), re.MULTILINE))
assert set(opened.values()) == {1}, opened.most_common(1)
