"""Drivers and tools that are older or newer than the build."""

import subprocess
import unittest

from bench import FAKES, Bench


class EveryDriver(Bench):
    def test_kernels_are_named_and_replayed_with_their_arguments(self):
        self.profile("prepare=2 rounds=3 solve=10", "--once")
        self.assertEqual(self.summary(), [("solve", 10, "traced"), ("prepare", 2, "traced")])

    def test_a_second_run_finds_them_again(self):
        self.profile("solve=10", "--pass cupti")
        self.assertNotEqual(self.summary(), [("solve", 10, "traced")])
        self.profile("solve=10", "--pass trace")
        self.assertEqual(self.summary(), [("solve", 10, "traced")])

    def test_work_that_waits_for_the_host_is_not_waited_for(self):
        self.profile("device=0 held=3 solve=10", "--once")
        self.assertEqual(self.summary()[0], ("solve", 10, "traced"))
        self.assertEqual(self.summary()[1][:2], ("prepare", 3))
        self.assert_noted(self.report()["kernels"][1], "earlier work was still running")


class OldestDriver(EveryDriver):
    def setUp(self):
        super().setUp()
        self.environment["LD_LIBRARY_PATH"] = f"{FAKES / 'cuda-12.2'}:{FAKES}"

    def test_it_is_the_one_that_is_loaded(self):
        libraries = subprocess.check_output(["ldd", FAKES / "fake_program"], env=self.environment)
        self.assertIn(b"cuda-12.2/libcuda.so.1", libraries)
        symbols = subprocess.check_output(["nm", "-D", FAKES / "cuda-12.2/libcuda.so.1"])
        self.assertNotIn(b"cuFuncGetName", symbols)


class NewerTools(Bench):
    def test_the_end_of_a_batched_copy_is_not_read_as_a_copy(self):
        self.profile("solve=10", "--pass cupti")
        self.environment["FAKE_TROUBLE"] = "batched-copies"
        self.profile("solve=10", "--pass trace")
        self.assertEqual(self.summary(), [("solve", 10, "traced")])


if __name__ == "__main__":
    unittest.main()
