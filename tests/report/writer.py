"""Our `papi_hl_output_writer.py` against upstream's."""
import itertools
import json
import sys

from rig import (CPU_TIME, FAULTS, FOLDER, ODD_NAMES, STAGE, UPSTREAM, Path, build, equal, need_upstream, region, run,
                 write_rank, write_two_ranks)

OURS = [STAGE / "bin/papi_hl_output_writer.py"]
THEIRS = [sys.executable, "-X", "utf8", UPSTREAM / "bin/papi_hl_output_writer.py"]


def compare(*source, same=lambda text: text):
    need_upstream()
    for kind, notation in itertools.product(["summary", "detail"], ["raw", "derived"]):
        flags = [*source, f"--type={kind}", "--notation", notation, "--format=json"]
        result = Path("papi_sum.json" if kind == "summary" else "papi.json")
        outputs = []
        for writer in OURS, THEIRS:
            printed = run(*writer, *flags).stdout
            equal(result.read_text("utf-8") + "\n", printed)
            result.unlink()
            outputs.append(same(printed))
        equal(*outputs)


def test_the_text_is_upstreams():
    write_two_ranks()
    kinds = {"ENERGY": {"component": "rapl"}, "HEAT": {"type": "instant"}}
    compare("--source_dir", FOLDER)
    compare("--source_file", FOLDER / "rank_000001.json")
    other = [region("r", 1.25, **{CPU_TIME: 10**9 + n, "ENERGY": n, "HEAT": 9 * n, "PAPI_DP_OPS": 10**7}) for n in (1, 4)]
    compare("--source_file", write_rank(2, other, **kinds))


def test_upstream_reads_our_reports():
    for rank in "0", "1":
        run(build(), *ODD_NAMES, PAPI_EVENTS=f"{FAULTS},{CPU_TIME},NO_SUCH_EVENT", PMI_RANK=rank)
    compare("--source_dir", FOLDER, same=json.loads)
    summary = json.loads(run(*THEIRS, "--source_dir", FOLDER).stdout)
    equal([summary["solve"][key] for key in ("Region count", "Number of ranks")], [12, 2])


def test_upstream_reads_our_aggregated_reports():
    run(build(), PAPI_EVENTS=FAULTS, PAPIX_HL_AGGREGATE="1")
    compare("--source_dir", FOLDER, same=json.loads)
    equal(json.loads(run(*THEIRS, "--source_dir", FOLDER).stdout)["solve"]["Region count"], 6)


def test_rates_come_from_unrounded_times():
    write_rank(0, [region("short", 0.004, PAPI_FP_OPS=8000)])
    equal(json.loads(run(*OURS, "--source_dir", FOLDER).stdout)["short"]["MFLOPS/s"], 2)


def test_a_failure_keeps_the_last_result():
    Path("papi_sum.json").write_text("earlier")
    Path("cut.json").write_text("{")
    run(*OURS, "--source_file", "cut.json", status=1)
    run(*OURS, "--source_file", "cut.json", "--type", "other", status=2)
    equal(sorted(path.name for path in Path().iterdir()), ["cut.json", "papi_sum.json"])
    equal(Path("papi_sum.json").read_text(), "earlier")


def test_it_runs_through_python_with_each_releases_flags():
    write_two_ranks()
    expected = run(*OURS, "--source_dir", FOLDER).stdout
    for flags in [], ["--source", FOLDER], ["--type=accumulate"]:
        equal(run(sys.executable, *OURS, *flags).stdout, expected)
    equal(run(*OURS, PAPIX_ABI_VERSION="6.0").stdout, run(*OURS, "--type=detail").stdout)
