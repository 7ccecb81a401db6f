"""What the two passes record, and what they say when a library holds something back."""

import os
import shutil
import sqlite3
import subprocess
import tempfile
import unittest
from contextlib import closing
from pathlib import Path

from bench import BLOCK_US, SOURCE, Bench

LINE = next(i for i, text in enumerate(SOURCE.read_text().splitlines(), 1) if "flagged" in text)


class Passes(Bench):
    def test_both_passes(self):
        self.profile("prepare=3 solve=10")
        self.assertEqual(self.stdout, "prepare 3\nsolve 10\n")
        self.assertEqual(self.summary(), [("solve", 10, "traced"), ("prepare", 3, "traced")])
        report = self.report()
        kernel = report["kernels"][0]
        self.assertTrue(report["complete"])
        self.assertAlmostEqual(kernel["measured_us"], 64 * BLOCK_US)
        self.assertEqual((kernel["sectors"], kernel["ideal_sectors"]), (32768, 4096))
        place = self.place_of_finding(kernel)
        self.assertEqual((place["line"], place["text"].split()[-1]), (LINE, "flagged"))

    def test_one_pass_at_a_time(self):
        self.profile("solve=10", "--pass cupti")
        self.assertEqual(self.summary(), [("solve", 10, "counted")])
        self.assertEqual(self.place_of_finding(self.report()["kernels"][0])["line"], LINE)
        self.profile("solve=10", "--pass trace")
        self.assertEqual(self.stdout, "solve 10\n")
        self.assertEqual(self.summary(), [("solve", 10, "traced")])

    def test_a_single_launch_has_a_clean_time_and_a_trace(self):
        self.profile("solve=1")
        self.assertEqual(self.summary(), [("solve", 1, "traced")])
        self.assertAlmostEqual(self.report()["kernels"][0]["measured_us"], 64 * BLOCK_US)

    def test_both_runs_get_stdin(self):
        self.profile("solve=stdin", stdin="5\n")
        self.assertEqual(self.summary(), [("solve", 5, "traced")])

    def test_a_second_run_that_differs(self):
        self.environment["FAKE_TROUBLE"] = "replay-differs"
        self.profile("prepare=3 once=mark solve=10")
        self.assertEqual(self.summary(), [("solve", 10, "counted"), ("prepare", 3, "traced")])
        self.assert_noted(self.report(), "ended with status 3")
        self.assert_noted(self.report()["kernels"][0], "did not repeat")

    def test_one_shape_with_two_kinds_of_work(self):
        self.profile("rounds=1 solve=1 rounds=20 solve=1 " * 5)
        large, small = self.report()["kernels"]
        self.assertEqual((large["launches"], small["launches"]), (5, 5))
        self.assertEqual(large["sectors"], 20 * small["sectors"])
        self.assertAlmostEqual(large["measured_us"], 20 * small["measured_us"])

    def test_the_hot_configuration_is_traced_first(self):
        trials = " ".join(f"blocks={blocks} solve=1" for blocks in range(1, 101))
        self.profile(f"{trials} blocks=128 solve=10000", "--max-traced 1")
        self.assertEqual(self.summary()[0], ("solve", 10000, "traced"))
        self.assertEqual(self.report()["program"]["runs"], 1)

    def test_two_devices(self):
        self.profile("device=0 solve=3 device=1 solve=4")
        self.assertEqual(self.summary(), [("solve", 4, "traced"), ("solve", 3, "traced")])
        with closing(sqlite3.connect(self.folder / "run.wgp")) as profile:
            rows = profile.execute("SELECT gpu, launches FROM kernel ORDER BY gpu").fetchall()
        self.assertEqual(rows, [("Fake GPU 0", 3), ("Fake GPU 1", 4)])

    def test_ranks_in_files_of_their_own(self):
        for step in ("cupti", "trace"):
            for rank, launches in enumerate((10, 30)):
                self.environment |= {"OMPI_COMM_WORLD_RANK": str(rank), "OMPI_COMM_WORLD_SIZE": "2"}
                self.profile(f"solve={launches}", f"--pass {step} -o r%q{{OMPI_COMM_WORLD_RANK}}")
        report = self.report("r0", "r1")
        self.assertEqual([rank["launches"] for rank in report["ranks"]], [10, 30])
        self.assertAlmostEqual(report["rank_imbalance"], 0.5)
        self.assertEqual(report["kernels"][0]["coverage"], "traced")

    def test_child_processes_are_followed(self):
        twice = ["sh", "-c", 'cd / && "$@" & "$@"; wait', "sh", *self.program("solve=4")]
        self.execute([*self.profiler(), *twice])
        self.assertEqual(self.summary(), [("solve", 8, "traced")])


