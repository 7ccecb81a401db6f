"""What the release in the folder $WG_RELEASE promised. Its files never change.

lbm.wgp is a profile that it recorded, and calibration.db a store that it measured, both on an H100.
digest.txt is what its library read of them, and promises.json what its command accepted and wrote.
"""

import json
import os
import shutil
import sqlite3
import subprocess
import tempfile
import unittest
from contextlib import closing
from pathlib import Path

from outputs import GPU, SMALL, SUMS, csv_rows, document, kind_of, objects, sums
from programs import BUILD, WARPGAUGE, warpgauge

FROZEN = Path(os.environ["WG_RELEASE"])
PROFILE, STORE = FROZEN / "lbm.wgp", FROZEN / "calibration.db"
PROMISES = json.loads((FROZEN / "promises.json").read_text())
FAKES = BUILD / "tests/collector/fake"


def tool(name, *arguments):
    return subprocess.check_output([BUILD / f"tests/release/release_{name}", *arguments], text=True)


def rows(path, query):
    with closing(sqlite3.connect(f"{path.as_uri()}?mode=ro", uri=True)) as db:
        return db.execute(query).fetchall()


class InFolder(unittest.TestCase):
    def setUp(self):
        self.folder = Path(tempfile.mkdtemp())
        self.addCleanup(shutil.rmtree, self.folder)
        self.copy = Path(shutil.copy(PROFILE, self.folder))


class Files(InFolder):
    def test_they_were_not_recorded_again(self):
        wanted = [line for line in SUMS.read_text().splitlines() if f" {FROZEN.name}/" in line]
        self.assertEqual(sums(FROZEN), wanted)

    def test_they_open_whole_before_and_after_a_migration(self):
        wanted = (FROZEN / "digest.txt").read_text()
        self.assertEqual(tool("digest", PROFILE, STORE), wanted)
        tool("rewrite", self.copy)
        self.assertEqual(tool("digest", self.copy, STORE), wanted)

    def test_the_views_of_migrated_and_of_new_profiles(self):
        new = self.folder / "new.wgp"
        tool("rewrite", self.copy)
        tool("rewrite", new)
        queries = [
            f"SELECT {names.replace(' ', ', ')} FROM {view}"
            for view, names in PROMISES["views"].items()
        ]
        for query in (*queries, "SELECT duration_ns FROM launch"):
            self.assertCountEqual(rows(self.copy, query), rows(PROFILE, query))
            self.assertEqual(rows(new, query), [])
        self.assertEqual(rows(new, "PRAGMA application_id"), rows(PROFILE, "PRAGMA application_id"))


class Outputs(unittest.TestCase):
    def test_json_keys_and_their_kinds(self):
        for name, outline in PROMISES["documents"].items():
            found = list(objects(document(WARPGAUGE, name, PROFILE)))
            for path, members in outline.items():
                with self.subTest(name, path=path):
                    self.assert_members([item for at, item in found if at == path], members)

    def assert_members(self, items, members):
        self.assertTrue(items)
        for key, kind in (member.rsplit(":", 1) for member in members.split()):
            self.assertTrue(all(key in item for item in items), key)
            if kind != "any":
                self.assertLessEqual({kind_of(item[key]) for item in items}, {kind, "null"}, key)

    def test_csv_columns_keep_their_positions(self):
        heading, *records = csv_rows(WARPGAUGE)
        wanted = PROMISES["csv"].split(",")
        self.assertEqual(heading[: len(wanted)], wanted)
        self.assertEqual({len(record) for record in records}, {len(heading)})


class Commands(InFolder):
    def assert_status(self, status, *arguments, **options):
        result = warpgauge(*arguments, cwd=self.folder, **options)
        self.assertEqual(result.returncode, status, (arguments, result.stderr))

    def test_every_flag_is_accepted(self):
        for command, flags in PROMISES["flags"].items():
            for flag in (*flags.split(), "-h"):
                self.assert_status(0, command, flag, "--help")
            self.assert_status(2, command, "--no-such-flag", "--help")

    def test_usage(self):
        for arguments in (["--version"], ["--help"], ["help", "report"]):
            self.assert_status(0, *arguments)
        for arguments in ([], ["nonsense"], ["report"], ["profile"], ["diff", PROFILE], ["tune"]):
            self.assert_status(2, *arguments)

    def test_failures(self):
        self.assert_status(1, "report", "absent.wgp")
        self.assert_status(1, "diff", PROFILE, "absent.wgp")
        self.assert_status(1, "calibrate", "--show", "--calibration", "absent.db")

    def test_gates(self):
        self.assert_status(3, "report", *GPU, "--error-exitcode=3", PROFILE)
        self.assert_status(0, "diff", *GPU, "--error-exitcode=3", SMALL, SMALL)
        shutil.copy(SMALL, self.copy)
        with closing(sqlite3.connect(self.copy)) as db, db:
            db.execute("INSERT INTO launch SELECT * FROM launch")
        self.assert_status(3, "diff", *GPU, "--error-exitcode=3", SMALL, self.copy)

    @unittest.skipUnless((FAKES / "fake_program").exists(), "the collectors were not built")
    def test_profile_passes_the_status_on(self):
        environment = os.environ | {
            "LD_LIBRARY_PATH": str(FAKES),
            "WARPGAUGE_CUPTI": str(FAKES / "libcupti.so"),
            "WARPGAUGE_SANITIZER": str(FAKES / "libfake_sanitizer.so"),
        }
        profile = ["profile", "-q", "--no-calibration", "--pass=cupti", "--", "sh", "-c"]
        program = [FAKES / "fake_program", FAKES / "kernels.cubin", "solve=3"]
        for script, status in {
            '"$@"': 0,
            '"$@"; exit 7': 7,
            '"$@"; kill -9 $$': 137,
            "true": 1,
        }.items():
            self.assert_status(status, *profile, script, "sh", *program, env=environment)


if __name__ == "__main__":
    unittest.main()
