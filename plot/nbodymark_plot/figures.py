"""Draws a chart: curves against N, workers or message size, in panels."""

import math
import textwrap
from dataclasses import dataclass

from matplotlib import ticker
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from .panels import (
    COLOURS,
    DASHES,
    MARKERS,
    byte_size,
    panel_grid,
    plain_log_axis,
    plain_number,
    tidy,
)
from .report import Columns, Row, grouped, varying

NOTE_INCHES = 0.25
IN_TITLES = ("backend", "ranks", "transport", "options")


@dataclass(frozen=True)
class Chart:
    name: str
    title: str
    rows: list[Row]
    x: str
    y: tuple[str, str, str]  # the columns of the value and its interval
    y_name: str
    panel_by: list[str]
    spans: tuple[str, ...] = ()  # columns that change along a curve
    log_y: bool = False
    level: float | None = None  # a reference line
    top: float | None = None
    note: str = "Medians; a band is a 95% interval, which needs five trials."

    def drawable_rows(self) -> list[Row]:
        """A logarithmic axis has no place for 0."""
        rows = [row for row in self.rows if float(row.get(self.x) or 0) > 0 and row[self.y[0]]]
        return [row for row in rows if not self.log_y or float(row[self.y[0]]) > 0]

    def candidates(self, columns: Columns) -> list[str]:
        """The columns that may tell its curves apart."""
        return [column for column in columns.phrases if column not in (self.x, *self.spans)]


def describe(row: Row, names: list[str], columns: Columns) -> str:
    words = []
    for column in names:
        value = row.get(column, "")
        if column == "in_place" and value:
            value = "in place" if value == "1" else "out of place"
        if column == "ranks" and row.get("operation") and not value:
            value = "unknown"
        if value and value != "none":
            phrase = columns.phrases[column].replace("(s)", "" if value == "1" else "s")
            words.append(phrase.format(textwrap.shorten(value, 60) if " " in value else value))
    return ", ".join(words)


def telling_columns(rows: list[Row], candidates: list[str]) -> list[str]:
    """The fewest of the first columns that tell apart all the curves that the candidates do."""
    chosen: list[str] = []
    for column in varying(rows, candidates):
        if len(grouped(rows, [*chosen, column])) > len(grouped(rows, chosen)):
            chosen.append(column)
    return chosen


class Palette:
    """Gives a series one style in all the charts that it is in."""

    def __init__(self, charts: list[Chart], columns: Columns) -> None:
        self._telling: set[str] = set()
        self._styles: dict[bool, dict[str, int]] = {}
        self._columns = columns
        for chart in charts:
            inside = [name for name in chart.candidates(columns) if name not in chart.panel_by]
            for panel in grouped(chart.drawable_rows(), chart.panel_by):
                self._telling.update(telling_columns(panel, inside))

    def series_columns(self, chart: Chart) -> list[str]:
        return [name for name in chart.candidates(self._columns) if name in self._telling]

    def style(self, chart: Chart, row: Row) -> int:
        styles = self._styles.setdefault(chart.x == "size", {})
        name = describe(row, self.series_columns(chart), self._columns)
        return styles.setdefault(name, len(styles))


