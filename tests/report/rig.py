"""What the tests of reports share."""
import hashlib
import html.parser
import json
import os
import shutil
import subprocess
from pathlib import Path
from unittest import SkipTest

HERE = Path(__file__).resolve().parent
STAGE = Path(os.environ["PAPIX_STAGE"])
UPSTREAM = Path(os.environ["PAPIX_UPSTREAM"])
PAPI = STAGE / "bin/papi"
FOLDER = Path("papi_hl_output")
FAULTS = "perf::PAGE-FAULTS"
CPU_TIME = "perf::TASK-CLOCK"
ODD_NAMES = ["=1+1", '<script>alert("x")</script>', 'a,"b"\nc', "größe 計算", "\x1b[31m"]


def need_upstream():
    if not (UPSTREAM / "bin/papi_hl_output_writer.py").exists():
        raise SkipTest("missing tool: upstream PAPI 7.2.0 (run make deps)")


def need_emulator():
    if not (STAGE / "libexec/papi-rs/emulate").exists():
        raise SkipTest("the emulator is not built")


def need_mpi():
    """Gives the command that starts ranks on this machine."""
    if not shutil.which("mpicc.mpich") or not shutil.which("mpiexec.mpich"):
        raise SkipTest("missing tool: MPICH (run make deps)")
    return "mpiexec.mpich", "-launcher", "fork", "-iface", "lo"


def equal(value, expected):
    assert value == expected, f"{value!r} is not {expected!r}"


def run(*command, status=0, **variables):
    done = subprocess.run(command, env={**os.environ, **variables}, capture_output=True, encoding="utf-8", timeout=600)
    assert done.returncode == status, f"{command} ended with {done.returncode}: {done.stderr}"
    return done


def emulate(*command, **variables):
    need_emulator()
    return run(STAGE / "libexec/papi-rs/emulate", *command, **variables)


def build(source=HERE / "job.c", prefix=STAGE, compiler=os.environ.get("CC", "cc")):
    """Compiles a program, unless an earlier test has."""
    key = hashlib.sha256(f"{Path(source).resolve()} {prefix} {compiler}".encode()).hexdigest()
    program = Path(os.environ["PROGRAM_CACHE"], key[:12], "program")
    if not program.exists():
        program.parent.mkdir(exist_ok=True)
        run(*compiler.split(), "-O1", "-Wall", "-Wextra", "-Werror", "-pthread", f"-I{prefix}/include", source, "-o",
            program, f"-L{prefix}/lib", f"-Wl,--disable-new-dtags,-rpath,{prefix}/lib", "-lpapi")
    return program


def report(*arguments, status=0):
    """The JSON of `papi report`, with its regions by name."""
    summary = json.loads(run(PAPI, "report", "-f", "json", *arguments, status=status).stdout)
    return {**summary, "regions": {region["name"]: region for region in summary["regions"]}}


def figures(summary, region, metric):
    found = summary["regions"][region]["metrics"][metric]
    return [found[key] for key in ("total", "mean", "min", "max")]


def region(name, seconds, parent=-1, **counts):
    values = {"parent_region_id": parent, "cycles": 1, "real_time_nsec": round(seconds * 1e9), **counts}
    return {"name": name, **{key: str(value) for key, value in values.items()}}


def write_rank(rank, *threads, **definitions):
    """Writes a report in upstream's schema. Each thread is a list of regions."""
    events = [key for thread in threads for own in thread for key in list(own)[4:]]
    plain = {"component": "perf_event", "type": "delta"}
    content = {
        "papi_version": "7.2.0.0",
        "cpu_info": "Test CPU",
        "event_definitions": {event: {**plain, **definitions.get(event, {})} for event in events},
        "threads": {number: {"regions": dict(enumerate(thread))} for number, thread in enumerate(threads)},
    }
    FOLDER.mkdir(exist_ok=True)
    path = FOLDER / f"rank_{rank:06}.json"
    path.write_text(json.dumps(content, indent=2))
    return path


def write_two_ranks():
    def solve(seconds, instructions, cycles, operations):
        return region("solve", seconds, PAPI_TOT_INS=instructions, PAPI_TOT_CYC=cycles, PAPI_FP_OPS=operations)

    write_rank(0, [solve(1, 300, 100, 10**6), solve(2, 300, 100, 2 * 10**6)], [solve(1, 200, 200, 10**6)])
    write_rank(1, [solve(8, 400, 800, 32 * 10**6), region("save", 0.5)])


def amend(path, **members):
    """Adds members to a report, in front."""
    path.write_text(json.dumps({**members, **json.loads(path.read_text())}))


class Page(html.parser.HTMLParser):
    def __init__(self, text):
        super().__init__()
        self.tags, self.texts = [], []
        self.feed(text)

    def handle_starttag(self, tag, attributes):
        self.tags.append((tag, dict(attributes)))

    def handle_data(self, text):
        self.texts.append(text)


def peak_kib(*arguments):
    """A child's peak includes that of the process that forked it, so this asks the child itself."""
    os.mkfifo("pipe")
    with subprocess.Popen([PAPI, "report", "-o", "pipe", *arguments]) as child, open("pipe") as pipe:
        pipe.read(1)
        status = Path(f"/proc/{child.pid}/status").read_text()
        pipe.read()
    os.unlink("pipe")
    equal(child.returncode, 0)
    return int(status.split("VmHWM:")[1].split()[0])
