"""Which rows make a series, what it is called, and how it looks."""

import textwrap
from dataclasses import dataclass

from .report import Columns, Row, grouped, varying


@dataclass(frozen=True)
class Chart:
    name: str
    title: str
    rows: list[Row]
    x: str
    y: tuple[str, str, str]  # the columns of the value and its interval
    y_name: str
    panel_by: list[str]
    spans: tuple[str, ...] = ()  # columns that change along a curve
    log_y: bool = False
    level: float | None = None  # a reference line
    top: float | None = None
    band: str = "95% interval"
    suits_rows: bool = True  # otherwise it is drawn only on request

    def drawable_rows(self) -> list[Row]:
        """A logarithmic axis has no place for 0."""
        rows = [row for row in self.rows if float(row.get(self.x) or 0) > 0 and row[self.y[0]]]
        return [row for row in rows if not self.log_y or float(row[self.y[0]]) > 0]

    def candidates(self, columns: Columns) -> list[str]:
        """The columns that may tell its curves apart."""
        return [column for column in columns.phrases if column not in (self.x, *self.spans)]


def describe(row: Row, names: list[str], columns: Columns) -> str:
    words = []
    for column in names:
        value = row.get(column, "")
        if column == "file":
            value = columns.file_names.get(value, value)
        if column == "in_place" and value:
            value = "in place" if value == "1" else "out of place"
        if column == "ranks" and row.get("operation") and not value:
            value = "unknown"
        if value and value != "none":
            phrase = columns.phrases[column].replace("(s)", "" if value == "1" else "s")
            words.append(phrase.format(textwrap.shorten(value, 60) if " " in value else value))
    return ", ".join(words)


def telling_columns(rows: list[Row], candidates: list[str]) -> list[str]:
    """The fewest of the first columns that tell apart all the curves that the candidates do."""
    chosen: list[str] = []
    for column in varying(rows, candidates):
        if len(grouped(rows, [*chosen, column])) > len(grouped(rows, chosen)):
            chosen.append(column)
    return chosen


class Palette:
    """Gives a series one style in all the charts that it is in."""

    def __init__(self, charts: list[Chart], columns: Columns) -> None:
        self._telling = set(columns.series)
        self._styles: dict[bool, dict[str, int]] = {}
        self._columns = columns
        for chart in charts:
            inside = [name for name in chart.candidates(columns) if name not in chart.panel_by]
            inside.sort(key=lambda name: name not in columns.series)
            for panel in grouped(chart.drawable_rows(), chart.panel_by):
                self._telling.update(telling_columns(panel, inside))
        for chart in charts:
            for curve in grouped(chart.drawable_rows(), self.series_columns(chart)):
                self.style(chart, curve[0])

    def series_columns(self, chart: Chart) -> list[str]:
        return [name for name in chart.candidates(self._columns) if name in self._telling]

    def style(self, chart: Chart, row: Row) -> int:
        styles = self._styles.setdefault(chart.x == "size", {})
        name = describe(row, self.series_columns(chart), self._columns)
        return styles.setdefault(name, len(styles))
