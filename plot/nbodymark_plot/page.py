"""The HTML report: one file that needs no network."""

import base64
import io
from html import escape
from typing import Any

from matplotlib.figure import Figure

from .report import Report, Row, varying

STYLE = """
body { font: 15px/1.45 system-ui, sans-serif; color: #1a1a1a; max-width: 72rem; margin: 2rem auto;
       padding: 0 1rem; overflow-wrap: anywhere; }
img { max-width: 100%; margin: 1rem 1rem 1rem 0; vertical-align: top; }
.scroll { overflow: auto; max-height: 36rem; }
table { border-collapse: collapse; font-size: 13px; font-variant-numeric: tabular-nums; }
th, td { padding: .2rem .4rem; text-align: left; border-bottom: 1px solid #ddd;
         overflow-wrap: break-word; }
td.long { overflow-wrap: anywhere; min-width: 12rem; }
th { position: sticky; top: 0; background: #f3f3f3; }
td.number { text-align: right; white-space: nowrap; }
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

FOR_PLOTS_ONLY = ("speedup_low", "speedup_high", "ideal", "compute_fraction", "weak_base_N")
# The table of the scaling study has these.
IN_STUDY = ("workers", "speedup", "efficiency", "base", "comm_fraction", "wait_fraction")
PIXELS_PER_INCH = 108
LONG_CELL = 40
HEALTH_TITLES = {
    "health findings": "Every finding",
    "health limits": "Limits",
    "health inventory": "How hosts differ from their peers",
    "health switches": "Switches",
}
Headings = dict[str, dict[str, Any]]


def cell_html(cell: str, heading: dict[str, Any]) -> str:
    """Only the report's own values are rounded, and of those no count."""
    if heading["type"] != "number":
        kind = ' class="long"' if len(cell) > LONG_CELL else ""
        return f"<td{kind}>{escape(cell)}</td>"
    if cell and not heading["is_key"] and not (cell.isdigit() and len(cell) < 8):
        cell = format(float(cell), ".4g")
    return f'<td class="number">{escape(cell)}</td>'


def table_html(rows: list[Row], headings: Headings) -> str:
    used = [
        name for name in rows[0] if name not in FOR_PLOTS_ONLY and any(row[name] for row in rows)
    ]
    changing = varying(rows, used)
    shared = [
        name
        for name in used
        if name not in changing and (headings[name]["is_key"] or name in ("metric", "base", "new"))
    ]
    has_row_units = any(heading["unit"] == "the row's unit" for heading in headings.values())
    shown = [
        name
        for name in used
        if name not in shared and (name != "unit" or name in changing or not has_row_units)
    ]
    caption = ", ".join(f"{name} = {rows[0][name]}" for name in shared)
    head = ""
    for name in shown:
        unit = headings[name]["unit"]
        if unit == "the row's unit" and "unit" not in changing:
            unit = rows[0]["unit"]
        title = escape(name).replace("_", "_<wbr>")
        head += f"<th>{title}{unit and f'<small>{escape(unit)}</small>'}</th>"
    body = "\n".join(
        f"<tr>{''.join(cell_html(row[name], headings[name]) for name in shown)}</tr>"
        for row in rows
    )
    return (
        f'<p class="shared">{escape(caption)}</p>\n'
        f'<div class="scroll"><table><tr>{head}</tr>\n{body}</table></div>\n'
    )


def section_html(title: str, name: str, report: Report, lead: str = "") -> str:
    """The kinds of result have few columns in common, so each gets a table."""
    rows = report.tables[name]
    if name == "cases":
        left_out = ("seconds_per_step", *(IN_STUDY if report.tables["scaling"] else ["workers"]))
        rows = [row | dict.fromkeys(left_out, "") for row in rows]
    probes = [row for row in rows if row.get("check")]
    collective = [row for row in rows if row.get("operation") or row.get("in_place")]
    nbody = [row for row in rows if not any(map(row.get, ("check", "operation", "in_place")))]
    parts = filter(None, (nbody, collective, probes))
    tables = "".join(table_html(part, report.headings[name]) for part in parts)
    return tables and f"<h2>{escape(title)}</h2>\n{lead}{tables}"


def verdict_html(report: Report) -> str:
    if not report.tables["verdict"]:
        return ""
    headline, *lines = (escape(row["line"]) for row in report.tables["verdict"])
    kind = "verdict fail" if report.has_failed else "verdict"
    text = "\n".join(lines)
    return f'<div class="{kind}"><h2>{headline}</h2><pre>\n{text}</pre></div>\n'


def health_html(report: Report) -> str:
    return "".join(
        f"<h2>{title}</h2>\n{table_html(report.tables[name], report.headings[name])}"
        for name, title in HEALTH_TITLES.items()
        if report.tables[name]
    )


def image_html(figure: Figure) -> str:
    svg = io.BytesIO()
    figure.savefig(svg, format="svg", metadata={"Date": None})
    title = escape(str(figure.get_label()))
    width = round(PIXELS_PER_INCH * figure.get_figwidth())
    encoded = base64.b64encode(svg.getvalue()).decode()
    return f'<img alt="{title}" width="{width}" src="data:image/svg+xml;base64,{encoded}">\n'


def page_html(
    files: list[str], figures: list[Figure], titles: dict[str, str], report: Report
) -> str:
    """`titles` has one for each table to show."""
    notes = "".join(f"<li>{escape(message)}</li>" for message in report.warnings)
    headline = "".join(f"<p>{escape(line)}</p>" for line in report.headline)
    # A comparison that nobody asked for stands with its table, and not at the top.
    conclusion = "".join(
        f"<p>{escape(row['line'])}</p>" for row in report.tables["compare conclusion"]
    )
    tables = "".join(
        section_html(title, name, report, conclusion if name == "compare cases" else "")
        for name, title in titles.items()
    )
    differences = section_html("What differed", "compare differences", report)
    hardware = section_html("Hardware and runs", "runs", report)
    return (
        '<!doctype html>\n<html lang="en"><meta charset="utf-8">\n'
        '<meta name="viewport" content="width=device-width, initial-scale=1">\n'
        f"<title>nbodymark report</title><style>{STYLE}</style>\n<h1>nbodymark report</h1>\n"
        + verdict_html(report)
        + health_html(report)
        + (headline and f'<div class="headline">{headline}</div>\n')
        + ("" if conclusion else differences)
        + f"<p>From {escape(', '.join(files))}.</p>\n"
        + (f'<ul class="messages">{notes}</ul>\n' if notes else "")
        + "".join(map(image_html, figures))
        + tables
        + (differences if conclusion else "")
        + (hardware or "<h2>Hardware</h2><p>These files have no run records beside them.</p>")
        + "</html>\n"
    )
