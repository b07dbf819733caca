"""The page's table of hardware and launches, from the run records."""

import json
import re
import sys
from collections import Counter
from pathlib import Path

from .report import Row, grouped, printable


def counted(names: list[str]) -> str:
    return ", ".join(f"{count} x {name}" for name, count in Counter(names).items())


def launch_row(line: str) -> Row:
    record = json.loads(line)
    hosts = record["hosts"]
    names = [host["name"] for host in hosts]
    return {
        "time": record["time"],
        "host names": ", ".join(names[:4]) + (f" and {len(names) - 4} more" if names[4:] else ""),
        "CPUs, by host": counted([host["cpu"] for host in hosts]),
        "GPUs": counted([gpu.split(" [")[0] for host in hosts for gpu in host["gpus"]]),
        "processes": str(record["ranks"]),
        "MPI": " ".join(re.split("[,\n]", record["mpi"])[0].split()),
        **{
            key: str(record.get(key) or "")
            for key in ("cuda", "nccl", "compiler", "commit", "job_id")
        },
        "command": " ".join([Path(record["command"][0]).name, *record["command"][1:]]),
    }


def record_paths(file: str) -> list[Path]:
    if Path(file).is_dir():
        return sorted(Path(file).glob("*.runs.jsonl"))
    return [Path(re.sub(r"\.csv$", "", file, flags=re.IGNORECASE) + ".runs.jsonl")]


def launches(files: list[str]) -> list[Row]:
    """From the run records beside the files that have them."""
    rows = []
    for path in (path for file in files for path in record_paths(file)):
        text = path.read_text(encoding="utf-8-sig", errors="replace") if path.is_file() else ""
        for number, line in enumerate(text.split("\n"), start=1):
            # A crash leaves zero bytes.
            for record in filter(str.strip, re.split("\0+", line)):
                try:
                    rows.append({key: printable(cell) for key, cell in launch_row(record).items()})
                except (ValueError, LookupError, TypeError, AttributeError):
                    print(
                        f"nbodymark: warning: {path}:{number}: skipped a damaged run record",
                        file=sys.stderr,
                    )
    # The health job's three files each have its record.
    return [same[0] for same in grouped(rows, list(rows[0]))] if rows else []
