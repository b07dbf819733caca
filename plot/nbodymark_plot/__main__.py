"""nbodymark-plot's command line."""

import argparse
import re
import sys
import warnings
from collections.abc import Callable
from functools import partial
from pathlib import Path

from matplotlib.figure import Figure

from .breakdown import MOST_BARS, breakdown, weak_breakdown
from .calls import calls
from .charts import CHARTS, charts_of
from .distributions import distributions
from .figures import draw
from .heat_map import pairs
from .history import history
from .layout import finish
from .models import findings, model_figures, on_one_line
from .orbits import holds_snapshots, snapshot_figures
from .output import rendered, write_files
from .page import page_html
from .report import Report, ReportError, refusal, run_report, varying
from .series import Palette
from .style import Size, is_one_column, use_style
from .tuning import tuning

EXAMPLES = """Examples:
  nbodymark-plot results.csv collectives.csv --output report.html
  nbodymark-plot results.csv --figure scaling --size 3.4x2.4 --output scaling.pdf
  nbodymark-plot old.log new.log --where in_place=0 --output nccl.png
  nbodymark-plot results.csv --by kernel --figure ratio-nbody --output kernels.svg
  nbodymark-plot nightly.csv --figure history --output history.png
  nbodymark-plot orbit.csv --output orbit.png
  nbodymark-plot runs.csv --params proc,batch --metrics runtime --output model.pdf"""

HINTS = {
    "history": "; it takes five runs of a case, and --ignore label if their labels differ",
    "scaling": "; run nbodymark --scaling strong on several ranks or threads",
    "weak": "; run nbodymark --scaling weak on several ranks or threads",
    "efficiency": "; run nbodymark --scaling strong,weak on several ranks or threads",
    "breakdown": "; it takes n-body rows with comm_seconds, which several GPUs do not give",
}

OTHER_FIGURES: dict[str, Callable[[Report], Figure | None]] = {
    "breakdown": breakdown,
    "weak-breakdown": weak_breakdown,
    "calls": calls,
    "tuning": tuning,
    "pairs": pairs,
    "health": distributions,
    "history": history,
}
# In this order, since the first figure's file has the name given.
FIRST_FIGURES = ("rate", "scaling", "weak", "efficiency", "breakdown", "weak-breakdown")
LAST_FIGURES = ("fits", "predicted", "orbits", "conserved")
FIGURES = tuple(dict.fromkeys([*FIRST_FIGURES, *CHARTS, *OTHER_FIGURES, *LAST_FIGURES]))
FORMATS = (".html", ".pdf", ".png", ".svg")
STDOUT = Path("-")
MODEL_FLAGS = ("params", "metrics", "group-by", "test", "predict")
TITLES = {
    "calls": "MPI calls, over all ranks",
    "scaling": "Speed-up and parallel efficiency",
    "cases": "Medians, with 95% intervals",
    "overtakes": "Which backend leads",
    "fits": "Fits of latency and bandwidth",
    "outliers": "Outliers",
    "changes": "Lasting changes of level",
    "compare cases": "Comparison",
    "compare means": "Geometric means of the speed-ups",
    "compare unmatched": "Not compared",
}
MOST_MODELS = 4
LARGEST_INCHES = 50


def parse_size(text: str) -> Size:
    found = re.fullmatch(
        r"(\d*\.?\d+) *[x\N{MULTIPLICATION SIGN}] *(\d*\.?\d+)", text.strip().lower()
    )
    if not found or not all(1 <= float(side) <= LARGEST_INCHES for side in found.groups()):
        raise argparse.ArgumentTypeError(
            f"{text!r} is not a width and a height from 1 to {LARGEST_INCHES} inches, as in 3.4x2.4"
        )
    return float(found[1]), float(found[2])


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(
        prog="nbodymark-plot",
        description="Draws results and logs, as nbodymark-report reads them.",
        epilog=EXAMPLES,
        formatter_class=argparse.RawDescriptionHelpFormatter,
        allow_abbrev=False,
    )
    version = run_report(["--version"]).replace("-report", "-plot")
    parser.add_argument("--version", action="version", version=version)
    parser.add_argument("files", nargs="+", metavar="FILE")
    parser.add_argument(
        "--output",
        required=True,
        type=Path,
        metavar="PATH",
        help="the file to write: NAME.html, NAME.pdf, or NAME.png or .svg, with later figures in"
        " NAME-FIGURE.png; - prints the HTML page",
    )
    parser.add_argument(
        "--figure", action="append", choices=FIGURES, help="draw only this figure; may be repeated"
    )
    parser.add_argument(
        "--where", action="append", default=[], metavar="COL=VALUE", help="keep only matching rows"
    )
    parser.add_argument(
        "--series",
        action="append",
        default=[],
        metavar="COL",
        help="draw these columns' values on one pair of axes",
    )
    parser.add_argument(
        "--size",
        type=parse_size,
        metavar="WxH",
        help="the size of a figure in inches; 3.4x2.4 fits one column of a paper",
    )
    parser.add_argument("--title", metavar="TEXT", help="the title of every figure; '' for none")
    parser.add_argument("--style", metavar="FILE", help="a matplotlib style sheet")
    parser.add_argument("--metric", metavar="COL", help="the metric to draw")
    parser.add_argument(
        "--operation", metavar="NAME", help="the operation of log tables that do not name one"
    )
    parser.add_argument(
        "--ranks",
        metavar="N",
        help="the number of ranks of runs that do not record it: one number, or one for each file",
    )
    parser.add_argument("--by", metavar="COL", help="take ratios between this column's values")
    parser.add_argument("--base", metavar="VALUE", help="the value of --by that is the baseline")
    parser.add_argument(
        "--ignore", metavar="COL", help="ignore these columns when matching cases; pools labels"
    )
    parser.add_argument(
        "--model", action="store_true", help="draw models; each of the next flags implies this"
    )
    for name in MODEL_FLAGS:
        parser.add_argument(
            f"--{name}", dest=name, metavar="X", help="as in nbodymark-report model"
        )
    arguments = parser.parse_intermixed_args()
    arguments.series = ",".join(arguments.series)
    if arguments.output != STDOUT and arguments.output.suffix.lower() not in FORMATS:
        parser.error("--output must end in .html, .pdf, .png or .svg, or be -")
    if not arguments.output.parent.is_dir():
        parser.error(f"--output: there is no folder {arguments.output.parent}")
    return arguments


