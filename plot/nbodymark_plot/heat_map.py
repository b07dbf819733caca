"""The figure of --pairs: a slow host is a bright cross, and a slow link two bright cells."""

import itertools
import math
import re

from matplotlib import colormaps
from matplotlib.axes import Axes
from matplotlib.colors import LogNorm
from matplotlib.figure import Figure

from .layout import panel_grid
from .report import Columns, Report, Row, grouped, varying
from .series import describe
from .style import byte_size, plain_log_axis

MOST_NAMES = 20
MOST_HOSTS_WITH_NUMBERS = 10


def natural_order(name: str) -> list[tuple[str, int]]:
    """n2 comes before n10, so that neighbours in a rack stay together."""
    return [(text, int(digits or 0)) for text, digits in re.findall(r"(\D*)(\d{0,18})", name)]


def label_hosts(axes: Axes, hosts: list[str], switches: list[str]) -> None:
    """Lines part the switches. Where there are too many hosts to name, the switches are named."""
    labels: list[tuple[float, str]] = list(enumerate(hosts))
    if any(switches):
        starts = [at for at, name in enumerate(switches) if at == 0 or name != switches[at - 1]]
        for start in starts[1:]:
            axes.axhline(start - 0.5, color="white", linewidth=0.5)
            axes.axvline(start - 0.5, color="white", linewidth=0.5)
        if len(hosts) > MOST_HOSTS_WITH_NUMBERS:
            labels = [
                ((start + end - 1) / 2, f"{switches[start]} ({hosts[start]}…)")
                for start, end in itertools.pairwise([*starts, len(hosts)])
            ]
    ticks, names = zip(*labels[:: math.ceil(len(labels) / MOST_NAMES)], strict=True)
    axes.set_xticks(ticks, names, rotation=90, fontsize="x-small")
    axes.set_yticks(ticks, names, fontsize="x-small")


def draw_matrix(figure: Figure, axes: Axes, rows: list[Row], columns: Columns) -> None:
    switch = {row[f"host_{end}"]: row.get(f"switch_{end}", "") for row in rows for end in "ab"}
    hosts = sorted(switch, key=lambda host: (natural_order(switch[host]), natural_order(host)))
    place = {host: index for index, host in enumerate(hosts)}
    cells = {}
    for row in rows:
        a, b = place[row["host_a"]], place[row["host_b"]]
        cells[a, b] = cells[b, a] = float(row["median"])

    # The scale spans a factor of 3 at least, so that a healthy system's noise stays dark.
    low = min((value for value in cells.values() if value > 0), default=1.0)
    scale = LogNorm(low, max(3 * low, *cells.values()))
    matrix = [[cells.get((a, b), math.nan) for b in place.values()] for a in place.values()]
    colours = colormaps["cividis"].with_extremes(bad="black")
    axes.grid(False)
    image = axes.imshow(matrix, norm=scale, cmap=colours, interpolation="nearest")
    metric = rows[0]["metric"]
    bar = figure.colorbar(image, ax=axes, label=columns.axis_name(metric, rows[0]), shrink=0.8)
    plain_log_axis(bar.ax.yaxis)

    label_hosts(axes, hosts, [switch[host] for host in hosts])
    for (a, b), value in cells.items() if len(hosts) <= MOST_HOSTS_WITH_NUMBERS else ():
        colour = "black" if value > 0 and scale(value) > 0.5 else "white"
        text = f"{value:.0f}" if value >= 100 else f"{value:.3g}"
        axes.text(b, a, text, color=colour, ha="center", va="center", fontsize="xx-small")


def heat_map(rows: list[Row], columns: Columns) -> Figure:
    """A panel for each call and size. The rows are cases or, of many hosts, the verdict's cells."""
    others = varying(rows, [name for name in columns.phrases if name not in ("host_a", "host_b")])
    telling = list(dict.fromkeys(["operation", *others]))
    panels = grouped(rows, [*telling, "bytes", "title"])
    block = int(rows[0].get("hosts_in_block", 1))
    title = "Pairs of hosts" if block == 1 else f"The slowest pair between blocks of {block} hosts"
    figure, all_axes = panel_grid(title, len(panels), 4 if len(panels) == 1 else 3.1)
    figure.supxlabel("Black cells were not measured.", color="0.35", size="small")
    for axes, panel in zip(all_axes, panels, strict=True):
        draw_matrix(figure, axes, panel, columns)
        size = byte_size(float(panel[0].get("bytes") or 0))
        title = panel[0].get("title") or f"{describe(panel[0], telling, columns)}, {size}"
        axes.set_title(title)
    return figure


def pairs(report: Report) -> Figure | None:
    cases = [row for row in report.tables["cases"] if row["median"]]
    rows = [row for row in cases if row.get("host_a") != row.get("host_b")]
    # A title of the verdict begins with the operation.
    rows = rows or [row | {"operation": row["title"].split()[0]} for row in report.tables["heat"]]
    return heat_map(rows, report.columns) if rows else None
