"""Snapshots and their replay: one run, the choice of launches, and no harm to the program."""

import contextlib
import os
import random
import signal
import sqlite3
import subprocess
import time
import unittest
from pathlib import Path

from bench import BLOCK_US, WARPGAUGE, Bench


class ReplayBench(Bench):
    def runs(self):
        return self.report()["program"]["runs"]

    def counted_classes(self):
        with contextlib.closing(sqlite3.connect(self.folder / "run.wgp")) as profile:
            return profile.execute("SELECT count(*) FROM counts").fetchone()[0]

    def replay_processes(self):
        found = []
        for process in Path("/proc").glob("[0-9]*"):
            with contextlib.suppress(OSError):
                is_replay = (process / "comm").read_text().startswith("warpgauge-repl")
                if is_replay and os.fsencode(self.spool) in (process / "environ").read_bytes():
                    found.append(int(process.name))
        return found


class OneRun(ReplayBench):
    def test_a_program_that_cannot_repeat(self):
        self.profile("once=mark prepare=1 solve=10 result")
        self.assertEqual(self.stdout, "prepare 1\nsolve 10\nfirst 11\n")
        self.assertEqual(self.summary(), [("solve", 10, "traced"), ("prepare", 1, "traced")])
        self.assertEqual((self.runs(), self.counted_classes()), (1, 2))

    def test_a_rank_needs_one_job_step(self):
        self.environment |= {"OMPI_COMM_WORLD_RANK": "1", "OMPI_COMM_WORLD_SIZE": "2"}
        self.profile("solve=3")
        self.assertEqual(self.summary(), [("solve", 3, "traced")])

    def test_a_grid_that_changes_every_step(self):
        self.profile(" ".join(f"blocks={blocks} solve=1" for blocks in range(128, 28, -1)))
        (kernel,) = self.report()["kernels"]
        self.assertEqual((kernel["launches"], kernel["coverage"]), (100, "traced"))
        self.assertEqual(kernel["sectors"], 512 * kernel["grid"][0])

    def test_the_levels_of_a_multigrid_stay_apart(self):
        self.profile(3 * "".join(f"blocks={12 * level} solve=1 " for level in range(1, 11)))
        self.assertEqual(self.summary(), [("solve", 3, "traced")] * 10)

    def expect_two_kinds(self, steps):
        self.profile(steps)
        sectors = {kernel["launches"]: kernel["sectors"] for kernel in self.report()["kernels"]}
        self.assertEqual(sectors, {70: 32768, 5: 10 * 32768})
        self.assertEqual(self.runs(), 1)

    def test_an_argument_that_changes_late(self):
        self.expect_two_kinds("solve=70 rounds=10 solve=5")

    def test_a_constant_that_changes_late(self):
        self.expect_two_kinds("solve=70 constant=9 solve=5")

    def test_the_peak_of_a_short_search_is_replayed(self):
        levels = "".join(f"rounds={rounds} solve=1 " for rounds in (1, 2, 3, 4, 5, 20, 90, 2, 1))
        self.profile(70 * "prepare=1 " + levels, "--once")
        peak = max(self.report()["kernels"], key=lambda kernel: kernel["measured_us"])
        self.assertEqual((peak["coverage"], peak["sectors"]), ("traced", 90 * 32768))

    def test_retries_that_only_tracing_causes_are_not_counted(self):
        self.environment["FAKE_TROUBLE"] = "tracing-retries"
        self.profile("solve=10")
        (kernel,) = self.report()["kernels"]
        self.assertEqual((kernel["sectors"], self.counted_classes()), (32768, 1))
        self.assert_noted(kernel, "depends on timing")

    def test_a_long_kernel_is_traced_in_part(self):
        self.profile("array-blocks=16384 blocks=16384 rounds=40 solve=1", "--replay-budget 0.3")
        (kernel,) = self.report()["kernels"]
        self.assertAlmostEqual(kernel["measured_us"], 16384 * 40 * BLOCK_US)
        self.assertAlmostEqual(kernel["sectors"] / (16384 * 40 * 512), 1, 4)
        self.assert_noted(kernel, "scaled")


