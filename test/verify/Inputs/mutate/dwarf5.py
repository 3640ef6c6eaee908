"""Enough of 32-bit DWARF 5, as LLVM writes it, to say where each value is stored."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, field

from fields import Field, Reader

IMPLICIT_CONST, EXPRLOC, STRING = 0x21, 0x18, 0x08
REF4, REF_ADDR, RNGLISTX, LOCLISTX, STRX1 = 0x13, 0x10, 0x23, 0x22, 0x25
LEB_FORMS = {0x0D, 0x0F, 0x15, 0x1A, 0x1B, LOCLISTX, RNGLISTX}
FORMS_BY_SIZE = {
    0: [0x19, IMPLICIT_CONST],
    1: [0x0B, 0x0C, 0x11, STRX1],
    2: [0x05, 0x26],
    4: [0x06, 0x0E, REF_ADDR, REF4, 0x17, 0x1F],
    8: [0x01, 0x07, 0x20],
    16: [0x1E],
}
FORM_SIZES = {form: size for size, forms in FORMS_BY_SIZE.items() for form in forms}
AT_STR_OFFSETS_BASE, AT_ADDR_BASE, AT_RNGLISTS_BASE, AT_LOCLISTS_BASE = 0x72, 0x73, 0x74, 0x8C


def read_value(r: Reader, form: int) -> Field:
    """Of an expression, its first operator."""
    if form == EXPRLOC:
        size = r.leb().value
        first = Reader(r.data, r.pos, r.end).fixed(min(size, 1))
        r.pos += size
        return first
    if form == STRING:
        return r.fixed(r.data.index(0, r.pos) + 1 - r.pos)
    return r.leb() if form in LEB_FORMS else r.fixed(FORM_SIZES[form])


@dataclass
class Abbreviation:
    code: Field
    tag: Field
    has_children: bool
    forms: dict[int, Field]  # by attribute


@dataclass
class Die:
    unit: Unit
    code: Field
    abbreviation: Abbreviation
    values: dict[int, Field]

    def form(self, attribute: int) -> int:
        return self.abbreviation.forms[attribute].value

    def reference_from(self, other: Die, attribute: int) -> int:
        """What `other`'s attribute must hold to lead here. Negative if it cannot."""
        if other.form(attribute) == REF_ADDR:
            return self.code.pos - self.unit.section_start
        return self.code.pos - self.unit.length.pos if self.unit is other.unit else -1


@dataclass(eq=False)
class Unit:
    section_start: int
    length: Field
    version: Field
    type: Field
    address_size: Field
    abbreviations: Field
    dies: list[Die] = field(default_factory=list)


@dataclass
class LineTable:
    length: Field
    version: Field
    line_range: Field
    directories: list[Field] = field(default_factory=list)  # of each file
    addresses: list[Field] = field(default_factory=list)
    files: list[Field] = field(default_factory=list)  # set by the program
    ends: list[Field] = field(default_factory=list)


class Dwarf:
    def __init__(self, data: bytes, sections: dict[bytes, range]) -> None:
        self.data, self.sections = data, sections
        self.units = list(self.read_units())

    def at(self, section: bytes, offset: int = 0) -> Reader:
        # Mach-O cuts names short.
        where = self.sections.get(section) or self.sections[section[:15]]
        return Reader(self.data, where.start + offset, where.stop)

    def read_abbreviations(self, offset: int) -> dict[int, Abbreviation]:
        r, table = self.at(b".debug_abbrev", offset), {}
        while (code := r.leb()).value:
            table[code.value] = Abbreviation(code, r.leb(), bool(r.fixed(1).value), {})
            while (spec := (r.leb().value, r.leb()))[0]:
                table[code.value].forms[spec[0]] = spec[1]
                if spec[1].value == IMPLICIT_CONST:
                    r.leb()
        return table

    def read_units(self) -> Iterator[Unit]:
        r = self.at(b".debug_info")
        section_start = r.pos
        while r.pos < r.end:
            unit = Unit(section_start, *map(r.fixed, (4, 2, 1, 1, 4)))
            table = self.read_abbreviations(unit.abbreviations.value)
            while r.pos < unit.length.pos + 4 + unit.length.value:
                if (code := r.leb()).value:
                    forms = table[code.value].forms
                    values = {name: read_value(r, form.value) for name, form in forms.items()}
                    unit.dies.append(Die(unit, code, table[code.value], values))
            yield unit

    def dies(self, tag: int | None, attribute: int) -> list[Die]:
        return [
            die
            for unit in self.units
            for die in unit.dies
            if tag in (None, die.abbreviation.tag.value) and attribute in die.values
        ]

    def address(self, die: Die, index: int) -> Field:
        base = die.unit.dies[0].values[AT_ADDR_BASE].value
        return self.at(b".debug_addr", base + 8 * index).fixed(8)

    def list_of(self, die: Die, attribute: int, section: bytes, base_attribute: int) -> Reader:
        offset = die.values[attribute].value
        if die.form(attribute) in (RNGLISTX, LOCLISTX):
            base = die.unit.dies[0].values[base_attribute].value
            offset = base + self.at(section, base + 4 * offset).fixed(4).value
        return self.at(section, offset)

    def line_tables(self) -> Iterator[LineTable]:
        r = self.at(b".debug_line")
        while r.pos < r.end:
            length, version, _, _, _, line_range, opcode_base = map(r.fixed, (4, 2, 2, 4, 4, 1, 1))
            table = LineTable(length, version, line_range)
            operand_counts = r.array(opcode_base.value - 1, 1)
            for _ in ("directories", "files"):
                formats = [(r.leb().value, r.leb().value) for _ in range(r.fixed(1).value)]
                for _ in range(r.leb().value):
                    entry = {kind: read_value(r, form) for kind, form in formats}
                    table.directories += [entry[2]] if 2 in entry else []
            while r.pos < length.pos + 4 + length.value:
                read_line_opcode(r, table, operand_counts)
            yield table


def read_line_opcode(r: Reader, table: LineTable, operand_counts: list[Field]) -> None:
    opcode = r.fixed(1).value
    if opcode == 0:
        size = r.leb().value
        kind, operand = r.fixed(1), r.fixed(size - 1)
        table.ends += [kind] if kind.value == 1 else []
        table.addresses += [operand] if kind.value == 2 else []
    elif opcode <= len(operand_counts):
        operands = [r.leb() for _ in range(operand_counts[opcode - 1].value)]
        table.files += operands if opcode == 4 else []
