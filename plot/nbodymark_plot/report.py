"""Tables from nbodymark-report."""

import csv
import io
import os
import subprocess
import sys
from collections import defaultdict

Row = dict[str, str]


class ReportError(Exception):
    """nbodymark-report refused; its message is the argument."""

    def __init__(self, message: str, exit_code: int) -> None:
        super().__init__(message)
        self.exit_code = exit_code


def run_report(arguments: list[str]) -> subprocess.CompletedProcess[str]:
    program = os.environ.get("NBODYMARK_REPORT", "nbodymark-report")
    done = subprocess.run(
        [program, *arguments],
        capture_output=True,
        encoding="utf-8",
        errors="replace",
        check=False,
        close_fds=False,  # a file may be a shell's <(...)
    )
    if done.returncode != 0:
        raise ReportError(done.stderr, done.returncode)
    return done


def rows_of(text: str) -> list[Row]:
    # The apostrophe keeps a spreadsheet from taking text for a formula.
    rows = csv.DictReader(io.StringIO(text))
    return [{column: cell.removeprefix("'") for column, cell in row.items()} for row in rows]


class Columns:
    """What the product's table of columns says of each."""

    def __init__(self, rows: list[Row]) -> None:
        keys = [row for row in rows if row["is_key"] and row["heading"]]
        keys.sort(key=lambda row: int(row["key_order"]))
        # How each column that tells curves apart reads in a legend, from the most telling.
        self.phrases = {"new": "{}", "file": "{}", "weak_base_N": "from N = {}"}
        self.phrases |= {row["name"]: row["heading"] for row in keys}
        self._axis_names = {"N": "bodies, N", "size": "message size", "workers": "cores or GPUs"}
        for row in rows:
            if row["heading"] and not row["is_key"]:
                unit = row["unit"] and f" ({row['unit']})"
                self._axis_names[row["name"]] = row["heading"] + unit

    def axis_name(self, column: str) -> str:
        return self._axis_names.get(column, column)


class Report:
    """Every table for one selection of rows, from one reading of the files."""

    def __init__(self, command: str, arguments: list[str]) -> None:
        done = run_report([command, "--for-plot", *arguments])
        self.messages = list(dict.fromkeys(done.stderr.splitlines()))
        for message in self.messages:
            print(message, file=sys.stderr)
        parts = done.stdout.split("\0")
        self.tables = defaultdict(list, zip(parts[::2], map(rows_of, parts[1::2]), strict=False))
        self.columns = Columns(self.tables["columns"])


def varying(rows: list[Row], columns: list[str]) -> list[str]:
    return [column for column in columns if len({row.get(column, "") for row in rows}) > 1]


def grouped(rows: list[Row], columns: list[str]) -> list[list[Row]]:
    groups: dict[tuple[str, ...], list[Row]] = {}
    for row in rows:
        groups.setdefault(tuple(row.get(column, "") for column in columns), []).append(row)
    return list(groups.values())
