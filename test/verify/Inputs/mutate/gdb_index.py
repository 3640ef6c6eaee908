"""Faults for a .gdb_index with two compile units, one of which defines the function `draw`."""

from __future__ import annotations

from collections.abc import Iterator

from fields import Field, Reader, c_string

FAR = 0x7000_0000
FAULTS = {
    "gdb-version": ("the version is unknown",),
    "gdb-unit-offset": ("a unit is listed where none starts",),
    "gdb-unit-size": ("a unit is listed with the wrong size",),
    "gdb-address-unit": ("code is given to the other unit",),
    "gdb-address-short": ("a function's code is given to no unit",),
    "gdb-address-long": ("a range overlaps the next",),
    "gdb-name-far": ("a name is out of range",),
    "gdb-name-middle": ("a name has lost its first letter",),
    "gdb-list-far": ("a name's list is out of range",),
    "gdb-entry-far": ("an entry's unit is not listed",),
    "gdb-entry-unit": ("an entry names the other unit",),
}


def patches(
    data: bytes, sections: dict[bytes, range], kind: str, _name: bytes | None
) -> Iterator[tuple[Field, int]]:
    section = sections[b".gdb_index"]

    def at(offset: int) -> Reader:
        return Reader(data, section.start + offset, section.stop)

    version, *starts = at(0).array(6, 4)
    units, _, addresses, symbols, pool = (start.value for start in starts)
    unit_offset, unit_size = at(units).array(2, 8)
    low, high = at(addresses).array(2, 8)
    owner = at(addresses + 16).fixed(4)
    name, entries = next(
        slot
        for slot in (at(offset).array(2, 4) for offset in range(symbols, pool, 8))
        if c_string(data, section.start + pool + slot[0].value) == b"draw"
    )
    entry = at(pool + entries.value + 4).fixed(4)
    yield {
        "gdb-version": (version, 42),
        "gdb-unit-offset": (unit_offset, 1),
        "gdb-unit-size": (unit_size, unit_size.value - 1),
        "gdb-address-unit": (owner, owner.value ^ 1),
        "gdb-address-short": (high, low.value + 1),
        "gdb-address-long": (high, high.value + 0x10000),
        "gdb-name-far": (name, FAR),
        "gdb-name-middle": (name, name.value + 1),
        "gdb-list-far": (entries, FAR),
        "gdb-entry-far": (entry, entry.value | 0x42),
        "gdb-entry-unit": (entry, entry.value ^ 1),
    }[kind]
