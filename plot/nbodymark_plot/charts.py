"""Which charts of curves the rows give."""

from .figures import Chart
from .report import Columns, Row, grouped, varying

MEDIANS = ("median", "low", "high")
BY_PROBLEM = ["precision", "integrator"]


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


def rate_chart(rows: list[Row]) -> Chart:
    rates = [float(row["median"]) for row in rows if row["median"]]
    wide = bool(rates) and max(rates) > 30 * min(rates)
    metric = rows[0]["metric"]
    return Chart("rate", "Direct n-body", rows, "N", MEDIANS, metric, BY_PROBLEM, log_y=wide)


def scaling_charts(rows: list[Row], columns: Columns) -> list[Chart]:
    spread = ("mpi_ranks", "hosts", "gpus")
    curves = grouped(
        [row for row in rows if row["ideal"] and not row["weak_base_N"]],
        [column for column in columns.phrases if column not in (*spread, "cpu_threads")],
    )
    strong = [row for curve in curves if varying(curve, ["workers"]) for row in curve]
    # A curve follows ranks at a fixed number of threads, or threads on one rank.
    strong = [row | {"cpu_threads": ""} if row["exchange"] == "none" else row for row in strong]
    weak = [row for row in rows if row["weak_base_N"]]
    return [
        Chart(
            name,
            title,
            own,
            "workers",
            ("speedup", "speedup_low", "speedup_high"),
            "speed-up over the fewest workers",
            [size, "precision", "kernel"],
            (*spread, "N") if name == "weak" else spread,
            log_y=True,
        )
        for name, title, own, size in (
            ("scaling", "Strong scaling", strong, "N"),
            ("weak", "Weak scaling", weak, "weak_base_N"),
        )
    ]


def ratio_chart(name: str, rows: list[Row], x: str, panel_by: list[str]) -> Chart:
    title = f"Speed-up over {rows[0]['base'] or 'the base'}"
    y = ("speedup", "low", "high")
    return Chart(name, title, rows, x, y, "speed-up (above 1 is better)", panel_by, log_y=True)


def charts_of(tables: dict[str, list[Row]], columns: Columns) -> list[Chart]:
    cases, ratios = tables["cases"], tables["compare cases"]
    charts = []
    if rows := nbody_rows(cases):
        charts += [rate_chart(rows), *scaling_charts(rows, columns)]
    if rows := message_rows(cases):
        title, metric = "Time against message size", rows[0]["metric"]
        charts.append(
            Chart("latency", title, rows, "size", MEDIANS, metric, by_call(rows), log_y=True)
        )
    for name, title, metric in (
        ("bandwidth", "Bus bandwidth", "busbw_gbs"),
        ("overlap", "Overlap of communication with computation", "overlap_percent"),
    ):
        if rows := message_rows(tables[metric]):
            charts.append(Chart(name, title, rows, "size", MEDIANS, metric, by_call(rows)))
    if rows := message_rows(ratios):
        charts.append(ratio_chart("ratio", rows, "size", by_call(rows)))
    if rows := nbody_rows(ratios):
        charts.append(ratio_chart("ratio-nbody", rows, "N", BY_PROBLEM))
    return charts
