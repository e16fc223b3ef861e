"""What `papi report` keeps apart: jobs, threads, callers and callees, and the library's own share."""
import csv
import io
import json
import os
import shutil

from rig import (FAULTS, FOLDER, HERE, PAPI, STAGE, Path, amend, build, emulate, equal, figures, need_mpi, peak_kib,
                 region, report, run, write_rank, write_two_ranks)

SUBJECT = Path(os.environ["PAPIX_BUILD"], "tests/commands/subject")


def metric(summary, name, key):
    return summary["regions"][name]["metrics"][key]


def ranks_of_jobs(*arguments):
    done = run(PAPI, "report", "-f", "json", *arguments)
    summary = json.loads(done.stdout)
    equal("jobs" in summary, "shown apart" in done.stderr)
    return [job["ranks"] for job in summary.get("jobs", [summary])]


def test_two_jobs_are_shown_apart():
    for folder, variables in {"a": {"SLURM_JOB_ID": "11"}, "b": {"SLURM_JOB_ID": "12"}, "c": {}, "d": {}}.items():
        for rank in "01":
            run(build(), PAPI_OUTPUT_DIRECTORY=folder, PMI_RANK=rank, PAPI_EVENTS=FAULTS, **variables)
    for folder in "ef":
        run(build(), PAPI_OUTPUT_DIRECTORY=folder, PAPI_EVENTS=FAULTS)
    equal(ranks_of_jobs(*"abcdef"), [2, 2, 2, 2, 1, 1])
    equal(ranks_of_jobs("a/papi_hl_output/rank_000000.json", "b/papi_hl_output/rank_000001.json"), [1, 1])
    equal(ranks_of_jobs("--merge", *"ab"), [4])
    for form, expected in ("table", "Job 2 of 2: b/"), ("html", "Job 2 of 2: "), ("csv", ",2\n"):
        assert expected in run(PAPI, "report", "-f", form, *"ab").stdout, form


def test_a_job_in_a_folder_for_each_rank_is_one():
    for rank in "01":
        run(build(), PAPI_OUTPUT_DIRECTORY=rank, PMI_RANK=rank, PAPI_EVENTS=FAULTS)
    equal(ranks_of_jobs("0", "1"), [2])


def test_two_jobs_in_one_folder_are_told_by_their_launchers():
    for number, rank, launcher in (0, 0, "A"), (1, 1, "B"), (10_000_000, 0, "B"), (10_000_001, 1, "A"):
        path = write_rank(number, [region("r", 1, N=1 if launcher == "A" else 50)])
        amend(path, papix={"job": str(number), "rank": str(rank), "launcher": launcher})
    jobs = json.loads(run(PAPI, "report", "-f", "json").stdout)["jobs"]
    equal([job["regions"][0]["metrics"]["N"]["total"] for job in jobs], [2, 100])


def test_upstreams_folders_are_jobs():
    write_two_ranks()
    shutil.copytree(FOLDER, "other")
    equal(ranks_of_jobs(FOLDER, "other"), [2, 2])


def test_threads_and_the_whole_job():
    write_two_ranks()
    summary = report()
    operations = metric(summary, "solve", "PAPI_FP_OPS")["threads"]
    equal([operations[key] for key in ("min", "min_rank", "min_thread", "max", "max_rank")], [10**6, 0, 1, 32 * 10**6, 1])
    equal([metric(summary, "solve", key)["job"] for key in ("time (s)", "MFLOPS", "IPC")], [8, 4.5, None])
    lines = [line.split() for line in run(PAPI, "report").stdout.splitlines()]
    assert ["MFLOPS", "3.000", "2.500", "1.000", "4.000", "1.000", "4.000", "4.500"] in lines, lines


def test_uneven_threads_show():
    emulate(build(HERE / "flops.c"), "together", "100000", "900000", PAPI_EVENTS="PAPI_FP_OPS")
    operations = metric(report(), "work", "PAPI_FP_OPS")
    equal([operations["total"], operations["threads"]["min"], operations["threads"]["max"]], [10**6, 10**5, 9 * 10**5])


def test_the_times_of_threads_in_turn_add_up():
    for how, whole in ("in-turn", lambda time: time["total"]), ("together", lambda time: time["threads"]["max"]):
        run(build(HERE / "flops.c"), how, "1000", "2000", "3000")
        time = metric(report(), "work", "time (s)")
        equal(time["job"], whole(time))


