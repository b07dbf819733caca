"""Figures of models: the fits with their intervals, and predicted against actual."""

import math
import textwrap

from matplotlib import ticker
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from .figures import COLOURS, MARKERS, plain_log_axis
from .report import Row, grouped, varying

Labels = dict[str, Row]  # by column


def parameters_of(row: Row) -> list[str]:
    return list(row)[: list(row).index("metric")]


def model_columns(row: Row) -> list[str]:
    """The metric and the groups, which tell one model from another."""
    names = list(row)
    groups = names[names.index("high") + 1 : names.index("formula_value") - 1]
    return ["metric", *(name for name in groups if name != "best")]


def like(rows: list[Row], example: Row, columns: list[str]) -> list[Row]:
    return [row for row in rows if all(row[name] == example[name] for name in columns)]


def numbers(rows: list[Row], column: str) -> list[float]:
    return [float(row[column] or "nan") for row in rows]


def axis_name(label: Row) -> str:
    return label["label"] + (label["unit"] and f" ({label['unit']})")


def amount(cell: str, unit: str = "") -> str:
    value = float(cell)
    return f"{value:,.0f} {unit}".strip() if 100 <= value < 1e7 else f"{value:.3g} {unit}".strip()


def settings(row: Row, columns: list[str]) -> str:
    return ", ".join(f"{name} = {float(row[name]):,.10g}" for name in columns)


def followed(curves: list[Row]) -> str:
    return max(parameters_of(curves[0]), key=lambda name: len({row[name] for row in curves}))


def finding(curves: list[Row], rows: list[Row], formula: Row, labels: Labels) -> str:
    """The furthest forecast or, without any, how well the formula predicts."""
    label, along = labels[formula["metric"]], followed(curves)
    forecasts = [row for row in rows if not row["actual"]]
    if not forecasts:
        error = float(formula["error_percent"])
        return f"{label['label']}: the formula misses unseen points by {error:.1f}% on average"
    parameters = parameters_of(curves[0])
    row = max(forecasts, key=lambda row: [float(row[name]) for name in (along, *parameters)])
    return (
        f"{label['label']}: {amount(row['predict'], label['unit'])} forecast at"
        f" {settings(row, varying([*curves, *rows], parameters))}"
        f" (90% interval {amount(row['low'])} to {amount(row['high'], label['unit'])})"
    )


def case_name(row: Row) -> str:
    return ", ".join(filter(None, (row[name] for name in model_columns(row)[1:])))


def panels(headline: str, count: int) -> tuple[Figure, list[Axes]]:
    across = min(count, 2)
    down = math.ceil(count / across)
    figure = Figure(figsize=(5.5 * across + 1.5, 4.2 * down + 0.6), layout="constrained")
    figure.suptitle(textwrap.fill(headline, 52 * across + 10), fontweight="bold")
    all_axes = [figure.add_subplot(down, across, index + 1) for index in range(count)]
    for axes in all_axes:
        axes.set(xscale="log", yscale="log")
        axes.grid(color="0.9")
        axes.spines[["top", "right"]].set_visible(False)
    return figure, all_axes


def name_panel(axes: Axes, *lines: str) -> None:
    axes.set_title("\n".join(textwrap.fill(line, 66) for line in lines if line), fontsize="medium")


