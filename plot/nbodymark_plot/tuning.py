"""The figure of --guidelines and --tune: each candidate against the default, over the sizes."""

import math
import re

from matplotlib.axes import Axes
from matplotlib.figure import Figure

from .figures import Chart, describe, draw_curve, dress_axes
from .report import Columns, Report, Row, grouped, varying

CANDIDATE = re.compile(r"(?:^| )(algorithm|replacement)=(\S+)( stage=\w+)?$")
GAIN_NAME = "speed-up over the default (\N{MULTIPLICATION SIGN})"


def is_candidate(row: Row) -> bool:
    return bool(CANDIDATE.search(row.get("options", "")))


def screened(cases: list[Row]) -> list[Row]:
    """Only in the first stage did all candidates take turns. Barrier has no size to draw."""
    rows = []
    for row in cases:
        found = CANDIDATE.search(row.get("options", ""))
        if found and not found[3] and float(row["median"] or 0) > 0 and float(row["bytes"]) > 0:
            others = row["options"][: found.start()]
            rows.append(row | {"options": others, "kind": found[1], "candidate": found[2]})
    return rows


def against_default(rows: list[Row], columns: Columns) -> list[Row]:
    usual = {row["bytes"]: float(row["median"]) for row in rows if row["candidate"] == "default"}
    power = -1 if rows[0]["metric"] in columns.rates else 1
    return [
        row
        | {
            "size": row["bytes"],  # of one block, as in the rules
            "total_bytes": "",
            "gain": str((usual[row["bytes"]] / float(row["median"])) ** power),
            "no_band": "",
        }
        for row in rows
        if row["candidate"] != "default" and row["bytes"] in usual
    ]


def draw_panel(axes: Axes, rows: list[Row], columns: Columns) -> None:
    y = ("gain", "no_band", "no_band")
    chart = Chart("tuning", "", rows, "size", y, GAIN_NAME, [], log_y=True, level=1)
    curves = grouped(sorted(rows, key=lambda row: row["candidate"]), ["candidate"])
    curves.sort(key=lambda curve: curve[0]["candidate"] == "control")
    for style, curve in enumerate(curves):
        draw_curve(axes, chart, curve, curve[0]["candidate"], style)
        if curve[0]["candidate"] == "control":
            axes.lines[-1].set(color="0.7", linewidth=5, linestyle="-", marker="", zorder=1.8)
        else:
            axes.lines[-1].set(linewidth=1, markersize=3)
    dress_axes(axes, chart, rows, columns)
    axes.legend(loc="center left", bbox_to_anchor=(1, 0.5), frameon=False, fontsize="x-small")


def tuning(report: Report) -> Figure | None:
    columns = report.columns
    rows = screened(report.tables["p50_us"]) or screened(report.tables["cases"])
    keys = list(columns.phrases)
    panels = [against_default(panel, columns) for panel in grouped(rows, [*keys, "kind"])]
    panels = [panel for panel in panels if panel]
    if not panels:
        return None
    others = [name for name in varying(rows, keys) if name not in ("type", "redop", "root")]
    telling = list(dict.fromkeys(["operation", "ranks", *others]))
    across = min(len(panels), 2)
    down = math.ceil(len(panels) / across)
    figure = Figure(figsize=(7.5 * across, 0.7 + 3.4 * down), layout="constrained")
    figure.suptitle("Each candidate against the default", fontweight="bold")
    figure.supxlabel(
        f"Ratios of medians of the {columns.axis_name(rows[0]['metric'])}; above 1 is faster."
        " The control is the default again, and shows the noise.",
        color="0.35",
        size="small",
    )
    for index, panel in enumerate(panels):
        axes = figure.add_subplot(down, across, index + 1)
        draw_panel(axes, panel, columns)
        title = f"{describe(panel[0], telling, columns)}: {panel[0]['kind']}s"
        axes.set_title(title, fontsize="medium")
    return figure
