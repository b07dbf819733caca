"""The sentences that a page begins with."""

from collections import Counter

from .charts import message_rows, nbody_rows
from .figures import describe
from .models import findings, on_one_line
from .panels import byte_size, plain_number
from .report import Columns, Report, Row

MOST_MODELS = 4


def best_of(rows: list[Row], columns: Columns) -> str:
    """Libraries return at once from an empty message, so that is no record."""
    rows = [row for row in rows if row["median"] and row.get("size") != "0"]
    if not rows:
        return ""
    metric = rows[0]["metric"]
    pick, word = (max, "Highest") if metric in columns.rates else (min, "Lowest")
    row = pick(rows, key=lambda row: float(row["median"]))
    name, _, unit = columns.axis_name(metric, row).removesuffix(")").partition(" (")
    value = f"{plain_number(float(format(float(row['median']), '.3g')))} {unit}".strip()
    keys = ["label", "backend", "precision", "kernel", "mpi_ranks", "cpu_threads", "N"]
    case = describe(row, [*keys, "operation", "transport", "ranks"], columns)
    size = f", at {byte_size(float(row['size']))}" if row.get("size") else ""
    if size and row["operation"] in columns.blockwise:
        size += " in all" if row["total_bytes"] else " a rank"
    return f"{word} {name}: {value} ({case}{size})."


def changes_of(rows: list[Row]) -> str:
    if not rows:
        return ""
    (launch, time), count = Counter((row["launch"], row["time"]) for row in rows).most_common(1)[0]
    when = f"launch {launch}" + (f" ({time})" if time else "")
    return f"Cases changed their level {len(rows)} time(s), {count} of them at {when}."


def headline(report: Report) -> list[str]:
    tables, columns = report.tables, report.columns
    if tables["curves"]:
        return [on_one_line(text) for _, text in findings(tables)[:MOST_MODELS]]
    lines = [row["line"] for row in tables["conclusion"]] or [
        best_of(nbody_rows(tables["cases"]), columns),
        best_of(message_rows(tables["cases"]), columns),
        best_of(message_rows(tables["busbw_gbs"]), columns),
    ]
    return [line for line in (*lines, changes_of(tables["changes"])) if line]
