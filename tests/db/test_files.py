"""Files of format 1, which every release must open, and files from others, which it must survive.

fixtures/ holds a profile and a calibration store as version 0.1.0 wrote them on an H100, with
one sample in twenty kept so that a later model fits them quickly. Never write them again: add newer
formats beside them.
"""

import json
import os
import random
import shutil
import sqlite3
import struct
import subprocess
import tempfile
import unittest
from contextlib import closing
from pathlib import Path

WARPGAUGE = os.environ["WARPGAUGE"]
FIXTURES = Path(__file__).resolve().parent / "fixtures"
PROFILE, STORE = FIXTURES / "format1.wgp", FIXTURES / "format1-calibration.db"
ROOT = Path(__file__).resolve().parents[2]
DOCS, SCHEMA = ROOT / "docs" / "file-formats.md", ROOT / "db" / "schema.sql"
FORMATS = ("text", "json", "csv", "html", "sarif", "timeline", "patch")


def setUpModule():
    """The fixtures are fitted anew by later models, and that fit is not for the user's cache."""
    cache = tempfile.TemporaryDirectory()
    unittest.addModuleCleanup(cache.cleanup)
    os.environ["XDG_CACHE_HOME"] = cache.name


def warpgauge(*arguments):
    return subprocess.run([WARPGAUGE, *arguments], capture_output=True, timeout=120, check=False)


def report(*arguments):
    run = warpgauge("report", "--format", "json", *arguments)
    assert run.returncode == 0, run.stderr
    return json.loads(run.stdout)


def query(path, text):
    with closing(sqlite3.connect(f"{path.as_uri()}?mode=ro", uri=True)) as db:
        db.row_factory = sqlite3.Row
        return db.execute(text).fetchall()


class Format1(unittest.TestCase):
    def test_the_profile(self):
        (kernel,) = report(PROFILE)["kernels"]
        self.assertEqual((kernel["name"], kernel["launches"]), ("solve", 8))
        self.assertEqual((kernel["sectors"], kernel["ideal_sectors"]), (2048, 256))
        self.assertGreater(kernel["predicted_us"], 0)
        (finding,) = (finding for finding in kernel["findings"] if finding["coalescing"])
        self.assertEqual(finding["stride_bytes"], 32)
        self.assertEqual(finding["locations"][0]["text"], "STRIDED_KERNEL(solve)")

    def test_the_calibration(self):
        shown = warpgauge("calibrate", "--show", "--calibration", STORE)
        self.assertIn(b"H100", shown.stdout, shown.stderr)

    def test_the_schema_is_still_that_of_format_1(self):
        listing = "SELECT name, sql FROM sqlite_master WHERE name NOT LIKE '%calibration%'"
        with closing(sqlite3.connect(":memory:")) as db:
            db.executescript(SCHEMA.read_text())
            self.assertEqual(dict(db.execute(listing)), dict(query(PROFILE, listing)))

    def test_the_views_work_and_are_documented(self):
        (kernel,) = query(PROFILE, "SELECT * FROM kernel")
        launches = query(PROFILE, "SELECT * FROM launch_time")
        clean = [launch["duration_us"] for launch in launches if not launch["disturbed"]]
        self.assertEqual((kernel["launches"], kernel["coverage"]), (len(launches), "traced"))
        self.assertAlmostEqual(kernel["mean_us"], sum(clean) / len(clean))
        for column in (*kernel.keys(), *launches[0].keys()):
            self.assertIn(f"`{column}`", DOCS.read_text())


