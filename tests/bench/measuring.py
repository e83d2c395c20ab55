"""What the benchmarks of the whole command share."""

import collections
import json
import os
import subprocess
import sys
import time

MIB = 2**20
Cost = collections.namedtuple("Cost", "cpu_seconds mib seconds")


def measure(*command, stdout=subprocess.DEVNULL, env=None):
    start = time.monotonic()
    child = subprocess.Popen(command, stdout=stdout, stderr=subprocess.DEVNULL, env=env)
    _, status, usage = os.wait4(child.pid, 0)
    if status != 0:
        sys.exit(f"{command[0]} failed")
    unit = 1 if sys.platform == "darwin" else 1024
    mib = usage.ru_maxrss * unit / MIB
    return Cost(usage.ru_utime + usage.ru_stime, mib, time.monotonic() - start)


def row(what: str, measured: float, against: float, unit: str, guard: float, goal: float) -> None:
    """Prints a line for judge.js."""
    figures = {"measured": measured, "against": against, "unit": unit}
    print(json.dumps({"what": what, **figures, "guard": guard, "goal": goal}), flush=True)
