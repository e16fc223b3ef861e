"""lists.py ASK-LIBPFM ARM-LISTING PERF-EVENTS OUTPUT: writes the lists. `write` gathers what it needs."""

import sys
from pathlib import Path

import from_libpfm
import from_perf
from cpus import LIBPFM_CORES
from event_list import EventList


def merged(lists: list[EventList]) -> list[EventList]:
    """Makes one list of those that differ only in their names and CPUs."""
    by_content: dict[tuple[str, ...], EventList] = {}
    for own in lists:
        fixed = [line for line in own.heading if line.startswith(("box", "steppings"))]
        first = by_content.setdefault((own.source, *fixed, *own.body), own)
        first.heading += [line for line in own.heading if line not in first.heading]
    return list(by_content.values())


def main(program: str, arm_listing: str, perf_events: str, output: str) -> None:
    lists = merged([*from_libpfm.lists(program, Path(arm_listing).read_text()), *from_perf.lists(Path(perf_events))])
    for old in Path(output).glob("*.txt"):
        old.unlink()
    for own in lists:
        if not any(line.startswith("event") for line in own.body):
            sys.exit(f"{own.stem} has no event.")
        lines = [f"# Written by scripts/event-lists/write, from {own.source}.", *own.heading, "", *own.body, ""]
        Path(output, f"{own.stem}.txt").write_text("\n".join(lines))


if sys.argv[1:] == ["--arm-pmus"]:
    print(*(pmu for pmu, _ in LIBPFM_CORES if pmu.startswith("arm_")))
else:
    main(*sys.argv[1:])
