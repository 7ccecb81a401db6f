"""Timelines, as Perfetto's own reader understands them."""

import json
import unittest

import browser
from programs import ROOT, warpgauge
from trace_processor import TraceProcessor

# Kernels with copies and waits; and a profile of format 1.
PROFILES = ("recordings/causes.wgp", "recordings/proven/lbm.wgp", "db/fixtures/format1.wgp")


class Timeline(unittest.TestCase):
    def test_every_slice_is_read_with_its_time_and_track(self):
        with browser.start() as chromium, TraceProcessor(chromium) as reader:
            for name in PROFILES:
                with self.subTest(name):
                    self.check(reader, ROOT / "tests" / name)

    def check(self, reader, profile):
        text = warpgauge("report", "--gpu=h100", "--format=timeline", profile, check=True).stdout
        reader.load(text.encode())
        faults = "SELECT name FROM stats WHERE value > 0 AND severity IN ('error', 'data_loss')"
        self.assertEqual(reader.rows(faults), [])
        events = json.loads(text)["traceEvents"]
        tracks = {e["tid"]: e["args"]["name"] for e in events if e["name"] == "thread_name"}
        written = [
            (e["name"], round(e["ts"] * 1000), round(e["dur"] * 1000), tracks[e["tid"]], 0)
            for e in events
            if e["ph"] == "X"
        ]
        self.assertTrue(written)
        read = reader.rows("""INCLUDE PERFETTO MODULE slices.with_context;
                              SELECT name, ts, dur, thread_name, depth FROM thread_slice""")
        self.assertCountEqual(read, written)


if __name__ == "__main__":
    unittest.main()
