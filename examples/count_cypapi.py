"""Counts the events that the arguments name, with cyPAPI."""
import sys

import cypapi

names = sys.argv[1:] or ["perf::TASK-CLOCK"]
cypapi.cyPAPI_library_init(cypapi.PAPI_VER_CURRENT)
events = cypapi.CypapiCreateEventset()
for name in names:
    events.add_named_event(name)

events.start()
total = 0.0
for step in range(100_000):
    total += step * 0.5
for name, count in zip(names, events.stop()):
    print(name, count)
