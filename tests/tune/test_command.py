"""`warpgauge tune` as a user runs it. Usage: test_command.py CLASS"""

import json
import shutil
import sys
import tempfile
import unittest
from pathlib import Path

from programs import BUILD, skip, warpgauge

HEADING = {"warpgauge_tune": 1, "command": ["./solver", "--name={n}"], "kernels": None}
NAMES = ["1", "2", "a b", "\x1b[2J"]


def entry(name, gpu_us, launches=10, failure=None):
    figures = {"gpu_us": gpu_us, "launches": launches, "wall_s": 1}
    return {"values": {"n": name}, **figures, "failure": failure}


class InFolder(unittest.TestCase):
    def setUp(self):
        self.folder = Path(tempfile.mkdtemp(prefix="mes données "))
        self.addCleanup(shutil.rmtree, self.folder)
        self.journal = self.folder / "runs.jsonl"

    def tune(self, *arguments):
        return warpgauge("tune", "--journal", self.journal, *arguments, cwd=self.folder)

    def assert_fails(self, status, message, result):
        self.assertEqual((result.returncode, result.stdout), (status, ""))
        self.assertIn(message, result.stderr)


class Journals(InFolder):
    """A journal that has every configuration leaves nothing to run."""

    def setUp(self):
        super().setUp()
        trials = [entry("1", 400), entry("2", 200), entry("a b", 100, launches=5)]
        trials.append(entry("\\x1b[2J", None, failure="exited with status 1"))
        self.journal.write_text("".join(json.dumps(line) + "\n" for line in [HEADING, *trials]))
        self.saved = self.journal.read_text()

    def resume(self, *options, names=NAMES):
        values = "n=" + ",".join(names)
        return self.tune("--resume", "--no-explain", "-p", values, *options, *HEADING["command"])

    def test_the_result_ranks_warns_and_gives_a_command_to_paste(self):
        text = self.resume().stdout
        self.assertRegex(text, r"100 us +-75% +n=a b\n +200 us +-50% +n=2\n +400 us +baseline")
        self.assertIn("The winner made 5 launches and the baseline 10.", text)
        self.assertIn("n=\\x1b[2J: exited with status 1", text)
        self.assertTrue(text.endswith("  ./solver '--name=a b'\n"))

    def test_values_may_be_dropped_and_reordered(self):
        result = json.loads(self.resume("--format", "json", names=["2", "1"]).stdout)
        self.assertEqual(result["command"], ["./solver", "--name=2"])
        self.assertEqual((result["baseline"]["gpu_us"], len(result["trials"])), (200, 2))
        self.assertEqual(self.journal.read_text(), self.saved)

    def test_a_line_that_a_kill_cut_off_is_dropped(self):
        self.journal.write_text(self.saved + '{"values": {"n"')
        self.assertEqual(self.resume().returncode, 0)
        self.assertEqual(self.journal.read_text(), self.saved)

    def test_a_journal_that_an_editor_saved_keeps_every_trial(self):
        for text in (
            self.saved.rstrip(),
            self.saved.replace("\n", "\n \n"),
            "\ufeff" + self.saved.replace("\n", "\r\n"),
        ):
            self.journal.write_bytes(text.encode())
            self.assertEqual(len(json.loads(self.resume("--format", "json").stdout)["trials"]), 4)
            self.assertEqual(self.journal.read_bytes(), text.removesuffix("\n").encode() + b"\n")

    def test_a_tuning_that_cannot_start_leaves_no_journal(self):
        self.journal.unlink()
        self.assert_fails(1, "Nothing to resume", self.resume())
        self.assertFalse(self.journal.exists())

    def test_a_journal_is_not_lost_by_mistake(self):
        self.assert_fails(1, "add --resume", self.tune("-p", "n=1", *HEADING["command"]))
        self.assert_fails(1, "another command", self.resume("-k", "step"))
        self.assertEqual(self.journal.read_text(), self.saved)
        for text, message in ((self.saved + "?\n", "line 6"), ("my notes\n", "not a journal")):
            self.journal.write_text(text)
            self.assert_fails(1, message, self.resume())
            self.assertEqual(self.journal.read_text(), text)
        self.assert_fails(1, "not a journal", self.tune("-f", "-p", "n=1", "{n}"))

    def test_wrong_usage_is_status_two(self):
        for message, arguments in {
            "at least one --param": "./solver",
            "name the program": "-p n=1",
            "has no {n}": "-p n=1 ./solver",
            "NAME=V1": "-p n {n}",
            "1 to 500": "-p n=1 --runs 501 {n}",
            "--timeout takes a number": "-p n=1 --timeout -1 {n}",
            "exclude each other": "-p n=1 --runs 1 --exhaustive {n}",
            "regex:(": "-p n=1 -k regex:( {n}",
        }.items():
            self.assert_fails(2, message, self.tune(*arguments.split()))


class OnGpu(InFolder):
    def test_finds_and_explains_the_winner(self):
        fdtd = "--variant flexible --size 200 --steps 3 --block {b}".split()
        options = "-p b=2x16,64x64,64x2 -k regex:flexible --format json".split()
        result = json.loads(self.tune(*options, BUILD / "bin/warpgauge-fdtd", *fdtd).stdout)
        self.assertEqual(result["best"]["values"], {"b": "64x2"})
        self.assertIn("L1 sectors fall", " ".join(result["explanation"]))


if __name__ == "__main__":
    if "OnGpu" in sys.argv and warpgauge("doctor").returncode != 0:
        skip("needs a GPU")
    unittest.main()
