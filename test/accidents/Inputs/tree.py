"""What a folder holds, in a form that can be compared."""

import os
import stat


def is_scratch(name):
    return name.startswith(".dsymkit-")


def snapshot(folder):
    """Each path's mode and contents, apart from scratch files right under `folder`."""
    found = {}
    for name in os.listdir(folder):
        if not is_scratch(name):
            add(found, os.path.join(folder, name))
    return found


def add(found, path):
    mode = os.lstat(path).st_mode
    contents = None
    if stat.S_ISLNK(mode):
        contents = os.readlink(path)
    elif stat.S_ISREG(mode):
        with open(path, "rb") as file:
            contents = file.read()
    elif stat.S_ISDIR(mode):
        for name in os.listdir(path):
            add(found, os.path.join(path, name))
    found[path] = (mode, contents)


def scratch_in(*folders):
    return [name for folder in folders for name in os.listdir(folder) if is_scratch(name)]
