"""`papi roofline`. Rates depend on the machine's load, so `make bench-roofline` checks those."""
import itertools
import json
import os
import pty
import subprocess
from xml.etree import ElementTree

from rig import HERE, ODD_NAMES, PAPI, Page, Path, build, equal, need_emulator, run

CACHES = "--l1d=32768,8 --l2=262144,8 --l3=524288,16"
LENGTH, SIDE, SWEEPS = 400_000, 96, 3


def roofline(*command, options=(), **variables):
    need_emulator()
    done = run(PAPI, "roofline", "--emulate", "-o", "r.json", *options, "--", *command, PAPIX_EMULATE_OPTIONS=CACHES, **variables)
    result = json.loads(Path("r.json").read_text())
    return {**result, "points": {point["name"]: point for point in result["points"]}}, done


def near(value, expected, tolerance):
    assert abs(value / expected - 1) <= tolerance, f"{value} is not near {expected}"


def test_intensities_follow_from_the_arithmetic():
    program = build(HERE.parent.parent / "examples/roofline.c", compiler=f"cc -DLENGTH={LENGTH} -DSIDE={SIDE}")
    result, done = roofline(program, options=["-o", "r.html", "-o", "r.svg"])
    equal(len(done.stdout.splitlines()), 1)
    equal(os.path.exists("papi_hl_output"), False)
    triad, product = result["points"]["triad"], result["points"]["matrix product"]
    equal([triad["flops"], product["flops"]], [SWEEPS * 2 * LENGTH, SWEEPS * 2 * SIDE**3])
    # Two loads and a store. Beyond L1, the line that is stored to is read first.
    for level, size in ("L1", 24), ("L2", 32), ("L3", 32), ("memory", 32):
        near(triad["intensity"][level], 2 / size, 0.01)
    # Each matrix comes from memory once, and one goes back. A step loads two numbers, or three, and stores one.
    near(product["intensity"]["memory"], 2 * SIDE**3 / (4 * 8 * SIDE**2), 0.02)
    assert 0.99 * 2 / 32 < product["intensity"]["L1"] < 2 / 24, product
    assert result["points"]["whole program"]["flops"] > triad["flops"] + product["flops"]

    roofs = result["roofs"][0]
    rates = {own["level"]: own["bytes_per_second"] for own in roofs["bandwidths"]}
    assert rates["L1"] > rates["memory"] > 0, rates
    for point in result["points"].values():
        limits = [rate * point["intensity"][level] for level, rate in rates.items()]
        near(point["share_of_roof"] * min(*limits, roofs["double_flops_per_second"]), point["flops"] / point["seconds"], 1e-9)
    equal([result["flops_from"], result["bytes_from"]], ["emulated", "modelled"])
    page = Page(Path("r.html").read_text())
    assert all("src" not in own and "href" not in own for _, own in page.tags)
    assert any("L2, L3 and memory are modelled" in text for text in page.texts)
    equal(len(ElementTree.parse("r.svg").findall(".//*[@class='point']")), 4)


def test_the_roofs_have_the_programs_threads():
    result, _ = roofline(build(HERE / "flops.c"), "together", "1000", "3000")
    equal([result["points"]["work"][key] for key in ("threads", "flops")], [2, 4000])
    equal(result["roofs"][0]["threads"], min(result["points"]["whole program"]["threads"], len(os.sched_getaffinity(0))))


def test_says_what_the_regions_leave_out_and_add():
    program = build(HERE / "flops.c")
    _, done = roofline("sh", "-c", f"{program} nested 1; {program} nested {'1 ' * 20}", options=["-t", "2"])
    assert "Only the last one's regions" in done.stderr, done
    assert ("begin the region in each thread" in done.stderr) == (len(os.sched_getaffinity(0)) > 1), done
    # A region without work that is preempted takes far longer than the library's calls, so this tries again.
    tries = (roofline(program, "nested", *["1"] * 20, options=["-t", "1"])[1].stderr for _ in range(4))
    assert any('own calls take about' in printed and 'of "inner"' in printed for printed in itertools.chain([done.stderr], tries))


def test_names_stay_text():
    Path("named.c").write_text("""#include <papi.h>
        int main(int count, char **names) {
            for (volatile double sum = 0; --count; PAPI_hl_region_end(names[count])) PAPI_hl_region_begin(names[count]), sum += 1;
        }""")
    result, done = roofline(build("named.c"), *ODD_NAMES, options=["-t", "1", "-o", "r.html", "-o", "r.svg"])
    equal(set(result["points"]), {"whole program", *ODD_NAMES})
    page = Page(Path("r.html").read_text("utf-8"))
    assert ODD_NAMES[1] in page.texts and all(tag != "script" for tag, _ in page.tags)
    assert "größe 計算" in ElementTree.parse("r.svg").getroot().itertext() and "\x1b" not in done.stderr


def test_failures_leave_the_last_result():
    need_emulator()
    Path("r.html").write_text("earlier")
    run(PAPI, "roofline", "-o", "r.html", "no-such-program", status=127)
    run(PAPI, "roofline", "-o", "r.html", "sh", "-c", "exit 7", status=7)
    second = run(PAPI, "roofline", "--emulate", "-o", "r.html", "mkdir", "once", status=1, LC_ALL="C")
    assert "File exists" in second.stderr, second
    equal(run(PAPI, "roofline", "-o", "no/r.html", "echo", "ran", status=125).stdout, "")
    equal(Path("r.html").read_text(), "earlier")


def test_each_run_reads_the_input_and_progress_shows():
    need_emulator()
    Path("input").write_text("word\n")
    screen, terminal = pty.openpty()
    command = [PAPI, "roofline", "--emulate", "-t", "1", "sh", "-c", 'read line && echo "$line" >>seen']
    with open("input") as file, subprocess.Popen(command, stdin=file, stderr=terminal, env={**os.environ, "TERM": "xterm"}) as child:
        os.close(terminal)
        shown = b""
        try:
            while part := os.read(screen, 4096):
                shown += part
        except OSError:
            pass
    equal((child.returncode, Path("seen").read_text()), (0, "word\nword\n"))
    assert b"Timing the program" in shown and b"under the emulator" in shown, shown


def test_counters_come_before_the_emulator():
    """Page faults stand in for the hardware's events."""
    need_emulator()
    flops = "metric MFLOPS\nformula 1e-6 * 10 * perf::PAGE-FAULTS / SECONDS\n"
    traffic = "metric Memory traffic\nunit MB/s\nformula 1e-6 * 40 * perf::PAGE-FAULTS / SECONDS\n"
    for group, bytes_from, levels in (flops + traffic, "hardware", 1), (flops, "modelled", 4):
        Path("intensity.txt").write_text(group)
        result = json.loads(run(PAPI, "roofline", "-t", "1", "-f", "json", "-o", "-", build(), PAPIX_GROUPS="intensity.txt").stdout)
        equal([result["flops_from"], result["bytes_from"]], ["hardware", bytes_from])
        program, solve = (next(own for own in result["points"] if own["name"] == name) for name in ("whole program", "solve"))
        near(solve["flops"], 6000, 0.07)
        assert program["flops"] > solve["flops"] and len(solve["bytes"]) == levels, result
        if bytes_from == "hardware":
            near(solve["intensity"]["memory"], 0.25, 1e-6)
