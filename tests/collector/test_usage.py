"""Bad input to `profile`, the names of its output, and `doctor`."""

import ctypes.util
import os
import re
import shutil
import sqlite3
import tempfile
import unittest
from contextlib import closing
from pathlib import Path

from bench import FAKES, WARPGAUGE, Bench


class BadInput(Bench):
    def refuse(self, command, status, words):
        before = sorted(os.listdir(self.folder))
        self.execute(command, status)
        self.assertIn(words, self.stderr)
        self.assertLessEqual(len(self.stderr.splitlines()), status, self.stderr)
        self.assertEqual(sorted(os.listdir(self.folder)), before)

    def test_wrong_usage(self):
        for options, words in {
            "--pass both": "cupti|trace",
            "-c 0": "whole number",
            "-s -1": "whole number",
            "-k regex:(": "-k regex:(",
            "--devices 0,x": "'x'",
            "-o %z": "must be followed",
            "-o %q{WG_UNSET}": "WG_UNSET is not set",
            "--source-folders nowhere": "not a folder",
            "--profile-from-start maybe": "on|off",
            "--frobnicate": "frobnicate",
        }.items():
            with self.subTest(options):
                self.refuse([*self.profiler(options), "true"], 2, words)
        self.refuse(self.profiler(), 2, "name the program")

    @unittest.skipIf(ctypes.util.find_library("cuda"), "this machine has a driver")
    def test_no_driver(self):
        del self.environment["LD_LIBRARY_PATH"]
        self.refuse([*self.profiler(), "true"], 1, "no NVIDIA driver")

    def test_old_driver(self):
        self.environment["FAKE_TROUBLE"] = "old-driver"
        self.refuse([*self.profiler(), "true"], 1, "update the driver")

    def test_missing_program(self):
        self.refuse([*self.profiler(), "./absent"], 1, "cannot run ./absent")

    def test_no_kernel(self):
        self.refuse([*self.profiler(), *self.program("device=0")], 1, "no kernel ran")

    def test_outputs_are_checked_before_the_program_runs(self):
        (self.folder / "run.wgp").write_text("notes")
        for options, words in {
            "": "already exists",
            "-o absent/run.wgp": "cannot write absent/run.wgp",
            "-f -o tmp": "not a regular file",
            "--pass trace": "not a warpgauge profile",
            "--pass trace -o absent.wgp": "cannot read absent.wgp",
            "-f --calibration run.wgp": "exclude each other",
        }.items():
            with self.subTest(options):
                status = 2 if "exclude" in words else 1
                self.refuse([*self.profiler(options), *self.program("solve=1")], status, words)
                self.assertEqual(self.stdout, "")
        self.assertEqual((self.folder / "run.wgp").read_text(), "notes")

    def test_unusable_temporary_folder(self):
        self.environment["TMPDIR"] = "absent"
        self.refuse([*self.profiler(), "true"], 1, "cannot make a spool folder in absent")


class Output(Bench):
    def test_names(self):
        self.environment["JOB"] = "7"
        for _ in range(2):
            self.profile("solve=1", "-o %q{JOB}-%h-%%-%i")
        names = [f"7-{os.uname().nodename}-%-{number}" for number in (1, 2)]
        self.assertEqual(sorted(os.listdir(self.folder)), [*names, "tmp"])

    def test_two_profiles_at_once_take_two_names(self):
        profiler = [WARPGAUGE, "profile", "-q", "--no-calibration"]
        first = self.start([*profiler, *self.program("solve=1 solve=stdin")])
        self.assertEqual(first.stdout.readline(), "solve 1\n")
        self.start([*profiler, *self.program("solve=5")]).communicate(timeout=60)
        first.communicate("2\n", timeout=60)
        reports = (self.report(f"warpgauge-{number}.wgp") for number in (1, 2))
        self.assertEqual([report["kernels"][0]["launches"] for report in reports], [3, 5])

    def test_a_stored_calibration_goes_into_the_profile(self):
        store = shutil.copy(Path(__file__).parents[2] / "db/reference/calibration.db", self.folder)
        with closing(sqlite3.connect(store)) as db, db:
            db.execute("UPDATE calibration SET name = 'Fake GPU 0' WHERE name LIKE '%H100%'")
        options = ["-q", "-o", "run.wgp", "--calibration", store]
        self.execute([WARPGAUGE, "profile", *options, *self.program("solve=3")])
        os.remove(store)
        self.assertEqual(self.report()["calibration"]["device"]["name"], "Fake GPU 0")

    def test_the_short_report_goes_to_stderr(self):
        self.execute([WARPGAUGE, "profile", "--no-calibration", *self.program("solve=3")])
        self.assertEqual(self.stdout, "solve 3\n")
        self.assertIn("kernels.cu:", self.stderr)
        self.assertTrue((self.folder / "warpgauge-1.wgp").exists())


