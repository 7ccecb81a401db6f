"""Runs $WARPGAUGE on fake/program.c, against the fake libraries that were built in $WG_FAKES."""

import json
import os
import subprocess
import tempfile
import unittest
from pathlib import Path

WARPGAUGE = Path(os.environ["WARPGAUGE"])
FAKES = Path(os.environ["WG_FAKES"])
SOURCE = Path(__file__).resolve().parent / "fake" / "kernels.cu"
BLOCK_US = 0.1


class Bench(unittest.TestCase):
    def setUp(self):
        scratch = tempfile.TemporaryDirectory(prefix="é 'a'\t")
        self.addCleanup(scratch.cleanup)
        self.folder = Path(scratch.name)
        self.spool = self.folder / "tmp"
        self.spool.mkdir()
        self.gpu = tempfile.TemporaryDirectory()
        self.addCleanup(self.gpu.cleanup)
        self.cubin = FAKES / "kernels.cubin"
        self.environment = os.environ | {
            "LD_LIBRARY_PATH": str(FAKES),
            "WARPGAUGE_CUPTI": str(FAKES / "libcupti.so"),
            "WARPGAUGE_SANITIZER": str(FAKES / "libfake_sanitizer.so"),
            "FAKE_GPU": self.gpu.name,
            "TMPDIR": str(self.spool),
            "XDG_DATA_HOME": str(self.folder / "data"),
        }

    def start(self, command, **options):
        pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
        return subprocess.Popen(
            command, cwd=self.folder, env=self.environment, text=True, **pipes | options
        )

    def execute(self, command, status=0, stdin="", **options):
        """Checks the status, and keeps what was printed."""
        process = self.start(command, **options)
        self.stdout, self.stderr = process.communicate(stdin, timeout=60)
        self.assertEqual(process.returncode, status, self.stderr)
        self.assertEqual(list(self.spool.iterdir()), [])

    def program(self, steps):
        return [FAKES / "fake_program", self.cubin, *steps.split()]

    def profiler(self, options=""):
        usual = ["-q", "--no-calibration", "-o", "run.wgp"]
        return [WARPGAUGE, "profile", *usual, *options.split(), "--"]

    def profile(self, steps, options="", status=0, **more):
        self.execute([*self.profiler(options), *self.program(steps)], status, **more)

    def report(self, *files):
        command = [WARPGAUGE, "report", "--format", "json", *(files or ["run.wgp"])]
        return json.loads(subprocess.check_output(command, cwd=self.folder, env=self.environment))

    def summary(self):
        """Each class's name, launches and coverage, in the report's order."""
        return [(k["name"], k["launches"], k["coverage"]) for k in self.report()["kernels"]]

    def assert_noted(self, entry, words):
        self.assertIn(words, " ".join(entry["notes"]))

    def place_of_finding(self, kernel):
        return next(f for f in kernel["findings"] if f["coalescing"])["locations"][0]
