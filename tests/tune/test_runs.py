"""`warpgauge tune` on a program that fails, hangs and is interrupted, with fake CUDA libraries."""

import json
import signal
import unittest

from bench import BLOCK_US, WARPGAUGE, Bench


class Runs(Bench):
    def tuner(self, steps, *options):
        program = self.program(f"array-blocks=1000 {steps}")
        return [WARPGAUGE, "tune", "--format", "json", *options, "--", *program]

    def tune(self, steps, *options, status=0):
        self.execute(self.tuner(steps, *options), status)
        return json.loads(self.stdout) if self.stdout else None

    def test_only_the_chosen_kernels_count(self):
        options = ("-p", "a=400,100,200", "-p", "b=10,1000", "-k", "solve", "--no-explain")
        result = self.tune("blocks={a} solve=3 blocks={b} prepare=2", *options)
        self.assertEqual(result["best"]["values"]["a"], "100")
        self.assertEqual({trial["launches"] for trial in result["trials"]}, {3})
        self.assertAlmostEqual(result["best"]["gpu_us"], 3 * 100 * BLOCK_US, delta=10)
        self.assertEqual(len(self.stderr.strip().splitlines()), 6)
        self.assertEqual([path.suffix for path in self.folder.glob("warpgauge-*")], [".jsonl"])

    def test_a_run_that_fails_cannot_win(self):
        causes = {
            "absent=1": "exited with status 2: CUDA error",
            "raise=9": "died of signal 9",
            "wait=600": "ran out of time",
            "quit=0": "not every launch was timed",
        }
        values = "step=" + ",".join([*causes, "solve=5"])
        result = self.tune("solve=1 {step}", "-p", values, "--timeout", "3", "--no-explain")
        failures = {trial["values"]["step"]: trial["failure"] for trial in result["trials"]}
        for step, cause in causes.items():
            self.assertIn(cause, failures[step])
        self.assertEqual(result["best"]["values"], {"step": "solve=5"})

    def test_nothing_that_works_is_an_error(self):
        self.tune("blocks={n}", "-p", "n=1,2", status=1)
        self.assertIn("every run failed; the first: no kernel ran", self.stderr)
        self.execute([WARPGAUGE, "tune", "-p", "n=1,2", "./absent", "{n}"], 1)
        self.assertRegex(self.stderr, "^warpgauge: cannot run ./absent")

    def test_goes_on_after_an_interruption(self):
        process = self.start(self.tuner("solve=1 wait={s}", "-p", "s=0,600"))
        self.assertIn("1/2", process.stderr.readline())
        process.terminate()
        self.assertFalse(json.loads(process.communicate()[0])["complete"])
        self.assertEqual(process.returncode, 128 + signal.SIGTERM)
        result = self.tune("solve=1 wait={s}", "-p", "s=0,00", "--resume", "--no-explain")
        self.assertIn("Resuming after 1 run ", self.stderr)
        self.assertNotIn("1/2", self.stderr)
        self.assertEqual((result["complete"], len(result["trials"])), (True, 2))

    def test_the_result_stands_without_an_explanation(self):
        store = self.folder / "store.db"
        store.write_text("not a calibration")
        result = self.tune("blocks={n} solve=3", "-p", "n=400,100", "--calibration", store)
        self.assertEqual(result["best"]["values"], {"n": "100"})
        self.assertIn("store.db", result["explanation"][0])
        (best,) = self.folder.glob("*.best.wgp")
        self.assertEqual(self.report(best)["kernels"][0]["grid"], [100, 1, 1])


if __name__ == "__main__":
    unittest.main()