class Untrusted(ReplayBench):
    def expect_second_run(self, trouble, reason):
        self.environment["FAKE_TROUBLE"] = trouble
        self.profile("solve=10 result")
        self.assertEqual(self.stdout, "solve 10\nfirst 10\n")
        self.assertRegex(self.stderr, f"again to trace 100%.*solve could not be replayed.*{reason}")
        self.assertEqual((self.summary(), self.runs()), ([("solve", 10, "traced")], 2))

    def test_a_replay_that_differs(self):
        self.expect_second_run("replay-differs", "left other results")

    def test_a_replay_that_seldom_comes_out_as_the_launch_did(self):
        self.environment["FAKE_TROUBLE"] = "replay-varies"
        self.profile("blocks=1 array-blocks=1 solve=10")
        self.assertEqual((self.summary(), self.runs()), ([("solve", 10, "traced")], 1))

    def test_a_replay_that_faults(self):
        self.expect_second_run("replay-faults", "faulted")

    def test_a_replay_that_hangs_shows_progress_and_is_ended(self):
        self.environment["FAKE_TROUBLE"] = "replay-hangs"
        screen, terminal = os.openpty()
        self.profile("solve=10", "--once", stderr=terminal)
        self.assertIn(b"warpgauge: replaying solve, 2 s", os.read(screen, 4096))
        os.close(screen)
        os.close(terminal)
        self.assertEqual((self.summary(), self.runs()), ([("solve", 10, "counted")], 1))
        self.assert_noted(self.report()["kernels"][0], "did not end")
        self.assertEqual(self.replay_processes(), [])

    def test_a_second_run_with_other_work_gives_no_verdict(self):
        self.profile("rounds=stdin solve=10", "--pass cupti", stdin="20\n")
        self.profile("rounds=stdin solve=10", "--pass trace", stdin="1\n")
        (kernel,) = self.report()["kernels"]
        self.assertEqual({finding["verdict"] for finding in kernel["findings"]}, {"unknown"})
        self.assert_noted(kernel, "other work in the second run")

    def test_an_interrupted_second_run_is_no_success(self):
        self.environment["FAKE_TROUBLE"] = "replay-differs"
        script = '[ -e mark ] && { touch again; exec sleep 100; }; touch mark; "$@"'
        process = self.start([*self.profiler(), "sh", "-c", script, "sh", *self.program("solve=4")])
        while not (self.folder / "again").exists():
            self.assertIsNone(process.poll())
            time.sleep(0.01)
        process.terminate()
        process.communicate(timeout=60)
        self.assertEqual(process.returncode, 128 + signal.SIGTERM)
        self.assertFalse(self.report()["complete"])


class Memory(ReplayBench):
    def test_a_gpu_that_admits_one_process(self):
        self.environment["FAKE_TROUBLE"] = "exclusive"
        self.profile("prepare=1 solve=10 result")
        self.assertEqual(self.stdout, "prepare 1\nsolve 10\nfirst 11\n")
        self.assertEqual(self.summary(), [("solve", 10, "traced"), ("prepare", 1, "traced")])
        self.assertEqual((self.runs(), self.counted_classes()), (1, 2))

    def test_the_program_gets_all_the_memory_that_it_would_alone(self):
        self.environment["FAKE_GPU_MIB"] = "8000"
        self.profile("prepare=1 hoard=7490 solve=10")
        self.assertEqual(self.summary(), [("solve", 10, "traced"), ("prepare", 1, "traced")])
        self.assertEqual(self.runs(), 1)

    def test_it_is_told_what_it_would_be_alone(self):
        self.execute(self.program("prepare=1 free"))
        alone = self.stdout
        self.profile("prepare=1 free")
        self.assertEqual(self.stdout, alone)

    def test_snapshots_on_the_host_have_a_limit(self):
        self.environment["FAKE_TROUBLE"] = "exclusive"
        self.profile("array-blocks=1024 noise solve=10", "--once --snapshot-memory 1")
        self.assert_noted(self.report()["kernels"][0], "neither had the host")


class Killing(ReplayBench):
    def test_killing_replay_processes_never_harms_the_program(self):
        steps = (
            " ".join(f"blocks={blocks} prepare=3 solve=3" for blocks in range(60, 68)) + " result"
        )
        self.execute(self.program(steps))
        alone, chance, kills = self.stdout, random.Random(12), 0
        for attempt in range(30):
            if attempt >= 3 and kills > 2:
                break
            process = self.start([*self.profiler("-f --once"), *self.program(steps)])
            while process.poll() is None:
                with contextlib.suppress(IndexError, ProcessLookupError):
                    os.kill(chance.choice(self.replay_processes()), signal.SIGKILL)
                    kills += 1
                time.sleep(chance.uniform(0.01, 0.15))
            self.assertEqual((process.communicate()[0], process.returncode), (alone, 0))
            self.assertEqual(sum(launches for _, launches, _ in self.summary()), 48)
        self.assertGreater(kills, 2)

    def test_nothing_outlives_warpgauge(self):
        """Not even when both of its processes are killed at once."""
        self.environment["FAKE_TROUBLE"] = "replay-hangs"
        process = self.start([*self.profiler(), *self.program("solve=1")], start_new_session=True)
        while len(self.replay_processes()) < 2:
            time.sleep(0.01)
        os.killpg(process.pid, signal.SIGKILL)
        process.communicate(timeout=60)
        deadline = time.monotonic() + 30
        while self.replay_processes():
            self.assertLess(time.monotonic(), deadline)

    def test_no_file_holds_a_snapshot(self):
        self.environment["FAKE_TROUBLE"] = "exclusive"
        self.profile("noise solve=3", "--keep-spool kept")
        files = [path for path in self.folder.rglob("*") if path.is_file()]
        self.assertEqual(self.summary(), [("solve", 3, "traced")])
        self.assertEqual([path for path in files if b"private " in path.read_bytes()], [])


