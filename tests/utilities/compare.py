"""The same output and exit status as upstream's programs give over this library."""

import difflib
import re

import rig
from rig import disabled, equal, host, pmu, refusing_pmu, user_events

# Native events are numbered in the order that a process first names them.
NATIVE_CODES = (r"0x4[0-9a-f]{7}\b", "0x4.......")
# The clock rate may be measured.
CLOCK_RATES = (r"(CPU M.. MHz +: |Megahertz value=\")\d+", r"\1N")
# With -a, upstream writes an empty line in the place of the first preset if that is not available.
FIRST_PRESET = (r"(Deriv Description \(Note\)\n)\n", r"\1")
# With -a, upstream's papi_decode writes the first preset even if it is not available.
FIRST_DECODED = (r'PAPI_L1_DCM,NOT_DERIVED,,".*",\n', "")
# Upstream follows a description that fills its last line with an empty one.
EMPTY_BOX_LINE = (r"\| {78}\|\n", "")


def assert_same(found, expected, *rules):
    for pattern, replacement in (NATIVE_CODES, CLOCK_RATES, FIRST_PRESET, FIRST_DECODED, EMPTY_BOX_LINE, *rules):
        found, expected = (re.sub(pattern, replacement, text) for text in (found, expected))
    lines = difflib.unified_diff(expected.splitlines(True), found.splitlines(True), "upstream", "ours", n=1)
    assert found == expected, "".join(list(lines)[:30])


def same(machines, lines, *rules):
    """Defines a test for each command line on each machine."""
    for machine in machines:
        for line in lines:

            def compare(machine=machine, line=line):
                env = machine()
                expected, found = rig.theirs(line, env), rig.ours(line, env)
                assert_same(found.stdout, expected.stdout, *rules)
                equal(found.returncode, expected.returncode)

            globals()[f"test_{machine.__name__}/{re.sub('[ :]+', '_', line)}"] = compare


FILTERS = "br cache cnd fp ins idl l1 l2 l3 mem msc tlb".split()

same([host], ["version", "error_codes"])
same([host, user_events, pmu, disabled], ["avail", "avail -a", "avail -d"])
# For any PMU, even a VM's empty one for power, the C interface gives an upper bound for the native events, and ours the exact number.
same([host, user_events, disabled, pmu], ["component_avail", "component_avail -d"], (r"(Native: |native events:\t)\d+", r"\1N"))
same([host, pmu], ["avail -c", "avail -e PAPI_TOT_INS", "native_avail", "native_avail --noqual"])
same([host], [f"avail --{kind}" for kind in FILTERS])
same([user_events], ["avail -a -d", "avail --br --l1 -a", "avail --tlb", "avail -e PAPI_BR_INS"])
same([host], [f"{name} -e {event}" for name in ["avail", "native_avail"]
              for event in ["perf::TASK-CLOCK", "perf::TASK-CLOCK:u=1", "PAPI_CA_SNP", "nothing"]])
same([host], ["native_avail -c -i TASK", "native_avail -i CLOCK -x CPU", "native_avail --nogroups -i nothing"])
same([disabled], ["native_avail"])
same([refusing_pmu], ["native_avail -c", "native_avail -c --noqual"])
same([host, user_events, pmu], ["decode", "decode -a", "xml_event_info"])
same([pmu], ["xml_event_info -p", "xml_event_info -n -c 0", "xml_event_info -p -n -c 1", "xml_event_info -p PAPI_TOT_CYC"])
same([host], ["xml_event_info -c 99", "xml_event_info nothing", "xml_event_info -n -c 0 perf::TASK-CLOCK:cpu=0"])
same([host], ["event_chooser", "event_chooser PRESET", "event_chooser PRESET nothing", "event_chooser PRESET PAPI_CA_SNP"])
same([pmu], ["event_chooser PRESET PAPI_TOT_CYC", "event_chooser PRESET PAPI_TOT_CYC PAPI_TOT_INS PAPI_BR_INS"])
# Upstream takes a qualifier's description from the first colon on, which may be in the event's description.
same([pmu], ["event_chooser NATIVE PAPI_TOT_CYC"], (r"\|.*, masks:", "|"))
same([host], ["hardware_avail"])
same([host], ["mem_info"], (r"(TLB Information.\n).*\n.*\n", r"\1"))
same([host], ["decode -z", "native_avail --nothing", "native_avail -i", "avail -e", "cost -z", "xml_event_info -z"], (r"(?s).*", ""))

same(
    [user_events],
    [f"command_line {words}" for words in
     ["", "nothing", "perf::TASK-CLOCK PAPI_L1_DCM nothing RUN_TIME", "-u perf::TASK-CLOCK", "-x perf::TASK-CLOCK"]],
    (r"\A\n.*\n", ""),
    (r"like: \S*papi_", "like: papi_"),
    (r"\t(0X)?[1-9A-F][0-9A-F]*", r"\t\1N"),
)
TIMINGS = [(r"\A(.*\n).*\n", r"\1"), (r"(cycles +|deviation): \d+(\.\d{6})?", r"\1: N"), (r"  \d+\t", "  N\t")]
same([pmu], ["cost -t 50", "cost -t 50 -p -s"], *TIMINGS)
same([pmu], ["cost -t 50 -d -b 3"], *TIMINGS, (r"(?m)(^[ \d]{7}\d+:\**\n)+", "BARS\n"))
same([disabled], ["cost -t 50"], *TIMINGS)


def test_component_avail_counts_the_listed_events():
    env = pmu()
    listed = [event for event in rig.listing("native_avail --noqual", env)["events"] if event["component"] == "perf_event"]
    equal(rig.listing("component_avail", env)["components"][0]["native_events"], len(listed))


def test_native_avail_checks_only_when_asked():
    env = refusing_pmu()
    refused = [event for event in rig.listing("native_avail --noqual", env)["events"] if not event["available"]]
    assert refused and all(event["reason"] for event in refused)
    equal(rig.output("native_avail --noqual -c", env).count("<NA>|"), len(refused))
    equal(rig.output("native_avail --noqual", env).count("<NA>|"), 0)
