"""Each case from run to run, with a mark where its level changed."""

import math

from matplotlib import ticker
from matplotlib.axes import Axes
from matplotlib.colors import LogNorm
from matplotlib.figure import Figure

from .layout import panel_grid
from .report import Columns, Report, Row, grouped
from .series import describe, telling_columns
from .style import MARKERS, TIMES, byte_size, colour, name_axis, plain_log_axis

MOST_LINES = 4
MOST_PANELS = 12
MOST_NAMES = 12
SIZES = ("N", "bytes", "total_bytes")


def size_of(row: Row) -> float:
    return float(next(filter(None, map(row.get, SIZES)), 0))


def size_name(row: Row) -> str:
    if row.get("N"):
        return f"N = {row['N']}"
    return byte_size(size_of(row)) if any(map(row.get, SIZES)) else ""


def draw_lines(axes: Axes, cases: list[list[Row]], columns: Columns) -> None:
    for style, rows in enumerate(cases):
        x, value, level = ([float(row[y]) for row in rows] for y in ("launch", "value", "level"))
        own = colour(style)
        axes.plot(x, value, MARKERS[style], color=own, ms=3, label=" " + size_name(rows[0]))
        axes.step(x, level, where="mid", color=own, linewidth=1)
        for row in rows:
            if row["change"]:
                place = (float(row["launch"]), float(row["level"]))
                axes.plot(*place, "^" if float(row["change"]) > 1 else "v", color="black", ms=7)
                text = f" {TIMES}{float(row['change']):.2f}"
                axes.annotate(text, place, (3, 5), textcoords="offset points", size="small")
    axes.set_yscale("log")
    low, high = axes.get_ylim()
    axes.set_ylim(low / 1.1, high * 1.15)
    plain_log_axis(axes.yaxis)
    name_axis(axes.yaxis, columns.axis_name(cases[0][0]["metric"], cases[0][0]), high)
    if size_name(cases[0][0]):
        axes.legend(loc="center left", bbox_to_anchor=(1, 0.5))


def draw_map(figure: Figure, axes: Axes, cases: list[list[Row]], columns: Columns) -> None:
    launches = sorted({int(row["launch"]) for rows in cases for row in rows})
    shares = [{int(row["launch"]): float(row["relative"]) for row in rows} for rows in cases]
    matrix = [[own.get(launch, math.nan) for launch in launches] for own in shares]
    first = cases[0][0]
    colour_map = "RdBu" if first["metric"] in columns.rates else "RdBu_r"  # red is worse
    axes.grid(False)
    mesh = axes.pcolormesh(
        launches, range(len(cases)), matrix, norm=LogNorm(0.5, 2), cmap=colour_map, rasterized=True
    )
    name = columns.axis_name(first["metric"], first).split(" (")[0]
    label = f"{name} / first level ({TIMES})"
    bar = figure.colorbar(mesh, ax=axes, label=label, extend="both")
    bar.set_ticks([0.5, 0.7, 1, 1.4, 2], labels=["0.5", "0.7", "1", "1.4", "2"])
    bar.minorticks_off()
    for y, rows in enumerate(cases):
        for row in rows:
            if row["change"]:
                marker = "^" if float(row["change"]) > 1 else "v"
                axes.plot(int(row["launch"]), y, marker, color="black", mec="white", mew=0.5, ms=6)
    ticks = range(0, len(cases), math.ceil(len(cases) / MOST_NAMES))
    axes.set_yticks(ticks, [size_name(cases[y][0]) for y in ticks], fontsize="small")
    if first.get("operation") in columns.blockwise:
        axes.set_ylabel("size of one rank's block" if first["bytes"] else "total size")
    else:
        axes.set_ylabel(columns.axis_name("N" if first.get("N") else "size"))


def launch_axis_name(rows: list[Row]) -> str:
    times = sorted({row["time"][:16].replace("T", " ") for row in rows})
    return f"run, from {times[0]} to {times[-1]} UTC" if times[0] else "run"


def history(report: Report) -> Figure | None:
    """A panel for each series: lines for a few sizes, and a map for many."""
    rows, columns = report.tables["history"], report.columns
    if not rows:
        return None
    keys = [name for name in columns.phrases if name not in SIZES]
    panels = grouped(rows, keys)
    named = list(dict.fromkeys(["operation", "backend", "check", *telling_columns(rows, keys)]))
    title = "From run to run; a triangle marks a lasting change of level, up or down"
    if len(panels) > MOST_PANELS:
        title += f"\n({MOST_PANELS} of {len(panels)} series, those with changes first)"
        panels.sort(key=lambda panel: not any(row["change"] for row in panel))
        del panels[MOST_PANELS:]
    figure, all_axes = panel_grid(title, len(panels), 2.4, is_wide=True)
    for axes, panel in zip(all_axes, panels, strict=True):
        cases = sorted(grouped(panel, list(SIZES)), key=lambda own: size_of(own[0]))
        if len(cases) <= MOST_LINES:
            draw_lines(axes, cases, columns)
        else:
            draw_map(figure, axes, cases, columns)
        axes.xaxis.set_major_locator(ticker.MaxNLocator(integer=True))
        axes.set_xlabel(launch_axis_name(panel), fontsize="small")
        axes.set_title(describe(panel[0], named, columns))
    return figure
