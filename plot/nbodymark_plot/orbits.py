"""The driver's snapshots: the bodies' paths, and how well the run kept what should not change."""

import csv
import math
import re
import sys
from pathlib import Path

from matplotlib.axes import Axes
from matplotlib.figure import Figure

from .layout import panel_grid
from .report import printable, refusal
from .style import DASHES, colour, colours, plain_number

BODY_COLUMNS = ["step", "time", "id", "mass", "x", "y", "z", "vx", "vy", "vz"]
TOTAL_COLUMNS = ["step", "time", "energy", "lx", "ly", "lz"]
MOST_PATHS = 21  # as many as have a colour and dashes of their own
UNITS = "the bodies' units"

Record = dict[str, float]


def holds_snapshots(file: str) -> bool:
    """Reading a pipe would use up its first line."""
    if not Path(file).is_file():
        return False
    with open(file, encoding="utf-8-sig", errors="replace") as stream:
        start = stream.readline(200).lower()
    return set(re.findall("[a-z]+", start)) >= set(BODY_COLUMNS)


def unit_of(path: Path, column: str) -> str:
    with path.open(encoding="utf-8-sig", errors="replace") as stream:
        found = re.search(rf"\b{column} \[([\w/()]+)\]", stream.readline(200))
    return found[1] if found else UNITS


def read_records(path: Path, columns: list[str]) -> tuple[list[Record], dict[float, str]]:
    """Also returns the bodies' names by id, if the file has them."""
    records = []
    body_names = {}
    with path.open(encoding="utf-8-sig", errors="replace", newline="") as stream:
        lines = csv.reader(stream, skipinitialspace=True)
        try:
            names = [name.split("[")[0].strip().lower() for name in next(lines, [])]
            if names[: len(columns)] != columns:
                raise ValueError(f"the header must be {','.join(columns)}, with commas")
            for cells in filter(any, lines):
                numbers = [float(cell) for cell in cells[: len(columns)]]
                if len(numbers) < len(columns) or not all(map(math.isfinite, numbers)):
                    raise ValueError(f"a row needs {len(columns)} finite numbers")
                records.append(dict(zip(columns, numbers, strict=True)))
                if "name" in names[: len(cells)] and "id" in columns:
                    # An apostrophe keeps a name such as -x from being a spreadsheet's formula.
                    name = cells[names.index("name")].removeprefix("'")
                    body_names[records[-1]["id"]] = printable(name)
        except (ValueError, csv.Error) as error:
            raise refusal(f"{path}:{lines.line_num}: {error}") from error
    if not records:
        raise refusal(f"{path} has no rows")
    return sorted(records, key=lambda record: record["step"]), body_names


