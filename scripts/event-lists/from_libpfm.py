"""Lists with libpfm4's names."""

import os
import subprocess
from dataclasses import dataclass, field
from typing import Iterator

from combinations import Answer, Masks, infer
from cpus import LIBPFM_BOXES, LIBPFM_CORES
from event_list import EventList, configs, match_lines

CORE_MODIFIERS = ["e", "i", "c", "t", "intx", "intxcp", "ldlat", "fe_thres", "g"]
BOX_MODIFIERS = ["e", "i", "c", "t"]


@dataclass
class Event:
    name: str
    code: int
    masks: list[str] = field(default_factory=list)
    defaults: set[str] = field(default_factory=set)
    modifiers: list[str] = field(default_factory=list)


def events_in(listing: str) -> list[Event]:
    events: list[Event] = []
    for kind, name, number in map(str.split, listing.splitlines()):
        if kind == "event":
            events.append(Event(name, int(number, 16)))
        elif kind == "modifier":
            events[-1].modifiers.append(name)
        elif name.upper() not in map(str.upper, events[-1].masks):
            events[-1].masks.append(name)
            events[-1].defaults.update([name] if number == "1" else [])
    # Of two events with one name, libpfm4 finds the first.
    first = {event.name.upper(): event for event in reversed(events)}
    return [event for event in events if first[event.name.upper()] is event]


class Libpfm:
    def __init__(self, program: str, pmu: str) -> None:
        self.program, self.pmu = program, pmu

    def run(self, arguments: list[str], text: str = "") -> str:
        environment = os.environ | {"LIBPFM_FORCE_PMU": self.pmu}
        command = [self.program, *arguments]
        return subprocess.run(command, input=text, env=environment, capture_output=True, text=True, check=True).stdout

    def ask(self, event: str, questions: list[Masks]) -> dict[Masks, Answer]:
        def answer(line: str) -> Answer:
            if line == "-":
                return None
            *words, name = line.split()
            return sum(int(word, 16) << 64 * index for index, word in enumerate(words)), frozenset(name.split(":"))

        names = "".join(":".join([f"{self.pmu}::{event}", *masks]) + "\n" for masks in questions)
        return dict(zip(questions, map(answer, self.run([], names).splitlines()), strict=True)) if questions else {}

    def body(self, known_modifiers: list[str]) -> Iterator[str]:
        in_force: list[str] = []
        for event in events_in(self.run(["list"])):
            bare = self.ask(event.name, [()])[()]
            rules = infer(event.masks, event.defaults, lambda questions: self.ask(event.name, questions))
            if not bare and not rules.masks:
                continue
            modifiers = [name for name in known_modifiers if name in event.modifiers]
            if modifiers != in_force:
                in_force = modifiers
                yield " ".join(["modifiers", *modifiers])
            yield f"event {event.name} {configs(bare[0]) if bare else ''}".rstrip()
            for mask, (bits, letter) in rules.masks.items():
                yield f" {mask} {configs(bits)} {letter}".rstrip()
            for letters, added in rules.joins.items():
                yield f"join {letters} {'-' if added is None else configs(added)}"


def lists(program: str, arm_listing: str) -> Iterator[EventList]:
    arm = dict(part.split("\n", 1) for part in f"\n{arm_listing}".split("\npmu ")[1:])
    for pmu, cpus in LIBPFM_CORES:
        heading = [f"name {pmu}", *match_lines(cpus)]
        if pmu in arm:
            body = [f"event {event.name} {configs(event.code)}" for event in events_in(arm[pmu])]
            yield EventList(pmu, "Debian 13's libpfm4", heading, body)
        else:
            body = list(Libpfm(program, pmu).body(CORE_MODIFIERS))
            yield EventList(pmu, "the libpfm4 of PAPI 7.2.0", heading, body)
    for pmu, box, cpus in LIBPFM_BOXES:
        body = list(Libpfm(program, pmu if pmu.startswith("amd") else f"{pmu}0").body(BOX_MODIFIERS))
        yield EventList(pmu, "the libpfm4 of PAPI 7.2.0", [f"name {pmu}", f"box {box}", *match_lines(cpus)], body)
