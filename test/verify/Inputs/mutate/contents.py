"""Faults outside the index, for optimised DWARF 5 with aranges and DW_AT_LLVM_stmt_sequence."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator

import dwarf5
from dwarf5 import Dwarf
from fields import Field

Patches = Iterable[tuple[Field, int]]

UNIT, FUNCTION, INLINED, VARIABLE, TYPEDEF, BASE_TYPE = 0x11, 0x2E, 0x1D, 0x34, 0x16, 0x24
LOCATION, NAME, STMT_LIST, LOW_PC, HIGH_PC, ORIGIN = 0x02, 0x03, 0x10, 0x11, 0x12, 0x31
DECL_FILE, FRAME_BASE, TYPE, RANGES, CALL_FILE = 0x3A, 0x40, 0x49, 0x55, 0x58
RETURN_PC, STMT_SEQUENCE = 0x7D, 0x3E0C
FAR = 0x7000_0000
Fault = Callable[[Dwarf], Patches]


def header(name: str, value: int) -> Fault:
    return lambda d: [(getattr(d.units[-1], name), value)]


def stored(tag: int | None, attribute: int, change: Callable[[int], int]) -> Fault:
    return lambda d: [(v := x.values[attribute], change(v.value)) for x in d.dies(tag, attribute)]


def out_of_range(attribute: int, forms: Iterable[int]) -> Fault:
    def fault(d: Dwarf) -> Patches:
        for die in d.dies(None, attribute):
            if die.form(attribute) in forms:
                yield from ((die.values[attribute], value) for value in (FAR, 0xFF, 0x7F))

    return fault


def redirect(tag: int | None, attribute: int, target_tag: int | None) -> Fault:
    """With no target tag, to the DIE itself."""

    def fault(d: Dwarf) -> Patches:
        for die in d.dies(tag, attribute):
            for target in d.dies(target_tag, NAME) if target_tag else [die]:
                yield die.values[attribute], target.reference_from(die, attribute)

    return fault


def form_of_type(form: int) -> Fault:
    return lambda d: [(x.abbreviation.forms[TYPE], form) for x in d.dies(VARIABLE, TYPE)]


def move(tag: int | None, attribute: int, distance: int) -> Fault:
    """Changes the last such address, which is never the one that the unit starts at."""

    def fault(d: Dwarf) -> Patches:
        die = d.dies(tag, attribute)[-1]
        address = d.address(die, die.values[attribute].value)
        return [(address, address.value + distance)]

    return fault


def list_entries(d: Dwarf, attribute: int) -> Iterator[tuple[Field, Field, Field]]:
    """The kind, start and end of each list's first offset pair."""
    section, base = (
        (b".debug_rnglists", dwarf5.AT_RNGLISTS_BASE)
        if attribute == RANGES
        else (b".debug_loclists", dwarf5.AT_LOCLISTS_BASE)
    )
    for die in d.dies(None, attribute):
        if die.form(attribute) != dwarf5.EXPRLOC:
            r = d.list_of(die, attribute, section, base)
            kind = r.fixed(1)
            if kind.value == 1:  # a base address
                r.leb()
                kind = r.fixed(1)
            if kind.value == 4:
                yield kind, r.leb(), r.leb()


def unknown_entry(attribute: int) -> Fault:
    return lambda d: [(kind, 0x42) for kind, _, _ in list_entries(d, attribute)]


def inverted_entry(attribute: int) -> Fault:
    return lambda d: [(low, high.value + 1) for _, low, high in list_entries(d, attribute)]


def lines(choose: Callable[[dwarf5.LineTable], Patches]) -> Fault:
    return lambda d: [patch for table in d.line_tables() for patch in choose(table)]


def aranges(offset: int, size: int, value: int) -> Fault:
    return lambda d: [(d.at(b".debug_aranges", offset).fixed(size), value)]


