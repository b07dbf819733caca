"""What all figures share: colours, numbers on axes, and the grid of panels."""

import math

from matplotlib import ticker
from matplotlib.axes import Axes
from matplotlib.axis import Axis
from matplotlib.figure import Figure

# Okabe and Ito's colours, less the yellow that is faint on white. Markers and dashes differ too.
COLOURS = ["#0072B2", "#D55E00", "#009E73", "#CC79A7", "#E69F00", "#56B4E9", "#000000"]
MARKERS = "osD^vP"
DASHES = ["-", "--", ":", "-."]
TIMES = "\N{MULTIPLICATION SIGN}"


def byte_size(value: float, _position: object = None) -> str:
    unit = min(max(int(math.log2(max(value, 1))) // 10, 0), 4)
    return f"{value / 1024**unit:g} {['B', 'KiB', 'MiB', 'GiB', 'TiB'][unit]}"


def plain_number(value: float, _position: object = None) -> str:
    return f"{value:g}".replace("e+0", "e").replace("e+", "e").replace("e-0", "e-")


def plain_log_axis(axis: Axis) -> None:
    """Plain numbers, and enough of them even where the axis spans less than a decade."""
    low, high = axis.get_view_interval()
    steps = (1.0,) if high > 100 * low else (1.0, 2.0, 5.0)
    axis.set_major_locator(
        ticker.LogLocator(subs=steps) if high > 6 * low else ticker.MaxNLocator(6)
    )
    axis.set_minor_locator(ticker.NullLocator())
    axis.set_major_formatter(plain_number)


def tidy(axes: Axes) -> None:
    axes.grid(color="0.9")
    axes.spines[["top", "right"]].set_visible(False)


def panel_grid(
    title: str,
    count: int,
    panel_inches: tuple[float, float],
    margin_inches: float = 0.5,
) -> tuple[Figure, list[Axes]]:
    """Two panels abreast, or a wider one alone. The margin is the height of what is no panel."""
    across = min(count, 2)
    down = math.ceil(count / across)
    width, height = panel_inches
    size = (width * across + (1.5 if across == 1 else 0), height * down + margin_inches)
    figure = Figure(figsize=size, layout="constrained")
    figure.suptitle(title, fontweight="bold")
    return figure, [figure.add_subplot(down, across, index + 1) for index in range(count)]
