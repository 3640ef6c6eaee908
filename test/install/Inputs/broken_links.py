"""Fails if a relative link in a Markdown file below the folder leads nowhere."""

import re
import sys
from pathlib import Path

pages = list(Path(sys.argv[1]).rglob("*.md"))
broken = [
    f"{page}: {target}"
    for page in pages
    for target in re.findall(r"\]\(([^)#:]+)[)#]", page.read_text())
    if not (page.parent / target).exists()
]
assert pages and not broken, broken
