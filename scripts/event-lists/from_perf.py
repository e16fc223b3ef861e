"""Lists with the vendors' names, from the JSON files that perf is built with."""

import csv
import itertools
import json
import re
from pathlib import Path
from typing import Iterator

from cpus import PERF_BOXES, PERF_ERRATA, PERF_RELATIVES, PERF_ROLES, PERF_TABLES, ZEN5_MODELS
from event_list import EventList, configs

Entry = dict[str, str]

# Where each field of a core's event lies in `config`.
CORE_FIELDS = {"EdgeDetect": 18, "AnyThread": 21, "Invert": 23, "CounterMask": 24}
# What sysfs calls the fields of a box's event.
BOX_FIELDS = {
    "UMask": "umask",
    "CounterMask": "thresh",
    "PortMask": "ch_mask",
    "FCMask": "fc_mask",
    "RdWrMask": "rdwrmask",
    "EnAllCores": "enallcores",
    "EnAllSlices": "enallslices",
    "SliceId": "sliceid",
    "ThreadMask": "threadmask",
}
# Intel's lists give the fixed counters made-up codes. These are the ones that every version of Linux takes.
FIXED = {
    "INST_RETIRED.ANY": 0xC0,
    "CPU_CLK_UNHALTED.THREAD": 0x3C,
    "CPU_CLK_UNHALTED.CORE": 0x3C,
    "CPU_CLK_UNHALTED.THREAD_ANY": 0x3C | 1 << 21,
    "CPU_CLK_UNHALTED.REF": 0x300,
}


def number(entry: Entry, key: str) -> int:
    text = str(entry.get(key, "0")).split(",")[0].strip()
    return int(text, 16 if text.lower().startswith("0x") else 10)


def entries_in(folder: Path) -> Iterator[Entry]:
    for path in sorted(folder.glob("*.json")):
        content = json.loads(path.read_text())
        yield from content if isinstance(content, list) else []


def x86_core_encoding(entry: Entry) -> str:
    code, mask = number(entry, "EventCode"), number(entry, "UMask")
    config = code & 0xFF | code >> 8 << 32 | (mask & 0xFF) << 8 | mask >> 8 << 40
    config |= sum(number(entry, key) << shift for key, shift in CORE_FIELDS.items())
    return configs(FIXED.get(entry["EventName"], config) | number(entry, "MSRValue") << 64)


def box_encoding(entry: Entry) -> str:
    terms = [f"event={number(entry, 'EventCode'):#x}"]
    terms += [f"{term}={value:#x}" for key, term in BOX_FIELDS.items() if (value := number(entry, key))]
    return ",".join(terms + [entry["Filter"].replace(" ", "")] if "Filter" in entry else terms)


def body_of(encodings: dict[str, str], modifiers: str) -> list[str]:
    events: dict[str, dict[str, str]] = {}
    for name, encoding in encodings.items():
        event, _, masks = name.upper().partition(".")
        # A name with a value in it could not be told from one with a modifier.
        if "=" not in name:
            events.setdefault(event, {})[masks.replace(".", ":")] = encoding
    lines = [f"modifiers {modifiers}"] if modifiers else []
    for event, by_mask in sorted(events.items()):
        lines.append(f"event {event} {by_mask.pop('', '')}".rstrip())
        lines += [f" {mask} {encoding}" for mask, encoding in sorted(by_mask.items())]
    return lines


def ranges(numbers: list[int]) -> str:
    runs = [[own for _, own in run] for _, run in itertools.groupby(enumerate(numbers), lambda pair: pair[1] - pair[0])]
    return ",".join(f"{run[0]:#x}" + f"-{run[-1]:#x}" * (len(run) > 1) for run in runs)


def rows_of(path: Path) -> list[list[str]]:
    return [row for row in csv.reader(path.read_text().splitlines()) if len(row) == 4 and row[3] == "core"]