def draw_paths(
    axes: Axes, paths: list[list[Record]], names: list[str], upward: str, unit: str
) -> None:
    """The first paths lie on top and are thinnest, so that bodies on one curve all show."""
    for at, (path, name) in enumerate(zip(paths[:MOST_PATHS], names, strict=False)):
        xs, ys = [body["x"] for body in path], [body[upward] for body in path]
        axes.plot(
            xs,
            ys,
            color=colour(at),
            linestyle=DASHES[at // len(colours()) % len(DASHES)],
            linewidth=1 + 1.5 * at if len(paths) <= 3 else 1,
            zorder=3 - at / 100,
            label=" " + name,
        )
        axes.plot(xs[-1], ys[-1], "o", color=colour(at), markeredgecolor="white", ms=7, zorder=4)
    axes.plot([], [], "o", color="0.35", ms=5, label="last position", gid="key")
    rest = [path[-1] for path in paths[MOST_PATHS:]]
    if rest:  # they do not widen the view, which a few far bodies would
        axes.autoscale_view()
        axes.autoscale(False)
        xs, ys = [body["x"] for body in rest], [body[upward] for body in rest]
        axes.plot(
            xs, ys, ".", color="#999999", ms=2, zorder=1, rasterized=True, label="other bodies"
        )
    axes.set_aspect("equal", adjustable="box" if rest else "datalim")
    axes.set(xlabel=f"x ({unit})", ylabel=f"{upward} ({unit})")
    axes.locator_params(nbins=5)
    axes.xaxis.set_major_formatter(plain_number)
    axes.yaxis.set_major_formatter(plain_number)


def orbits_figure(
    bodies: list[Record], names: dict[float, str], length_unit: str, time_unit: str
) -> Figure:
    by_id: dict[float, list[Record]] = {}
    for body in bodies:
        by_id.setdefault(body["id"], []).append(body)
    paths = [by_id[name] for name in sorted(by_id)]
    if len(set(map(len, paths))) > 1:
        raise refusal("some snapshots lack bodies that others have; is the file truncated?")
    views = ["y", "z"] if any(body["z"] for body in bodies) else ["y"]
    span = f"t = {bodies[0]['time']:g} to {bodies[-1]['time']:g}"
    span += "" if time_unit == UNITS else f" {time_unit}"
    figure, all_axes = panel_grid(f"Orbits of {len(paths)} bodies, from {span}", len(views), 3.2)
    labels = [names.get(key) or f"body {key:.0f}" for key in sorted(by_id)[:MOST_PATHS]]
    labels = [
        f"{name} ({at + 1})" if labels.count(name) > 1 else name for at, name in enumerate(labels)
    ]
    for axes, upward in zip(all_axes, views, strict=True):
        draw_paths(axes, paths, labels, upward, length_unit)
    return figure


def conserved_figure(totals: list[Record], time_unit: str) -> Figure:
    """Angular momentum is not shown relative to itself, as it is often 0."""
    first = totals[0]
    times = [total["time"] for total in totals]
    changes = [
        (total["energy"] - first["energy"]) / (abs(first["energy"]) or 1) for total in totals
    ]
    most = plain_number(float(f"{max(map(abs, changes)):.2g}"))
    title = f"Energy changed by at most {most}{' of itself' if first['energy'] else ''}"
    figure, (energy, momentum) = panel_grid(title, 2, 2.2, is_wide=True)
    energy.plot(times, changes, color=colour(0))
    energy.set_ylabel("(E - E₀) / |E₀|" if first["energy"] else f"E ({UNITS})")
    energy.set_title(f"Energy, from E₀ = {first['energy']:.10g}")
    for style, axis in enumerate(("lx", "ly", "lz"), 1):
        moved = [total[axis] - first[axis] for total in totals]
        momentum.plot(times, moved, color=colour(style), label=axis.capitalize())
    size = math.hypot(first["lx"], first["ly"], first["lz"])
    momentum.set_title(f"Angular momentum, from |L₀| = {size:.4g}")
    momentum.set(xlabel=f"time ({time_unit})", ylabel=f"L - L₀ ({UNITS})")
    for axes in (energy, momentum):
        axes.xaxis.set_major_formatter(plain_number)
        axes.yaxis.set_major_formatter(plain_number)
    return figure


def snapshot_figures(files: list[str]) -> dict[str, Figure]:
    if len(files) > 1:
        raise refusal("a file of snapshots is drawn on its own; name no other file")
    path = Path(files[0])
    bodies, names = read_records(path, BODY_COLUMNS)
    time_unit = unit_of(path, "time")
    figures = {"orbits": orbits_figure(bodies, names, unit_of(path, "x"), time_unit)}
    beside = path.with_suffix(".totals.csv")
    if not beside.is_file():
        why = f"no energy or angular momentum is drawn, as {beside} is missing"
        print(f"nbodymark: warning: {why}", file=sys.stderr)
        return figures
    totals, _ = read_records(beside, TOTAL_COLUMNS)
    moments = {(body["step"], body["time"]) for body in bodies}
    if not moments <= {(total["step"], total["time"]) for total in totals}:
        raise refusal(f"{beside} is from another run than {path}: their times differ")
    return figures | {"conserved": conserved_figure(totals, time_unit)}
