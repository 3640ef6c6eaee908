import os
import sys

import lit.formats

config.name = "dsymkit"
config.test_format = lit.formats.ShTest(execute_external=False)
config.suffixes = [".test"]
config.excludes = ["Inputs"]
config.test_source_root = os.path.join(config.source_dir, "test")
config.test_exec_root = os.path.join(config.build_dir, "test")

# The other folders run Linux programs, or need strace, gdb or GNU's linkers.
if sys.platform != "linux":
    portable = {"compare", "link", "swift"}
    config.excludes += set(os.listdir(config.test_source_root)) - portable

config.available_features.update(part for part, built in config.parts.items() if built)

# LLVM's folder comes before the system's, so that `clang` and `lldb` are the version we built with.
config.environment["PATH"] = os.pathsep.join(
    [os.path.join(config.build_dir, "bin"), config.llvm_bin_dir, os.environ["PATH"]]
)
config.substitutions += [
    ("%python", sys.executable),
    ("%plugin", os.path.join(config.build_dir, "lib", "DsymkitPlugin.so")),
    ("%source", config.source_dir),
    ("%build", config.build_dir),
]
