"""The workloads' command lines, as far as they go without a GPU."""

import tempfile
import unittest
from pathlib import Path

from programs import OFFLOADED, WORKLOADS, run


class CommandLine(unittest.TestCase):
    def assert_refused(self, command, status, message, *more):
        result = run(command, *more, hide_gpu=True)
        self.assertEqual(result.returncode, status, command)
        self.assertIn(message, result.stderr)

    def test_help_names_every_listed_variant(self):
        for name in WORKLOADS:
            listed = run(f"{name} --list").stdout.splitlines()
            self.assertGreaterEqual(len(listed), 6)
            help_text = run(f"{name} --help").stdout
            for line in listed:
                self.assertIn(line, help_text)

    def test_help_needs_no_gpu(self):
        for name in [*WORKLOADS, "copy"]:
            result = run(f"{name} --help", hide_gpu=True)
            self.assertEqual(result.returncode, 0, result.stderr)
            self.assertIn(f"Usage: warpgauge-{name}", result.stdout)

    def test_no_gpu_is_an_error_and_never_a_run_on_the_cpu(self):
        for name in WORKLOADS:
            self.assert_refused(name, 1, "NVIDIA GPU")

    def test_wrong_usage_names_its_cause(self):
        self.assert_refused("lbm --variant pul", 2, "no variant 'pul'")
        self.assert_refused("lbm --block 64,2048", 2, "not '2048'")
        self.assert_refused("lbm --precision half", 2, "fp32|fp64")
        self.assert_refused("fdtd --size 0", 2, "from 2 to 65535")
        self.assert_refused("fdtd 384", 2, "unexpected argument '384'")
        self.assert_refused("fdtd --colour", 2, "--help")
        self.assert_refused("multigrid --size 64,100", 2, "64|128|256|512|1024, not '100'")
        self.assert_refused("multigrid --variant reference --size 8 --check", 2, "a class's own")
        self.assert_refused("copy --steps 3", 2, "unexpected argument '--steps'")
        self.assert_refused("directives-cuda --target cpu", 2, "only on a GPU")

    def test_sizes_past_the_index_range_are_refused(self):
        self.assert_refused("lbm --size 65535", 1, "does not fit")
        self.assert_refused("fdtd --size 2000", 1, "does not fit")
        self.assert_refused("sparsegrid --dimensions 24 --depth 28", 1, "does not fit")
        self.assert_refused("directives-cuda --variant resid-rows --size 2000", 1, "does not fit")

    def test_references_print_their_throughput(self):
        for command, unit in [
            ("lbm --variant reference --size 8 --steps 2", "MLUPs"),
            ("fdtd --variant reference --size 8 --steps 2", "Mcells/s"),
            ("multigrid --variant reference --class S", "Mpoints/s"),
            ("sparsegrid --variant reference --depth 3 --queries 10", "queries/s"),
            ("directives-cuda --variant jacobi-c,resid-c --size 9", "Mpoints/s"),
        ]:
            result = run(command, hide_gpu=True)
            self.assertEqual(result.returncode, 0, result.stderr)
            self.assertRegex(result.stdout, rf"\d us +[\d.]+ {unit}")

    def test_multigrid_sizes_are_those_of_the_classes(self):
        result = run("multigrid --variant reference --class W --size 32 --steps 4")
        self.assertIn("norm 5.3077070057", result.stdout)

    def test_directive_sources_also_run_on_the_cpu(self):
        if not OFFLOADED:
            self.skipTest("no offloading compiler")
        for name in OFFLOADED:
            result = run(f"{name} --target cpu --check --size 21", hide_gpu=True)
            self.assertEqual(result.returncode, 0, result.stderr)
            self.assertEqual(result.stdout.count(" ok "), 4)

    def test_vtk_is_written_or_the_cause_is_named(self):
        small = "lbm --variant reference --flow cavity --size 16x16x1"
        with tempfile.TemporaryDirectory() as folder:
            path = Path(folder, "lid, café.vtk")
            self.assertEqual(run(f"{small} --reynolds 10 --vtk", path).returncode, 0)
            written = path.read_bytes()
            self.assertIn(b"POINT_DATA 256\n", written)

            self.assert_refused(f"{small} --reynolds 100000 --steps 3000 --vtk", 1, "blew up", path)
            self.assertEqual(path.read_bytes(), written)
            self.assert_refused(f"{small} --vtk", 1, "cannot write", folder)

    def test_a_missing_folder_is_named_before_the_run(self):
        with tempfile.TemporaryDirectory() as folder:
            result = run("lbm --variant reference --size 8 --vtk", Path(folder, "no", "f.vtk"))
        self.assertEqual((result.returncode, result.stdout), (1, ""))
        self.assertIn("cannot write", result.stderr)


if __name__ == "__main__":
    unittest.main()
