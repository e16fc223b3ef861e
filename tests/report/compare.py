"""`papi compare`."""
import json
import shutil

from rig import FOLDER, HERE, ODD_NAMES, PAPI, Page, Path, amend, build, emulate, equal, need_emulator, region, run, write_rank

REGRESSION, BAD_INPUT, NOT_COMPARABLE = 1, 2, 3


def side(name, *regions, **definitions):
    shutil.rmtree(name, ignore_errors=True)
    write_rank(0, regions, **definitions)
    FOLDER.rename(name)
    return Path(name, "rank_000000.json")


def compare(*arguments, status=0):
    return run(PAPI, "compare", "old", "new", *arguments, status=status)


def changes(*arguments, status=0):
    result = json.loads(compare("-f", "json", *arguments, status=status).stdout)
    keys = "old", "new", "difference", "percent", "is_regression"
    return {(own["name"], own["metric"]): [own[key] for key in keys] for own in result["regions"] + result["functions"]}


def test_changes_and_limits():
    side("old", region("a", 2, N=1000, Z=0), region("b", 1, N=10, Z=0), region("gone", 1, N=1))
    side("new", region("a", 1, N=1020, Z=0), region("b", 1, N=5, Z=1), region("added", 1, N=1))
    found = changes("--fail-above", "n=1.9%", status=REGRESSION)
    equal(found["a", "N"], [1000, 1020, 20, 2, True])
    equal(found["b", "N"], [10, 5, -5, -50, False])
    equal(found["a", "time (s)"], [2, 1, -1, -50, False])
    equal(found["gone", "N"], [1, None, None, None, False])
    printed = compare("--fail-above", "N=2", "--fail-above", "time=0").stdout
    assert "No regression" in printed and 'Only the new run has the region "added"' in printed, printed
    assert "from 0" in compare("--fail-above", "Z=1000", status=REGRESSION).stdout
    compare("--fail-below", "N=49", status=REGRESSION)
    compare("--fail-above", "N=0", "--region", "b")


def test_a_rise_of_one_in_a_huge_count_is_seen():
    side("old", region("a", 1, N=2**60))
    side("new", region("a", 1, N=2**60 + 1))
    assert "+9e-17%" in compare("--fail-above", "N=0", status=REGRESSION).stdout


def test_bad_input():
    path = side("old", region("a", 1, N=1))
    compare(status=BAD_INPUT)
    side("new", region("a", 1, N=1))
    for limit in "N", "N=", "=1", "N=-1", "N=1,5", "N=nan":
        compare("--fail-above", limit, status=BAD_INPUT)
    compare("-o", path, status=BAD_INPUT)
    compare("-o", "/dev/full", status=BAD_INPUT)
    Path("new/rank_000001.json").write_text("{")
    assert "too low" in compare(status=BAD_INPUT).stderr


def test_a_limit_that_cannot_be_checked_never_passes():
    def refused(cause, *arguments):
        done = compare("--fail-above", "N=1", *arguments, status=NOT_COMPARABLE)
        assert cause in done.stderr and not done.stdout, done

    side("old", region("a", 1, N=1))
    side("new", region("other", 1, N=1))
    refused("no region in common")
    side("new", region("a", 1, M=1))
    refused("only one has N")
    side("new", region("a", 1, N=1), region("a", 1))
    refused("not counted in all calls")
    side("new", region("a", 1, N=1), N={"emulated": "exact"})
    refused("only one was emulated")
    path = side("new", region("a", 1, N=1))
    refused("no TYPO. They have calls, time (s), N", "--fail-above", "TYPO=1")
    refused("not a region of both", "--region", "b")
    shutil.copy(path, "new/rank_000001.json")
    refused("these have 1 and 2")
    path = side("new", region("a", 1, N=1))
    amend(path, papix={"format": "1", "unfinished_regions": {"a": {"calls": "1"}}})
    refused('calls of "a" never ended')
    path = side("new", region("a", 1, N=1))
    amend(path, partial=True)
    refused("before the program's end")
    assert "Warning: New run: The figures are partial" in compare().stdout
    shutil.rmtree("new")
    run(PAPI, "stat", "-f", "json", "-o", "new", "false", status=1)
    refused("one is a result of papi stat")
    shutil.rmtree("old")
    run(PAPI, "stat", "-f", "json", "-o", "old", "true")
    refused("program failed")


def test_names_stay_text():
    names = [*ODD_NAMES, "a|b", "*x* [y](z) `w` _v_"]
    for name, count in ("old", 1), ("new", 2):
        side(name, *[region(own, 1, N=count) for own in names])
    gate = "--fail-above", "N=1"
    equal({name for name, _ in changes()}, set(names))
    page = Page(compare("-f", "html", *gate, status=REGRESSION).stdout)
    assert ODD_NAMES[1] in page.texts and all(tag != "script" for tag, _ in page.tags)
    compare("-o", "out.md", *gate, status=REGRESSION)
    markdown = Path("out.md").read_text("utf-8")
    rows = [line.replace("\\|", "") for line in markdown.splitlines() if line.startswith("|")]
    equal([row.count("|") for row in rows], [8] * (2 + 3 * len(names)))
    assert r"| \*x\* \[y\](z) \`w\` \_v\_ |" in markdown and "<script>" not in markdown, markdown
    assert "\x1b" not in markdown + compare(*gate, status=REGRESSION).stdout


def test_emulated_regions_repeat_exactly():
    def measure(name, amount):
        emulate(build(HERE / "flops.c"), "nested", amount, "5000", PAPI_EVENTS="PAPI_TOT_INS,PAPI_FP_OPS", PAPI_OUTPUT_DIRECTORY=name)

    gates = "--fail-above", "PAPI_TOT_INS=0", "--fail-below", "PAPI_TOT_INS=0"
    measure("old", "5000")
    measure("new", "5000")
    compare(*gates)
    assert "times are not" in compare("--fail-above", "time=50", status=NOT_COMPARABLE).stderr
    measure("new", "5001")
    equal(changes(*gates, status=REGRESSION)["inner", "PAPI_FP_OPS"][:3], [10_000, 10_001, 1])


def test_results_of_stat_name_the_function_that_changed():
    need_emulator()
    for name, amount in ("old", "1000"), ("new", "1100"):
        run(PAPI, "stat", "--emulate", "--by-function", "-e", "PAPI_FAD_INS", "-f", "json", "-o", name, build(HERE / "flops.c"),
            "nested", amount, PAPI_EVENTS="PAPI_TOT_INS")
    found = changes("--fail-above", "PAPI_FAD_INS=5", status=REGRESSION)
    equal(found["add", "PAPI_FAD_INS"][:4], [1000, 1100, 100, 10])
    equal(found["whole program", "PAPI_FAD_INS"][2], 100)
