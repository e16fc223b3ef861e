"""Counts the events that the arguments name, with pypapi. Start it with `papi run`."""
import sys

from pypapi import papi_low as papi

names = sys.argv[1:] or ["perf::TASK-CLOCK"]
papi.library_init()
events = papi.create_eventset()
for name in names:
    papi.add_named_event(events, name)

papi.start(events)
total = 0.0
for step in range(100_000):
    total += step * 0.5
for name, count in zip(names, papi.stop(events)):
    print(name, count)
