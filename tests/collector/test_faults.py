"""Programs that die, signals, and a disk that fills."""

import os
import resource
import signal
import stat
import unittest

from bench import Bench


def limit_files_to(size):
    return lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (size, size))


class Endings(Bench):
    def test_exit_without_handlers(self):
        self.profile("solve=50 quit=7", status=7)
        self.assertEqual(self.summary(), [("solve", 50, "traced")])
        self.assertFalse(self.report()["complete"])

    def test_killed(self):
        self.profile(f"solve=50 raise={signal.SIGKILL:d}", status=137)
        self.assertEqual(self.summary(), [("solve", 50, "traced")])
        self.assert_noted(self.report(), "signal 9")

    def test_gpu_fault(self):
        self.profile("solve=50 null-pointer prepare=1", status=2)
        self.assertEqual(self.summary(), [("solve", 50, "traced")])
        self.assert_noted(self.report(), "the first was of prepare")
        self.assertFalse(self.report()["complete"])


class Signals(Bench):
    def stop(self, number, whom):
        command = [*self.profiler(), *self.program("solve=20 wait=100")]
        process = self.start(command, start_new_session=True)
        process.stdout.readline()
        program = int(process.stdout.readline().split()[1])
        modes = [path.stat().st_mode for path in self.spool.rglob("*")]
        os.kill({"group": -process.pid, "warpgauge": process.pid, "program": program}[whom], number)
        _, stderr = process.communicate(timeout=60)
        self.assertIn(process.returncode, (128 + number, -signal.SIGKILL))
        self.assertNotIn("again to trace", stderr)
        self.assertEqual({mode & (stat.S_IRWXG | stat.S_IRWXO) for mode in modes}, {0})
        self.assertRaises(ProcessLookupError, os.kill, program, 0)
        self.assertEqual(list(self.spool.iterdir()), [])
        self.assertEqual(self.summary(), [("solve", 20, "traced")])
        self.assertFalse(self.report()["complete"])

    def test_ctrl_c(self):
        self.stop(signal.SIGINT, "group")

    def test_terminate(self):
        self.stop(signal.SIGTERM, "warpgauge")

    def test_kill_the_program(self):
        self.stop(signal.SIGKILL, "program")

    def test_kill_warpgauge(self):
        self.stop(signal.SIGKILL, "warpgauge")

    def test_a_request_for_a_checkpoint_only_reaches_the_program(self):
        script = 'trap "echo saved; touch go" USR1; echo ready; '
        script += 'until [ -e go ]; do sleep 0.01; done; "$@"'
        process = self.start([*self.profiler(), "sh", "-c", script, "sh", *self.program("solve=4")])
        process.stdout.readline()
        process.send_signal(signal.SIGUSR1)
        stdout, stderr = process.communicate(timeout=60)
        self.assertEqual((process.returncode, stdout), (0, "saved\nsolve 4\n"), stderr)
        self.assertEqual(self.summary(), [("solve", 4, "traced")])


class FullDisk(Bench):
    def test_the_earlier_profile_stays(self):
        (self.folder / "run.wgp").write_text("earlier")
        self.profile("solve=5000", "-f", status=1, preexec_fn=limit_files_to(28000))
        self.assertEqual(self.stdout, "solve 5000\n")
        self.assertIn("ulimit -f", self.stderr)
        self.assertEqual((self.folder / "run.wgp").read_text(), "earlier")
        self.assertEqual(sorted(os.listdir(self.folder)), ["run.wgp", "tmp"])

    def test_a_trace_that_does_not_fit(self):
        self.profile("solve=100", preexec_fn=limit_files_to(100 << 10))
        self.assertEqual(self.summary(), [("solve", 100, "counted")])
        self.assertIn("trace pass reached the limit on the size of files", self.stderr)

    def test_what_fitted_is_reported(self):
        self.profile("solve=100 solve=20000", preexec_fn=limit_files_to(500000))
        self.assertEqual(self.stdout, "solve 100\nsolve 20000\n")
        report = self.report()
        self.assertFalse(report["complete"])
        self.assertGreater(report["kernels"][0]["launches"], 100)
        self.assert_noted(report, "ulimit -f")
        self.assertNotIn("calling exit", " ".join(report["notes"]))


if __name__ == "__main__":
    unittest.main()
