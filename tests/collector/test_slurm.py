"""The manual's Slurm commands, on a cluster of one node that this starts in a network of its own.

It needs root, iproute2, and Debian's slurmctld, slurmd, slurm-client and munge."""

import os
import shutil
import socket
import subprocess
import sys
import tempfile
import time
import unittest
from pathlib import Path

from bench import WARPGAUGE, Bench

SKIPPED = 77
PATTERN = "run-%q{SLURM_PROCID}.wgp"
FILES = ("run-0.wgp", "run-1.wgp")
CONFIGURATION = """
ClusterName=test
SlurmctldHost={host}(127.0.0.1)
SlurmUser=root
AuthInfo=socket={folder}/munge
StateSaveLocation={folder}
SlurmdSpoolDir={folder}
SlurmctldPidFile={folder}/slurmctld.pid
SlurmdPidFile={folder}/slurmd.pid
ProctrackType=proctrack/linuxproc
MpiDefault=none
SlurmdParameters=config_overrides
NodeName={host} NodeAddr=127.0.0.1 CPUs=2
PartitionName=all Nodes=ALL Default=YES
"""


def stop(daemon):
    daemon.terminate()
    daemon.wait()


def await_that(is_so, log):
    deadline = time.monotonic() + 30
    while not is_so():
        assert time.monotonic() < deadline, log.read_text()
        time.sleep(0.1)


def is_node_idle():
    return subprocess.run(["sinfo", "-h", "-o%t"], capture_output=True).stdout == b"idle\n"


def setUpModule():
    folder = Path(tempfile.mkdtemp())
    unittest.addModuleCleanup(shutil.rmtree, folder)
    log, key = folder / "log", folder / "key"

    def start(*command):
        with log.open("a") as file:
            unittest.addModuleCleanup(stop, subprocess.Popen(command, stdout=file, stderr=file))

    subprocess.run(["ip", "link", "set", "lo", "up"], check=True)
    # getaddrinfo gives Slurm no address while 127.0.0.1 is the only one.
    subprocess.run(["ip", "address", "add", "127.0.0.2/8", "dev", "lo"], check=True)
    key.touch(0o600)
    key.write_bytes(os.urandom(128))
    files = {"socket": "munge", "key-file": "key", "pid-file": "munge.pid", "seed-file": "seed"}
    start("munged", "-F", "--force", *(f"--{k}={folder / name}" for k, name in files.items()))
    await_that((folder / "munge").exists, log)
    host = socket.gethostname().partition(".")[0]
    (folder / "slurm.conf").write_text(CONFIGURATION.format(host=host, folder=folder))
    os.environ["SLURM_CONF"] = str(folder / "slurm.conf")
    start("slurmctld", "-D")
    start("slurmd", "-D")
    await_that(is_node_idle, log)


class TwoRanks(Bench):
    def srun(self, *words):
        self.execute(["srun", "-n", "2", WARPGAUGE, *words])

    def record(self, *options):
        """The first rank launches 10 kernels, and the second 20."""
        script = '"$@" solve=$((10 + 10 * SLURM_PROCID))'
        solver = ["sh", "-c", script, "sh", *self.program("")]
        self.srun("profile", "--no-calibration", *options, "-o", PATTERN, *solver)

    def kernel(self, *files):
        (kernel,) = self.report(*files)["kernels"]
        return kernel

    def assert_each_is(self, coverage):
        kernels = map(self.kernel, FILES)
        seen = [(kernel["launches"], kernel["coverage"]) for kernel in kernels]
        self.assertEqual(seen, [(10, coverage), (20, coverage)])

    def test_one_step_traces(self):
        self.record()
        self.assertEqual(sorted(self.stdout.splitlines()), ["solve 10", "solve 20"])
        self.assertNotIn("again", self.stderr)
        self.assert_each_is("traced")
        self.assertEqual(self.kernel(*FILES)["launches"], 30)

    def test_a_step_for_each_pass(self):
        self.record("--pass", "cupti")
        self.assert_each_is("counted")
        self.record("--pass", "trace")
        self.assert_each_is("traced")

    def test_prove(self):
        """The fake driver cannot run trials, so each rank gets as far as a reason."""
        self.record()
        self.srun("prove", PATTERN)
        for file in FILES:
            self.assert_noted(self.kernel(file), "No cure was tried: cu")


if __name__ == "__main__":
    if sys.argv[1:] == ["--isolated"]:
        unittest.main(argv=sys.argv[:1])
    programs = ("srun", "slurmd", "slurmctld", "munged", "ip", "unshare")
    if not all(map(shutil.which, programs)) or subprocess.run(["unshare", "-n", "true"]).returncode:
        print("skipped:", __doc__.splitlines()[-1])
        sys.exit(SKIPPED)
    os.execvp("unshare", ["unshare", "--net", sys.executable, "-B", __file__, "--isolated"])
