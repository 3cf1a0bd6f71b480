"""A compiler launcher for cuctor as a subproject: `reuse_object.py COMPILER ARGUMENTS...`.

Where $TEST_BUILD_TREE has compiled the same file, the command only preprocesses it, which shows
that its flags find every header and writes its depfile. The object is then taken from that tree.
"""

import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

command = sys.argv[1:]
output = Path(command[command.index("-o") + 1]).resolve()
name = re.search(r"/((?:tool|runtime|runtime/link|runtime/module)/CMakeFiles/.*)", str(output))
built = name and Path(os.environ["TEST_BUILD_TREE"], name[1])
if built and built.exists():
    subprocess.run([*command, "-E"], check=True)
    shutil.copyfile(built, output)
else:
    os.execvp(command[0], command)