def test_the_call_tree():
    calls = [region("main", 10, N=100), region("a", 6, 0, N=60), region("leaf", 3, 1, N=5), region("a", 2, 2, N=2),
             region("leaf", 3, 0, N=30), region("b", 0.5, 0, N=1), region("leaf", 0.25, 5)]
    for rank in 0, 1:
        write_rank(rank, calls)
    lines = [(line["depth"], line["name"], line["calls"], *line["metrics"]["time (s)"].values(),
              *line["metrics"].get("N", {}).values()) for line in report()["tree"]]
    equal(lines, [(0, "main", 2, 20, 1, 200, 18), (1, "a", 4, 12, 10, 120, 114), (2, "leaf", 2, 6, 2, 10, 6),
                  (1, "leaf", 2, 6, 6, 60, 60), (1, "b", 2, 1, 0.5, 2, None), (2, "leaf", 2, 0.5, 0.5)])
    rows = csv.DictReader(io.StringIO(run(PAPI, "report", "-f", "csv").stdout))
    equal({row["region"]: row["exclusive"] for row in rows if row["metric"] == "time (s)"},
          {"main": "1", "a": "10", "leaf": "8.5", "b": "0.5"})
    for form in "table", "html":
        assert "Call tree" in run(PAPI, "report", "-f", form).stdout


def test_the_librarys_share_is_what_empty_regions_count():
    emulate(build(HERE / "flops.c"), "nested", *["0"] * 1000, PAPI_EVENTS="PAPI_TOT_INS,PAPI_FP_OPS")
    summary = report()
    cost = summary["overhead"]["PAPI_TOT_INS"]
    assert 0 < cost["own"] < cost["parent"], cost
    for name, calls in ("inner", 1000 * cost["own"]), ("outer", cost["own"] + 1000 * cost["parent"]):
        instructions = metric(summary, name, "PAPI_TOT_INS")
        assert 0.7 < calls / instructions["total"] < 1.1, (calls, instructions)
        equal(instructions["overhead"], min(calls, instructions["total"]))
    equal(metric(summary, "outer", "PAPI_FP_OPS")["overhead"], 0)
    assert "to each region around it" in run(PAPI, "report").stdout


def test_an_emulated_run_has_no_rates():
    emulate(build(HERE / "flops.c"), "together", "1000", PAPI_EVENTS="PAPI_FP_OPS,flops,system")
    metrics = report()["regions"]["work"]["metrics"]
    equal([name for name in metrics if "MFLOPS" in name or "/s" in name or name == "CPUs in use"], [])
    equal(metrics["time (s)"]["marks"], ["emulated"])
    assert metrics["FLOPs per instruction"]["total"] > 0
    for kind in "summary", "detail":
        written = run(STAGE / "bin/papi_hl_output_writer.py", "--source_dir", FOLDER, "--type", kind).stdout
        assert "MFLOPS" not in written and "PAPI_FP_OPS" in written, written


def test_a_partial_report_is_a_warning():
    amend(write_rank(0, [region("r", 1)]), partial=True)
    write_rank(1, [region("r", 1)])
    for form in "table", "json", "html", "csv":
        done = run(PAPI, "report", "-f", form)
        assert "1 of 2 ranks reported before the program" in done.stdout + done.stderr, form


def test_reads_take_no_memory():
    def peak(reads):
        values = {"region_value": "7", **{f"read_{number}": "1" for number in range(reads)}}
        write_rank(0, [{**region("n" * 40_000, 1), "N": values}])
        return peak_kib("-f", "csv")

    few = peak(1)
    assert peak(100_000) - few < 2000
    equal(figures(report(), "n" * 40_000, "N")[0], 7)


def test_stat_keeps_every_rank():
    mpiexec = need_mpi()
    for pages, name in (1000, "a"), (3000, "b"):
        run(*mpiexec, "-n", "3", PAPI, "stat", "-g", "system", "-o", f"out/{name}.%r.json", "sh", "-c",
            f'exec "$0" pages $(({pages} * (PMI_RANK + 1)))', SUBJECT)
    equal(ranks_of_jobs("out"), [3, 3])
    summary = report(*Path("out").glob("a.*"))
    faults = metric(summary, "whole program", FAULTS)
    assert 6000 < faults["total"] < 7000 and 1000 < faults["min"] < 1400, faults
    equal((faults["min_rank"], faults["max_rank"]), (0, 2))
    rate, time = (metric(summary, "whole program", name) for name in ("Page faults (/s)", "time (s)"))
    assert abs(rate["job"] * time["max"] / faults["total"] - 1) < 1e-6, rate
    assert "Put %r in its name" in run(*mpiexec, "-n", "3", PAPI, "stat", "-o", "same.json", "true").stderr


def test_two_results_of_stat_are_two_jobs():
    for name in "ab":
        run(PAPI, "stat", "-o", f"{name}.json", "true")
    equal(ranks_of_jobs("."), [1, 1])
