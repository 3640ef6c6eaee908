"""Just enough of an ELF reader to judge what a rewrite changed."""

import struct
from collections import namedtuple
from pathlib import Path

Section = namedtuple("Section", "name type flags address offset size link info align entry_size")
PT_LOAD, SHT_NOBITS, SHF_ALLOC = 1, 8, 2


class ElfFile:
    def __init__(self, path):
        self.bytes = Path(path).read_bytes()
        self.is_wide = self.bytes[4] == 2
        word = "Q" if self.is_wide else "I"
        header = struct.unpack_from(f"<HHI3{word}I6H", self.bytes, 16)
        self.segments_at, self.table_at = header[4:6]
        self.header_size, self.segment_size, self.segment_count, size, count, names = header[7:]

        def section(number):
            layout = f"<II4{word}II2{word}"
            return Section(*struct.unpack_from(layout, self.bytes, self.table_at + number * size))

        raw = [section(number) for number in range(count or section(0).size)]
        self.names_number = raw[0].link if names == 0xFFFF else names
        text = self.contents(raw[self.names_number])
        self.sections = [
            each._replace(name=text[each.name : text.index(0, each.name)].decode()) for each in raw
        ]

    def contents(self, section):
        if section.type == SHT_NOBITS:
            return b""
        return self.bytes[section.offset : section.offset + section.size]

    def loaded(self):
        """The program headers, and each loaded segment's bytes after the file's header."""
        for number in range(self.segment_count):
            start = self.segments_at + number * self.segment_size
            yield self.bytes[start : start + self.segment_size]
            layout = "<I4xQ16xQ" if self.is_wide else "<II8xI"
            kind, offset, size = struct.unpack_from(layout, self.bytes, start)
            if kind == PT_LOAD:
                yield self.bytes[max(offset, self.header_size) : offset + size]
