"""Signals, and running out of disk or GPU memory."""

import os
import signal
import stat
from pathlib import Path

from trial import case, mentions

SIGNALS = {
    "ctrl-c": ("endless", "group", signal.SIGINT),
    "term": ("endless", "warpgauge", signal.SIGTERM),
    "term-handled": ("graceful", "warpgauge", signal.SIGTERM),
    "kill-program": ("endless", "program", signal.SIGKILL),
    "kill-warpgauge": ("endless", "warpgauge", signal.SIGKILL),
}


@case(*SIGNALS)
def stopped(trial, name):
    mode, whom, number = SIGNALS[name]
    command = trial.program("lifetimes", mode, "pid")
    alone = trial.stop_alone(command, number)
    process = trial.start([*trial.profiler(), *command], start_new_session=True)
    program = trial.await_program(process)
    modes = [path.stat().st_mode for path in trial.spool.rglob("*")]
    os.kill({"group": -process.pid, "warpgauge": process.pid, "program": program}[whom], number)
    run = trial.finish(process)
    assert (run.status, run.stdout) == (alone.status, alone.stdout), (run, alone)
    assert "again to trace" not in run.stderr, run
    assert modes and not any(mode & (stat.S_IRWXG | stat.S_IRWXO) for mode in modes)
    assert not Path(f"/proc/{program}").exists()
    trial.expect_no_spool()
    report = trial.report()
    assert report.launches()["solve"] >= 20 and report["complete"] == (mode == "graceful")


@case()
def full_disk(trial):
    """A limit on the size of files stands for the disk: writes fail, and raise SIGXFSZ too."""
    earlier = trial.folder / "run.wgp"
    earlier.write_text("earlier")
    command = trial.program("lifetimes", "sized", 2000, 8)
    run = trial.run(["prlimit", "--fsize=28000", *trial.profiler("-f"), *command])
    assert run.stdout == trial.run(command).stdout
    assert run.status == 1 and "ulimit -f" in run.stderr, run
    assert earlier.read_text() == "earlier"
    assert sorted(path.name for path in trial.folder.iterdir()) == ["log", "run.wgp", "tmp"]
    trial.expect_no_spool()


@case("16", "256", alone=True)
def full_gpu(trial, free_mib):
    report = trial.compare(trial.program("features", "full", free_mib))
    kernel = report["kernels"][0]
    assert kernel["launches"] == 8 and kernel["measured_us"] > 0
    assert kernel["coverage"] == "traced" or mentions(kernel, "memory"), kernel["notes"]
    trial.figures.append(kernel["coverage"])


@case(alone=True)
def two_calibrations(trial):
    command = [trial.warpgauge, "calibrate", "--calibration", "store.db"]
    runs = [trial.finish(process) for process in [trial.start(command), trial.start(command)]]
    assert all(run.status == 0 for run in runs), runs
    shown = trial.run([*command, "--show"])
    assert shown.status == 0 and "DRAM" in shown.stdout, shown
    checked = trial.run([trial.warpgauge, "doctor", "--calibration", "store.db"])
    assert checked.status == 0 and "in store.db" in checked.stdout, checked
    assert "none in" not in checked.stdout


@case()
def doctor(trial):
    run = trial.run([trial.warpgauge, "doctor", "--calibration", "none.db"])
    assert run.status == 0 and "warpgauge calibrate" in " ".join(run.stdout.split()), run


@case()
def hidden_gpu(trial):
    trial.environment["CUDA_VISIBLE_DEVICES"] = ""
    run = trial.run([*trial.profiler(), *trial.program("plain")])
    assert run.status != 0 and "no kernel ran" in run.stderr and "GPU" in run.stderr, run
    assert trial.run([trial.warpgauge, "doctor"]).status == 1
