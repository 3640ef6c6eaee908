"""Integers that remember where they are stored, and the sections that hold them."""

from __future__ import annotations

import struct
from collections.abc import Iterable
from dataclasses import dataclass

LEB_FORMS = {0x0F, 0x15}  # udata, ref_udata
FORM_SIZES = {
    0x0B: 1,
    0x05: 2,
    0x06: 4,
    0x07: 8,  # data1, data2, data4, data8
    0x11: 1,
    0x12: 2,
    0x13: 4,
    0x14: 8,  # ref1, ref2, ref4, ref8
    0x0C: 1,
    0x19: 0,
    0x20: 8,
}  # flag, flag_present, ref_sig8
SHF_COMPRESSED, LC_SEGMENT_64 = 0x800, 0x19


@dataclass(frozen=True)
class Field:
    """An integer stored at a file position."""

    pos: int
    size: int
    value: int
    leb: bool = False

    def holds(self, value: int) -> bool:
        return value < 1 << self.size * (7 if self.leb else 8)

    def encode(self, value: int) -> bytes:
        if not self.leb:
            return value.to_bytes(self.size, "little")
        return bytes(
            value >> 7 * i & 0x7F | (0x80 if i + 1 < self.size else 0) for i in range(self.size)
        )


@dataclass
class Reader:
    data: bytes
    pos: int
    end: int

    def fixed(self, size: int) -> Field:
        start, self.pos = self.pos, self.pos + size
        if self.pos > min(self.end, len(self.data)):
            raise ValueError("truncated name index")
        return Field(start, size, int.from_bytes(self.data[start : self.pos], "little"))

    def array(self, count: int, size: int) -> list[Field]:
        return [self.fixed(size) for _ in range(count)]

    def leb(self) -> Field:
        start, value = self.pos, 0
        while True:
            byte = self.fixed(1).value
            value |= (byte & 0x7F) << 7 * (self.pos - start - 1)
            if byte < 0x80:
                return Field(start, self.pos - start, value, leb=True)

    def form(self, form: int) -> Field:
        if form not in FORM_SIZES and form not in LEB_FORMS:
            raise ValueError(f"unsupported form {form:#x}")
        return self.leb() if form in LEB_FORMS else self.fixed(FORM_SIZES[form])


def plant(data: bytes, patches: Iterable[tuple[Field, int]]) -> bytes | None:
    """Apply the first patch that changes its field and fits in it."""
    for target, value in patches:
        if value >= 0 and value != target.value and target.holds(value):
            return data[: target.pos] + target.encode(value) + data[target.pos + target.size :]
    return None


def c_string(data: bytes, pos: int) -> bytes:
    return data[pos : data.index(0, pos)]


def find_sections(data: bytes) -> dict[bytes, range]:
    """Map section names, in their ELF spelling, to file ranges."""
    found: dict[bytes, range] = {}
    if data.startswith(b"\x7fELF\x02\x01"):
        table, stride, count, names = struct.unpack_from("<40xQ10xHHH", data)
        rows = [struct.unpack_from("<I4xQ8xQQ", data, table + i * stride) for i in range(count)]
        for name_pos, flags, pos, size in rows:
            name = c_string(data, rows[names][2] + name_pos)
            if flags & SHF_COMPRESSED and name in (b".debug_names", b".debug_str"):
                raise ValueError(f"{name.decode()} is compressed")
            found[name] = range(pos, pos + size)
    elif data.startswith(b"\xcf\xfa\xed\xfe"):
        at = 32
        for _ in range(struct.unpack_from("<16xI", data)[0]):
            command, length = struct.unpack_from("<II", data, at)
            if length < 8:
                raise ValueError("bad load command")
            if command == LC_SEGMENT_64:
                for i in range(struct.unpack_from("<64xI", data, at)[0]):
                    name, size, pos = struct.unpack_from("<16s24xQI", data, at + 72 + i * 80)
                    found[name.rstrip(b"\0").replace(b"__", b".", 1)] = range(pos, pos + size)
            at += length
    else:
        raise ValueError("not a 64-bit little-endian ELF or thin Mach-O file")
    return found
