"""The figure of --guidelines and --tune: each candidate against the default, over the sizes."""

import math

from matplotlib.axes import Axes
from matplotlib.figure import Figure

from .figures import Chart, describe, draw_curve, dress_axes
from .report import Columns, Report, Row, grouped, varying

GAIN_NAME = "speed-up over the default (\N{MULTIPLICATION SIGN})"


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
    # The size is that of one block, as in the rules. Barrier has none to draw.
    rows = [
        row
        | {"options": row["other_options"], "size": row["bytes"], "total_bytes": "", "no_band": ""}
        for row in report.tables["candidates"]
        if float(row["bytes"]) > 0
    ]
    keys = list(columns.phrases)
    panels = grouped(rows, [*keys, "kind"])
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
