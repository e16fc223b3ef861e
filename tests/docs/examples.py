"""examples.py PAGE: runs the examples of one page of the manual.

After its language, a block of code may have:
  a file name  it is saved under that name
  `example`    the shell runs it
  `output`     the example before it prints each of these lines, apart from numbers and spacing
"""

import os
import re
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

PROJECT = Path(__file__).resolve().parents[2]
STAGE = Path(os.environ["PAPIX_STAGE"])
CANNOT_RUN = 77
BLOCK = re.compile(r"^```\w+ (\S+)\n(.*?)^```$", re.DOTALL | re.MULTILINE)
TOOLS = ["gfortran", "octave-cli", "pkg-config", "/usr/bin/papi_command_line"]
ENVIRONMENT = {
    **{name: value for name, value in os.environ.items() if not name.startswith("PAPI_")},
    "PREFIX": str(STAGE),
    "PROJECT": str(PROJECT),
    "PATH": f"{STAGE}/bin:{os.environ['PATH']}",
    "CPATH": f"{STAGE}/include",
    "LIBRARY_PATH": f"{STAGE}/lib",
    "LD_LIBRARY_PATH": f"{STAGE}/lib",
}


def outline(line):
    """A zero stays, so that an example cannot pass by counting nothing."""
    return re.sub(r"[\d,.]*[1-9][\d,.]*", "N", " ".join(line.split()))


def obstacle(blocks):
    commands = "".join(text for role, text in blocks if role == "example")
    if "--emulate" in commands and not (STAGE / "libexec/papi-rs/emulate").exists():
        return "no emulator is built"
    return next((f"missing tool: {tool}" for tool in TOOLS if tool in commands and not shutil.which(tool)), None)


def follow(blocks, folder):
    for name in "examples", "ctests", "scripts":
        (folder / name).symlink_to(PROJECT / name)
    printed = ""
    for role, text in blocks:
        if role == "example":
            done = subprocess.run(["bash", "-e", "-o", "pipefail", "-c", text], cwd=folder, env=ENVIRONMENT, text=True,
                                  stdout=subprocess.PIPE, stderr=subprocess.STDOUT, timeout=1200)
            printed = done.stdout
            assert done.returncode == 0, f"{text}ended with {done.returncode}:\n{printed}"
        elif role == "output":
            missing = set(map(outline, text.splitlines())) - set(map(outline, printed.splitlines()))
            assert not missing, f"{missing} is not in:\n{printed}"
        else:
            (folder / role).write_text(text)


page = BLOCK.findall(Path(sys.argv[1]).read_text())
if reason := obstacle(page):
    print(reason)
    sys.exit(CANNOT_RUN)
follow(page, Path(tempfile.mkdtemp(dir=os.getcwd())))