class Proving(ReplayBench):
    """The fake driver cannot run the trials' own kernels, so each class gets a reason instead."""

    def prove(self, *words, status=0, **options):
        self.execute([WARPGAUGE, "prove", "-q", *words], status, **options)

    def test_it_runs_the_recorded_program_in_its_folder_without_output(self):
        self.profile("prepare=2 solve=10")
        elsewhere = ["env", "-C", "/", WARPGAUGE, "prove", "-q", self.folder / "run.wgp"]
        self.execute(elsewhere)
        self.assertEqual(self.stdout, "")
        self.assertIn("of 2 kernels", self.stderr)
        self.assertEqual(self.summary(), [("solve", 10, "traced"), ("prepare", 2, "traced")])

    def test_a_snapshot_that_waits_on_the_host_reaches_the_trials(self):
        self.environment["FAKE_TROUBLE"] = "exclusive"
        self.profile("array-blocks=10000 solve=3", "--prove")
        self.assertEqual(self.summary(), [("solve", 3, "traced")])
        self.assertNotRegex(" ".join(self.report()["kernels"][0]["notes"]), "replay|repeat")

    def test_profile_gives_both_runs_stdin(self):
        self.profile("blocks=stdin solve=3", "--prove", stdin="32\n")
        self.assertEqual(self.stdout, "solve 3\n")
        self.assertIn("of 1 kernel to run.wgp", self.stderr)

    def test_a_changed_program_is_refused(self):
        script = self.folder / "run.sh"
        script.write_text('#!/bin/sh\nexec "$PROGRAM" "$@"\n')
        script.chmod(0o700)
        self.environment["PROGRAM"], *words = map(str, self.program("solve=3"))
        self.execute([*self.profiler(), "./run.sh", *words])
        before = (self.folder / "run.wgp").read_bytes()
        self.prove("run.wgp", "--", "./run.sh", words[0], "blocks=3", "solve=3", status=1)
        self.assertIn("repeated none of the profiled launches", self.stderr)
        script.write_text("#!/bin/sh\ntouch ran\n")
        self.prove("run.wgp", status=1)
        self.assertIn("run.sh has changed since", self.stderr)
        self.assertFalse((self.folder / "ran").exists())
        self.assertEqual((self.folder / "run.wgp").read_bytes(), before)

    def test_only_kill_ends_the_program(self):
        self.profile("solve=3")
        self.prove("run.wgp", "--", *self.program("solve=3 once=reached"))
        self.assertTrue((self.folder / "reached").exists())
        self.prove("--kill", "run.wgp", "--", *self.program("solve=3 wait=100"))

    def test_ctrl_c_leaves_the_profile_whole(self):
        self.profile("solve=3")
        command = [
            WARPGAUGE,
            "prove",
            "run.wgp",
            "--",
            *self.program("solve=3 once=reached wait=100"),
        ]
        process = self.start(command, start_new_session=True, stdin=subprocess.DEVNULL)
        while not (self.folder / "reached").exists():
            time.sleep(0.01)
        os.killpg(process.pid, signal.SIGINT)
        self.assertIn("interrupted", process.communicate(timeout=60)[1])
        self.assertEqual(process.returncode, 128 + signal.SIGINT)
        self.assertEqual(self.summary(), [("solve", 3, "traced")])

    def test_misuse(self):
        self.profile("solve=3")
        self.prove("-k", "solv", "run.wgp", status=1)
        self.assertIn("the closest is 'solve'", self.stderr)
        for words in ([], ["a", "b"], ["run.wgp", "--"], ["--budget", "0", "run.wgp"]):
            self.prove(*words, status=2)
        self.profile("solve=3", "--budget 3", status=2)


if __name__ == "__main__":
    unittest.main()
