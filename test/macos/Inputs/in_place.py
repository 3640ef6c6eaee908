"""usage: in_place.py INPUT EXPECTED TOOL [ARGUMENT..]"""

import filecmp
import os
import shutil
import subprocess
import sys
from pathlib import Path

original, expected, tool, *arguments = sys.argv[1:]
for mac in Path(os.environ["MAC_INSTALLED"]).iterdir():
    copy = shutil.copy(original, mac.name)
    os.setxattr(copy, "user.origin", b"a build")
    os.chmod(copy, 0o640)
    run = f"{os.environ['MAC_BUILT']}/{mac.name}/loader/run"
    subprocess.run([run, mac / "bin" / tool, *arguments, copy], check=True)
    assert filecmp.cmp(copy, expected, shallow=False)
    assert os.getxattr(copy, "user.origin") == b"a build"
    assert os.stat(copy).st_mode & 0o777 == 0o640
