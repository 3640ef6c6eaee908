"""usage: check_docs.py PAGE[,PAGE]...    Fails if a manual omits a flag or a check id."""

import re
import subprocess
import sys
from pathlib import Path


def ask(flag):
    return subprocess.check_output(["dsymkit-verify", flag], text=True)


flags = set(re.findall(r"--[a-z-]+", ask("--help")))
ids = {line.split()[0] for line in ask("--list-checks").splitlines()}
assert "--werror" in flags and "parent-die" in ids
for page in sys.argv[1:]:
    text = "\n".join(Path(part).read_text() for part in page.split(","))
    words = set(re.findall(r"[a-z-]+", text.replace("\\-", "-")))
    assert not (flags | ids) - words, f"{page} omits {(flags | ids) - words}"
