"""One binary of the corpus, and the three linkers that write its dSYM."""

import re
from dataclasses import dataclass
from pathlib import Path

from bench.tools import Command, dwarf_bytes, output_of, sections_in

OURS = "dsymkit-link"
PEERS = {
    "classic": ["dsymutil", "--linker", "classic"],
    "parallel": ["dsymutil", "--linker", "parallel"],
}
LINKERS = {OURS: ["dsymkit-link", "--wrap=never"], **PEERS}


@dataclass(frozen=True)
class Workload:
    binary: Path
    outputs: Path

    @property
    def name(self) -> str:
        return self.binary.name

    def dsym(self, linker: str) -> Path:
        return self.outputs / f"{self.name}.{linker}.dSYM"

    def dwarf(self, linker: str) -> Path:
        return self.dsym(linker) / "Contents/Resources/DWARF" / self.name

    def command(self, linker: str, *flags: str) -> Command:
        return [*LINKERS[linker], *flags, self.binary, "-o", self.dsym(linker)]

    def input_sizes(self) -> dict[str, int]:
        """The bytes of DWARF in each object of the debug map."""
        objects = set(re.findall(r"(?m) OSO (.+)$", output_of("llvm-nm", "-ap", self.binary)))
        files = {re.sub(r"\(.*\)$", "", name) for name in objects}
        sizes = {}
        for table in output_of("llvm-size", "-A", *sorted(files)).split("\n\n\n"):
            if heading := re.match(r"(.+?) +(?:\(ex (.+)\))?:\n", table):
                name = f"{heading[2]}({heading[1]})" if heading[2] else heading[1]
                sizes[name] = dwarf_bytes(sections_in(table))
        return {name: sizes[name] for name in objects}
