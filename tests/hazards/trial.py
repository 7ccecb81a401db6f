"""What a case works with: a folder of its own, the programs, and checks on runs and reports."""

import json
import os
import subprocess
import time
from dataclasses import dataclass
from pathlib import Path

SOURCES = Path(__file__).resolve().parent / "programs"
PATIENCE_S = 120
CASES = {}


class Skipped(Exception):
    pass


def case(*variants, alone=False):
    """Registers a case, once for each variant. One that is `alone` needs the GPU to itself."""

    def register(function):
        name = function.__name__.replace("_", "-")
        for variant in variants:
            CASES[f"{name}:{variant}"] = (lambda trial, v=variant: function(trial, v), alone)
        if not variants:
            CASES[name] = (function, alone)
        return function

    return register


@dataclass
class Run:
    status: int
    stdout: str
    stderr: str
    seconds: float


class Report(dict):
    def kernels(self, name):
        return [kernel for kernel in self["kernels"] if name in kernel["name"]]

    def kernel(self, name):
        matches = [kernel for kernel in self["kernels"] if kernel["name"] == name]
        assert len(matches) == 1, f"{len(matches)} classes of {name}"
        return matches[0]

    def launches(self):
        counts = {}
        for kernel in self["kernels"]:
            counts[kernel["name"]] = counts.get(kernel["name"], 0) + kernel["launches"]
        return counts

    def expect_launches(self, **counts):
        assert self.launches() == counts, self.launches()

    def expect_strided(self, name, launches, coverage="traced"):
        """Returns the worst place of the kernel's uncoalesced access."""
        kernel = self.kernel(name)
        assert kernel["launches"] == launches, kernel["launches"]
        assert kernel["coverage"] == coverage, (kernel["coverage"], kernel["notes"])
        assert kernel["measured_us"] > 0
        assert uncoalesced(kernel), kernel["notes"]
        return uncoalesced(kernel)[0]["locations"][0]


def uncoalesced(kernel):
    return [finding for finding in kernel["findings"] if finding["coalescing"]]


def mentions(entry, words):
    return any(words in note for note in entry["notes"])


def expect_alike(run, alone):
    """Threads and ranks may print in any order."""
    assert run.status == alone.status, (run, alone)
    assert sorted(run.stdout.splitlines()) == sorted(alone.stdout.splitlines()), (run, alone)


def expect_flagged_line(place, source):
    """The place is the line of programs/`source` that ends in the word "flagged"."""
    lines = (SOURCES / source).read_text().splitlines()
    line = next(number for number, text in enumerate(lines, 1) if text.endswith("flagged"))
    assert (Path(place["file"] or "").name, place["line"]) == (source, line), place


class Trial:
    def __init__(self, warpgauge, programs, folder, calibration):
        self.warpgauge, self.programs, self.folder = warpgauge, programs, folder
        self.calibration = ["--calibration", calibration] if calibration else ["--no-calibration"]
        self.spool = folder / "tmp"
        self.spool.mkdir(parents=True)
        self.environment = os.environ | {"TMPDIR": str(self.spool)}
        self.figures = []

    def program(self, name, *arguments):
        return [self.programs / name, *map(str, arguments)]

    def profiler(self, *options, output="run.wgp"):
        return [self.warpgauge, "profile", "-q", "-o", output, *self.calibration, *options, "--"]

    def start(self, command, **options):
        pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
        return subprocess.Popen(
            command, cwd=self.folder, env=self.environment, text=True, **pipes, **options
        )

    def finish(self, process, stdin=""):
        began = time.monotonic()
        try:
            stdout, stderr = process.communicate(stdin, timeout=PATIENCE_S)
        finally:
            process.kill()
        status = process.returncode if process.returncode >= 0 else 128 - process.returncode
        run = Run(status, stdout, stderr, time.monotonic() - began)
        with (self.folder / "log").open("a") as log:
            print("$", *process.args, file=log)
            print(f"{stdout[:500]}{stderr[-2000:]}[{status} after {run.seconds:.1f} s]", file=log)
        return run

    def run(self, command, stdin="", **options):
        return self.finish(self.start(command, **options), stdin)

    def await_program(self, process):
        """Gives the process id that `lifetimes endless pid` writes after its first kernels."""
        mark, deadline = self.folder / "pid", time.monotonic() + PATIENCE_S
        while not (mark.exists() and mark.read_text().endswith("\n")):
            assert process.poll() is None and time.monotonic() < deadline
            time.sleep(0.02)
        program = int(mark.read_text())
        mark.unlink()
        return program

    def stop_alone(self, command, number):
        """Runs such a program without the profiler, until it gets the signal."""
        process = self.start(command)
        os.kill(self.await_program(process), number)
        return self.finish(process)

    def report(self, *files):
        run = self.run([self.warpgauge, "report", "--format", "json", *(files or ["run.wgp"])])
        assert run.status == 0, run.stderr
        return Report(json.loads(run.stdout))

    def expect_no_spool(self):
        assert not list(self.spool.glob("warpgauge-*"))

    def compare(self, command, *options, stdin="", status=0):
        """Runs the command alone and profiled, expects the same of both, and gives the report."""
        self.alone = self.run(command, stdin)
        assert self.alone.status == status, self.alone
        self.profiled = self.run([*self.profiler(*options), *command], stdin)
        expect_alike(self.profiled, self.alone)
        self.expect_no_spool()
        report = self.report()
        if report["program"]["runs"] > 1:
            self.figures.append("two runs")
        return report
