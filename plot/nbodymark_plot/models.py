"""Figures of models: the fits with their intervals, and predicted against actual."""

import math

from matplotlib import ticker
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from .layout import panel_grid
from .report import Row, grouped, varying
from .style import MARKERS, REFERENCE_LINE, colour, plain_log_axis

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


def labels_of(tables: dict[str, list[Row]]) -> Labels:
    return {row["name"]: row for row in tables["labels"]}


def axis_name(label: Row) -> str:
    return label["label"] + (label["unit"] and f" ({label['unit']})")


def amount(cell: str, unit: str = "") -> str:
    value = float(cell)
    return f"{value:,.0f} {unit}".strip() if 100 <= value < 1e7 else f"{value:.3g} {unit}".strip()


def settings(row: Row, columns: list[str]) -> str:
    return ", ".join(f"{name} = {float(row[name]):,.10g}" for name in columns)


class ModelRows:
    """The rows of each table that belong to the model with these curves."""

    def __init__(self, curves: list[Row], tables: dict[str, list[Row]]) -> None:
        rows, self.points, formulas = (
            like(tables[name], curves[0], model_columns(curves[0]))
            for name in ("rows", "points", "formulas")
        )
        self.curves, self.formula = curves, formulas[0]
        # Those that vary, from the one that the curves follow.
        self.parameters = varying([*curves, *self.points, *rows], parameters_of(curves[0]))
        self.parameters.sort(key=lambda name: -len({row[name] for row in curves}))
        fitted = {settings(row, self.parameters) for row in self.points}
        self.forecasts = [row for row in rows if not row["actual"]]
        self.tested = [
            row for row in rows if row["actual"] and settings(row, self.parameters) not in fitted
        ]


def finding(model: ModelRows, labels: Labels) -> str:
    """The furthest forecast or, without any, how well the formula predicts."""
    label = labels[model.formula["metric"]]
    if not (forecasts := model.forecasts or model.tested):
        error = float(model.formula["error_percent"])
        return f"{label['label']}: the formula misses unseen points by {error:.1f}% on average"
    row = max(forecasts, key=lambda row: [float(row[name]) for name in model.parameters])
    unit = label["unit"]
    measured = row["actual"] and f"; measured {amount(row['actual'], unit)}"
    return (
        f"{label['label']}: {amount(row['predict'], unit)} forecast at"
        f" {settings(row, model.parameters)}\n"
        f"90% interval {amount(row['low'])} to {amount(row['high'], unit)}{measured}"
    )


def case_name(row: Row) -> str:
    return ", ".join(row[name] for name in model_columns(row)[1:] if row[name] not in ("", "none"))


def findings(tables: dict[str, list[Row]]) -> list[tuple[ModelRows, str]]:
    """Each model, with its case and what it found on separate lines."""
    labels = labels_of(tables)
    which = model_columns(tables["curves"][0])
    models = [ModelRows(curves, tables) for curves in grouped(tables["curves"], which)]
    return [(model, f"{case_name(model.curves[0])}\n{finding(model, labels)}") for model in models]


def on_one_line(text: str) -> str:
    return text.strip().replace("\n", "; ")


def log_axes(axes: Axes) -> None:
    axes.set(xscale="log", yscale="log")
    plain_log_axis(axes.xaxis)
    plain_log_axis(axes.yaxis)


def draw_fit(axes: Axes, model: ModelRows) -> None:
    curves, points = model.curves, model.points
    along, *others = model.parameters
    drawn = {settings(row, others) for row in curves}
    if rest := [row for row in points if settings(row, others) not in drawn]:
        label = f"measured at other {', '.join(others)}"
        axes.plot(numbers(rest, along), numbers(rest, "actual"), ".", color="0.7", label=label)
    for style, curve in enumerate(grouped(curves, others)):
        x, hue = numbers(curve, along), colour(style)
        label = settings(curve[0], others) or "model"
        axes.plot(x, numbers(curve, "predict"), color=hue, label=label.lstrip("_"))
        low, high = numbers(curve, "low"), numbers(curve, "high")
        axes.fill_between(x, low, high, color=hue, alpha=0.15, linewidth=0)
        own = like(points, curve[0], others)
        axes.plot(numbers(own, along), numbers(own, "actual"), MARKERS[style], color=hue, ms=5)
        if any(row["basis"] != "formula" for row in curve):
            axes.plot(x, numbers(curve, "formula_value"), ":", color=hue, linewidth=1)
    axes.plot([], [], "o", color="0.5", ms=5, label="measured")
    if any(row["basis"] != "formula" for row in curves):
        axes.plot([], [], ":", color="0.3", linewidth=1, label="the formula alone")

    if tested := model.tested:
        x, y = numbers(tested, along), numbers(tested, "actual")
        axes.plot(x, y, "x", color="0.2", ms=4, label="measured, not fitted")
    if forecasts := model.forecasts:
        x, y = numbers(forecasts, along), numbers(forecasts, "predict")
        axes.vlines(x, numbers(forecasts, "low"), numbers(forecasts, "high"), "0.2", linewidth=1)
        axes.plot(x, y, "D", color="0.2", mfc="white", ms=5, label="forecast, with 90% interval")
    axes.legend(loc="center left", bbox_to_anchor=(1, 0.5))

    log_axes(axes)
    if all(math.log2(x).is_integer() for x in numbers(points, along) if x > 0):
        axes.xaxis.set_major_locator(ticker.LogLocator(base=2, numticks=8))
        axes.xaxis.set_major_formatter("{x:,.10g}")


def fits_figure(tables: dict[str, list[Row]], labels: Labels) -> Figure:
    models, titles = zip(*findings(tables), strict=True)
    headline = titles[0] if len(models) == 1 else "Models and their measurements"
    figure, all_axes = panel_grid(headline.strip(), len(models), 3.3, is_wide=True)
    for axes, model, title in zip(all_axes, models, titles, strict=True):
        draw_fit(axes, model)
        axes.set_xlabel(axis_name(labels[model.parameters[0]]))
        axes.set_ylabel(axis_name(labels[model.formula["metric"]]))
        if len(models) > 1:
            axes.set_title(title.strip())
        if caveats := [row["caveat"] for row in (*model.tested, *model.forecasts) if row["caveat"]]:
            axes.set_xlabel(f"{axes.get_xlabel()}\nCaution: {caveats[-1]}.")
    return figure


def accuracy_figure(tested: list[list[Row]], labels: Labels) -> Figure:
    headline = "Predicted against actual on unseen rows, with 90% intervals"
    figure, all_axes = panel_grid(headline, len(tested), 3)
    for axes, rows in zip(all_axes, tested, strict=True):
        actual, hue = numbers(rows, "actual"), colour(0)
        axes.vlines(actual, numbers(rows, "low"), numbers(rows, "high"), color=hue, alpha=0.2)
        axes.plot(actual, numbers(rows, "predict"), ".", color=hue)
        ends = [min(actual), max(actual)]
        axes.plot(ends, ends, **REFERENCE_LINE)
        name = axis_name(labels[rows[0]["metric"]])
        axes.set(xlabel=f"actual {name}", ylabel=f"predicted {name}")
        axes.set_title(case_name(rows[0]))
        log_axes(axes)
    return figure


def model_figures(tables: dict[str, list[Row]]) -> dict[str, Figure]:
    labels = labels_of(tables)
    figures = {"fits": fits_figure(tables, labels)}
    if measured := [row for row in tables["rows"] if row["error_percent"]]:
        figures["predicted"] = accuracy_figure(
            grouped(measured, model_columns(measured[0])), labels
        )
    return figures