def shorten_arange(d: Dwarf) -> Patches:
    """Data is listed first, so this takes the length before the first set's terminator."""
    end = 4 + d.at(b".debug_aranges").fixed(4).value
    return aranges(end - 24, 8, 1)(d)


def shorten_unit(d: Dwarf) -> Patches:
    for unit in d.dies(UNIT, HIGH_PC):
        yield unit.values[HIGH_PC], unit.values[HIGH_PC].value - 4


def first_string_offset(d: Dwarf) -> Patches:
    root = d.units[0].dies[0]
    offset = root.values[dwarf5.AT_STR_OFFSETS_BASE].value + 4 * root.values[NAME].value
    return [(d.at(b".debug_str_offsets", offset).fixed(4), FAR)]


def repeat_abbreviation(d: Dwarf) -> Patches:
    return [(die.abbreviation.code, 1) for die in d.units[0].dies[1:]]


# fmt: off
FAULTS: dict[str, tuple[str, str, Fault]] = {
    "unit-length": ("A unit is longer than its section", "unit-header", header("length", FAR)),
    "unit-version": ("A unit's version is 9", "unit-header", header("version", 9)),
    "unit-type": ("A unit's type is unknown", "unit-header", header("type", 0x42)),
    "address-size": ("A unit's addresses have 3 bytes", "unit-header", header("address_size", 3)),
    "abbrevs-far": ("A unit's abbreviations are out of range", "unit-abbrev",
                    header("abbreviations", FAR)),
    "die-code": ("A DIE's abbreviation is undefined", "unit-abbrev",
                 lambda d: [(d.units[0].dies[-1].code, 0x7F)]),
    "abbrev-twice": ("Two abbreviations have one code", "unit-abbrev", repeat_abbreviation),
    "form-unknown": ("A form is unknown", "unit-abbrev", form_of_type(0x7E)),
    "early-end": ("The unit DIE ends before its children", "unit-data",
                  lambda d: [(d.units[0].dies[1].code, 0)]),
    "root-tag": ("A unit starts with a variable", "unit-data",
                 lambda d: [(d.units[0].dies[0].abbreviation.tag, VARIABLE)]),
    "form-class": ("A type is a constant", "attribute-form", form_of_type(0x06)),
    "string-index": ("A string index is out of range", "attribute-string",
                     out_of_range(NAME, [dwarf5.STRX1, 0x1A])),
    "string-far": ("A string offset is out of range", "attribute-string", first_string_offset),
    "strings-base": ("A unit's string offsets are shifted", "attribute-string",
                     stored(UNIT, dwarf5.AT_STR_OFFSETS_BASE, lambda v: v + 4)),
    "address-index": ("An address index is out of range", "address-index",
                      stored(FUNCTION, LOW_PC, lambda _: 0x7F)),
    "reference-far": ("A reference is out of range", "reference-target",
                      stored(None, TYPE, lambda _: FAR)),
    "reference-middle": ("A reference is into the middle of a DIE", "reference-target",
                         stored(None, TYPE, lambda v: v + 1)),
    "type-kind": ("A type is a function", "reference-kind", redirect(VARIABLE, TYPE, FUNCTION)),
    "origin-kind": ("An inlined call's origin is a type", "reference-kind",
                    redirect(INLINED, ORIGIN, BASE_TYPE)),
    "origin-self": ("An inlined call is its own origin", "reference-cycle",
                    redirect(INLINED, ORIGIN, None)),
    "typedef-self": ("A typedef is its own type", "reference-cycle", redirect(TYPEDEF, TYPE, None)),
    "ranges-far": ("A range list is out of range", "range-list",
                   out_of_range(RANGES, [dwarf5.RNGLISTX, 0x17])),
    "ranges-kind": ("A range's encoding is unknown", "range-list", unknown_entry(RANGES)),
    "range-inverted": ("A range ends before it starts", "range-order", inverted_entry(RANGES)),
    "function-far": ("A function is outside the code", "range-outside-code",
                     move(FUNCTION, LOW_PC, FAR)),
    "unit-short": ("A unit ends before its last function", "range-outside-parent", shorten_unit),
    "inlined-long": ("An inlined call runs past its function", "range-outside-parent",
                     stored(INLINED, HIGH_PC, lambda v: v + 48)),
    "function-long": ("A function runs into the next", "function-overlap",
                      stored(FUNCTION, HIGH_PC, lambda v: v + 256)),
    "function-shifted": ("A function is 4 bytes from its symbol", "symbol-mismatch",
                         move(FUNCTION, LOW_PC, -4)),
    "call-far": ("A call site is outside its function", "call-site-address",
                 move(None, RETURN_PC, FAR)),
    "aranges-version": ("A set of aranges has version 9", "aranges", aranges(4, 2, 9)),
    "aranges-unit": ("A set of aranges is for no unit", "aranges", aranges(6, 4, 1)),
    "aranges-short": ("Aranges omit a function", "aranges", shorten_arange),
    "lines-far": ("A unit's line table is out of range", "line-table",
                  stored(UNIT, STMT_LIST, lambda _: FAR)),
    "lines-length": ("A line table is longer than its section", "line-table",
                     lines(lambda t: [(t.length, FAR)])),
    "lines-version": ("A line table's version is 9", "line-table",
                      lines(lambda t: [(t.version, 9)])),
    "line-range": ("A line table's line range is zero", "line-table",
                   lines(lambda t: [(t.line_range, 0)])),
    "lines-unended": ("A sequence has no end", "line-end", lines(lambda t: [(t.ends[-1], 0x80)])),
    "lines-overlap": ("Two sequences overlap", "line-order",
                      lines(lambda t: [(a, t.addresses[0].value + 4) for a in t.addresses[1:]])),
    "lines-shifted": ("A sequence is outside the code", "line-missing",
                      lines(lambda t: [(t.addresses[0], t.addresses[0].value + FAR)])),
    "lines-late": ("A sequence starts 4 bytes late", "line-missing",
                   lines(lambda t: [(t.addresses[-1], t.addresses[-1].value + 4)])),
    "lines-early": ("A sequence starts 4 bytes early", "line-missing",
                    lines(lambda t: [(t.addresses[-1], t.addresses[-1].value - 4)])),
    "row-file": ("A row's file is not listed", "file-index",
                 lines(lambda t: [(file, 0x63) for file in t.files])),
    "file-directory": ("A file's directory is not listed", "file-index",
                       lines(lambda t: [(directory, 0x63) for directory in t.directories])),
    "decl-file": ("A declaration's file is not listed", "file-index",
                  stored(None, DECL_FILE, lambda _: 0x63)),
    "call-file": ("An inlined call's file is not listed", "file-index",
                  stored(None, CALL_FILE, lambda _: 0x63)),
    "sequence-middle": ("A function's sequence is in the middle of one", "stmt-sequence",
                        stored(FUNCTION, STMT_SEQUENCE, lambda v: v + 1)),
    "locations-far": ("A location list is out of range", "location-list",
                      out_of_range(LOCATION, [dwarf5.LOCLISTX, 0x17])),
    "locations-kind": ("A location's encoding is unknown", "location-list",
                       unknown_entry(LOCATION)),
    "location-inverted": ("A location ends before it starts", "location-range",
                          inverted_entry(LOCATION)),
    "operator-unknown": ("An operator is unknown", "expression",
                         stored(FUNCTION, FRAME_BASE, lambda _: 0x01)),
    "operand-cut": ("An operand is cut short", "expression",
                    stored(FUNCTION, FRAME_BASE, lambda _: 0x0E)),
}
# fmt: on


def patches(data: bytes, sections: dict[bytes, range], kind: str, _name: bytes | None) -> Patches:
    return FAULTS[kind][2](Dwarf(data, sections))
