"""Tables from nbodymark-report."""

import csv
import io
import os
import subprocess
import sys
from dataclasses import dataclass, field

Row = dict[str, str]


class ReportError(Exception):
    """nbodymark-report refused; its message is the argument."""

    def __init__(self, message: str, exit_code: int) -> None:
        super().__init__(message)
        self.exit_code = exit_code


def run_report(arguments: list[str]) -> subprocess.CompletedProcess[str]:
    program = os.environ.get("NBODYMARK_REPORT", "nbodymark-report")
    done = subprocess.run(
        [program, *arguments], capture_output=True, encoding="utf-8", errors="replace", check=False
    )
    if done.returncode != 0:
        raise ReportError(done.stderr, done.returncode)
    return done


@dataclass
class Report:
    """The report on one selection of rows."""

    selection: list[str]
    messages: list[str] = field(default_factory=list)

    def table(self, command: str, name: str, *flags: str, quiet: bool = False) -> list[Row]:
        done = run_report([command, "--csv", "--table", name, *flags, *self.selection])
        for message in [] if quiet else done.stderr.splitlines():
            if message not in self.messages:
                self.messages.append(message)
                print(message, file=sys.stderr)
        # The apostrophe keeps a spreadsheet from taking text for a formula.
        return [
            {column: cell.removeprefix("'") for column, cell in row.items()}
            for row in csv.DictReader(io.StringIO(done.stdout))
        ]


def varying(rows: list[Row], columns: list[str]) -> list[str]:
    return [column for column in columns if len({row.get(column, "") for row in rows}) > 1]


def grouped(rows: list[Row], columns: list[str]) -> list[list[Row]]:
    groups: dict[tuple[str, ...], list[Row]] = {}
    for row in rows:
        groups.setdefault(tuple(row.get(column, "") for column in columns), []).append(row)
    return list(groups.values())
