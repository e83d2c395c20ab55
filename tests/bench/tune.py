"""`cpol tune` against the best that is known and against grids, and its use of the cores.
`./dev bench tune` runs it."""

import itertools
import json
import os
import sys
import tempfile
from pathlib import Path
from statistics import median

from measuring import measure, row

GRID = {
    "affinityRouting": ["Enabled", "Disabled"],
    "eviction": ["LRU", "LFU"],
    "minimumMatchedTokens": [64, 1024, 4096],
    "routingFloorScore": ["0.1", "500", "2000"],
    "minimumPrefixTokens": [0, 2048, 8192],
}
TTLS = ["5m", "10m", "30m", "2h"]
COARSE = {"server": {"blockSize": 512}}
SPEED_UP = 1.7


def run(arguments, fleet, spec=None, threads=2):
    """The command's result, the seconds that it took, and its peak memory in MiB."""
    policy = {
        "apiVersion": "inferencecache.io/v1alpha1",
        "kind": "CachePolicy",
        "metadata": {"name": "default", "namespace": "serving"},
        "spec": spec or {},
    }
    replay = {"apiVersion": "cpol/v2", "kind": "Replay", **fleet}
    text = FOLDER / "input.yaml"
    text.write_text(f"{json.dumps(policy)}\n---\n{json.dumps(replay)}\n", encoding="utf-8")
    environment = {**os.environ, "RAYON_NUM_THREADS": str(threads)}
    with tempfile.TemporaryFile() as out:
        cost = measure(CPOL, *arguments, "--json", text, stdout=out, env=environment)
        out.seek(0)
        return json.load(out), cost.seconds, cost.mib


def millis(result):
    return result["ttftMicros"]["mean"] / 1000


def sweep(values):
    return ["sweep", "--field", "evictionTTL", "--values", ",".join(values)]


def against_the_grid(name: str, traffic: list, fleet: dict) -> None:
    specs = [dict(zip(GRID, values)) for values in itertools.product(*GRID.values())]
    sweeps = [run(sweep(TTLS) + traffic, fleet, spec)[0] for spec in specs]
    grid = [millis(point) for swept in sweeps for point in swept["points"]]
    tuned = run(["tune", *traffic], fleet)[0]
    found = millis(tuned["recommended"])
    row(f"{name}, against the grid", found, min(grid), "ms", guard=1.03, goal=1.03)
    what = f"{name}, its replays against the grid's"
    row(what, tuned["replays"], len(grid), "replays", guard=0.4, goal=0.4)


def on_two_cores(name: str, arguments: list) -> dict:
    """The median of three rounds, in which one thread and two take turns. Returns the result."""
    runs = [run(arguments, COARSE, threads=threads) for threads in (1, 2) * 3]
    shared = runs[0][0]
    if any(result != shared for result, _, _ in runs):
        sys.exit(f"{name} depends on the number of threads")
    slow, quick = (median(seconds for _, seconds, _ in runs[first::2]) for first in (0, 1))
    row(f"{name} on two cores, against one", quick, slow, "s", guard=0.8, goal=1 / SPEED_UP)
    return shared


def main(traces: str) -> None:
    whole = Path(traces, "mooncake_conversation_trace.jsonl")
    start = FOLDER / "start.jsonl"
    start.write_bytes(b"".join(whole.read_bytes().splitlines(keepends=True)[:4000]))
    conversation, its_start = ["--trace", whole], ["--trace", start]
    synthetic = ["--trace", Path(traces, "mooncake_synthetic_trace.jsonl")]
    many_ttls = sweep([f"{minutes}m" for minutes in range(20, 44)])

    coarse = millis(on_two_cores("tune", ["tune", *conversation])["recommended"])
    on_two_cores("sweep", many_ttls + conversation)
    row("512-token blocks, against 2.05 s", coarse, 2050, "ms", guard=1, goal=1)
    tuned, seconds, _ = run(["tune", *conversation], {})
    row("every default, against 2.1 s", millis(tuned["recommended"]), 2100, "ms", guard=1, goal=1)
    replay = median(run(["replay", *conversation], {}, threads=1)[1] for _ in range(3))
    row("that tuning on two cores, against one replay", seconds, replay, "s", guard=32, goal=40)
    memory = run(many_ttls + its_start, {}, threads=64)[2]
    row("a sweep's memory on 64 threads, against 1 GiB", memory, 1024, "MiB", guard=1.1, goal=1)
    fleets = [
        ("at its cap", its_start, {"server": {"blockSize": 512, "maxEntries": 8000}}),
        ("EventsOnly", synthetic, {**COARSE, "fleet": {"mode": "EventsOnly"}}),
        ("least loaded", its_start, {**COARSE, "gateway": {"fallback": "leastLoaded"}}),
    ]
    for fleet in fleets:
        against_the_grid(*fleet)


with tempfile.TemporaryDirectory() as folder:
    CPOL, FOLDER = sys.argv[1], Path(folder)
    main(sys.argv[2])
