"""Write a linked ELF file whose DWARF has any number of each thing that the verifier walks."""

import struct
from dataclasses import dataclass
from pathlib import Path

from bench.build import Build
from bench.verify.synthetic_index import assemble, with_length

TEXT = 0x100000
LINE_HEADER = with_length(bytes([1, 1, 0, 1, 3, 0, 1, 0]) + b"a.c\0\0\0\0\0")


@dataclass(frozen=True)
class Shape:
    """All but the first two are counts in the one function of each unit."""

    units: int = 1
    abbreviations: int = 1  # unused ones, at the start of the table that all units share
    ranges: int = 1
    blocks: int = 1  # each shares the function's range list
    call_sites: int = 1
    findings: int = 0  # references that lead nowhere


def leb(value: int) -> bytes:
    return bytes([value & 0x7F | 0x80]) + leb(value >> 7) if value >= 0x80 else bytes([value])


def sections_of(shape: Shape) -> dict[str, bytes]:
    unit, function, block, call, variable = (leb(shape.abbreviations + i) for i in range(1, 6))
    abbreviations = [
        *(leb(code + 1) + bytes([0x24, 0, 0x03, 0x08]) for code in range(shape.abbreviations)),
        unit + bytes([0x11, 1, 0x10, 0x17, 0x55, 0x17]),
        function + bytes([0x2E, 1, 0x03, 0x08, 0x55, 0x17]),
        block + bytes([0x0B, 0, 0x55, 0x17]),
        call + bytes([0x48, 0, 0x7D, 0x01]),
        variable + bytes([0x34, 0, 0x49, 0x13]),
    ]
    info, ranges, lines = bytearray(), bytearray(), bytearray()
    size = 4 * shape.ranges
    for start in range(TEXT, TEXT + shape.units * size, size):
        own_list = struct.pack("<I", len(ranges))
        dies = unit + struct.pack("<I", len(lines)) + own_list + function + b"f\0" + own_list
        dies += (block + own_list) * shape.blocks
        dies += b"".join(
            call + struct.pack("<Q", start + 4 * (i % shape.ranges) + 1)
            for i in range(shape.call_sites)
        )
        dies += (variable + bytes(4)) * shape.findings
        info += with_length(struct.pack("<HIB", 4, 0, 8) + dies + bytes(2))
        ranges += b"".join(struct.pack("<QQ", at, at + 2) for at in range(start, start + size, 4))
        ranges += bytes(16)
        program = b"\0\x09\x02" + struct.pack("<Q", start) + b"\1\2" + leb(size) + b"\0\1\1"
        lines += with_length(b"\2\0" + LINE_HEADER + program)
    return {
        "info": bytes(info),
        "abbrev": b"\0\0".join(abbreviations) + bytes(3),
        "ranges": bytes(ranges),
        "line": bytes(lines),
    }


def write_program(shape: Shape, path: Path) -> None:
    code = f".skip {4 * shape.ranges * shape.units}\n"
    where = [f"-Ttext={TEXT:#x}", f"--image-base={TEXT // 2:#x}", f"--entry={TEXT:#x}"]
    with Build(path.parent) as build:
        unlinked = assemble(build, "unlinked.o", sections_of(shape), code)
        build.make(path.name, ["ld.lld", *where], [unlinked])