class FromOthers(unittest.TestCase):
    @classmethod
    def setUpClass(cls):
        scratch = tempfile.TemporaryDirectory()
        cls.addClassCleanup(scratch.cleanup)
        cls.folder = Path(scratch.name)
        cls.path = Path(shutil.copy(PROFILE, cls.folder / "other.wgp"))
        # Without its calibration, whose samples a later model would fit on every read.
        with closing(sqlite3.connect(cls.path)) as db:
            tables = "SELECT name FROM sqlite_master WHERE type = 'table' AND name LIKE 'calib%'"
            for (table,) in db.execute(tables).fetchall():
                db.execute(f"DROP TABLE {table}")
            db.execute("VACUUM")
        cls.original = cls.path.read_bytes()

    def alter(self, script, *parameters):
        self.path.write_bytes(self.original)
        with closing(sqlite3.connect(self.path, isolation_level=None)) as db:
            for statement in script.split(";"):
                db.execute(statement, parameters if "?" in statement else ())

    def assert_refused(self, words, path=None):
        run = warpgauge("report", path or self.path)
        self.assertEqual((run.returncode, run.stdout), (1, b""), run.stderr)
        self.assertIn(words, run.stderr.decode())
        self.assertEqual(run.stderr.count(b"\n"), 1)

    def test_foreign_files(self):
        for content in (b"", b"notes\n" * 100, STORE.read_bytes()):
            self.path.write_bytes(content)
            self.assert_refused("not a warpgauge profile")
        os.mkfifo(self.folder / "pipe")
        self.assert_refused("not a regular file", self.folder / "pipe")
        self.assert_refused("not a regular file", self.folder)
        self.assert_refused("No such file", self.folder / "absent")

    def test_truncation(self):
        for size in (200, 4096, len(self.original) // 2, len(self.original) - 1):
            self.path.write_bytes(self.original[:size])
            self.assert_refused("cut short")

    def test_damage_is_refused_or_harmless(self):
        numbers = random.Random(1)
        for _ in range(20):
            damaged = bytearray(self.original)
            for _ in range(20):
                damaged[numbers.randrange(len(damaged))] = numbers.randrange(256)
            self.path.write_bytes(damaged)
            run = warpgauge("report", self.path)
            self.assertTrue(run.returncode == 0 or run.stderr.startswith(b"warpgauge: "), run)

    def test_nonsense(self):
        for script, words in {
            "PRAGMA user_version = 3": "format 3, but this warpgauge reads formats 1 to 2",
            "PRAGMA user_version = 2": "no such",
            "UPDATE class SET block_x = 2048": "block_x is 2048",
            "UPDATE class SET grid_x = 1": "outside its grid",
            "UPDATE gpu SET sm_count = 0": "sm_count is 0",
            "UPDATE launch SET class = 9": "a launch makes no sense",
            "UPDATE trace SET samples = substr(samples, 1, 100)": "damaged",
            "UPDATE code SET name = hex(zeroblob(1 << 20))": "longer than the limit",
            "DELETE FROM run": "describes no run",
            "ALTER TABLE note ADD extra AS (zeroblob(1e9))": "computed columns",
            "DROP TABLE note; CREATE VIEW note AS WITH RECURSIVE n(class, text) AS "
            "(SELECT NULL, 'x' UNION ALL SELECT * FROM n) SELECT * FROM n": "cannot read",
        }.items():
            with self.subTest(script):
                self.alter(script)
                self.assert_refused(words)

    def test_changes_that_wait_in_a_write_ahead_log_are_read(self):
        self.alter("PRAGMA journal_mode = WAL")
        with closing(sqlite3.connect(self.path, isolation_level=None)) as db:
            db.execute("INSERT INTO note VALUES (NULL, 1, 'Mine.')")
            db.execute("CREATE TABLE mine AS SELECT zeroblob(100000)")
            self.assertIn("Mine.", report(self.path)["notes"])

    def test_data_that_claims_a_terabyte(self):
        self.alter("UPDATE cubin SET zstd = ?", struct.pack("<IBQ", 0xFD2FB528, 0xE0, 1 << 40))
        self.assert_refused("past the limit")

    def test_no_escape_reaches_the_terminal(self):
        script = (
            "UPDATE code SET name = ?; UPDATE run SET command = ?; UPDATE gpu SET name = ?; "
            "UPDATE class SET nvtx_range = ?; INSERT INTO note VALUES (NULL, 1, ?1), (1, 1, ?1)"
        )
        self.alter(script, "a\x1b]0;title\x07\x9b2J")
        for name in FORMATS:
            run = warpgauge("report", "--format", name, self.path)
            self.assertEqual(run.returncode, 0, run.stderr)
            self.assertNotRegex(run.stdout.decode(), "[\x1b\x07\x9b]", name)

    def test_no_local_file_is_read(self):
        secret = self.folder / "secret.cu"
        secret.write_text("private words\n" * 100)
        self.alter(
            "UPDATE source SET zstd = NULL; INSERT INTO source VALUES (?, NULL)", str(secret)
        )
        for name in FORMATS:
            run = warpgauge("report", "--format", name, "--source-root", self.folder, self.path)
            self.assertEqual(run.returncode, 0, run.stderr)
            self.assertNotIn(b"private words", run.stdout)

    def test_huge_names_get_distinct_labels(self):
        name = "_Z1kI" + "9Parameter" * 6553
        self.alter(
            "UPDATE code SET name = ? || 'iEvv'; "
            "INSERT INTO code SELECT 1, ? || 'fEvv', gpu, cubin FROM code; "
            "CREATE TEMP TABLE copy AS SELECT * FROM class; "
            "UPDATE copy SET id = 2, code = 1, shape = 1; INSERT INTO class SELECT * FROM copy; "
            "INSERT INTO launch VALUES (2, 1, 0, 0, 1000, 0, 0)",
            name,
        )
        labels = {kernel["label"] for kernel in report(self.path)["kernels"]}
        self.assertEqual(len(labels), 2)
        self.assertLess(max(map(len, labels)), 80)


if __name__ == "__main__":
    unittest.main()
