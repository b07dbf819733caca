"""The HTML report: one file that needs no network."""

import base64
import contextlib
import io
from html import escape

from matplotlib.figure import Figure

from .headline import headline
from .launches import launches
from .panels import TIMES
from .report import Columns, Report, Row, printable, varying

STYLE = """
body { font: 15px/1.45 system-ui, sans-serif; color: #1a1a1a; max-width: 72rem; margin: 2rem auto;
       padding: 0 1rem; overflow-wrap: anywhere; }
img { max-width: 100%; display: block; margin: 1.5rem 0; }
.scroll { overflow: auto; max-height: 36rem; }
table { border-collapse: collapse; font-size: 13px; font-variant-numeric: tabular-nums; }
th, td { padding: .2rem .6rem; text-align: left; border-bottom: 1px solid #ddd;
         white-space: nowrap; }
th { position: sticky; top: 0; background: #f3f3f3; }
td.number { text-align: right; }
.verdict { padding: .6rem 1rem; border-left: 6px solid #009E73; background: #eefaf5; }
.verdict.fail { border-color: #D55E00; background: #fdf0e8; }
.verdict h2 { margin: 0; }
.verdict pre { overflow: auto; font-size: 13px; margin: 0; }
.headline { padding: .2rem 1rem; border-left: 6px solid #0072B2; background: #eef5fa; }
.headline p { margin: .5rem 0; }
.headline p:first-child { font-size: 19px; font-weight: 600; }
th small { display: block; font-weight: normal; color: #555; }
.shared { color: #555; font-size: 13px; }
.messages { background: #fff4e0; padding: .5rem 1.5rem; border-left: 4px solid #E69F00; }
"""

FOR_PLOTS_ONLY = ("workers", "speedup_low", "speedup_high", "ideal")
IN_METRIC = (
    "median", "low", "high", "base_median", "new_median", "value", "expected", "before", "after",
    "actual", "predict", "formula_value",
)  # fmt: skip
UNITS = {
    "N": "bodies",
    "weak_base_N": "bodies",
    "bytes": "B, one rank's block",
    "total_bytes": "B, all blocks",
    "fusion_bytes": "B",
    "efficiency": "share of the ideal",
    "interactions_per_joule": "1/J",
    "latency_us": "µs",
    "bandwidth_gbs": "GB/s",
    "launches_needed": "a side",
    **dict.fromkeys(("speedup", "factor", "overall", "small", "large"), TIMES),
}


def metric_unit(row: Row, columns: Columns) -> str:
    unit = columns.units.get(row.get("metric", ""), "")
    return "µs a message" if unit == "µs" and row.get("operation") in columns.windowed else unit


def heading_html(column: str, row: Row, columns: Columns) -> str:
    unit = "%" if column.endswith("_percent") else UNITS.get(column, "")
    if column in ("low", "high") and "base_median" in row:
        unit = TIMES
    elif column in IN_METRIC:
        unit = "in the row's unit" if "unit" in row else metric_unit(row, columns)
    return f"<th>{escape(column)}{unit and f'<small>{escape(unit)}</small>'}</th>"


def cell_html(column: str, cell: str, report: Report) -> str:
    """Only the report's own figures are rounded, and of those no count."""
    if column not in report.figures | report.columns.numeric:
        return f"<td>{escape(cell)}</td>"
    if column in report.figures and not (cell.isdigit() and len(cell) < 8):
        with contextlib.suppress(ValueError):  # empty, or a user's column of the same name
            cell = format(float(cell), ".4g")
    return f'<td class="number">{escape(cell)}</td>'


def section_html(title: str, rows: list[Row], report: Report) -> str:
    """The kinds of result have few columns in common, so each gets a table."""
    probes = [row for row in rows if row.get("check")]
    collective = [row for row in rows if row.get("operation") or row.get("in_place")]
    nbody = [row for row in rows if not any(map(row.get, ("check", "operation", "in_place")))]
    tables = "".join(table_html(part, report) for part in (nbody, collective, probes) if part)
    return tables and f"<h2>{escape(title)}</h2>\n{tables}"


def table_html(rows: list[Row], report: Report) -> str:
    units = [metric_unit(row, report.columns) for row in rows]
    if len(set(units)) > 1 and any(name in rows[0] for name in IN_METRIC):
        rows = [row | {"unit": unit} for row, unit in zip(rows, units, strict=True)]
    used = [
        name for name in rows[0] if name not in FOR_PLOTS_ONLY and any(row[name] for row in rows)
    ]
    changing = varying(rows, used)
    shared = [
        name
        for name in used
        if name not in changing and name in (*report.columns.phrases, "metric", "base", "new")
    ]
    shown = [name for name in used if name not in shared]
    caption = ", ".join(f"{name} = {rows[0][name]}" for name in shared)
    head = "".join(heading_html(name, rows[0], report.columns) for name in shown)
    body = "\n".join(
        f"<tr>{''.join(cell_html(name, row[name], report) for name in shown)}</tr>" for row in rows
    )
    return (
        f'<p class="shared">{escape(caption)}</p>\n'
        f'<div class="scroll"><table><tr>{head}</tr>\n{body}</table></div>\n'
    )


def verdict_html(rows: list[Row]) -> str:
    if not rows:
        return ""
    headline, *lines = (escape(row["line"]) for row in rows)
    kind = "verdict" if headline.startswith("PASS") else "verdict fail"
    text = "\n".join(lines)
    return f'<div class="{kind}"><h2>{headline}</h2><pre>\n{text}</pre></div>\n'


def headline_html(report: Report) -> str:
    """A verdict on hosts is a headline itself."""
    if report.tables["verdict"] and not report.tables["conclusion"]:
        return ""
    lines = "".join(f"<p>{escape(line)}</p>" for line in headline(report))
    return lines and f'<div class="headline">{lines}</div>\n'


def image_html(figure: Figure) -> str:
    svg = io.BytesIO()
    figure.savefig(svg, format="svg", metadata={"Date": None})
    title = escape(figure.texts[0].get_text())
    encoded = base64.b64encode(svg.getvalue()).decode()
    return f'<img alt="{title}" src="data:image/svg+xml;base64,{encoded}">\n'


def page_html(
    files: list[str], figures: list[Figure], tables: dict[str, list[Row]], report: Report
) -> str:
    notes = "".join(
        f"<li>{escape(printable(message.removeprefix('nbodymark: ')))}</li>" for message in report.messages
    )
    hardware = section_html("Hardware and launches", launches(files), report)
    return (
        '<!doctype html>\n<html lang="en"><meta charset="utf-8">\n'
        '<meta name="viewport" content="width=device-width, initial-scale=1">\n'
        f"<title>nbodymark report</title><style>{STYLE}</style>\n<h1>nbodymark report</h1>\n"
        + verdict_html(report.tables["verdict"])
        + headline_html(report)
        + section_html("What differed", report.tables["compare differences"], report)
        + f"<p>From {escape(', '.join(files))}.</p>\n"
        + (f'<ul class="messages">{notes}</ul>\n' if notes else "")
        + "".join(map(image_html, figures))
        + "".join(section_html(title, rows, report) for title, rows in tables.items())
        + (hardware or "<h2>Hardware</h2><p>These files have no run records beside them.</p>")
        + "</html>\n"
    )
