"""Figures of models: the fits with their intervals, and predicted against actual."""

import math

from matplotlib.axes import Axes
from matplotlib.figure import Figure

from .figures import COLOURS, MARKERS, plain_log_axis
from .report import Row, grouped, varying


def parameters_of(row: Row) -> list[str]:
    return list(row)[: list(row).index("metric")]


def groups_of(row: Row) -> list[str]:
    return [name for name in list(row)[list(row).index("high") + 1 :] if name != "best"]


def numbers(rows: list[Row], column: str) -> list[float]:
    return [float(row[column] or "nan") for row in rows]


def panels(title: str, models: list[list[Row]]) -> tuple[Figure, list[Axes]]:
    across = min(len(models), 2)
    down = math.ceil(len(models) / across)
    figure = Figure(figsize=(5.5 * across + 0.5, 3.7 * down + 0.4), layout="constrained")
    figure.suptitle(title, fontweight="bold")
    all_axes = [figure.add_subplot(down, across, index + 1) for index in range(len(models))]
    for axes, rows in zip(all_axes, models, strict=True):
        names = [rows[0][column] for column in ("metric", *groups_of(rows[0]))]
        axes.set_title(", ".join(filter(None, names)), fontsize="medium", wrap=True)
        axes.grid(color="0.9")
        axes.spines[["top", "right"]].set_visible(False)
    return figure, all_axes


def draw_fit(axes: Axes, curves: list[Row], rows: list[Row]) -> None:
    along, *others = varying(curves, parameters_of(curves[0]))
    axes.plot(numbers(rows, along), numbers(rows, "actual"), ".", color="0.7", label="measured")
    for style, curve in enumerate(grouped(curves, others)):
        x, colour = numbers(curve, along), COLOURS[style]
        label = ", ".join(f"{name} = {curve[0][name]}" for name in others) or "fit"
        axes.plot(x, numbers(curve, "predict"), color=colour, label=" " + label)
        low, high = numbers(curve, "low"), numbers(curve, "high")
        axes.fill_between(x, low, high, color=colour, alpha=0.15, linewidth=0)
        own = [row for row in rows if all(row[name] == curve[0][name] for name in others)]
        axes.plot(numbers(own, along), numbers(own, "actual"), MARKERS[style], color=colour, ms=4)
    axes.set(xscale="log", yscale="log", xlabel=along, ylabel=curves[0]["metric"])
    axes.legend(frameon=False, fontsize="small")


def draw_accuracy(axes: Axes, rows: list[Row]) -> None:
    actual = numbers(rows, "actual")
    axes.vlines(actual, numbers(rows, "low"), numbers(rows, "high"), color=COLOURS[0], alpha=0.2)
    axes.plot(actual, numbers(rows, "predict"), ".", color=COLOURS[0])
    ends = [min(actual), max(actual)]
    axes.plot(ends, ends, "--", color="0.3", linewidth=1)
    axes.set(xscale="log", yscale="log", xlabel="actual", ylabel="predicted")


def model_figures(rows: list[Row], curves: list[Row]) -> dict[str, Figure]:
    which = ["metric", *groups_of(curves[0])]
    measured = [row for row in rows if row["error_percent"]]
    models = grouped(curves, which)
    fits, fit_axes = panels("Fits, with 90% intervals", models)
    for axes, curve in zip(fit_axes, models, strict=True):
        own = [row for row in measured if all(row[name] == curve[0][name] for name in which)]
        draw_fit(axes, curve, own)
    figures = {"fits": fits}
    if tested := grouped(measured, which):
        figures["predicted"], accuracy_axes = panels(
            "Predicted against actual, on unseen rows", tested
        )
        for axes, own in zip(accuracy_axes, tested, strict=True):
            draw_accuracy(axes, own)
    for figure in figures.values():
        for axes in figure.axes:
            plain_log_axis(axes.xaxis)
            plain_log_axis(axes.yaxis)
    return figures
