"""Which charts of curves the rows give."""

from collections.abc import Callable
from dataclasses import replace

from .figures import Chart
from .panels import TIMES
from .report import Columns, Row, grouped, varying

MEDIANS = ("median", "low", "high")
SPEEDUPS = ("speedup", "speedup_low", "speedup_high")
BY_PROBLEM = ["precision", "integrator"]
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


def rate_chart(tables: Tables, _columns: Columns) -> Chart:
    rows = [row | {"weak_base_N": ""} for row in nbody_rows(tables["curves"])]
    rates = [float(row["median"]) for row in rows if row["median"]]
    wide = bool(rates) and max(rates) > 30 * min(rates)
    metric = metric_of(rows)
    return Chart("rate", "Direct n-body", rows, "N", MEDIANS, metric, BY_PROBLEM, log_y=wide)


def scaling_chart(name: str, title: str, rows: list[Row], size: str) -> Chart:
    y_name = f"speed-up over the fewest workers ({TIMES})"
    panel_by = [size, "precision", "kernel"]
    spans = (*SPREAD, "N") if size != "N" else SPREAD
    return Chart(name, title, rows, "workers", SPEEDUPS, y_name, panel_by, spans, log_y=True)


def strong_chart(tables: Tables, columns: Columns) -> Chart:
    curves = grouped(
        [row for row in nbody_rows(tables["curves"]) if row["ideal"] and not row["weak_base_N"]],
        [column for column in columns.phrases if column not in (*SPREAD, "cpu_threads")],
    )
    rows = [row for curve in curves if varying(curve, ["workers"]) for row in curve]
    # A curve follows ranks at a fixed number of threads, or threads on one rank.
    rows = [row | {"cpu_threads": ""} if row["exchange"] == "none" else row for row in rows]
    return scaling_chart("scaling", "Strong scaling", rows, "N")


def weak_chart(tables: Tables, columns: Columns) -> Chart:
    rows = [row for row in nbody_rows(tables["curves"]) if row["weak_base_N"]]
    rows = [row | {"cpu_threads": ""} if row["exchange"] == "none" else row for row in rows]
    # Each curve begins at its base, which may be another backend's case.
    for first, *_ in grouped(
        rows, [name for name in columns.phrases if name not in (*SPREAD, "N")]
    ):
        workers = str(round(float(first["workers"]) / float(first["ideal"])))
        ones = dict.fromkeys((*SPEEDUPS, "ideal", "efficiency"), "1")
        rows.append(first | ones | {"workers": workers, "N": first["weak_base_N"]})
    title = "Weak scaling: the same N\N{SUPERSCRIPT TWO} for each worker"
    return scaling_chart("weak", title, rows, "weak_base_N")


def efficiency_chart(tables: Tables, columns: Columns) -> Chart:
    def in_percent(row: Row, size: str) -> Row:
        shares = {y: row[y] and str(100 * float(row[y]) / float(row["ideal"])) for y in SPEEDUPS}
        return row | shares | {"N": size}

    rows = [in_percent(row, row["N"]) for row in strong_chart(tables, columns).rows]
    rows += [in_percent(row, "") for row in weak_chart(tables, columns).rows]
    return replace(
        scaling_chart("efficiency", "Parallel efficiency", rows, "N"),
        y_name="speed-up, as a share of the ideal (%)",
        panel_by=["N", "weak_base_N", "precision", "kernel"],
        log_y=False,
        level=100,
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


def ratio_chart(name: str, rows: list[Row], x: str, panel_by: list[str], by: str) -> Chart:
    sides = {row["new"] for row in rows}
    subject = f" of {rows[0]['new']}" if len(sides) == 1 and all(sides) else ""
    return Chart(
        name,
        f"Speed-up{subject} over {(rows and rows[0]['base']) or 'the base'}",
        [row | {by: row["new"]} for row in rows],
        x,
        ("speedup", "low", "high"),
        f"speed-up ({TIMES}; above 1 is better)",
        [column for column in panel_by if column != by],
        log_y=True,
        level=1,
        note="A difference is shown where the band, its interval, leaves out 1.",
    )


def message_ratio_chart(tables: Tables, columns: Columns) -> Chart:
    rows = message_rows(tables["compare cases"])
    return ratio_chart("ratio", rows, "size", by_call(rows), columns.by)


def nbody_ratio_chart(tables: Tables, columns: Columns) -> Chart:
    rows = nbody_rows(tables["compare cases"])
    return ratio_chart("ratio-nbody", rows, "N", BY_PROBLEM, columns.by)


CHARTS: dict[str, Callable[[Tables, Columns], Chart]] = {
    "rate": rate_chart,
    "scaling": strong_chart,
    "weak": weak_chart,
    "efficiency": efficiency_chart,
    "latency": latency_chart,
    "bandwidth": bandwidth_chart,
    "overlap": overlap_chart,
    "ratio": message_ratio_chart,
    "ratio-nbody": nbody_ratio_chart,
}


def charts_of(tables: Tables, columns: Columns) -> list[Chart]:
    return [chart for make in CHARTS.values() if (chart := make(tables, columns)).rows]
