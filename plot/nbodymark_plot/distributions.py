"""Each check's metric over all hosts, in order of size, with only those at fault named."""

import textwrap

from matplotlib.axes import Axes
from matplotlib.figure import Figure

from .layout import panel_grid
from .report import Report, Row, grouped
from .style import REFERENCE_LINE, colour, plain_number

MOST_NAMES = 6
MOST_PANELS = 12


def name_of(row: Row) -> str:
    ends = f"{row['host']} \N{LEFT RIGHT ARROW} {row['peer']}" if row["peer"] else row["host"]
    return f"{ends} {row['part']}".strip()


def draw_distribution(axes: Axes, rows: list[Row]) -> None:
    first = rows[0]
    is_rate = bool(first["higher_is_better"])
    values = [float(row["value"]) for row in rows]
    places = [int(row["place"]) for row in rows]
    size = 5 if len(rows) < 30 else 3
    axes.plot(places, values, "o", color=colour(0), markersize=size, rasterized=len(rows) > 200)
    baseline = next((row["baseline"] for row in rows if row["verdict"] == "ok"), first["baseline"])
    axes.axhline(float(baseline), **REFERENCE_LINE)

    faults = [at for at, row in enumerate(rows) if row["verdict"] != "ok"]
    marked = ([places[at] for at in faults], [values[at] for at in faults])
    axes.plot(*marked, "D", color=colour(1), markersize=6, rasterized=len(faults) > 200)
    # In the points' order, and in the empty half, so that no lines cross and no names overlap.
    shown = faults[:MOST_NAMES]
    for line, at in enumerate(shown):
        more = len(faults) - len(shown) if at == shown[-1] else 0
        axes.annotate(
            name_of(rows[at]) + (f" and {more} more" if more else ""),
            (places[at], values[at]),
            (0.3, 0.06 + 0.09 * line if is_rate else 0.9 - 0.09 * line),
            textcoords="axes fraction",
            color=colour(1),
            fontsize="small",
            arrowprops={"arrowstyle": "-", "color": "0.7", "linewidth": 0.6, "relpos": (0, 0.5)},
        )

    title = textwrap.shorten(first["title"], 70)
    axes.set_title(f"{first['check']}: {first['metric']}\n{title}".strip())
    axes.set_ylabel(first["unit"].replace("us", "µs"))
    axes.set_xlabel("parts of hosts" if first["part"] and first["check"] != "links" else "hosts")
    axes.set_ylim(0, 1.1 * max(values) or 1)
    axes.locator_params(axis="x", integer=True)
    axes.yaxis.set_major_formatter(plain_number)


def distributions(report: Report) -> Figure | None:
    panels = grouped(report.tables["distributions"], ["panel"])
    if not panels:
        return None
    title = "Each check, from the worst to the best; the dotted line is the baseline"
    if len(panels) > MOST_PANELS:
        title += f" ({MOST_PANELS} of {len(panels)})"
        panels.sort(key=lambda panel: all(row["verdict"] == "ok" for row in panel))
        del panels[MOST_PANELS:]
    figure, all_axes = panel_grid(title, len(panels), 2.3)
    for axes, panel in zip(all_axes, panels, strict=True):
        draw_distribution(axes, panel)
    return figure
