"""Faults for the .apple_types table of a Mach-O file."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass

from fields import Field, Reader, c_string

ATOM_DIE_OFFSET, ATOM_TAG, ATOM_QUALIFIED_HASH = 1, 3, 6


@dataclass
class Name:
    """The first name of a hash, with its first entry."""

    hash_count: Field
    bucket_count: int
    bucket: Field
    hash: Field
    list_offset: Field
    string: Field
    entry_count: Field
    atoms: dict[int, Field]


def read_names(data: bytes, section: range) -> Iterator[Name]:
    r = Reader(data, section.start + 8, section.stop)
    bucket_count, hash_count, _, _, atom_count = r.array(5, 4)
    atoms = [(r.fixed(2).value, r.fixed(2).value) for _ in range(atom_count.value)]
    buckets = r.array(bucket_count.value, 4)
    hashes, offsets = r.array(hash_count.value, 4), r.array(hash_count.value, 4)
    for hash_, offset in zip(hashes, offsets, strict=True):
        r.pos = section.start + offset.value
        string, count = r.array(2, 4)
        bucket = buckets[hash_.value % len(buckets)]
        values = {atom: r.form(form) for atom, form in atoms}
        yield Name(hash_count, len(buckets), bucket, hash_, offset, string, count, values)


def raised(target: Field, step: int = 1) -> tuple[Field, int]:
    return target, target.value + step


FAULTS = {
    "apple-count": ("the header counts too many hashes", lambda n: (n.hash_count, 0xFFFFFFFF)),
    "apple-bucket": ("a bucket starts one hash late", lambda n: raised(n.bucket)),
    "apple-hash": (
        "a hash is wrong, but selects the same bucket",
        lambda n: raised(n.hash, n.bucket_count),
    ),
    "apple-list-offset": (
        "a hash's list is outside the table",
        lambda n: raised(n.list_offset, 1 << 30),
    ),
    "apple-list-end": ("a name counts too many entries", lambda n: raised(n.entry_count, 1 << 30)),
    "apple-string-offset": ("a string offset is one too high", lambda n: raised(n.string)),
    "apple-die": ("a DIE offset is one too high", lambda n: raised(n.atoms[ATOM_DIE_OFFSET])),
    "apple-tag": ("an entry has the wrong tag", lambda n: raised(n.atoms[ATOM_TAG])),
    "apple-qualified-hash": (
        "an entry's qualified name has the wrong hash",
        lambda n: raised(n.atoms[ATOM_QUALIFIED_HASH]),
    ),
}


def patches(
    data: bytes, sections: dict[bytes, range], kind: str, name: bytes | None
) -> Iterator[tuple[Field, int]]:
    for found in read_names(data, sections[b".apple_types"]):
        if not name or c_string(data, sections[b".debug_str"].start + found.string.value) == name:
            yield FAULTS[kind][1](found)