def flags_for(arguments: argparse.Namespace, *names: str) -> list[str]:
    return [f"--{name}={getattr(arguments, name)}" for name in names if getattr(arguments, name)]


def result_figures(report: Report, asked: list[str], is_page: bool) -> dict[str, Figure]:
    """The figures that are asked for, or else those that suit the rows."""
    columns, tables = report.columns, report.tables
    charts = [
        chart
        for chart in charts_of(tables, columns)
        if chart.suits_rows or chart.name in asked or (is_page and chart.name == "peak")
    ]
    palette = Palette(charts, columns)
    makers = {chart.name: partial(draw, chart, columns, palette) for chart in charts}
    makers |= {name: partial(make, report) for name, make in OTHER_FIGURES.items()}

    unsuited = set()
    bars = tables["scaling"] or (tables["curves"] if is_page else [])
    if len(bars) > MOST_BARS or not any(float(row.get("comm_fraction") or 0) for row in bars):
        unsuited |= {"breakdown", "weak-breakdown"}
    if is_page and tables["distributions"]:
        if not varying([row for row in tables["cases"] if row.get("N")], ["N"]):
            unsuited |= {"rate", "peak"}  # the one size is in the distributions
    elif not any(row.get("check") or row.get("copy") == "all" for row in tables["cases"]):
        unsuited.add("health")  # the others already show each of a few copies, and all the pairs
    names = asked or [name for name in FIGURES if name not in unsuited]
    return {name: figure for name in names if name in makers and (figure := makers[name]())}


def series_columns(report: Report, names: str) -> list[str]:
    """As the tables spell them."""
    known = {column.lower(): column for column in report.headings["cases"]}
    wanted = [name.strip() for name in names.lower().split(",")]
    if {"bytes", "total_bytes"} & set(wanted):
        raise refusal("--series: the message size is already an axis; name another column")
    return [known[name] for name in wanted if name in known]


def plot(arguments: argparse.Namespace) -> list[Path]:
    size = use_style(arguments.style, arguments.size)
    is_page = arguments.output == STDOUT or arguments.output.suffix.lower() == ".html"
    asked = arguments.figure or []
    where = [f"--where={item}" for item in arguments.where]
    reading = flags_for(arguments, "operation", "ranks", "metric")
    sides = flags_for(arguments, "by", "base", "ignore", "series")
    selection = [*where, *reading, "--", *arguments.files]
    if any(map(holds_snapshots, arguments.files)):
        if where or reading or sides or flags_for(arguments, "model", *MODEL_FLAGS):
            raise refusal("snapshots take only --output, --figure, --size, --title and --style")
        report, figures, tables = Report(), snapshot_figures(arguments.files), {}
    elif arguments.model or flags_for(arguments, *MODEL_FLAGS):
        if arguments.series:
            raise refusal("--series is for results; a model takes --group-by")
        report = Report("model", [*flags_for(arguments, *MODEL_FLAGS), *selection])
        report.headline = [on_one_line(text) for _, text in findings(report.tables)[:MOST_MODELS]]
        figures = model_figures(report.tables)
        tables = {"formulas": "Formulas", "rows": "Predictions"}
    else:
        report = Report("compare", [*sides, *selection])
        report.columns.series = series_columns(report, arguments.series)
        if is_one_column(size) and not arguments.series:
            report.columns.series = ["operation"]  # there is no room for a panel each
        figures, tables = result_figures(report, asked, is_page), TITLES

    if missing := [name for name in asked if name not in figures]:
        raise refusal(f"these rows give no {missing[0]} figure{HINTS.get(missing[0], '')}")
    figures = {name: figures[name] for name in asked or figures}
    if crowded := [name for name in figures if not finish(figures[name], size, arguments.title)]:
        problem = (
            f"--size is too small for these figures: {', '.join(crowded)}. Enlarge it,"
            " choose fewer rows with --where, or overlay the panels with --series"
        )
        if asked or len(crowded) == len(figures):
            raise refusal(problem)
        print(f"nbodymark: warning: {problem}. They are left out.", file=sys.stderr)
        figures = {name: figure for name, figure in figures.items() if name not in crowded}
    if is_page:
        ordered = [figures[name] for name in sorted(figures, key=lambda name: name != "health")]
        page = page_html(arguments.files, ordered, tables, report).encode(errors="replace")
        if arguments.output == STDOUT:
            sys.stdout.buffer.write(page)
            return []
        return write_files({arguments.output: page})
    if not figures:
        raise refusal("these rows give no figure; write an .html page to see their tables")
    return write_files(rendered(figures, arguments.output))


def main() -> int:
    try:
        with warnings.catch_warnings(record=True) as caught:
            for path in plot(parse_arguments()):
                print(path)
        for message in dict.fromkeys(str(warning.message) for warning in caught):
            print(f"nbodymark: warning: {message}", file=sys.stderr)
        sys.stdout.flush()
    except ReportError as error:
        print(error, end="", file=sys.stderr)
        return error.exit_code
    except OSError as error:
        print(f"nbodymark: error: {error}", file=sys.stderr)
        return 1
    return 0


sys.exit(main())
