"""usage: shrink_in_symbolic.py FILE    Prints Sentry's frames for the addresses that it reads."""

import sys

from symbolic.debuginfo import Archive  # type: ignore[import-not-found, unused-ignore]

[program] = Archive.open(sys.argv[1]).iter_objects()
cache = program.make_symcache()
for line in sys.stdin:
    print([(frame.symbol, frame.full_path, frame.line) for frame in cache.lookup(int(line, 16))])
