"""What snapshots must carry, which launches get one, and that replays never harm the program."""

import contextlib
import os
import random
import signal
import sqlite3
import time
from pathlib import Path

from trial import case, expect_alike, mentions, uncoalesced


def expect_one_run(report):
    assert report["program"]["runs"] == 1 and report["traced_share"] > 0.9, report["notes"]


def field(trial, mode):
    trial.profiled = trial.run([*trial.profiler(), *trial.program("field", mode)])
    assert trial.profiled.status == 0, trial.profiled
    report = trial.report()
    expect_one_run(report)
    return report


@case()
def restart(trial):
    (finding,) = uncoalesced(field(trial, "restart").kernel("survivors"))
    assert (finding["pattern"], finding["verdict"]) == ("strided", "fix")
    assert (trial.folder / "runs.log").read_text() == "ran\n"


@case(alone=True)
def stepped(trial):
    kernels = field(trial, "stepped").kernels("relax")
    found = {k["launches"]: [f["pattern"] for f in uncoalesced(k)] for k in kernels}
    assert found == {40: [], 20: ["strided"]}, found


@case()
def shrinking(trial):
    field(trial, "shrinking").expect_strided("survivors", 600)


@case(alone=True)
def lengthy(trial):
    report = field(trial, "lengthy")
    report.expect_strided("sweeps", 1)
    assert mentions(report.kernel("sweeps"), "scaled")
    trial.figures.append(f"{trial.profiled.seconds:.1f} s profiled")


@case(alone=True)
def by_constant(trial):
    report = trial.compare(trial.program("reach", "constant"))
    expect_one_run(report)
    sectors = {kernel["launches"]: kernel["sectors"] for kernel in report["kernels"]}
    assert sectors[6] == 4 * sectors[34], sectors


@case()
def pointers(trial):
    """Each kernel but the last is launched once, and is counted too."""
    report = trial.compare(trial.program("reach", "pointers"))
    expect_one_run(report)
    for name in ("through_table", "through_variable", "in_variable", "bump", "unordered"):
        report.expect_strided(name, 1)
    report.expect_strided("disguised", 4)
    with contextlib.closing(sqlite3.connect(trial.folder / "run.wgp")) as profile:
        assert profile.execute("SELECT count(*) FROM counts").fetchone() == (6,)


@case()
def graph_transfers(trial):
    report = trial.compare(trial.program("reach", "transfers"))
    expect_one_run(report)
    for name in ("bump", "through_table"):
        report.expect_strided(name, 4)


@case()
def function_pointer(trial):
    """The code may happen to lie at the same address in the replay. If not, that is noticed."""
    report = trial.compare(trial.program("reach", "function-pointer"))
    report.expect_strided("take_step", 8)
    assert ("could not be replayed" in trial.profiled.stderr) == (report["program"]["runs"] == 2)


@case(alone=True)
def greedy(trial):
    """It leaves less than the replay's contexts take, so the later snapshot waits on the host."""
    free_mib = int(trial.run(trial.program("reach", "free")).stdout)
    report = trial.compare(trial.program("reach", "greedy", free_mib - 300))
    expect_one_run(report)
    assert [kernel["coverage"] for kernel in report["kernels"]] == ["traced"] * 2


def replay_processes(trial):
    for process in Path("/proc").glob("[0-9]*"):
        with contextlib.suppress(OSError):
            is_replay = (process / "comm").read_text().startswith("warpgauge-repl")
            if is_replay and str(trial.spool).encode() in (process / "environ").read_bytes():
                yield int(process.name)


@case("1", "2", "3")
def replay_killed(trial, seed):
    chance, kills = random.Random(seed), 0
    command = trial.program("reach", "busy")
    process = trial.start([*trial.profiler("--once", "--replay-budget", "4"), *command])
    while process.poll() is None:
        time.sleep(chance.uniform(0.02, 0.9))
        with contextlib.suppress(IndexError, ProcessLookupError):
            os.kill(chance.choice(list(replay_processes(trial))), signal.SIGKILL)
            kills += 1
    expect_alike(trial.finish(process), trial.run(command))
    assert kills > 0 and not list(replay_processes(trial))
    trial.expect_no_spool()
    report = trial.report()
    assert report.launches() == {"bump": 48} and report["complete"]
    trial.figures.append(f"{kills} kills, {report['traced_share']:.0%} traced")
