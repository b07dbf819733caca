"""Which charts of curves the rows give."""

from collections.abc import Callable
from dataclasses import replace

from .report import Columns, Row, grouped, varying
from .series import Chart
from .style import TIMES

MEDIANS = ("median", "low", "high")
SPEEDUPS = ("speedup", "speedup_low", "speedup_high")
SPREAD = ("mpi_ranks", "hosts", "gpus")

Tables = dict[str, list[Row]]


def nbody_rows(rows: list[Row]) -> list[Row]:
    return [row for row in rows if row.get("N")]


def message_rows(rows: list[Row]) -> list[Row]:
    """The size is the total, where that is known. Pairs of hosts go in the heat map instead."""
    return [
        row | {"size": row["total_bytes"] or row["bytes"]}
        for row in rows
        if not row.get("N")
        and not row.get("host_a")
        and "total_bytes" in row
        and not row.get("check")
    ]


def by_call(rows: list[Row]) -> list[str]:
    """Most operations have no placement to speak of."""
    return ["operation", *(["in_place"] if any(row["in_place"] == "1" for row in rows) else [])]


def metric_of(rows: list[Row]) -> str:
    return rows[0]["metric"] if rows else ""


def in_percent(row: Row, names: tuple[str, ...], whole: float = 1) -> Row:
    return row | {name: row[name] and str(100 * float(row[name]) / whole) for name in names}


def against_n(tables: Tables, columns: Columns) -> list[Row]:
    """The driver takes fewer threads for few bodies, which makes no series of its own."""
    rows = [row | {"weak_base_N": ""} for row in nbody_rows(tables["curves"])]
    for series in grouped(
        rows, [key for key in columns.phrases if key not in ("N", "cpu_threads")]
    ):
        if varying(series, ["cpu_threads"]) and len(grouped(series, ["N"])) == len(series):
            most = max(int(row["cpu_threads"] or 0) for row in series)
            for row in series:
                row["cpu_threads"] = f"up to {most}"
    return rows


def follows_n(rows: list[Row], tables: Tables) -> bool:
    """A scaling study's few sizes make no curve against N."""
    curves = grouped(rows, ["backend", "mpi_ranks", "cpu_threads"])
    return not tables["scaling"] or any(len(grouped(curve, ["N"])) > 2 for curve in curves)


def rate_chart(tables: Tables, columns: Columns) -> Chart:
    rows = against_n(tables, columns)
    rates = [float(row["median"]) for row in rows if row["median"]]
    wide = bool(rates) and max(rates) > 30 * min(rates) and bool(varying(rows, ["N"]))
    metric = metric_of(rows)
    name = columns.axis_name(metric).split(" (")[0].split(",")[0]
    title = f"{name[:1].upper()}{name[1:]} against N"
    suits_rows = follows_n(rows, tables)
    return Chart("rate", title, rows, "N", MEDIANS, metric, [], log_y=wide, suits_rows=suits_rows)


def weak_start(row: Row) -> str:
    """Curves from different bases must not share a panel."""
    workers = round(float(row["workers"]) / float(row["ideal"]))
    kind = "cores" if row["gpus"] == "0" else "GPUs"
    return row["weak_base_N"] + (f" on {workers} {kind}" if workers > 1 else "")


def study_rows(tables: Tables, kind: str) -> list[Row]:
    """A curve follows ranks at a fixed number of threads, or threads on one rank."""
    return [
        row
        | {"worker_kind": "cores" if row["gpus"] == "0" else "GPUs"}
        | ({"cpu_threads": ""} if row["exchange"] == "none" else {})
        | ({"N": "", "weak_base_N": weak_start(row)} if kind == "weak" else {})
        for row in tables["scaling"]
        if row["scaling"] == kind
    ]


def study_chart(name: str, title: str, rows: list[Row], y_name: str) -> Chart:
    panel_by = ["scaling", "N", "weak_base_N", "worker_kind"]
    if name != "efficiency":
        rows = [row | {"scaling": ""} for row in rows]  # the title says which
    return Chart(name, title, rows, "workers", SPEEDUPS, y_name, panel_by, SPREAD, log_y=True)


def strong_chart(tables: Tables, _columns: Columns) -> Chart:
    return study_chart("scaling", "Strong scaling", study_rows(tables, "strong"), "speed-up")