def x86_cpus(arch: Path) -> dict[str, tuple[list[str], list[str]]]:
    """For each folder, its CPUs and a `steppings` line if it needs one. As in perf, the first pattern wins."""
    found: dict[str, tuple[list[str], list[str]]] = {}
    taken: set[tuple[str, int, int]] = set()
    for pattern, _, folder, _ in rows_of(arch / "x86/mapfile.csv"):
        vendor, family, models, *steppings = re.split(r"-(?![^\[]*\])", pattern.replace("[[:xdigit:]]", "[0-9A-F]"))
        fitting = [model for model in range(256) if re.fullmatch(models, f"{model:X}")]
        fitting += ZEN5_MODELS if folder == "amdzen5" else []
        fitting = [model for model in fitting if steppings or (vendor, int(family), model) not in taken]
        taken |= {(vendor, int(family), model) for model in fitting}
        maker = "intel" if vendor == "GenuineIntel" else "amd"
        chosen = [[own for own in range(16) if re.fullmatch(wanted, f"{own:X}")] for wanted in steppings]
        cpus = [f"{maker} {int(family):#x} {ranges(fitting)}", *PERF_RELATIVES.get(folder, [])]
        found[folder] = (cpus, [f"steppings {own[0]}-{own[-1]}" for own in chosen])
    return found


def x86_lists(arch: Path) -> Iterator[tuple[str, list[str], list[str]]]:
    for folder, (cpus, steppings) in x86_cpus(arch).items():
        units: dict[str, dict[str, str]] = {}
        for entry in entries_in(arch / "x86" / folder):
            unit = entry.get("Unit", "cpu")
            if "EventName" not in entry or number(entry, "Deprecated"):
                continue
            errata = PERF_ERRATA.get((folder, unit), {})
            if entry["EventName"] in errata:
                if config := errata[entry["EventName"]]:
                    units.setdefault(unit, {})[entry["EventName"]] = configs(config)
            elif unit == "cpu" or unit in PERF_ROLES:
                units.setdefault(unit, {})[entry["EventName"]] = x86_core_encoding(entry)
            elif unit in PERF_BOXES:
                units.setdefault(PERF_BOXES[unit], {})[entry["EventName"]] = box_encoding(entry)
        for unit, encodings in units.items():
            roles = PERF_ROLES.get(unit, "") + " lowpower" * (unit == "cpu_atom" and "cpu_lowpower" not in units)
            heading = [f"match {cpu} {roles}".rstrip() for cpu in cpus] + steppings
            if unit.startswith("cpu"):
                yield f"{folder}{unit.removeprefix('cpu')}", heading, body_of(encodings, "e i c")
            else:
                yield f"{folder}_{unit}", [f"box {unit}", *heading], body_of(encodings, "")


def arm_lists(arch: Path) -> Iterator[tuple[str, list[str], list[str]]]:
    standard = {entry["EventName"].upper(): entry for entry in entries_in(arch / "arm64") if "EventName" in entry}
    folders: dict[str, list[str]] = {}
    for midr, _, folder, _ in rows_of(arch / "arm64/mapfile.csv"):
        cpu = f"arm {int(midr, 16) >> 24:#x} {int(midr, 16) >> 4 & 0xFFF:#05x}"
        folders.setdefault(folder, list(PERF_RELATIVES.get(folder, []))).append(cpu)
    for folder, cpus in folders.items():
        entries = (standard.get(own.get("ArchStdEvent", "").upper(), {}) | own for own in entries_in(arch / "arm64" / folder))
        events = [entry for entry in entries if "EventName" in entry and "EventCode" in entry and "Unit" not in entry]
        encodings = {entry["EventName"]: configs(number(entry, "EventCode")) for entry in events}
        yield folder.split("/")[1], [f"match {cpu}" for cpu in cpus], body_of(encodings, "")


def lists(arch: Path) -> Iterator[EventList]:
    for stem, heading, body in itertools.chain(x86_lists(arch), arm_lists(arch)):
        tables = [f"table {name}" for name in PERF_TABLES.get(stem, "").split()]
        yield EventList("perf_" + stem.replace("-", "_"), "the vendor's list in Linux", tables + heading, body)
