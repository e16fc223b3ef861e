"""Real programs, from their regions to `papi report`."""
import json
import os

from rig import (CPU_TIME, FAULTS, FOLDER, HERE, PAPI, STAGE, UPSTREAM, Path, SkipTest, build, emulate, equal, figures,
                 need_mpi, need_upstream, report, run)

EXAMPLE = HERE.parent.parent / "examples/regions.c"


def check_job(ranks):
    """What `job.c` does, give or take a few first touches of code and stack."""
    summary = report()
    equal(summary["ranks"], ranks)
    equal(summary["regions"]["solve"]["threads"], 2 * ranks)
    equal(figures(summary, "solve", "calls"), [6 * ranks, 6, 6, 6])
    faults = [600 * (rank + 1) for rank in range(ranks)]
    for found, least in zip(figures(summary, "solve", FAULTS), [sum(faults), sum(faults) / ranks, 600, faults[-1]]):
        assert least <= found <= least + 40 * ranks, (found, least)
    equal(summary["regions"]["solve"]["metrics"][FAULTS]["max_rank"], ranks - 1)


def test_the_example():
    run(build(EXAMPLE))
    summary = report()
    equal(figures(summary, "diffuse", "calls")[0], 10)
    assert figures(summary, "set up", CPU_TIME)[0] > 0


def test_four_mpi_ranks_twice():
    mpiexec = need_mpi()
    program = build(compiler="mpicc.mpich -DWITH_MPI")
    for _ in range(2):
        run(*mpiexec, "-n", "4", program, PAPI_EVENTS=FAULTS, UCX_TLS="self,sm")
        equal(sorted(os.listdir(FOLDER)), [f"rank_00000{rank}.json" for rank in range(4)])
        check_job(4)
    equal([len(os.listdir(earlier)) for earlier in Path().glob("papi_hl_output-*")], [4])


def test_a_run_after_another_stands_alone():
    for _ in range(3):
        run(build(), PAPI_EVENTS=FAULTS)
        equal(len(os.listdir(FOLDER)), 1)
    equal(len(list(Path().glob("papi_hl_output-*/rank_*.json"))), 2)


def test_late_ranks_under_wrappers_stay_together():
    run("sh", "-c", 'for rank in 0 1 2 3; do PMI_RANK=$rank timeout 600 "$0"; sleep 0.05; done', build(), PAPI_EVENTS=FAULTS)
    equal([path.name for path in Path().glob("papi_hl_output*")], [FOLDER.name])
    check_job(4)


def test_a_rank_with_a_later_launcher_knows_its_job_by_name():
    for step, rank in (0, 0), (0, 1), (1, 2):
        run("sh", "-c", 'sleep 0.05; sh -c "SLURM_PROCID=$1 $0; exit"; exit', build(), str(rank), SLURM_JOB_ID="7",
            SLURM_STEP_ID=str(step))
        run("sleep", "0.05")
    equal(sorted(len(os.listdir(folder)) for folder in Path().glob("papi_hl_output*")), [1, 2])


def test_aggregated_calls_give_the_same_figures():
    run(build(), PAPI_EVENTS=FAULTS, PAPIX_HL_AGGREGATE="1", PMI_RANK="0")
    check_job(1)


def shape(value):
    return {key: shape(own) for key, own in value.items()} if isinstance(value, dict) else type(value)


def test_upstream_writes_the_same_schema():
    need_upstream()
    variables = {"PAPI_EVENTS": f"{FAULTS},{CPU_TIME}=instant", "PMI_RANK": "0"}
    if FAULTS not in run(UPSTREAM / "bin/papi_native_avail").stdout:
        raise SkipTest("upstream counts nothing on this CPU")
    run(build(prefix=UPSTREAM), **variables)
    check_job(1)
    theirs = json.loads((FOLDER / "rank_000000.json").read_text())
    run(build(), **variables)
    ours = json.loads((FOLDER / "rank_000000.json").read_text())
    del ours["papix"]
    equal(ours["event_definitions"], theirs["event_definitions"])
    equal(shape({**ours, "threads": {}}), shape({**theirs, "threads": {}}))
    threads = [sorted(map(shape, own["threads"].values()), key=lambda it: len(it["regions"])) for own in (ours, theirs)]
    equal(*threads)


def test_emulated_events_are_marked():
    emulate(build(EXAMPLE), PAPI_EVENTS=f"PAPI_FP_OPS,PAPI_TOT_INS,PAPI_TOT_CYC,{FAULTS}")
    summary = report()
    equal(figures(summary, "diffuse", "PAPI_FP_OPS")[0], 10 * 2 * 499_998)
    marks = {name: metric["marks"] for name, metric in summary["regions"]["diffuse"]["metrics"].items()}
    equal(marks["PAPI_FP_OPS"], ["emulated", "exact"])
    equal(marks["PAPI_TOT_CYC"], ["emulated", "modelled"])
    equal(marks["IPC"], ["emulated", "modelled"])
    equal(marks[FAULTS], [])
    for form in "table", "csv", "html":
        assert "emulated modelled" in run(PAPI, "report", "-f", form).stdout, form
    warnings = run(STAGE / "bin/papi_hl_output_writer.py", "--source_dir", FOLDER).stderr
    assert "PAPI_FP_OPS was emulated (exact)" in warnings, warnings
