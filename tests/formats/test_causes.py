"""A recording of tests/cases/causes.cu, where each cause has a twin that was cured by hand."""

import unittest

from programs import ROOT, warpgauge
from schemas import validated

CAUSES = {
    "soften": ("double-math", "float-math"),
    "total": ("contended-atomic", "reduce-atomics"),
    "bins": ("contended-atomic", "reduce-atomics"),
    "window": ("divergent-constant", "global-table"),
    "horner": ("stack-copy", "grid-constant"),
    "product": ("aliasing", "restrict"),
}


class Causes(unittest.TestCase):
    @classmethod
    def setUpClass(cls):
        profile = ROOT / "tests/recordings/causes.wgp"
        done = warpgauge("report", profile, "--gpu", "h100", "--format", "json", check=True)
        cls.report = validated("report", done.stdout)
        cls.kernels = {kernel["name"]: kernel for kernel in cls.report["kernels"]}

    def test_each_is_found_where_it_is_and_nowhere_else(self):
        patterns = {pattern for pattern, _ in CAUSES.values()} | {"spill"}
        found = {
            (name, finding["pattern"])
            for name, kernel in self.kernels.items()
            for finding in kernel["findings"]
            if finding["pattern"] in patterns
        }
        self.assertEqual(found, {(f"{pair}_before", cause[0]) for pair, cause in CAUSES.items()})

    def test_the_promise_is_within_ten_points_of_the_twins_gain(self):
        for pair, (pattern, _) in CAUSES.items():
            before, after = self.kernels[f"{pair}_before"], self.kernels[f"{pair}_after"]
            finding = next(f for f in before["findings"] if f["pattern"] == pattern)
            gain = 1 - after["measured_us"] / before["measured_us"]
            self.assertAlmostEqual(finding["saved_share"], gain, delta=0.1, msg=pair)

    def test_actions_name_the_cures_and_split_no_recurrence(self):
        cures = {
            (kernel["name"], cure)
            for action in self.report["actions"]
            for kernel in action["kernels"]
            for cure in action["cures"]
        }
        for pair, (_, cure) in CAUSES.items():
            if pair != "soften":  # It saves under 1% of this program.
                self.assertIn((f"{pair}_before", cure), cures)
        self.assertNotIn(("clean_prefix", "split-loop"), cures)


if __name__ == "__main__":
    unittest.main()
