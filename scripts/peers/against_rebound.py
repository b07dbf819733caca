"""Compares the nbodymark program that it is given with REBOUND, in the current folder."""

import csv
import math
import random
import statistics
import subprocess
import sys
import time
from pathlib import Path

import rebound

SOFTENING = 0.05
Bodies = list[list[float]]  # mass, position, velocity


def write_cloud(count: int) -> Bodies:
    draw = random.Random(count)
    bodies = [
        [draw.uniform(0.5, 1.5) / count] + [draw.gauss(0, 0.4) for _ in range(6)]
        for _ in range(count)
    ]
    with open("start.csv", "w") as file:
        csv.writer(file).writerows([["mass", "x", "y", "z", "vx", "vy", "vz"], *bodies])
    return bodies


def simulation_of(bodies: Bodies, integrator: str) -> rebound.Simulation:
    simulation = rebound.Simulation()
    simulation.integrator = integrator
    simulation.softening = SOFTENING
    for mass, x, y, z, vx, vy, vz in bodies:
        simulation.add(m=mass, x=x, y=y, z=z, vx=vx, vy=vy, vz=vz)
    return simulation


def read_rows(name: str) -> list[dict[str, str]]:
    return list(csv.DictReader(Path(name).read_text().splitlines()))


def run_ours(program: str, flags: str) -> None:
    common = f"--backend cpu --threads 1 --input start.csv --softening {SOFTENING} --trials 1"
    subprocess.run([program, *f"{common} {flags}".split()], check=True, capture_output=True)


def trajectories_agree(program: str) -> bool:
    """Halving dt must bring us closer to IAS15 by the method's order, which a wrong force stops."""
    reference = simulation_of(write_cloud(300), "ias15")
    reference.integrate(1)

    def error(flags: str, steps: int) -> float:
        run_ours(program, f"{flags} --warmup 0 --steps {steps} --dt {1 / steps} --save-state end")
        return max(
            math.dist([float(row[axis]) for axis in "xyz"], particle.xyz)
            for row, particle in zip(read_rows("end"), reference.particles, strict=True)
        )

    print("The largest distance from IAS15 at t=1, of 300 bodies")
    agree = True
    for integrator, order in (("rk4", 4), ("leapfrog", 2)):
        for kernel in ("symmetric", "direct", "exact"):
            flags = f"--integrator {integrator} --kernel {kernel}"
            coarse, fine = error(flags, 1024), error(flags, 2048)
            found = math.log2(coarse / fine)
            right = abs(found - order) < 0.25
            agree &= right
            verdict = "ok" if right else "WRONG"
            print(f"  {integrator:9} {kernel:10} {fine:.1e}, order {found:.2f}: {verdict}")
    return agree


def compare_speed(program: str) -> None:
    count, steps = 8192, 4
    simulation = simulation_of(write_cloud(count), "leapfrog")
    simulation.dt = 0.001
    rates = []
    for _ in range(15):
        start = time.perf_counter()
        simulation.steps(steps)
        rates.append(steps * count * (count - 1) / (time.perf_counter() - start))
        run_ours(program, "--integrator leapfrog --kernel symmetric,direct --steps 8 --output rate")

    theirs = statistics.median(rates)
    print(f"Interactions a second in leapfrog steps at N={count}, fp64, one core")
    print(f"  REBOUND {rebound.__version__:9} {theirs:.3g}")
    for kernel in ("symmetric", "direct"):
        rows = [row for row in read_rows("rate") if row["kernel"] == kernel]
        ours = statistics.median(float(row["interactions_per_second"]) for row in rows)
        print(f"  {kernel:17} {ours:.3g}, {ours / theirs:.1f} times as many")


if __name__ == "__main__":
    if not trajectories_agree(sys.argv[1]):
        sys.exit(3)
    compare_speed(sys.argv[1])
