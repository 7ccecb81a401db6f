"""Real recordings through the model and the report, with no GPU. WARPGAUGE names the command."""

import json
import os
import re
import shutil
import sqlite3
import subprocess
import tempfile
import unittest
from contextlib import closing
from pathlib import Path

import score
from validation import figures, reports
from validation.programs import BY_NAME, PROGRAMS, RECORDINGS
from validation.results import Recordings

WARPGAUGE = Path(os.environ["WARPGAUGE"])
RECORDED = Recordings(RECORDINGS, WARPGAUGE, {})
H100_OPTIONS = ("--gpu", "h100")


def without_measurements(kernel):
    """Everything that a prediction is made of."""
    kept = {key: kernel[key] for key in ("predicted_us", "predicted_fixed_us", "resources_us")}
    findings = {(f["pattern"], f["array"], f["predicted_saved_share"]) for f in kernel["findings"]}
    return kept | {"findings": findings, "block_shapes": kernel["block_shapes"]}


class Accuracy:
    card = programs = figures = None

    @classmethod
    def setUpClass(cls):
        cls.results = RECORDED.results([cls.card], cls.programs)

    def test_every_program_is_recorded(self):
        self.assertEqual({result.program for result in self.results}, set(self.programs))

    def test_no_mean_error_has_risen(self):
        expected = json.loads((RECORDINGS / "accuracy.json").read_text())
        found = figures.summary(self.results)
        names = [name for name in expected if re.match(f"{self.card}: .*({self.figures})", name)]
        self.assertGreater(len(names), 3)
        for name in names:
            with self.subTest(name):
                self.assertLessEqual(found[name], expected[name] + 0.1, "see scripts/accuracy")

    def kernels_of(self, program):
        own = [result for result in self.results if result.program.name == program]
        kernels = {result.name: result.classes[0] for result in own}
        return own, kernels, {result.name: result.measured_us for result in own}

    def test_findings_are_at_the_marked_lines(self):
        for program in {"patterns", "pairs"} & {program.name for program in self.programs}:
            _, kernels, _ = self.kernels_of(program)
            excess = {
                name: {"h100_ncu_saving_percent": kernel["sectors"] - kernel["ideal_sectors"]}
                for name, kernel in kernels.items()
            }
            self.assertEqual(
                score.score_findings(kernels, BY_NAME[program].source, excess),
                {"unflagged": [], "misnamed": [], "false_alarms": []},
            )

    def test_cures_of_the_patterns_are_priced_within_the_limits(self):
        _, kernels, times = self.kernels_of("patterns")
        scores = score.score_gains(kernels, times)
        self.assertEqual(scores["wrong_verdicts"], [])
        self.assertLessEqual(scores["gain_mean_points"], 4)
        self.assertLessEqual(scores["gain_worst_points"], 10)


class H100(Accuracy, unittest.TestCase):
    card, programs, figures = "h100", PROGRAMS, ""


class H200(Accuracy, unittest.TestCase):
    card, figures = "h200", "patterns.cu|LBM|Multigrid"
    programs = tuple(
        BY_NAME[name] for name in ("patterns", "lbm", "lbm_small", "multigrid", "multigrid_small")
    )


class Profiles(unittest.TestCase):
    def setUp(self):
        scratch = tempfile.TemporaryDirectory()
        self.addCleanup(scratch.cleanup)
        self.scratch = Path(scratch.name)

    def test_sectors_and_times_of_the_patterns_are_the_true_ones(self):
        path = self.scratch / "report.json"
        path.write_text(
            json.dumps(reports.report(WARPGAUGE, RECORDINGS / "patterns.wgp", *H100_OPTIONS))
        )
        times = self.scratch / "times.txt"
        rows = RECORDED.table("h100", "times", BY_NAME["patterns"])
        times.write_text("".join(f"{row['kernel']} {row['us']}\n" for row in rows))
        scores = score.score(BY_NAME["patterns"].source, path, str(times))
        self.assertEqual(scores["wrong_sectors"], [])
        self.assertLessEqual(scores["measured_worst_percent"], 3)

    def test_tripled_durations_change_no_prediction(self):
        original = RECORDINGS / "patterns.wgp"
        tripled = Path(shutil.copyfile(original, self.scratch / "tripled.wgp"))
        with closing(sqlite3.connect(tripled)) as db, db:
            db.execute("UPDATE launch SET duration_ns = 3 * duration_ns")
        before, after = (
            reports.by_launch(reports.report(WARPGAUGE, p, *H100_OPTIONS))
            for p in (original, tripled)
        )
        self.assertEqual(set(before), set(after))
        for launch, (old,) in before.items():
            (new,) = after[launch]
            self.assertAlmostEqual(new["measured_us"] / old["measured_us"], 3, places=3)
            self.assertIsNotNone(old["predicted_us"])
            self.assertEqual(without_measurements(new), without_measurements(old))

    def test_without_counts_only_a_loop_that_leaves_no_trace_is_unknown(self):
        original = RECORDINGS / "pairs.wgp"
        uncounted = Path(shutil.copyfile(original, self.scratch / "uncounted.wgp"))
        with closing(sqlite3.connect(uncounted)) as db, db:
            db.execute("DELETE FROM counts")
        options = (*H100_OPTIONS, "-k", "regex:^(iterate|row_max)_before")
        counted, found = (
            {k["name"]: k for k in reports.report(WARPGAUGE, p, *options)["kernels"]}
            for p in (original, uncounted)
        )
        self.assertEqual({f["verdict"] for f in found["iterate_before"]["findings"]}, {"unknown"})
        self.assertIsNone(found["row_max_before"]["unmodelled"])
        ratio = found["row_max_before"]["predicted_us"] / counted["row_max_before"]["predicted_us"]
        self.assertAlmostEqual(ratio, 1, delta=0.03)

    def test_the_demo_leads_with_a_cure_that_a_trial_stands_behind(self):
        found = reports.report(WARPGAUGE, RECORDINGS / "proven/lbm.wgp")
        first = found["actions"][0]
        self.assertEqual((first["cures"], first["evidence"]), (["struct-of-arrays"], "measured"))
        (trial,) = (t for t in found["kernels"][0]["trials"] if t["cures"] == first["cures"])
        self.assertEqual(trial["result"], "identical")
        (kernel,) = first["kernels"]
        self.assertAlmostEqual(
            kernel["after_us"] / kernel["before_us"], trial["us"] / trial["baseline_us"], places=3
        )

    def test_the_solvers_records_and_push_are_flagged_at_their_lines(self):
        profile = RECORDINGS / "lbm.wgp"
        kernels = {k["name"]: k for k in reports.report(WARPGAUGE, profile)["kernels"]}
        text = subprocess.check_output([WARPGAUGE, "report", profile], text=True)
        for name, pattern in ("lbm_aos<float>", "struct"), ("lbm_push<float>", "misaligned"):
            findings = kernels[name]["findings"]
            (store,) = (f for f in findings if (f["pattern"], f["access"]) == (pattern, "store"))
            location = store["locations"][0]
            self.assertIn("next[", location["text"])
            self.assertIn(f"lbm.cu:{location['line']}: ", text)
        self.assertIn("1. Make 'current' and 'next' structs of arrays", text)


if __name__ == "__main__":
    unittest.main()