def draw_fit(axes: Axes, curves: list[Row], points: list[Row], rows: list[Row]) -> None:
    along = followed(curves)
    others = [
        name for name in varying([*curves, *points], parameters_of(curves[0])) if name != along
    ]
    rest = points
    for style, curve in enumerate(grouped(curves, others)):
        x, colour = numbers(curve, along), COLOURS[style]
        label = settings(curve[0], others) or "model"
        axes.plot(x, numbers(curve, "predict"), color=colour, label=" " + label)
        low, high = numbers(curve, "low"), numbers(curve, "high")
        axes.fill_between(x, low, high, color=colour, alpha=0.15, linewidth=0)
        own = like(points, curve[0], others)
        axes.plot(numbers(own, along), numbers(own, "actual"), MARKERS[style], color=colour, ms=5)
        rest = [row for row in rest if row not in own]
        if any(row["basis"] != "formula" for row in curve):
            axes.plot(x, numbers(curve, "formula_value"), ":", color=colour, linewidth=1)
    if rest:
        axes.plot(numbers(rest, along), numbers(rest, "actual"), ".", color="0.7", zorder=1)
    axes.plot([], [], "o", color="0.5", ms=5, label="measured")
    if any(row["basis"] != "formula" for row in curves):
        axes.plot([], [], ":", color="0.3", linewidth=1, label="the formula alone")

    fitted = {tuple(row[name] for name in (along, *others)) for row in points}
    unseen = [row for row in rows if tuple(row[name] for name in (along, *others)) not in fitted]
    if tested := [row for row in unseen if row["actual"]]:
        x, y = numbers(tested, along), numbers(tested, "actual")
        axes.plot(x, y, "x", color="0.2", ms=4, label="measured, not fitted")
    if forecasts := [row for row in rows if not row["actual"]]:
        x, y = numbers(forecasts, along), numbers(forecasts, "predict")
        axes.vlines(x, numbers(forecasts, "low"), numbers(forecasts, "high"), "0.2", linewidth=1)
        axes.plot(x, y, "D", color="0.2", mfc="white", ms=5, label="forecast, with 90% interval")
    axes.legend(frameon=False, fontsize="small")

    plain_log_axis(axes.xaxis)
    if all(math.log2(x).is_integer() for x in numbers(points, along) if x > 0):
        axes.xaxis.set_major_locator(ticker.LogLocator(base=2, numticks=8))
        axes.xaxis.set_major_formatter("{x:,.10g}")
    plain_log_axis(axes.yaxis)


def fits_figure(tables: dict[str, list[Row]], labels: Labels) -> Figure:
    which = model_columns(tables["curves"][0])
    models = grouped(tables["curves"], which)
    rows = [like(tables["rows"], curves[0], which) for curves in models]
    findings = [
        finding(curves, own, like(tables["formulas"], curves[0], which)[0], labels)
        for curves, own in zip(models, rows, strict=True)
    ]
    first = ", ".join(filter(None, (case_name(models[0][0]), findings[0])))
    figure, all_axes = panels(first, len(models))
    for axes, curves, own, found in zip(all_axes, models, rows, findings, strict=True):
        draw_fit(axes, curves, like(tables["points"], curves[0], which), own)
        axes.set_xlabel(axis_name(labels[followed(curves)]))
        axes.set_ylabel(axis_name(labels[curves[0]["metric"]]))
        if len(models) > 1:
            name_panel(axes, case_name(curves[0]), found)
        if caveats := [row["caveat"] for row in own if row["caveat"]]:
            note = textwrap.fill(f"Caution: {caveats[-1]}.", 44)
            axes.text(0.98, 0.02, note, transform=axes.transAxes, ha="right", fontsize="small")
    return figure


def accuracy_figure(tested: list[list[Row]], labels: Labels) -> Figure:
    headline = "Predicted against actual on unseen rows, with 90% intervals"
    figure, all_axes = panels(headline, len(tested))
    for axes, rows in zip(all_axes, tested, strict=True):
        actual, colour = numbers(rows, "actual"), COLOURS[0]
        axes.vlines(actual, numbers(rows, "low"), numbers(rows, "high"), color=colour, alpha=0.2)
        axes.plot(actual, numbers(rows, "predict"), ".", color=colour)
        ends = [min(actual), max(actual)]
        axes.plot(ends, ends, "--", color="0.3", linewidth=1)
        name = axis_name(labels[rows[0]["metric"]])
        axes.set(xlabel=f"actual {name}", ylabel=f"predicted {name}")
        name_panel(axes, case_name(rows[0]))
        plain_log_axis(axes.xaxis)
        plain_log_axis(axes.yaxis)
    return figure


def model_figures(tables: dict[str, list[Row]]) -> dict[str, Figure]:
    labels = {row["name"]: row for row in tables["labels"]}
    figures = {"fits": fits_figure(tables, labels)}
    if measured := [row for row in tables["rows"] if row["error_percent"]]:
        figures["predicted"] = accuracy_figure(
            grouped(measured, model_columns(measured[0])), labels
        )
    return figures
