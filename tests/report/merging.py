"""`papi report`, on reports whose figures are known."""
import csv
import io
import json
import os
import pty
import subprocess

from rig import (FAULTS, FOLDER, HERE, ODD_NAMES, PAPI, Page, Path, build, equal, figures, peak_kib, region, report, run,
                 write_rank, write_two_ranks)


def test_threads_and_ranks_are_merged():
    write_two_ranks()
    summary = report()
    equal(list(summary["regions"]), ["solve", "save"])
    equal([summary["regions"]["solve"][key] for key in ("ranks", "threads")], [2, 3])
    equal(figures(summary, "solve", "calls"), [4, 2, 1, 3])
    equal(figures(summary, "solve", "time (s)"), [12, 6, 4, 8])
    equal(figures(summary, "solve", "PAPI_TOT_INS"), [1200, 600, 400, 800])
    equal(figures(summary, "solve", "IPC"), [1, 1.25, 0.5, 2])
    equal(figures(summary, "solve", "MFLOPS"), [3, 2.5, 1, 4])
    equal(figures(summary, "save", "time (s)"), [0.5] * 4)


def test_table_and_csv_have_the_same_figures():
    write_two_ranks()
    lines = [line.split() for line in run(PAPI, "report").stdout.splitlines()]
    assert ["PAPI_TOT_INS", "1,200", "600", "400", "800", "200", "600"] in lines, lines
    run(PAPI, "report", ".", "-o", "out.CSV")
    assert "solve,2,3,PAPI_TOT_INS,1200,600,400,800,1,0,,400,200,600,,1200,,1" in Path("out.CSV").read_text().splitlines()


def test_recursion_is_counted_once():
    depth = 20_000
    calls = [region("walk", 5, parent=level - 1, N=7) for level in range(depth)]
    leaves = [region("leaf", 1, parent=level, N=1) for level in range(depth)]
    write_rank(0, calls + leaves)
    summary = report()
    equal([figures(summary, "walk", metric)[0] for metric in ("calls", "time (s)", "N")], [depth, 5, 7])
    equal(figures(summary, "leaf", "N")[0], depth)


def test_what_cannot_be_added_is_not():
    kinds = {"ENERGY": {"component": "rapl"}, "HEAT": {"component": "coretemp", "type": "instant"}}
    for rank in 0, 1:
        threads = [[region("r", 1, ENERGY=50, HEAT=40, N=1)], [region("r", 1, ENERGY=60, HEAT=44)]]
        write_rank(rank, *threads, **kinds)
    summary = report()
    equal(figures(summary, "r", "ENERGY"), [None, 60, 60, 60])
    equal(figures(summary, "r", "HEAT=instant"), [None, 42, 42, 42])
    equal(summary["regions"]["r"]["metrics"]["N"]["marks"], ["partial"])


def test_bad_files_are_named_and_skipped():
    write_two_ranks()
    whole = (FOLDER / "rank_000001.json").read_text()
    bad = {
        "rank_000002.json": (whole[:-40], "cut short"),
        "rank_000003.json": ("", "cut short"),
        "rank_000004.json": (whole.replace('"800"', '"many"'), "not a number"),
        "rank_000005.json": (json.dumps({"papix": {"format": "2"}, **json.loads(whole)}), "later release"),
        "package.json": ('{"name": "x"}', "not a region report"),
        "notes.txt": ("Dear diary", "not JSON"),
    }
    for name, (text, _) in bad.items():
        (FOLDER / name).write_text(text)
    summary = report(status=3)
    equal(figures(summary, "solve", "time (s)"), [12, 6, 4, 8])
    lines = run(PAPI, "report", status=3).stderr.splitlines()
    equal(len(lines), len(bad))
    for name, (_, cause) in bad.items():
        assert any(name in line and cause in line for line in lines), (name, lines)
    equal(run(PAPI, "report", FOLDER / "notes.txt", status=1).stdout, "")
    assert "absent" in run(PAPI, "report", "absent", status=1).stderr


def test_a_file_saved_on_windows_reads_the_same():
    write_two_ranks()
    clean = report()
    for path in FOLDER.iterdir():
        path.write_bytes(b"\xef\xbb\xbf" + path.read_bytes().replace(b"\n", b"\r\n"))
    equal(report(), clean)


