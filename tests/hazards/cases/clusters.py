"""Open MPI, outside and inside the profiler."""

import shutil

from trial import Skipped, case, expect_alike


def mpirun():
    if not shutil.which("mpirun"):
        raise Skipped("needs Open MPI")
    return ["mpirun", "--allow-run-as-root", "--oversubscribe", "--bind-to", "none", "-n", "2"]


def expect_two_ranks(report):
    report.expect_strided("solve", 50)
    assert [(rank["rank"], rank["launches"]) for rank in report["ranks"]] == [(0, 10), (1, 40)]
    assert report["rank_imbalance"] > 0


@case()
def around_mpirun(trial):
    expect_two_ranks(trial.compare([*mpirun(), *trial.program("lifetimes", "ranks")]))


@case()
def under_mpirun(trial):
    program = trial.program("lifetimes", "ranks")
    alone = trial.run([*mpirun(), *program])
    assert alone.stdout.count("checksum") == 2, alone
    for step in ("cupti", "trace"):
        profiler = trial.profiler("--pass", step, output="rank%q{OMPI_COMM_WORLD_RANK}.wgp")
        expect_alike(trial.run([*mpirun(), *profiler, *program]), alone)
    expect_two_ranks(trial.report("rank0.wgp", "rank1.wgp"))
