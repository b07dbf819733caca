"""Where a step's time goes: computation, communication and waiting for slower ranks."""

from typing import Any

from matplotlib.axes import Axes
from matplotlib.figure import Figure

from .layout import panel_grid
from .report import Columns, Report, Row, grouped, refusal, varying
from .series import describe, telling_columns
from .style import colour, name_axis, readable_unit

PARTS = {
    "compute_fraction": "computation",
    "comm_fraction": "communication",
    "wait_fraction": "waiting",
}
NOTE: dict[str, Any] = {"xytext": (3, 0), "textcoords": "offset points", "va": "center", "size": 7}
MOST_BARS = 120
WIDEST_RANGE = 30  # of the times on one linear axis


def bar_names(rows: list[Row], columns: Columns) -> list[str]:
    keys = [name for name in columns.phrases if name not in ("hosts", "gpus", "weak_base_N")]
    if "scaling" in rows[0]:
        keys.remove("N")
    telling = telling_columns(rows, keys)
    names = []
    for row in rows:
        count = "cpu_threads" if row["exchange"] == "none" and row["gpus"] == "0" else "mpi_ranks"
        other = "mpi_ranks" if count == "cpu_threads" else "cpu_threads"
        peers = [own for own in rows if own["backend"] == row["backend"]]
        named = [name for name in telling if name != other or varying(peers, [other])]
        name = describe(row, [key for key in keys if key in ("backend", count, *named)], columns)
        names.append(name + (" (oversubscribed)" if row["oversubscribed"] else ""))
    return names


def draw_stacks(axes: Axes, rows: list[Row], names: list[str], in_shares: bool) -> None:
    """Each bar ends with what its length does not show."""
    places = range(len(rows))
    seconds = [float(row["seconds_per_step"]) for row in rows]
    wholes = [100.0] * len(rows) if in_shares else seconds
    ends = [0.0] * len(rows)
    for style, (column, label) in enumerate(PARTS.items()):
        if not any(row[column] for row in rows):
            continue
        if column == "comm_fraction" and not all(row["wait_fraction"] for row in rows):
            label += ", with any waiting that was not recorded"
        parts = [float(row[column] or 0) * whole for row, whole in zip(rows, wholes, strict=True)]
        axes.barh(places, parts, left=ends, height=0.7, color=colour(style), label=label)
        ends = [end + part for end, part in zip(ends, parts, strict=True)]
    for place, row, end, time in zip(places, rows, ends, seconds, strict=True):
        unit, size = readable_unit("(s)", time)
        # A share has the colour of its part, which may be too thin to see.
        notes = {
            colour(style): f"{float(row[name]):.1%}"
            for style, name in enumerate(PARTS)
            if style > 0 and row[name] and row["mpi_ranks"] != "1"
        }
        if in_shares:
            notes = {"black": f"{time / size:.3g} {unit.strip('()')}"}
        anchor: Any = {"xy": (end, place)}
        for own, text in notes.items():
            note = axes.annotate(text, **anchor, **NOTE, color=own)
            anchor = {"xy": (1, 0.5), "xycoords": note}
    axes.set_yticks(places, names)
    axes.set_ylim(len(rows) - 0.4, -0.6)
    axes.grid(False, axis="y")


def breakdown(report: Report) -> Figure | None:
    """Of a study, strong scaling if it has that."""
    study = report.tables["scaling"]
    strong = [row for row in study if row["scaling"] == "strong"]
    return draw_breakdown(strong or study or report.tables["curves"], report.columns)


def weak_breakdown(report: Report) -> Figure | None:
    study = report.tables["scaling"]
    weak = [row for row in study if row["scaling"] == "weak"]
    return draw_breakdown(weak, report.columns) if len(weak) < len(study) else None


def draw_breakdown(rows: list[Row], columns: Columns) -> Figure | None:
    """A panel for each curve's size in a scaling study, and otherwise one for all the cases."""
    rows = [row for row in rows if row.get("compute_fraction") and row["seconds_per_step"]]
    if not rows:
        return None
    if len(rows) > MOST_BARS:
        raise refusal(f"a breakdown shows at most {MOST_BARS} cases; choose some with --where")
    is_study = "scaling" in rows[0]
    rows = [row | {"N": ""} if is_study and row["weak_base_N"] else row for row in rows]
    sizes = ["N", "weak_base_N"] if is_study else []
    panels = grouped(rows, sizes)
    seconds = [float(row["seconds_per_step"]) for row in rows]
    in_shares = max(seconds) > WIDEST_RANGE * min(seconds)

    height = 0.35 + (0.19 * len(rows) + 0.45) / len(panels)
    figure, all_axes = panel_grid("Where the time goes", len(panels), height, is_wide=True)
    if grid := all_axes[0].get_gridspec():
        grid.set_height_ratios([len(panel) for panel in panels])
    for axes, panel in zip(all_axes, panels, strict=True):
        draw_stacks(axes, panel, bar_names(panel, columns), in_shares)
        shared = [name for name in ("N", *sizes[1:], "precision") if not varying(panel, [name])]
        title = describe(panel[0], shared, columns)
        axes.set_title(f"{panel[0]['scaling']} scaling, {title}" if is_study else title)
        axes.set_xlim(0, 120 if in_shares else 1.05 * max(seconds))
        if in_shares:
            axes.set_xticks(range(0, 101, 25))
            axes.set_xlabel("share of a step (%)")
        else:
            name_axis(axes.xaxis, "time per step (s)", max(seconds))
        if axes is not all_axes[-1]:
            axes.set_xlabel("")
            axes.tick_params(labelbottom=False)
    return figure
