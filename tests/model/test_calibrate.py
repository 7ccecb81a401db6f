"""`warpgauge calibrate` as a user runs it. Usage: test_calibrate.py WARPGAUGE CLASS"""

import contextlib
import os
import shutil
import sqlite3
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

REFERENCE = Path(__file__).parents[2] / "db/reference/calibration.db"
WARPGAUGE = sys.argv.pop(1)


def calibrate(*arguments, **environment):
    return subprocess.run(
        [WARPGAUGE, "calibrate", *arguments],
        capture_output=True,
        text=True,
        env=os.environ | environment,
        check=False,
    )


def sql(path, statement):
    with contextlib.closing(sqlite3.connect(path)) as db, db:
        return db.execute(statement).fetchall()


class InFolder(unittest.TestCase):
    def setUp(self):
        self.folder = Path(tempfile.mkdtemp(prefix="mes données "))
        self.addCleanup(shutil.rmtree, self.folder)
        self.store = self.folder / "warpgauge/calibration.db"


class Stores(InFolder):
    def setUp(self):
        super().setUp()
        self.store.parent.mkdir()
        shutil.copyfile(REFERENCE, self.store)

    def refused(self, cause, *arguments):
        before = self.store.read_bytes()
        result = calibrate("--calibration", self.store, *arguments, CUDA_VISIBLE_DEVICES="")
        self.assertEqual(result.returncode, 1)
        self.assertRegex(result.stderr, cause)
        self.assertEqual(len(result.stderr.splitlines()), 1)
        self.assertEqual(self.store.read_bytes(), before)

    def test_the_default_store_is_shown_in_plain_units(self):
        shown = calibrate("--show", XDG_DATA_HOME=str(self.folder)).stdout
        self.assertRegex(shown, r"H100.*\n +DRAM +3\d\d\d GB/s read")
        self.assertRegex(shown, r"H200.*\n +DRAM +4\d\d\d GB/s read")
        self.assertLessEqual(max(map(len, shown.splitlines())), 80)

    def test_each_constant_is_shown_with_its_unit_and_its_probes(self):
        shown = calibrate("--constants", "--calibration", self.store).stdout
        self.assertRegex(shown, r"l2_latency +\d{3}\.\d\d cycles +from 'latency-l2'\n +A hit in")
        self.assertLessEqual(max(map(len, shown.splitlines())), 80)

    def test_an_older_model_is_fitted_again_only_once(self):
        sql(self.store, "DELETE FROM calibration WHERE name LIKE '%H200%'")
        sql(self.store, "DELETE FROM calibration_sample WHERE rowid % 16")
        sql(self.store, "UPDATE calibration SET model_version = 1")
        cache = self.folder / "cache"

        def show():
            return calibrate("--calibration", self.store, "--show", XDG_CACHE_HOME=str(cache))

        first, second = show(), show()
        self.assertIn("fitting its samples again", first.stderr)
        self.assertEqual((second.stdout, second.stderr), (first.stdout, ""))
        (kept,) = cache.glob("warpgauge/*")
        sql(kept, "DELETE FROM calibration_parameter")
        third = show()
        self.assertEqual((third.stdout, third.stderr), (first.stdout, first.stderr))

    def test_no_gpu(self):
        self.refused("no NVIDIA driver|no GPU is visible|without the CUDA Toolkit")

    def test_another_program_s_database(self):
        sql(self.store, "PRAGMA application_id = 7")
        self.refused("not a warpgauge calibration store", "--refit")

    def test_a_newer_format(self):
        sql(self.store, "PRAGMA user_version = 99")
        self.refused("format 99.*update warpgauge", "--show")

    def test_not_a_database(self):
        self.store.write_text("notes\r\n" * 100)
        self.refused("not a database", "--show")

    def test_a_damaged_sample(self):
        sql(self.store, "UPDATE calibration_sample SET rounds = 4000000000 WHERE rowid % 50 = 0")
        self.refused("damaged", "--show")

    def test_wrong_usage(self):
        for arguments in (["--device", "first"], ["--device", "-1"], ["extra"], ["--nonsense"]):
            self.assertEqual(calibrate(*arguments).returncode, 2)


class OnGpu(InFolder):
    def test_calibrating_twice_keeps_one_entry_that_fits(self):
        for _ in range(2):
            result = calibrate(XDG_DATA_HOME=str(self.folder))
            self.assertEqual(result.returncode, 0, result.stderr)
        self.assertEqual(sql(self.store, "SELECT count(*) FROM calibration"), [(1,)])
        [(error,)] = sql(self.store, "SELECT avg(abs(residual)) FROM calibration_sample")
        self.assertLess(error, 0.1)


if __name__ == "__main__":
    if "OnGpu" in sys.argv and not Path("/dev/nvidiactl").exists():
        sys.exit(77)
    unittest.main()
