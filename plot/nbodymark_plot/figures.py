"""Draws a chart: curves against N, workers or message size, in panels that share an axis."""

import math
from itertools import pairwise

from matplotlib import ticker
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from .layout import panel_grid
from .report import Columns, Row, grouped, varying
from .series import Chart, Palette, describe
from .style import (
    DASHES,
    MARKERS,
    REFERENCE_LINE,
    byte_size,
    colour,
    colours,
    name_axis,
    plain_log_axis,
)

IN_TITLES = ("backend", "precision", "N", "ranks", "transport", "options")
MOST_TICKS = 6
MIXED_AXES = {"size": "total message size", "workers": "cores and GPUs"}


def values_of(rows: list[Row], column: str) -> list[float]:
    return [float(row.get(column) or "nan") for row in rows]


def draw_curve(axes: Axes, chart: Chart, rows: list[Row], label: str, style: int) -> None:
    """Markers are open and of different shapes, so that curves on top of each other all show."""
    own, marker = colour(style), MARKERS[style % len(MARKERS)]
    if chart.x == "workers" and (crowded := [row for row in rows if row["oversubscribed"]]):
        axes.plot(values_of(crowded, chart.x), values_of(crowded, chart.y[0]), "x", color=own)
        axes.plot([], [], "x", color="0.35", label="more threads than cores", gid="key")
        rows = [row for row in rows if not row["oversubscribed"]]
    rows = sorted(rows, key=lambda row: float(row[chart.x]))
    x, value, low, high = (values_of(rows, column) for column in (chart.x, *chart.y))
    dashes = DASHES[style // len(colours()) % len(DASHES)]
    # The space keeps a label that begins with an underscore in the legend.
    axes.plot(x, value, color=own, label=" " + label, marker=marker, mfc="none", linestyle=dashes)
    if all(map(math.isnan, low)):
        return
    if len(rows) > 1:
        axes.fill_between(x, low, high, color=own, alpha=0.18, linewidth=0)
    else:
        axes.vlines(x, low, high, color=own, alpha=0.18, linewidth=6)
    axes.fill_between([], [], [], color="0.85", linewidth=0, label=chart.band, gid="key")


def powers_of_two(low: float, high: float, most: int) -> list[float]:
    first, last = math.floor(math.log2(low)), math.ceil(math.log2(high))
    step = next((step for step in (1, 2, 3, 5, 10) if last - first <= most * step), 20)
    return [2.0**power for power in range(first, last + 1) if power % step == 0]


def dress_x_axis(axes: Axes, chart: Chart, rows: list[Row], columns: Columns) -> None:
    x = sorted(set(values_of(rows, chart.x)))
    axes.set_xscale("log", base=2)
    ticks = powers_of_two(x[0], x[-1], 8 if chart.x == "workers" else 5)  # as labels leave room
    gaps = [math.log2(right / left) for left, right in pairwise(x)]
    if chart.x != "size" and len(x) <= MOST_TICKS and min(gaps, default=1) > sum(gaps) / 7:
        ticks = x
    limits = axes.get_xlim()
    axes.set_xticks(ticks)
    if len([tick for tick in ticks if limits[0] <= tick <= limits[1]]) > 1:
        axes.set_xlim(limits)
    axes.xaxis.set_minor_locator(ticker.NullLocator())
    axes.xaxis.set_major_formatter(byte_size if chart.x == "size" else "{x:.0f}")
    names = {row.get("worker_kind") or columns.axis_name(chart.x, row) for row in rows}
    axes.set_xlabel(names.pop() if len(names) == 1 else MIXED_AXES[chart.x])


def draw_references(axes: Axes, chart: Chart, rows: list[Row]) -> None:
    is_ideal = chart.x == "workers" and chart.top is None
    if chart.level is not None:
        axes.axhline(chart.level, label="ideal" if is_ideal else "", gid="key", **REFERENCE_LINE)
    elif is_ideal:
        most = max(values_of(rows, "workers"))
        for base in {round(float(row["workers"]) / float(row["ideal"])) for row in rows}:
            axes.plot([base, most], [1, most / base], label="ideal", gid="key", **REFERENCE_LINE)


def dress_y_axis(axes: Axes, chart: Chart, name: str) -> None:
    """Call it once all the panels that share the axis are drawn."""
    if chart.log_y:
        axes.set_yscale("log")
        plain_log_axis(axes.yaxis)
        if chart.x == "workers" and axes.get_ylim()[1] > 6 * axes.get_ylim()[0]:
            axes.yaxis.set_major_locator(ticker.FixedLocator(powers_of_two(*axes.get_ylim(), 8)))
    else:
        axes.set_ylim(bottom=0, top=chart.top or 1.08 * axes.get_ylim()[1])
    name_axis(axes.yaxis, name, axes.get_ylim()[1])


def draw_bars(axes: Axes, chart: Chart, series: dict[str, tuple[Row, int]], name: str) -> None:
    """For rows that all have one N, where curves would be a pile of points."""
    rows = [row for row, _ in series.values()]
    value, low, high = (values_of(rows, column) for column in chart.y)
    places = range(len(rows))
    axes.barh(places, value, height=0.7, color=[colour(style) for _, style in series.values()])
    if not all(map(math.isnan, low)):
        axes.hlines(places, low, high, color="0.15", label=chart.band, gid="key")
    axes.set_yticks(places, list(series))
    axes.set_ylim(len(rows) - 0.4, -0.6)
    axes.set_xlim(0, chart.top)
    axes.grid(False, axis="y")
    name_axis(axes.xaxis, name, max(value))


def draw(chart: Chart, columns: Columns, palette: Palette) -> Figure | None:
    """Nothing if no row can be drawn."""
    rows = chart.drawable_rows()
    if not rows:
        return None
    panels = grouped(rows, chart.panel_by)
    series_columns = palette.series_columns(chart)
    legend_columns = varying(rows, series_columns)
    has_bars = (
        chart.x == "N" and chart.level is None and len(panels) == 1 and not varying(rows, ["N"])
    )
    title = chart.title.removesuffix(" against N") if has_bars else chart.title
    height = 1.1 + 0.25 * len(rows) if has_bars else 2.9 if len(panels) == 1 else 2.5
    figure, all_axes = panel_grid(title, len(panels), height)
    names = [columns.axis_name(chart.y_name, panel[0]) for panel in panels]
    for axes, panel, name in zip(all_axes, panels, names, strict=True):
        curves = {
            describe(curve[0], legend_columns, columns): curve
            for curve in grouped(panel, legend_columns)
        }
        styles = {label: palette.style(chart, curve[0]) for label, curve in curves.items()}
        if has_bars:
            draw_bars(axes, chart, {key: (curves[key][0], styles[key]) for key in curves}, name)
        else:
            if axes is not all_axes[0]:
                axes.sharey(all_axes[0])
            for label, curve in curves.items():
                draw_curve(axes, chart, curve, label, styles[label])
            draw_references(axes, chart, panel)
            dress_x_axis(axes, chart, panel, columns)
        known = [*chart.candidates(columns), *(["N"] if has_bars else [])]
        shared = [
            column
            for column in dict.fromkeys([*chart.panel_by, *IN_TITLES, *series_columns])
            if column in known and column not in legend_columns + varying(panel, [column])
        ]
        axes.set_title(describe(panel[0], shared, columns))
    if not has_bars:
        dress_y_axis(all_axes[0], chart, names[0])
        for at, (axes, name) in enumerate(zip(all_axes, names, strict=True)):
            if at % 2 == 0 or name != names[at - 1]:
                name_axis(axes.yaxis, name, axes.get_ylim()[1])
    return figure
