"""Checks that a dSYM has all the code that a damaged object still describes to LLVM's reader."""

import re
import subprocess
from pathlib import Path

FUNCTION = re.compile(
    r"DW_TAG_subprogram\n(?: +DW_AT.*\n)*?"
    r" +DW_AT_low_pc\t\((0x\w+)\)\n +DW_AT_high_pc\t\((0x\w+)\)"
)
ROW = re.compile(r"^(0x\w{16}) +\d+ +\d+ +\d+ +\d+ +\d+ +\d+ (?!.*end_sequence)", re.MULTILINE)


def output_of(*command):
    return subprocess.run(command, capture_output=True, timeout=60).stdout.decode("latin-1")


def symbols_of(path):
    lines = re.findall(r"^(\w{16}) [Tt] (_.*)", output_of("llvm-nm", path), re.MULTILINE)
    return {int(address, 16): name for address, name in lines}


def code_in(path, symbols):
    """Each function as (symbol, None), and each of its rows as (symbol, offset)."""
    dump = output_of("llvm-dwarfdump", "--debug-info", "--debug-line", path)
    rows = {int(address, 16) for address in ROW.findall(dump)}
    code = set()
    for low, high in ((int(low, 16), int(high, 16)) for low, high in FUNCTION.findall(dump)):
        if low in symbols:
            code.add((symbols[low], None))
            code.update((symbols[low], row - low) for row in rows if low <= row < high)
    return code


class CodeCheck:
    def __init__(self, binary):
        """Links `binary`, whose objects must still be sound."""
        subprocess.run(["dsymkit-link", "--werror", "-f", binary], check=True)
        self.dsym = Path(f"{binary}.dwarf")
        self.symbols = symbols_of(binary)
        self.sound_bytes = self.dsym.read_bytes()
        self.sound_code = code_in(self.dsym, self.symbols)
        assert len(self.sound_code) > 10, self.sound_code

    def lost_from(self, damaged_object):
        """What the latest flat dSYM lacks."""
        if self.dsym.read_bytes() == self.sound_bytes:
            return set()
        lost = self.sound_code - code_in(self.dsym, self.symbols)
        return lost and lost & code_in(damaged_object, symbols_of(damaged_object))
