"""Tables from nbodymark-report."""

import json
import os
import re
import subprocess
from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path
from typing import Any

Row = dict[str, str]


class ReportError(Exception):
    """The argument is what is still to be said of the cause."""

    def __init__(self, message: str, exit_code: int) -> None:
        super().__init__(message)
        self.exit_code = exit_code


def refusal(message: str) -> ReportError:
    return ReportError(f"nbodymark: error: {message}\n", 2)


def run_report(arguments: list[str]) -> str:
    """Its output. Its messages go straight to the terminal."""
    program = os.environ.get("NBODYMARK_REPORT", "nbodymark-report")
    # A file may be a shell's <(...), so descriptors stay open.
    done = subprocess.run(
        [program, *arguments], stdout=subprocess.PIPE, close_fds=False, check=False
    )
    if done.returncode != 0:
        raise ReportError("", done.returncode)
    return done.stdout.decode()


def printable(text: str | None) -> str:
    """XML has no place for control characters, and a font no glyph."""
    return re.sub("[\x00-\x1f\x7f-\x9f\ufffe\uffff]", " ", text) if text else ""


class Columns:
    """What the product's tables of columns and operations say of each."""

    def __init__(self, rows: list[Row], operations: Sequence[Row] = (), by: str = "") -> None:
        self.by = by  # the column whose values are the sides of a comparison
        self.series: list[str] = []  # the columns that --series names
        self.file_names: dict[str, str] = {}  # shorter than their paths, where that is clear
        keys = [row for row in rows if row["is_key"] and row["heading"]]
        keys.sort(key=lambda row: int(row["key_order"]))
        # How each column that tells curves apart reads in a legend, from the most telling.
        self.phrases = {"file": "{}", "scaling": "{}", "weak_base_N": "from N = {}", "setup": "{}"}
        self.phrases |= {row["name"]: row["heading"] for row in keys}
        if by and by not in (*self.phrases, "bytes", "total_bytes"):
            self.phrases = {by: by.replace("{", "{{").replace("}", "}}") + " {}"} | self.phrases
        self.rates = {row["name"] for row in rows if row["higher_is_better"]}
        self.windowed = {row["name"] for row in operations if row["is_windowed"]}
        self.blockwise = {row["name"] for row in operations if row["has_block_per_rank"]}
        self.units: dict[str, str] = {}
        self._axis_names = {"N": "bodies, N", "size": "message size"}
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
    """The JSON of nbodymark-report, with every cell as text. Without a command, it is empty."""

    def __init__(self, command: str = "", arguments: Sequence[str] = ()) -> None:
        text = run_report([command, "--for-plot", *arguments]) if command else "{}"
        document: dict[str, Any] = json.loads(text, parse_int=str, parse_float=str)
        self.has_failed = document.get("verdict") == "fail"
        self.headline = [printable(line) for line in document.get("headline", [])]
        self.warnings = [printable(line) for line in document.get("warnings", [])]
        self.tables: dict[str, list[Row]] = defaultdict(list)
        # By table and column: its type, its unit and whether it is a key.
        self.headings: dict[str, dict[str, dict[str, Any]]] = {}
        for name, table in document.get("tables", {}).items():
            self.headings[name] = {printable(own["name"]): own for own in table["columns"]}
            self.tables[name] = [
                dict(zip(self.headings[name], map(printable, row.values()), strict=False))
                for row in table["rows"]
            ]
        by = "".join(row["name"] for row in self.tables["by"])
        self.columns = Columns(self.tables["columns"], self.tables["operations"], by)
        paths = {row.get("file", "") for row in self.tables["cases"]}
        if len({Path(path).name for path in paths}) == len(paths):
            self.columns.file_names = {path: Path(path).name for path in paths}


def varying(rows: list[Row], columns: list[str]) -> list[str]:
    return [column for column in columns if len({row.get(column, "") for row in rows}) > 1]


def grouped(rows: list[Row], columns: list[str]) -> list[list[Row]]:
    groups: dict[tuple[str, ...], list[Row]] = {}
    for row in rows:
        groups.setdefault(tuple(row.get(column, "") for column in columns), []).append(row)
    return list(groups.values())
