"""The benchmarks. They use code of the scripts and the tests, which use none of theirs."""

import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
sys.path += [str(ROOT / "scripts"), str(ROOT / "test/shrink/Inputs")]
