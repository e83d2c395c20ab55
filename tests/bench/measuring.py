"""What the benchmarks of the whole command share."""

import collections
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


def row(what, measured, against, unit, target):
    ratio = measured / against
    verdict = "met" if ratio <= target else "MISSED"
    figures = f"{measured:9.1f} vs {against:9.1f} {unit:<9} {ratio:5.2f}×"
    print(f"{what:<58} {figures}  target {target:.3g}×  {verdict}", flush=True)
    return ratio <= target
