"""Settled figures against plain replays, `cpol tune` against grids, and its use of the cores.
`./dev bench tune` runs it."""

import itertools
import json
import os
import sys
import tempfile
from pathlib import Path
from statistics import median

from measuring import measure, row, write_continued

GRID = {
    "affinityRouting": ["Enabled", "Disabled"],
    "eviction": ["LRU", "LFU"],
    "minimumMatchedTokens": [64, 1024, 4096],
    "routingFloorScore": ["0.1", "500", "2000"],
    "minimumPrefixTokens": [0, 2048, 8192],
}
TTLS = ["5m", "30m", "2h", "8h"]
SOON = ["--horizon", "3h"]
COARSE = {"server": {"blockSize": 512}}
SPEED_UP = 1.7
GUARDED = {"affinityRouting": "Disabled", "minimumMatchedTokens": 4096}
HELD = {
    "conversation": [
        ("720h", "LFU", {}),
        ("30m", "LRU", {"fleet": {"reportReuse": True}}),
        ("720h", "LRU", {"fleet": {"mode": "EventsOnly"}}),
        ("720h", "LFU", COARSE),
    ],
    "synthetic": [
        ("2h", "LRU", COARSE),
        ("720h", "LFU", {"server": {"blockSize": 512, "maxEntries": 3000}, "fleet": {"mode": "EventsOnly"}}),
    ],
}


def run(arguments, fleet, spec=None, threads=2):
    """The command's result, the seconds that it took, and its peak memory in MiB."""
    policy = {
        "apiVersion": "inferencecache.io/v1alpha1",
        "kind": "CachePolicy",
        "metadata": {"name": "default", "namespace": "serving"},
        "spec": spec or {},
    }
    replay = {"apiVersion": "cpol/v3", "kind": "Replay", **fleet}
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
    grid = [millis(point["settled"]) for swept in sweeps for point in swept["points"]]
    tuned = run(["tune", *traffic], fleet)[0]
    found = millis(tuned["recommended"])
    row(f"{name}, against the grid", found, min(grid), "ms", guard=1.1, goal=1.03)


def on_two_cores(name: str, arguments: list) -> dict:
    """The median of three rounds, in which one thread and two take turns. Returns the result."""
    runs = [run(arguments, COARSE, threads=threads) for threads in (1, 2) * 3]
    shared = runs[0][0]
    if any(result != shared for result, _, _ in runs):
        sys.exit(f"{name} depends on the number of threads")
    slow, quick = (median(seconds for _, seconds, _ in runs[first::2]) for first in (0, 1))
    row(f"{name} on two cores, against one", quick, slow, "s", guard=0.8, goal=1 / SPEED_UP)
    return shared


def sums(result: dict) -> list[int]:
    it = result["summary"]
    return [it["reusedTokens"], it["inputTokens"], it["ttftMicros"]["mean"] * it["requests"], it["requests"]]


def against_plain_replays(traces: str) -> None:
    """Each row is the worst of its fleets. The plain replays have the fleet's own blocks."""
    for hours in (6, 24):
        points, percents = [], []
        for name, fleets in HELD.items():
            trace = Path(traces, f"mooncake_{name}_trace.jsonl")
            for length in (hours - 1, hours):
                with (FOLDER / f"{length}.jsonl").open("w", encoding="utf-8") as out:
                    write_continued(trace, length, out)
            for ttl, eviction, fleet in fleets:
                spec = {**GUARDED, "evictionTTL": ttl, "eviction": eviction}
                replay = lambda *flags: run(["replay", "--trace", *flags], fleet, spec)[0]
                ours = replay(trace, "--horizon", f"{hours}h")["settled"]
                before, after = (sums(replay(FOLDER / f"{it}.jsonl")) for it in (hours - 1, hours))
                reused, tokens, micros, requests = (b - a for a, b in zip(before, after))
                points.append(100 * abs(ours["reuse"] - reused / tokens))
                percents.append(100 * abs(ours["ttftMicros"]["mean"] * requests / micros - 1))
        row(f"settled reuse at {hours}h, off by", max(points), 2, "points", guard=1, goal=1)
        row(f"the settled mean at {hours}h, off by", max(percents), 6, "%", guard=1.5, goal=1)


def main(traces: str) -> None:
    whole = Path(traces, "mooncake_conversation_trace.jsonl")
    start = FOLDER / "start.jsonl"
    start.write_bytes(b"".join(whole.read_bytes().splitlines(keepends=True)[:2000]))
    its_start = ["--trace", start, *SOON]
    many_ttls = sweep([f"{minutes}m" for minutes in range(20, 44)])

    against_plain_replays(traces)
    on_two_cores("tune", ["tune", "--trace", start, "--horizon", "0"])
    on_two_cores("sweep", many_ttls + its_start)
    memory = run(many_ttls + its_start, {}, threads=64)[2]
    row("a sweep's memory on 64 threads, against 1 GiB", memory, 1024, "MiB", guard=1.1, goal=1)
    against_the_grid("at its cap", its_start, {"server": {"blockSize": 512, "maxEntries": 8000}})
    against_the_grid("reporting reuse", its_start, {**COARSE, "fleet": {"reportReuse": True}})


with tempfile.TemporaryDirectory() as folder:
    CPOL, FOLDER = sys.argv[1], Path(folder)
    main(sys.argv[2])
