"""Tables from nbodymark-report."""

import csv
import io
import os
import re
import subprocess
import sys
import tempfile
from collections import defaultdict
from collections.abc import Sequence

Row = dict[str, str]
PROGRESS = "nbodymark: ["


class ReportError(Exception):
    """The argument is what is still to be said of the cause."""

    def __init__(self, message: str, exit_code: int) -> None:
        super().__init__(message)
        self.exit_code = exit_code


def refusal(message: str) -> ReportError:
    return ReportError(f"nbodymark: error: {message}\n", 2)


def run_report(arguments: list[str]) -> tuple[str, list[str]]:
    """Its output and its messages, which are also shown as they come."""
    program = os.environ.get("NBODYMARK_REPORT", "nbodymark-report")
    messages = []
    with tempfile.TemporaryFile() as output:
        with subprocess.Popen(
            [program, *arguments],
            stdout=output,
            stderr=subprocess.PIPE,
            encoding="utf-8",
            errors="replace",
            close_fds=False,  # a file may be a shell's <(...)
        ) as process:
            for line in process.stderr or ():
                if line not in messages:
                    print(line, end="", file=sys.stderr, flush=True)
                    messages.append(line)
        if process.returncode != 0:
            raise ReportError("", process.returncode)
        output.seek(0)
        text = output.read().decode(errors="replace")
    return text, [line.strip() for line in messages if not line.startswith(PROGRESS)]


def printable(text: str) -> str:
    """XML has no place for control characters, and a font no glyph. The labels and commands that
    earlier releases stored may hold a URL with its login."""
    if "://" in text:
        text = re.sub(r"://\S+@", "://(hidden)@", text)
    return re.sub("[\x00-\x1f\x7f-\x9f\ufffe\uffff]", " ", text)


def rows_of(text: str) -> list[Row]:
    # The apostrophe keeps a spreadsheet from taking text for a formula.
    rows = csv.DictReader(io.StringIO(text, newline=""))
    return [
        {printable(column): printable(cell.removeprefix("'")) for column, cell in row.items()}
        for row in rows
    ]


class Columns:
    """What the product's tables of columns and operations say of each."""

    def __init__(self, rows: list[Row], operations: Sequence[Row] = (), by: str = "") -> None:
        self.by = by  # the column whose values are the sides of a comparison
        keys = [row for row in rows if row["is_key"] and row["heading"]]
        keys.sort(key=lambda row: int(row["key_order"]))
        # How each column that tells curves apart reads in a legend, from the most telling.
        self.phrases = {"file": "{}", "weak_base_N": "weak from N = {}"}
        self.phrases |= {row["name"]: row["heading"] for row in keys}
        if by and by not in (*self.phrases, "bytes", "total_bytes"):
            self.phrases = {by: by.replace("{", "{{").replace("}", "}}") + " {}"} | self.phrases
        self.numeric = {row["name"] for row in rows if row["type"] != "text"}
        self.rates = {row["name"] for row in rows if row["higher_is_better"]}
        self.windowed = {row["name"] for row in operations if row["is_windowed"]}
        self.blockwise = {row["name"] for row in operations if row["has_block_per_rank"]}
        self.units: dict[str, str] = {}
        self._axis_names = {"N": "bodies, N", "size": "message size", "workers": "cores or GPUs"}
        for row in rows:
            if row["heading"] and not row["is_key"]:
                unit = row["unit"] and f" ({row['unit']})"
                self._axis_names[row["name"]] = row["heading"] + unit
                self.units[row["name"]] = row["unit"] or row["heading"]

    def axis_name(self, column: str, row: Row | None = None) -> str:
        """With a row, what the column means for its operation."""
        name = self._axis_names.get(column, column)
        operation = (row or {}).get("operation")
        if row and column == "size" and operation in self.blockwise:
            if row["total_bytes"]:
                return "total size: one rank's block \N{MULTIPLICATION SIGN} ranks"
            return "size of one rank's block"
        return name.replace("per call", "per message") if operation in self.windowed else name


class Report:
    """Every table for one selection of rows, from one reading of the files. Without a command,
    all are empty."""

    def __init__(self, command: str = "", arguments: Sequence[str] = ()) -> None:
        call = [command, "--for-plot", *arguments]
        output, self.messages = run_report(call) if command else ("", [])
        parts = output.split("\0")
        self.tables = defaultdict(list, zip(parts[::2], map(rows_of, parts[1::2]), strict=False))
        by = "".join(row["line"] for row in self.tables["by"])
        self.columns = Columns(self.tables["columns"], self.tables["operations"], by)
        self.columns.units |= {row["name"]: row["unit"] for row in self.tables["labels"]}
        self.figures = {row["name"] for row in self.tables["figures"]}


def varying(rows: list[Row], columns: list[str]) -> list[str]:
    return [column for column in columns if len({row.get(column, "") for row in rows}) > 1]


def grouped(rows: list[Row], columns: list[str]) -> list[list[Row]]:
    groups: dict[tuple[str, ...], list[Row]] = {}
    for row in rows:
        groups.setdefault(tuple(row.get(column, "") for column in columns), []).append(row)
    return list(groups.values())
