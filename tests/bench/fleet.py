"""The whole command on the conversation trace with all its baselines: its time against NVIDIA
Dynamo's replay, which is Rust behind a Python call, and its memory. `./dev bench fleet` runs it."""

import os
import pathlib
import statistics
import sys
import tempfile

from measuring import MIB, measure, row, write_continued

ROUNDS = 3
SAME_CACHES = str(pathlib.Path(__file__).with_name("same-caches.yaml"))
# A request's row, its place in time, its ideal, and its fate in each run; then each of its ids.
BYTES_PER_REQUEST, BYTES_PER_ID = 300, 4
DYNAMO = """
import sys, dynamo._core
dynamo._core.run_mocker_trace_replay(
    [sys.argv[1]], extra_engine_args={"engine": {"block_size": 16, "num_gpu_blocks": 31250}},
    num_workers=8, router_mode="kv_router", trace_block_size=512)
"""


def main(cpol: str, trace: str) -> None:
    ours, theirs = [], []
    for _ in range(ROUNDS):
        ours.append(measure(cpol, "replay", "--trace", trace, SAME_CACHES))
        theirs.append(measure(sys.executable, "-c", DYNAMO, trace))

    def median(figure: str) -> list[float]:
        return [statistics.median(getattr(it, figure) for it in side) for side in (ours, theirs)]

    memory = max(cost.mib for cost in ours)
    with tempfile.NamedTemporaryFile("w", encoding="utf-8") as longer:
        rows = write_continued(trace, 10, longer)
        at_ten_times = measure(cpol, "replay", "--trace", longer.name, SAME_CACHES).mib
    ids = sum(len(it["hash_ids"]) for it in rows)
    for_rows = 10 * (len(rows) * BYTES_PER_REQUEST + ids * BYTES_PER_ID) / MIB
    row("the command's time, against Dynamo's", *median("seconds"), "s", guard=0.45, goal=1 / 3)
    row("its CPU time", *median("cpu_seconds"), "s", guard=0.55, goal=1 / 3)
    row("its memory, against 256 MiB", memory, 256, "MiB", guard=0.5, goal=1)
    what = "on ten times the trace, against that and its rows"
    row(what, at_ten_times, 256 + for_rows, "MiB", guard=0.6, goal=1)
    two_cores = {**os.environ, "RAYON_NUM_THREADS": "2"}
    for study, goal in (["tune"], 25), (["size", "--max-ttft", "5s"], 12):
        seconds = measure(cpol, *study, "--trace", trace, env=two_cores).seconds
        what = f"`{study[0]}` with every default, against Dynamo's one replay"
        row(what, seconds, median("seconds")[1], "s", guard=1.8 * goal, goal=goal)


main(*sys.argv[1:])
