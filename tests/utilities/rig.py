"""Runs the staged utilities and upstream's."""

import json
import os
import platform
import subprocess
import tempfile
from pathlib import Path
from unittest import SkipTest

HERE = Path(__file__).resolve().parent
STAGE = Path(os.environ["PAPIX_STAGE"])
UPSTREAM = Path(os.environ.get("PAPIX_UPSTREAM", "/nonexistent"))


def folder():
    return Path(tempfile.mkdtemp(dir=os.getcwd()))


def host():
    return {}


def user_events():
    return {"PAPI_USER_EVENTS_FILE": str(HERE / "events.txt")}


def disabled():
    return {"PAPI_DISABLE_COMPONENTS": "perf_event"}


def pmu():
    """This CPU, with the PMU of pretend_pmu.c."""
    if platform.machine() != "x86_64":
        raise SkipTest("the pretended PMU is an x86 one")
    root = folder()
    devices = root / "sys/bus/event_source/devices"
    (devices / "cpu").mkdir(parents=True)
    (devices / "cpu/type").write_text("4\n")
    for path in ["proc", "sys/devices", "sys/bus/event_source/devices/software"]:
        (root / path).symlink_to("/" + path)
    return {"PAPIX_SYSROOT": str(root), "LD_PRELOAD": os.environ["PRETEND_PMU"]}


def refusing_pmu():
    """A PMU whose type the kernel does not know, so that its events are listed and cannot be opened."""
    env = pmu()
    (Path(env["PAPIX_SYSROOT"]) / "sys/bus/event_source/devices/cpu/type").write_text("99999\n")
    return env


def run(command, env=None, **options):
    options = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, **options}
    return subprocess.run(command, env={**os.environ, **(env or {})}, text=True, timeout=600, **options)


def ours(line, env=None, **options):
    """Runs a line such as "avail -a", or its words."""
    name, *arguments = line.split() if isinstance(line, str) else line
    return run([STAGE / f"bin/papi_{name}", *arguments], env, **options)


def theirs(line, env=None, own_library=False, **options):
    """Runs upstream's program, over the staged library unless told otherwise."""
    name, *arguments = line.split()
    program = UPSTREAM / f"bin/papi_{name}"
    if not program.exists():
        raise SkipTest("missing tool: upstream PAPI 7.2.0 (run make deps)")
    env = dict(env or {})
    if not own_library:
        # Upstream's programs have an RPATH, which would also give the library another libpfm4.
        copy = folder() / program.name
        copy.write_bytes(program.read_bytes())
        copy.chmod(0o755)
        program = copy
        env["LD_PRELOAD"] = f"{env.get('LD_PRELOAD', '')} {STAGE}/lib/libpapi.so"
    return run([program, *arguments], env, **options)


def output(line, env=None, **options):
    result = ours(line, env, **options)
    assert result.returncode == 0, f"{line} ended with {result.returncode}: {result.stderr}"
    return result.stdout


def listing(line, env=None):
    return json.loads(output(f"{line} --json", env))


def equal(found, expected):
    assert found == expected, f"found {found!r}, expected {expected!r}"
