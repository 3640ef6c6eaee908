"""What clang needs to compile for macOS with zig's headers."""

import os
from pathlib import Path

LLVM = Path(os.environ.get("DSYMKIT_LLVM", "/usr/lib/llvm-22"))
# zig's libc++ has no __config_site, so each of these is defined as _LIBCPP_NAME.
LIBCXX_CONFIG = [
    "ABI_VERSION=1",
    "ABI_NAMESPACE=__1",
    "HAS_THREADS=1",
    "HAS_MONOTONIC_CLOCK=1",
    "HAS_TERMINAL=1",
    "HAS_MUSL_LIBC=0",
    "HAS_VENDOR_AVAILABILITY_ANNOTATIONS=0",
    "HAS_FILESYSTEM=1",
    "HAS_RANDOM_DEVICE=1",
    "HAS_LOCALIZATION=1",
    "HAS_UNICODE=1",
    "HAS_WIDE_CHARACTERS=1",
    "PSTL_BACKEND_SERIAL",
    "HARDENING_MODE=_LIBCPP_HARDENING_MODE_NONE",
]


def header_flags(zig: Path, system: str = "darwin") -> list[str]:
    """Darwin's headers and libc++'s, in place of this machine's. Before 0.16, zig said "macos"."""
    flags = ["-nostdlibinc"]
    for library in ("libcxx", "libcxxabi"):
        flags += ["-isystem", f"{zig}/{library}/include"]
    flags += ["-idirafter", f"{zig}/libc/include/any-{system}-any"]
    return flags + [f"-D_LIBCPP_{setting}" for setting in LIBCXX_CONFIG]
