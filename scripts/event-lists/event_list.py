"""One file of data/events/, whose format src/components/perf/lists/mod.rs gives."""

from dataclasses import dataclass, field

WORD = (1 << 64) - 1


@dataclass
class EventList:
    stem: str
    source: str
    heading: list[str]
    body: list[str] = field(default_factory=list)


def configs(bits: int) -> str:
    """Writes config, config1 and config2, which `bits` holds side by side."""
    words = [bits >> shift & WORD for shift in range(0, max(bits.bit_length(), 1), 64)]
    return ",".join(f"{word:#x}" for word in words)


def match_lines(cpus: str) -> list[str]:
    return [line if line.startswith("steppings") else f"match {line}" for line in cpus.split("; ")]
