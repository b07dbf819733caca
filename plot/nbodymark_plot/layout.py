"""Lays a figure out at its final size: panels, titles, and one legend below."""

import math
import textwrap
import warnings

from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure
from matplotlib.text import Text

from .style import Size

PAGE_INCHES = 7.0  # the width of two columns of a paper
SINGLE_INCHES = 5.0
SMALLEST_PANEL_INCHES = 0.6
LEGEND_GAP_INCHES = 0.04


def panel_grid(
    title: str, count: int, panel_inches: float, *, is_wide: bool = False
) -> tuple[Figure, list[Axes]]:
    """Panels of that height, two abreast unless each needs the whole width."""
    across = 1 if is_wide else min(count, 2)
    down = math.ceil(count / across)
    width = SINGLE_INCHES if count == 1 and not is_wide else PAGE_INCHES
    figure = Figure(figsize=(width, panel_inches * down + 0.4), layout="constrained")
    figure.set_label(title)
    return figure, [figure.add_subplot(down, across, index + 1) for index in range(count)]


def wrap(text: Text, inches: float) -> None:
    """Breaks the lines that are longer than that."""
    figure, whole = text.get_figure(), text.get_text()
    assert isinstance(figure, Figure)
    for characters in range(max(map(len, whole.split("\n"))) - 1, 8, -2):
        box = text.get_window_extent()
        if (box.height if text.get_rotation() == 90 else box.width) <= inches * figure.dpi:
            return
        lines = whole.replace(" = ", "\0=\0").split("\n")  # "N = 8" stays on one line
        text.set_text(
            "\n".join(textwrap.fill(line, characters) for line in lines).replace("\0", " ")
        )


def is_key(handle: object) -> bool:
    return isinstance(handle, Artist) and handle.get_gid() == "key"


def add_legend(figure: Figure) -> float:
    """Takes the entries of the panels that have no legend. Returns its height in inches."""
    entries: dict[str, Artist] = {}
    for axes in figure.axes:
        if not axes.get_legend():
            for handle, label in zip(*axes.get_legend_handles_labels(), strict=True):
                entries.setdefault(label.strip(), handle)
    entries.pop("", None)
    if not entries:
        return 0
    # Lines and bands that only explain come after the series.
    labels = sorted(entries, key=lambda label: is_key(entries[label]))
    room = figure.get_figwidth() - 0.1
    for lines in range(1, len(labels) + 1):
        legend = figure.legend(
            [entries[label] for label in labels],
            [" " + label for label in labels],  # a label may begin with an underscore
            loc="lower center",
            ncol=math.ceil(len(labels) / lines),
            borderaxespad=0.1,
            columnspacing=1,
            handletextpad=0.2,
        )
        if lines == len(labels) or legend.get_window_extent().width <= room * figure.dpi:
            break
        legend.remove()
    for text in legend.get_texts():
        wrap(text, room - 0.5)
    return float(legend.get_window_extent().height / figure.dpi) + LEGEND_GAP_INCHES


def is_legible(axes: Axes) -> bool:
    """Whether it has room for data, and for the names of its bars."""
    figure = axes.get_figure()
    assert isinstance(figure, Figure)
    width, height = axes.bbox.width / figure.dpi, axes.bbox.height / figure.dpi
    if axes.containers and (names := axes.get_yticklabels()):
        return bool(
            width >= SMALLEST_PANEL_INCHES
            and 72 * height >= len(names) * float(names[0].get_fontsize())
        )
    return bool(min(width, height) >= SMALLEST_PANEL_INCHES)


def finish(figure: Figure, size: Size | None, title: str | None) -> bool:
    """Returns whether it fits. `title` replaces its own, and an empty one leaves that out."""
    FigureCanvasAgg(figure)
    if size:
        figure.set_size_inches(size)
    panels = [axes for axes in figure.axes if axes.get_label() != "<colorbar>"]
    grid = panels[0].get_gridspec()
    down, across = grid.get_geometry() if grid else (1, 1)
    legend_inches = add_legend(figure)
    if not size:
        figure.set_figheight(figure.get_figheight() + legend_inches)
    width, height = figure.get_size_inches()

    if title == "" and len(panels) == 1:
        panels[0].set_title("")
    if title != "":
        figure.set_label(title or str(figure.get_label()))
        figure.suptitle(str(figure.get_label()))
    for text in figure.texts:
        wrap(text, width - 0.2)
    for axes in panels:
        wrap(axes.title, width / across - 0.8)
        wrap(axes.xaxis.label, width / across - 0.8)
        wrap(axes.yaxis.label, (height - legend_inches) / down - 0.75)

    below = min(legend_inches / height, 0.9)
    figure.set_layout_engine("constrained", rect=(0, below, 1, 1 - below))
    if not size:
        return True
    with warnings.catch_warnings(record=True) as collapses:
        warnings.simplefilter("always")
        figure.draw_without_rendering()
    return all(map(is_legible, panels)) and not any(
        "collapsed" in str(one.message) for one in collapses
    )
