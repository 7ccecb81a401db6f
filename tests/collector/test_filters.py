"""Choosing launches as Nsight Compute does."""

import unittest

from bench import Bench

PHASES = "push=setup prepare=3 pop push=main push=step solve=10 pop prepare=2 pop device=1 solve=1"


class Filters(Bench):
    def test_each_filter(self):
        for options, launches in {
            "-k prepare": {"prepare": 5},
            "-k regex:^s.l": {"solve": 11},
            "-k prepare -k regex:^s.l -k a(": {"prepare": 5, "solve": 11},
            "-s 2 -c 5": {"prepare": 1, "solve": 4},
            "-k solve -s 8": {"solve": 3},
            "--nvtx-include main": {"solve": 10, "prepare": 2},
            "--nvtx --nvtx-include main/step/": {"solve": 10},
            "--nvtx-include main --nvtx-exclude step": {"prepare": 2},
            "--nvtx-exclude main": {"prepare": 3, "solve": 1},
            "--devices 1": {"solve": 1},
        }.items():
            with self.subTest(options):
                self.profile(PHASES, f"-f {options}")
                seen = {}
                for name, count, coverage in self.summary():
                    seen[name] = seen.get(name, 0) + count
                    self.assertEqual(coverage, "traced")
                self.assertEqual(seen, launches)

    def test_start_and_stop(self):
        steps = "prepare=3 profiler=1 solve=10 profiler=0 solve=2"
        self.profile(steps, "--profile-from-start off")
        self.assertEqual(self.summary(), [("solve", 10, "traced")])
        self.profile(steps, "-f")
        self.assertEqual(self.summary(), [("solve", 10, "traced"), ("prepare", 3, "traced")])
        self.assertIn("cudaProfilerStop", self.stderr)

    def test_nothing_passes(self):
        self.profile(PHASES, "-k solv", status=1)
        self.assertIn("no kernel ran that passes the filters", self.stderr)
        self.assertIn(
            "no name is exactly 'solv'; the closest are 'solve', 'prepare'\n", self.stderr
        )
        self.profile(PHASES, "-k regex:^Prep", status=1)
        self.assertIn("no name matches '^Prep'; the closest are 'prepare', 'solve'", self.stderr)

    def test_no_names_are_suggested_when_another_filter_is_the_cause(self):
        self.profile(PHASES, "-k solve -s 100", status=1)
        self.assertIn("no kernel ran that passes the filters", self.stderr)
        self.assertNotIn("closest", self.stderr)

    def test_kill_ends_both_runs(self):
        self.profile("solve=10 wait=100", "-c 4 --kill")
        self.assertEqual(self.summary(), [("solve", 4, "traced")])


if __name__ == "__main__":
    unittest.main()
