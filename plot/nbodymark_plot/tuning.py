"""The figure of --guidelines and --tune: each candidate against the default, over the sizes."""

from matplotlib.axes import Axes
from matplotlib.figure import Figure

from .figures import draw_curve, draw_references, dress_x_axis, dress_y_axis
from .layout import panel_grid
from .report import Columns, Report, Row, grouped, varying
from .series import Chart, describe

GAIN_NAME = "speed-up over the default (\N{MULTIPLICATION SIGN})"


def draw_panel(axes: Axes, rows: list[Row], columns: Columns) -> None:
    y = ("gain", "", "")
    chart = Chart("tuning", "", rows, "size", y, GAIN_NAME, [], log_y=True, level=1)
    curves = grouped(sorted(rows, key=lambda row: row["candidate"]), ["candidate"])
    curves.sort(key=lambda curve: curve[0]["candidate"] == "control")
    for style, curve in enumerate(curves):
        draw_curve(axes, chart, curve, curve[0]["candidate"], style)
        if curve[0]["candidate"] == "control":
            axes.lines[-1].set(color="0.7", linewidth=5, linestyle="-", marker="", zorder=1.8)
        else:
            axes.lines[-1].set(linewidth=1, markersize=3)
    draw_references(axes, chart, rows)
    dress_x_axis(axes, chart, rows, columns)
    dress_y_axis(axes, chart, GAIN_NAME)
    axes.legend(loc="center left", bbox_to_anchor=(1, 0.5), fontsize="small")


def tuning(report: Report) -> Figure | None:
    columns = report.columns
    # The size is that of one block, as in the rules. Barrier has none to draw.
    rows = [
        row | {"options": row["other_options"], "size": row["bytes"], "total_bytes": ""}
        for row in report.tables["candidates"]
        if float(row["bytes"]) > 0
    ]
    keys = list(columns.phrases)
    panels = grouped(rows, [*keys, "kind"])
    if not panels:
        return None
    others = [name for name in varying(rows, keys) if name not in ("type", "redop", "root")]
    telling = list(dict.fromkeys(["operation", "ranks", *others]))
    figure, all_axes = panel_grid(
        "Each candidate against the default", len(panels), 3, is_wide=True
    )
    figure.supxlabel(
        f"Ratios of medians of the {columns.axis_name(rows[0]['metric'])}; above 1 is faster."
        " The control is the default again, and shows the noise.",
        color="0.35",
        size="small",
    )
    for axes, panel in zip(all_axes, panels, strict=True):
        draw_panel(axes, panel, columns)
        title = f"{describe(panel[0], telling, columns)}: {panel[0]['kind']}s"
        axes.set_title(title)
    return figure
