"""The MPI functions in which a profiled application spends its time."""

from matplotlib.figure import Figure

from .layout import panel_grid
from .report import Report
from .style import colour

MOST_FUNCTIONS = 10


def calls(report: Report) -> Figure | None:
    rows = report.tables["calls"][:MOST_FUNCTIONS]
    if not rows:
        return None
    title = f"MPI calls in the last run: {rows[0]['application']}, ranks = {rows[0]['ranks']}"
    figure, (axes,) = panel_grid(title, 1, 0.8 + 0.19 * len(rows), is_wide=True)
    places = range(len(rows))
    axes.barh(places, [float(row["percent_of_runtime"]) for row in rows], color=colour(0))
    axes.set_yticks(places, [row["function"] for row in rows])
    axes.set_ylim(len(rows) - 0.4, -0.6)
    axes.set_xlabel("share of the runtime (%)")
    axes.grid(False, axis="y")
    return figure
