"""How figures look: fonts, colours and the numbers on axes."""

import math
from pathlib import Path
from typing import Any

import matplotlib
from matplotlib import rcsetup, style, ticker
from matplotlib.axis import Axis

from .report import refusal

Size = tuple[float, float]

# Okabe and Ito's colours, less the yellow that is faint on white. Markers and dashes differ too.
COLOURS = ["#0072B2", "#D55E00", "#009E73", "#CC79A7", "#E69F00", "#56B4E9", "#000000"]
MARKERS = "osD^vP"
DASHES = ["-", "--", "-."]  # dots are for reference lines
REFERENCE_LINE: dict[str, Any] = {"color": "0.45", "linestyle": ":", "linewidth": 1}
TIMES = "\N{MULTIPLICATION SIGN}"
SUPERSCRIPTS = str.maketrans("-0123456789", "⁻⁰¹²³⁴⁵⁶⁷⁸⁹")
ONE_COLUMN_INCHES = 4.5


def is_one_column(size: Size | None) -> bool:
    return size is not None and size[0] < ONE_COLUMN_INCHES


def use_style(sheet: str | None, size: Size | None) -> Size | None:
    """Returns the size, which the style sheet may set."""
    points = 8 if is_one_column(size) else 9
    settings = {
        "font.size": points,
        "legend.fontsize": points - 1,
        "legend.frameon": False,
        "figure.titlesize": points + 1,
        "figure.titleweight": "bold",
        "axes.titlesize": "medium",
        "axes.prop_cycle": rcsetup.cycler(color=COLOURS),
        "axes.spines.top": False,
        "axes.spines.right": False,
        "axes.axisbelow": True,
        "axes.grid": True,
        "grid.color": "0.9",
        "lines.linewidth": 1.3,
        "lines.markersize": 4,
        "figure.dpi": 200,  # text is measured at the resolution at which it is saved
        "pdf.fonttype": 42,  # publishers reject Type 3
    }
    style.use(settings)
    default_size = list(matplotlib.rcParams["figure.figsize"])
    if sheet:
        if sheet not in style.available and not Path(sheet).is_file():
            raise refusal(f"--style: there is no file {sheet}")
        try:
            style.use(sheet if sheet in style.available else Path(sheet).resolve())
        except (OSError, ValueError) as error:
            raise refusal(f"--style: {sheet} is not a matplotlib style sheet") from error
    # A label with dollar signs is text, and a figure keeps the size that it is given.
    style.use({"text.parse_math": False, "text.usetex": False, "savefig.bbox": "standard"})
    width, height = matplotlib.rcParams["figure.figsize"]
    return size or ((width, height) if [width, height] != default_size else None)


def colours() -> list[str]:
    return list(matplotlib.rcParams["axes.prop_cycle"].by_key().get("color", COLOURS))


def colour(index: int) -> str:
    return colours()[index % len(colours())]


def byte_size(value: float, _position: object = None) -> str:
    unit = min(max(int(math.log2(max(value, 1))) // 10, 0), 4)
    return f"{value / 1024**unit:g} {['B', 'KiB', 'MiB', 'GiB', 'TiB'][unit]}"


def plain_number(value: float, _position: object = None) -> str:
    digits, _, exponent = f"{value:g}".partition("e")
    if not exponent:
        return digits
    power = "10" + str(int(exponent)).translate(SUPERSCRIPTS)
    return power if digits == "1" else f"{digits}{TIMES}{power}"


def plain_log_axis(axis: Axis) -> None:
    """Plain numbers, and enough of them even where the axis spans less than a decade."""
    low, high = axis.get_view_interval()
    steps = (1.0,) if high > 100 * low else (1.0, 2.0, 5.0)
    narrow = ticker.MaxNLocator(6, steps=[1, 2, 5, 10])
    axis.set_major_locator(ticker.LogLocator(subs=steps) if high > 6 * low else narrow)
    axis.set_minor_locator(ticker.NullLocator())
    axis.set_major_formatter(plain_number)


def readable_unit(name: str, largest: float) -> tuple[str, float]:
    """The axis's name in a unit that keeps its numbers short, and the size of that unit."""
    if name.endswith("(s)") and largest < 1:
        unit, size = ("ms", 1e-3) if largest >= 1e-3 else ("µs", 1e-6)
        return f"{name.removesuffix('(s)')}({unit})", size
    for word, size in (("trillions", 1e12), ("billions", 1e9), ("millions", 1e6)):
        if largest >= size and not name.endswith(")"):
            return f"{name} ({word})", size
    return name, 1


def name_axis(axis: Axis, name: str, largest: float) -> None:
    label, unit = readable_unit(name, largest)
    axis.set_label_text(label)
    axis.set_major_formatter(lambda value, _: plain_number(value / unit))