def weak_chart(tables: Tables, _columns: Columns) -> Chart:
    return study_chart("weak", "Weak scaling", study_rows(tables, "weak"), "scaled speed-up")


def efficiency_chart(tables: Tables, _columns: Columns) -> Chart:
    rows = [
        in_percent(row, SPEEDUPS, float(row["ideal"]))
        for kind in ("strong", "weak")
        for row in study_rows(tables, kind)
    ]
    chart = study_chart("efficiency", "Parallel efficiency", rows, "efficiency (%)")
    return replace(chart, log_y=False, level=100)


def peak_chart(tables: Tables, columns: Columns) -> Chart:
    title, y_name = "Share of the measured peak", "arithmetic done (% of the peak)"
    chart = rate_chart(tables, columns)
    if not chart.suits_rows:
        chart = efficiency_chart(tables, columns)
    rows = [in_percent(row, ("peak_fraction",)) for row in chart.rows if row["peak_fraction"]]
    return replace(
        chart,
        name="peak",
        title=title,
        rows=rows,
        y=("peak_fraction", "", ""),
        y_name=y_name,
        log_y=False,
        level=None,
        top=max([104, *(1.03 * float(row["peak_fraction"]) for row in rows)]),
        suits_rows=bool(tables["scaling"]),
    )


def message_chart(name: str, title: str, cases: list[Row]) -> Chart:
    rows = message_rows(cases)
    return Chart(name, title, rows, "size", MEDIANS, metric_of(rows), by_call(rows))


def latency_chart(tables: Tables, columns: Columns) -> Chart:
    chart = message_chart("latency", "Time against message size", tables["curves"])
    if columns.units.get(chart.y_name) != "µs":
        chart = replace(chart, title=f"{columns.axis_name(chart.y_name)} against message size")
    return replace(chart, log_y=True)


def bandwidth_chart(tables: Tables, _columns: Columns) -> Chart:
    return message_chart("bandwidth", "Bus bandwidth", tables["busbw_gbs"])


def overlap_chart(tables: Tables, _columns: Columns) -> Chart:
    title = "Overlap of communication with computation"
    return replace(message_chart("overlap", title, tables["overlap_percent"]), top=100)


def ratio_chart(name: str, rows: list[Row], x: str, panel_by: list[str], columns: Columns) -> Chart:
    by = columns.by
    sides = {columns.file_names.get(row["new"], row["new"]) for row in rows}
    subject = f" of {min(sides)}" if len(sides) == 1 and all(sides) else ""
    base = rows[0]["base"] if rows else ""
    return Chart(
        name,
        f"Speed-up{subject} over {columns.file_names.get(base, base) or 'the base'}",
        [row | {by: row["new"]} for row in rows],
        x,
        ("speedup", "low", "high"),
        f"speed-up ({TIMES}; above 1 is better)",
        [column for column in panel_by if column != by],
        log_y=True,
        level=1,
        band="confidence interval",
    )


def message_ratio_chart(tables: Tables, columns: Columns) -> Chart:
    rows = message_rows(tables["compare cases"])
    return ratio_chart("ratio", rows, "size", by_call(rows), columns)


def nbody_ratio_chart(tables: Tables, columns: Columns) -> Chart:
    chart = ratio_chart("ratio-nbody", nbody_rows(tables["compare cases"]), "N", [], columns)
    # The 11-column layout says too little of its cases for a ratio to mean much.
    return replace(chart, suits_rows=all(row["precision"] for row in nbody_rows(tables["cases"])))


CHARTS: dict[str, Callable[[Tables, Columns], Chart]] = {
    "rate": rate_chart,
    "scaling": strong_chart,
    "weak": weak_chart,
    "efficiency": efficiency_chart,
    "peak": peak_chart,
    "latency": latency_chart,
    "bandwidth": bandwidth_chart,
    "overlap": overlap_chart,
    "ratio": message_ratio_chart,
    "ratio-nbody": nbody_ratio_chart,
}


def charts_of(tables: Tables, columns: Columns) -> list[Chart]:
    """The values of --series share their axes."""
    return [
        replace(chart, panel_by=[name for name in chart.panel_by if name not in columns.series])
        for make in CHARTS.values()
        if (chart := make(tables, columns)).drawable_rows()
    ]
