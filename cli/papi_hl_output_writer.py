#!/bin/sh
# Makefiles hand this file to python3, and job scripts run it where there is no Python. So it is a script in both
# languages, and in each it starts the papi command: the one beside it, or else the one in PATH.
""":"
papi=$(dirname "$(readlink -f "$0")")/papi
[ -x "$papi" ] || papi=papi
exec "$papi" hl-output-writer "$@"
":"""
import os
import sys

papi = os.path.join(os.path.dirname(os.path.realpath(__file__)), "papi")
os.execvp(papi if os.access(papi, os.X_OK) else "papi", ["papi", "hl-output-writer"] + sys.argv[1:])