def draw_curve(axes: Axes, chart: Chart, rows: list[Row], label: str, style: int) -> None:
    rows = sorted(rows, key=lambda row: float(row[chart.x]))
    x = [float(row[chart.x]) for row in rows]
    value, low, high = ([float(row[column] or "nan") for row in rows] for column in chart.y)
    colour = COLOURS[style % len(COLOURS)]
    # The space keeps a label that begins with an underscore in the legend.
    axes.plot(
        x,
        value,
        color=colour,
        label=" " + label,
        markersize=4,
        linewidth=1.5,
        marker=MARKERS[style % len(MARKERS)],
        linestyle=DASHES[style // len(COLOURS) % len(DASHES)],
    )
    if len(rows) > 1:
        axes.fill_between(x, low, high, color=colour, alpha=0.18, linewidth=0)
    elif not math.isnan(low[0]):
        axes.vlines(x, low, high, color=colour)


def dress_axes(axes: Axes, chart: Chart, rows: list[Row], columns: Columns) -> None:
    x = sorted({float(row[chart.x]) for row in rows})
    axes.set_xscale("log", base=2)
    first, last = math.floor(math.log2(x[0])), math.ceil(math.log2(x[-1]))
    step = next(step for step in (1, 2, 5, 10, 20) if last - first <= 6 * step)
    powers = [2.0**power for power in range(first, last + 1) if power % step == 0]
    axes.set_xticks(x if len(x) <= 6 and chart.x != "size" else powers)
    axes.xaxis.set_minor_locator(ticker.NullLocator())
    axes.xaxis.set_major_formatter(byte_size if chart.x == "size" else "{x:.0f}")
    axes.set_xlabel(columns.axis_name(chart.x, rows[0]))
    axes.set_ylabel(columns.axis_name(chart.y_name, rows[0]))

    if chart.x == "workers" and chart.level is None:
        ideal = sorted({(float(row["workers"]), float(row["ideal"])) for row in rows})
        axes.plot(
            *zip(*ideal, strict=True), color="0.45", linestyle="--", linewidth=1, label=" ideal"
        )
    if chart.level is not None:
        axes.axhline(chart.level, color="0.45", linestyle="--", linewidth=1)
    if chart.log_y:
        axes.set_yscale("log")
        plain_log_axis(axes.yaxis)
    else:
        axes.set_ylim(bottom=0, top=chart.top or 1.04 * axes.get_ylim()[1])
        axes.yaxis.set_major_formatter(plain_number)
    tidy(axes)


def draw(chart: Chart, columns: Columns, palette: Palette | None = None) -> Figure | None:
    """Nothing if no row can be drawn."""
    rows = chart.drawable_rows()
    if not rows:
        return None
    palette = palette or Palette([chart], columns)
    candidates = chart.candidates(columns)
    panels = grouped(rows, chart.panel_by)
    across = 1 if len(panels) == 1 else 2
    legend_columns = varying(rows, palette.series_columns(chart))
    styles = {describe(row, legend_columns, columns): palette.style(chart, row) for row in rows}

    legend_across = 1 if max(map(len, styles)) > 30 * across else min(len(styles) + 1, 2 * across)
    legend_lines = math.ceil((len(styles) + 1) / legend_across)
    has_legend = len(styles) > 1 or (chart.x == "workers" and chart.level is None)
    legend_inches = NOTE_INCHES + (0.22 * legend_lines + 0.1 if has_legend else 0)
    figure, all_axes = panel_grid(chart.title, len(panels), (5.5, 3.5), 0.4 + legend_inches)
    height_inches = figure.get_figheight()
    below = legend_inches / height_inches
    figure.set_layout_engine("constrained", rect=(0, below, 1, 1 - below))
    figure.text(0.5, 0.07 / height_inches, chart.note, ha="center", color="0.35", size="small")
    handles = {}
    for axes, panel in zip(all_axes, panels, strict=True):
        for curve in grouped(panel, legend_columns):
            label = describe(curve[0], legend_columns, columns)
            draw_curve(axes, chart, curve, label, styles[label])
        dress_axes(axes, chart, panel, columns)
        shared = [
            column
            for column in [*chart.panel_by, *IN_TITLES, *palette.series_columns(chart)]
            if column in candidates and column not in legend_columns + varying(panel, [column])
        ]
        title = describe(panel[0], list(dict.fromkeys(shared)), columns)
        axes.set_title(textwrap.fill(title, 70 if across == 1 else 55), fontsize="medium")
        lines, labels = axes.get_legend_handles_labels()
        handles.update(
            {label: line for label, line in zip(labels, lines, strict=True) if label.strip()}
        )
    if handles:
        figure.legend(
            handles.values(),
            handles.keys(),
            loc="lower center",
            bbox_to_anchor=(0.5, NOTE_INCHES / height_inches),
            ncol=legend_across,
            frameon=False,
            fontsize="small",
        )
    return figure
