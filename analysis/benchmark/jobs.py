"""Runs one measurement, in a process of its own, and prints a line of JSON.

A job first does its work on a small game. That loads the libraries and the compiled kernels, but
leaves all set-up for the measured game, tables and proof included, inside the measured time.
"""

import json
import resource
import sys

from analysis.benchmark import solo_jobs, storm_jobs, table_jobs
from analysis.benchmark.sections import TOPICS

_MODULES = solo_jobs, storm_jobs, table_jobs, *TOPICS.values()
JOBS = {name: job for module in _MODULES for name, job in vars(module).items()}


def _peak_bytes() -> int:
    whose = resource.RUSAGE_SELF, resource.RUSAGE_CHILDREN
    peak = max(resource.getrusage(each).ru_maxrss for each in whose)
    return peak if sys.platform == "darwin" else peak * 1024


if __name__ == "__main__":
    sys.set_int_max_str_digits(0)
    job, *arguments = json.loads(sys.argv[1])
    print(json.dumps(JOBS[job](*arguments) | {"bytes": _peak_bytes()}))
