#!/usr/bin/env python3
"""Times nbodymark-report on large made-up files.

Usage: scripts/report_speed.py FOLDER PROGRAM... [--only TASK]

It writes about 1 GB of files into FOLDER unless they are there, runs the programs in turn, and
prints each one's median time and its peak memory. Name a program twice to see the noise.
"""

import argparse
import json
import os
import random
import statistics
import subprocess
import time
from collections.abc import Iterator
from pathlib import Path

STORED = Path(__file__).parent.parent / "tests/released/4b0cf4c"
OPERATIONS = ("allreduce", "bcast", "allgather", "alltoall", "reduce")
TASKS = {
    "collectives": "summary collectives.csv",
    "nbody": "summary results.csv",
    "log": "summary osu.log --ranks 2",
    "model": "model results.csv",
    "small-model": "model small.csv",
    "compare-pairs": "compare pairs.csv pairs-again.csv",
    "require-pairs": "summary pairs.csv --require t_avg_us<1e6",
}


def noisy(value: float) -> float:
    return value * random.lognormvariate(0, 0.03)


def write_run_files(path: Path, like: str, rows: Iterator[dict[str, object]]) -> None:
    """The rows take their other cells, and their run records, from a stored file."""
    header, first = (STORED / f"{like}.csv").read_text().splitlines()[:2]
    blank = dict(zip(header.split(","), first.split(","), strict=True))
    counts: dict[object, int] = {}
    with path.open("w") as file:
        print(header, file=file)
        for row in rows:
            print(*(blank | row).values(), sep=",", file=file)
            counts[row["run_id"]] = counts.get(row["run_id"], 0) + 1
    record = json.loads((STORED / f"{like}.runs.jsonl").read_text().splitlines()[0])
    record["hosts"] = [] if like == "pairs" else record["hosts"]
    with path.with_suffix(".runs.jsonl").open("w") as file:
        for run, count in counts.items():
            print(json.dumps(record | {"run_id": run, "planned_rows": count}), file=file)


def timed(size: int, time_us: float) -> dict[str, object]:
    times = {name: noisy(time_us) for name in ("t_min_us", "t_max_us", "t_avg_us", "p50_us")}
    return {"bytes": size, "total_bytes": size, "algbw_gbs": size / time_us / 1e3, **times}


def collectives(runs: int) -> Iterator[dict[str, object]]:
    for run in range(runs):
        for operation in OPERATIONS:
            for ranks in (2, 4, 8, 16, 32):
                for size in (8 << power for power in range(20)):
                    case = {"operation": operation, "ranks": ranks, "run_id": f"run{run:04}"}
                    yield case | timed(size, ranks.bit_length() * (1 + size / 1e4))


def nbody_trials() -> Iterator[dict[str, object]]:
    for run in range(1000):
        for bodies in (256 << power for power in range(10)):
            for threads in (1, 2, 4, 8, 16):
                for trial in range(1, 21):
                    step = noisy(4e-9 * bodies**2 / threads)
                    yield {
                        **{"N": bodies, "cpu_threads": threads, "trial": trial},
                        **{"seconds": 20 * step, "seconds_per_step": step},
                        **{"interactions_per_second": 4 * bodies**2 / step, "run_id": f"run{run}"},
                    }


def pairs(run: str) -> Iterator[dict[str, object]]:
    for size in (8, 1 << 20):
        for first in range(1024):
            for second in range(first):
                ends = {"host_a": f"n{second:04}", "host_b": f"n{first:04}", "run_id": run}
                yield ends | timed(size, 2 + size / 1e4)


def write_files(folder: Path) -> None:
    random.seed(1)
    folder.mkdir(parents=True)
    write_run_files(folder / "collectives.csv", "collectives", collectives(2000))
    write_run_files(folder / "small.csv", "collectives", collectives(2))
    write_run_files(folder / "results.csv", "results", nbody_trials())
    write_run_files(folder / "pairs.csv", "pairs", pairs("first"))
    write_run_files(folder / "pairs-again.csv", "pairs", pairs("second"))
    with (folder / "osu.log").open("w") as log:
        for _ in range(50_000):
            print("\n# OSU MPI Allreduce Latency Test v7.4\n# Size       Avg Latency(us)", file=log)
            for size in (4 << power for power in range(20)):
                print(f"{size:<10}{noisy(2 + size / 1e4):18.2f}", file=log)


def measure(program: Path, arguments: str, folder: Path) -> tuple[float, float]:
    """Returns the seconds and the peak memory in MB."""
    start = time.perf_counter()
    command = [str(program.resolve()), *arguments.split()]
    with subprocess.Popen(command, cwd=folder, stdout=subprocess.DEVNULL) as process:
        _, status, usage = os.wait4(process.pid, 0)
    if status != 0:
        raise SystemExit(f"{program} {arguments} failed")
    return time.perf_counter() - start, usage.ru_maxrss / 1024


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("programs", type=Path, nargs="+")
    parser.add_argument("--only", choices=TASKS, action="append")
    parser.add_argument("--rounds", type=int, default=5)
    options = parser.parse_args()
    if not options.folder.exists():
        write_files(options.folder)
    for task in options.only or TASKS:
        rounds = [
            [measure(program, TASKS[task], options.folder) for program in options.programs]
            for _ in range(options.rounds)
        ]
        cells = (
            f"{statistics.median(s for s, _ in own):8.2f} s {max(mb for _, mb in own):5.0f} MB"
            for own in zip(*rounds, strict=True)
        )
        print(f"{task:14}", *cells, flush=True)


if __name__ == "__main__":
    main()