def test_a_report_is_not_overwritten():
    path = write_rank(0, [region("r", 1)])
    before = path.read_text()
    run(PAPI, "report", "-o", path, status=1)
    equal(path.read_text(), before)


def test_names_stay_text():
    run(build(), *ODD_NAMES, PAPI_EVENTS=FAULTS)
    equal(set(report()["regions"]), {"main", "solve", *ODD_NAMES})
    cells = {row[0] for row in csv.reader(io.StringIO(run(PAPI, "report", "-f", "csv").stdout))}
    equal(cells, {"region", "main", "solve", "'=1+1", *ODD_NAMES[1:]})
    page = Page(run(PAPI, "report", "-f", "html").stdout)
    assert ODD_NAMES[1] in page.texts and all(tag != "script" for tag, _ in page.tags)
    run(PAPI, "report", "-o", "table")
    assert "\x1b" not in Path("table").read_text("utf-8")


def test_the_page_charts_time_and_imbalance():
    write_two_ranks()
    page = Page(run(PAPI, "report", "-f", "html").stdout)
    bars = [own for tag, own in page.tags if tag == "rect" and own["class"] == "bar"]
    equal([bar["width"] for bar in bars if "x" not in bar], ["75", "6.25"])
    equal([(bar["x"], bar["height"]) for bar in bars if "x" in bar], [("0", "50"), ("1", "100"), ("1", "100")])
    assert all("src" not in own and own.get("href", "#")[0] == "#" for _, own in page.tags)


def test_a_thousand_ranks_take_no_more_memory_than_two():
    # The long name makes the output too large for a pipe, which keeps the child alive.
    first = write_rank(0, [region("solve", 1, N=1)] * 30 + [region("n" * 40_000, 1, N=1)])
    for rank in range(1, 1000):
        os.link(first, FOLDER / f"rank_{rank:06}.json")
    two = peak_kib("-f", "csv", first, FOLDER / "rank_000001.json")
    growth = peak_kib("-f", "csv") - two
    assert growth < 4000, f"{growth} KiB more"


def test_progress_shows_only_on_a_terminal():
    write_two_ranks()
    equal(run(PAPI, "report").stderr, "")
    screen, terminal = pty.openpty()
    subprocess.run([PAPI, "report"], stdout=subprocess.DEVNULL, stderr=terminal, env={"TERM": "xterm"}, check=True)
    os.close(terminal)
    assert b"Reading reports" in os.read(screen, 4096)
    os.close(screen)


def test_a_closed_pipe_is_no_error():
    write_two_ranks()
    reader, writer = os.pipe()
    os.close(reader)
    done = subprocess.run([PAPI, "report"], stdout=writer, stderr=subprocess.PIPE)
    os.close(writer)
    equal((done.returncode, done.stderr), (0, b""))


# The samples are reports as releases wrote them. Add one for each new format, and never change one.


def test_the_sample_of_format_1_opens():
    summary = report(HERE / "samples/format-1.json")
    equal(figures(summary, "step", "calls")[0], 2)
    equal(figures(summary, "step", "PAPI_FP_OPS")[0], 4000)
    equal(figures(summary, "main", "PAPI_FP_OPS")[0], 4000)
    equal(summary["regions"]["step"]["metrics"]["PAPI_L1_DCM"]["marks"], ["emulated", "modelled"])
    equal(list(summary["dropped_events"]), ["NO_SUCH_EVENT"])
    equal(summary["unfinished_regions"], {"left open": 1})


def test_the_schema_of_upstream_6_opens():
    values = {"region_count": "2", "cycles": "4000000000", "PAPI_TOT_INS": {"total": "90", "read_1": "5"}}
    Path("rank_0000").write_text(json.dumps({"cpu in mhz": "2000", "threads": [{"id": "7", "regions": [{"r": values}]}]}))
    summary = report("rank_0000")
    equal([figures(summary, "r", metric)[0] for metric in ("calls", "time (s)", "PAPI_TOT_INS")], [2, 2, 90])
