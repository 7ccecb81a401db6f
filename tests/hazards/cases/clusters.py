"""Open MPI, outside and inside the profiler."""

import shutil

from trial import Skipped, case, expect_alike


def mpirun(ranks="2"):
    if not shutil.which("mpirun"):
        raise Skipped("needs Open MPI")
    return ["mpirun", "--allow-run-as-root", "--oversubscribe", "--bind-to", "none", "-n", ranks]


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


@case()
def one_job_step(trial):
    program, files = trial.program("lifetimes", "ranks"), [f"rank{i}.wgp" for i in range(4)]
    profiler = trial.profiler(output="rank%q{OMPI_COMM_WORLD_RANK}.wgp")
    expect_alike(
        trial.run([*mpirun("4"), *profiler, *program]), trial.run([*mpirun("4"), *program])
    )
    for rank, file in enumerate(files):
        trial.report(file).expect_strided("solve", 10 + 30 * rank)
