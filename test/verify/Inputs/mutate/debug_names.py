"""Faults for .debug_names. Each maps an entry and its true parent to the patches to try."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field

from fields import Field, Reader, c_string

IDX_COMPILE_UNIT, IDX_TYPE_UNIT, IDX_DIE_OFFSET, IDX_PARENT = 1, 2, 3, 4
TAG_CLASS, TAG_STRUCT = 0x02, 0x13
FORM_DATA4, FORM_REF4, FORM_FLAG_PRESENT = 0x06, 0x13, 0x19


@dataclass
class Entry:
    offset: int  # from the start of the entry pool, like DW_IDX_parent
    name: int  # position in the name table, from 0
    code: Field
    tag: Field
    forms: dict[int, Field]
    attrs: dict[int, Field]

    @property
    def unit(self) -> tuple[int, int]:
        kind = IDX_TYPE_UNIT if IDX_TYPE_UNIT in self.attrs else IDX_COMPILE_UNIT
        return kind, self.attrs[kind].value if kind in self.attrs else 0

    @property
    def die(self) -> int:
        return self.attrs[IDX_DIE_OFFSET].value

    @property
    def parent(self) -> int | None:
        link = self.attrs.get(IDX_PARENT)
        return link.value if link and link.size else None


@dataclass
class Index:
    units: list[Field]
    buckets: list[Field]
    hashes: list[Field]
    strings: list[Field]
    pool_size: int
    unused_code: int
    entries: dict[int, Entry] = field(default_factory=dict)
    terminators: list[int] = field(default_factory=list)

    def unrelated(self, entry: Entry, *names: int) -> Iterator[Entry]:
        """Yield entries that are not `entry`, below it, or of a DIE with one of `names`."""
        dies = {(e.unit, e.die) for e in self.entries.values() if e.name in names}
        for other in self.entries.values():
            seen: set[int] = set()
            at: int | None = other.offset
            while at is not None and at in self.entries and at not in seen:
                seen.add(at)
                at = self.entries[at].parent
            if entry.offset not in seen and (other.unit, other.die) not in dies:
                yield other


def read_index(r: Reader) -> Index:
    """Parse the index at `r.pos`, narrowing `r.end` to that index."""
    width, length = 4, r.fixed(4).value
    if length == 0xFFFFFFFF:
        width, length = 8, r.fixed(8).value
    r.end = min(r.end, r.pos + length)
    if r.array(2, 2)[0].value != 5:
        raise ValueError("name index is not version 5")
    cus, tus, foreign, nbuckets, nnames, abbrev_size, aug = (f.value for f in r.array(7, 4))
    r.pos += (aug + 3) // 4 * 4
    units = r.array(cus, width)
    r.pos += tus * width + foreign * 8
    buckets, hashes = r.array(nbuckets, 4), r.array(nnames if nbuckets else 0, 4)
    strings, starts = r.array(nnames, width), r.array(nnames, width)
    pool = r.pos + abbrev_size
    abbrevs: dict[int, tuple[Field, dict[int, Field]]] = {}
    while number := r.leb().value:
        tag, forms = abbrevs[number] = r.leb(), {}
        while (pair := (r.leb(), r.leb()))[0].value:
            forms[pair[0].value] = pair[1]
    index = Index(units, buckets, hashes, strings, r.end - pool, max(abbrevs, default=0) + 1)
    for name, start in enumerate(starts):
        r.pos = pool + start.value
        while (code := r.leb()).value:
            if code.value not in abbrevs or IDX_DIE_OFFSET not in abbrevs[code.value][1]:
                raise ValueError(f"abbreviation {code.value} is missing or has no DIE offset")
            tag, forms = abbrevs[code.value]
            attrs = {idx: r.form(form.value) for idx, form in forms.items()}
            index.entries[code.pos - pool] = Entry(code.pos - pool, name, code, tag, forms, attrs)
        index.terminators.append(code.pos - pool)
    return index


Patches = list[tuple[Field, int]]
Fault = Callable[[Index, Entry, Entry], Patches]


def reparent(entry: Entry, *offsets: int) -> Patches:
    return [(entry.attrs[IDX_PARENT], offset) for offset in offsets]


def parent_wrong_die(x: Index, e: Entry, p: Entry) -> Patches:
    others = [o for o in x.unrelated(e, e.name, p.name) if o.unit == e.unit]
    others.sort(key=lambda o: o.tag.value != p.tag.value)  # look-alikes first
    return reparent(e, *(o.offset for o in others))


def parent_other_unit(x: Index, e: Entry, p: Entry) -> Patches:
    others = [o for o in x.unrelated(e) if o.unit != e.unit]
    others.sort(key=lambda o: (o.name != p.name, o.tag.value != p.tag.value))
    return reparent(e, *(o.offset for o in others))


def die_offset(x: Index, e: Entry, _: Entry) -> Patches:
    return [(e.attrs[IDX_DIE_OFFSET], o.die) for o in x.unrelated(e, e.name) if o.unit == e.unit]


def unit_index(x: Index, e: Entry, _: Entry) -> Patches:
    kind, unit = e.unit
    usable = kind == IDX_COMPILE_UNIT and kind in e.attrs
    return [(e.attrs[kind], (unit + 1) % len(x.units))] if usable and x.units else []


def wrong_hash(x: Index, e: Entry, _: Entry) -> Patches:
    steps = (len(x.buckets), -len(x.buckets))  # stays in its bucket
    return [(h, h.value + s) for h in x.hashes[e.name : e.name + 1] for s in steps]


def parent_flag(x: Index, e: Entry, _: Entry) -> Patches:
    """Give the last entry of a list a shorter abbreviation. Zeros fill what is left of it."""
    size = x.terminators[e.name] - e.offset
    if size != e.code.size + sum(f.size for f in e.attrs.values()):
        return []
    wanted = {idx: form.value for idx, form in e.forms.items()} | {IDX_PARENT: FORM_FLAG_PRESENT}
    kept = b"".join(f.encode(f.value) for idx, f in e.attrs.items() if idx != IDX_PARENT)
    return [
        (Field(e.code.pos, size, 0), int.from_bytes(o.code.encode(o.code.value) + kept, "little"))
        for o in x.entries.values()
        if o.tag.value == e.tag.value and {i: f.value for i, f in o.forms.items()} == wanted
    ]


FAULTS: dict[str, tuple[str, Fault]] = {
    "parent-past-end": (
        "parent is past the end of the entry pool",
        lambda x, e, p: reparent(e, x.pool_size + 0x1000),
    ),
    "parent-mid-entry": (
        "parent points into the middle of an entry",
        lambda x, e, p: reparent(e, p.offset + 1),
    ),
    "parent-terminator": (
        "parent points at a list terminator",
        lambda x, e, p: reparent(e, x.terminators[p.name]),
    ),
    "parent-self": ("parent is the entry itself", lambda x, e, p: reparent(e, e.offset)),
    "parent-cycle": (
        "two entries are each other's parent",
        lambda x, e, p: [] if p.parent is None else reparent(p, e.offset),
    ),
    "parent-wrong-die": ("parent is a valid entry of the wrong DIE", parent_wrong_die),
    "parent-other-unit": ("parent is an entry in another unit", parent_other_unit),
    "parent-form": (
        "an abbreviation's parent is data4 instead of ref4",
        lambda x, e, p: [(f, FORM_DATA4) for f in [e.forms[IDX_PARENT]] if f.value == FORM_REF4],
    ),
    "die-offset": ("DIE offset is that of a DIE with another name", die_offset),
    "unit-index": ("unit index is that of another compile unit", unit_index),
    "hash": ("a name's hash is wrong, but selects the same bucket", wrong_hash),
    "bucket": (
        "a bucket starts one name late",
        lambda x, e, p: [(b, b.value + 1) for b in x.buckets if b.value == e.name + 1],
    ),
    "string-offset": (
        "a name's string offset is one too high",
        lambda x, e, p: [(x.strings[e.name], x.strings[e.name].value + 1)],
    ),
    "abbrev-tag": (
        "an abbreviation has the wrong tag",
        lambda x, e, p: [(e.tag, TAG_STRUCT if e.tag.value == TAG_CLASS else TAG_CLASS)],
    ),
    "abbrev-code": (
        "an entry uses an undefined abbreviation",
        lambda x, e, p: [(e.code, x.unused_code)],
    ),
    "parent-flag": ("an indexed parent is marked as not indexed", parent_flag),
    "die-middle": (
        "DIE offset is one too high",
        lambda x, e, p: [(e.attrs[IDX_DIE_OFFSET], e.die + 1)],
    ),
    "unit-offset": (
        "a compile unit's offset is one too high",
        lambda x, e, p: [(u, u.value + 1) for u in x.units],
    ),
    "unit-twice": (
        "a compile unit is listed twice",
        lambda x, e, p: [(u, x.units[0].value) for u in x.units],
    ),
}


def patches(
    data: bytes, sections: dict[bytes, range], kind: str, name: bytes | None
) -> Iterator[tuple[Field, int]]:
    section, text = sections[b".debug_names"], sections[b".debug_str"]
    start = section.start
    while start < section.stop:
        reader = Reader(data, start, section.stop)
        index = read_index(reader)
        parents = {e.parent for e in index.entries.values()}
        # Entries that are nobody's parent go first, so that the fault stays local.
        for entry in sorted(index.entries.values(), key=lambda e: e.offset in parents):
            if name and c_string(data, text.start + index.strings[entry.name].value) != name:
                continue
            parent = index.entries.get(entry.parent)
            if parent or not kind.startswith("parent-"):
                yield from FAULTS[kind][1](index, entry, parent or entry)
        start = reader.end
