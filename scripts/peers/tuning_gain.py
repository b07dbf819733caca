"""Ratios of medians from the launches of scripts/tuning-check. Above 1 is faster than the default."""

import csv
import sys
from collections import defaultdict
from statistics import geometric_mean, median

Case = tuple[str, int]
COLUMNS = ("t_max_us", "t_avg_us")


def main(path: str) -> None:
    times: dict[tuple[Case, str, str], list[float]] = defaultdict(list)
    with open(path, newline="") as file:
        for row in csv.DictReader(file):
            for column in COLUMNS:
                case = (row["operation"], int(row["bytes"]))
                times[case, row["side"], column].append(float(row[column]))
    cases = list(dict.fromkeys(case for case, _, _ in times))

    def gain(case: Case, side: str, column: str) -> float:
        return median(times[case, "default", column]) / median(times[case, side, column])

    print(f"{'':32}{'with the file':>23}   {'the default again':>23}")
    print(f"{'':32}" + "   ".join([f"{'mean':>9}{'least':>7}{'most':>7}"] * 2))
    for column in COLUMNS:
        for operation in dict.fromkeys(name for name, _ in cases):
            parts = []
            for side in ("tuned", "again"):
                gains = [gain(case, side, column) for case in cases if case[0] == operation]
                parts.append(f"{geometric_mean(gains):9.2f}{min(gains):7.2f}{max(gains):7.2f}")
            print(f"{operation:22}{column:10}" + "   ".join(parts))

    print(f"\n{'':22}{'bytes':>8}" + f"{'t_max_us':>10}{'file':>6}{'again':>6}", end="")
    print(f"{'t_avg_us':>10}{'file':>6}{'again':>6}")
    for case in cases:
        cells = [
            f"{median(times[case, 'default', column]):10.2f}"
            f"{gain(case, 'tuned', column):6.2f}{gain(case, 'again', column):6.2f}"
            for column in COLUMNS
        ]
        print(f"{case[0]:22}{case[1]:8}" + "".join(cells))


if __name__ == "__main__":
    main(sys.argv[1])
