"""Write an ELF object with a valid .debug_names of any size and shape.

Compilers give up long before a parent chain is a million deep, so the DWARF is written directly.
"""

import struct
from dataclasses import dataclass
from pathlib import Path

from bench.build import Build, write

UNIT_HEADER_SIZE = 12
# Code 1 is a compile unit, and code 2 a namespace named by DW_FORM_strp. Both have children.
DIE_ABBREVIATIONS = bytes([1, 0x11, 1, 0, 0, 2, 0x39, 1, 0x03, 0x0E, 0, 0, 0])
# A namespace's unit and DIE offset, then its parent: ref4 for code 1, flag_present for code 2.
ENTRY_ABBREVIATIONS = bytes(
    [1, 0x39, 1, 0x06, 3, 0x13, 4, 0x13, 0, 0, 2, 0x39, 1, 0x06, 3, 0x13, 4, 0x19, 0, 0, 0]
)


@dataclass(frozen=True)
class Shape:
    units: int
    chains: int  # in each unit
    depth: int  # namespaces in each chain


def djb_hash(name: bytes) -> int:
    value = 5381
    for byte in name:
        value = value * 33 + byte
    return value & 0xFFFFFFFF


def words(values: list[int]) -> bytes:
    return struct.pack(f"<{len(values)}I", *values)


def with_length(body: bytes | bytearray) -> bytes:
    return words([len(body)]) + body


class Writer:
    def __init__(self) -> None:
        self.info, self.strings, self.pool = bytearray(), bytearray(), bytearray()
        self.unit_offsets: list[int] = []
        self.names: list[tuple[int, int, int]] = []  # hash, string offset, list offset

    def add_unit(self, shape: Shape) -> None:
        unit = len(self.unit_offsets)
        dies = bytearray([1])
        for _ in range(shape.chains):
            parent = None
            for _ in range(shape.depth):
                name, entry = b"n%d" % len(self.names), len(self.pool)
                self.names.append((djb_hash(name), len(self.strings), entry))
                fields = words([unit, UNIT_HEADER_SIZE + len(dies)])
                self.pool += b"\2" + fields if parent is None else b"\1" + fields + words([parent])
                self.pool.append(0)
                dies += b"\2" + words([len(self.strings)])
                self.strings += name + b"\0"
                parent = entry
            dies += bytes(shape.depth)
        self.unit_offsets.append(len(self.info))
        self.info += with_length(struct.pack("<HBBI", 5, 1, 8, 0) + dies + b"\0")

    def index(self) -> bytes:
        buckets = [0] * (len(self.names) // 4 + 1)
        self.names.sort(key=lambda name: name[0] % len(buckets))
        for position in range(len(self.names), 0, -1):
            buckets[self.names[position - 1][0] % len(buckets)] = position
        counts = [len(self.unit_offsets), 0, 0, len(buckets), len(self.names)]
        header = words([5, *counts, len(ENTRY_ABBREVIATIONS), 0])
        columns = [name[column] for column in range(3) for name in self.names]
        arrays = words(self.unit_offsets + buckets + columns)
        return with_length(header + arrays + ENTRY_ABBREVIATIONS + self.pool)


def write_object(shape: Shape, path: Path) -> None:
    writer = Writer()
    for _ in range(shape.units):
        writer.add_unit(shape)
    sections = {
        "info": bytes(writer.info),
        "abbrev": DIE_ABBREVIATIONS,
        "str": bytes(writer.strings),
        "names": writer.index(),
    }
    with Build(path.parent) as build:
        assemble(build, path.name, sections)


def assemble(build: Build, out: str, sections: dict[str, bytes], assembly: str = "") -> Path:
    """Write an object with these debug sections, after whatever `assembly` puts in .text."""
    for name, contents in sections.items():
        write(build.root / name, contents)
        assembly += f'.section .debug_{name}\n.incbin "{name}"\n'
    assembler = ["llvm-mc", "-triple=x86_64-linux-gnu", "-filetype=obj"]
    return build.make(out, assembler, [write(build.root / "sections.s", assembly)])
