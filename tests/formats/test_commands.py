"""`report` and `diff` on a real recording."""

import json
import os
import pty
import resource
import shutil
import sqlite3
import subprocess
import tempfile
import unittest
from contextlib import closing
from pathlib import Path

from programs import LBM_PROFILE, ROOT, UNCALIBRATED_PROFILE, WARPGAUGE, warpgauge
from schemas import validated


def limit_file_size():
    resource.setrlimit(resource.RLIMIT_FSIZE, (1000, 1000))


def on_a_terminal(*arguments, **environment):
    ours, theirs = pty.openpty()
    environment = os.environ | {"TERM": "xterm", "NO_COLOR": ""} | environment
    with subprocess.Popen([WARPGAUGE, *arguments], stdout=theirs, env=environment):
        os.close(theirs)
        output = subprocess.run("cat", stdin=ours, capture_output=True).stdout
    os.close(ours)
    return output


class Commands(unittest.TestCase):
    def setUp(self):
        self.folder = Path(tempfile.mkdtemp(prefix="a folder "))
        self.addCleanup(shutil.rmtree, self.folder)
        self.profile = Path(shutil.copy(LBM_PROFILE, self.folder / "caf\u00e9.wgp"))
        os.environ["XDG_DATA_HOME"] = str(self.folder)

    def assert_fails(self, status, message, *arguments, **options):
        result = warpgauge(*arguments, **options)
        self.assertEqual((result.returncode, result.stdout), (status, ""))
        self.assertIn(message, result.stderr)

    def test_the_suffix_chooses_the_format_and_a_finding_the_status(self):
        output = self.folder / "report.json"
        output.write_text("an earlier report")
        result = warpgauge("report", self.profile, "-o", output, "--error-exitcode", "3")
        self.assertEqual((result.returncode, result.stdout, result.stderr), (3, "", ""))
        self.assertEqual(validated("report", output.read_text())["agenda"][0]["verdict"], "fix")

    def test_predicts_chosen_kernels_for_another_card(self):
        text = warpgauge("report", self.profile, "--gpu", "h200", "-k", "aos", check=True).stdout
        self.assertRegex(text, r"Predictions and savings are for .*H200")
        self.assertIn("This report covers 1 of them.", " ".join(text.split()))
        self.assertNotIn("\x1b", text)

    def test_kernels_are_also_chosen_by_expression(self):
        options = ("--kernel-name", "regex:^[jr].*_rows$", "--format", "json")
        report = json.loads(warpgauge("report", UNCALIBRATED_PROFILE, *options).stdout)
        self.assertEqual({k["name"] for k in report["kernels"]}, {"jacobi_rows", "resid_rows"})
        self.assert_fails(2, "regex:(", "report", self.profile, "-k", "regex:(")

    def test_a_calibration_of_the_same_card_stands_in_with_a_note(self):
        borrowed, asked = (
            json.loads(warpgauge("report", UNCALIBRATED_PROFILE, "--format=json", *more).stdout)
            for more in ((), ("--gpu", "h100"))
        )
        self.assertEqual(borrowed["kernels"], asked["kernels"])
        self.assertIn("stands in", " ".join(borrowed["notes"]))
        self.assertNotIn("stands in", " ".join(asked["notes"]))

    def test_no_calibration_of_another_card_stands_in(self):
        for change in ("name = 'NVIDIA H100'", "sm_count = 16"):
            shutil.copy(UNCALIBRATED_PROFILE, self.profile)
            with closing(sqlite3.connect(self.profile)) as db, db:
                db.execute(f"UPDATE gpu SET {change}")
            text = " ".join(warpgauge("report", self.profile, check=True).stdout.split())
            self.assertIn("has no calibration", text)
            self.assertIn("Not modelled in full", text)

    def test_a_diff_says_which_calibration_it_used(self):
        def notes(*arguments):
            result = warpgauge("diff", UNCALIBRATED_PROFILE, *arguments, "--format=json")
            diff = validated("diff", result.stdout)
            self.assertEqual(diff["before"]["calibration"], diff["after"]["calibration"])
            return " ".join(diff["notes"])

        self.assertIn("stands in", notes(UNCALIBRATED_PROFILE))
        self.assertIn("are for NVIDIA H200", notes(UNCALIBRATED_PROFILE, "--gpu", "h200"))
        self.assertNotIn("stands in", notes(LBM_PROFILE))

    def test_help_fits_a_terminal_however_it_is_asked_for(self):
        for command in ("calibrate", "profile", "report", "diff", "tune", "doctor"):
            text = warpgauge(command, "--help", check=True).stdout
            self.assertEqual(warpgauge("help", command, check=True).stdout, text)
            self.assertLessEqual(max(map(len, text.splitlines())), 80)

    def test_colour_is_for_terminals_that_want_it(self):
        self.assertIn(b"\x1b[1;35mwarning:", on_a_terminal("report", UNCALIBRATED_PROFILE))
        plain = on_a_terminal("report", UNCALIBRATED_PROFILE, NO_COLOR="1")
        self.assertIn(b": warning:", plain)
        self.assertNotIn(b"\x1b", plain)

    def test_the_timeline_has_every_launch(self):
        text = warpgauge("report", self.profile, "--format", "timeline", check=True).stdout
        events = [event for event in json.loads(text)["traceEvents"] if event["ph"] == "X"]
        slices = [event for event in events if event["cat"] != "pause"]
        with closing(sqlite3.connect(self.profile)) as db:
            count, total_ns = db.execute("SELECT count(*), sum(duration_ns) FROM launch").fetchone()
        self.assertEqual(len(slices), count)
        self.assertAlmostEqual(sum(event["dur"] for event in slices), total_ns / 1000, places=3)
        self.assertEqual(min(event["ts"] for event in events), 0)

    def test_a_slow_machine_is_no_regression(self):
        shutil.copy(UNCALIBRATED_PROFILE, self.profile)
        with closing(sqlite3.connect(self.profile)) as db, db:
            db.execute("UPDATE launch SET duration_ns = 3 * duration_ns")
        options = ("--format", "json", "--error-exitcode", "3")
        result = warpgauge("diff", UNCALIBRATED_PROFILE, self.profile, *options, check=True)
        for pair in validated("diff", result.stdout)["kernels"]:
            self.assertEqual((pair["matched_by"], pair["outcome"]), ("launch", "same"))
            self.assertAlmostEqual(pair["achieved_gain"], -2)
        shown = warpgauge("diff", UNCALIBRATED_PROFILE, self.profile, check=True).stdout
        self.assertIn("measured time rose by 200%", shown)
        gated = warpgauge("diff", UNCALIBRATED_PROFILE, self.profile, "--fail-on-slowdown")
        self.assertEqual(gated.returncode, 3)

    def test_a_failed_write_leaves_the_earlier_file(self):
        output = self.folder / "report.txt"
        output.write_text("earlier")
        arguments = ("report", self.profile, "-o", output)
        self.assert_fails(1, "File too large", *arguments, preexec_fn=limit_file_size)
        self.assertEqual(output.read_text(), "earlier")
        self.assertEqual(set(self.folder.iterdir()), {output, self.profile})

    def test_a_profile_is_never_replaced(self):
        link = self.folder / "link.txt"
        link.symlink_to(self.profile)
        self.assert_fails(1, "is a profile", "report", self.profile, "-o", link)
        self.assert_fails(1, "is a profile", "diff", LBM_PROFILE, self.profile, "-o", self.profile)
        self.assertEqual(self.profile.read_bytes(), LBM_PROFILE.read_bytes())

    def test_neither_source_code_nor_a_program_is_replaced(self):
        files = {"solver.cu": b"//", "a.F90": b"!", "CMakeLists.txt": b"#", "run": b"#!/bin/sh"}
        for name, content in (files | {"solver": b"\x7fELF\0"}).items():
            (self.folder / name).write_bytes(content)
            self.assert_fails(
                1, "will not replace", "report", self.profile, "-o", self.folder / name
            )
            self.assertEqual((self.folder / name).read_bytes(), content)

    def test_formats_are_named_in_any_case_and_pages_by_either_suffix(self):
        page = self.folder / "r.HTM"
        warpgauge("report", UNCALIBRATED_PROFILE, "-o", page, check=True)
        named = warpgauge("report", UNCALIBRATED_PROFILE, "--format", "HTML", check=True)
        self.assertEqual(page.read_text(), named.stdout)

    def test_every_kernel_option_counts_and_a_miss_names_what_is_close(self):
        options = ("-k", "jacobi_rows", "-k", "regex:^resid_r", "-k", "absent", "--format=json")
        report = json.loads(warpgauge("report", UNCALIBRATED_PROFILE, *options).stdout)
        self.assertEqual({k["name"] for k in report["kernels"]}, {"jacobi_rows", "resid_rows"})
        self.assertIn("matches 'absent'", " ".join(report["notes"]))
        self.assert_fails(
            1, "closest are 'resid_rows'", "report", UNCALIBRATED_PROFILE, "-k", "Resd_row"
        )

    def test_a_full_disk_fails_whatever_is_printed(self):
        store = ("calibrate", "--show", "--calibration", ROOT / "db/reference/calibration.db")
        for arguments in (["--help"], ["--version"], ["tune", "-h"], store):
            with open("/dev/full", "w") as full:
                result = subprocess.run(
                    [WARPGAUGE, *arguments], stdout=full, stderr=subprocess.PIPE
                )
            self.assertEqual(result.returncode, 1, arguments)
            self.assertIn(b"No space left", result.stderr)

    def test_bad_files_are_named(self):
        self.assert_fails(1, "missing.wgp", "report", self.folder / "missing.wgp")
        self.assert_fails(1, "test_commands.py", "report", __file__)
        self.assert_fails(1, "No such file", "report", self.profile, "-o", self.folder / "no/x")
        self.assert_fails(1, "is a directory", "report", self.profile, "-o", self.folder)
        self.assert_fails(1, "abacus", "report", self.profile, "--gpu", "abacus")

    def test_wrong_usage_is_status_two(self):
        self.assert_fails(2, "name a profile", "report")
        self.assert_fails(2, "sarif", "report", "a", "--format", "xml")
        self.assert_fails(2, "0 to 255", "report", "a", "--error-exitcode", "256")
        self.assert_fails(2, "--top", "report", "a", "--top", "-1")
        self.assert_fails(2, "two profiles", "diff", "a")
        self.assert_fails(2, "text|json|html, not", "diff", "a", "b", "--format", "csv")
        self.assert_fails(2, "as csv", "diff", "a", "b", "-o", "changes.csv")
        self.assert_fails(2, "--gpu takes a name", "report", "a", "--gpu", "")
        self.assert_fails(2, "No such file", "report", "a", "--source-root", "no/such")
        self.assert_fails(2, "name a command before", "--gpu", "h200", "report")
        self.assert_fails(2, "OLD=NEW", "diff", "a", "b", "--match", "x")

    def test_every_command_reads_numbers_alike(self):
        wholes = ("report --error-exitcode", "tune --runs", "tune --seed", "profile -c")
        for text in ("", "-1", "+1", " 1", "1 ", "0x10", "1e1", "1,5", "nan", "1.2.3", "9" * 30):
            for words in wholes:
                self.assert_fails(2, "takes a whole number from", *words.split(), text)
            for words in ("diff --tolerance", "tune --timeout"):
                self.assert_fails(2, "takes a number from", *words.split(), text)
        for text in ("2", "2.5", ".5", "2.5%"):
            self.assert_fails(2, "two profiles", "diff", "--tolerance", text)


if __name__ == "__main__":
    unittest.main()
