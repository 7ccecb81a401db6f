"""Every variant on a real GPU: against its truth, and under Compute Sanitizer."""

import shutil
import sys
import unittest
from concurrent.futures import ThreadPoolExecutor
from functools import partial

from programs import OFFLOADED, run

DIRECTIVES = ["directives-cuda", *OFFLOADED]

CHECKS = [
    "lbm --precision fp32,fp64",
    "lbm --block 24x3x2",
    "lbm --variant shared --size 1024x8x2",
    "fdtd",
    "fdtd --block 7x3x5 --cells-per-thread 3 --pad 5",
    "multigrid --class S,W,A,B",
    "multigrid --class S --block 24x3x2,1,1x512 --points-per-thread 1,2,4 --planes 5 --pad 4",
    "multigrid --size 4,16 --steps 2,40",
    "sparsegrid --threads 2",
    "sparsegrid --dimensions 1,3 --depth 1,13 --block 33 --subspaces-per-block 7 --threads 2",
    "sparsegrid --variant dynamic --depth 11 --queries 100000",
    *DIRECTIVES,
]

SMALL_RUNS = [
    "lbm --size 45x9x5 --steps 2 --flow taylor-green,cavity --precision fp32,fp64 --block 32x2x2",
    "fdtd --size 45x9x11 --steps 2",
    "multigrid --size 16 --steps 1 --points-per-thread 1,2,4",
    "sparsegrid --dimensions 5 --depth 5 --queries 300 --steps 1 --threads 2",
    *(f"{name} --size 21 --steps 2" for name in DIRECTIVES),
]


class OnGpu(unittest.TestCase):
    def assert_all_pass(self, commands, expected, under=()):
        with ThreadPoolExecutor(8) as pool:
            for result in pool.map(partial(run, under=under), commands):
                with self.subTest(result.args):
                    self.assertEqual(result.returncode, 0, result.stdout + result.stderr)
                    self.assertIn(expected, result.stdout)

    def assert_sanitizer_says(self, expected, commands, *options):
        if not shutil.which("compute-sanitizer"):
            self.skipTest("compute-sanitizer is not on the PATH")
        self.assert_all_pass(commands, expected, ["compute-sanitizer", *options])

    def test_every_variant_meets_its_truth(self):
        self.assert_all_pass([f"{command} --check" for command in CHECKS], " ok ")

    def test_memcheck(self):
        # GCC's runtime probes the driver with calls that are meant to fail.
        self.assert_sanitizer_says("SUMMARY: 0 errors", SMALL_RUNS, "--report-api-errors=no")

    def test_racecheck(self):
        # GCC has all lanes of an OpenMP thread's warp store the same values, which draws warnings.
        openmp = [command for command in SMALL_RUNS if "openmp" in command]
        others = [command for command in SMALL_RUNS if command not in openmp]
        self.assert_sanitizer_says("(0 errors, 0 warnings)", others, "--tool=racecheck")
        self.assert_sanitizer_says("(0 errors, ", openmp, "--tool=racecheck")

    def test_a_lattice_larger_than_the_gpu_is_refused(self):
        result = run("lbm --size 1280 --precision fp64")
        self.assertEqual(result.returncode, 1)
        self.assertIn("does not fit the GPU", result.stderr)


if __name__ == "__main__":
    if "no usable NVIDIA GPU" in run("fdtd --variant flat --size 2 --steps 1").stderr:
        sys.exit(77)
    unittest.main()
