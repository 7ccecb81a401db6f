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
SELECT kind, process, stream, max(start_ns + duration_ns) + later_ns, 20000000, bytes, 4096, 8192,
       bytes > 0, 0, site
FROM launch, (SELECT 'copy to host' AS kind, 100000000 AS bytes, 1 AS site, 1000 AS later_ns
              UNION SELECT 'copy to host', 99000000, 1, 21000000
              UNION SELECT 'copy to host', 98000000, 1, 42000000
              UNION SELECT 'wait', 0, 2, 1000)
GROUP BY kind, later_ns;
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
        self.assertRegex(text, r"main\.cu:12: pageable copy to host +3 +60\.0 ms")
        self.assertRegex(text, r"\noutput .* 60\.0 ms")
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


class Cases(unittest.TestCase):
    """Recordings of tests/cases/host.cu, against what its twins saved on the same H100."""

    def report(self, mode, gpu="h100"):
        profile = ROOT / f"tests/recordings/host/{mode}.wgp"
        done = warpgauge("report", profile, "--gpu", gpu, "--format", "json", check=True)
        return validated("report", done.stdout)

    def test_the_one_headline_action_is_within_half_of_the_twins_saving(self):
        for mode, cure, saved_us in (
            ("waits", "drop-sync", 23990),
            ("copies", "pin-memory", 123034),
            ("mapped", "device-memory", 6392),
        ):
            (action,) = (a for a in self.report(mode)["actions"] if a["headline"])
            self.assertEqual((action["cures"], action["evidence"]), ([cure], "predicted"))
            self.assertAlmostEqual(action["saved_us"] / saved_us, 1, delta=0.5, msg=mode)

    def test_a_graph_is_promised_only_where_launches_repeat(self):
        (rounds,), (_, distinct) = (self.report(mode)["actions"] for mode in ("rounds", "waits"))
        self.assertEqual((rounds["cures"], rounds["evidence"]), (["graph"], "predicted"))
        self.assertIn("20 of them are distinct", rounds["advice"])
        self.assertEqual((distinct["cures"], distinct["evidence"]), (["graph"], "bound"))

    def test_mapped_memory_is_found_at_its_line(self):
        # The link is the host's. This one had the full rate of PCIe 5.0, as had the H200's.
        kernel = self.report("mapped", "h200")["kernels"][0]
        self.assertEqual(
            (kernel["bound"], kernel["findings"][0]["pattern"]), ("link", "host-memory")
        )
        self.assertIn("in[i]", kernel["findings"][0]["locations"][0]["text"])
        self.assertAlmostEqual(kernel["predicted_us"] / kernel["measured_us"], 1, delta=0.1)


if __name__ == "__main__":
    unittest.main()
