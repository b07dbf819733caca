"""Speed-ups over the default, from the launches of scripts/tuning-check. Above 1 is faster."""

import csv
import sys
from collections import defaultdict
from collections.abc import Callable
from statistics import geometric_mean, median

Case = tuple[str, int]
# A column, and what stands for a side's launches. Where launches fall into a fast and a slow kind,
# the median may be of either.
CUTS: dict[str, tuple[str, Callable[[list[float]], float]]] = {
    "median t_max": ("t_max_us", median),
    "median t_avg": ("t_avg_us", median),
    "least t_max": ("t_max_us", min),
}
SIDES = ("tuned", "again")


def main(path: str) -> None:
    launches: dict[Case, list[dict[str, str]]] = defaultdict(list)
    with open(path, newline="") as file:
        for row in csv.DictReader(file):
            launches[row["operation"], int(row["bytes"])].append(row)

    def time_us(case: Case, side: str, cut: str) -> float:
        column, statistic = CUTS[cut]
        return statistic([float(row[column]) for row in launches[case] if row["side"] == side])

    def gain(case: Case, side: str, cut: str) -> float:
        return time_us(case, "default", cut) / time_us(case, side, cut)

    print(f"{'':34}{'with the file':>23}{'the default again':>23}")
    print(f"{'':34}" + f"{'mean':>9}{'least':>7}{'most':>7}" * 2)
    for cut in CUTS:
        for operation in dict.fromkeys(name for name, _ in launches):
            line = f"{operation:22}{cut:12}"
            for side in SIDES:
                gains = [gain(case, side, cut) for case in launches if case[0] == operation]
                line += f"{geometric_mean(gains):9.2f}{min(gains):7.2f}{max(gains):7.2f}"
            print(line)

    print(f"\n{'':22}{'bytes':>8}" + "".join(f"{cut:>14}{'file':>6}{'again':>6}" for cut in CUTS))
    for case in launches:
        line = f"{case[0]:22}{case[1]:8}"
        for cut in CUTS:
            line += f"{time_us(case, 'default', cut):14.2f}"
            line += "".join(f"{gain(case, side, cut):6.2f}" for side in SIDES)
        print(line)


if __name__ == "__main__":
    main(sys.argv[1])
