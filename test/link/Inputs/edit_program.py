"""Adds to a 64-bit program what only Xcode's linker writes.

usage: edit_program.py PROGRAM merged INSTALL_NAME OBJECT..   marks objects as a merged library's
       edit_program.py PROGRAM triple TRIPLE                  adds an LC_TARGET_TRIPLE
       edit_program.py PROGRAM subtype NUMBER                 sets the processor's subtype
       edit_program.py PROGRAM beside OTHER                   makes a universal program of the two
"""

import struct
import sys
from pathlib import Path

HEADER_SIZE = 32
LC_SYMTAB, LC_TARGET_TRIPLE = 0x2, 0x39
N_SO, N_OSO, N_LIB = 0x64, 0x66, 0x68
SYMBOL = struct.Struct("<IBBHQ")


def commands(image):
    offset = HEADER_SIZE
    for _ in range(struct.unpack_from("<I", image, 16)[0]):
        kind, size = struct.unpack_from("<II", image, offset)
        yield kind, offset
        offset += size


def set_subtype(image, number):
    struct.pack_into("<I", image, 8, int(number, 0))


def put_beside(image, other):
    """llvm-lipo refuses a subtype that it does not know."""
    page = 1 << 14
    header, body = struct.pack(">II", 0xCAFEBABE, 2), b""
    for part in (bytes(image), Path(other).read_bytes()):
        processor = struct.unpack_from("<II", part, 4)
        header += struct.pack(">5I", *processor, page + len(body), len(part), 14)
        body += part + bytes(-len(part) % page)
    image[:] = header.ljust(page, b"\0") + body


def mark_merged(image, install_name, *objects):
    table = next(offset for kind, offset in commands(image) if kind == LC_SYMTAB)
    start, count, names_start, names_size = struct.unpack_from("<4I", image, table + 8)
    names = image[names_start:][:names_size] + install_name.encode() + b"\0"
    symbols = []
    for symbol in SYMBOL.iter_unpack(image[start:][: count * SYMBOL.size]):
        name = names[symbol[0] : names.index(0, symbol[0])].decode()
        if symbol[1] == N_OSO and Path(name).name in objects:
            opening = len(symbols)
            while opening and symbols[opening - 1][1] == N_SO and names[symbols[opening - 1][0]]:
                opening -= 1
            symbols.insert(opening, (names_size, N_LIB, 0, 0, 0))
        symbols.append(symbol)

    image += bytes(-len(image) % 8)
    records = b"".join(SYMBOL.pack(*symbol) for symbol in symbols)
    place = (len(image), len(symbols), len(image) + len(records), len(names))
    struct.pack_into("<4I", image, table + 8, *place)
    image += records + names


def add_triple(image, triple):
    text = triple.encode() + bytes(8 - (12 + len(triple)) % 8)
    command = struct.pack("<3I", LC_TARGET_TRIPLE, 12 + len(text), 12) + text
    count, size = struct.unpack_from("<II", image, 16)
    place = slice(HEADER_SIZE + size, HEADER_SIZE + size + len(command))
    assert not any(image[place]), "link with -headerpad"
    image[place] = command
    struct.pack_into("<II", image, 16, count + 1, size + len(command))


program = Path(sys.argv[1])
contents = bytearray(program.read_bytes())
edits = {"merged": mark_merged, "triple": add_triple, "subtype": set_subtype, "beside": put_beside}
edits[sys.argv[2]](contents, *sys.argv[3:])
program.write_bytes(contents)
