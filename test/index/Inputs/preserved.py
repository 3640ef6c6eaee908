"""usage: preserved.py BEFORE AFTER    Fails if AFTER differs in more than its index."""

import os
import subprocess
import sys
import tempfile

from elf_file import SHF_ALLOC, ElfFile

SHF_COMPRESSED = 0x800


def decompressed(path):
    """Each debug section's contents, by a reader that is not ours."""
    with tempfile.NamedTemporaryFile() as copy:
        subprocess.run(["llvm-objcopy", "--decompress-debug-sections", path, copy.name], check=True)
        file = ElfFile(copy.name)
    return [(s.name, file.contents(s)) for s in file.sections if s.name.startswith(".debug_")]


def check(before_path, after_path):
    before, after = ElfFile(before_path), ElfFile(after_path)
    assert os.stat(before_path).st_mode == os.stat(after_path).st_mode, "the permissions changed"
    assert list(before.loaded()) == list(after.loaded()), "the loaded bytes changed"
    added = [section.name for section in after.sections[len(before.sections) :]]
    assert set(added) <= {".debug_names", ".debug_str", ".gdb_index"}, added

    for number, old in enumerate(before.sections[1:], 1):
        new = after.sections[number]
        for field in ("name", "type", "address", "link", "info", "entry_size"):
            assert getattr(old, field) == getattr(new, field), (old, new)
        assert old.flags | SHF_COMPRESSED == new.flags | SHF_COMPRESSED, (old, new)
        if number == before.names_number:
            assert after.contents(new).startswith(before.contents(old))
        elif old.flags & SHF_ALLOC or not old.name.startswith(".debug_"):
            assert before.contents(old) == after.contents(new), old

    kept = decompressed(after_path)
    for number, (name, old) in enumerate(decompressed(before_path)):
        new = kept[number][1]
        assert name == ".debug_names" or old == (new[: len(old)] if name == ".debug_str" else new)


if __name__ == "__main__":
    check(*sys.argv[1:])
