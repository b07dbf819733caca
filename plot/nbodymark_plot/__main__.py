"""nbodymark-plot's command line."""

import argparse
import sys
from collections.abc import Callable
from pathlib import Path

import matplotlib
from matplotlib.figure import Figure

from .charts import CHARTS, charts_of
from .distributions import distributions
from .figures import Palette, draw
from .heat_map import pairs
from .history import history
from .models import findings, model_figures, on_one_line
from .orbits import holds_snapshots, snapshot_figures
from .output import rendered, write_files
from .page import page_html
from .report import Report, ReportError, refusal, run_report, varying
from .tuning import tuning

EXAMPLES = """Examples:
  nbodymark-plot results.csv collectives.csv --output report.html
  nbodymark-plot old.log new.log --where in_place=0 --output nccl.png
  nbodymark-plot results.csv --by kernel --figure ratio-nbody --output kernels.svg
  nbodymark-plot nightly.csv --figure history --output history.png
  nbodymark-plot orbit.csv --output orbit.png
  nbodymark-plot runs.csv --params proc,batch --metrics runtime --output model.pdf"""

HISTORY_HINT = "; it takes five runs of a case, and --ignore label if their labels differ"

# After the charts, and in this order: the first figure's file has the name given.
OTHER_FIGURES: dict[str, Callable[[Report], Figure | None]] = {
    "tuning": tuning,
    "pairs": pairs,
    "health": distributions,
    "history": history,
}
FIGURES = (*CHARTS, *OTHER_FIGURES, "fits", "predicted", "orbits", "conserved")
FORMATS = (".html", ".pdf", ".png", ".svg")
STDOUT = Path("-")
MODEL_FLAGS = ("params", "metrics", "group-by", "test", "predict")
TITLES = {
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

Contents = tuple[dict[str, Figure], dict[str, str]]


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
        help="NAME.html, NAME.pdf, or NAME.png or .svg, with later figures in NAME-FIGURE.png;"
        " - prints the HTML page",
    )
    parser.add_argument("--figure", action="append", choices=FIGURES, help="draw only these")
    parser.add_argument(
        "--where", action="append", default=[], metavar="COL=VALUE", help="keep these rows"
    )
    parser.add_argument("--metric", metavar="COL", help="the metric to draw")
    parser.add_argument("--operation", metavar="NAME", help="for a log's tables that name none")
    parser.add_argument(
        "--ranks", metavar="N", help="for runs that do not say; or one for each file"
    )
    parser.add_argument("--by", metavar="COL", help="take ratios between this column's values")
    parser.add_argument("--base", metavar="VALUE", help="the one that ratios are against")
    parser.add_argument("--ignore", metavar="COL", help="let cases differ in these; pools labels")
    parser.add_argument("--model", action="store_true", help="draw models, as the next flags imply")
    for name in MODEL_FLAGS:
        parser.add_argument(
            f"--{name}", dest=name, metavar="X", help="as in nbodymark-report model"
        )
    arguments = parser.parse_intermixed_args()
    if arguments.output != STDOUT and arguments.output.suffix.lower() not in FORMATS:
        parser.error("--output must end in .html, .pdf, .png or .svg, or be -")
    if not arguments.output.parent.is_dir():
        parser.error(f"--output: there is no folder {arguments.output.parent}")
    return arguments


def flags_for(arguments: argparse.Namespace, *names: str) -> list[str]:
    return [f"--{name}={getattr(arguments, name)}" for name in names if getattr(arguments, name)]


def model_contents(report: Report) -> Contents:
    report.headline = [on_one_line(text) for _, text in findings(report.tables)[:MOST_MODELS]]
    return model_figures(report.tables), {"formulas": "Formulas", "rows": "Predictions"}


def result_contents(report: Report) -> Contents:
    columns = report.columns
    charts = charts_of(report.tables, columns)
    palette = Palette(charts, columns)
    drawn = {chart.name: draw(chart, columns, palette) for chart in charts}
    drawn |= {name: make(report) for name, make in OTHER_FIGURES.items()}
    figures = {name: figure for name, figure in drawn.items() if figure}
    return figures, TITLES


def plot(arguments: argparse.Namespace) -> list[Path]:
    where = [f"--where={item}" for item in arguments.where]
    reading = flags_for(arguments, "operation", "ranks", "metric")
    selection = [*where, *reading, "--", *arguments.files]
    tables: dict[str, str] = {}
    if any(map(holds_snapshots, arguments.files)):
        if where or reading or flags_for(arguments, "by", "base", "ignore", "model", *MODEL_FLAGS):
            raise refusal("snapshots take only --output and --figure")
        report, figures = Report(), snapshot_figures(arguments.files)
    elif arguments.model or flags_for(arguments, *MODEL_FLAGS):
        report = Report("model", [*flags_for(arguments, *MODEL_FLAGS), *selection])
        figures, tables = model_contents(report)
    else:
        report = Report("compare", [*flags_for(arguments, "by", "base", "ignore"), *selection])
        figures, tables = result_contents(report)

    if missing := [name for name in arguments.figure or [] if name not in figures]:
        hint = HISTORY_HINT if missing[0] == "history" else ""
        raise refusal(f"these rows give no {missing[0]} figure{hint}")
    figures = {name: figures[name] for name in arguments.figure or figures}
    if arguments.output == STDOUT or arguments.output.suffix.lower() == ".html":
        lone_size = not varying([row for row in report.tables["cases"] if row.get("N")], ["N"])
        if "health" in figures and lone_size and not arguments.figure:
            figures.pop("rate", None)  # its one size is in the distributions
        ordered = [figures[name] for name in sorted(figures, key=lambda name: name != "health")]
        page = page_html(arguments.files, ordered, tables, report).encode(errors="replace")
        if arguments.output == STDOUT:
            sys.stdout.buffer.write(page)
            return []
        return write_files({arguments.output: page})
    # The other figures already show each of a few copies, and all the pairs.
    is_pooled = any(row.get("check") or row.get("copy") == "all" for row in report.tables["cases"])
    if not arguments.figure and not is_pooled:
        figures.pop("health", None)
    if not figures:
        raise refusal("these rows give no figure")
    return write_files(rendered(figures, arguments.output))


def main() -> int:
    matplotlib.rcParams["text.parse_math"] = False  # a label with dollar signs is text
    try:
        for path in plot(parse_arguments()):
            print(path)
        sys.stdout.flush()
    except ReportError as error:
        print(error, end="", file=sys.stderr)
        return error.exit_code
    except OSError as error:
        print(f"nbodymark: error: {error}", file=sys.stderr)
        return 1
    return 0


sys.exit(main())
