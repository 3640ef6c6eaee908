"""Print lit's JSON results as the one line `N passed, N failed`."""

import json
import sys
from collections import Counter
from pathlib import Path

codes = Counter(test["code"] for test in json.loads(Path(sys.argv[1]).read_text())["tests"])
passed = codes.pop("PASS", 0)
codes.pop("EXCLUDED", 0)
skipped = codes.pop("UNSUPPORTED", 0) + codes.pop("SKIPPED", 0)
print(f"{passed} passed, {codes.total()} failed" + (f", {skipped} skipped" if skipped else ""))