class Troubles(Bench):
    def test_restricted_counters(self):
        self.environment["FAKE_TROUBLE"] = "restricted"
        self.profile("solve=10")
        self.assertEqual(self.summary(), [("solve", 10, "traced")])
        self.assertIn("keeps GPU counters for administrators", self.stderr)
        self.assertEqual(self.place_of_finding(self.report()["kernels"][0])["line"], LINE)

    def test_the_timer_is_never_changed_under_another_threads_launch(self):
        self.environment["FAKE_TROUBLE"] = "slow-launches"
        self.profile("device=0 two-threads=40", "--pass cupti")
        self.assertEqual(sum(launches for _, launches, _ in self.summary()), 80)

    def test_the_timer_is_never_changed_under_another_threads_memset(self):
        self.environment["FAKE_TROUBLE"] = "slow-launches"
        for options in "--pass cupti", "--pass cupti -k prepare":
            self.profile("device=0 beside-memsets=40", f"--force {options}")
            self.assertEqual(sum(launches for _, launches, _ in self.summary()), 41)

    def test_dropped_records(self):
        self.environment["FAKE_TROUBLE"] = "dropped-records"
        self.profile("solve=10")
        self.assertFalse(self.report()["complete"])

    def test_full_gpu(self):
        self.environment["FAKE_TROUBLE"] = "full-gpu"
        self.profile("solve=10")
        self.assertEqual(self.summary(), [("solve", 10, "counted")])
        self.assert_noted(self.report()["kernels"][0], "too little GPU memory")

    def test_migration_is_kept_out_of_the_time(self):
        self.profile("device=0 managed solve=1 managed solve=3")
        (kernel,) = self.report()["kernels"]
        self.assertAlmostEqual(kernel["total_us"], 4 * 64 * BLOCK_US)
        self.assert_noted(kernel, "migrated during 2 of its 4 launches")

    def test_migration_that_cannot_be_seen(self):
        self.environment["FAKE_TROUBLE"] = "no-page-faults"
        self.profile("device=0 managed solve=4")
        self.assert_noted(self.report(), "may include page migration")

    def test_a_program_that_subscribes_first(self):
        self.profile("cupti=subscribe cupti=record solve=4", status=1)
        self.assertEqual(self.stdout, "solve 4\n")
        self.assertIn("already subscribed to CUPTI", self.stderr)

    def test_a_program_that_takes_the_records(self):
        self.profile("cupti device=0 cupti=record solve=4", status=1)
        self.assertEqual(self.stdout, "solve 4\n")
        self.assertIn("one profiler at a time", self.stderr)

    def test_a_program_that_takes_the_later_records(self):
        self.profile("cupti prepare=1 cupti=record solve=1")
        self.assert_noted(self.report(), "one profiler at a time")

    def test_a_program_that_only_loads_cupti(self):
        self.profile("cupti solve=4 once=/", status=3)
        self.assertEqual(self.summary(), [("solve", 4, "traced")])
        self.assertNotIn("CUPTI", self.stderr)

    def test_without_the_sanitizer_api(self):
        self.environment["WARPGAUGE_SANITIZER"] = "gone.so"
        self.profile("solve=4")
        self.assertIn("only the first pass runs", self.stderr)
        self.assertEqual(self.summary(), [("solve", 4, "counted")])


class Sources(Bench):
    def compile_in(self, folder):
        source, self.cubin = folder / "kernels.cu", folder / "kernels.cubin"
        shutil.copy(SOURCE, source)
        nvcc = [os.environ["WG_NVCC"], "-cubin", "-lineinfo", "-arch=sm_90", source.name]
        subprocess.run(nvcc, cwd=folder, check=True)
        return source

    def test_a_path_that_nvcc_escapes(self):
        self.compile_in(self.folder)
        self.expect_text(True, "", "")

    def test_moved_changed_and_gone(self):
        plain = tempfile.TemporaryDirectory()
        self.addCleanup(plain.cleanup)
        source = self.compile_in(Path(plain.name))
        (self.folder / "moved").mkdir()
        shutil.copy(source, self.folder / "moved")
        source.write_text("// Something else.\n" * 20)
        self.expect_text(False, "", "changed after compiling")
        source.unlink()
        self.expect_text(False, "", "could not be found")
        self.expect_text(True, "--source-folders moved", "")

    def expect_text(self, has_text, options, note):
        self.profile("solve=3", f"-f {options}")
        report = self.report()
        place = self.place_of_finding(report["kernels"][0])
        self.assertEqual((os.path.basename(place["file"]), place["line"]), ("kernels.cu", LINE))
        self.assertEqual(place["text"] is not None, has_text)
        self.assert_noted(report, note)


if __name__ == "__main__":
    unittest.main()