class Doctor(Bench):
    """The CUDA runtime finds no GPU in the fake driver, so there is always a problem."""

    def examine(self):
        self.execute([WARPGAUGE, "doctor"], 1)
        return " ".join(self.stdout.split())

    def test_what_is_there(self):
        text = self.examine()
        for topic in ("driver", "sharing", "toolkit", "ptxas", "CUPTI", "Sanitizer", "collectors"):
            self.assertIn(f"ok {topic}", text)

    def test_the_build_finds_the_sanitizer_api_that_it_was_built_with(self):
        del self.environment["WARPGAUGE_SANITIZER"]
        self.assertIn("ok Sanitizer", self.examine())

    def test_an_exclusive_gpu(self):
        self.environment["FAKE_TROUBLE"] = "exclusive"
        self.assertRegex(self.examine(), "warning sharing .* GPU 1 .* wait in the host's memory")

    def toolkit(self, files):
        """Makes CUDA_HOME one with the fake Sanitizer API and these files."""
        root = Path(tempfile.mkdtemp(dir=self.folder))
        for name, text in files.items():
            (root / name).parent.mkdir(parents=True, exist_ok=True)
            (root / name).write_text(text)
        (root / "compute-sanitizer").mkdir()
        shutil.copy(
            FAKES / "libfake_sanitizer.so", root / "compute-sanitizer/libsanitizer-public.so"
        )
        self.environment.pop("WARPGAUGE_SANITIZER", None)
        self.environment["CUDA_HOME"] = str(root)
        return root.name

    def test_a_sanitizer_api_newer_than_the_driver_is_passed_over_in_every_layout(self):
        major, minor = map(int, re.findall(r"supports CUDA (\d+).(\d+)", self.examine())[0])

        def layouts(minor):
            header = f"#define CUDA_VERSION {major * 1000 + minor * 10}\n"
            usual = f"#define CUDA_VERSION {major * 1000}\n"
            package = f"conda-meta/cuda-sanitizer-api-{major}.{minor}.5-h1_0.json"
            yield {"include/cuda.h": header}
            yield {"targets/x86_64-linux/include/cuda.h": header}
            yield {package: "", "targets/x86_64-linux/include/cuda.h": usual}
            yield {f"conda-meta/cuda-version-{major}.{minor}-h2_3.json": ""}

        for ahead in (0, 1):
            for files in layouts(minor + ahead):
                with self.subTest(files):
                    name = self.toolkit(files)
                    self.assertEqual(f"{name}/compute-sanitizer" in self.examine(), not ahead)

    def test_a_toolkit_without_ptxas(self):
        major = int(re.findall(r"supports CUDA (\d+)", self.examine())[0])
        self.toolkit({"include/cuda.h": f"#define CUDA_VERSION {major * 1000}\n"})
        self.assertRegex(self.examine(), "warning ptxas not found, .* set CUDA_HOME")

    def test_each_problem_has_its_cure(self):
        (self.folder / "broken.so").write_text("not a library")
        self.environment |= {
            "FAKE_TROUBLE": "old-driver",
            "WARPGAUGE_CUPTI": "broken.so",
            "WARPGAUGE_SANITIZER": "absent.so",
            "TMPDIR": "absent",
        }
        text = self.examine()
        self.assertRegex(text, "problem driver .* update the driver")
        self.assertRegex(text, "problem CUPTI cannot load .* install it again")
        self.assertRegex(text, "warning Sanitizer accesses cannot be traced")
        self.assertRegex(text, "problem spool .* set TMPDIR")


if __name__ == "__main__":
    unittest.main()
