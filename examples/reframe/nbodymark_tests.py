"""ReFrame tests of an installed nbodymark: the health job, and an allreduce sweep."""

import csv
import os
import re
import shlex
from pathlib import Path
from statistics import median

import reframe as rfm
import reframe.utility.sanity as sn
from reframe.core.builtins import run_after, run_before, sanity_function, variable


class NbodymarkTest(rfm.RunOnlyRegressionTest):
    #: The prefix's bin/. Without it, the programs are those on the job's PATH.
    bin_dir = variable(str, value="")

    valid_systems = ["*"]
    valid_prog_environs = ["builtin"]
    tags = {"nbodymark"}
    num_tasks = 2
    num_tasks_per_node = 1
    exclusive_access = True
    time_limit = "15m"
    # Not every scheduler tells ReFrame a job's exit code.
    postrun_cmds = ['echo "exit code $?"']

    def program(self, name: str) -> str:
        return shlex.quote(os.path.abspath(f"{self.bin_dir}/{name}")) if self.bin_dir else name

    def text(self, name: str) -> str:
        return Path(self.stagedir, name).read_text(errors="replace")

    def rows(self, name: str) -> list[dict[str, str]]:
        return list(csv.DictReader(self.text(name).splitlines()))

    def assert_exit_0(self, finding: str) -> None:
        """Fails with what the program found, or else with the end of its stderr."""
        if not re.search(r"^exit code 0$", self.text(self.job.stdout), re.MULTILINE):
            reason = finding or self.text(self.job.stderr)[-1000:] or "the job did not finish"
            # ReFrame takes the message for a format.
            sn.evaluate(sn.assert_true(False, reason.replace("{", "{{").replace("}", "}}")))

    def add_figure(self, name: str, rows: list[dict[str, str]], column: str, unit: str) -> None:
        value = median(float(row[column]) for row in rows)
        self.perf_variables[name] = sn.make_performance_function(sn.defer(value), unit)


@rfm.simple_test
class NbodymarkHealth(NbodymarkTest):
    descr = "No host is slow, wrong or missing"
    #: As in --checks; all that can run by default.
    checks = variable(str, value="")
    #: A file for --limits.
    limits = variable(str, value="")

    keep_files = ["health"]

    @run_after("setup")
    def set_command(self) -> None:
        self.executable = self.program("nbodymark-health")
        if self.checks:
            self.executable_opts += ["--checks", shlex.quote(self.checks)]
        if self.limits:
            self.executable_opts += ["--limits", shlex.quote(os.path.abspath(self.limits))]
        # A check that has a limit is shown with the value that the limit bounds.
        self.postrun_cmds += [f"{self.program('nbodymark-report')} health health --csv >hosts.csv"]

    @run_before("run")
    def reach_every_core(self) -> None:
        if self.current_partition.launcher_type.registered_name in ("srun", "srunalloc"):
            self.job.launcher.options += ["--whole", "--cpu-bind=none"]

    @sanity_function
    def verdict_is_a_pass(self) -> bool:
        stdout = self.text(self.job.stdout)
        faults = re.search(r"^FAIL.*?(?=^check |^exit code)", stdout, re.MULTILINE | re.DOTALL)
        self.assert_exit_0(faults[0].strip() if faults else "")
        return sn.assert_found(r"^PASS", self.stdout)

    @run_before("performance")
    def add_each_checks_median(self) -> None:
        if self.is_dry_run():
            return
        rows = [row for row in self.rows("hosts.csv") if row["value"]]
        for check, unit in {row["check"]: row["unit"] for row in rows}.items():
            self.add_figure(check, [row for row in rows if row["check"] == check], "value", unit)


@rfm.simple_test
class NbodymarkAllreduce(NbodymarkTest):
    descr = "Allreduce is right at every size; its latency and bus bandwidth"
    #: mpi, cuda-mpi or nccl.
    transport = variable(str, value="mpi")
    #: Sizes double from 8 B up to this.
    max_bytes = variable(int, value=4 << 20)
    trials = variable(int, value=5)
    #: Bounds at the first size and at the last; 0 is none.
    max_latency_us = variable(float, value=0.0)
    min_bus_bandwidth_gbs = variable(float, value=0.0)

    keep_files = ["allreduce.csv", "allreduce.runs.jsonl"]

    @run_after("setup")
    def set_command(self) -> None:
        self.executable = self.program("nbodymark-allreduce")
        self.executable_opts += [
            f"--format nccl -b 8 -e {self.max_bytes} -f 2 --trials {self.trials}",
            f"--transport {shlex.quote(self.transport)} --output allreduce.csv",
        ]

    @run_after("init")
    def set_references(self) -> None:
        bounds = {}
        if self.max_latency_us:
            bounds["latency"] = (self.max_latency_us, None, 0, "us")
        if self.min_bus_bandwidth_gbs:
            bounds["bus_bandwidth"] = (self.min_bus_bandwidth_gbs, 0, None, "GB/s")
        # A subclass may have its own, for each system.
        if bounds:
            self.reference = {"*": bounds}

    def sizes(self) -> list[int]:
        return [1 << power for power in range(3, self.max_bytes.bit_length())]

    def trials_at(self, size: int) -> list[dict[str, str]]:
        rows = self.rows("allreduce.csv")
        return [row for row in rows if (row["bytes"], row["in_place"]) == (str(size), "0")]

    @sanity_function
    def every_size_is_right(self) -> bool:
        rows = self.rows("allreduce.csv") if Path(self.stagedir, "allreduce.csv").exists() else []
        wrong = [row["bytes"] for row in rows if row["status"] == "wrong"]
        self.assert_exit_0(f"wrong data, first at {wrong[0]} B" if wrong else "")
        # A range that is too large for memory is cut, and still exits 0.
        return sn.all(
            sn.assert_eq(len(self.trials_at(size)), self.trials, f"{{0}} trials at {size} B")
            for size in self.sizes()
        )

    @run_before("performance")
    def add_medians_of_the_trials(self) -> None:
        if self.is_dry_run():
            return
        self.add_figure("latency", self.trials_at(self.sizes()[0]), "t_avg_us", "us")
        self.add_figure("bus_bandwidth", self.trials_at(self.sizes()[-1]), "busbw_gbs", "GB/s")
