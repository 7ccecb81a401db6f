"""Copies, waits and NVTX ranges in the formats, on a recording to which the test adds them."""

import json
import shutil
import sqlite3
import tempfile
import unittest
from contextlib import closing
from pathlib import Path

from programs import ROOT, warpgauge
from schemas import validated

ADDITIONS = """
DELETE FROM trace; DELETE FROM counts; DELETE FROM operation; DELETE FROM call_site;
UPDATE class SET call_site = NULL;
UPDATE run SET wall_ns = 100e6;
INSERT INTO call_site VALUES (1, 'cudaMemcpy', '/src/main.cu', 12, 'output'),
                             (2, 'cudaDeviceSynchronize', NULL, NULL, NULL);
INSERT INTO operation
SELECT kind, process, stream, max(start_ns + duration_ns) + 1000, 20000000, bytes, 4096, 8192,
       bytes > 0, 0, site
FROM launch, (SELECT 'copy to host' AS kind, 100000000 AS bytes, 1 AS site
              UNION SELECT 'wait', 0, 2)
GROUP BY kind;
"""


class Host(unittest.TestCase):
    def setUp(self):
        folder = tempfile.TemporaryDirectory()
        self.addCleanup(folder.cleanup)
        self.path = shutil.copyfile(
            ROOT / "tests/recordings/causes.wgp", Path(folder.name, "a.wgp")
        )
        with closing(sqlite3.connect(self.path)) as profile:
            profile.executescript(ADDITIONS)

    def run_with(self, *arguments):
        return warpgauge(*arguments, self.path, "--gpu", "h100", check=True).stdout

    def test_text_and_json_name_the_call_and_its_range(self):
        text = self.run_with("report")
        self.assertRegex(text, r"main\.cu:12: pageable copy to host +1 +20\.0 ms")
        self.assertRegex(text, r"\noutput .* 20\.0 ms")
        report = validated("report", self.run_with("report", "--format", "json"))
        self.assertEqual([action["cures"] for action in report["actions"]][:1], [["pin-memory"]])
        self.assertEqual(len(report["calls"]), 2)

    def test_the_timeline_gives_waits_a_track_of_their_own(self):
        events = json.loads(self.run_with("report", "--format", "timeline"))["traceEvents"]
        slices = {event["cat"]: event for event in events if event["ph"] == "X"}
        self.assertEqual(slices["copy"]["args"]["nvtx_range"], "output")
        self.assertEqual(slices["copy"]["tid"], slices["kernel"]["tid"])
        self.assertNotEqual(slices["wait"]["tid"], slices["kernel"]["tid"])

    def test_a_diff_with_itself_has_taken_no_action(self):
        diff = validated("diff", self.run_with("diff", self.path, "--format", "json"))
        self.assertEqual({action["taken"] for action in diff["actions"]}, {"no"})


if __name__ == "__main__":
    unittest.main()
