"""What the benchmarks of the whole command share."""

import collections
import itertools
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


def write_continued(trace, hours: int, out) -> list[dict]:
    """Copies of a Mooncake trace, with fresh ids but for those that last. Returns its own rows."""
    with open(trace, encoding="utf-8") as lines:
        rows = sorted(map(json.loads, lines), key=lambda it: it["timestamp"])
    first, last = {}, {}
    for it in rows:
        for id in it["hash_ids"]:
            first.setdefault(id, it["timestamp"])
            last[id] = it["timestamp"]
    start, stride = rows[0]["timestamp"], max(first) + 1
    length = rows[-1]["timestamp"] - start
    for copy in itertools.count():
        for it in rows:
            millis = it["timestamp"] - start + copy * (length + 1000)
            if millis >= hours * 3_600_000:
                out.flush()
                return rows
            lasts = lambda id: last[id] - first[id] > 0.8 * length
            ids = [id if lasts(id) else id + copy * stride for id in it["hash_ids"]]
            print(json.dumps({**it, "timestamp": millis, "hash_ids": ids}), file=out)
