"""Models the symmetric kernel's inner loops with llvm-mca. scripts/cycle-check runs it.

Usage: cycle_model.py X86_ASSEMBLY ARM_ASSEMBLY
"""

import re
import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple


class Core(NamedTuple):
    name: str
    triple: str
    model: str
    target: str  # Highway's
    rows: int  # of a group, so vectors of pairs in one pass of a loop
    kernel: str = "add_fast_forces"


CORES = [
    Core("Ice Lake", "x86_64", "icelake-server", "AVX3", 4),
    Core("Skylake", "x86_64", "skylake", "AVX2", 2),
    Core("Zen 3", "x86_64", "znver3", "AVX2", 2),
    Core("Zen 4", "x86_64", "znver4", "AVX3", 4, "add_pipelined_forces"),
    Core("Neoverse N1", "aarch64", "neoverse-n1", "NEON", 4),
    Core("Neoverse V1", "aarch64", "neoverse-v1", "SVE_256", 4),
    Core("Neoverse V2", "aarch64", "neoverse-v2", "SVE2_128", 4),
    Core("A64FX", "aarch64", "a64fx", "SVE", 4),
]
# The kernel's Form, as it is mangled.
FORMS = {"symmetric-accel": r"LNS\w*E1E", "symmetric-force": r"LNS\w*E2E"}
PRECISIONS = {"fp64": "d", "fp32": "f"}
ITERATIONS = 200

JUMP = re.compile(r"\t(?:j|b|cb|tb)\S*\s.*?(\.L\d+)$")
INVERSE_ROOT = re.compile(r"\s(v?r?sqrt|frsqrte|fsqrt)")
DIVISION = re.compile(r"\s(v?div|fdiv)")
PRODUCT = re.compile(r"\s(vmul|vfn?madd|fmul|fmla)")


def function(assembly: str, core: Core, precision: str, form: str) -> list[str]:
    kernel = f"N_{core.target}{len(core.kernel)}{core.kernel}"
    name = rf"_ZN9nbodymark3cpu\d+{kernel}I{precision}{form}\w*"
    found = re.search(rf"^{name}:\n(.*?)\.cfi_endproc", assembly, re.MULTILINE | re.DOTALL)
    return found[found.re.groups].splitlines() if found else []


def straight_loops(lines: list[str]) -> Iterator[str]:
    """Each run of instructions from a label to a jump back to it, with no branch inside it."""
    for end, line in enumerate(lines):
        jump = JUMP.match(line)
        if not jump or f"{jump[1]}:" not in lines[:end]:
            continue
        body = lines[lines.index(f"{jump[1]}:") : end]
        inner = [found for found in map(JUMP.match, body) if found]
        if not any(f"{found[1]}:" in body or "jmp" in found[0] for found in inner):
            yield "\n".join([*(own for own in body if not own.startswith("\t.")), line, ""])


def cycles(loop: str, core: Core) -> float:
    command = ["llvm-mca-22", f"-mtriple={core.triple}", f"-mcpu={core.model}"]
    command += [f"-iterations={ITERATIONS}", "-all-views=false", "-summary-view"]
    report = subprocess.run(command, input=loop, stdout=subprocess.PIPE, text=True, check=True)
    return int(re.findall(r"Total Cycles: +(\d+)", report.stdout)[0]) / ITERATIONS


def cell(lines: list[str], core: Core) -> str:
    """Of the loops that weigh pairs alike, the shortest is the one that masks no lanes."""
    loops: dict[tuple[int, int], str] = {}
    for loop in sorted(straight_loops(lines), key=lambda loop: loop.count("\n")):
        if len(PRODUCT.findall(loop)) > 10:
            loops.setdefault((len(INVERSE_ROOT.findall(loop)), len(DIVISION.findall(loop))), loop)
    if not any(roots for roots, _ in loops):
        sys.exit(f"The loop that takes the roots was not found for {core.name}.")
    return f"{sum(cycles(loop, core) for loop in loops.values()) / core.rows:.1f}"


def main() -> None:
    assembly = {"x86_64": Path(sys.argv[1]).read_text(), "aarch64": Path(sys.argv[2]).read_text()}
    print("Modelled cycles for a vector of pairs: fp64; fp32")
    print(f"{'core':13}{'target':10}" + "".join(f"{form:18}" for form in FORMS).rstrip())
    for core in CORES:
        row = f"{core.name:13}{core.target:10}"
        for form in FORMS.values():
            cells = [
                cell(function(assembly[core.triple], core, precision, form), core)
                for precision in PRECISIONS.values()
            ]
            row += f"{'; '.join(cells):18}"
        print(row.rstrip())


if __name__ == "__main__":
    main()
