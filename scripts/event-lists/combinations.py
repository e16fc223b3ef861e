"""Finds out how an event's unit masks combine, by asking libpfm4 for each mask, each pair, and larger samples.

Masks that behave alike form a class. A combination is allowed if its set of classes is, and its encoding is the OR of
its masks' own bits and of that set's bits, which are those of the default masks that libpfm4 adds.
"""

import itertools
from dataclasses import dataclass, field
from functools import reduce
from operator import and_, or_
from string import ascii_lowercase
from typing import Callable, Optional

Masks = tuple[str, ...]
# config, config1 and config2 as one number, and the masks of the full name.
Answer = Optional[tuple[int, frozenset[str]]]
Ask = Callable[[list[Masks]], dict[Masks, Answer]]

MOST_CLASS_SETS = 200


@dataclass
class Rules:
    # Each mask's own bits and class. A capital means that it also combines with others of its class.
    masks: dict[str, tuple[int, str]] = field(default_factory=dict)
    # The allowed sets of classes, and the bits that each adds. None forbids a class to stand alone.
    joins: dict[str, Optional[int]] = field(default_factory=dict)


def are_synonyms(one: str, other: str, answers: dict[Masks, Answer]) -> bool:
    """libpfm4 takes two names of one mask for one mask, which says nothing about its class.

    Two default masks also give the same answer, but each is then in the other's full name.
    """
    first, second = answers[(one,)], answers[(other,)]
    return bool(first and second and first[0] == second[0] and not {one, other} <= first[1])


def classes_of(masks: list[str], answers: dict[Masks, Answer], defaults: set[str]) -> list[list[str]]:
    def added(mask: str) -> Optional[frozenset[str]]:
        answer = answers[(mask,)]
        return answer and answer[1] & defaults - {mask}

    def fits(one: str, other: str) -> Optional[bool]:
        if one == other or are_synonyms(one, other, answers):
            return None
        return bool(answers.get((one, other)) or answers.get((other, one)))

    partners = {mask: [fits(mask, other) for other in masks] for mask in masks}

    def is_like(one: str, other: str) -> bool:
        pairs = zip(partners[one], partners[other])
        return added(one) == added(other) and all(a == b or None in (a, b) for a, b in pairs)

    classes: list[list[str]] = []
    for mask in masks:
        if any(partners[mask]):
            home = next((members for members in classes if all(is_like(mask, own) for own in members)), None)
            classes.append([mask]) if home is None else home.append(mask)
    return classes[: len(ascii_lowercase)]


def samples_of(classes: list[list[str]], answers: dict[Masks, Answer]) -> list[Masks]:
    """For each set of three or more classes that fit in pairs: each mask of each, beside the others' first."""

    def fit(one: list[str], other: list[str]) -> bool:
        return any(answers.get(pair) for a in one for b in other for pair in [(a, b), (b, a)])

    fitting = {(i, j) for i, j in itertools.combinations(range(len(classes)), 2) if fit(classes[i], classes[j])}
    level: list[tuple[int, ...]] = sorted(fitting)
    sets: list[tuple[int, ...]] = []
    while level and len(sets) < MOST_CLASS_SETS:
        level = [
            (*known, more)
            for known in level
            for more in range(known[-1] + 1, len(classes))
            if all((own, more) in fitting for own in known)
        ]
        sets += level
    return [
        tuple(mask if own == varied else classes[own][0] for own in chosen)
        for chosen in sets[:MOST_CLASS_SETS]
        for varied in chosen
        for mask in classes[varied]
    ]


def infer(masks: list[str], defaults: set[str], ask: Ask) -> Rules:
    answers = ask([(mask,) for mask in masks] + list(itertools.combinations(masks, 2)))
    classes = classes_of(masks, answers, defaults)
    answers |= ask(samples_of(classes, answers))
    while True:
        rules, misfits = fit_rules(masks, classes, answers)
        if not misfits:
            return rules
        classes = [kept for members in classes if (kept := [mask for mask in members if mask not in misfits])]


def fit_rules(masks: list[str], classes: list[list[str]], answers: dict[Masks, Answer]) -> tuple[Rules, set[str]]:
    """The rules that give libpfm4's answers, and the masks that they get wrong even alone."""
    letter = {mask: ascii_lowercase[index] for index, members in enumerate(classes) for mask in members}
    alone = {mask: answer[0] for mask in masks if (answer := answers[(mask,)])}
    own: dict[str, int] = {}
    by_classes: dict[str, list[tuple[Masks, Answer]]] = {}
    for chosen, answer in answers.items():
        is_one_mask = len(chosen) == 2 and are_synonyms(chosen[0], chosen[1], answers)
        if all(mask in letter for mask in chosen) and not is_one_mask:
            by_classes.setdefault("".join(sorted({letter[mask] for mask in chosen})), []).append((chosen, answer))
            if answer:
                own.update({mask: own.get(mask, answer[0]) & answer[0] for mask in chosen})
    rules, misfits, capitals = Rules(), set(letter) - set(own), set()
    if misfits:
        return rules, misfits

    def bits_of(chosen: Masks) -> int:
        return reduce(or_, (own[mask] for mask in chosen))

    for letters, cases in sorted(by_classes.items()):
        accepted = [(chosen, answer[0]) for chosen, answer in cases if answer]
        common = reduce(and_, (bits for _, bits in accepted), -1)
        added = common & reduce(or_, (bits & ~bits_of(chosen) for chosen, bits in accepted), 0)
        wrong = [chosen for chosen, answer in cases if not answer or answer[0] != bits_of(chosen) | added]
        if len(letters) > 1:
            if not wrong:
                rules.joins[letters] = added
            continue
        if not any(len(chosen) == 1 for chosen, _ in accepted):
            rules.joins[letters] = None
        else:
            misfits |= {chosen[0] for chosen in wrong if len(chosen) == 1}
            if added:
                rules.joins[letters] = added
        if len(cases) > len(classes[ascii_lowercase.index(letters)]) and all(len(chosen) == 1 for chosen in wrong):
            capitals.add(letters)
    for mask in masks:
        if mask in letter:
            rules.masks[mask] = (own[mask], letter[mask].upper() if letter[mask] in capitals else letter[mask])
        elif mask in alone:
            rules.masks[mask] = (alone[mask], "")
    return rules, misfits
