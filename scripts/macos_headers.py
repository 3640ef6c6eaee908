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
